/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Chooses the kernel for a footprint, and the shape of its launch. */
#include "kernels/morph/morph-args.h"
#include "kernels/morph/morph-filter.h"

#define WARP 32
#define SECTOR_WORDS 8

/* Any GPU allows this much a block. More would leave room for too few blocks. */
#define MASK_SHARED_BYTES (48 * 1024)
#define MASK_PITCH_BYTES (4 * CUV_MORPH_MASK_PITCH)
#define MASK_TILE_ROWS (CUV_MORPH_MASK_ROWS * CUV_MORPH_MASK_WARPS)

/* The most that a piece of a mask can be, at @stride columns a pixel. It may start anywhere in a
 * vector of 4 columns. */
#define PIECE_WIDTH(stride) ((CUV_MORPH_MASK_PITCH - WARP - 3) / (stride) + 1)
#define PIECE_HEIGHT (MASK_SHARED_BYTES / MASK_PITCH_BYTES - MASK_TILE_ROWS + 1)
#define PIECES(size) ((CUV_MORPH_MAX_SIZE - 1) / (size) + 1)
G_STATIC_ASSERT (PIECES (PIECE_WIDTH (3)) * PIECES (PIECE_HEIGHT) <= CUV_MORPH_MASK_MAX_PIECES);

extern const CuvModule cuv_module_morph_3x3, cuv_module_morph_mask, cuv_module_morph_rect;

typedef union {
  CuvMorphPass pass;
  CuvMorphRectArgs rect;
  CuvMorphMaskArgs mask;
} Args;

typedef struct {
  CuvMorphFilter base;
  CuvKernel *kernel;
  CuvLaunch launch;
  Args args;
} Filter;

static void
filter_run (const CuvMorphFilter *filter, CuvStream *stream, const CuvMorphPass *pass)
{
  const Filter *self = (const Filter *) filter;
  CuvLaunch launch = self->launch;
  Args args = self->args;

  args.pass = *pass;
  launch.grid[2] = 1 + pass->n_chroma;
  cuv_stream_launch (stream, self->kernel, &launch, &args);
}

static gboolean
is_3x3 (const CuvFootprint *footprint)
{
  return footprint->kind != CUV_FOOTPRINT_OTHER && footprint->width == 3 &&
      footprint->height == 3 && footprint->anchor_x == 1 && footprint->anchor_y == 1;
}

static void
plan_3x3 (Filter *self, const CuvMorphPlane *plane)
{
  self->launch =
      (CuvLaunch){ { cuv_div_up (plane->row_bytes, 16 * CUV_MORPH_3X3_VECTORS),
                       cuv_div_up (plane->rows, CUV_MORPH_3X3_ROWS * CUV_MORPH_3X3_WARPS) },
        { WARP, CUV_MORPH_3X3_WARPS } };
}

/* Takes the block size that covers a row with the fewest threads. Large blocks wait longer at
 * their barriers, so a larger one must save an eighth. */
static void
plan_rect (Filter *self, const CuvFootprint *footprint, const CuvMorphPlane *plane)
{
  const int lanes = 4 / plane->lane_bytes, stride = plane->step / plane->lane_bytes;
  const int groups = CUV_MORPH_RECT_ROWS / lanes;
  const int before = footprint->anchor_x * plane->step;
  const int after = (footprint->width - 1) * plane->step - before;
  const int lead = cuv_div_up (before, 4), halo = lead + cuv_div_up (after, 4);
  int fewest = G_MAXINT;

  for (int threads = 128; threads <= CUV_MORPH_RECT_MAX_THREADS; threads += 128) {
    int per_group = threads / groups;
    int spanned = per_group / stride * stride * CUV_MORPH_RECT_SPAN / lanes;
    int tile_words = MIN (spanned, threads - halo) / SECTOR_WORDS * SECTOR_WORDS;
    if (tile_words <= 0)
      continue;

    int tiles = cuv_div_up (plane->row_bytes, 4 * tile_words);
    if (tiles * threads >= fewest - fewest / 8)
      continue;
    fewest = tiles * threads;

    /* With this padding the next group's spans carry on round the banks. The last span of the
     * last group may read past the end. */
    int pitch = threads * lanes + (-per_group & (WARP - 1));
    self->args.rect = (CuvMorphRectArgs){ .width = footprint->width,
      .height = footprint->height,
      .anchor_y = footprint->anchor_y,
      .tile_words = tile_words,
      .lead = lead,
      .skew = (4 * lead - before) / plane->lane_bytes,
      .shared_pitch = pitch };
    self->launch = (CuvLaunch){ { tiles, cuv_div_up (plane->rows, CUV_MORPH_RECT_ROWS) },
      { threads }, 4 * (groups * pitch + CUV_MORPH_RECT_SPAN * stride) };
  }
}

typedef struct {
  int left, top, right, bottom; /* in cells of the mask; the last two lie outside */
} Box;

static gboolean
clip_run (CuvMorphRun *run, const Box *box)
{
  int bottom = MIN (run->y + run->length, box->bottom);

  run->y = MAX (run->y, box->top);
  run->length = bottom - run->y;
  return run->length > 0 && run->x >= box->left && run->x < box->right;
}

/* Takes the next two of @runs if they are equally long, and otherwise the halves of the next. */
static guint
pair_runs (const GArray *runs, guint first, CuvMorphRun pair[2])
{
  pair[0] = g_array_index (runs, CuvMorphRun, first);
  pair[1] = g_array_index (runs, CuvMorphRun, MIN (first + 1, runs->len - 1));
  if (first + 1 < runs->len && pair[0].length == pair[1].length)
    return 2;

  int half = pair[0].length / 2;
  pair[0].length -= half;
  pair[1] = (CuvMorphRun){ pair[0].x, pair[0].y + half, pair[0].length };
  return 1;
}

/* Adds the part of the mask that lies in @box, if there is any. */
static void
add_piece (CuvMorphMaskArgs *args, GArray *pairs, const CuvFootprint *footprint, int stride,
    const Box *box)
{
  g_autoptr (GArray) clipped = g_array_new (FALSE, FALSE, sizeof (CuvMorphRun));
  Box used = { G_MAXINT, G_MAXINT, 0, 0 };

  for (guint i = 0; i < footprint->runs->len; i++) {
    CuvMorphRun run = g_array_index (footprint->runs, CuvMorphRun, i);

    if (!clip_run (&run, box))
      continue;
    g_array_append_val (clipped, run);
    used = (Box){ MIN (used.left, run.x), MIN (used.top, run.y), MAX (used.right, run.x + 1),
      MAX (used.bottom, run.y + run.length) };
  }
  if (clipped->len == 0)
    return;

  int x = (used.left - footprint->anchor_x) * stride & -4;
  int halo = (used.right - 1 - footprint->anchor_x) * stride - x;
  CuvMorphPiece piece = { (gint16) x, (gint16) (used.top - footprint->anchor_y),
    cuv_div_up (WARP + halo, 4), MASK_TILE_ROWS + used.bottom - used.top - 1, pairs->len };

  g_array_sort (clipped, cuv_morph_run_compare);
  for (guint i = 0; i < clipped->len;) {
    CuvMorphRun runs[2];

    i += pair_runs (clipped, i, runs);
    CuvMorphRunPair pair = { .length = runs[0].length };
    for (int k = 0; k < 2; k++)
      pair.offsets[k] = (runs[k].y - used.top) * CUV_MORPH_MASK_PITCH +
          (runs[k].x - footprint->anchor_x) * stride - x;
    g_array_append_val (pairs, pair);
  }
  piece.end_pair = pairs->len;
  args->pieces[args->n_pieces++] = piece;
}

/* The size of the fewest equal parts of @size that are at most @most. */
static int
even_share (int size, int most)
{
  return cuv_div_up (size, cuv_div_up (size, most));
}

static gboolean
is_packed (const CuvMorphPlane *plane)
{
  return plane->filtered != G_MAXUINT32;
}

static gboolean
plan_mask (Filter *self, CuvStream *stream, const CuvFootprint *footprint,
    const CuvMorphPlane *plane, GError **error)
{
  const int stride = plane->step == 4 ? 1 : plane->step / plane->lane_bytes;
  const int width = even_share (footprint->width, PIECE_WIDTH (stride));
  const int height = even_share (footprint->height, PIECE_HEIGHT);
  g_autoptr (GArray) pairs = g_array_new (FALSE, FALSE, sizeof (CuvMorphRunPair));

  for (int y = 0; y < footprint->height; y += height) {
    for (int x = 0; x < footprint->width; x += width)
      add_piece (&self->args.mask, pairs, footprint, stride, &(Box){ x, y, x + width, y + height });
  }

  self->base.block =
      cuv_block_new_from (stream, pairs->data, pairs->len * sizeof (CuvMorphRunPair), error);
  if (!self->base.block)
    return FALSE;

  self->args.mask.pairs = (const CuvMorphRunPair *) self->base.block->data;
  self->launch = cuv_launch_2d (cuv_div_up (plane->row_bytes, is_packed (plane) ? 8 : 4),
      cuv_div_up (plane->rows, CUV_MORPH_MASK_ROWS), WARP, CUV_MORPH_MASK_WARPS);
  self->launch.shared_bytes = (MASK_TILE_ROWS + height - 1) * MASK_PITCH_BYTES;
  return TRUE;
}

CuvMorphFilter *
cuv_morph_filter_new_cuda (
    CuvStream *stream, const CuvFootprint *footprint, const CuvMorphPlane *plane, GError **error)
{
  g_autofree Filter *self = g_new0 (Filter, 1);
  const CuvModule *module;
  const char *family;

  if (is_3x3 (footprint)) {
    module = &cuv_module_morph_3x3;
    family = footprint->kind == CUV_FOOTPRINT_RECT ? "square" : "plus";
    plan_3x3 (self, plane);
  } else if (footprint->kind == CUV_FOOTPRINT_RECT) {
    module = &cuv_module_morph_rect;
    family = "rect";
    plan_rect (self, footprint, plane);
  } else {
    module = &cuv_module_morph_mask;
    family = is_packed (plane) ? "mask_luma" : plane->step == 4 ? "mask_word" : "mask";
    if (!plan_mask (self, stream, footprint, plane, error))
      return NULL;
  }

  g_autofree char *name = g_strdup_printf ("%s_%d", family, 8 * plane->lane_bytes);
  if (!(self->kernel = cuv_kernel_get (cuv_stream_device (stream), module, name, error))) {
    cuv_block_free (self->base.block);
    return NULL;
  }
  self->base.run = filter_run;
  return (CuvMorphFilter *) g_steal_pointer (&self);
}
