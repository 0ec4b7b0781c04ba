/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Drawing flow, with the scale tracked and with it fixed. */
#include "kernels/flowview/flowview.h"

#include "benchmarks/bench.h"
#include "benchmarks/frames.h"

#define WIDTH 1920
#define HEIGHT 1080

typedef struct {
  CuvFlowView *view;
  CuvFlowViewParams params;
  BenchFrames *frames, *flows, *out;
} Bench;

static void
enqueue (gpointer data, int index)
{
  const Bench *b = data;

  cuv_flow_view_run (b->view, &b->params, bench_frames_get (b->frames, index),
      bench_frames_get (b->flows, index), bench_frames_get (b->out, index));
}

/* Every pixel moves, which is the most work for arrows. */
static Picture *
whirl (const CuvImageDesc *desc)
{
  Picture *flow = picture_new (desc);

  for (int y = 0; y < HEIGHT; y++) {
    for (int x = 0; x < WIDTH; x++) {
      picture_set (flow, 0, x, y, (HEIGHT / 2.0 - y) / 64);
      picture_set (flow, 1, x, y, (x - WIDTH / 2.0) / 64);
    }
  }
  return flow;
}

void
bench_flowview (void)
{
  static const char *const names[] = { "color", "overlay", "arrows", "magnitude", "mask",
    "flow-x" };
  CuvImageDesc frame_desc = cuv_image_desc (CUV_FORMAT_NV12, WIDTH, HEIGHT);
  CuvImageDesc flow_desc = cuv_image_desc (CUV_FORMAT_FLOW, WIDTH, HEIGHT);
  g_autoptr (GError) error = NULL;
  g_autoptr (Picture) frame = bench_picture (&frame_desc, 0), flow = whirl (&flow_desc);
  g_autoptr (BenchFrames) frames = bench_frames_new (&frame_desc, frame);
  g_autoptr (BenchFrames) flows = bench_frames_new (&flow_desc, flow);
  g_autoptr (CuvFlowView) view = cuv_flow_view_new (bench_stream (), &frame_desc, &error);

  bench_check (error);
  for (guint mode = 0; mode < G_N_ELEMENTS (names); mode++) {
    CuvImageDesc desc = cuv_image_desc (cuv_flow_view_format (mode), WIDTH, HEIGHT);
    g_autoptr (BenchFrames) out = bench_frames_new (&desc, NULL);
    g_autofree char *name = g_strdup_printf ("Flow view, %s, 1080p NV12", names[mode]);
    Bench b = { view, CUV_FLOW_VIEW_DEFAULTS, frames, flows, out };

    b.params.mode = mode;
    double us = bench_time (enqueue, &b);
    b.params.max_flow = 16;
    bench_row (
        name, us, "us", BENCH_NO_TARGET, "%.1f us with max-flow set", bench_time (enqueue, &b));
  }
}
