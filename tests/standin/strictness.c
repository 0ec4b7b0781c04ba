/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A count of zero proves something only if the stand-in counts, and refuses, what it should. */
#include "common/device/foreign.h"
#include "tests/standin/driver/internal.h"
#include "tests/support/test.h"

#define SIZE 1000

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
  return g_test_run ();
}
