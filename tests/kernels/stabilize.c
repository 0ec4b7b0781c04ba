/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The stabiliser, from exact flow. Where it has put each frame is read from the pixels, whose
 * blue and alpha hold their own coordinates. */
#include "kernels/stabilize/stabilize.h"

#include "tests/support/stage.h"
#include "tests/support/test.h"

#define WIDTH 120
#define HEIGHT 80

/* Levels a pixel. They are dithered, so that rounding averages out. */
#define RAMP 2

/* Of frame number @index. */
typedef Stage (*Script) (int index);

/* Where the wall is in an output frame, as in a Stage. */
typedef struct {
  double x, y, angle, zoom;
} Pose;

static Picture *
render (const Stage *stage)
{
  Picture *picture = stage_render (stage, CUV_FORMAT_RGBA);
  g_autoptr (GRand) dither = g_rand_new_with_seed (1);

  for (int y = 0; y < HEIGHT; y++) {
    for (int x = 0; x < WIDTH; x++) {
      picture_set (picture, 2, x, y, RAMP * x + g_rand_double_range (dither, -2, 2));
      picture_set (picture, 3, x, y, RAMP * y + g_rand_double_range (dither, -2, 2));
    }
  }
  return picture;
}

/* The turn that fits a Stage's shear best. */
static double
turn_of_shear (double shear)
{
  return -shear * 2 * HEIGHT / (WIDTH * WIDTH + HEIGHT * HEIGHT);
}

/* By least squares over the middle of @out, where no border shows. */
static Pose
find_pose (const Picture *out, const Stage *stage)
{
  const double complex centre = stage_point (WIDTH - 1, HEIGHT - 1) / 2;
  double complex mean = 0, slope = 0;
  double count = 0, spread = 0;

  for (int y = HEIGHT / 4; y < HEIGHT * 3 / 4; y++) {
    for (int x = WIDTH / 4; x < WIDTH * 3 / 4; x++) {
      double complex at = stage_point (x, y) - centre;
      double complex source =
          stage_point (picture_get (out, 2, x, y), picture_get (out, 3, x, y)) / RAMP - centre;

      mean += source;
      slope += source * conj (at);
      spread += creal (at * conj (at));
      count++;
    }
  }
  mean /= count;
  slope /= spread;

  double complex origin = (stage_point (stage->x, stage->y) - mean) / slope;
  return (Pose){ creal (origin), cimag (origin),
    stage->angle + turn_of_shear (stage->shear) - carg (slope), stage->zoom - log (cabs (slope)) };
}

/* Every flow is @bias pixels too far to the right. Free the poses with g_free(). */
static Pose *
film_with_bias (
    Script script, int count, int lookahead, const CuvStabilizeParams *params, double bias)
{
  CuvStream *stream = test_stream ();
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_RGBA, WIDTH, HEIGHT);
  g_autoptr (CuvStabilize) stabilize = cuv_stabilize_new (stream, &desc, lookahead, NULL);
  CuvImage out;
  g_autoptr (CuvBlock) block G_GNUC_UNUSED = picture_alloc_poisoned (stream, &desc, &out);
  Pose *poses = g_new (Pose, count);

  for (int i = 0; i < count + lookahead; i++) {
    if (i < count) {
      Stage before = script (MAX (i - 1, 0)), now = script (i), claimed = now;

      claimed.x += bias;

      g_autoptr (StageFrame) in =
          stage_upload (stream, render (&now), stage_flow (&before, &claimed));

      cuv_stabilize_push (stabilize, &in->frame);
    }
    if (i >= lookahead) {
      Stage stage = script (i - lookahead);

      cuv_stabilize_pop (stabilize, params, &out);

      g_autoptr (Picture) picture = picture_download (stream, &out);
      poses[i - lookahead] = find_pose (picture, &stage);
    }
  }
  return poses;
}

static Pose *
film (Script script, int count, int lookahead, const CuvStabilizeParams *params)
{
  return film_with_bias (script, count, lookahead, params, 0);
}

/* In pixels, at the edge of what find_pose() reads. A cubic bends the ramps by up to 0.05. */
static double
distance (Pose pose, Stage stage)
{
  return hypot (pose.x - stage.x, pose.y - stage.y) +
      hypot (pose.angle - stage.angle, pose.zoom - stage.zoom) * HEIGHT / 4;
}

static Pose
pose_of (Stage stage)
{
  return (Pose){ stage.x, stage.y, stage.angle, stage.zoom };
}

static Stage
pan (int i)
{
  return (Stage){ WIDTH, HEIGHT, 0.8 * i, -0.3 * i };
}

static Stage
shaky_pan (int i)
{
  Stage stage = pan (i);

  stage.x += 2 * sin (1.9 * i);
  stage.y += 2 * sin (1.3 * i);
  stage.angle = 0.015 * sin (2.3 * i);
  stage.zoom = 0.01 * sin (1.6 * i);
  stage.actors[0] = (StageActor){ 80 - 2 * i, 20, 35, 45 };
  return stage;
}

static void
test_shake_goes_and_pan_stays (gconstpointer data)
{
  const int lookahead = GPOINTER_TO_INT (data), count = 24;
  g_autofree Pose *poses = film (shaky_pan, count, lookahead, &(CuvStabilizeParams){ 8, 1, 20 });
  double before = 0, after = 0;

  /* Where the window is full. */
  for (int i = 16 - lookahead; i < count - lookahead; i++) {
    before += distance (pose_of (shaky_pan (i)), pan (i));
    after += distance (poses[i], pan (i));
  }
  g_assert_cmpfloat (after / before, <, lookahead ? 0.05 : 0.25);
}

static Stage
swinging (int i)
{
  return (Stage){ WIDTH, HEIGHT, 4 * cos (1.2 * i + 0.5) };
}

/* A shot that is played backwards is treated alike, given twice the smoothing to look ahead. */
static Stage
swinging_backwards (int i)
{
  return swinging (9 - i);
}

static void
test_start_is_as_steady_as_end (void)
{
  const CuvStabilizeParams params = { 4, 1, 100 };
  g_autofree Pose *forwards = film (swinging, 10, 8, &params);
  g_autofree Pose *backwards = film (swinging_backwards, 10, 8, &params);

  for (int i = 0; i < 10; i++)
    g_assert_cmpfloat (fabs (forwards[i].x - backwards[9 - i].x), <, 0.1);
}

/* Even in the first and last frames. */
static void
test_steady_pan_is_untouched (void)
{
  g_autofree Pose *poses = film (pan, 6, 2, &(CuvStabilizeParams){ 30, 1, 20 });

  for (int i = 0; i < 6; i++)
    g_assert_cmpfloat (distance (poses[i], pan (i)), <, 0.05);
}

static void
test_zoom_alone (void)
{
  const CuvStabilizeParams params[] = { { 0, 1.25, 20 }, { 8, 1.25, 0 } };

  for (guint p = 0; p < G_N_ELEMENTS (params); p++) {
    g_autofree Pose *poses = film (shaky_pan, 3, 1, &params[p]);

    for (int i = 0; i < 3; i++) {
      Stage s = shaky_pan (i);
      Stage zoomed = { WIDTH, HEIGHT, 1.25 * s.x, 1.25 * s.y, s.angle, s.zoom + log (1.25) };

      g_assert_cmpfloat (distance (poses[i], zoomed), <, 0.1);
    }
  }
}

static Stage
two_shots (int i)
{
  Stage stage = shaky_pan (i < 4 ? i : i - 3);

  stage.wall = i >= 4;
  stage.actors[0].width = 0;
  return stage;
}

static void
test_tripod_and_cut (void)
{
  g_autofree Pose *poses = film (two_shots, 8, 2, &(CuvStabilizeParams){ 8, 1, 20, TRUE });

  for (int i = 0; i < 8; i++)
    g_assert_cmpfloat (distance (poses[i], two_shots (i < 4 ? 0 : 4)), <, 0.15);
}

static Stage
opposite_pans (int i)
{
  return (Stage){ WIDTH, HEIGHT, i < 4 ? 2 * i : -2 * i + 10, .wall = i >= 4 };
}

static void
test_smoothing_stops_at_a_cut (void)
{
  g_autofree Pose *poses = film (opposite_pans, 8, 4, &(CuvStabilizeParams){ 8, 1, 20 });

  for (int i = 0; i < 8; i++)
    g_assert_cmpfloat (distance (poses[i], opposite_pans (i)), <, 0.05);
}

static Stage
there_and_back (int i)
{
  return (Stage){ WIDTH, HEIGHT, 3 * MIN (i, 10 - i) };
}

/* The view is dragged from 0 to 7, and is then held there. */
static void
test_tripod_is_dragged (void)
{
  static const double expected[] = { 0, 0, 0, 1, 4, 7, 7, 7 };
  CuvStabilizeParams params = { 8, 1, CUV_STABILIZE_AUTO_SHIFT, TRUE };
  g_autofree Pose *poses = film (there_and_back, G_N_ELEMENTS (expected), 0, &params);

  for (guint i = 0; i < G_N_ELEMENTS (expected); i++)
    g_assert_cmpfloat (fabs (poses[i].x - expected[i]), <, 0.1);
}

static Stage
sudden_pan (int i)
{
  return (Stage){ WIDTH, HEIGHT, 5 * MAX (i - 10, 0), i % 2 ? 1 : -1 };
}

/* The pan wants a larger correction than is allowed, but the shake still goes. */
static void
test_max_shift (void)
{
  g_autofree Pose *poses = film (sudden_pan, 20, 16, &(CuvStabilizeParams){ 16, 1, 8 });
  double most = 0;

  for (int i = 0; i < 20; i++) {
    most = MAX (most, distance (poses[i], sudden_pan (i)));
    if (i > 3 && i < 16)
      g_assert_cmpfloat (fabs (poses[i].y - poses[i - 1].y), <, 0.4);
  }
  g_assert_cmpfloat (most, >, 6);
  g_assert_cmpfloat (most, <, 8.1);
}

static Stage
passer_by (int i)
{
  return (Stage){ WIDTH, HEIGHT, 2 * sin (1.9 * i), 2 * sin (1.3 * i), 0.01 * sin (2.3 * i),
    .actors = { { 2 * (i % 70) - 20, 20, 30, 50 } } };
}

/* The flow's errors would add up to 0.02 pixels a frame. */
static void
test_tripod_does_not_drift (void)
{
  const int count = test_is_emulated () ? 48 : 200;
  g_autofree Pose *poses =
      film_with_bias (passer_by, count, 0, &(CuvStabilizeParams){ 8, 1, 20, TRUE }, 0.02);

  for (int i = 0; i < count; i++)
    g_assert_cmpfloat (distance (poses[i], passer_by (0)), <, 0.55);
}

/* The rows are exposed over 0.8 of a frame's time, so the picture leans by 0.4 of its speed. */
static Stage
rolling (int i)
{
  return (Stage){ WIDTH, HEIGHT, 3 * sin (1.1 * i), .shear = 0.4 * 3 * 1.1 * cos (1.1 * i) };
}

/* The same lean, but out of step with the camera, as no shutter makes it. */
static Stage
leaning (int i)
{
  return (Stage){ WIDTH, HEIGHT, 3 * sin (1.1 * i), .shear = 0.4 * 3 * 1.1 * sin (1.1 * i) };
}

/* Of the frames in the middle. */
static double
mean_turn (Script script, gboolean rolling_shutter)
{
  g_autofree Pose *poses =
      film (script, 24, 8, &(CuvStabilizeParams){ 8, 1, 20, .rolling_shutter = rolling_shutter });
  double sum = 0;

  for (int i = 8; i < 16; i++)
    sum += fabs (poses[i].angle) / 8;
  return sum;
}

static void
test_rolling_shutter (void)
{
  const double shown = 2 / G_PI * fabs (turn_of_shear (rolling (0).shear));

  g_assert_cmpfloat (mean_turn (rolling, TRUE), <, shown / 5);
  if (!test_is_emulated ())
    g_assert_cmpfloat (mean_turn (leaning, TRUE), ==, mean_turn (leaning, FALSE));
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_data_func (
      "/stabilize/shake-goes-and-pan-stays", GINT_TO_POINTER (8), test_shake_goes_and_pan_stays);
  g_test_add_data_func ("/stabilize/live", NULL, test_shake_goes_and_pan_stays);
  g_test_add_func ("/stabilize/steady-pan-is-untouched", test_steady_pan_is_untouched);
  g_test_add_func ("/stabilize/start-is-as-steady-as-end", test_start_is_as_steady_as_end);
  g_test_add_func ("/stabilize/zoom-alone", test_zoom_alone);
  g_test_add_func ("/stabilize/tripod-and-cut", test_tripod_and_cut);
  g_test_add_func ("/stabilize/smoothing-stops-at-a-cut", test_smoothing_stops_at_a_cut);
  g_test_add_func ("/stabilize/tripod-is-dragged", test_tripod_is_dragged);
  g_test_add_func ("/stabilize/tripod-does-not-drift", test_tripod_does_not_drift);
  g_test_add_func ("/stabilize/rolling-shutter", test_rolling_shutter);
  g_test_add_func ("/stabilize/max-shift", test_max_shift);
  return g_test_run ();
}
