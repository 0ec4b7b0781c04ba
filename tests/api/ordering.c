/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* libcuv on the stand-in driver, which can hold a stream up and has a second device. A call that
 * blocked the host would outlast a hold, and its release would then fail. */
#include <string.h>

#include "tests/api/app.h"
#include "tests/promises/observe.h"

#define WIDTH 64
#define HEIGHT 48

/* Long enough for work that nothing holds up to run. */
#define GRACE_US 50000

static CUcontext
primary_context (int device)
{
  CUcontext context;

  cuDevicePrimaryCtxRetain (&context, device);
  return context;
}

static void
test_reader_is_ordered_both_ways (void)
{
  g_autoptr (GstHarness) h = harness_new ("cuvupload ! cudadilate name=dilate");
  g_autoptr (Picture) in = new_noise (WIDTH, HEIGHT, 1), other = new_noise (WIDTH, HEIGHT, 2);
  CuvImage copy;
  g_autoptr (CuvBlock) block G_GNUC_UNUSED =
      cuv_image_alloc (test_stream (), &in->image.desc, &copy, NULL);

  picture_free (harness_process (h, other));
  standin_hold (stream_of (h, "dilate"));
  harness_push (h, in);

  GstBuffer *buffer = gst_harness_pull (h);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (h->sinkpad);
  CuvFrame *frame = cuv_frame_new (buffer, caps, NULL);

  /* After the producer. */
  g_assert_true (cuv_frame_begin_read (frame, app_stream (), NULL));
  g_autoptr (CuvEvent) begun = cuv_stream_record (test_stream ());
  g_usleep (GRACE_US);
  g_assert_false (cuv_event_is_done (begun));
  g_assert_true (standin_release (stream_of (h, "dilate")));

  /* Before the pool's next use of the memory. */
  CuvImage image = app_image (frame, &in->image.desc);
  standin_hold (app_stream ());
  cuv_image_copy (test_stream (), &copy, &image);
  g_object_unref (frame);
  gst_buffer_unref (buffer);

  /* The pool prefers its other buffers, so keep those. */
  g_autoptr (GstBufferList) kept = gst_buffer_list_new ();
  for (gboolean reused = FALSE; !reused;) {
    harness_push (h, other);

    GstBuffer *next = gst_harness_pull (h);
    reused = address_of (next) == (CUdeviceptr) image.planes[0].data;
    gst_buffer_list_add (kept, next);
    g_assert_cmpuint (gst_buffer_list_length (kept), <, 10);
  }
  g_usleep (GRACE_US);
  g_assert_true (standin_release (app_stream ()));

  g_autoptr (Picture) out = picture_download (test_stream (), &copy);
  assert_dilated (out, in, 3);
}

static void
test_wrapped_is_ordered_both_ways (void)
{
  g_autoptr (Picture) in = new_noise (WIDTH, HEIGHT, 1);
  const CuvImageDesc *desc = &in->image.desc;
  g_autoptr (CuvSource) source = app_source_new (0, desc);
  g_autoptr (GstHarness) h = harness_new ("cudadilate name=dilate");
  CuvImage ready, mine;
  g_autoptr (CuvBlock) ready_block G_GNUC_UNUSED = picture_upload (test_stream (), in, &ready);
  g_autoptr (CuvBlock) block G_GNUC_UNUSED = picture_alloc_poisoned (test_stream (), desc, &mine);
  int releases = 0;

  gst_harness_set_src_caps (h, gst_caps_ref (cuv_source_get_caps (source)));
  gst_harness_push (h, app_wrap (source, &ready, app_stream (), &releases, NULL));
  picture_free (harness_pull (h));
  app_await_releases (&releases, 1);

  standin_hold (app_stream ());
  cuv_image_copy (test_stream (), &mine, &ready);
  standin_reset ();
  gst_harness_push (h, app_wrap (source, &mine, app_stream (), &releases, NULL));
  g_usleep (GRACE_US);
  g_assert_cmpuint (standin_count (STANDIN_BYTES_ACROSS), ==, 0);
  g_assert_cmpuint (standin_count (STANDIN_ALLOCATIONS), ==, 0);
  g_assert_true (standin_release (app_stream ()));

  g_autoptr (Picture) out = harness_pull (h);
  assert_dilated (out, in, 3);
  app_await_releases (&releases, 2);

  standin_hold (stream_of (h, "dilate"));
  gst_harness_push (h, app_wrap (source, &mine, app_stream (), &releases, NULL));
  g_usleep (GRACE_US);
  g_assert_cmpint (g_atomic_int_get (&releases), ==, 2);
  g_assert_true (standin_release (stream_of (h, "dilate")));
  app_await_releases (&releases, 3);
}

static void
test_foreign_memory_is_checked_when_wrapped (void)
{
  g_autoptr (Picture) in = new_noise (WIDTH, HEIGHT, 1);
  g_autoptr (CuvSource) source = app_source_new (0, &in->image.desc);
  g_autoptr (GstHarness) h = harness_new ("cudadilate");
  g_autoptr (GError) error = NULL;
  CuvImage managed = in->image, elsewhere = in->image, private = in->image;
  CUcontext own;
  CUstream other_stream;
  int releases = 0;

  cuCtxCreate (&own, 0, 0);
  cuMemAlloc ((void **) &private.planes[0].data, in->size);
  cuCtxPopCurrent (NULL);
  cuCtxPushCurrent (primary_context (1));
  cuMemAlloc ((void **) &elsewhere.planes[0].data, in->size);
  cuMemAllocManaged ((void **) &managed.planes[0].data, in->size, 1);
  cuStreamCreate (&other_stream, CU_STREAM_NON_BLOCKING);
  cuCtxPopCurrent (NULL);

  g_assert_null (app_wrap (source, &elsewhere, app_stream (), &releases, &error));
  g_assert_nonnull (strstr (error->message, "on GPU 1, not on GPU 0"));
  g_clear_error (&error);
  g_assert_null (app_wrap (source, &private, app_stream (), &releases, &error));
  g_assert_nonnull (strstr (error->message, "context of their own"));
  g_clear_error (&error);
  g_assert_null (app_wrap (source, &managed, other_stream, &releases, &error));
  g_assert_nonnull (strstr (error->message, "cudaSetDevice (0)"));

  memcpy (managed.planes[0].data, in->image.planes[0].data, in->size);
  gst_harness_set_src_caps (h, gst_caps_ref (cuv_source_get_caps (source)));
  gst_harness_push (h, app_wrap (source, &managed, app_stream (), &releases, NULL));

  g_autoptr (Picture) out = harness_pull (h);
  assert_dilated (out, in, 3);
  app_await_releases (&releases, 4);
}

static void
test_property_wins_over_context (void)
{
  g_autoptr (GstHarness) h = harness_new (
      "cuvupload name=up ! cudadilate name=set cuda-device-id=0 ! cudadilate name=last");
  g_autoptr (GstContext) context = cuv_context_new (1);
  g_autoptr (Picture) in = new_noise (WIDTH, HEIGHT, 1);

  gst_element_set_context (h->element, context);

  g_autoptr (Picture) out = harness_process (h, in);
  assert_dilated (out, in, 5);
  g_assert_cmpint (device_of (h, "up"), ==, 1);
  g_assert_cmpint (device_of (h, "set"), ==, 0);
  g_assert_cmpint (device_of (h, "last"), ==, 1);
}

static void
test_frames_of_another_device (void)
{
  g_autoptr (Picture) in = new_noise (WIDTH, HEIGHT, 1);
  g_autoptr (CuvSource) source = app_source_new (1, &in->image.desc);

  for (int is_explicit = 0; is_explicit < 2; is_explicit++) {
    g_autoptr (GstHarness) h = harness_new ("cuvupload cuda-device-id=%d", is_explicit ? 0 : -1);

    gst_harness_set_src_caps (h, gst_caps_ref (cuv_source_get_caps (source)));

    g_autoptr (GstBuffer) out = gst_harness_push_and_pull (h, cuv_source_acquire (source, NULL));
    g_autofree char *warning = harness_pop_message (h, GST_MESSAGE_WARNING);
    g_assert_cmpint (device_holding (out), ==, 0);
    g_assert_true (is_explicit ? !warning : strstr (warning, "from device 1") != NULL);
  }
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  g_test_add_func ("/reader-is-ordered-both-ways", test_reader_is_ordered_both_ways);
  g_test_add_func ("/wrapped-is-ordered-both-ways", test_wrapped_is_ordered_both_ways);
  g_test_add_func (
      "/foreign-memory-is-checked-when-wrapped", test_foreign_memory_is_checked_when_wrapped);
  g_test_add_func ("/property-wins-over-context", test_property_wins_over_context);
  g_test_add_func ("/frames-of-another-device", test_frames_of_another_device);
  return g_test_run ();
}
