/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Long runs and crowds. They have their full length on a GPU or with `-m slow`, and otherwise a
 * token one. */
#include <malloc.h>

#include "common/device/block.h"
#include "common/device/counters.h"
#include "tests/support/gpu.h"
#include "tests/support/pipeline.h"

#define CHAIN \
  "cuvupload ! cudaflowtvl1 quality=fast ! cudadilate ! cudaflowview mode=overlay ! cudawarp " \
  "angle=3"
#define TINY "video/x-raw,format=NV12,width=32,height=24"

/* What the C library's own caches may add. */
#define HOST_SLACK ((gssize) 2 << 20)

typedef struct {
  gssize host, device, pinned, by_driver;
  guint64 allocations, frees;
} Usage;

static gboolean
has_gpu (void)
{
  return cuv_device_info (test_device ())->is_cuda && !test_is_emulated ();
}

static int
scaled (int full, int token)
{
  return has_gpu () || g_test_slow () ? full : token;
}

/* Zero without a GPU. */
static gssize
driver_count (void)
{
  if (!has_gpu ())
    return 0;

  gpu_enter (test_device ());
  gsize bytes = gpu_bytes_in_use ();
  gpu_leave ();
  return (gssize) bytes;
}

/* The driver's own records are on the C heap too. */
static Usage
measure (void)
{
  CuvCounters counters = cuv_process_counters ();
#if __GLIBC_PREREQ(2, 33)
  struct mallinfo2 heap = mallinfo2 ();
#else
  struct mallinfo heap = mallinfo ();
#endif

  return (Usage){ (gssize) heap.uordblks + (gssize) heap.hblkhd,
    (gssize) cuv_device_allocated (test_device (), CUV_BLOCK_DEVICE),
    (gssize) cuv_device_allocated (test_device (), CUV_BLOCK_PINNED), driver_count (),
    counters.values[CUV_COUNTER_ALLOCATIONS], counters.values[CUV_COUNTER_FREES] };
}

static void
assert_flat (Usage early, Usage late)
{
  g_test_message ("bytes gained: %zd on the host, %zd on the device, %zd pinned; "
                  "%zd by the driver's count",
      late.host - early.host, late.device - early.device, late.pinned - early.pinned,
      late.by_driver - early.by_driver);
  g_assert_cmpint (late.device, ==, early.device);
  g_assert_cmpint (late.pinned, ==, early.pinned);
  g_assert_cmpint (late.host, <, early.host + HOST_SLACK);
}

static void
test_start_stop_cycles (void)
{
  int cycles = scaled (500, 10);
  Usage early = { 0 };

  for (int i = 0; i < cycles; i++) {
    if (i == cycles / 10)
      early = measure ();

    g_autoptr (GstElement) pipeline =
        pipeline_new (MOVING_SOURCE " num-buffers=3 ! " TINY " ! " CHAIN " ! fakesink");
    pipeline_play (pipeline);
  }

  Usage late = measure ();
  assert_flat (early, late);
  g_assert_cmpuint (late.allocations - early.allocations, <=, late.frees - early.frees);
}

typedef struct {
  guint64 frames;
  Usage early, late;
} Run;

static GstPadProbeReturn
sample_usage (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Run *run = data;

  if (GST_BUFFER_OFFSET (info->data) == run->frames / 10)
    run->early = measure ();
  else if (GST_BUFFER_OFFSET (info->data) == run->frames - 1)
    run->late = measure ();
  return GST_PAD_PROBE_OK;
}

static void
test_many_frames (gconstpointer filters)
{
  Run run = { scaled (500000, 100) };
  g_autoptr (GstElement) pipeline = pipeline_new (MOVING_SOURCE
      " num-buffers=%d ! " TINY " ! cuvupload ! cudaflowtvl1 scales=1 warps=1 iterations=1 ! "
      "%s ! fakesink name=sink",
      (int) run.frames, (const char *) filters);

  gst_pad_add_probe (pipeline_child (pipeline, "sink")->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      sample_usage, &run, NULL);
  pipeline_play (pipeline);
  g_assert_cmpint (run.late.device, >, 0);
  assert_flat (run.early, run.late);
  g_assert_cmpuint (run.late.allocations, ==, run.early.allocations);
}

static gpointer
play_one (gpointer unused)
{
  return pipeline_output (MOVING_SOURCE " num-buffers=%d ! video/x-raw,format=NV12,width=%d,"
                                        "height=%d ! " CHAIN " ! fakesink name=sink",
      scaled (20, 2), scaled (320, 24), scaled (240, 16));
}

static void
test_crowd_matches_solo (void)
{
  g_autofree char *solo = play_one (NULL);
  GThread *threads[32];

  for (guint i = 0; i < G_N_ELEMENTS (threads); i++)
    threads[i] = g_thread_new ("pipeline", play_one, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (threads); i++) {
    g_autofree char *output = g_thread_join (threads[i]);

    g_assert_cmpstr (output, ==, solo);
  }
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  g_test_add_func ("/start-stop-cycles", test_start_stop_cycles);
  g_test_add_data_func ("/many-frames/view", "cudaflowview mode=overlay", test_many_frames);
  g_test_add_data_func ("/many-frames/analysis",
      "cudamotiondetect post-events=true ! cudastabilize", test_many_frames);
  g_test_add_func ("/crowd-matches-solo", test_crowd_matches_solo);
  return g_test_run ();
}
