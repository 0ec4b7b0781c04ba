/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/device/kernel.h"
#include "kernels/convert/convert-private.h"
#include "kernels/convert/convert-scale.h"

extern const CuvModule cuv_module_convert;

struct CuvConvert {
  CuvStream *stream;
  CuvKernel *kernel; /* NULL on the CPU */
  ConvertArgs args;
};

static const ConvertPacking packings[CUV_N_PICTURE_FORMATS] = {
  [CUV_FORMAT_GRAY8] = CONVERT_GRAY8,
  [CUV_FORMAT_GRAY16_LE] = CONVERT_GRAY16,
  [CUV_FORMAT_NV12] = CONVERT_NV12,
  [CUV_FORMAT_I420] = CONVERT_I420,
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

/* One direction of a grid, in pixels: sample i is centred on centre + i * pitch. */
typedef struct {
  double size, pitch, centre;
} Line;

static Line
grid_line (const CuvImageDesc *desc, int grid, gboolean vertical)
{
  const CuvComponent *component = &desc->format->components[grid];
  double pitch = 1 << (vertical ? component->shift_y : component->shift_x);
  gboolean cosited = vertical ? desc->color.cosited_y : desc->color.cosited_x;

  return (Line){ vertical ? desc->height : desc->width, pitch, cosited ? 0.5 : pitch / 2 };
}

static ConvertAxis
map_axis (Line in, Line out)
{
  double ratio = in.size / out.size;
  double step = out.pitch * ratio / in.pitch, span = MAX (step, 1);
  double centre = (out.centre * ratio - in.centre) / in.pitch + 0.5;

  return (ConvertAxis){ llround (ldexp (centre - span / 2, 32)), llround (ldexp (step, 32)),
    llround (ldexp (span, 32)), (float) (1 / span) };
}

static void
init_args (ConvertArgs *args, const CuvImageDesc *in, const CuvImageDesc *out)
{
  args->in.packing = packings[in->format->id];
  args->out.packing = packings[out->format->id];
  convert_color_matrix (in, out, args->matrix);
  args->keeps_alpha = in->format->has_alpha && out->format->has_alpha;
  args->luma_needs_chroma =
      out->format->model == CUV_MODEL_RGB || args->matrix[0][1] != 0 || args->matrix[0][2] != 0;

  for (int to = 0; to < CONVERT_N_GRIDS; to++) {
    for (int from = 0; from < CONVERT_N_GRIDS; from++) {
      args->mappings[to][from] = (ConvertMapping){
        map_axis (grid_line (in, from, FALSE), grid_line (out, to, FALSE)),
        map_axis (grid_line (in, from, TRUE), grid_line (out, to, TRUE)),
      };
    }
  }
}

static gboolean
check_desc (const CuvImageDesc *desc, GError **error)
{
  if (desc->format->id < CUV_N_PICTURE_FORMATS && MIN (desc->width, desc->height) >= 1 &&
      MAX (desc->width, desc->height) <= CUV_MAX_SIZE)
    return TRUE;
  g_set_error (error, CUV_ERROR, CUV_ERROR_SETTINGS,
      "Cannot convert %s %dx%d. Use a picture format, and sides from 1 to %d", desc->format->name,
      desc->width, desc->height, CUV_MAX_SIZE);
  return FALSE;
}

CuvConvert *
cuv_convert_new (CuvStream *stream, const CuvImageDesc *in, const CuvImageDesc *out, GError **error)
{
  if (!check_desc (in, error) || !check_desc (out, error))
    return NULL;

  CuvDevice *device = cuv_stream_device (stream);
  g_autoptr (CuvConvert) self = g_new0 (CuvConvert, 1);

  self->stream = cuv_stream_ref (stream);
  init_args (&self->args, in, out);
  if (cuv_device_info (device)->is_cuda &&
      !(self->kernel = cuv_kernel_get (device, &cuv_module_convert, "convert_scale", error)))
    return NULL;
  return g_steal_pointer (&self);
}

static void
bind_image (ConvertImage *bound, const CuvImage *image)
{
  const CuvFormat *format = image->desc.format;

  for (int i = 0; i < MIN (format->n_components, 3); i++)
    bound->channels[i] = cuv_image_channel (image, convert_stored_component (format, i));
}

void
cuv_convert_run (CuvConvert *self, const CuvImage *in, const CuvImage *out)
{
  ConvertArgs args = self->args;

  bind_image (&args.in, in);
  bind_image (&args.out, out);

  int rows = convert_scale_rows (&args);
  CuvLaunch launch = cuv_launch_2d (out->desc.width, rows, 64, 4);

  if (self->kernel)
    cuv_stream_launch (self->stream, self->kernel, &launch, &args);
  else
    cuv_stream_run_rows (self->stream, convert_cpu_scale, rows, &args, sizeof args);
}

void
cuv_convert_free (CuvConvert *self)
{
  if (!self)
    return;
  cuv_stream_unref (self->stream);
  g_free (self);
}
