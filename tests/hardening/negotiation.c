/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An element that is missing from a pipeline is named, and that misleads no element that chooses
 * others by our caps. */
#include <gst/app/gstappsrc.h>

#include "tests/support/pipeline.h"

static void
test_missing_upload_is_named (void)
{
  g_autoptr (GstElementFactory) jpeg = gst_element_factory_find ("jpegenc");
  const char *const sources[] = { "videotestsrc", "videotestsrc ! queue",
    "videotestsrc ! videoconvert", "videotestsrc ! video/x-raw,format=GRAY8",
    jpeg ? "videotestsrc ! jpegenc ! decodebin" : "videotestsrc ! identity",
    "videotestsrc ! video/x-raw,format=I420 ! decodebin",
    "videotestsrc ! cuvupload ! cuvdownload" };

  for (guint s = 0; s < G_N_ELEMENTS (sources); s++) {
    for (int f = 0; pipeline_filters[f]; f++) {
      g_autofree char *line =
          g_strdup_printf ("%s ! %s ! fakesink", sources[s], pipeline_filters[f]);

      pipeline_assert_fails (line, "cu*: The video is in system memory. Put cudaupload*");
    }
  }
}

/* Returns the first warning that @element posts, once @pipeline has ended with @end. */
static char *
first_warning (GstElement *pipeline, const char *element, GstMessageType end)
{
  char *text = NULL;

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (;;) {
    g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline),
        60 * GST_SECOND, GST_MESSAGE_WARNING | GST_MESSAGE_ERROR | GST_MESSAGE_EOS);
    g_autoptr (GError) warning = NULL;

    g_assert_nonnull (message);
    if (GST_MESSAGE_TYPE (message) != GST_MESSAGE_WARNING) {
      gst_element_set_state (pipeline, GST_STATE_NULL);
      g_assert_cmpint (GST_MESSAGE_TYPE (message), ==, end);
      return text;
    }
    gst_message_parse_warning (message, &warning, NULL);
    if (!text && g_str_equal (GST_MESSAGE_SRC_NAME (message), element))
      text = g_strdup (warning->message);
  }
}

static void
test_a_late_link_is_explained (void)
{
  static const char *const cases[][2] = { { "Y444", "" }, { "I420", "queue !" },
    { "I420", "videoconvert ! videoscale !" }, { "Y444", "tee ! queue !" } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstElement) pipeline =
        pipeline_new ("videotestsrc ! video/x-raw,format=%s ! decodebin name=decoder ! %s "
                      "cudadilate name=first ! "
                      "cudaerode ! fakesink",
            cases[i][0], cases[i][1]);
    g_autofree char *warning = first_warning (pipeline, "first", GST_MESSAGE_ERROR);

    g_assert_cmpstr (warning, ==,
        "The video from decoder is in system memory. To link it, put cudaupload (or cuvupload) "
        "before first.");
  }
}

static void
test_a_late_link_that_works_is_quiet (void)
{
  static const char *const middles[] = { "cuvupload ! decodebin ! queue",
    "decodebin ! queue ! cuvupload" };

  for (guint i = 0; i < G_N_ELEMENTS (middles); i++) {
    g_autoptr (GstElement) pipeline = pipeline_new (
        "videotestsrc num-buffers=2 ! video/x-raw,format=I420 ! %s ! cudadilate name=dilate ! "
        "fakesink",
        middles[i]);

    g_assert_null (first_warning (pipeline, "dilate", GST_MESSAGE_EOS));
  }
}

static void
link_or_upload (GstElement *decoder, GstPad *pad, GstElement *pipeline)
{
  GstElement *queue = pipeline_child (pipeline, "queue");

  if (gst_element_link (decoder, queue))
    return;

  GstElement *upload = gst_element_factory_make ("cuvupload", NULL);
  gst_bin_add (GST_BIN (pipeline), upload);
  g_assert_true (gst_element_link_many (decoder, upload, queue, NULL));
  gst_element_sync_state_with_parent (upload);
}

static void
test_a_program_may_add_the_upload_itself (void)
{
  g_autoptr (GstElement) pipeline =
      pipeline_new ("videotestsrc num-buffers=2 ! video/x-raw,format=I420 ! decodebin name=decoder "
                    "queue name=queue ! cudadilate ! fakesink");

  g_signal_connect (
      pipeline_child (pipeline, "decoder"), "pad-added", G_CALLBACK (link_or_upload), pipeline);
  pipeline_play (pipeline);
}

/* It takes the first converter whose output the filter asks for. */
static void
test_autoconvert_chooses_the_upload (void)
{
  g_autoptr (GstElementFactory) found = gst_element_factory_find ("autoconvert");

  if (!found) {
    g_test_skip ("no element \"autoconvert\"");
    return;
  }

  g_autoptr (GstElement) pipeline =
      pipeline_new ("videotestsrc num-buffers=1 ! video/x-raw,format=I420 ! identity name=before "
                    "cudadilate name=after ! fakesink");
  GstElement *chooser = gst_element_factory_create (found, NULL);
  GList *choices = g_list_append (NULL, gst_element_factory_find ("videoconvert"));

  choices = g_list_append (choices, gst_element_factory_find ("cuvupload"));
  g_object_set (chooser, "factories", choices, NULL);
  g_list_free_full (choices, gst_object_unref);
  gst_bin_add (GST_BIN (pipeline), chooser);
  g_assert_true (gst_element_link_many (
      pipeline_child (pipeline, "before"), chooser, pipeline_child (pipeline, "after"), NULL));
  pipeline_play (pipeline);
}

/* playbin chooses its decoder by these caps, and must pass over those that give system memory. */
static void
test_a_bin_asks_for_device_memory_alone (void)
{
  g_autoptr (GstElement) bin = gst_object_ref_sink (
      gst_parse_bin_from_description ("queue ! cudadilate ! fakesink", TRUE, NULL));
  g_autoptr (GstCaps) system = gst_caps_new_empty_simple ("video/x-raw");

  gst_element_set_state (bin, GST_STATE_PAUSED);

  g_autoptr (GstCaps) caps = gst_pad_query_caps (bin->sinkpads->data, NULL);
  gst_element_set_state (bin, GST_STATE_NULL);
  g_assert_false (gst_caps_is_empty (caps));
  g_assert_false (gst_caps_can_intersect (caps, system));
}

/* Until it has caps, its frames may come from an upload elsewhere that goes by ours. */
static void
test_a_source_of_anything_is_asked (void)
{
  g_autoptr (GstElement) pipeline = pipeline_new (
      "appsrc name=source caps=video/x-raw,format=GRAY8,width=8,height=8,framerate=1/1 ! "
      "videoconvert ! cudadilate ! fakesink");
  GstElement *source = pipeline_child (pipeline, "source");
  g_autoptr (GstCaps) system = gst_caps_new_empty_simple ("video/x-raw");
  g_autoptr (GstCaps) wanted = gst_pad_peer_query_caps (source->srcpads->data, NULL);

  g_assert_false (gst_caps_can_intersect (wanted, system));

  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  gst_app_src_push_buffer (GST_APP_SRC (source), gst_buffer_new_allocate (NULL, 64, NULL));

  g_autofree char *error = pipeline_try (pipeline);
  g_assert_true (g_pattern_match_simple ("*system memory. Put cudaupload*", error));
}

static void
test_missing_flow_is_named (void)
{
  static const char *const consumers[] = { "cudaflowview", "cudaflowenc", "cudawarp mode=flow",
    "cudamotiondetect", "cudastabilize" };

  for (guint i = 0; i < G_N_ELEMENTS (consumers); i++) {
    g_autofree char *line = g_strdup_printf (
        "videotestsrc ! video/x-raw,width=32,height=32 ! cuvupload ! %s ! fakesink", consumers[i]);

    pipeline_assert_fails (line, "*Put cudaflowtvl1 before*");
  }
}

/* videorate repeats the first frame, which has no flow. */
static void
test_a_repeated_frame_is_not_missing_flow (void)
{
  g_autoptr (GstElement) pipeline = pipeline_new (MOVING_SOURCE
      " num-buffers=3 ! video/x-raw,width=16,height=16,framerate=10/1 ! cuvupload ! cudaflowtvl1 "
      "quality=fast ! videorate ! video/x-raw(" CUV_CAPS_FEATURE "),framerate=60/1 ! "
      "cudaflowview ! fakesink name=sink");
  GPtrArray *frames = pipeline_keep (pipeline, "sink");

  pipeline_play (pipeline);
  g_assert_cmpuint (frames->len, >, 6);
}

/* As from a decoder, which does not ask what we take. Another format may still follow. */
static void
test_other_formats_are_named (void)
{
  static const char *const cases[][3] = {
    { "cuvupload", "video/x-raw,format=I420_10LE", "*format I420_10LE*Put videoconvert*" },
    { "cudadilate", "video/x-raw,format=Y444", "*format Y444*Put videoconvert*" },
    { "cudadilate", "video/x-raw(" CUV_CAPS_FEATURE "),format=P010_10LE", "*P010*cudaconvert*" },
    { "cuvupload", "video/x-raw(format:Interlaced),format=NV12,interlace-mode=alternate",
        "*interlaced*Put deinterlace*" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *caps = g_strconcat (cases[i][1], ",width=32,height=32,framerate=1/1", NULL);
    g_autoptr (GstHarness) h = harness_new ("identity ! %s", cases[i][0]);

    gst_harness_set_src_caps_str (h, caps);
    g_assert_cmpint (gst_harness_push (h, gst_buffer_new ()), ==, GST_FLOW_NOT_NEGOTIATED);

    g_autofree char *warning = harness_pop_message (h, GST_MESSAGE_WARNING);
    g_assert_true (warning && g_pattern_match_simple (cases[i][2], warning));
    g_assert_null (harness_pop_message (h, GST_MESSAGE_WARNING | GST_MESSAGE_ERROR));
  }
}

/* playsink holds a lock while it asks for caps, so a question back would never be answered. */
static void
test_filters_in_a_players_sink (void)
{
  g_autoptr (GstElement) pipeline = pipeline_new (
      "playsink name=player video-sink=\"cuvupload ! queue ! cudadilate ! cuvdownload ! fakesink\" "
      "videotestsrc num-buffers=3 ! video/x-raw,width=32,height=32 ! player.video_raw_sink");

  pipeline_play (pipeline);
}

static void
test_a_player_converts_with_no_warning (void)
{
  g_autoptr (GstElement) pipeline = pipeline_new (
      "playsink name=player video-sink=\"cuvupload name=upload ! fakesink\" videotestsrc "
      "num-buffers=3 ! video/x-raw,format=Y444,width=32,height=32 ! player.video_raw_sink");

  g_assert_null (first_warning (pipeline, "upload", GST_MESSAGE_EOS));
}

int
main (int argc, char **argv)
{
  pipeline_tests_init (&argc, &argv);
  g_test_add_func ("/missing-upload-is-named", test_missing_upload_is_named);
  g_test_add_func ("/a-late-link-is-explained", test_a_late_link_is_explained);
  g_test_add_func ("/a-late-link-that-works-is-quiet", test_a_late_link_that_works_is_quiet);
  g_test_add_func (
      "/a-program-may-add-the-upload-itself", test_a_program_may_add_the_upload_itself);
  g_test_add_func ("/autoconvert-chooses-the-upload", test_autoconvert_chooses_the_upload);
  g_test_add_func ("/a-bin-asks-for-device-memory-alone", test_a_bin_asks_for_device_memory_alone);
  g_test_add_func ("/a-source-of-anything-is-asked", test_a_source_of_anything_is_asked);
  g_test_add_func ("/missing-flow-is-named", test_missing_flow_is_named);
  g_test_add_func (
      "/a-repeated-frame-is-not-missing-flow", test_a_repeated_frame_is_not_missing_flow);
  g_test_add_func ("/other-formats-are-named", test_other_formats_are_named);
  g_test_add_func ("/filters-in-a-players-sink", test_filters_in_a_players_sink);
  g_test_add_func ("/a-player-converts-with-no-warning", test_a_player_converts_with_no_warning);
  return pipeline_tests_run ();
}
