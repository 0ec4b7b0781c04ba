/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What NVMM adds to a filter, as wall time, beside the route through system memory.
 *
 * The inputs are a ring of four frames that are already in the memory in question, as from a
 * decoder. Back-pressure keeps the work in flight equal at both ends of a run. */
#include "benchmarks/bench.h"
#include "common/device/counters.h"
#include "tests/support/harness.h"

#define RING 4
#define WARM_UP 40
#define FRAMES 400
#define RUNS 7

#define CAPS(feature) " ! capsfilter caps=\"video/x-raw" feature "\""
#define CUDA CAPS ("(" CUV_CAPS_FEATURE ")")
#define NVMM CAPS ("(memory:NVMM)")
#define SYSTEM CAPS ("")
#define FILTER "cudadilate"

typedef struct {
  double us;
  guint64 allocations;
} Result;

static void
push_frames (GstHarness *h, GstBufferList *ring, int count)
{
  for (int i = 0; i < count; i++) {
    if (gst_harness_push (h, gst_buffer_ref (gst_buffer_list_get (ring, i % RING))) != GST_FLOW_OK)
      g_error ("%s", harness_pop_message (h, GST_MESSAGE_ERROR));
  }
}

/* @maker is the line that puts a picture in the input's memory. */
static Result
time_line (const Picture *picture, const char *maker, const char *line)
{
  g_autoptr (GstHarness) source = harness_new ("%s", maker), h = harness_new ("%s", line);
  g_autoptr (GstBufferList) ring = gst_buffer_list_new ();
  double times[RUNS];

  for (int i = 0; i < RING; i++) {
    harness_push (source, picture);
    gst_buffer_list_add (ring, gst_harness_pull (source));
  }
  gst_harness_set_drop_buffers (h, TRUE);
  gst_harness_set_src_caps (h, gst_pad_get_current_caps (source->sinkpad));
  push_frames (h, ring, WARM_UP);

  guint64 allocations = cuv_process_counters ().values[CUV_COUNTER_ALLOCATIONS];
  for (int run = 0; run < RUNS; run++) {
    gint64 start = g_get_monotonic_time ();

    push_frames (h, ring, FRAMES);
    times[run] = (double) (g_get_monotonic_time () - start) / FRAMES;
  }
  return (Result){ bench_median (times, RUNS),
    cuv_process_counters ().values[CUV_COUNTER_ALLOCATIONS] - allocations };
}

void
bench_nvmm (void)
{
  g_autoptr (GstElementFactory) converter = gst_element_factory_find ("nvvideoconvert");
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_NV12, 1920, 1080);

  if (!converter || !bench_is_cuda ())
    return;

  g_autoptr (Picture) picture = bench_picture (&desc, 0);
  Result plain = time_line (picture, "cuvupload", FILTER CUDA);
  Result in = time_line (picture, "cuvconvert" NVMM, FILTER CUDA);
  Result out = time_line (picture, "cuvupload", FILTER NVMM);
  Result in_by_host =
      time_line (picture, "cuvconvert" NVMM, "nvvideoconvert" SYSTEM " ! " FILTER CUDA);
  Result out_by_host = time_line (picture, "cuvupload", FILTER SYSTEM " ! nvvideoconvert" NVMM);

  bench_row ("NVMM in, added to a 1080p NV12 frame", in.us - plain.us, "us",
      bench_verdict (in.us - plain.us <= 20 && in.allocations == 0),
      "to %.1f us; through system memory %.0f us; %d allocations; target 20 us and none", plain.us,
      in_by_host.us - plain.us, (int) in.allocations);
  bench_row ("NVMM out, added to a 1080p NV12 frame", out.us - plain.us, "us",
      bench_verdict (out.allocations == 0),
      "through system memory %.0f us; %d allocations; target none", out_by_host.us - plain.us,
      (int) out.allocations);
}
