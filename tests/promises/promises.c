/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The five promises, on each device of the stand-in driver or of NVIDIA's. */
#include "common/device/foreign.h"
#include "common/memory/flow-meta.h"
#include "tests/promises/foreign-memory.h"

#define WIDTH 64
#define HEIGHT 48
#define WARM_UP 6
#define FRAMES 12

/* Each promise is tried with this as an uploader, and as a filter that has to upload for itself. */
static const char *first_element;

#define UPLOAD "%s name=upload cuda-device-id=%d ! "
#define FLOW "cudaflowtvl1 name=flow scales=1 warps=1 iterations=4"
#define DILATE_41 "cudadilate kernel-width=41 kernel-height=41"
#define SINK "fakesink async=false"

#define FLOW_DILATE_WARP FLOW " ! cudadilate name=dilate ! cudawarp name=warp"

static const char *const chains[] = {
  FLOW_DILATE_WARP,
  "cudawarp name=warp ! " FLOW " scales=2 confidence=true ! cudaflowview mode=confidence",
  FLOW " ! cudastabilize lookahead=0 ! cudawarp name=warp",
  "cudawarp name=warp ! " FLOW " ! cudablur method=median ! cudathreshold method=otsu ! cudatensor",
  "cudawarp name=warp ! " FLOW " direction=both ! cudadenoise ! tee name=t ! cudainterpolate ! "
  "video/x-raw(memory:CUDAMemory),framerate=60/1 ! " SINK " t. ! identity",
  "tee name=t ! " FLOW " ! cudaflowview ! " SINK " t. ! " DILATE_41 " ! cudawarp name=warp",
};

/* Pushes frame number @index, after a matrix of its own, and returns the output unmapped. */
static GstBuffer *
stream_frame (GstHarness *h, int width, int index)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_NV12, width, HEIGHT);
  g_autoptr (Picture) in = picture_new_random (&desc, index);
  g_autofree char *matrix = g_strdup_printf ("<1, 0, %d, 0, 1, 0, 0, 0, 1>", index);

  gst_util_set_object_arg (G_OBJECT (find_element (h, "warp")), "matrix", matrix);
  g_assert_cmpint (harness_push (h, in), ==, GST_FLOW_OK);
  return gst_harness_pull (h);
}

static void
stream_frames (GstHarness *h, int width, int count)
{
  for (int i = 0; i < count; i++)
    gst_buffer_unref (stream_frame (h, width, i));
}

static GstHarness *
new_warm_chain (int device, const char *chain)
{
  GstHarness *h = harness_new (UPLOAD "%s", first_element, device, chain);

  stream_frames (h, WIDTH, WARM_UP);
  finish (h);
  standin_reset ();
  return h;
}

static void
test_no_allocation_while_streaming (gconstpointer data)
{
  int device = GPOINTER_TO_INT (data);

  for (gsize c = 0; c < G_N_ELEMENTS (chains); c++) {
    g_autoptr (GstHarness) h = new_warm_chain (device, chains[c]);

    for (int i = 0; i < FRAMES; i++) {
      g_autoptr (GstBuffer) out = stream_frame (h, WIDTH, i);
      const CuvFlowMeta *flow = cuv_buffer_get_flow (out);

      g_assert_cmpint (device_holding (out), ==, device);
      if (flow)
        g_assert_cmpint (device_holding (flow->forward), ==, device);
    }
    finish (h);

    g_assert_cmpuint (standin_count (STANDIN_KERNELS_DONE), >=, 3 * FRAMES);
    g_assert_cmpuint (standin_count (STANDIN_ALLOCATIONS), ==, 0);
    g_assert_cmpuint (standin_count (STANDIN_FREES), ==, 0);
    g_assert_cmpuint (standin_count ("cuStreamCreate"), ==, 0);
    g_assert_cmpuint (standin_count ("cuModuleLoadData"), ==, 0);
    g_assert_cmpuint (standin_count (STANDIN_BYTES_DOWN), ==, 0);
  }
}

/* The download allocates nothing either, and waits for nothing until somebody maps it. */
static void
test_an_implicit_download_is_asynchronous (gconstpointer data)
{
  if (cuv_device_info (test_device ())->pinned_is_uncached) {
    g_test_skip ("this device downloads into ordinary memory, and waits for that");
    return;
  }

  g_autoptr (GstHarness) h =
      new_warm_chain (GPOINTER_TO_INT (data), FLOW_DILATE_WARP " ! capsfilter caps=video/x-raw");

  standin_hold (stream_of (h, "warp"));
  stream_frames (h, WIDTH, 2);
  g_assert_true (standin_release (stream_of (h, "warp")));
  stream_frames (h, WIDTH, FRAMES - 2);
  finish (h);
  g_assert_cmpuint (standin_count (STANDIN_ALLOCATIONS), ==, 0);
  g_assert_cmpuint (standin_count (STANDIN_PAGEABLE_COPIES), ==, 0);
  g_assert_cmpuint (standin_count (STANDIN_BYTES_DOWN), ==, FRAMES * WIDTH * HEIGHT * 3 / 2);
}

/* Motion detection downloads a list of regions, and nothing else. */
static void
test_only_regions_come_down (gconstpointer data)
{
  g_autoptr (GstHarness) h = new_warm_chain (GPOINTER_TO_INT (data),
      FLOW " ! cudamotiondetect subtract-camera=true draw=true ! cudawarp name=warp");

  stream_frames (h, WIDTH, FRAMES);
  finish (h);
  g_assert_cmpuint (standin_count (STANDIN_ALLOCATIONS), ==, 0);
  g_assert_cmpuint (standin_count (STANDIN_BYTES_DOWN), ==, FRAMES * 2056);
}

/* One pipeline is stuck in the middle of a frame. A call that waited for it would never return. */
static void
test_no_device_wide_sync (gconstpointer data)
{
  int device = GPOINTER_TO_INT (data);
  g_autoptr (GstHarness) stuck = new_warm_chain (device, FLOW_DILATE_WARP);

  standin_hold (stream_of (stuck, "flow"));
  stream_frames (stuck, WIDTH, 1);

  for (gsize c = 0; c < G_N_ELEMENTS (chains); c++) {
    g_autoptr (GstHarness) neighbour = harness_new (UPLOAD "%s", first_element, device, chains[c]);

    stream_frames (neighbour, WIDTH, 4);
    stream_frames (neighbour, 2 * WIDTH + 1, 4);
    g_object_set (find_element (neighbour, "flow"), "warps", 2, NULL);
    stream_frames (neighbour, WIDTH / 2, 4);
  }

  g_assert_true (standin_release (stream_of (stuck, "flow")));
  g_assert_cmpuint (standin_count (STANDIN_DEVICE_SYNCS), ==, 0);
  g_assert_cmpuint (standin_count (STANDIN_DEFAULT_STREAM), ==, 0);
}

static void
check_push_does_not_wait (int device)
{
  static const char *const names[] = { "upload", "flow", "dilate", "warp" };
  g_autoptr (GstHarness) h = new_warm_chain (device, FLOW_DILATE_WARP);

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    standin_hold (stream_of (h, names[i]));
  stream_frames (h, WIDTH, 2);
  g_assert_true (is_busy (h, "warp"));

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    g_assert_true (standin_release (stream_of (h, names[i])));
  finish (h);
  g_assert_cmpuint (standin_count (STANDIN_KERNELS_DONE), >=, 2 * 3);
  g_assert_cmpuint (standin_count (STANDIN_PAGEABLE_COPIES), ==, 0);
}

static void
check_branch_overtakes (int device)
{
  g_autoptr (GstHarness) h = harness_new (UPLOAD "tee name=t ! " DILATE_41 " name=first ! " SINK
                                                 " name=sink t. ! " DILATE_41,
      first_element, device);
  g_autoptr (Picture) earlier = new_noise (WIDTH, HEIGHT, 1), in = new_noise (WIDTH, HEIGHT, 2);
  g_autoptr (GstSample) sample = NULL;

  picture_free (harness_process (h, earlier));
  standin_hold (stream_of (h, "first"));

  g_autoptr (Picture) second = harness_process (h, in);
  g_assert_true (standin_release (stream_of (h, "first")));
  assert_dilated (second, in, 41);

  CuvFrameInfo info = harness_output_info (h);
  g_object_get (find_element (h, "sink"), "last-sample", &sample, NULL);
  g_autoptr (Picture) first = harness_picture (gst_sample_get_buffer (sample), &info);
  assert_dilated (first, in, 41);
}

static void
test_the_host_only_enqueues (gconstpointer device)
{
  check_push_does_not_wait (GPOINTER_TO_INT (device));
  check_branch_overtakes (GPOINTER_TO_INT (device));
}

static GstFlowReturn
push_on_device (GstHarness *h, const CuvImageDesc *desc, GstBuffer *buffer)
{
  g_autoptr (GstCaps) caps = harness_caps (desc);

  gst_harness_set_src_caps (h, cuv_caps_with_feature (caps, CUV_CAPS_FEATURE));
  return gst_harness_push (h, gst_buffer_ref (buffer));
}

static void
test_memory_never_moves (gconstpointer data)
{
  int device = GPOINTER_TO_INT (data);
  g_autoptr (GstHarness) h = harness_new (UPLOAD "cudadilate", first_element, device);
  g_autoptr (GstHarness) reader = harness_new ("cudadilate cuda-device-id=%d", device);
  g_autoptr (Picture) in = new_noise (WIDTH, HEIGHT, 0);

  g_assert_cmpint (harness_push (h, in), ==, GST_FLOW_OK);

  g_autoptr (GstBuffer) kept = gst_harness_pull (h);
  CuvFrameInfo info = harness_output_info (h);
  CUdeviceptr address = address_of (kept);
  picture_free (harness_picture (kept, &info));

  /* The pool recycles buffers that the CPU has seen, and is then replaced, twice. */
  for (int i = 0; i < FRAMES; i++) {
    g_autoptr (Picture) later = new_noise (WIDTH + 3 * i / FRAMES * 17, HEIGHT, i + 1);
    g_autoptr (Picture) out = harness_process (h, later);

    assert_dilated (out, later, 3);
  }

  g_autoptr (Picture) seen = harness_picture (kept, &info);
  assert_dilated (seen, in, 3);

  /* The GPU reads what the CPU then writes there. */
  g_assert_cmpuint (gst_buffer_memset (kept, 0, 255, WIDTH), ==, WIDTH);
  for (int x = 0; x < WIDTH; x++)
    picture_set (seen, 0, x, 0, 255);
  g_assert_cmpint (push_on_device (reader, &info.desc, kept), ==, GST_FLOW_OK);

  g_autoptr (Picture) read = harness_pull (reader);
  assert_dilated (read, seen, 3);
  g_assert_cmphex (address_of (kept), ==, address);
}

typedef enum {
  READ_IN_PLACE,
  COPIED_ON_DEVICE,
  COPIED_THROUGH_HOST,
} Route;

static void
check_import (int device, CUcontext context, Route route)
{
  g_autoptr (GstHarness) h = harness_new ("cudadilate name=dilate cuda-device-id=%d", device);
  g_autoptr (Picture) earlier = new_noise (WIDTH, HEIGHT, 1), in = new_noise (WIDTH, HEIGHT, 2);
  g_autoptr (GstBuffer) first = foreign_buffer_new (context, earlier);
  g_autoptr (GstBuffer) buffer = foreign_buffer_new (context, in);

  g_assert_cmpint (push_on_device (h, &in->image.desc, first), ==, GST_FLOW_OK);
  picture_free (harness_pull (h));

  standin_reset ();
  standin_hold (stream_of (h, "dilate"));
  g_assert_cmpint (push_on_device (h, &in->image.desc, buffer), ==, GST_FLOW_OK);

  g_assert_cmpuint (standin_count ("cuPointerGetAttributes"), >, 0);
  g_assert_cmpint (foreign_buffer_cpu_maps (buffer), ==, route == COPIED_THROUGH_HOST);

  /* Its producer cannot have it back while the GPU has yet to read it, and need not ask later. */
  g_assert_cmpint (gst_buffer_is_writable (buffer), ==, route == COPIED_THROUGH_HOST);
  g_assert_true (standin_release (stream_of (h, "dilate")));
  while (!gst_buffer_is_writable (buffer))
    g_usleep (1000);

  g_autoptr (Picture) out = harness_pull (h);
  assert_dilated (out, in, 3);
  g_assert_cmpuint (
      standin_count (STANDIN_BYTES_ACROSS), ==, route == COPIED_ON_DEVICE ? WIDTH * HEIGHT : 0);
  g_assert_cmpuint (
      standin_count (STANDIN_BYTES_UP), ==, route == COPIED_THROUGH_HOST ? WIDTH * HEIGHT : 0);
}

static void
test_foreign_memory_is_checked (gconstpointer data)
{
  int device = GPOINTER_TO_INT (data);
  CUcontext ours, another, other_device;

  cuDevicePrimaryCtxRetain (&ours, device);
  cuCtxCreate (&another, 0, device);
  cuCtxPopCurrent (NULL);

  check_import (device, ours, READ_IN_PLACE);
  check_import (device, another, COPIED_ON_DEVICE);
  check_import (device, NULL, COPIED_THROUGH_HOST);
  if (cuDevicePrimaryCtxRetain (&other_device, !device) == CUDA_SUCCESS)
    check_import (device, other_device, COPIED_THROUGH_HOST);
}

typedef struct {
  GTestDataFunc test;
  int device;
  const char *first_element;
} Promise;

static void
try_promise (gconstpointer data)
{
  const Promise *promise = data;

  first_element = promise->first_element;
  promise->test (GINT_TO_POINTER (promise->device));
}

static void
add_promise (const char *name, GTestDataFunc test)
{
  int devices = 0;

  cuDeviceGetCount (&devices);
  for (int i = 0; i < 2 * devices; i++) {
    g_autofree char *path =
        g_strdup_printf ("/%s/device-%d/%s", name, i / 2, i % 2 ? "implicit" : "explicit");
    Promise *promise = g_new (Promise, 1);

    *promise =
        (Promise){ test, i / 2, i % 2 ? "cudaerode kernel-width=1 kernel-height=1" : "cuvupload" };
    g_test_add_data_func_full (path, promise, try_promise, g_free);
  }
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  add_promise ("no-allocation-while-streaming", test_no_allocation_while_streaming);
  add_promise ("an-implicit-download-is-asynchronous", test_an_implicit_download_is_asynchronous);
  add_promise ("only-regions-come-down", test_only_regions_come_down);
  add_promise ("no-device-wide-sync-ever", test_no_device_wide_sync);
  add_promise ("the-host-only-enqueues", test_the_host_only_enqueues);
  add_promise ("a-buffers-memory-never-moves", test_memory_never_moves);
  add_promise ("foreign-memory-is-checked", test_foreign_memory_is_checked);
  return g_test_run ();
}
