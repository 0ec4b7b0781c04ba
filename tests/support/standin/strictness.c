/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A count of zero proves something only if the stand-in counts, and refuses, what it should. */
#include <glib/gstdio.h>
#include <unistd.h>

#include "common/device/foreign.h"
#include "common/device/kernel.h"
#include "tests/support/standin/driver/internal.h"
#include "tests/support/test.h"

#define SIZE 1000

extern const CuvModule cuv_module_flowview;

static CUstream stream;
static CUdeviceptr memory;

static void
test_needs_a_context (void)
{
  CUcontext context;

  cuCtxPopCurrent (&context);
  g_assert_cmpint (cuMemsetD8Async (memory, 0, SIZE, stream), ==, CUDA_ERROR_INVALID_CONTEXT);

  cuCtxPushCurrent (cuv_device_cuda_context (cuv_device_open (1, NULL, NULL)));
  g_assert_cmpint (cuMemsetD8Async (memory, 0, SIZE, stream), ==, CUDA_ERROR_INVALID_HANDLE);
  cuCtxPopCurrent (NULL);

  cuCtxPushCurrent (context);
  g_assert_cmpint (cuMemsetD8Async (memory, 0, SIZE, stream), ==, CUDA_SUCCESS);
}

static void
test_refuses_the_default_stream (void)
{
  standin_reset ();
  g_assert_cmpint (cuMemsetD8Async (memory, 0, SIZE, NULL), ==, CUDA_ERROR_INVALID_HANDLE);
  g_assert_cmpuint (standin_count (STANDIN_DEFAULT_STREAM), ==, 1);
}

static void
test_checks_and_counts_copies (void)
{
  guint8 host[SIZE + 1] = { 0 };

  standin_reset ();
  g_assert_cmpint (
      cuMemcpyAsync (memory, (CUdeviceptr) host, SIZE + 1, stream), ==, CUDA_ERROR_INVALID_VALUE);
  g_assert_cmpint (
      cuMemcpyAsync ((CUdeviceptr) host, memory + 1, SIZE, stream), ==, CUDA_ERROR_INVALID_VALUE);
  g_assert_cmpint (cuMemcpyAsync ((CUdeviceptr) host, memory, SIZE, stream), ==, CUDA_SUCCESS);
  g_assert_cmpuint (standin_count ("cuMemcpyAsync"), ==, 3);
  g_assert_cmpuint (standin_count (STANDIN_BYTES_DOWN), ==, SIZE);
  g_assert_cmpuint (standin_count (STANDIN_PAGEABLE_COPIES), ==, 1);
}

static void
test_free_waits_for_the_device (void)
{
  void *other;

  standin_reset ();
  cuMemAlloc (&other, 1);
  cuMemsetD8Async (memory, 7, SIZE, stream);
  cuMemFree ((CUdeviceptr) other);
  g_assert_cmpint (((guint8 *) memory)[SIZE - 1], ==, 7);
  g_assert_cmpuint (standin_count (STANDIN_ALLOCATIONS), ==, 1);
  g_assert_cmpuint (standin_count (STANDIN_FREES), ==, 1);
  g_assert_cmpuint (standin_count (STANDIN_DEVICE_SYNCS), ==, 1);
}

static void
test_hold_stops_a_stream (void)
{
  standin_hold (stream);

  g_autoptr (CuvEvent) event = cuv_stream_record (test_stream ());
  g_assert_false (cuv_event_is_done (event));
  g_assert_true (standin_release (stream));
  g_assert_true (cuv_event_sync (event, NULL));
}

/* A graph checks a launch without running it. */
static CUresult
try_launch (CuvKernel *kernel, guint threads, guint shared_bytes)
{
  static guint8 zeros[4096];
  void *args = zeros;
  CudaKernelNode node = { (CUfunction) kernel, { 1, 1, 1 }, { threads, 1, 1 }, shared_bytes,
    &args };
  CUgraphNode added;
  CUgraph graph;

  cuGraphCreate (&graph, 0);
  CUresult result = cuGraphAddKernelNode (&added, graph, NULL, 0, &node);
  cuGraphDestroy (graph);
  return result;
}

static void
test_launches_fit_a_nano (void)
{
  static const char report[] = " Function flow_view_paint:\n  REG:129 STACK:0 SHARED:0\n"
                               " Function flow_view_paint:\n  REG:20 STACK:0 SHARED:1024\n";
  g_autofree char *path = NULL;

  close (g_file_open_tmp (NULL, &path, NULL));
  g_file_set_contents (path, report, -1, NULL);
  g_setenv ("CUV_STANDIN_RESOURCES", path, TRUE);
  CuvKernel *kernel =
      cuv_kernel_get (test_device (), &cuv_module_flowview, "flow_view_paint", NULL);
  g_unlink (path);

  g_assert_cmpint (try_launch (kernel, 128, 47 * 1024), ==, CUDA_SUCCESS);
  g_assert_cmpint (try_launch (kernel, 128, 47 * 1024 + 1), ==, CUDA_ERROR_INVALID_VALUE);
  g_assert_cmpint (try_launch (kernel, 160, 0), ==, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  stream = cuv_stream_cuda_stream (test_stream ());
  cuCtxPushCurrent (cuv_device_cuda_context (test_device ()));
  cuMemAlloc ((void **) &memory, SIZE);

  g_test_add_func ("/needs-a-context", test_needs_a_context);
  g_test_add_func ("/refuses-the-default-stream", test_refuses_the_default_stream);
  g_test_add_func ("/checks-and-counts-copies", test_checks_and_counts_copies);
  g_test_add_func ("/free-waits-for-the-device", test_free_waits_for_the_device);
  g_test_add_func ("/hold-stops-a-stream", test_hold_stops_a_stream);
  if (cuv_device_info (test_device ())->sm == 53)
    g_test_add_func ("/launches-fit-a-nano", test_launches_fit_a_nano);
  return g_test_run ();
}
