/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A user's one-line step, against the copy kernel. */
#include "benchmarks/bench.h"
#include "benchmarks/frames.h"
#include "kernels/pixel/pixel.h"

#define TARGET 1.2

typedef struct {
  CuvPixelStep *step;
  BenchFrames *in, *out;
} Bench;

static void
enqueue (gpointer data, int index)
{
  static const float params[CUV_PIXEL_N_PARAMS] = { 0.5f };
  const Bench *b = data;

  cuv_pixel_step_run (b->step, params, 0, bench_frames_get (b->in, index), &(CuvImage){ 0 },
      bench_frames_get (b->out, index));
}

void
bench_kernel (void)
{
  static const CuvFormatId formats[] = { CUV_FORMAT_GRAY8, CUV_FORMAT_NV12, CUV_FORMAT_RGBA };

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    const CuvImageDesc desc = cuv_image_desc (formats[i], 3840, 2160);
    g_autofree char *name = g_strdup_printf ("cudakernel, one line, 4K %s", desc.format->name);
    g_autoptr (GError) error = NULL;
    g_autoptr (CuvPixelStep) step = cuv_pixel_step_new (
        bench_stream (), "out = 1 - in * param[0]", "code", &desc, &desc, &error);

    if (!step) {
      bench_row (name, 0, "", BENCH_NO_TARGET, "not run: %s", error->message);
      continue;
    }

    g_autoptr (Picture) picture = bench_picture (&desc, 0);
    g_autoptr (BenchFrames) in = bench_frames_new (&desc, picture),
                            out = bench_frames_new (&desc, NULL);
    const double us = bench_time (enqueue, &(Bench){ step, in, out });
    const double copy = bench_copy_limit (cuv_layout_aligned (&desc).size);

    bench_row (name, us, "us", bench_verdict (us <= TARGET * copy),
        "%.2f times the copy kernel; target %g", us / copy, TARGET);
  }
}
