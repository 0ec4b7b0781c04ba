/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gathering marked cells into regions, on either back end.
 *
 * Regions are labelled by union-find. Its nodes are the runs of set cells within a segment, which
 * is 16 cells of a row. Each step gives a segment to a thread, in any order. */
#pragma once

#include "kernels/motion-detection/motion-args.h"

#define MOTION_SEGMENT CUV_ROW_ALIGN

/* A region needs this many sure cells, and one more for so many that are seen. */
#define MOTION_FEWEST_SURE 4
#define MOTION_SEEN_PER_SURE 12

/* Velocities are added as integers, whose sum does not depend on the order. */
#define MOTION_VELOCITY_SCALE 1024.0f

CUV_INLINE int
motion_take_ticket (int *counter)
{
#ifdef __CUDA_ARCH__
  return atomicAdd (counter, 1);
#else
  return (*counter)++;
#endif
}

/* Gives @node a @parent unless it has one by now. Returns what it had. */
CUV_INLINE int
motion_adopt (int *parents, int node, int parent)
{
#ifdef __CUDA_ARCH__
  return atomicCAS (&parents[node], node, parent);
#else
  parents[node] = parent;
  return node;
#endif
}

/* Device code has this hint from CUDA 11.2 on. */
#if defined(__CUDACC__) && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1102
#define MOTION_ASSUME_ALIGNED(pointer, alignment) (pointer)
#else
#define MOTION_ASSUME_ALIGNED __builtin_assume_aligned
#endif

/* One bit for each cell of a segment. */
CUV_INLINE unsigned
motion_bits (const MotionArgs *args, CuvPlane mask, int segment, int y)
{
  const uint32_t *words = (const uint32_t *) MOTION_ASSUME_ALIGNED (
      cuv_plane_row (mask, y) + segment * MOTION_SEGMENT, MOTION_SEGMENT);
  const int cells = args->pair.columns - segment * MOTION_SEGMENT;
  unsigned bits = 0;

  for (int i = 0; i < MOTION_SEGMENT / 4; i++)
    bits |= (words[i] & 0x08040201u) * 0x01010101u >> 24 << 4 * i;
  return cells < MOTION_SEGMENT ? bits & ((1u << cells) - 1) : bits;
}

CUV_INLINE int
motion_starts_run (unsigned bits, int i)
{
  return (bits & ~(bits << 1)) >> i & 1;
}

/* The node of the run that has cell @i. No two runs start side by side, which halves their number.
 */
CUV_INLINE int
motion_node (const MotionArgs *args, int segment, int y, unsigned bits, int i)
{
  while (!motion_starts_run (bits, i))
    i--;
  return ((y * args->segments + segment) * MOTION_SEGMENT + i) / 2;
}

CUV_INLINE void
motion_add_cell (const MotionArgs *args, MotionBlob *blob, int x, int y)
{
  blob->left = blob->n_seen++ ? blob->left : x;
  blob->right = x;
  blob->top = blob->bottom = y;
  blob->n_sure += cuv_plane_row (args->sure, y)[x];
  blob->zones |= args->zones[y * args->pair.columns + x];
  if (!args->pair.flow.data)
    return;

  const CuvVector flow = cuv_pair_flow (&args->pair, x, y);
  const CuvVector background = motion_background (args, cuv_pair_position (&args->pair, x, y));

  blob->sum_x +=
      (unsigned long long) (long long) rintf ((flow.x - background.x) * MOTION_VELOCITY_SCALE);
  blob->sum_y +=
      (unsigned long long) (long long) rintf ((flow.y - background.y) * MOTION_VELOCITY_SCALE);
}

/* Makes each run a region of its own. */
CUV_INLINE void
motion_measure (const MotionArgs *args, int segment, int y)
{
  const unsigned bits = motion_bits (args, args->closed, segment, y);
  const unsigned seen = motion_bits (args, args->seen, segment, y);
  const MotionBlob empty = { 0, 0, INT32_MAX, INT32_MAX, -1, -1, 0, 0, 0, 0 };
  MotionBlob blob = empty;

  for (int i = 0; bits >> i; i++) {
    if (!(bits >> i & 1))
      continue;
    blob.n_cells++;
    if (seen >> i & 1)
      motion_add_cell (args, &blob, segment * MOTION_SEGMENT + i, y);

    if (!(bits >> i & 2)) {
      int node = motion_node (args, segment, y, bits, i);

      args->parents[node] = node;
      args->blobs[node] = blob;
      blob = empty;
    }
  }
}

/* It shortens the path as it goes. Threads may race at that, since each writes only ancestors. */
CUV_INLINE int
motion_find (volatile int *parents, int node)
{
  for (int parent = parents[node]; parent != node;) {
    int grandparent = parents[parent];

    if (grandparent != parent)
      parents[node] = grandparent;
    node = parent;
    parent = grandparent;
  }
  return node;
}

CUV_INLINE void
motion_unite (int *parents, int a, int b)
{
  for (;;) {
    a = motion_find (parents, a);
    b = motion_find (parents, b);

    int early = a < b ? a : b, late = a < b ? b : a;
    if (a == b || motion_adopt (parents, late, early) == late)
      return;
  }
}

/* Joins runs to those that they touch, on the left and above. */
CUV_INLINE void
motion_link (const MotionArgs *args, int segment, int y)
{
  const unsigned bits = motion_bits (args, args->closed, segment, y);
  const unsigned left = segment > 0 ? motion_bits (args, args->closed, segment - 1, y) : 0;
  const unsigned above = y > 0 ? motion_bits (args, args->closed, segment, y - 1) : 0;

  if (bits & left >> (MOTION_SEGMENT - 1))
    motion_unite (args->parents, motion_node (args, segment, y, bits, 0),
        motion_node (args, segment - 1, y, left, MOTION_SEGMENT - 1));
  for (int i = 0; (bits & above) >> i; i++) {
    if (motion_starts_run (bits & above, i))
      motion_unite (args->parents, motion_node (args, segment, y, bits, i),
          motion_node (args, segment, y - 1, above, i));
  }
}

/* Adds each run to its root. */
CUV_INLINE void
motion_gather (const MotionArgs *args, int segment, int y)
{
  const unsigned bits = motion_bits (args, args->closed, segment, y);

  for (int i = 0; bits >> i; i++) {
    if (!motion_starts_run (bits, i))
      continue;

    int node = motion_node (args, segment, y, bits, i), root = motion_find (args->parents, node);
    if (root == node)
      continue;

    const MotionBlob run = args->blobs[node];
    MotionBlob *all = &args->blobs[root];
    MOTION_ADD (all->sum_x, run.sum_x);
    MOTION_ADD (all->sum_y, run.sum_y);
    MOTION_MIN (all->left, run.left);
    MOTION_MIN (all->top, run.top);
    MOTION_MAX (all->right, run.right);
    MOTION_MAX (all->bottom, run.bottom);
    MOTION_ADD (all->n_seen, run.n_seen);
    MOTION_ADD (all->n_sure, run.n_sure);
    MOTION_ADD (all->n_cells, run.n_cells);
    MOTION_OR (all->zones, run.zones);
  }
}

CUV_INLINE float
motion_area (const MotionArgs *args, const MotionBlob *blob)
{
  return rintf ((float) blob->n_cells * args->pair.cell.x * args->pair.cell.y);
}

/* Lists the roots of regions that are large enough, and sure enough. */
CUV_INLINE void
motion_list (const MotionArgs *args, int segment, int y)
{
  const unsigned bits = motion_bits (args, args->closed, segment, y);

  for (int i = 0; bits >> i; i++) {
    if (!motion_starts_run (bits, i))
      continue;

    int node = motion_node (args, segment, y, bits, i);
    const MotionBlob *blob = &args->blobs[node];
    if (args->parents[node] == node &&
        blob->n_sure >= MOTION_FEWEST_SURE + blob->n_seen / MOTION_SEEN_PER_SURE &&
        motion_area (args, blob) >= args->min_area) {
      args->roots[motion_take_ticket (&args->totals->count)] = node;
      MOTION_ADD (args->totals->n_cells, blob->n_cells);
    }
  }
}

/* Along one axis: the pixels of the cells @first to @last, once they have moved by @shift. What
 * touches the frame's edge is still coming in, and stays there. */
CUV_INLINE void
motion_extent (int first, int last, float cell, float shift, int size, int *start, int *length)
{
  const float edge = (float) size, from = rintf ((float) first * cell),
              to = rintf ((float) (last + 1) * cell);
  const float low = from > 0 ? fminf (fmaxf (from + rintf (shift), 0), edge - 1) : 0;
  const float high = to < edge ? fminf (fmaxf (to + rintf (shift), low + 1), edge) : edge;

  *start = (int) low;
  *length = (int) (high - low);
}

CUV_INLINE CuvMotionRegion
motion_region (const MotionArgs *args, const MotionBlob *blob)
{
  const CuvPair *pair = &args->pair;
  const float scale =
      (pair->is_backward ? -1.0f : 1.0f) * MOTION_VELOCITY_SCALE * (float) blob->n_seen;
  CuvMotionRegion region = { 0, 0, 0, 0, (int) motion_area (args, blob),
    (float) (long long) blob->sum_x / scale, (float) (long long) blob->sum_y / scale, blob->zones };
  CuvVector shift = { 0, 0 };

  /* Forward flow marks where things were a frame ago. */
  if (!pair->is_backward) {
    shift = motion_background (args,
        cuv_pair_position (pair, (blob->left + blob->right) / 2, (blob->top + blob->bottom) / 2));
    shift.x += region.velocity_x;
    shift.y += region.velocity_y;
  }
  motion_extent (
      blob->left, blob->right, pair->cell.x, shift.x, pair->width, &region.x, &region.width);
  motion_extent (
      blob->top, blob->bottom, pair->cell.y, shift.y, pair->height, &region.y, &region.height);
  return region;
}

/* Sorts the list into the result, as thread number @thread of @threads. */
CUV_INLINE void
motion_report (const MotionArgs *args, int thread, int threads)
{
  const MotionTotals totals = *args->totals;

  if (thread == 0) {
    args->result->fraction =
        (float) totals.n_cells / (float) (args->pair.columns * args->pair.rows);
    args->result->n_regions =
        totals.count < CUV_MOTION_MAX_REGIONS ? totals.count : CUV_MOTION_MAX_REGIONS;
  }

  for (int i = thread; i < totals.count; i += threads) {
    const int root = args->roots[i], n_cells = args->blobs[root].n_cells;
    int rank = 0;

    for (int j = 0; j < totals.count; j++) {
      int other = args->roots[j], other_cells = args->blobs[other].n_cells;

      rank += (other_cells > n_cells) | ((other_cells == n_cells) & (other < root));
    }
    if (rank < CUV_MOTION_MAX_REGIONS)
      args->result->regions[rank] = motion_region (args, &args->blobs[root]);
  }
}

/* X (name): the steps that take a segment each, in their order. */
#define MOTION_SEGMENT_STEPS(X) X (measure) X (link) X (gather) X (list)
