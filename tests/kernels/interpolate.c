/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The interpolator, from exact flow, against the scene as it really is in between. */
#include "kernels/interpolate/interpolate.h"

#include "tests/support/stage.h"
#include "tests/support/test.h"

#define WIDTH 90
#define HEIGHT 60

/* Takes the pictures, which are of @stages. */
static Picture *
between (CuvStream *stream, const Stage stages[2], Picture *first, Picture *second, float phase)
{
  const CuvImageDesc desc = first->image.desc;
  g_autoptr (CuvInterpolate) interpolate = cuv_interpolate_new (stream, &desc, NULL);
  g_autoptr (StageFrame) a = stage_upload (stream, first, stage_flow (&stages[0], &stages[1]));
  g_autoptr (StageFrame) b = stage_upload (stream, second, stage_flow (&stages[1], &stages[0]));
  const CuvInterpolatePair pair = { { a->frame.image, b->frame.image }, { a->flow, b->flow } };
  CuvImage out;
  g_autoptr (CuvBlock) block G_GNUC_UNUSED = picture_alloc_poisoned (stream, &desc, &out);

  cuv_interpolate_prepare (interpolate, &pair);
  cuv_interpolate_run (interpolate, &pair, phase, &out);
  return picture_download (stream, &out);
}

/* The box hides and uncovers twelve columns of the wall. */
static Stage
crossing (double time)
{
  return (Stage){ WIDTH, HEIGHT, 4 * time, .actors = { { 40 - 8 * time, 16, 28, 28 } } };
}

static Picture *
crossing_at (CuvStream *stream, CuvFormatId format, float phase)
{
  const Stage stages[] = { crossing (0), crossing (1) };

  return between (
      stream, stages, stage_render (&stages[0], format), stage_render (&stages[1], format), phase);
}

static void
test_every_format (void)
{
  for (int format = 0; format < CUV_N_PICTURE_FORMATS; format += test_is_emulated () ? 11 : 1) {
    const float phase = (float) (format % 3 + 1) / 4;
    const Stage middle = crossing (phase);
    g_autoptr (Picture) out = crossing_at (test_stream (), format, phase);
    g_autoptr (Picture) on_cpu = crossing_at (test_cpu_stream (), format, phase);
    g_autoptr (Picture) truth = stage_render (&middle, format);

    g_assert_cmpfloat (picture_psnr (out, truth), >, 32);
    g_assert_cmpfloat (picture_psnr (out, on_cpu), >, 50);
  }
}

static gboolean
is_caption (int x, int y)
{
  return x >= 10 && x < 80 && y >= 40 && y < 52 && (x % 7 < 2 || y < 42);
}

static Picture *
with_caption (const Stage *stage)
{
  Picture *picture = stage_render (stage, CUV_FORMAT_GRAY8);

  for (int i = 0; i < WIDTH * HEIGHT; i++) {
    if (is_caption (i % WIDTH, i / WIDTH))
      picture_set (picture, 0, i % WIDTH, i / WIDTH, 255);
  }
  return picture;
}

/* The flow knows only the wall, as real flow does behind thin strokes. */
static void
test_a_caption_stays_still (void)
{
  const Stage stages[] = { { WIDTH, HEIGHT }, { WIDTH, HEIGHT, 4, 3 } };
  g_autoptr (Picture) out =
      between (test_stream (), stages, with_caption (&stages[0]), with_caption (&stages[1]), 0.5f);

  for (int i = 0; i < WIDTH * HEIGHT; i++)
    g_assert_cmpint (
        picture_get (out, 0, i % WIDTH, i / WIDTH) > 235, ==, is_caption (i % WIDTH, i / WIDTH));
}

static void
test_flow_that_is_nonsense (void)
{
  static const double shifts[] = { 3e4, 1e9, INFINITY, NAN };
  const Stage flat = { WIDTH, HEIGHT, .exposure = -99 };
  g_autoptr (Picture) black = stage_render (&flat, CUV_FORMAT_NV12);

  for (guint i = 0; i < G_N_ELEMENTS (shifts); i++) {
    const Stage stages[] = { { WIDTH, HEIGHT }, { WIDTH, HEIGHT, shifts[i] } };
    g_autoptr (Picture) out = between (test_stream (), stages,
        stage_render (&flat, CUV_FORMAT_NV12), stage_render (&flat, CUV_FORMAT_NV12), 0.5f);

    g_assert_cmpfloat (picture_max_difference (out, black), ==, 0);
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/every-format", test_every_format);
  g_test_add_func ("/a-caption-stays-still", test_a_caption_stays_still);
  g_test_add_func ("/flow-that-is-nonsense", test_flow_that_is_nonsense);
  return g_test_run ();
}
