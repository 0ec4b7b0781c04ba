/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudaflowtvl1 as wall time through pipelines, with the upload from pageable memory. */
#include "benchmarks/tvl1.h"
#include "tests/support/harness.h"

#define MAX_PIPELINES 16
#define WARM_UP 16
#define RUNS 3

typedef struct {
  GstHarness *harness;
  GstBuffer *frames[2];
  int count; /* for the next feed() */
} Pipeline;

static gpointer
feed (gpointer data)
{
  const Pipeline *p = data;

  for (int i = 0; i < p->count; i++) {
    if (gst_harness_push (p->harness, gst_buffer_ref (p->frames[i % 2])) != GST_FLOW_OK)
      g_error ("%s", harness_pop_message (p->harness, GST_MESSAGE_ERROR));
  }
  return NULL;
}

/* Flows a second, in all. Back-pressure keeps the work in flight equal at both ends of a run. */
static double
throughput (const CuvImageDesc *desc, int n_pipelines, int frames)
{
  g_autoptr (Picture) first = bench_picture (desc, 0);
  g_autoptr (Picture) second = bench_picture (desc, 1);
  Pipeline pipelines[MAX_PIPELINES];
  GThread *threads[MAX_PIPELINES];
  double rates[RUNS];

  for (Pipeline *p = pipelines; p < pipelines + n_pipelines; p++) {
    *p = (Pipeline){ harness_new ("cuvupload ! cudaflowtvl1 ! fakesink sync=false async=false"),
      { harness_buffer (first), harness_buffer (second) }, WARM_UP };
    gst_harness_set_src_caps (p->harness, harness_caps (desc));
    feed (p);
    p->count = frames;
  }

  for (int run = 0; run < RUNS; run++) {
    const gint64 start = g_get_monotonic_time ();

    for (int i = 0; i < n_pipelines; i++)
      threads[i] = g_thread_new (NULL, feed, &pipelines[i]);
    for (int i = 0; i < n_pipelines; i++)
      g_thread_join (threads[i]);
    rates[run] = 1e6 * n_pipelines * frames / (double) (g_get_monotonic_time () - start);
  }

  for (Pipeline *p = pipelines; p < pipelines + n_pipelines; p++) {
    harness_free (p->harness);
    gst_buffer_unref (p->frames[0]);
    gst_buffer_unref (p->frames[1]);
  }
  return bench_median (rates, RUNS);
}

void
bench_tvl1_pipelines (void)
{
  const CuvImageDesc large = cuv_image_desc (CUV_FORMAT_NV12, 1920, 1080);
  const CuvImageDesc small = cuv_image_desc (CUV_FORMAT_NV12, 340, 256);
  const CuvTvl1Params params = cuv_tvl1_params (CUV_TVL1_QUALITY_BALANCED);

  if (!bench_is_cuda ())
    return;

  const double alone = 1000 / tvl1_time (&params, &large), piped = throughput (&large, 1, 200);
  bench_row ("TV-L1 pipeline, 1080p NV12, balanced", piped, "fps",
      bench_verdict (piped >= 0.85 * alone), "%.0f%% of the operator alone; target 85%%",
      100 * piped / alone);

  const double one = throughput (&small, 1, 200), many = throughput (&small, MAX_PIPELINES, 200);
  bench_row ("TV-L1, 16 pipelines, 340x256 NV12, balanced", many, "fps",
      bench_verdict (many >= 6000), "one pipeline gives %.0f; target 6000", one);
}
