/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Upload and display, as wall time through the elements, beside nvcodec's where it has them.
 *
 * The producer maps each buffer for writing, and so waits for it as a real one would, but it draws
 * only the first time round: the figures hold no time for making pictures. */
#include "benchmarks/bench.h"
#include "tests/support/harness.h"

#define WIDTH 1920
#define HEIGHT 1080
#define BYTES ((gsize) WIDTH * HEIGHT * 4)
#define PAGEABLE_BUFFERS 8
#define WARM_UP 24
#define FRAMES 100
#define RUNS 5

#define SINK_OPTIONS " sync=false async=false"

typedef struct {
  GstHarness *harness;
  const Picture *picture;
  GstBuffer *pageable[PAGEABLE_BUFFERS]; /* NULL for a producer that takes the pool on offer */
} Producer;

static void
produce (Producer *p, int index)
{
  GstBuffer *buffer;
  GstMapInfo map;

  if (p->pageable[0]) {
    buffer = gst_buffer_ref (p->pageable[index % PAGEABLE_BUFFERS]);
  } else {
    buffer = gst_harness_create_buffer (p->harness, BYTES);
    if (index < WARM_UP)
      gst_buffer_fill (buffer, 0, p->picture->image.planes[0].data, BYTES);
    else if (gst_buffer_map (buffer, &map, GST_MAP_WRITE))
      gst_buffer_unmap (buffer, &map);
  }
  if (gst_harness_push (p->harness, buffer) != GST_FLOW_OK)
    g_error ("%s", harness_pop_message (p->harness, GST_MESSAGE_ERROR));
}

/* Milliseconds a frame. Back-pressure keeps the work in flight equal at both ends of a run. */
static double
time_line (const char *line, const Picture *picture, gboolean pageable)
{
  g_autoptr (GstHarness) h = harness_new ("%s" SINK_OPTIONS, line);
  Producer producer = { h, picture };
  double times[RUNS];
  int index = 0;

  for (int i = 0; pageable && i < PAGEABLE_BUFFERS; i++)
    producer.pageable[i] = harness_buffer (picture);
  gst_harness_set_src_caps (h, harness_caps (&picture->image.desc));
  while (index < WARM_UP)
    produce (&producer, index++);

  for (int run = 0; run < RUNS; run++) {
    gint64 start = g_get_monotonic_time ();

    for (int i = 0; i < FRAMES; i++)
      produce (&producer, index++);
    times[run] = (double) (g_get_monotonic_time () - start) / 1000 / FRAMES;
  }

  for (int i = 0; i < PAGEABLE_BUFFERS; i++)
    gst_clear_buffer (&producer.pageable[i]);
  return bench_median (times, RUNS);
}

static void
enqueue_pinned_copy (gpointer data, int index)
{
  CuvBlock *const *blocks = data;
  gsize offset = BYTES * (index % 4);

  cuv_stream_copy (bench_stream (), blocks[1]->data + offset, blocks[0]->data + offset, BYTES);
}

static double
time_pinned_copy (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (CuvBlock) host = cuv_block_new (bench_stream (), CUV_BLOCK_PINNED, 4 * BYTES, &error);
  bench_check (error);
  g_autoptr (CuvBlock) device =
      cuv_block_new (bench_stream (), CUV_BLOCK_DEVICE, 4 * BYTES, &error);
  bench_check (error);

  return bench_time (enqueue_pinned_copy, (CuvBlock *[]){ host, device }) / 1000;
}

static gboolean
has_nvcodec (void)
{
  g_autoptr (GstElementFactory) factory = gst_element_factory_find ("cudaupload");

  return factory &&
      g_str_equal (gst_plugin_feature_get_plugin_name (GST_PLUGIN_FEATURE (factory)), "nvcodec");
}

static void
compare (const char *name, const char *ours, const char *theirs, const Picture *picture,
    gboolean pageable, double target)
{
  double ms = time_line (ours, picture, pageable);

  if (!has_nvcodec ()) {
    bench_row (name, ms, "ms", BENCH_NO_TARGET, "nvcodec has no cudaupload here");
    return;
  }

  double upstream = time_line (theirs, picture, pageable);
  bench_row (name, ms, "ms", bench_verdict (upstream >= target * ms),
      "%.1f times nvcodec's %.3f ms; target %g", upstream / ms, upstream, target);
}

void
bench_transfer (void)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_RGBA, WIDTH, HEIGHT);
  g_autoptr (Picture) picture = bench_picture (&desc, 0);
  double limit = time_pinned_copy ();
  double pooled = time_line ("cuvupload ! fakesink", picture, FALSE);

  bench_row ("Upload 1080p RGBA, from our pool", pooled, "ms",
      bench_verdict (limit >= 0.8 * pooled), "%.0f%% of the pinned copy's %.1f GB/s; target 80%%",
      100 * limit / pooled, 1e-6 * BYTES / limit);
  compare ("Upload 1080p RGBA, from pageable memory", "cuvupload ! fakesink",
      "cudaupload ! video/x-raw(" CUV_CAPS_FEATURE ") ! fakesink", picture, TRUE, 1);

  if (bench_is_cuda () && harness_has_display ())
    compare ("Upload and display 1080p RGBA, from our pool", "cuvupload ! cudaglsink",
        "cudaupload ! video/x-raw(" CUV_CAPS_FEATURE ") ! cudadownload ! "
        "video/x-raw(memory:GLMemory) ! glimagesink",
        picture, FALSE, 3);
}
