/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/pixel/pixel.h"

#include "kernels/pixel/compiler.h"
#include "kernels/pixel/pixel-args.h"

G_STATIC_ASSERT (CUV_PIXEL_N_PARAMS == PIXEL_N_PARAMS);

/* The text of pixel-args.h, language.cuh and frames.cuh. */
extern const char cuv_pixel_prelude[];

struct CuvPixelStep {
  CuvStream *stream;
  CuvStep step;
  gboolean reads_flow;

  /* If the body reads it. */
  CuvBlock *block;
  CuvImage previous;
  gboolean has_previous;
};

/* As whole millionths, which print alike in every locale. */
static void
append_weight (GString *source, const char *name, float weight)
{
  g_string_append_printf (source,
      "  static PIXEL_INLINE constexpr float %s () { return %de-6f; }\n", name,
      (int) (weight * 1e6f + 0.5f));
}

static void
append_coding (GString *source, const CuvImageDesc *desc)
{
  const CuvCoding first = cuv_image_coding (desc, 0);
  const CuvCoding others = cuv_image_coding (desc, desc->format->model == CUV_MODEL_YUV ? 1 : 0);

  g_string_append_printf (source,
      "  static PIXEL_INLINE constexpr float zero (int c) { return c == 3 ? 0 : c ? %d : %d; }\n"
      "  static PIXEL_INLINE constexpr float gain (int c) { return c == 3 ? 255 : c ? %d : %d; }\n",
      (int) others.offset, (int) first.offset, (int) others.gain, (int) first.gain);
  append_weight (source, "kr", desc->color.kr);
  append_weight (source, "kb", desc->color.kb);
}

/* The class that frames.cuh asks for, from the format's row of the table. */
static void
append_format (GString *source, const char *name, const CuvImageDesc *desc)
{
  static const char *const models[] = {
    [CUV_MODEL_GRAY] = "GRAY", [CUV_MODEL_YUV] = "YUV", [CUV_MODEL_RGB] = "RGB"
  };
  const CuvFormat *format = desc->format;

  g_string_append_printf (source,
      "struct %s {\n"
      "  static constexpr int model = pixel::%s, size = %d, n_planes = %d, has_alpha = %d;\n"
      "  static PIXEL_INLINE constexpr pixel::Component component (int c) { return",
      name, models[format->model], format->sample, format->n_planes, format->has_alpha);
  for (int c = 0; c < format->n_components; c++) {
    const CuvComponent *k = &format->components[c];

    g_string_append_printf (source, " c == %d ? pixel::Component{ %d, %d, %d, %d, %d } :", c,
        k->plane, k->offset, k->step, k->shift_x, k->shift_y);
  }
  g_string_append (source, " pixel::Component{}; }\n");
  append_coding (source, desc);
  g_string_append (source, "};\n");
}

/* The body comes last, so that every error in it has its own file and line. It has a block to
 * itself, and needs no last semicolon. */
static char *
make_source (const char *body, const char *origin, const CuvImageDesc *in, const CuvImageDesc *out)
{
  GString *source = g_string_new (cuv_pixel_prelude);
  g_autofree char *escaped = g_strescape (origin, NULL);

  append_format (source, "PixelIn", in);
  append_format (source, "PixelOut", out);
  g_string_append_printf (source,
      "struct PixelStep : pixel::Scope<PixelIn> {\n"
      "  PIXEL_INLINE PixelStep (const Scope &scope) : Scope (scope) {}\n"
      "  PIXEL_INLINE void body ();\n"
      "};\n"
      "PIXEL_ENTRY (PixelIn, PixelOut, PixelStep)\n"
      "PIXEL_INLINE void PixelStep::body () {\n"
      "#line 1 \"%s\"\n%s\n;}\n",
      escaped, body);
  return g_string_free (source, FALSE);
}

/* Outside its comments. */
static gboolean
calls (const char *body, const char *function)
{
  g_autofree char *pattern =
      g_strdup_printf ("(?://[^\\n]*|/\\*.*?\\*/)(*SKIP)(*FAIL)|\\b%s\\s*\\(", function);

  return g_regex_match_simple (pattern, body, G_REGEX_DOTALL | G_REGEX_RAW, 0);
}

CuvPixelStep *
cuv_pixel_step_new (CuvStream *stream, const char *body, const char *origin, const CuvImageDesc *in,
    const CuvImageDesc *out, GError **error)
{
  g_return_val_if_fail (in->width == out->width && in->height == out->height, NULL);

  g_autofree char *source = make_source (body, origin, in, out);
  g_autoptr (CuvPixelStep) self = g_new0 (CuvPixelStep, 1);

  self->stream = cuv_stream_ref (stream);
  self->reads_flow = calls (body, "flow");
  if (!cuv_compile_step (&self->step, stream, source, "pixel_step", error) ||
      (calls (body, "previous") &&
          !(self->block = cuv_image_alloc (stream, in, &self->previous, error))))
    return NULL;
  return g_steal_pointer (&self);
}

gboolean
cuv_pixel_step_reads_flow (const CuvPixelStep *self)
{
  return self->reads_flow;
}

static PixelImage
narrow (const CuvImage *image)
{
  const CuvPlane *p = image->planes;

  return (
      PixelImage){ { p[0].data, p[1].data, p[2].data }, { p[0].pitch, p[1].pitch, p[2].pitch } };
}

void
cuv_pixel_step_run (CuvPixelStep *self, const float params[CUV_PIXEL_N_PARAMS], float time,
    const CuvImage *in, const CuvImage *flow, const CuvImage *out)
{
  PixelArgs args = { narrow (in), narrow (self->has_previous ? &self->previous : in), narrow (out),
    narrow (flow), in->desc.width, in->desc.height, time };
  const int rows = cuv_div_up (args.height, PIXEL_PATCH_HEIGHT);

  memcpy (args.params, params, sizeof args.params);
  cuv_step_run (&self->step, self->stream,
      cuv_launch_2d (cuv_div_up (args.width, PIXEL_PATCH_WIDTH), rows, 32, 4), rows, &args,
      sizeof args);

  /* A copy, because the producer may have few buffers. */
  if (self->block)
    cuv_image_copy (self->stream, &self->previous, in);
  self->has_previous = self->block != NULL;
}

void
cuv_pixel_step_restart (CuvPixelStep *self)
{
  self->has_previous = FALSE;
}

void
cuv_pixel_step_free (CuvPixelStep *self)
{
  if (!self)
    return;
  cuv_block_free (self->block);
  cuv_stream_unref (self->stream);
  g_free (self);
}
