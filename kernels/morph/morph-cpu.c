/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CPU back end works on bands of rows. Each is encoded into a table, whose cells then come to
 * hold the maximum of 2, 4, 8... rows, so that two look-ups cover a run of any length. */
#include <string.h>

#include "kernels/morph/morph-filter.h"

#define MIN_BAND_ROWS 32

typedef guint16 __attribute__ ((may_alias)) Half;

typedef struct {
  const CuvMorphRun *runs;
  int n_runs;
  int run_width;
  int anchor_y, halo_rows;

  int lead; /* words of a table row before the frame's first */
  int skew; /* bytes of a table row before the first output pixel's window */
  int words, table_words; /* in a row of the frame, and of the table */

  int band_rows;
  guint32 *memory; /* for each band: its table, its result and one spare row */
  gsize band_words;
} Plan;

typedef struct {
  CuvMorphFilter base;
  Plan plan;
} Filter;

typedef struct {
  Plan plan;
  CuvMorphPass pass;
} Args;

#define RAISE(Type) \
  for (gsize i = 0; i < bytes / sizeof (Type); i++) \
    ((Type *) dst)[i] = MAX (((Type *) dst)[i], ((const Type *) src)[i]);

static void
raise_keys (int lane_bytes, void *restrict dst, const void *restrict src, gsize bytes)
{
  if (lane_bytes == 1)
    RAISE (guint8)
  else if (lane_bytes == 2)
    RAISE (Half)
  else
    RAISE (guint32)
}

static void
encode_row (const Plan *plan, const CuvMorphPass *pass, int y, guint32 *restrict keys)
{
  const CuvMorphPlane plane = pass->plane;
  const guint32 flip = pass->flip;
  const int last = plan->words - 1, table_words = plan->table_words;

  for (int i = 0; i < table_words; i++)
    keys[i] = cuv_morph_outside (plane.lane_bytes);
  if (y < 0 || y >= plane.rows)
    return;

  const guint32 *src = (const guint32 *) cuv_plane_row (pass->src, y);
  keys += plan->lead;
  for (int i = 0; i < last; i++)
    keys[i] = cuv_morph_encode (plane.lane_bytes, src[i], flip, plane.filtered);
  keys[last] =
      cuv_morph_encode (plane.lane_bytes, src[last], flip, cuv_morph_inside (&plane, 4 * last));
}

/* Makes each key the maximum of the run_width pixels that start at it. */
static void
widen_row (const Plan *plan, const CuvMorphPlane *plane, guint32 *keys, guint32 *spare)
{
  for (int covered = 1; covered < plan->run_width; covered *= 2) {
    int shift = MIN (covered, plan->run_width - covered) * plane->step;
    int bytes = 4 * plan->table_words - shift;

    memcpy (spare, (guint8 *) keys + shift, bytes);
    raise_keys (plane->lane_bytes, keys, spare, bytes);
  }
}

static void
decode_row (const CuvMorphPass *shared, int y, const guint32 *keys, int words)
{
  /* A copy that no store can alias, so that the loops vectorise. */
  const CuvMorphPass pass = *shared;
  const guint32 *src = (const guint32 *) cuv_plane_row (pass.src, y);
  guint32 *dst = (guint32 *) cuv_plane_row (pass.dst, y);

  for (int i = 0; i < words; i++)
    dst[i] = cuv_morph_decode (pass.plane.lane_bytes, keys[i], pass.flip);

  if (pass.subtract != CUV_MORPH_PLAIN) {
    const guint32 *other = (const guint32 *) cuv_plane_row (pass.other, y);

    for (int i = 0; i < words; i++)
      dst[i] = cuv_morph_subtract (pass.plane.lane_bytes, &pass, dst[i], other[i]);
  }
  if (~pass.plane.filtered) {
    for (int i = 0; i < words; i++)
      dst[i] = cuv_morph_keep_chroma (&pass.plane, dst[i], src[i]);
  }
}

static void
filter_band (const Plan *plan, const CuvMorphPass *pass, int band)
{
  const CuvMorphPlane *plane = &pass->plane;
  const int top = band * plan->band_rows, rows = MIN (plan->band_rows, plane->rows - top);
  const int table_rows = rows + plan->halo_rows;
  const gsize pitch = plan->table_words, words = plan->words;
  guint32 *table = plan->memory + band * plan->band_words;
  guint32 *result = table + table_rows * pitch, *spare = result + rows * words;
  int covered = 1;

  for (int y = 0; y < table_rows; y++) {
    encode_row (plan, pass, top - plan->anchor_y + y, table + y * pitch);
    widen_row (plan, plane, table + y * pitch, spare);
  }

  memset (result, 0, 4 * rows * words);
  for (const CuvMorphRun *run = plan->runs; run < plan->runs + plan->n_runs; run++) {
    for (; 2 * covered < run->length; covered *= 2) {
      for (int y = 0; y + covered < table_rows; y++)
        raise_keys (plane->lane_bytes, table + y * pitch, table + (y + covered) * pitch, 4 * pitch);
    }

    for (int y = 0; y < rows; y++) {
      const guint8 *upper =
          (guint8 *) (table + (y + run->y) * pitch) + plan->skew + run->x * plane->step;
      const guint8 *lower = upper + 4 * pitch * (run->length - covered);

      raise_keys (plane->lane_bytes, result + y * words, upper, 4 * words);
      if (lower != upper)
        raise_keys (plane->lane_bytes, result + y * words, lower, 4 * words);
    }
  }

  for (int y = 0; y < rows; y++)
    decode_row (pass, top + y, result + y * words, plan->words);
}

static void
filter_bands (const void *data, int first, int end)
{
  const Args *args = data;

  for (int band = first; band < end; band++)
    filter_band (&args->plan, &args->pass, band);
}

static void
filter_run (const CuvMorphFilter *filter, CuvStream *stream, const CuvMorphPass *pass)
{
  Args args = { ((const Filter *) filter)->plan, *pass };

  cuv_stream_run_rows (
      stream, filter_bands, cuv_div_up (pass->plane.rows, args.plan.band_rows), &args, sizeof args);
  for (const CuvMorphCopy *c = pass->chroma; c < pass->chroma + pass->n_chroma; c++)
    cuv_stream_copy_2d (stream, c->dst.data, c->dst.pitch, c->src.data, c->src.pitch,
        pass->chroma_bytes, pass->chroma_rows);
}

CuvMorphFilter *
cuv_morph_filter_new_cpu (
    CuvStream *stream, const CuvFootprint *footprint, const CuvMorphPlane *plane, GError **error)
{
  int before = footprint->anchor_x * plane->step;
  int after = (footprint->width - 1) * plane->step - before;
  Plan plan = {
    .n_runs = footprint->runs->len,
    .run_width = footprint->kind == CUV_FOOTPRINT_RECT ? footprint->width : 1,
    .anchor_y = footprint->anchor_y,
    .halo_rows = footprint->height - 1,
    .lead = cuv_div_up (before, 4),
    .skew = -before & 3,
    .words = cuv_div_up (plane->row_bytes, 4),
    .band_rows = MIN (MAX (MIN_BAND_ROWS, footprint->height), plane->rows),
  };

  plan.table_words = plan.lead + plan.words + cuv_div_up (after, 4);
  plan.band_words = (gsize) (plan.band_rows + plan.halo_rows + 1) * plan.table_words +
      (gsize) plan.band_rows * plan.words;

  /* The runs live in the block too, because it lasts until the work enqueued has run. */
  gsize runs_size = plan.n_runs * sizeof (CuvMorphRun);
  gsize bands_size = 4 * plan.band_words * cuv_div_up (plane->rows, plan.band_rows);
  g_autoptr (CuvBlock) block =
      cuv_block_new (stream, CUV_BLOCK_DEVICE, runs_size + bands_size, error);
  if (!block)
    return NULL;
  cuv_stream_copy (stream, block->data, footprint->runs->data, runs_size);
  if (!cuv_stream_sync (stream, error))
    return NULL;
  plan.runs = (const CuvMorphRun *) block->data;
  plan.memory = (guint32 *) (block->data + runs_size);

  Filter *self = g_new (Filter, 1);
  *self = (Filter){ { filter_run, g_steal_pointer (&block) }, plan };
  return &self->base;
}
