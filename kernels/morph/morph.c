/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns an operation into a sequence of passes. */
#include "kernels/morph/morph.h"

#include "kernels/morph/morph-filter.h"

struct CuvMorph {
  CuvStream *stream;
  CuvMorphOperation operation;
  CuvMorphPlane plane;
  guint32 reverse; /* the bits of a word that reverse the order of its samples */

  /* The iterations of one dilation or erosion take n_passes. The last can be a smaller one. */
  int n_passes;
  CuvMorphFilter *filter, *last_filter;

  CuvBlock *scratch;
  CuvPlane spare, eroded;
};

static CuvMorphPlane
describe_plane (const CuvImageDesc *desc)
{
  const CuvFormat *format = desc->format;
  const CuvComponent *first = &format->components[0];
  CuvMorphPlane plane = { format->sample, first->step, desc->width * first->step, desc->height,
    G_MAXUINT32 };

  /* Packed YUV is 16-bit gray with half of each sample masked off. */
  if (format->model == CUV_MODEL_YUV && format->n_planes == 1) {
    plane.lane_bytes = 2;
    plane.filtered = 0x00ff00ffu << 8 * first->offset;
  }
  return plane;
}

static guint32
reversing_bits (const CuvFormat *format)
{
  if (format->sample == CUV_SAMPLE_F32)
    return CUV_MORPH_FLOAT_SIGN;
  return format->sample == CUV_SAMPLE_U16 ? cuv_format_mask (format, 0) * 0x10001u : G_MAXUINT32;
}

static CuvMorphFilter *
filter_new (CuvMorph *self, const CuvFootprint *footprint, GError **error)
{
  if (cuv_device_info (cuv_stream_device (self->stream))->is_cuda)
    return cuv_morph_filter_new_cuda (self->stream, footprint, &self->plane, error);
  return cuv_morph_filter_new_cpu (self->stream, footprint, &self->plane, error);
}

static CuvMorphFilter *
filter_new_repeated (CuvMorph *self, const CuvFootprint *footprint, int iterations, GError **error)
{
  g_autoptr (CuvFootprint) repeated = cuv_footprint_new_repeated (footprint, iterations);

  return filter_new (self, repeated, error);
}

static void
filter_free (CuvMorphFilter *filter)
{
  if (filter)
    cuv_block_free (filter->block);
  g_free (filter);
}

/* Iterations of a rectangle add up to a larger rectangle, so a pass does as many as fit. */
static gboolean
make_filters (CuvMorph *self, const CuvFootprint *footprint, int iterations, GError **error)
{
  if (footprint->kind != CUV_FOOTPRINT_RECT && iterations > 0) {
    self->n_passes = iterations;
    return (self->filter = filter_new (self, footprint, error)) != NULL;
  }

  int growth = MAX (MAX (footprint->width, footprint->height) - 1, 1);
  int per_pass = MIN (iterations, (CUV_MORPH_MAX_SIZE - 1) / growth);

  self->n_passes = iterations ? cuv_div_up (iterations, per_pass) : 1;
  if (!(self->filter = filter_new_repeated (self, footprint, per_pass, error)))
    return FALSE;

  int rest = iterations - (self->n_passes - 1) * per_pass;
  return rest == per_pass ||
      (self->last_filter = filter_new_repeated (self, footprint, rest, error));
}

static gboolean
make_scratch (CuvMorph *self, const CuvImageDesc *desc, GError **error)
{
  gboolean needs_eroded = self->operation == CUV_MORPH_GRADIENT;
  gboolean needs_spare = self->n_passes > 1 || (self->operation >= CUV_MORPH_OPEN && !needs_eroded);
  int pitch = cuv_layout_aligned (desc).pitches[0];
  gsize size = (gsize) pitch * desc->height;

  if (!needs_spare && !needs_eroded)
    return TRUE;
  self->scratch =
      cuv_block_new (self->stream, CUV_BLOCK_DEVICE, size * (needs_spare + needs_eroded), error);
  if (!self->scratch)
    return FALSE;
  self->spare = (CuvPlane){ self->scratch->data, pitch };
  self->eroded = (CuvPlane){ self->scratch->data + size * needs_spare, pitch };
  return TRUE;
}

CuvMorph *
cuv_morph_new (
    CuvStream *stream, const CuvMorphParams *params, const CuvImageDesc *desc, GError **error)
{
  g_return_val_if_fail (cuv_format_is_picture (desc->format), NULL);
  g_return_val_if_fail (params->iterations >= 0, NULL);

  g_autoptr (CuvFootprint) footprint = cuv_footprint_new (params, error);
  if (!footprint)
    return NULL;

  g_autoptr (CuvMorph) self = g_new (CuvMorph, 1);
  *self = (CuvMorph){ cuv_stream_ref (stream), params->operation, describe_plane (desc),
    reversing_bits (desc->format) };
  if (!make_filters (self, footprint, params->iterations, error) ||
      !make_scratch (self, desc, error))
    return NULL;
  return g_steal_pointer (&self);
}

void
cuv_morph_free (CuvMorph *self)
{
  if (!self)
    return;
  filter_free (self->filter);
  filter_free (self->last_filter);
  cuv_block_free (self->scratch);
  cuv_stream_unref (self->stream);
  g_free (self);
}

/* Does each of @steps in turn, with all its iterations, from @whole's source to its destination.
 * The passes write there and to the spare plane alternately, and the last does the rest of @whole.
 */
static void
run_steps (CuvMorph *self, const CuvMorphPass *whole, const CuvMorphOperation *steps, int n_steps)
{
  int remaining = n_steps * self->n_passes;
  CuvPlane src = whole->src;

  for (int step = 0; step < n_steps; step++) {
    for (int i = 1; i <= self->n_passes; i++) {
      const CuvMorphFilter *filter =
          i == self->n_passes && self->last_filter ? self->last_filter : self->filter;
      CuvMorphPass pass = --remaining ? (CuvMorphPass){ self->plane } : *whole;

      pass.src = src;
      pass.dst = src = remaining % 2 ? self->spare : whole->dst;
      pass.flip = steps[step] == CUV_MORPH_ERODE ? self->reverse : 0;
      filter->run (filter, self->stream, &pass);
    }
  }
}

/* The last pass also copies the first @n_chroma planes after the first. */
static void
filter_plane (CuvMorph *self, const CuvImage *in, const CuvImage *out, int plane, int n_chroma)
{
  static const struct {
    int n_steps;
    CuvMorphOperation steps[2];
    CuvMorphSubtract subtract;
  } recipes[] = {
    [CUV_MORPH_ERODE] = { 1, { CUV_MORPH_ERODE } },
    [CUV_MORPH_DILATE] = { 1, { CUV_MORPH_DILATE } },
    [CUV_MORPH_OPEN] = { 2, { CUV_MORPH_ERODE, CUV_MORPH_DILATE } },
    [CUV_MORPH_CLOSE] = { 2, { CUV_MORPH_DILATE, CUV_MORPH_ERODE } },
    [CUV_MORPH_GRADIENT] = { 1, { CUV_MORPH_DILATE }, CUV_MORPH_MINUS_OTHER },
    [CUV_MORPH_TOPHAT] = { 2, { CUV_MORPH_ERODE, CUV_MORPH_DILATE }, CUV_MORPH_FROM_OTHER },
    [CUV_MORPH_BLACKHAT] = { 2, { CUV_MORPH_DILATE, CUV_MORPH_ERODE }, CUV_MORPH_MINUS_OTHER },
  };
  CuvMorphPass whole = {
    self->plane,
    in->planes[plane],
    out->planes[plane],
    .subtract = recipes[self->operation].subtract,
    .other = in->planes[plane],
    .n_chroma = n_chroma,
    .chroma = { { in->planes[1], out->planes[1] }, { in->planes[2], out->planes[2] } },
    .chroma_bytes = cuv_plane_row_bytes (&in->desc, 1),
    .chroma_rows = cuv_plane_rows (&in->desc, 1),
  };

  if (self->operation == CUV_MORPH_GRADIENT) {
    CuvMorphPass erosion = { self->plane, in->planes[plane], self->eroded };

    run_steps (self, &erosion, recipes[CUV_MORPH_ERODE].steps, 1);
    whole.other = self->eroded;
  }
  run_steps (self, &whole, recipes[self->operation].steps, recipes[self->operation].n_steps);
}

void
cuv_morph_run (CuvMorph *self, const CuvImage *in, const CuvImage *out)
{
  const CuvFormat *format = in->desc.format;
  const int n_chroma = cuv_format_is_common (format) ? format->n_planes - 1 : 0;

  filter_plane (self, in, out, 0, n_chroma);
  for (int p = 1 + n_chroma; p < format->n_planes; p++) {
    if (format->model == CUV_MODEL_RGB)
      filter_plane (self, in, out, p, 0);
    else
      cuv_image_copy_plane (self->stream, out, in, p);
  }
}
