/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The flow's search takes shortcuts, and must still find what trying every shift finds. */
#include <stdlib.h>

#include "common/device/block.h"
#include "kernels/tvl1/tvl1-backend.h"
#include "tests/support/test.h"

#define WIDTH 45
#define HEIGHT 29
#define PITCH (WIDTH + 2 * TVL1_MARGIN)
#define ROWS (HEIGHT + 2 * TVL1_MARGIN)
#define COLUMNS_OF_SEEDS 12
#define ROWS_OF_SEEDS 8

typedef struct {
  guint32 features[2][ROWS][PITCH];
  Tvl1Shift shifts[2][ROWS_OF_SEEDS][COLUMNS_OF_SEEDS];
} Planes;

typedef struct {
  int u, v; /* the motion */
  int period; /* of the pattern */
  int noise, reach;
} Scene;

static void
paint (Planes *planes, const Scene *scene)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  guint32 pattern[64][64];

  for (int i = 0; i < 64 * 64; i++)
    pattern[i / 64][i % 64] = g_rand_int (rand) & 0x7f7f7f7f;
  for (int frame = 0; frame < 2; frame++) {
    for (int i = 0; i < ROWS * PITCH; i++) {
      const int x = i % PITCH + 64 - frame * scene->u, y = i / PITCH + 64 - frame * scene->v;

      planes->features[frame][i / PITCH][i % PITCH] =
          pattern[y % scene->period][x % scene->period] +
          (g_rand_int (rand) & 0x01010101U * scene->noise);
    }
  }
}

/* The patch round (@x, @y) in @from at @zoom, against that round (@p, @q) in @to at @other_zoom. */
static int
difference (
    const Planes *planes, int from, int x, int y, int zoom, int to, int p, int q, int other_zoom)
{
  static const int offsets[3][5] = { { -3, -2, 0, 2, 3 }, { -4, -2, 0, 2, 4 },
    { -5, -3, 0, 3, 5 } };
  const int *own = offsets[zoom + 1], *other = offsets[other_zoom + 1];
  int sum = 0;

  for (int i = 0; i < 25; i++) {
    const guint32 a =
        planes->features[from][TVL1_MARGIN + y + own[i / 5]][TVL1_MARGIN + x + own[i % 5]];
    const guint32 b =
        planes->features[to][TVL1_MARGIN + q + other[i / 5]][TVL1_MARGIN + p + other[i % 5]];

    for (int bit = 0; bit < 32; bit += 8)
      sum += abs ((int) (a >> bit & 0xff) - (int) (b >> bit & 0xff));
  }
  return sum;
}

static Tvl1Shift
try_every_shift (const Planes *planes, int way, int column, int row, int reach)
{
  const int x = 4 * column, y = 4 * row, zoom = row % 2 - column % 2;
  const int expected = (difference (planes, way, x, y, zoom, way, abs (x - 1), y, zoom) +
                           difference (planes, way, x, y, zoom, way, x, abs (y - 1), zoom)) *
      27 / 64;
  Tvl1Shift best = { 0 };
  int least = G_MAXINT;

  for (int q = MAX (y - reach, 0); q <= MIN (y + reach, HEIGHT - 1); q++) {
    for (int p = MAX (x - reach, 0); p <= MIN (x + reach, WIDTH - 1); p++) {
      const int found = difference (planes, way, x, y, zoom, !way, p, q, 0);
      const int cost =
          found < expected ? expected + MIN (25 * (abs (p - x) + abs (q - y)), 215) : found + 215;

      if (cost < least) {
        least = cost;
        best = (Tvl1Shift){ p - x, q - y, -zoom };
      }
    }
  }
  return best;
}

static void
search (Planes *planes, int reach)
{
  CuvStream *stream = test_stream ();
  CuvBlock *block = cuv_block_new (stream, CUV_BLOCK_DEVICE, sizeof *planes, NULL);
  Planes *there = (Planes *) block->data;
  g_autofree Tvl1Kernels *kernels = NULL;
  Tvl1Step step = { TVL1_STEP_SEARCH, COLUMNS_OF_SEEDS, ROWS_OF_SEEDS, .args.search.reach = reach };

  for (int i = 0; i < 2; i++) {
    step.args.search.features[i] =
        (Tvl1Features){ &there->features[i][TVL1_MARGIN][TVL1_MARGIN], WIDTH, HEIGHT, PITCH };
    step.args.search.out[i] = (Tvl1Shifts){ there->shifts[i][0], COLUMNS_OF_SEEDS, ROWS_OF_SEEDS };
  }

  cuv_stream_copy (stream, there, planes, sizeof *planes);
  if (cuv_device_info (test_device ())->is_cuda) {
    kernels = tvl1_cuda_load (test_device (), NULL);
    g_assert_nonnull (kernels);
    tvl1_cuda_enqueue (kernels, stream, &step);
  } else {
    tvl1_cpu_enqueue (stream, &step);
  }
  cuv_stream_copy (stream, planes, there, sizeof *planes);
  g_assert_true (cuv_stream_sync (stream, NULL));
  cuv_block_free (block);
}

static void
test_every_shift (void)
{
  static const Scene scenes[] = {
    { 0, 0, 64, 0, 12 }, { -8, 0, 64, 7, 12 }, /* the longest short shifts */
    { 3, -5, 64, 7, 12 }, { 4, 5, 64, 7, 12 }, /* the shortest long one */
    { 9, 0, 17, 7, 12 }, /* a long one and a short one fit */
    { 5, 5, 10, 0, 25 }, /* several long ones fit equally */
    { 2, 1, 4, 3, 12 }, { 5, 0, 64, 7, 3 }, /* short, and out of reach */
    { 1, 1, 64, 127, 12 }, /* nothing fits as expected */
    { 0, 0, 1, 0, 12 }, /* flat */
  };

  for (guint n = 0; n < G_N_ELEMENTS (scenes); n++) {
    g_autofree Planes *planes = g_new0 (Planes, 1);

    paint (planes, &scenes[n]);
    search (planes, scenes[n].reach);
    for (int i = 0; i < 2 * ROWS_OF_SEEDS * COLUMNS_OF_SEEDS; i++) {
      const int way = i % 2, column = i / 2 % COLUMNS_OF_SEEDS, row = i / 2 / COLUMNS_OF_SEEDS;
      const Tvl1Shift found = planes->shifts[way][row][column];
      const Tvl1Shift expected = try_every_shift (planes, way, column, row, scenes[n].reach);

      g_assert_cmpmem (&found, sizeof found, &expected, sizeof expected);
    }
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/every-shift", test_every_shift);
  return g_test_run ();
}
