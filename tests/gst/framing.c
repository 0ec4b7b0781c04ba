/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cuvconvert's crop, direction and borders. videocrop and videoflip give what is expected. */
#include "tests/support/pipeline.h"

#define SOURCE \
  MOVING_SOURCE " num-buffers=2 ! video/x-raw,format=%s,width=%d,height=%d,chroma-site=jpeg"
#define SINK " ! video/x-raw ! fakesink name=sink"

static void
test_as_videocrop_and_videoflip (void)
{
  static const char *const directions[] = { "identity", "90r", "180", "90l", "horiz", "vert",
    "ul-lr", "ur-ll" };
  static const char *const formats[] = { "I420", "BGRx", "GRAY8" };
  g_autoptr (GstElementFactory) found = gst_element_factory_find ("videoflip");

  if (!found) {
    g_test_skip ("needs videoflip, of gst-plugins-good");
    return;
  }
  for (guint i = 0; i < G_N_ELEMENTS (directions) * G_N_ELEMENTS (formats); i++) {
    const char *format = formats[i % 3], *direction = directions[i / 3];
    const int odd = i % 3 > 0;
    g_autofree char *actual = pipeline_output (SOURCE
        " ! cuvconvert crop-left=%d crop-bottom=6 crop-top=2 video-direction=%s" SINK,
        format, 140, 30 + odd, 4 + odd, direction);
    g_autofree char *expected = pipeline_output (SOURCE
        " ! videocrop left=%d bottom=6 top=2 ! videoflip video-direction=%s" SINK,
        format, 140, 30 + odd, 4 + odd, direction);

    g_assert_cmpstr (actual, ==, expected);
  }
}

static Picture *
new_noise (void)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY8, 40, 20);

  return picture_new_random (&desc, 1);
}

static void
send_orientation (GstHarness *h, const char *orientation)
{
  gst_harness_push_event (
      h, gst_event_new_tag (gst_tag_list_new (GST_TAG_IMAGE_ORIENTATION, orientation, NULL)));
}

static void
test_auto_follows_the_tag (void)
{
  g_autoptr (GstHarness) h = harness_new ("cuvconvert video-direction=auto");
  g_autoptr (Picture) in = new_noise (), upright = harness_process (h, in);

  send_orientation (h, "rotate-90");
  g_autoptr (Picture) turned = harness_process (h, in);
  send_orientation (h, "rotate-180");
  g_autoptr (Picture) inverted = harness_process (h, in);

  g_assert_cmpfloat (picture_max_difference (upright, in), ==, 0);
  g_assert_cmpfloat (picture_get (turned, 0, 19, 3), ==, picture_get (in, 0, 3, 0));
  g_assert_cmpfloat (picture_get (inverted, 0, 36, 19), ==, picture_get (in, 0, 3, 0));

  g_autoptr (GstEvent) event = gst_pad_get_sticky_event (h->sinkpad, GST_EVENT_TAG, 0);
  g_autofree char *passed = NULL;
  GstTagList *tags;

  gst_event_parse_tag (event, &tags);
  gst_tag_list_get_string (tags, GST_TAG_IMAGE_ORIENTATION, &passed);
  g_assert_cmpstr (passed, ==, "rotate-0");
}

static void
test_regions_follow (void)
{
  g_autoptr (GstHarness) h =
      harness_new ("cuvconvert crop-left=10 video-direction=90r "
                   "add-borders=true ! capsfilter caps=video/x-raw,width=60,height=60");
  g_autoptr (Picture) in = new_noise ();
  GstBuffer *buffer = harness_buffer (in);

  gst_buffer_add_video_region_of_interest_meta (buffer, "gone", 0, 0, 10, 10)->id = 1;
  gst_buffer_add_video_region_of_interest_meta (buffer, "clipped", 5, 2, 10, 4)->id = 2;
  g_assert_cmpint (harness_push_buffer (h, &in->image.desc, buffer), ==, GST_FLOW_OK);

  g_autoptr (GstBuffer) out = gst_harness_pull (h);
  const GstVideoRegionOfInterestMeta *r = gst_buffer_get_video_region_of_interest_meta_id (out, 2);

  /* The 30x20 that is left becomes 40x60, from column 10. */
  g_assert_null (gst_buffer_get_video_region_of_interest_meta_id (out, 1));
  g_assert_true (r->x == 38 && r->y == 0 && r->w == 8 && r->h == 10);
}

static void
test_a_crop_meta_is_scaled_to_the_output (void)
{
  g_autoptr (GstHarness) h =
      harness_new ("cuvconvert ! capsfilter caps=video/x-raw,width=7,height=5");
  g_autoptr (Picture) in = new_noise ();

  for (int left = 1; left < 30; left += 14) {
    GstBuffer *buffer = harness_buffer (in);
    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (buffer);

    *crop = (GstVideoCropMeta){ crop->meta, left, 3, 7, 5 };
    g_assert_cmpint (harness_push_buffer (h, &in->image.desc, buffer), ==, GST_FLOW_OK);

    g_autoptr (Picture) out = harness_pull (h);
    for (int i = 0; i < 7 * 5; i++)
      g_assert_cmpfloat (
          picture_get (out, 0, i % 7, i / 7), ==, picture_get (in, 0, left + i % 7, 3 + i / 7));
  }
}

static void
test_changes_while_playing (void)
{
  g_autoptr (GstHarness) h = harness_new ("cuvconvert name=it");
  g_autoptr (GstElement) it = gst_bin_get_by_name (GST_BIN (h->element), "it");
  g_autoptr (Picture) in = new_noise ();

  for (int left = 0; left < 40; left += 13) {
    g_object_set (it, "crop-left", left, NULL);

    g_autoptr (Picture) out = harness_process (h, in);
    g_assert_cmpint (out->image.desc.width, ==, 40 - left);
    g_assert_cmpfloat (picture_get (out, 0, 0, 7), ==, picture_get (in, 0, left, 7));
  }

  g_object_set (it, "crop-right", 1, NULL);
  g_assert_cmpint (harness_push (h, in), ==, GST_FLOW_ERROR);
  harness_assert_error (h, "Cropping 39+1 columns*40x20*");
}

static void
test_a_flip_drops_the_flow (void)
{
  pipeline_assert_fails (
      "videotestsrc num-buffers=3 ! video/x-raw,width=16,height=16 ! cudaflowtvl1 "
      "quality=fast ! cuvconvert video-direction=horiz ! cudaflowview ! fakesink",
      "*drops flow*");
}

int
main (int argc, char **argv)
{
  pipeline_tests_init (&argc, &argv);
  g_test_add_func ("/as-videocrop-and-videoflip", test_as_videocrop_and_videoflip);
  g_test_add_func ("/auto-follows-the-tag", test_auto_follows_the_tag);
  g_test_add_func ("/regions-follow", test_regions_follow);
  g_test_add_func (
      "/a-crop-meta-is-scaled-to-the-output", test_a_crop_meta_is_scaled_to_the_output);
  g_test_add_func ("/changes-while-playing", test_changes_while_playing);
  g_test_add_func ("/a-flip-drops-the-flow", test_a_flip_drops_the_flow);
  return pipeline_tests_run ();
}
