/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CPU back end: one sweep of the rows for each half of an iteration. */
#include <string.h>

#include "kernels/tvl1/tvl1-backend.h"
#include "kernels/tvl1/tvl1-confidence.h"
#include "kernels/tvl1/tvl1-fetch.h"
#include "kernels/tvl1/tvl1-fill.h"
#include "kernels/tvl1/tvl1-match.h"
#include "kernels/tvl1/tvl1-search.h"

/* A sweep over fewer pixels is over before another thread has woken. */
#define MIN_SHARED_PIXELS 16384

/* A seed is at least as much work as this many pixels. */
#define SEED_PIXELS 16

/* Lets the next loop vectorise without tests at run time. */
#ifdef __clang__
#define PLANES_DO_NOT_OVERLAP _Pragma ("clang loop vectorize(assume_safety)")
#else
#define PLANES_DO_NOT_OVERLAP _Pragma ("GCC ivdep")
#endif

static void
sweep (CuvRowsFunc func, const void *args, int width, int height)
{
  if (width * height < MIN_SHARED_PIXELS)
    func (args, 0, height);
  else
    cuv_parallel_rows (func, args, height);
}

static void
gray_rows (const void *args, int first, int end)
{
  const Tvl1GrayArgs a = *(const Tvl1GrayArgs *) args;

  for (int y = first; y < end; y++) {
    for (int x = 0; x < a.out.width; x++)
      a.out.data[y * a.out.pitch + x] = tvl1_gray (&a, x, y);
  }
}

static void
shrink_tent_rows (const void *args, int first, int end)
{
  const Tvl1ShrinkArgs a = *(const Tvl1ShrinkArgs *) args;

  for (int y = first; y < end; y++) {
    for (int x = 0; x < a.out.width; x++)
      a.out.data[y * a.out.pitch + x] = tvl1_shrink (&a, x, y, FALSE);
  }
}

static void
shrink_bell_rows (const void *args, int first, int end)
{
  const Tvl1ShrinkArgs a = *(const Tvl1ShrinkArgs *) args;

  for (int y = first; y < end; y++) {
    for (int x = 0; x < a.out.width; x++)
      a.out.data[y * a.out.pitch + x] = tvl1_shrink_bell (&a, x, y);
  }
}

static void
fit_rows (const void *args, int first, int end)
{
  const Tvl1FitArgs a = *(const Tvl1FitArgs *) args;

  for (int y = first; y < end; y++) {
    for (int x = 0; x < a.flow.width; x++)
      a.out[y * a.flow.pitch + x] = tvl1_fit (&a, x, y);
  }
}

static void
texture_rows (const void *args, int first, int end)
{
  const Tvl1TextureArgs a = *(const Tvl1TextureArgs *) args;

  for (int y = first; y < end; y++) {
    for (int x = 0; x < a.in.width; x++)
      a.out.data[y * a.in.pitch + x] = tvl1_texture (&a, x, y);
  }
}

static void
confidence_rows (const void *args, int first, int end)
{
  const Tvl1ConfidenceArgs a = *(const Tvl1ConfidenceArgs *) args;

  for (int y = first; y < end; y++) {
    for (int x = 0; x < a.flow.width; x++)
      ((float *) cuv_plane_row (a.out, y))[x] = tvl1_confidence (&a, x, y);
  }
}

static void
describe_rows (const void *args, int first, int end)
{
  const Tvl1DescribeArgs a = *(const Tvl1DescribeArgs *) args;

  for (int y = first; y < end; y++) {
    for (int x = 0; x < a.in.width + 2 * TVL1_MARGIN; x++)
      tvl1_describe (&a, x, y);
  }
}

static void
search_seed (const Tvl1SearchArgs *a, int way, int x, int y)
{
  Tvl1Search search;

  tvl1_begin_search (&search, a, way, x, y);

  const uint32_t near = tvl1_search_near (&search, 0, 1);
  tvl1_store_result (a, way, x, y, near != TVL1_NO_RESULT ? near : tvl1_search_far (&search, 0, 1));
}

static void
match_seed (const Tvl1Step *step, int way, int x, int y)
{
  Tvl1Poll poll;

  switch (step->kind) {
    case TVL1_STEP_SEARCH:
      search_seed (&step->args.search, way, x, y);
      break;
    case TVL1_STEP_PROPAGATE:
      tvl1_propagate (&step->args.propagate, way, x, y);
      break;
    case TVL1_STEP_CHECK:
      tvl1_check (&step->args.check, way, x, y);
      break;
    case TVL1_STEP_SUPPORT:
      tvl1_support (&step->args.check, way, x, y);
      break;
    default:
      tvl1_fill (&step->args.fill, way, x, y, &poll);
  }
}

static void
match_rows (const void *args, int first, int end)
{
  const Tvl1Step *step = args;

  for (int way = 0; way < (step->is_one_way ? 1 : 2); way++) {
    for (int y = first; y < end; y++) {
      for (int x = 0; x < step->width; x++)
        match_seed (step, way, x, y);
    }
  }
}

/* Away from the sides, u and v are one array of floats in which neighbours lie two apart. */
static void
median_row (Tvl1Field in, int y, Tvl1Vec *restrict out)
{
  const float *rows[3];

  for (int j = 0; j < 3; j++)
    rows[j] = (const float *) &in.data[tvl1_index (y + j - 1, in.height) * in.pitch];

  for (int i = 2; i < 2 * (in.width - 1); i++) {
    float values[9];

    TVL1_UNROLL
    for (int k = 0; k < 9; k++)
      values[k] = rows[k / 3][i + 2 * (k % 3 - 1)];
    ((float *) out)[i] = tvl1_median (values);
  }
  out[0] = tvl1_median_at (in, 0, y, 0);
  out[in.width - 1] = tvl1_median_at (in, in.width - 1, y, 0);
}

static void
fetch_row (const Tvl1WarpArgs *a, int y, Tvl1Vec *out)
{
  if (a->fetch == TVL1_FETCH_MEDIAN) {
    median_row (a->in, y, out);
    return;
  }
  for (int x = 0; x < a->out.width; x++)
    out[x] = tvl1_fetch (a, a->fetch, x, y);
}

static void
warp_rows (const void *args, int first, int end)
{
  const Tvl1WarpArgs a = *(const Tvl1WarpArgs *) args;

  for (int y = first; y < end; y++) {
    const int start = y * a.out.pitch;
    Tvl1Vec *flow = &a.out.data[start];

    fetch_row (&a, y, flow);
    for (int x = 0; x < a.out.width; x++)
      flow[x] = tvl1_limit (a.out, flow[x]);
    for (int x = 0; a.guess.data && x < a.out.width; x++)
      flow[x] = tvl1_warm_start (&a, x, y, flow[x]);
    for (int x = 0; a.to.data && x < a.out.width; x++) {
      Tvl1Sample error = tvl1_linearise (&a, x, y, flow[x]);

      a.linear.gradient[start + x] = error.gradient;
      a.linear.residual[start + x] = tvl1_residual (error, flow[x]);
    }
  }
}

/* The iterations work in place, on the pass's outputs. */
static void
begin_rows (const void *args, int first, int end)
{
  const Tvl1SolveArgs *a = args;
  const int start = first * a->in.pitch;
  const gsize bytes = sizeof (Tvl1Vec) * a->in.pitch * (end - first);
  const Tvl1Vec *from[] = { a->in.data, a->dual_in.x, a->dual_in.y };
  Tvl1Vec *to[] = { a->out.data, a->dual_out.x, a->dual_out.y };

  for (guint i = 0; i < G_N_ELEMENTS (to); i++) {
    if (from[i])
      memcpy (to[i] + start, from[i] + start, bytes);
    else
      memset (to[i] + start, 0, bytes);
  }
}

/* Returns the squared change if asked to @measure it, which stops the loop from vectorising. */
CUV_INLINE float
update_flow (const Tvl1SolveArgs *a, int y, int first, int end, gboolean measure)
{
  const int start = y * a->out.pitch;
  const float lambda_theta = a->lambda_theta;
  const Tvl1Vec *gradient = a->linear.gradient + start;
  const float *residual = a->linear.residual + start;
  const Tvl1Vec *px = a->dual_out.x + start, *py = a->dual_out.y + start;
  Tvl1Vec *flow = a->out.data + start;
  float change = 0;

  /* The dual variable is zero beyond the picture. */
  const Tvl1Vec *above = y > 0 ? py - a->out.pitch : py;
  const float has_above = y > 0 ? 1 : 0;

  PLANES_DO_NOT_OVERLAP
  for (int x = first; x < end; x++) {
    const Tvl1Vec old = tvl1_vec (flow[x].x, flow[x].y);
    const Tvl1Vec left = first > 0 ? tvl1_vec (px[x - 1].x, px[x - 1].y) : tvl1_vec (0, 0);
    const Tvl1Vec moved = tvl1_threshold (
        tvl1_line (tvl1_vec (gradient[x].x, gradient[x].y), residual[x], lambda_theta), old);

    flow[x].x = moved.x + ((px[x].x - left.x) + (py[x].x - has_above * above[x].x));
    flow[x].y = moved.y + ((px[x].y - left.y) + (py[x].y - has_above * above[x].y));
    if (measure)
      change +=
          (flow[x].x - old.x) * (flow[x].x - old.x) + (flow[x].y - old.y) * (flow[x].y - old.y);
  }
  return change;
}

static void
flow_rows (const void *args, int first, int end)
{
  const Tvl1SolveArgs *a = args;

  for (int y = first; y < end; y++) {
    update_flow (a, y, 0, 1, FALSE);
    update_flow (a, y, 1, a->out.width, FALSE);
  }
}

static void
measured_flow_rows (const void *args, int first, int end)
{
  const Tvl1SolveArgs *a = args;

  for (int y = first; y < end; y++) {
    float change = update_flow (a, y, 0, 1, TRUE) + update_flow (a, y, 1, a->out.width, TRUE);

    __atomic_fetch_add (a->change, tvl1_change_units (change), __ATOMIC_RELAXED);
  }
}

/* u and v are independent here, so a row is one array of floats. */
CUV_INLINE void
update_dual (const Tvl1SolveArgs *a, int y, int first, int end, int right)
{
  const int start = y * a->out.pitch, below = y + 1 < a->out.height ? 2 * a->out.pitch : 0;
  const float tau = a->tau, tau_over_theta = a->tau_over_theta;
  const float *flow = (float *) (a->out.data + start);
  float *px = (float *) (a->dual_out.x + start);
  float *py = (float *) (a->dual_out.y + start);

  PLANES_DO_NOT_OVERLAP
  for (int i = 2 * first; i < 2 * end; i++) {
    const float dx = flow[i + 2 * right] - flow[i], dy = flow[i + below] - flow[i];
    const float damping = tvl1_damping (dx, dy, tau_over_theta);

    px[i] = (px[i] + tau * dx) * damping;
    py[i] = (py[i] + tau * dy) * damping;
  }
}

static void
dual_rows (const void *args, int first, int end)
{
  const Tvl1SolveArgs *a = args;

  for (int y = first; y < end; y++) {
    update_dual (a, y, 0, a->out.width - 1, 1);
    update_dual (a, y, a->out.width - 1, a->out.width, 0);
  }
}

static void
solve (const Tvl1SolveArgs *a)
{
  const int width = a->in.width, height = a->in.height;

  if (a->last_change && *a->last_change <= a->change_limit)
    return;

  sweep (begin_rows, a, width, height);
  for (int left = a->iterations; left > 0; left--) {
    sweep (a->change && left == 1 ? measured_flow_rows : flow_rows, a, width, height);
    sweep (dual_rows, a, width, height);
  }
}

static void
run_step (const void *args, int first, int end)
{
  const Tvl1Step *step = args;

  switch (step->kind) {
    case TVL1_STEP_GRAY:
      sweep (gray_rows, &step->args, step->width, step->height);
      break;
    case TVL1_STEP_SHRINK_TENT:
      sweep (shrink_tent_rows, &step->args, step->width, step->height);
      break;
    case TVL1_STEP_SHRINK_BELL:
      sweep (shrink_bell_rows, &step->args, step->width, step->height);
      break;
    case TVL1_STEP_TEXTURE:
      sweep (texture_rows, &step->args, step->width, step->height);
      break;
    case TVL1_STEP_DESCRIBE:
      sweep (describe_rows, &step->args, step->width, step->height);
      break;
    case TVL1_STEP_SEARCH:
    case TVL1_STEP_PROPAGATE:
    case TVL1_STEP_CHECK:
    case TVL1_STEP_SUPPORT:
    case TVL1_STEP_FILL:
      sweep (match_rows, step, SEED_PIXELS * step->width, step->height);
      break;
    case TVL1_STEP_FIT:
      sweep (fit_rows, &step->args, step->width, step->height);
      break;
    case TVL1_STEP_CONFIDENCE:
      sweep (confidence_rows, &step->args, step->width, step->height);
      break;
    case TVL1_STEP_WARP:
      sweep (warp_rows, &step->args, step->width, step->height);
      for (int i = 0; i < step->args.warp.n_changes; i++)
        step->args.warp.changes[i] = 0;
      break;
    case TVL1_STEP_SOLVE:
      solve (&step->args.solve);
      break;
  }
}

void
tvl1_cpu_enqueue (CuvStream *stream, const Tvl1Step *step)
{
  cuv_stream_run_rows (stream, run_step, 1, step, sizeof *step);
}
