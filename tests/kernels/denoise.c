/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The denoiser, from exact flow, against the scenes without their noise. */
#include "kernels/denoise/denoise.h"

#include "tests/support/stage.h"
#include "tests/support/test.h"

#define WIDTH 75
#define HEIGHT 70 /* more than one tile of luma */

/* Of @deviation levels in 255, in all but alpha. */
static Picture *
add_noise (Picture *picture, double deviation, guint32 seed)
{
  const CuvFormat *format = picture->image.desc.format;
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);

  for (int c = 0; c < MIN (format->n_components, 3); c++) {
    const CuvChannel size = cuv_image_channel (&picture->image, c);

    for (int i = 0; i < size.width * size.height; i++) {
      const int x = i % size.width, y = i / size.width;
      const double radius = sqrt (-2 * log (1 - g_rand_double (random)));
      const double noise = deviation * radius * cos (2 * G_PI * g_rand_double (random));

      picture_set (
          picture, c, x, y, picture_get (picture, c, x, y) + noise * picture_white (format) / 255);
    }
  }
  return picture;
}

static CuvDenoise *
denoise_new (CuvStream *stream, CuvFormatId format, int width, int height)
{
  const CuvImageDesc desc = cuv_image_desc (format, width, height);

  return cuv_denoise_new (stream, &desc, NULL);
}

/* Takes both pictures. */
static Picture *
run (CuvStream *stream, CuvDenoise *denoise, double strength, Picture *picture, Picture *flow,
    gboolean is_backward)
{
  g_autoptr (StageFrame) in = stage_upload (stream, picture, flow);
  CuvImage out;
  g_autoptr (CuvBlock) block G_GNUC_UNUSED =
      picture_alloc_poisoned (stream, &in->frame.image.desc, &out);

  in->frame.is_backward = is_backward;
  cuv_denoise_run (denoise, strength, &in->frame, &out);
  return picture_download (stream, &out);
}

typedef struct {
  CuvFormatId format;
  double noise, strength;
  gboolean is_backward;
  int count;
} Film;

static Stage
panning (int i)
{
  return (Stage){ WIDTH, HEIGHT, 1.3 * i, -0.4 * i, .actors = { { 40 - 2 * i, 10, 25, 25 } } };
}

/* The last frame. */
static Picture *
shoot (CuvStream *stream, const Film *film)
{
  g_autoptr (CuvDenoise) denoise = denoise_new (stream, film->format, WIDTH, HEIGHT);
  Picture *out = NULL;

  for (int i = 0; i < film->count; i++) {
    const Stage before = panning (i - 1), now = panning (i);

    g_clear_pointer (&out, picture_free);
    out = run (stream, denoise, film->strength,
        add_noise (stage_render (&now, film->format), film->noise, i),
        film->is_backward ? stage_flow (&now, &before) : stage_flow (&before, &now),
        film->is_backward);
  }
  return out;
}

static double
score (const Film *film)
{
  const Stage last = panning (film->count - 1);
  g_autoptr (Picture) out = shoot (test_stream (), film),
                      clean = stage_render (&last, film->format);

  return picture_psnr (out, clean);
}

/* Noise of 10 levels is 28.1 dB. */
static void
test_history_helps (void)
{
  const double alone = score (&(Film){ CUV_FORMAT_GRAY8, 10, CUV_DENOISE_AUTO, .count = 1 });

  g_assert_cmpfloat (alone, >, 31);
  for (int backward = 0; backward < 2; backward++)
    g_assert_cmpfloat (
        score (&(Film){ CUV_FORMAT_GRAY8, 10, CUV_DENOISE_AUTO, backward, 8 }), >, alone + 1.5);
}

static void
test_the_noise_is_measured (void)
{
  for (int noise = 5; noise <= 25; noise += 20)
    g_assert_cmpfloat (score (&(Film){ CUV_FORMAT_GRAY8, noise, CUV_DENOISE_AUTO, .count = 5 }), >,
        score (&(Film){ CUV_FORMAT_GRAY8, noise, noise, .count = 5 }) - 0.3);
  g_assert_cmpfloat (score (&(Film){ CUV_FORMAT_GRAY8, 0, CUV_DENOISE_AUTO, .count = 3 }), >, 45);
  g_assert_true (isinf (score (&(Film){ CUV_FORMAT_P010_10LE, 0, 0, .count = 2 })));
}

static void
test_every_format (void)
{
  for (int format = 0; format < CUV_N_PICTURE_FORMATS; format += test_is_emulated () ? 11 : 1) {
    const Film film = { format, 10, CUV_DENOISE_AUTO, .count = 2 };

    g_assert_cmpfloat (score (&film), >, 32);
    if (cuv_device_info (test_device ())->is_cuda) {
      g_autoptr (Picture) out = shoot (test_stream (), &film);
      g_autoptr (Picture) on_cpu = shoot (test_cpu_stream (), &film);

      g_assert_cmpfloat (picture_psnr (out, on_cpu), >, 50);
    }
  }
}

static void
test_small_frames_keep_their_level (void)
{
  for (int side = 1; side < 10; side++) {
    g_autoptr (CuvDenoise) denoise = denoise_new (test_stream (), CUV_FORMAT_I420, side, 10 - side);
    const Stage stage = { side, 10 - side, .exposure = -99 };

    for (int i = 0; i < 4; i++) {
      g_autoptr (Picture) black = stage_render (&stage, CUV_FORMAT_I420);
      g_autoptr (Picture) out = run (test_stream (), denoise, CUV_DENOISE_AUTO,
          stage_render (&stage, CUV_FORMAT_I420), stage_flow (&stage, &stage), FALSE);

      g_assert_cmpfloat (picture_max_difference (out, black), ==, 0);
    }
  }
}

static Picture *
bright_box_at (int left)
{
  const CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY8, WIDTH, HEIGHT);
  Picture *picture = picture_new (&desc);

  for (int i = 0; i < WIDTH * HEIGHT; i++) {
    const int x = i % WIDTH, y = i / WIDTH;

    picture_set (picture, 0, x, y, x >= left && x < left + 12 && y >= 15 && y < 35 ? 220 : 40);
  }
  return picture;
}

/* The flow has missed the box altogether. */
static void
test_no_trail (void)
{
  g_autoptr (CuvDenoise) denoise = denoise_new (test_stream (), CUV_FORMAT_GRAY8, WIDTH, HEIGHT);
  const Stage still = { WIDTH, HEIGHT };

  for (int left = 4; left < 60; left += 7) {
    g_autoptr (Picture) out = run (test_stream (), denoise, CUV_DENOISE_AUTO,
        add_noise (bright_box_at (left), 10, left), stage_flow (&still, &still), FALSE);
    double trail = 0;

    for (int i = 0; left > 7 && i < 7 * 20; i++)
      trail += (picture_get (out, 0, left - 7 + i % 7, 15 + i / 7) - 40) / (7 * 20);
    g_assert_cmpfloat (fabs (trail), <, 2.5);
  }
}

static void
test_a_cut_and_a_restart (void)
{
  const Stage old = { WIDTH, HEIGHT }, new = { WIDTH, HEIGHT, .wall = 1 };
  g_autoptr (Picture) clean = stage_render (&new, CUV_FORMAT_GRAY8);
  Picture *outs[3];

  /* With no past, after a cut, and after a restart. */
  for (int n = 0; n < 3; n++) {
    g_autoptr (CuvDenoise) denoise = denoise_new (test_stream (), CUV_FORMAT_GRAY8, WIDTH, HEIGHT);

    for (int i = 0; n > 0 && i < 4; i++)
      picture_free (run (test_stream (), denoise, CUV_DENOISE_AUTO,
          add_noise (stage_render (&old, CUV_FORMAT_GRAY8), 10, i), stage_flow (&old, &old),
          FALSE));
    if (n == 2)
      cuv_denoise_restart (denoise);
    outs[n] = run (test_stream (), denoise, CUV_DENOISE_AUTO,
        add_noise (stage_render (&new, CUV_FORMAT_GRAY8), 10, 9), stage_flow (&old, &old), FALSE);
  }
  g_assert_cmpfloat (picture_psnr (outs[1], clean), >, picture_psnr (outs[0], clean) - 0.3);
  g_assert_cmpfloat (picture_max_difference (outs[2], outs[0]), ==, 0);
  for (int n = 0; n < 3; n++)
    picture_free (outs[n]);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/history-helps", test_history_helps);
  g_test_add_func ("/the-noise-is-measured", test_the_noise_is_measured);
  g_test_add_func ("/every-format", test_every_format);
  g_test_add_func ("/small-frames-keep-their-level", test_small_frames_keep_their_level);
  g_test_add_func ("/no-trail", test_no_trail);
  g_test_add_func ("/a-cut-and-a-restart", test_a_cut_and_a_restart);
  return g_test_run ();
}
