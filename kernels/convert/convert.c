/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/convert/convert-private.h"
#include "kernels/convert/convert-scale.h"
#include "kernels/convert/convert-tile.h"
#include "kernels/step.h"

extern const CuvModule cuv_module_convert;

struct CuvConvert {
  CuvStream *stream;
  CuvImageDesc in, out;
  CuvStep step;
  CuvLaunch launch;
  int cpu_rows;
  ConvertArgs args;

  /* The first of two passes, if there are two. */
  CuvConvert *demosaic;
  CuvBlock *block;
  CuvImage demosaiced;
};

static const ConvertPacking packings[CUV_N_COMMON_FORMATS] = {
  [CUV_FORMAT_GRAY8] = CONVERT_GRAY8,
  [CUV_FORMAT_GRAY16_LE] = CONVERT_GRAY16,
  [CUV_FORMAT_NV12] = CONVERT_NV12,
  [CUV_FORMAT_I420] = CONVERT_I420,
  [CUV_FORMAT_Y42B] = CONVERT_Y42B,
  [CUV_FORMAT_YUY2] = CONVERT_YUY2,
  [CUV_FORMAT_UYVY] = CONVERT_UYVY,
  [CUV_FORMAT_RGB] = CONVERT_RGB24,
  [CUV_FORMAT_BGR] = CONVERT_RGB24,
  [CUV_FORMAT_RGBA] = CONVERT_RGB32,
  [CUV_FORMAT_BGRA] = CONVERT_RGB32,
  [CUV_FORMAT_RGBX] = CONVERT_RGB32,
  [CUV_FORMAT_BGRX] = CONVERT_RGB32,
  [CUV_FORMAT_GRAY32F] = CONVERT_FLOAT,
};

static ConvertPacking
packing_of (const CuvFormat *format, gboolean is_input)
{
  if (format->model == CUV_MODEL_BAYER)
    return format->sample == CUV_SAMPLE_U8 ? CONVERT_BAYER8 : CONVERT_BAYER16;
  if (cuv_format_is_common (format))
    return packings[format->id];

  /* A patch reads every plane as if it were gray. */
  if (is_input)
    return format->sample == CUV_SAMPLE_U8 ? CONVERT_GRAY8 : CONVERT_GRAY16;
  return format->model == CUV_MODEL_YUV ? CONVERT_PLANAR_YUV : CONVERT_PLANAR_RGB;
}

static gboolean
is_planar (const CuvFormat *format)
{
  return cuv_format_is_picture (format) && !cuv_format_is_common (format);
}

/* A tile has no rows but its own to make chroma from, and does not move chroma that it is given. */
static gboolean
fits_tiles (const ConvertArgs *args, const CuvImageDesc *in, const CuvImageDesc *out)
{
  if (convert_is_yuv (args->in.packing) && convert_is_yuv (args->out.packing) &&
      in->color.cosited_x != out->color.cosited_x)
    return FALSE;
  return !convert_is_420 (args->out.packing) ||
      out->color.cosited_y == (convert_is_420 (args->in.packing) && in->color.cosited_y);
}

static CuvStep
plan_tiles (CuvConvert *self, const CuvImageDesc *in, const CuvImageDesc *out)
{
  static const char *const to_rgb32[] = {
    [CONVERT_BAYER8] = "convert_bayer8_to_rgb32",
    [CONVERT_BAYER16] = "convert_bayer16_to_rgb32",
    [CONVERT_NV12] = "convert_nv12_to_rgb32",
    [CONVERT_I420] = "convert_i420_to_rgb32",
    [CONVERT_Y42B] = "convert_y42b_to_rgb32",
    [CONVERT_YUY2] = "convert_yuy2_to_rgb32",
    [CONVERT_UYVY] = "convert_uyvy_to_rgb32",
  };
  const CuvColor *from = &in->color;
  ConvertArgs *args = &self->args;

  args->siting = (ConvertSiting){
    .neighbour_x = { from->cosited_x ? 0 : 0.25f, from->cosited_x ? 0.5f : 0.25f },
    .neighbour_y = { from->cosited_y ? 0 : 0.25f, from->cosited_y ? 0.5f : 0.25f },
    .before_x = out->color.cosited_x ? 0.5f : 0,
  };
  args->starts_green = in->format->mosaic.red_x != in->format->mosaic.red_y;
  args->big_endian = in->format->big_endian;

  self->cpu_rows = cuv_div_up (out->height, CONVERT_TILE_HEIGHT);
  self->launch = cuv_launch_2d (cuv_div_up (out->width, CONVERT_TILE_WIDTH), self->cpu_rows, 32, 4);

  if (to_rgb32[args->in.packing] && args->out.packing == CONVERT_RGB32)
    return (CuvStep){ to_rgb32[args->in.packing], convert_cpu_tiles };
  return (CuvStep){ convert_is_yuv (args->out.packing) ? "convert_to_yuv" : "convert_to_pixels",
    convert_cpu_tiles };
}

static CuvStep
plan_patches (CuvConvert *self, const CuvImageDesc *in, const CuvImageDesc *out,
    const CuvConvertGeometry *geometry)
{
  convert_plan_passes (&self->args, in, out, geometry);
  g_assert (self->args.patch_width > 0);
  self->launch = (CuvLaunch){
    .grid = { cuv_div_up (self->args.widths[CONVERT_PIXELS], self->args.patch_width),
        cuv_div_up (self->args.heights[CONVERT_PIXELS], CONVERT_PATCH_HEIGHT),
        out->format->model == CUV_MODEL_YUV ? CONVERT_N_GRIDS : 1 },
    .block = { CONVERT_MAX_PATCH_WIDTH },
  };
  self->cpu_rows = self->launch.grid[1];

  self->args.alpha_gain = in->format->has_alpha ? 255.0f / cuv_format_mask (in->format, 3) : 1;
  if (is_planar (out->format)) {
    self->args.planar.n_components = out->format->n_components;
    self->args.planar.size = out->format->sample;
    self->args.planar.bits = cuv_format_bits (out->format, 0);
    self->args.planar.low_bit = out->format->components[0].low_bit;
  }
  if (is_planar (in->format) || is_planar (out->format))
    return (CuvStep){ "convert_general_patches", convert_cpu_patches };

  const char *quicker = convert_plan_planes (&self->args, in, out, geometry, &self->launch);
  return (CuvStep){ quicker ? quicker : "convert_patches", convert_cpu_patches };
}

static gboolean
check_desc (const CuvImageDesc *desc, gboolean is_input, GError **error)
{
  gboolean is_bayer = is_input && desc->format->model == CUV_MODEL_BAYER;
  int least = is_bayer ? 2 : 1;

  if ((is_bayer || cuv_format_is_picture (desc->format)) &&
      MIN (desc->width, desc->height) >= least && MAX (desc->width, desc->height) <= CUV_MAX_SIZE)
    return TRUE;
  g_set_error (error, CUV_ERROR, CUV_ERROR_SETTINGS,
      "Cannot convert %s %dx%d. Use a picture format, and sides from %d to %d", desc->format->name,
      desc->width, desc->height, least, CUV_MAX_SIZE);
  return FALSE;
}

static gboolean
moves_pixels (const CuvImageDesc *in, const CuvImageDesc *out, const CuvConvertGeometry *geometry)
{
  const CuvConvertGeometry still = cuv_convert_geometry_whole (in, in);

  return in->width != out->width || in->height != out->height ||
      memcmp (geometry, &still, sizeof still) != 0;
}

static gboolean
add_demosaic (CuvConvert *self, const CuvImageDesc *in, const CuvImageDesc *out, GError **error)
{
  /* Tiles make no colour format of more than 8 bits. */
  CuvFormatId format = out->format->model == CUV_MODEL_GRAY ? CUV_FORMAT_GRAY32F : CUV_FORMAT_RGBX;
  CuvImageDesc desc = cuv_image_desc (format, in->width, in->height);

  return (self->demosaic = cuv_convert_new (self->stream, in, &desc, error)) &&
      (self->block = cuv_image_alloc (self->stream, &desc, &self->demosaiced, error));
}

CuvConvertGeometry
cuv_convert_geometry_whole (const CuvImageDesc *in, const CuvImageDesc *out)
{
  return (CuvConvertGeometry){ { 0, 0, in->width, in->height },
    .target = { 0, 0, out->width, out->height } };
}

gboolean
cuv_convert_set_geometry (CuvConvert *self, const CuvConvertGeometry *geometry, GError **error)
{
  const CuvImageDesc *in = &self->in, *out = &self->out;
  const gboolean needs_patches =
      moves_pixels (in, out, geometry) || is_planar (in->format) || is_planar (out->format);

  /* A tile can demosaic only its own pixels. Scaling and subsampling need those around them too. */
  if (in->format->model == CUV_MODEL_BAYER &&
      (needs_patches || out->format->model == CUV_MODEL_YUV) && !self->demosaic &&
      !add_demosaic (self, in, out, error))
    return FALSE;
  if (self->demosaic)
    in = &self->demosaiced.desc;

  self->args.in.packing = packing_of (in->format, TRUE);
  self->args.out.packing = packing_of (out->format, FALSE);
  self->args.keeps_alpha = in->format->has_alpha && out->format->has_alpha;
  convert_color_matrix (in, out, self->args.matrix);

  CuvStep step = !needs_patches && fits_tiles (&self->args, in, out)
      ? plan_tiles (self, in, out)
      : plan_patches (self, in, out, geometry);
  return cuv_steps_load (&self->step, &step, 1, self->stream, &cuv_module_convert, error);
}

CuvConvert *
cuv_convert_new (CuvStream *stream, const CuvImageDesc *in, const CuvImageDesc *out, GError **error)
{
  if (!check_desc (in, TRUE, error) || !check_desc (out, FALSE, error))
    return NULL;

  const CuvConvertGeometry whole = cuv_convert_geometry_whole (in, out);
  g_autoptr (CuvConvert) self = g_new (CuvConvert, 1);

  *self = (CuvConvert){ cuv_stream_ref (stream), *in, *out };
  return cuv_convert_set_geometry (self, &whole, error) ? g_steal_pointer (&self) : NULL;
}

static void
bind_image (ConvertImage *bound, const CuvImage *image)
{
  const CuvFormat *format = image->desc.format;

  for (int p = 0; p < format->n_planes; p++)
    bound->planes[p] = image->planes[p];
  for (int i = 0; i < format->n_components; i++)
    bound->channels[i] = cuv_image_channel (
        image, format->model == CUV_MODEL_RGB && i < 3 ? convert_stored_component (format, i) : i);
}

void
cuv_convert_run (CuvConvert *self, const CuvImage *in, const CuvImage *out)
{
  ConvertArgs args = self->args;

  if (self->demosaic) {
    cuv_convert_run (self->demosaic, in, &self->demosaiced);
    in = &self->demosaiced;
  }
  bind_image (&args.in, in);
  bind_image (&args.out, out);
  cuv_step_run (&self->step, self->stream, self->launch, self->cpu_rows, &args, sizeof args);
}

void
cuv_convert_free (CuvConvert *self)
{
  if (!self)
    return;
  cuv_convert_free (self->demosaic);
  g_clear_pointer (&self->block, cuv_block_free);
  cuv_stream_unref (self->stream);
  g_free (self);
}
