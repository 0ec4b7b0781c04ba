/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The flow view operator. */
#include <math.h>

#include "kernels/flowview/flowview.h"
#include "tests/support/picture.h"
#include "tests/support/test.h"

#define WIDTH 67
#define HEIGHT 35
#define BACKGROUND 100

static Picture *
uniform_flow (int width, int height, double u, double v)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_FLOW, width, height);
  Picture *flow = picture_new (&desc);

  for (int i = 0; i < width * height; i++) {
    picture_set (flow, 0, i % width, i / width, u);
    picture_set (flow, 1, i % width, i / width, v);
  }
  return flow;
}

static CuvFlowView *
view_new (CuvStream *stream, int width, int height)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY8, width, height);
  g_autoptr (GError) error = NULL;
  CuvFlowView *view = cuv_flow_view_new (stream, &desc, &error);

  g_assert_no_error (error);
  return view;
}

/* Over a plain gray frame. */
static Picture *
draw_with (CuvFlowView *view, CuvStream *stream, CuvFlowViewParams params, const Picture *flow)
{
  int width = flow->image.desc.width, height = flow->image.desc.height;
  CuvImageDesc gray = cuv_image_desc (CUV_FORMAT_GRAY8, width, height);
  CuvImageDesc drawn = cuv_image_desc (cuv_flow_view_format (params.mode), width, height);
  CuvImage frame, field, out;
  g_autoptr (CuvBlock) frame_block = picture_alloc_poisoned (stream, &gray, &frame);
  g_autoptr (CuvBlock) flow_block G_GNUC_UNUSED = picture_upload (stream, flow, &field);
  g_autoptr (CuvBlock) out_block G_GNUC_UNUSED = picture_alloc_poisoned (stream, &drawn, &out);

  cuv_stream_fill (stream, frame_block->data, BACKGROUND, frame_block->size);
  cuv_flow_view_run (view, &params, &frame, &field, &out);
  return picture_download (stream, &out);
}

/* One frame, on a new view. It must also be what the CPU back end draws. */
static Picture *
draw (CuvFlowViewParams params, const Picture *flow)
{
  const CuvImageDesc *desc = &flow->image.desc;
  g_autoptr (CuvFlowView) view = view_new (test_stream (), desc->width, desc->height);
  g_autoptr (CuvFlowView) twin = view_new (test_cpu_stream (), desc->width, desc->height);
  g_autoptr (Picture) on_cpu = draw_with (twin, test_cpu_stream (), params, flow);
  Picture *out = draw_with (view, test_stream (), params, flow);

  g_assert_cmpfloat (picture_max_difference (out, on_cpu), <=, 2);
  return out;
}

/* Middlebury's colour for full speed, from the table as the paper's authors build it. */
static double
wheel (double u, double v, int c)
{
  static const int corners[7][3] = { { 1, 0, 0 }, { 1, 1, 0 }, { 0, 1, 0 }, { 0, 1, 1 },
    { 0, 0, 1 }, { 1, 0, 1 }, { 1, 0, 0 } };
  static const int lengths[6] = { 15, 6, 4, 11, 13, 6 };
  double table[56] = { 0 }, at = (atan2 (-v, -u) / G_PI + 1) / 2 * 54;

  for (int side = 0, n = 0; side < 6; side++) {
    for (int i = 0; i < lengths[side]; i++)
      table[n++] = 255 * corners[side][c] +
          255.0 * (corners[side + 1][c] - corners[side][c]) * i / lengths[side];
  }
  return table[(int) at] + (table[(int) at + 1] - table[(int) at]) * (at - (int) at);
}

static double
expected_sample (CuvFlowViewParams params, double u, double v, int c)
{
  gboolean known = fabs (u) < 1e9 && fabs (v) < 1e9;
  double strength = known ? MIN (hypot (u, v) / params.max_flow, 1) : 0;

  if (params.mode == CUV_FLOW_VIEW_MAGNITUDE)
    return 255 * strength;
  if (params.mode == CUV_FLOW_VIEW_MASK)
    return known && hypot (u, v) > params.threshold ? 255 : 0;
  if (c == 3)
    return 255;
  if (params.mode == CUV_FLOW_VIEW_OVERLAY)
    return BACKGROUND + (known ? 0.65 * strength * (wheel (u, v, c) - BACKGROUND) : 0);
  return known ? 255 + strength * (wheel (u, v, c) - 255) : 0;
}

/* Every direction, speeds on both sides of the scale and on the threshold, and the worst floats. */
static void
test_pixels (void)
{
  static const double odd[] = { NAN, INFINITY, -INFINITY, 1e9, -1e10, 3e38, 9e8, 1e-30, 1e-44 };
  static const CuvFlowViewMode modes[] = { CUV_FLOW_VIEW_COLOR, CUV_FLOW_VIEW_OVERLAY,
    CUV_FLOW_VIEW_MAGNITUDE, CUV_FLOW_VIEW_MASK };
  g_autoptr (Picture) flow = uniform_flow (WIDTH, HEIGHT, 0, 0);

  for (int i = 0; i < WIDTH * HEIGHT; i++) {
    int x = i % WIDTH, y = i / WIDTH;

    picture_set (flow, 0, x, y, x - (WIDTH - 1) / 2.0);
    picture_set (flow, 1, x, y, y - (HEIGHT - 1) / 2.0);
  }
  for (guint i = 0; i < 2 * G_N_ELEMENTS (odd); i++)
    picture_set (flow, i % 2, i, 0, odd[i / 2]);

  for (guint m = 0; m < G_N_ELEMENTS (modes); m++) {
    CuvFlowViewParams params = { modes[m], .max_flow = 20, .threshold = 5 };
    g_autoptr (Picture) out = draw (params, flow);

    for (int i = 0; i < WIDTH * HEIGHT * out->image.desc.format->n_components; i++) {
      int x = i % WIDTH, y = i / WIDTH % HEIGHT, c = i / (WIDTH * HEIGHT);
      double expected =
          expected_sample (params, picture_get (flow, 0, x, y), picture_get (flow, 1, x, y), c);

      g_assert_cmpfloat (fabs (picture_get (out, c, x, y) - expected), <=, 0.52);
    }
  }
}

/* Every value at which the level changes, the floats on both sides of it, and values beyond. */
static void
test_quantised (void)
{
  static const float bounds[] = { 1, 2.5f, 15, 20, 32, 51, 32768 };
  const int steps = 140;

  for (guint b = 0; b < G_N_ELEMENTS (bounds); b++) {
    const double bound = bounds[b];
    g_autoptr (Picture) flow = uniform_flow (2 * steps + 1, 4, 0, 0);

    for (int x = 0; x <= 2 * steps; x++) {
      float change = (float) ((x - steps) * bound / 127.5);
      float nudge = x == steps ? 1e-9f : nextafterf (fabsf (change), INFINITY) - fabsf (change);
      const float values[] = { change, change + nudge, change - nudge, x % 2 ? NAN : change / 2 };

      for (int y = 0; y < 4; y++) {
        picture_set (flow, 0, x, y, values[y]);
        picture_set (flow, 1, x, y, -values[y]);
      }
    }

    for (int c = 0; c < 2; c++) {
      g_autoptr (Picture) out =
          draw ((CuvFlowViewParams){ CUV_FLOW_VIEW_FLOW_X + c, .bound = bounds[b] }, flow);

      for (int i = 0; i < 4 * (2 * steps + 1); i++) {
        double v = picture_get (flow, c, i / 4, i % 4);
        double level = isnan (v) ? 128 : rint (255 * (v + bound) / (2 * bound));

        g_assert_cmpfloat (picture_get (out, 0, i / 4, i % 4), ==, CLAMP (level, 0, 255));
      }
    }
  }
}

/* How far the ink in one 16x16 cell reaches along the flow, and how wide its head and tail are. */
typedef struct {
  double front, back, front_width, back_width;
} Ink;

static Ink
measure_arrow (double u, double v)
{
  g_autoptr (Picture) flow = uniform_flow (16, 16, u, v);
  g_autoptr (Picture) out = draw ((CuvFlowViewParams){ CUV_FLOW_VIEW_ARROWS, 10 }, flow);
  double angle = isfinite (u + v) ? atan2 (v, u) : 0;
  Ink ink = { 0 };

  for (int y = 0; y < 16; y++) {
    for (int x = 0; x < 16; x++) {
      double along = (x - 7.5) * cos (angle) + (y - 7.5) * sin (angle);
      double aside = fabs ((x - 7.5) * sin (angle) - (y - 7.5) * cos (angle));
      double *width = along > -2 ? &ink.front_width : &ink.back_width;

      if (picture_get (out, 0, x, y) == BACKGROUND && picture_get (out, 2, x, y) == BACKGROUND)
        continue;
      ink.front = MAX (ink.front, along);
      ink.back = MAX (ink.back, -along);
      *width = MAX (*width, aside);
    }
  }
  return ink;
}

static void
test_arrows (void)
{
  static const double nothing[] = { 0, 0.5, NAN, INFINITY, 2e9 };

  for (int turn = 0; turn < 9; turn++) {
    double angle = 0.1 + 0.7 * turn;
    Ink full = measure_arrow (10 * cos (angle), 10 * sin (angle));
    Ink half = measure_arrow (5 * cos (angle), 5 * sin (angle));
    Ink huge = measure_arrow (1e8 * cos (angle), 1e8 * sin (angle));

    g_assert_cmpfloat (MIN (full.front, full.back), >, 6);
    g_assert_cmpfloat (full.back_width, <, 2.5);
    g_assert_cmpfloat (full.front_width, >, 3.5);
    g_assert_cmpfloat (half.front, >, 3);
    g_assert_cmpfloat (half.front, <, full.front - 1.5);
    g_assert_cmpfloat (fabs (huge.front - full.front), <, 1e-6);
  }
  for (guint i = 0; i < G_N_ELEMENTS (nothing); i++)
    g_assert_cmpfloat (measure_arrow (nothing[i], 0).front, ==, 0);
}

/* Several cells, cells wider than a block, and frames smaller than a cell. */
static void
test_arrows_at_any_size (void)
{
  static const int sizes[][3] = { { 1, 1, 0 }, { 2, 40, 0 }, { 9, 9, 1 }, { 67, 35, 4 },
    { 1001, 53, 40 } };

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
    g_autoptr (Picture) flow = uniform_flow (sizes[i][0], sizes[i][1], 0, 3);
    g_autoptr (Picture) out = draw ((CuvFlowViewParams){ CUV_FLOW_VIEW_ARROWS }, flow);
    int shafts = 0;

    /* Downward flow is yellow. Count the runs of it across the tails of the top row. */
    for (int x = 0, inside = FALSE; x < sizes[i][0]; x++) {
      gboolean yellow = picture_get (out, 0, x, MIN (sizes[i][1] / 2, 8)) > BACKGROUND;

      shafts += yellow && !inside;
      inside = yellow;
    }
    g_assert_cmpint (shafts, ==, sizes[i][2]);
  }
}

/* The scale that @view uses for its next frame, of @speed everywhere but for a few wild pixels. */
static double
next_scale (CuvFlowView *view, double speed)
{
  const double probe = 0.9;
  g_autoptr (Picture) flow = uniform_flow (WIDTH, HEIGHT, 0, speed);

  for (int x = 1; x < 8; x++)
    picture_set (flow, 0, x, 3, x % 2 ? 1e6 : NAN);
  picture_set (flow, 1, 0, 0, MAX (speed, 1) * probe / 2);

  g_autoptr (Picture) out =
      draw_with (view, test_stream (), (CuvFlowViewParams){ CUV_FLOW_VIEW_MAGNITUDE }, flow);
  return picture_get (flow, 1, 0, 0) * 255 / picture_get (out, 0, 0, 0);
}

static void
assert_between (double value, double least, double most)
{
  g_assert_cmpfloat (value, >=, least);
  g_assert_cmpfloat (value, <=, most);
}

static void
test_scale_follows_the_scene (void)
{
  g_autoptr (CuvFlowView) view = view_new (test_stream (), WIDTH, HEIGHT);

  /* It starts on the scene's speed, and one odd frame hardly moves it. */
  double steady = next_scale (view, 10);
  assert_between (steady, 10, 11.3);
  g_assert_cmpfloat (next_scale (view, 10), ==, steady);
  assert_between (next_scale (view, 4), 0.95 * steady, steady);
  assert_between (next_scale (view, 15), steady, 1.15 * steady);

  for (int i = 0; i < 10; i++)
    next_scale (view, 40);
  assert_between (next_scale (view, 40), 38, 45);

  /* The noise of a still scene stays dark. */
  cuv_flow_view_restart (view);
  assert_between (next_scale (view, 0.01), 0.99, 1.01);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/pixels", test_pixels);
  g_test_add_func ("/quantised", test_quantised);
  g_test_add_func ("/arrows", test_arrows);
  g_test_add_func ("/arrows-at-any-size", test_arrows_at_any_size);
  g_test_add_func ("/scale-follows-the-scene", test_scale_follows_the_scene);
  return g_test_run ();
}
