/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The fit of the camera's motion, on generated footage whose motion is known. */
#include "kernels/global-motion/global-motion.h"

#include "tests/support/stage.h"
#include "tests/support/test.h"

#define WIDTH 200
#define HEIGHT 120

typedef struct {
  CuvPairing *pairing;
  CuvGlobalMotionFit *fit;
  CuvBlock *result;
  Stage last;
} Rig;

/* Shows @stage, with @flow, which it takes. */
static CuvGlobalMotion
show (Rig *rig, const Stage *stage, Picture *flow, gboolean is_backward)
{
  CuvStream *stream = test_stream ();
  g_autoptr (StageFrame) in = stage_upload (stream, stage_render (stage, CUV_FORMAT_GRAY8), flow);
  CuvGlobalMotion motion;

  in->frame.is_backward = is_backward;

  CuvPair pair = cuv_pairing_next (rig->pairing, &in->frame);
  cuv_global_motion_fit_run (rig->fit, &pair, (CuvGlobalMotion *) rig->result->data);
  cuv_stream_copy (stream, &motion, rig->result->data, sizeof motion);
  g_assert_true (cuv_stream_sync (stream, NULL));
  rig->last = *stage;
  return motion;
}

static Rig *
rig_new (const Stage *first)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY8, first->width, first->height);
  Rig *rig = g_new (Rig, 1);

  rig->pairing = cuv_pairing_new (test_stream (), &desc, NULL);
  rig->fit = cuv_global_motion_fit_new (test_stream (), NULL);
  rig->result = cuv_block_new (test_stream (), CUV_BLOCK_DEVICE, sizeof (CuvGlobalMotion), NULL);

  /* Flow is of no use without the frame before. */
  g_assert_false (show (rig, first, stage_flow (first, first), FALSE).is_linked);
  return rig;
}

static void
rig_free (Rig *rig)
{
  cuv_pairing_free (rig->pairing);
  cuv_global_motion_fit_free (rig->fit);
  cuv_block_free (rig->result);
  g_free (rig);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Rig, rig_free)

/* Roughly the most pixels by which @motion misses that from the wall's rest to @to. */
static double
error_of (CuvGlobalMotion motion, const Stage *to)
{
  const CuvSimilarity *s = &motion.forward;
  double a = exp (to->zoom) * cos (to->angle) - 1, b = exp (to->zoom) * sin (to->angle);

  g_assert_true (motion.is_linked);
  return hypot (s->x - to->x, s->y - to->y) + hypot (s->a - a, s->b - b) * to->width / 2;
}

/* Two objects hide nearly half of the wall. */
static void
test_ignores_objects (gconstpointer is_backward)
{
  const Stage from = { WIDTH, HEIGHT, .actors = { { 10, 10, 70, 100 }, { 110, 30, 60, 70 } } };
  const Stage to = { WIDTH, HEIGHT, 3.3, -1.8, 0.02, -0.015,
    .actors = { { 8, 14, 70, 100 }, { 117, 31, 60, 70 } } };
  g_autoptr (Rig) rig = rig_new (&from);
  Picture *flow = is_backward ? stage_flow (&to, &from) : stage_flow (&from, &to);

  g_assert_cmpfloat (error_of (show (rig, &to, flow, is_backward != NULL), &to), <, 0.02);
}

/* It ends up with two thirds of the frame. */
static void
test_subject_grows (void)
{
  Stage stage = { WIDTH, HEIGHT, .actors = { { 30, 0, 80, HEIGHT } } };
  g_autoptr (Rig) rig = rig_new (&stage);

  for (int i = 0; i < 11; i++) {
    stage.actors[0].x += i % 2 ? 3 : -3;
    stage.actors[0].width += 5;
    g_assert_cmpfloat (
        error_of (show (rig, &stage, stage_flow (&rig->last, &stage), FALSE), &stage), <, 0.02);
  }
}

/* The wall has the object's flow, as it does when the exposure changes on a plain one. */
static void
test_repairs_spoilt_flow (void)
{
  const Stage from = { WIDTH, HEIGHT, .actors = { { 60, 30, 60, 60 } } };
  const Stage to = { WIDTH, HEIGHT, 4.4, -6.3, 0.004, .actors = { { 53, 38, 60, 60 } },
    .exposure = -0.1 };
  Stage spoilt = to;
  g_autoptr (Rig) rig = rig_new (&from);

  spoilt.x = -7;
  spoilt.y = 8;
  g_assert_cmpfloat (error_of (show (rig, &to, stage_flow (&from, &spoilt), FALSE), &to), <, 0.15);
}

static void
test_cut (void)
{
  const Stage from = { WIDTH, HEIGHT }, moved = { WIDTH, HEIGHT, 2, 1 };
  const Stage other = { WIDTH, HEIGHT, .wall = 1 }, black = { WIDTH, HEIGHT, .exposure = -20 };
  g_autoptr (Rig) rig = rig_new (&from);
  CuvGlobalMotion cut = show (rig, &other, stage_flow (&from, &moved), FALSE);

  g_assert_false (cut.is_linked);
  g_assert_cmpfloat (cut.forward.x, ==, 0);
  g_assert_false (show (rig, &black, stage_flow (&from, &from), FALSE).is_linked);
  g_assert_true (show (rig, &black, stage_flow (&from, &from), FALSE).is_linked);
}

static void
test_bad_flow (void)
{
  static const float bad[] = { NAN, INFINITY, -1e9f, 9e5f, G_MAXFLOAT };
  const Stage from = { WIDTH, HEIGHT }, to = { WIDTH, HEIGHT, 1.5, 2.25 };
  g_autoptr (Rig) rig = rig_new (&from);
  Picture *flow = stage_flow (&from, &to);

  for (int i = 0; i < WIDTH * HEIGHT; i += 3)
    picture_set (flow, i % 2, i % WIDTH, i / WIDTH, bad[i % G_N_ELEMENTS (bad)]);
  g_assert_cmpfloat (error_of (show (rig, &to, flow, FALSE), &to), <, 0.02);
}

static void
test_tiny_frames (void)
{
  static const int sizes[][2] = { { 1, 1 }, { 2, 700 }, { 9, 3 } };

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
    const Stage stage = { sizes[i][0], sizes[i][1] };
    g_autoptr (Rig) rig = rig_new (&stage);

    g_assert_cmpfloat (
        error_of (show (rig, &stage, stage_flow (&stage, &stage), FALSE), &stage), <, 0.05);
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_data_func ("/camera/ignores-objects/forward", NULL, test_ignores_objects);
  g_test_add_data_func ("/camera/ignores-objects/backward", "", test_ignores_objects);
  g_test_add_func ("/camera/subject-grows", test_subject_grows);
  g_test_add_func ("/camera/repairs-spoilt-flow", test_repairs_spoilt_flow);
  g_test_add_func ("/camera/cut", test_cut);
  g_test_add_func ("/camera/bad-flow", test_bad_flow);
  g_test_add_func ("/camera/tiny-frames", test_tiny_frames);
  return g_test_run ();
}
