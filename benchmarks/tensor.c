/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A model's input from a 1080p frame. */
#include "kernels/tensor/tensor.h"

#include "benchmarks/bench.h"
#include "benchmarks/frames.h"

#define SIDE 640

typedef struct {
  CuvTensorMaker *maker;
  BenchFrames *in, *out;
} Bench;

static void
enqueue (gpointer data, int index)
{
  const Bench *b = data;

  cuv_tensor_maker_run (
      b->maker, bench_frames_get (b->in, index), bench_frames_get (b->out, index)->planes[0].data);
}

void
bench_tensor (void)
{
  const CuvTensorParams params = { SIDE, SIDE, .scale = { 1, 1, 1 } };
  const CuvImageDesc room = cuv_image_desc (CUV_FORMAT_GRAY32F, SIDE, 3 * SIDE);
  const CuvFormatId formats[] = { CUV_FORMAT_RGB, CUV_FORMAT_NV12 };
  g_autoptr (BenchFrames) out = bench_frames_new (&room, NULL);

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    const CuvImageDesc desc = cuv_image_desc (formats[i], 1920, 1080);
    g_autoptr (GError) error = NULL;
    g_autoptr (Picture) picture = bench_picture (&desc, 0);
    g_autoptr (BenchFrames) in = bench_frames_new (&desc, picture);
    g_autoptr (CuvTensorMaker) maker =
        cuv_tensor_maker_new (bench_stream (), &params, &desc, &error);
    g_autofree char *name =
        g_strdup_printf ("1080p %s to a 640x640 float tensor", desc.format->name);

    bench_check (error);

    const double us = bench_time (enqueue, &(Bench){ maker, in, out });
    bench_row (name, us, "us", bench_verdict (us <= 7), "target 7");
  }
}
