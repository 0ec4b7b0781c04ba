/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Filters take and give what their neighbours have, and their caps say so. */
#include "common/memory/allocator.h"
#include "tests/support/camera.h"
#include "tests/support/pipeline.h"

#define FRAMES 4
#define FRAME_BYTES (32 * 24 * 3 / 2)
#define SOURCE \
  MOVING_SOURCE " num-buffers=4 ! video/x-raw,format=I420,width=32,height=24,framerate=30/1"
#define FLOW "cudaflowtvl1 quality=fast"
#define CUDA "video/x-raw(" CUV_CAPS_FEATURE ")"
#define SYSTEM GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY
#define SINK "fakesink name=sink"

static gboolean
skip_without (const char *element)
{
  g_autoptr (GstElementFactory) found = gst_element_factory_find (element);

  if (!found)
    g_test_skip (element);
  return !found;
}

static void
assert_same_output (const char *implicit, const char *explicit)
{
  g_autofree char *actual = pipeline_output (SOURCE " ! %s ! " SINK, implicit);
  g_autofree char *expected = pipeline_output (SOURCE " ! %s ! " SINK, explicit);

  g_assert_cmpstr (actual, ==, expected);
}

static void
test_every_filter_uploads (void)
{
  for (int f = 0; pipeline_filters[f]; f++) {
    g_autofree char *explicit = g_strconcat ("cuvupload ! ", pipeline_filters[f], NULL);

    assert_same_output (pipeline_filters[f], explicit);
  }
}

static void
test_every_filter_downloads (void)
{
  for (int f = 0; pipeline_filters[f]; f++) {
    if (strstr (pipeline_filters[f], CUV_CAPS_FEATURE))
      continue;

    g_autofree char *implicit =
        g_strconcat ("cuvupload ! ", pipeline_filters[f], " ! video/x-raw", NULL);
    g_autofree char *explicit =
        g_strconcat ("cuvupload ! ", pipeline_filters[f], " ! cuvdownload", NULL);

    assert_same_output (implicit, explicit);
  }
}

static void
test_lines_equal_their_explicit_forms (void)
{
  static const char *const lines[][2] = {
    { "cudadilate ! videoconvert ! jpegenc ! jpegdec",
        "cuvupload ! cudadilate ! cuvdownload ! videoconvert ! jpegenc ! jpegdec" },
    { "cuvconvert ! video/x-raw,width=50,height=50",
        "cuvupload ! cuvconvert ! " CUDA ",width=50,height=50 ! cuvdownload" },
    { FLOW " ! queue ! cudaflowview ! videoconvert ! vp8enc ! vp8dec",
        "cuvupload ! " FLOW " ! cudaflowview ! cuvdownload ! videoconvert ! vp8enc ! vp8dec" },
    { "cuvupload ! cudaerode ! videoflip video-direction=90r ! cudadilate",
        "cuvupload ! cudaerode ! cuvdownload ! videoflip video-direction=90r ! cuvupload ! "
        "cudadilate" },
    { FLOW " ! videorate ! video/x-raw(ANY),framerate=60/1 ! cudadilate ! cudaflowview",
        "cuvupload ! " FLOW " ! videorate ! " CUDA ",framerate=60/1 ! cudaflowview" },
    { FLOW " ! tee ! queue ! video/x-raw ! cudaerode ! cuvconvert ! video/x-raw,format=RGB ! "
           "cudaflowview",
        "cuvupload ! " FLOW " ! cudaflowview" },
  };

  if (skip_without ("jpegenc") || skip_without ("vp8enc") || skip_without ("videoflip"))
    return;
  for (guint i = 0; i < G_N_ELEMENTS (lines); i++)
    assert_same_output (lines[i][0], lines[i][1]);
}

static guint64
sum_stat (GstElement *pipeline, CuvCounter counter)
{
  guint64 sum = 0;

  for (GList *l = GST_BIN_CHILDREN (pipeline); l; l = l->next) {
    if (g_object_class_find_property (G_OBJECT_GET_CLASS (l->data), "measure-time"))
      sum += camera_stat (pipeline, GST_OBJECT_NAME (l->data), counter);
  }
  return sum;
}

static void
test_a_frame_goes_up_once_and_down_once (void)
{
  static const char *const chains[] = {
    "cudadilate",
    "cudadilate ! cudaerode ! cudawarp angle=3",
    "cudadilate ! queue ! identity ! cudaerode",
    "cudadilate ! videoconvert ! videoscale ! cudaerode",
    "cudadilate ! cuvconvert ! cudaerode",
    "cuvconvert ! cudaerode ! cuvconvert",
    FLOW " ! cudadilate",
    "cudadilate ! " FLOW,
    FLOW " ! videorate ! tee ! cudastabilize lookahead=2 ! cudadilate",
    "decodebin ! cudadilate ! cudaerode",
  };

  if (!cuv_device_info (test_device ())->is_cuda) {
    g_test_skip ("the CPU has no bus for copies to cross");
    return;
  }
  for (guint i = 0; i < G_N_ELEMENTS (chains); i++) {
    g_autoptr (GstElement) pipeline =
        pipeline_new (SOURCE " ! %s ! video/x-raw ! " SINK, chains[i]);
    gboolean is_mapped = cuv_device_info (test_device ())->integrated;

    g_test_message ("%s", chains[i]);
    pipeline_play (pipeline);
    g_assert_cmpuint (sum_stat (pipeline, CUV_COUNTER_BYTES_TO_HOST), ==, FRAMES * FRAME_BYTES);
    if (!is_mapped)
      g_assert_cmpuint (sum_stat (pipeline, CUV_COUNTER_BYTES_TO_DEVICE), ==, FRAMES * FRAME_BYTES);
  }
}

static const char *
memory_at (GPtrArray *samples)
{
  g_assert_cmpuint (samples->len, ==, FRAMES);
  return cuv_caps_memory (gst_sample_get_caps (samples->pdata[0]));
}

static void
test_the_memory_of_a_source_pad (void)
{
  static const char *const cases[][2] = {
    { "cudadilate", SYSTEM },
    { "cudadilate ! queue", SYSTEM },
    { "cuvupload", CUV_CAPS_FEATURE },
    { "cuvupload ! cudadilate ! " FLOW, CUV_CAPS_FEATURE },
    { "cudadilate ! " CUDA, CUV_CAPS_FEATURE },
    { "cudadilate ! capsfilter caps=\"video/x-raw; " CUDA "\"", CUV_CAPS_FEATURE },
    { "cuvupload ! cudadilate ! video/x-raw", SYSTEM },
    { "cuvupload ! " FLOW " ! video/x-raw", SYSTEM },
    { "cuvupload ! cuvconvert ! video/x-raw", SYSTEM },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstElement) pipeline = pipeline_new (SOURCE " ! %s ! " SINK, cases[i][0]);
    GPtrArray *frames = pipeline_keep (pipeline, "sink");

    g_test_message ("%s", cases[i][0]);
    pipeline_play (pipeline);
    g_assert_cmpstr (memory_at (frames), ==, cases[i][1]);
  }
}

static void
test_a_download_leaves_its_siblings_on_the_device (void)
{
  g_autoptr (GstElement) pipeline = pipeline_new (
      SOURCE " ! cudadilate ! tee name=t ! queue ! cuvdownload name=down ! fakesink t. ! queue ! "
             "cudaerode name=sibling ! " SINK);
  GPtrArray *frames = pipeline_keep (pipeline, "sibling");

  pipeline_play (pipeline);
  g_assert_cmpstr (memory_at (frames), ==, CUV_CAPS_FEATURE);
}

static gboolean
is_pinned (GPtrArray *samples)
{
  return cuv_memory_block (gst_buffer_peek_memory (gst_sample_get_buffer (samples->pdata[0]), 0)) !=
      NULL;
}

static void
test_every_filter_offers_pinned_memory (void)
{
  for (int f = 0; pipeline_filters[f]; f++) {
    g_autoptr (GstElement) pipeline =
        pipeline_new (SOURCE " ! identity name=tap ! %s ! " SINK, pipeline_filters[f]);
    GPtrArray *frames = pipeline_keep (pipeline, "tap");

    pipeline_play (pipeline);
    if (cuv_device_info (test_device ())->is_cuda)
      g_assert_cmpuint (sum_stat (pipeline, CUV_COUNTER_BYTES_ON_HOST), ==, 0);
    g_assert_true (is_pinned (frames));
  }
}

/* By NVIDIA's "CUDA for Tegra", that is before compute capability 7.2. */
static void
test_nobody_reads_uncached_memory (void)
{
  const gboolean is_cached = g_strcmp0 (g_getenv ("CUV_STANDIN"), "nano") != 0 &&
      !cuv_device_info (test_device ())->pinned_is_uncached;

  if (skip_without ("jpegenc"))
    return;

  g_autoptr (GstElement) pipeline = pipeline_new (SOURCE
      " ! jpegenc ! decodebin ! queue ! videoconvert ! cudadilate name=it ! video/x-raw ! " SINK);
  GPtrArray *decoded = pipeline_keep (pipeline, "it"),
            *downloaded = pipeline_keep (pipeline, "sink");

  pipeline_play (pipeline);
  g_assert_cmpint (is_pinned (decoded), ==, is_cached);
  g_assert_cmpint (is_pinned (downloaded), ==, is_cached);
}

/* It crops other memory than the system's with a meta. */
static void
test_videocrop_between_filters (void)
{
  if (skip_without ("videocrop"))
    return;

  assert_same_output ("cudadilate ! videocrop left=2 top=4 ! " FLOW " ! cudaerode",
      "cudadilate ! video/x-raw ! videocrop left=2 top=4 ! cudaerode");
  assert_same_output ("cudadilate ! videocrop left=2 top=4 ! " FLOW,
      "cudadilate ! video/x-raw ! videocrop left=2 top=4");
  pipeline_assert_fails (
      SOURCE " ! " FLOW " ! videocrop right=8 ! cudaflowenc ! fakesink", "*drops flow*videocrop*");
}

static void
test_video_meta_is_offered_only_if_downstream_takes_it (void)
{
  static const char *const passing[] = { "cuvdownload", "cuvconvert", FLOW };

  for (guint i = 0; i < 2 * G_N_ELEMENTS (passing); i++) {
    g_autoptr (GstElement) pipeline = pipeline_new (SOURCE " ! %s name=it ! %s", passing[i / 2],
        i % 2 ? "videoconvert ! video/x-raw,format=RGB ! fakesink" : "fakesink");
    g_autoptr (GstPad) pad = gst_element_get_static_pad (pipeline_child (pipeline, "it"), "sink");

    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    gst_message_unref (
        gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline), 60 * GST_SECOND, GST_MESSAGE_EOS));

    g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
    g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);

    g_assert_true (gst_pad_query (pad, query));
    g_assert_cmpint (
        gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL), ==, i % 2);
    gst_element_set_state (pipeline, GST_STATE_NULL);
  }
}

static void
test_converters_can_do_their_jobs (gconstpointer data)
{
  const char *const *converter = data;

  if (skip_without (converter[0]))
    return;

  g_autoptr (GstElement) pipeline =
      pipeline_new ("videotestsrc num-buffers=4 ! video/x-raw,format=%s,width=48,height=24 ! %s ! "
                    "cudadilate ! " SINK,
          converter[1], converter[0]);
  GPtrArray *frames = pipeline_keep (pipeline, "sink");

  pipeline_play (pipeline);
  g_assert_cmpuint (frames->len, ==, FRAMES);
}

/* Such caps are all that says what the bytes are, and they need not name an interlace-mode. */
static void
test_caps_after_a_file (void)
{
  static const char *const between[] = { "identity", "queue", "videoconvert ! videoscale",
    "cuvupload ! cuvconvert" };

  for (guint i = 0; i < G_N_ELEMENTS (between); i++) {
    g_autoptr (GstElement) pipeline = pipeline_new (
        "fakesrc num-buffers=4 sizetype=fixed sizemax=64 filltype=zero ! "
        "video/x-raw,format=GRAY8,width=8,height=8,framerate=1/1 ! %s ! cudadilate ! " SINK,
        between[i]);
    GPtrArray *frames = pipeline_keep (pipeline, "sink");

    pipeline_play (pipeline);
    g_assert_cmpuint (frames->len, ==, FRAMES);
  }
}

/* playsink holds a lock while it asks for caps, so a question back would never be answered. */
static void
test_filters_in_a_players_sink (void)
{
  g_autoptr (GstElement) pipeline = pipeline_new (
      "playsink name=player video-sink=\"queue ! cudadilate ! cuvdownload ! fakesink\" "
      "videotestsrc num-buffers=3 ! video/x-raw,format=Y444,width=32,height=32 ! "
      "player.video_raw_sink");

  pipeline_play (pipeline);
}

static void
test_lost_flow_is_explained (void)
{
  static const char *const consumers[] = { "cudaflowview", "cudaflowenc", "cudawarp mode=flow",
    "cudamotiondetect", "cudastabilize" };
  static const char *const droppers[][2] = { { "identity", "*Put cudaflowtvl1 before*" },
    { FLOW " ! videoscale ! video/x-raw,width=16", "*drops flow*videoscale*" },
    { FLOW " ! cuvconvert ! " CUDA ",width=16", "*drops flow*cuvconvert*" },
    { FLOW " ! cudawarp angle=5", "*drops flow*cudawarp*" } };

  for (guint c = 0; c < G_N_ELEMENTS (consumers); c++) {
    for (guint d = 0; d < G_N_ELEMENTS (droppers); d++) {
      g_autofree char *line =
          g_strdup_printf (SOURCE " ! %s ! %s ! fakesink", droppers[d][0], consumers[c]);

      pipeline_assert_fails (line, droppers[d][1]);
    }
  }
}

/* videorate repeats the first frame, which has no flow. */
static void
test_a_repeated_frame_is_not_missing_flow (void)
{
  g_autoptr (GstElement) pipeline = pipeline_new (
      SOURCE " ! " FLOW
             " ! videorate ! video/x-raw(ANY),framerate=240/1 ! cudadilate ! cudaflowview ! " SINK);
  GPtrArray *frames = pipeline_keep (pipeline, "sink");

  pipeline_play (pipeline);
  g_assert_cmpuint (frames->len, >, 20);
}

static void
test_an_error_says_where_it_arose (void)
{
  static const char *const cases[][2] = { { "cudadilate mask=2", "*/cuvmorphbase.c(*" },
    { "cudawarp scale=0", "*/cuvwarp.c(*" } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstElement) pipeline = pipeline_new (SOURCE " ! %s ! fakesink", cases[i][0]);
    g_autofree char *debug = NULL;

    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    g_autoptr (GstMessage) message =
        gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline), 60 * GST_SECOND, GST_MESSAGE_ERROR);
    gst_element_set_state (pipeline, GST_STATE_NULL);

    gst_message_parse_error (message, NULL, &debug);
    g_assert_true (g_pattern_match_simple (cases[i][1], debug));
    g_assert_nonnull (strstr (debug, "width=(int)32"));
  }
}

int
main (int argc, char **argv)
{
  pipeline_tests_init (&argc, &argv);
  g_test_add_func ("/every-filter-uploads", test_every_filter_uploads);
  g_test_add_func ("/every-filter-downloads", test_every_filter_downloads);
  g_test_add_func ("/lines-equal-their-explicit-forms", test_lines_equal_their_explicit_forms);
  g_test_add_func ("/a-frame-goes-up-once-and-down-once", test_a_frame_goes_up_once_and_down_once);
  g_test_add_func ("/the-memory-of-a-source-pad", test_the_memory_of_a_source_pad);
  g_test_add_func ("/a-download-leaves-its-siblings-on-the-device",
      test_a_download_leaves_its_siblings_on_the_device);
  g_test_add_func ("/every-filter-offers-pinned-memory", test_every_filter_offers_pinned_memory);
  g_test_add_func ("/video-meta-is-offered-only-if-downstream-takes-it",
      test_video_meta_is_offered_only_if_downstream_takes_it);
  g_test_add_data_func ("/videoconvert", (const char *[]){ "videoconvert", "v210" },
      test_converters_can_do_their_jobs);
  g_test_add_data_func ("/autovideoconvert", (const char *[]){ "autovideoconvert", "I420" },
      test_converters_can_do_their_jobs);
  g_test_add_func ("/nobody-reads-uncached-memory", test_nobody_reads_uncached_memory);
  g_test_add_func ("/videocrop-between-filters", test_videocrop_between_filters);
  g_test_add_func ("/caps-after-a-file", test_caps_after_a_file);
  g_test_add_func ("/filters-in-a-players-sink", test_filters_in_a_players_sink);
  g_test_add_func ("/lost-flow-is-explained", test_lost_flow_is_explained);
  g_test_add_func (
      "/a-repeated-frame-is-not-missing-flow", test_a_repeated_frame_is_not_missing_flow);
  g_test_add_func ("/an-error-says-where-it-arose", test_an_error_says_where_it_arose);
  return pipeline_tests_run ();
}
