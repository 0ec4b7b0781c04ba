/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a pipeline that never stops renegotiating does to the frame times of the one beside it. */
#include "benchmarks/bench.h"
#include "tests/support/harness.h"

#define CHAIN "cuvupload ! cudaflowtvl1 ! cudaflowview mode=mask ! cudadilate ! cuvdownload"
#define WARM_UP 20

typedef struct {
  gint stop;
  int changes;
} Restless;

/* From the push until the CPU can read the result. */
static void
one_frame (GstHarness *h, const CuvImageDesc *desc, GstBuffer *input)
{
  GstMapInfo map;

  if (harness_push_buffer (h, desc, gst_buffer_ref (input)) != GST_FLOW_OK)
    g_error ("%s", harness_pop_message (h, GST_MESSAGE_ERROR));

  g_autoptr (GstBuffer) out = gst_harness_try_pull (h);
  if (out && gst_buffer_map (out, &map, GST_MAP_READ))
    gst_buffer_unmap (out, &map);
}

static gpointer
renegotiate (gpointer data)
{
  Restless *restless = data;
  g_autoptr (GstHarness) h = harness_new (CHAIN);

  while (!g_atomic_int_get (&restless->stop)) {
    int step = restless->changes++ % 16;
    CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_NV12, 320 + 40 * step, 240 + 24 * step);
    g_autoptr (Picture) picture = picture_new (&desc);
    g_autoptr (GstBuffer) input = harness_buffer (picture);

    one_frame (h, &desc, input);
    one_frame (h, &desc, input);
  }
  return NULL;
}

static double
percentile_99_ms (GstHarness *h, const CuvImageDesc *desc, GstBuffer *const *pair)
{
  int frames = bench_is_cuda () ? 500 : 5;
  g_autofree double *times = g_new (double, frames);

  for (int i = bench_is_cuda () ? -WARM_UP : 0; i < frames; i++) {
    gint64 start = g_get_monotonic_time ();

    one_frame (h, desc, pair[i & 1]);
    times[MAX (i, 0)] = (double) (g_get_monotonic_time () - start) / 1000;
  }
  bench_median (times, frames);
  return times[frames * 99 / 100];
}

void
bench_neighbour (void)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_NV12, 1920, 1080);
  g_autoptr (Picture) first = bench_picture (&desc, 0), second = bench_picture (&desc, 1);
  g_autoptr (GstBuffer) a = harness_buffer (first), b = harness_buffer (second);
  g_autoptr (GstHarness) h = harness_new (CHAIN);
  Restless restless = { 0 };

  double alone = percentile_99_ms (h, &desc, (GstBuffer *[]){ a, b });
  GThread *thread = g_thread_new ("restless", renegotiate, &restless);
  double beside = percentile_99_ms (h, &desc, (GstBuffer *[]){ a, b });

  g_atomic_int_set (&restless.stop, TRUE);
  g_thread_join (thread);
  bench_row ("99th-percentile 1080p frame, beside renegotiation", beside, "ms",
      bench_verdict (beside <= 2 * alone),
      "%.2f times %.2f ms alone, over %d size changes; target 2", beside / alone, alone,
      restless.changes);
}
