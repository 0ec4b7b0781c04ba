/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Blurs and thresholds of 4K frames, beside NPP and the copy kernel. */
#include "kernels/blur/blur.h"

#include "benchmarks/bench.h"
#include "benchmarks/frames.h"
#include "benchmarks/npp.h"
#include "kernels/threshold/threshold.h"

#define WIDTH 3840
#define HEIGHT 2160

/* NPP_MASK_SIZE_5_X_5 */
#define NPP_5_X_5 201

typedef NppStatus (*GaussBorder) (const void *in, int in_pitch, NppiSize in_size, NppiPoint offset,
    void *out, int out_pitch, NppiSize size, int mask, int border, NppStreamContext context);

typedef struct {
  BenchFrames *in, *out;
  CuvBlur *blur;
  CuvThreshold *threshold;
  GaussBorder npp;
} Bench;

static void
enqueue (gpointer data, int index)
{
  const Bench *b = data;
  const CuvImage *in = bench_frames_get (b->in, index), *out = bench_frames_get (b->out, index);
  const NppiSize size = { WIDTH, HEIGHT };

  if (b->blur)
    cuv_blur_run (b->blur, in, out);
  else if (b->threshold)
    cuv_threshold_run (b->threshold, &CUV_THRESHOLD_LEVELS_DEFAULT, in, out);
  else
    npp_check (b->npp (in->planes[0].data, in->planes[0].pitch, size, (NppiPoint){ 0 },
        out->planes[0].data, out->planes[0].pitch, size, NPP_5_X_5, NPP_BORDER_REPLICATE,
        npp_context ()));
}

static void
report (const char *what, const CuvImageDesc *desc, Bench b, double copy, double target)
{
  g_autofree char *name = g_strdup_printf ("%s, 4K %s", what, desc->format->name);
  g_autofree char *aim = target > 0 ? g_strdup_printf ("; target %g", target) : g_strdup ("");
  const double us = bench_time (enqueue, &b);

  bench_row (name, us, "us", target > 0 ? bench_verdict (us <= target) : BENCH_NO_TARGET,
      "the copy kernel takes %.1f us%s", copy, aim);
}

static void
bench_format (CuvFormatId format)
{
  static const struct {
    const char *name;
    CuvBlurParams params;
    double targets[2];
  } blurs[] = {
    { "Gaussian 5x5", { CUV_BLUR_GAUSSIAN, 5 }, { 11, 32 } },
    { "Gaussian 31x31", { CUV_BLUR_GAUSSIAN, 31 }, { 40, 130 } },
    { "Gaussian 101x101", { CUV_BLUR_GAUSSIAN, 101 } },
    { "Median 3x3", { CUV_BLUR_MEDIAN, 3 }, { 12, 36 } },
    { "Median 5x5", { CUV_BLUR_MEDIAN, 5 }, { 40, 150 } },
    { "Median 7x7", { CUV_BLUR_MEDIAN, 7 } },
  };
  static const char *const thresholds[] = { "Threshold", "Threshold by Otsu's method",
    "Threshold by the 11x11 mean" };
  const gboolean is_rgba = format == CUV_FORMAT_RGBA;
  const CuvImageDesc desc = cuv_image_desc (format, WIDTH, HEIGHT);
  const double copy = bench_copy_limit (cuv_layout_aligned (&desc).size);
  g_autoptr (Picture) picture = bench_picture (&desc, 0);
  g_autoptr (BenchFrames) in = bench_frames_new (&desc, picture),
                          out = bench_frames_new (&desc, NULL);
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (blurs); i++) {
    g_autoptr (CuvBlur) blur = cuv_blur_new (bench_stream (), &blurs[i].params, &desc, &error);

    bench_check (error);
    report (blurs[i].name, &desc, (Bench){ in, out, blur }, copy, blurs[i].targets[is_rgba]);
  }

  for (guint method = 0; method < (is_rgba ? 1 : G_N_ELEMENTS (thresholds)); method++) {
    g_autoptr (CuvThreshold) threshold =
        cuv_threshold_new (bench_stream (), method, 11, &desc, &error);

    bench_check (error);
    report (thresholds[method], &desc, (Bench){ in, out, .threshold = threshold }, copy,
        method != CUV_THRESHOLD_FIXED ? 0
            : is_rgba                 ? 27
                                      : 9.5);
  }

  GaussBorder npp = npp_function (
      "nppif", is_rgba ? "nppiFilterGaussBorder_8u_C4R_Ctx" : "nppiFilterGaussBorder_8u_C1R_Ctx");
  if (npp)
    report ("NPP's Gaussian 5x5", &desc, (Bench){ in, out, .npp = npp }, copy, 0);
}

void
bench_blur (void)
{
  bench_format (CUV_FORMAT_GRAY8);
  bench_format (CUV_FORMAT_RGBA);
}
