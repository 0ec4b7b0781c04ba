/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CUDA back end: the kernel and the launch for each step. */
#include <math.h>

#include "kernels/tvl1/tvl1-backend.h"

#define WARP_SIZE 32

extern const CuvModule cuv_module_tvl1, cuv_module_tvl1_match, cuv_module_tvl1_solve;

/* A tile for the iterations. Tall ones waste least on their halo; short ones finish soonest. */
typedef struct {
  const char *kernel;
  gboolean half;
  int rows; /* for each thread */
  int warps;
  double tile_us, iteration_us; /* for one tile, fitted on an H100 */
} Shape;

static const Shape shapes[] = {
  { "tvl1_solve_single_4", FALSE, 4, 8, 1.65, 0.36 },
  { "tvl1_solve_half_8", TRUE, 8, 8, 3.3, 0.38 },
  { "tvl1_solve_half_2", TRUE, 2, 16, 1.3, 0.22 },
};

#define LAUNCH_US 1.7
#define BYTES_PER_US 16000.0 /* of memory traffic, for each multiprocessor */

/* Most have a thread for each pixel or seed, in blocks one warp wide. */
static const struct {
  const CuvModule *module;
  const char *name;
  guint rows; /* of such a block */
  guint ways;
} step_kernels[] = {
  [TVL1_STEP_GRAY] = { &cuv_module_tvl1, "tvl1_gray_kernel", 8, 1 },
  [TVL1_STEP_SHRINK_TENT] = { &cuv_module_tvl1, "tvl1_shrink_tent_kernel", 8, 1 },
  [TVL1_STEP_SHRINK_BELL] = { &cuv_module_tvl1, "tvl1_shrink_bell_kernel", 8, 1 },
  [TVL1_STEP_TEXTURE] = { &cuv_module_tvl1, "tvl1_texture_kernel", 8, 1 },
  [TVL1_STEP_DESCRIBE] = { &cuv_module_tvl1_match, "tvl1_describe_kernel", 8, 1 },
  [TVL1_STEP_SEARCH] = { &cuv_module_tvl1_match, "tvl1_search_kernel", 0, 2 },
  [TVL1_STEP_PROPAGATE] = { &cuv_module_tvl1_match, "tvl1_propagate_kernel", 4, 2 },
  [TVL1_STEP_CHECK] = { &cuv_module_tvl1_match, "tvl1_check_kernel", 4, 2 },
  [TVL1_STEP_SUPPORT] = { &cuv_module_tvl1_match, "tvl1_support_kernel", 4, 2 },
  [TVL1_STEP_FILL] = { &cuv_module_tvl1_match, "tvl1_fill_kernel", 0, 2 },
  [TVL1_STEP_FIT] = { &cuv_module_tvl1, "tvl1_fit_kernel", 8, 1 },
  [TVL1_STEP_CONFIDENCE] = { &cuv_module_tvl1, "tvl1_confidence_kernel", 8, 1 },
};

static const char *const warp_kernels[] = {
  [TVL1_FETCH_ZERO] = "tvl1_warp_zero",
  [TVL1_FETCH_COPY] = "tvl1_warp_copy",
  [TVL1_FETCH_RESIZE] = "tvl1_warp_resize",
  [TVL1_FETCH_FUSE] = "tvl1_warp_fuse",
  [TVL1_FETCH_MEDIAN] = "tvl1_warp_median",
  [TVL1_FETCH_GUIDED_MEDIAN] = "tvl1_warp_guided_median",
};

struct Tvl1Kernels {
  CuvDevice *device;
  CuvKernel *step[G_N_ELEMENTS (step_kernels)];
  CuvKernel *warp[G_N_ELEMENTS (warp_kernels)];
  CuvKernel *solve[G_N_ELEMENTS (shapes)];
};

Tvl1Kernels *
tvl1_cuda_load (CuvDevice *device, GError **error)
{
  g_autofree Tvl1Kernels *k = g_new0 (Tvl1Kernels, 1);

  k->device = device;
  for (guint i = 0; i < G_N_ELEMENTS (step_kernels); i++) {
    if (!(k->step[i] =
                cuv_kernel_get (device, step_kernels[i].module, step_kernels[i].name, error)))
      return NULL;
  }
  for (guint i = 0; i < G_N_ELEMENTS (warp_kernels); i++) {
    if (!(k->warp[i] = cuv_kernel_get (device, &cuv_module_tvl1, warp_kernels[i], error)))
      return NULL;
  }
  for (guint i = 0; i < G_N_ELEMENTS (shapes); i++) {
    if (!(k->solve[i] = cuv_kernel_get (device, &cuv_module_tvl1_solve, shapes[i].kernel, error)))
      return NULL;
  }
  return g_steal_pointer (&k);
}

/* 0 if the halo leaves nothing of a tile. */
static guint
count_tiles (int size, int tile, int halo)
{
  if (size <= tile)
    return 1;
  return tile > 2 * halo ? cuv_div_up (size - 2 * halo, tile - 2 * halo) : 0;
}

static CuvLaunch
solve_launch (const Shape *shape, int width, int height, int iterations)
{
  const guint warps = MIN ((guint) shape->warps, cuv_div_up (height, shape->rows));
  const guint pair_bytes = shape->half ? sizeof (Tvl1Vec) / 2 : sizeof (Tvl1Vec);

  return (CuvLaunch){ { count_tiles (width, TVL1_TILE_WIDTH, tvl1_halo (iterations)),
                          count_tiles (height, shape->rows * (int) warps, iterations) },
    { WARP_SIZE, warps }, 2 * (warps + 1) * TVL1_TILE_WIDTH * pair_bytes };
}

/* Microseconds for a pass, roughly. */
static double
estimate (const CuvDeviceInfo *device, const Shape *shape, int width, int height, int iterations)
{
  const CuvLaunch launch = solve_launch (shape, width, height, iterations);
  const guint tiles = launch.grid[0] * launch.grid[1];
  const double rounds =
      (double) cuv_div_up (tiles, device->multiprocessors) * launch.block[1] / shape->warps;
  const double computing = rounds * (shape->tile_us + iterations * shape->iteration_us);
  const double moving =
      (shape->half ? 40 : 60) / BYTES_PER_US * width * height / device->multiprocessors;

  if (tiles == 0)
    return INFINITY;
  return LAUNCH_US + MAX (computing, moving);
}

/* Returns the time that it takes. */
static double
choose_shape (
    const CuvDeviceInfo *device, gboolean half, int width, int height, int iterations, guint *best)
{
  double least = INFINITY;

  for (guint i = 0; i < G_N_ELEMENTS (shapes); i++) {
    double time = estimate (device, &shapes[i], width, height, iterations);

    if (shapes[i].half == half && time < least) {
      least = time;
      *best = i;
    }
  }
  return least;
}

int
tvl1_cuda_passes (const CuvDeviceInfo *device, gboolean half, int width, int height, int iterations)
{
  double least = INFINITY;
  int best = 0;
  guint shape;

  for (int passes = 1; passes <= (int) cuv_div_up (iterations, TVL1_SHORT_PASS - 1); passes++) {
    const int each = iterations / passes, longer = iterations % passes;
    double time = (passes - longer) * choose_shape (device, half, width, height, each, &shape);

    if (longer > 0)
      time += longer * choose_shape (device, half, width, height, each + 1, &shape);
    if (time < least) {
      least = time;
      best = passes;
    }
  }
  return best;
}

static CuvKernel *
prepare (const Tvl1Kernels *k, const Tvl1Step *step, CuvLaunch *launch)
{
  const Tvl1SolveArgs *solve = &step->args.solve;
  guint shape = 0;

  switch (step->kind) {
    case TVL1_STEP_WARP:
      *launch = cuv_launch_2d (step->width, step->height, WARP_SIZE, 8);
      return k->warp[step->args.warp.fetch];
    case TVL1_STEP_SOLVE:
      choose_shape (cuv_device_info (k->device), solve->half, step->width, step->height,
          solve->iterations, &shape);
      *launch = solve_launch (&shapes[shape], step->width, step->height, solve->iterations);
      return k->solve[shape];
    case TVL1_STEP_SEARCH:
      *launch = (CuvLaunch){ { step->width, step->height }, { TVL1_SEARCH_THREADS } };
      break;
    case TVL1_STEP_FILL:
      *launch = (CuvLaunch){ { cuv_div_up (step->width, TVL1_FILL_PLACES), step->height },
        { TVL1_FILL_PLACES * TVL1_RAYS } };
      break;
    default:
      *launch = cuv_launch_2d (step->width, step->height, WARP_SIZE, step_kernels[step->kind].rows);
  }
  launch->grid[2] = step->is_one_way ? 1 : step_kernels[step->kind].ways;
  return k->step[step->kind];
}

void
tvl1_cuda_enqueue (const Tvl1Kernels *kernels, CuvStream *stream, const Tvl1Step *step)
{
  CuvLaunch launch;
  CuvKernel *kernel = prepare (kernels, step, &launch);

  cuv_stream_launch (stream, kernel, &launch, &step->args);
}

CuvGraph *
tvl1_cuda_graph (const Tvl1Kernels *kernels, const GArray *steps, GError **error)
{
  g_autoptr (CuvGraph) graph = cuv_graph_new (kernels->device);

  for (guint i = 0; i < steps->len; i++) {
    const Tvl1Step *step = &g_array_index (steps, Tvl1Step, i);
    CuvLaunch launch;
    CuvKernel *kernel = prepare (kernels, step, &launch);

    cuv_graph_add (graph, kernel, &launch, &step->args);
  }
  return cuv_graph_finish (graph, error) ? g_steal_pointer (&graph) : NULL;
}
