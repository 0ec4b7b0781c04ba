/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Motion detection from exact flow. Its labelling is compared with a flood fill. */
#include "kernels/motion-detection/motion.h"

#include <string.h>

#include "tests/support/stage.h"
#include "tests/support/test.h"

/* Shapes are drawn in tiles, which are too large for the clean-up to change. */
#define TILE 12
#define COLUMNS 41
#define ROWS 23

static CuvMotionResult
run (CuvMotion *motion, const CuvMotionParams *params, Picture *picture, Picture *flow,
    gboolean is_backward)
{
  g_autoptr (StageFrame) in = stage_upload (test_stream (), picture, flow);

  in->frame.is_backward = is_backward;

  const CuvMotionResult *result = cuv_motion_run (motion, params, &in->frame);
  g_assert_true (cuv_stream_sync (test_stream (), NULL));
  return *result;
}

/* One that has seen @first, which it takes. */
static CuvMotion *
motion_after (Picture *first)
{
  CuvMotion *motion = cuv_motion_new (test_stream (), &first->image.desc, NULL);

  g_assert_cmpint (run (motion, &CUV_MOTION_DEFAULTS, first, NULL, FALSE).n_regions, ==, 0);
  return motion;
}

static CuvMotionResult
between (const Stage *from, const Stage *to, Picture *flow, const CuvMotionParams *params)
{
  g_autoptr (CuvMotion) motion = motion_after (stage_render (from, CUV_FORMAT_NV12));

  return run (motion, params, stage_render (to, CUV_FORMAT_NV12), flow, FALSE);
}

/* Clears the tiles that are joined to (@x, @y), and adds them to @r, whose size is its far corner.
 */
static void
flood (gboolean tiles[ROWS][COLUMNS], int x, int y, CuvMotionRegion *r)
{
  if (x < 0 || y < 0 || x >= COLUMNS || y >= ROWS || !tiles[y][x])
    return;
  tiles[y][x] = FALSE;
  *r = (CuvMotionRegion){ MIN (r->x, x * TILE), MIN (r->y, y * TILE),
    MAX (r->width, (x + 1) * TILE), MAX (r->height, (y + 1) * TILE), r->area + TILE * TILE };
  for (int i = 0; i < 4; i++)
    flood (tiles, x + (i == 0) - (i == 1), y + (i == 2) - (i == 3), r);
}

/* Largest first, and otherwise in reading order. */
static CuvMotionResult
flood_all (gboolean tiles[ROWS][COLUMNS])
{
  CuvMotionRegion all[ROWS * COLUMNS];
  CuvMotionResult result = { 0 };
  int count = 0;

  for (int i = 0; i < ROWS * COLUMNS; i++) {
    CuvMotionRegion r = { G_MAXINT, G_MAXINT };
    int at = count;

    flood (tiles, i % COLUMNS, i / COLUMNS, &r);
    if (r.area == 0)
      continue;
    r.width -= r.x;
    r.height -= r.y;
    for (count++; at > 0 && all[at - 1].area < r.area; at--)
      all[at] = all[at - 1];
    all[at] = r;
    result.fraction += (float) r.area / (ROWS * COLUMNS * TILE * TILE);
  }
  result.n_regions = MIN (count, CUV_MOTION_MAX_REGIONS);
  memcpy (result.regions, all, result.n_regions * sizeof *all);
  return result;
}

/* Noise that slides to the right, between black bars for what would enter or leave. */
static Picture *
sliding_noise (int shift)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY8, COLUMNS * TILE, ROWS * TILE);
  Picture *picture = picture_new_random (&desc, 1);

  for (int y = 0; y < desc.height; y++) {
    guint8 *row = cuv_plane_row (picture->image.planes[0], y);

    row[0] = row[desc.width - 2] = row[desc.width - 1] = 0;
    memmove (row + shift, row, desc.width - shift);
  }
  return picture;
}

/* The whole picture moves, but the flow says so only in the tiles. */
static void
check_tiles (gboolean tiles[ROWS][COLUMNS])
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_FLOW, COLUMNS * TILE, ROWS * TILE);
  g_autoptr (CuvMotion) motion = motion_after (sliding_noise (0));
  CuvMotionParams params = { .threshold = 0.5f };
  Picture *flow = picture_new (&desc);

  for (int y = 0; y < desc.height; y++) {
    for (int x = 0; x < desc.width; x++)
      picture_set (flow, 0, x, y, tiles[y / TILE][x / TILE] ? -1 : 0);
  }

  CuvMotionResult found = run (motion, &params, sliding_noise (1), flow, TRUE);
  CuvMotionResult expected = flood_all (tiles);

  g_assert_cmpint (found.n_regions, ==, expected.n_regions);
  g_assert_cmpfloat (fabsf (found.fraction - expected.fraction), <, 1e-5);
  for (int i = 0; i < found.n_regions; i++) {
    const CuvMotionRegion *a = &found.regions[i], *b = &expected.regions[i];

    g_assert_cmpint (a->area, ==, b->area);
    g_assert_true (a->x == b->x && a->y == b->y && a->width == b->width && a->height == b->height);
    g_assert_true (a->velocity_x == 1 && a->velocity_y == 0);
  }
}

/* From more regions than there is room for, through one tangle, to the whole frame. */
static void
test_labels (void)
{
  static const double densities[] = { 0, 0.3, 0.55, 0.65, 1 };
  gboolean tiles[ROWS][COLUMNS];

  for (guint d = 0; d < G_N_ELEMENTS (densities); d++) {
    for (int i = 0; i < ROWS * COLUMNS; i++)
      tiles[i / COLUMNS][i % COLUMNS] = g_test_rand_double () < densities[d];
    check_tiles (tiles);
  }

  /* A snake, which runs up and down. */
  for (int y = 0; y < ROWS; y++) {
    for (int x = 0; x < COLUMNS; x++)
      tiles[y][x] = x % 2 == 0 || y == (x % 4 == 1 ? ROWS - 1 : 0);
  }
  check_tiles (tiles);
}

static void
assert_region (const CuvMotionRegion *r, const StageActor *actor, double u, double v)
{
  StageActor box = { r->x, r->y, r->width, r->height };

  g_assert_cmpfloat (stage_overlap (&box, actor), >, 0.85);
  g_assert_cmpfloat (hypot (r->velocity_x - u, r->velocity_y - v), <, 0.02);
}

/* In a frame whose cells are not a whole number of pixels. */
static void
test_threshold_and_area (void)
{
  const Stage from = { 601, 151, .actors = { { 30, 20, 120, 90 }, { 400, 60, 60, 50 } } };
  const Stage to = { 601, 151, .actors = { { 32, 20, 120, 90 }, { 391, 68, 60, 50 } } };
  CuvMotionResult both = between (&from, &to, stage_flow (&from, &to), &CUV_MOTION_DEFAULTS);
  CuvMotionResult fast = between (&from, &to, stage_flow (&from, &to), &(CuvMotionParams){ 2.1f });
  CuvMotionResult large =
      between (&from, &to, stage_flow (&from, &to), &(CuvMotionParams){ 1, 3300 });

  g_assert_true (both.n_regions == 2 && fast.n_regions == 1 && large.n_regions == 1);
  assert_region (&both.regions[0], &to.actors[0], 2, 0);
  assert_region (&both.regions[1], &to.actors[1], -9, 8);
  assert_region (&fast.regions[0], &to.actors[1], -9, 8);
  assert_region (&large.regions[0], &to.actors[0], 2, 0);
  g_assert_cmpfloat (fabs (large.fraction - 120.0 * 90 / (601 * 151)), <, 0.01);
}

static void
test_entering_object (void)
{
  const Stage from = { 96, 64, .actors = { { -30, 34, 60, 60 } } };
  const Stage to = { 96, 64, .actors = { { -22, 28, 60, 60 } } };
  CuvMotionResult result = between (&from, &to, stage_flow (&from, &to), &CUV_MOTION_DEFAULTS);

  g_assert_cmpint (result.n_regions, ==, 1);
  assert_region (&result.regions[0], &(StageActor){ 0, 28, 38, 36 }, 8, -6);
}

static void
test_subtract_camera (void)
{
  const Stage from = { 200, 120, .actors = { { 70, 35, 60, 50 } } };
  Stage to = { 200, 120, 5, -3, .actors = { { 70, 35, 60, 50 } } };
  CuvMotionParams params = CUV_MOTION_DEFAULTS;

  g_assert_cmpfloat (between (&from, &to, stage_flow (&from, &to), &params).fraction, >, 0.7);

  params.subtract_camera = TRUE;
  CuvMotionResult followed = between (&from, &to, stage_flow (&from, &to), &params);
  g_assert_cmpint (followed.n_regions, ==, 1);
  assert_region (&followed.regions[0], &to.actors[0], -5, 3);
}

static void
test_false_flow (void)
{
  static const double shifts[] = { 4, -300, 9e5, 1e9, INFINITY, NAN };
  const Stage from = { 96, 64 }, darker = { 96, 64, .exposure = -0.2 };

  for (guint i = 0; i < G_N_ELEMENTS (shifts); i++) {
    const Stage claimed = { 96, 64, shifts[i], 2 };

    g_assert_cmpint (
        between (&from, &darker, stage_flow (&from, &claimed), &(CuvMotionParams){ 1 }).n_regions,
        ==, 0);
  }
}

/* The line is two pixels wide, and green by BT.601 or else white. Nothing else changes. */
static void
check_drawing (const Picture *drawn, const Picture *plain, const CuvMotionRegion *r)
{
  static const double greens[][3] = {
    [CUV_MODEL_YUV] = { 145, 54, 34 }, [CUV_MODEL_RGB] = { 0, 255, 0 }
  };
  static const double whites[] = {
    [CUV_SAMPLE_U8] = 255, [CUV_SAMPLE_U16] = 65535, [CUV_SAMPLE_F32] = 1
  };
  const CuvImageDesc *desc = &plain->image.desc;
  const CuvFormat *format = desc->format;
  g_autoptr (Picture) expected = picture_new (desc);

  memcpy (expected->image.planes[0].data, plain->image.planes[0].data, plain->size);
  for (int y = 0; y < r->height; y++) {
    for (int x = 0; x < r->width; x++) {
      if (x >= 2 && y >= 2 && x < r->width - 2 && y < r->height - 2)
        continue;
      for (int c = 0; c < MIN (format->n_components, 3); c++)
        picture_set (expected, c, (r->x + x) >> format->components[c].shift_x,
            (r->y + y) >> format->components[c].shift_y,
            format->model == CUV_MODEL_GRAY ? whites[format->sample] : greens[format->model][c]);
    }
  }
  g_assert_cmpfloat (picture_max_difference (drawn, expected), ==, 0);
}

/* The object is leaving by a corner. */
static void
test_draw_every_format (void)
{
  const Stage from = { 75, 53, .actors = { { 32, 18, 50, 40 } } };
  const Stage to = { 75, 53, .actors = { { 35, 21, 50, 40 } } };

  for (CuvFormatId format = 0; format < CUV_N_COMMON_FORMATS; format++) {
    g_autoptr (CuvMotion) motion = motion_after (stage_render (&from, format));
    CuvMotionResult result = run (
        motion, &CUV_MOTION_DEFAULTS, stage_render (&to, format), stage_flow (&from, &to), FALSE);
    g_autoptr (Picture) plain = stage_render (&to, format);
    CuvImage image;
    g_autoptr (CuvBlock) block G_GNUC_UNUSED = picture_upload (test_stream (), plain, &image);

    g_assert_cmpint (result.n_regions, ==, 1);
    assert_region (&result.regions[0], &(StageActor){ 35, 21, 40, 32 }, 3, 3);
    cuv_motion_draw (motion, &image);

    g_autoptr (Picture) drawn = picture_download (test_stream (), &image);
    check_drawing (drawn, plain, &result.regions[0]);
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/motion/labels", test_labels);
  g_test_add_func ("/motion/threshold-and-area", test_threshold_and_area);
  g_test_add_func ("/motion/entering-object", test_entering_object);
  g_test_add_func ("/motion/subtract-camera", test_subtract_camera);
  g_test_add_func ("/motion/false-flow", test_false_flow);
  g_test_add_func ("/motion/draw-every-format", test_draw_every_format);
  return g_test_run ();
}
