/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Awkward input gives the right picture, or an error that names it. gst/transfer.c has short
 * buffers, video metas that lie, and planes in separate memories. */
#include "tests/support/camera.h"
#include "tests/support/pipeline.h"

#define COPY "cudadilate kernel-width=1 kernel-height=1"
#define CONVERT "cuvconvert ! video/x-raw(" CUV_CAPS_FEATURE "),format=%s"

static GstPadProbeReturn
remove_timestamps (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  info->data = gst_buffer_make_writable (info->data);
  GST_BUFFER_PTS (info->data) = GST_BUFFER_DURATION (info->data) = GST_CLOCK_TIME_NONE;
  return GST_PAD_PROBE_OK;
}

static void
test_no_timestamps (void)
{
#define FILTERED \
  MOVING_SOURCE " num-buffers=3 ! video/x-raw,format=NV12,width=24,height=16 ! cuvupload ! %s ! " \
                "fakesink name=sink"
  g_autoptr (GRegex) times = g_regex_new ("^\\S+", G_REGEX_MULTILINE, 0, NULL);

  for (int f = 0; pipeline_filters[f]; f++) {
    g_autofree char *timed = pipeline_output (FILTERED, pipeline_filters[f]);
    g_autofree char *expected =
        g_regex_replace_literal (times, timed, -1, 0, "99:99:99.999999999", 0, NULL);
    g_autoptr (GstElement) pipeline = pipeline_new (FILTERED, pipeline_filters[f]);
    GPtrArray *frames = pipeline_keep (pipeline, "sink");

    gst_pad_add_probe (pipeline_child (pipeline, "source")->srcpads->data,
        GST_PAD_PROBE_TYPE_BUFFER, remove_timestamps, NULL, NULL);
    pipeline_play (pipeline);

    g_autofree char *output = samples_describe (frames);
    g_assert_cmpstr (output, ==, expected);
  }
}

static void
test_interlaced (void)
{
#define FIELDS MOVING_SOURCE " num-buffers=3 ! video/x-raw,format=YUY2,width=32,height=32"
#define LABEL(mode) " ! capssetter caps=video/x-raw,interlace-mode=" mode
  g_autoptr (GstElementFactory) setter = gst_element_factory_find ("capssetter");

  if (!setter) {
    g_test_skip ("needs capssetter, of gst-plugins-good");
    return;
  }

  g_autofree char *plain = pipeline_output (FIELDS " ! fakesink name=sink");
  g_autofree char *moved = pipeline_output (
      FIELDS LABEL ("interleaved") " ! cuvupload ! cuvdownload ! fakesink name=sink");
  g_autofree char *mixed =
      pipeline_output (FIELDS LABEL ("mixed") " ! cuvupload ! " COPY " ! fakesink name=sink");

  g_assert_cmpstr (moved, ==, plain);
  g_assert_cmpstr (mixed, ==, plain);

  /* A deinterlacer that the user has chosen does not leave the work to us. */
  g_autofree char *woven =
      pipeline_output (FIELDS ",interlace-mode=interleaved ! deinterlace ! fakesink name=sink");
  g_autofree char *chosen = pipeline_output (
      FIELDS ",interlace-mode=interleaved ! deinterlace ! " COPY " ! fakesink name=sink");
  g_assert_cmpstr (chosen, ==, woven);
}

static GstBuffer *
cropped_buffer (const Picture *whole, const GstVideoRectangle *part)
{
  const CuvImageDesc *desc = &whole->image.desc;
  GstBuffer *buffer = harness_buffer (whole);
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (buffer);

  gst_buffer_add_video_meta (
      buffer, 0, gst_video_format_from_string (desc->format->name), desc->width, desc->height);
  crop->x = part->x;
  crop->y = part->y;
  crop->width = part->w;
  crop->height = part->h;
  return buffer;
}

static void
test_crop_meta (void)
{
  static const CuvFormatId formats[] = { CUV_FORMAT_NV12, CUV_FORMAT_I420, CUV_FORMAT_UYVY,
    CUV_FORMAT_RGB };
  static const GstVideoRectangle good = { 6, 4, 20, 10 };
  static const GstVideoRectangle bad[] = { { 22, 4, 20, 10 }, { 6, 4, 18, 10 }, { -2, 0, 20, 10 } };

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    CuvImageDesc whole = cuv_image_desc (formats[i], 40, 30);
    CuvImageDesc part = cuv_image_desc (formats[i], good.w, good.h);
    g_autoptr (Picture) in = picture_new_random (&whole, i);
    g_autoptr (GstHarness) h = harness_new ("cuvupload ! " COPY);

    g_assert_cmpint (harness_push_buffer (h, &part, cropped_buffer (in, &good)), ==, GST_FLOW_OK);
    g_autoptr (Picture) out = harness_pull (h);

    for (int c = 0; c < 3; c++) {
      int sx = whole.format->components[c].shift_x, sy = whole.format->components[c].shift_y;

      for (int y = 0; y < good.h >> sy; y++) {
        for (int x = 0; x < good.w >> sx; x++)
          g_assert_cmpfloat (picture_get (out, c, x, y), ==,
              picture_get (in, c, x + (good.x >> sx), y + (good.y >> sy)));
      }
    }
    for (guint b = 0; b < G_N_ELEMENTS (bad); b++) {
      g_assert_cmpint (
          harness_push_buffer (h, &part, cropped_buffer (in, &bad[b])), ==, GST_FLOW_ERROR);
      harness_assert_error (h, "*crop meta*");
    }
  }
}

/* The crop has been applied, so a second element must not meet it again. */
static void
test_crop_meta_is_not_passed_on (void)
{
  static const char *const filters[] = { "cudawarp",
    "cuvconvert ! video/x-raw(" CUV_CAPS_FEATURE "),format=RGB" };
  CuvImageDesc whole = cuv_image_desc (CUV_FORMAT_RGBA, 40, 30),
               part = cuv_image_desc (CUV_FORMAT_RGBA, 20, 10);
  g_autoptr (Picture) in = picture_new_random (&whole, 1);
  g_autoptr (GstCaps) caps = harness_caps (&part);

  for (guint i = 0; i < G_N_ELEMENTS (filters); i++) {
    g_autoptr (GstHarness) h = harness_new ("%s ! cuvdownload", filters[i]);

    gst_harness_set_src_caps (h, cuv_caps_with_feature (caps, CUV_CAPS_FEATURE));
    g_assert_cmpint (
        gst_harness_push (h, cropped_buffer (in, &(GstVideoRectangle){ 6, 4, 20, 10 })), ==,
        GST_FLOW_OK);

    g_autoptr (Picture) out = harness_pull (h);
    g_assert_cmpfloat (picture_get (out, 1, 0, 0), ==, picture_get (in, 1, 6, 4));
  }
}

/* Interlaced 4:2:0 has its chroma rows rounded up. */
static void
test_interlacing_starts_mid_stream (void)
{
  g_autoptr (GstHarness) h = harness_new ("cuvupload ! cuvdownload");

  for (int i = 0; i < 2; i++) {
    g_autofree char *text =
        g_strconcat ("video/x-raw,format=I420,width=32,height=22,interlace-mode=",
            i ? "interleaved" : "progressive", NULL);
    GstCaps *caps = gst_caps_from_string (text);
    GstVideoInfo video;

    gst_video_info_from_caps (&video, caps);
    gst_harness_set_src_caps (h, caps);

    g_autoptr (GstBuffer) out =
        gst_harness_push_and_pull (h, gst_buffer_new_allocate (NULL, video.size, NULL));
    g_assert_cmpuint (gst_buffer_get_size (out), ==, video.size);
  }
}

static void
test_a_warp_leaves_scaling_to_the_converter (void)
{
#define LARGE \
  MOVING_SOURCE " num-buffers=1 ! video/x-raw,format=GRAY8,width=64,height=48 ! cuvupload"
#define SHRINK \
  " ! cuvconvert ! video/x-raw(" CUV_CAPS_FEATURE "),width=32,height=24 ! fakesink name=sink"
  g_autofree char *scaled = pipeline_output (LARGE SHRINK);
  g_autofree char *warped = pipeline_output (LARGE " ! cudawarp" SHRINK);

  g_assert_cmpstr (warped, ==, scaled);
}

static void
test_gaps (void)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_NV12, 32, 32);
  g_autoptr (Picture) in = picture_new_random (&desc, 1);

  for (int f = 0; pipeline_filters[f]; f++) {
    g_autoptr (GstHarness) h = harness_new ("cuvupload ! %s ! cuvdownload", pipeline_filters[f]);
    GstBuffer *empty = gst_buffer_new (), *blank = harness_buffer (in);
    int gaps = 0;

    GST_BUFFER_PTS (empty) = GST_SECOND;
    GST_BUFFER_FLAG_SET (empty, GST_BUFFER_FLAG_GAP);
    GST_BUFFER_FLAG_SET (blank, GST_BUFFER_FLAG_GAP);
    harness_push (h, in);
    harness_push (h, in);

    guint before = gst_harness_buffers_received (h);
    g_assert_cmpint (gst_harness_push (h, empty), ==, GST_FLOW_OK);
    g_assert_cmpint (gst_harness_push (h, blank), ==, GST_FLOW_OK);
    g_assert_cmpuint (gst_harness_buffers_received (h), ==, before + 1);

    for (GstEvent *event; (event = gst_harness_try_pull_event (h)); gst_event_unref (event))
      gaps += GST_EVENT_TYPE (event) == GST_EVENT_GAP;
    g_assert_cmpint (gaps, ==, 1);
  }
}

static void
test_system_memory_under_cuda_caps (void)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_I420, 37, 21);
  g_autoptr (Picture) in = picture_new_random (&desc, 1);
  g_autoptr (GstCaps) caps = harness_caps (&desc);
  g_autoptr (GstHarness) h = harness_new (COPY);

  gst_harness_set_src_caps (h, cuv_caps_with_feature (caps, CUV_CAPS_FEATURE));
  g_assert_cmpint (gst_harness_push (h, harness_buffer (in)), ==, GST_FLOW_OK);

  g_autoptr (Picture) out = harness_pull (h);
  g_assert_cmpfloat (picture_max_difference (out, in), ==, 0);
}

/* The buffers are empty: nothing this large is ever filled. */
static void
test_oversized_frames_are_refused (void)
{
  static const char *const sizes[] = { "format=GRAY8,width=32769,height=2",
    "format=RGBA,width=32768,height=32768", "format=RGB,width=2147483647,height=2147483647" };

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
    g_autofree char *caps = g_strdup_printf ("video/x-raw,%s,framerate=1/1", sizes[i]);
    g_autoptr (GstHarness) h = harness_new ("cuvupload ! cudaflowtvl1");

    gst_harness_set_src_caps_str (h, caps);
    g_assert_cmpint (gst_harness_push (h, gst_buffer_new ()), ==, GST_FLOW_NOT_NEGOTIATED);
  }
}

/* Each is within the limit on sides. The errors come before any allocation. */
static void
test_4_gb_is_refused (void)
{
  static const char *const cases[][3] = {
    { "cudaflowtvl1", "video/x-raw(" CUV_CAPS_FEATURE "),format=GRAY8,height=16384", "*4 GB*" },
    { "cuvupload", CUV_FLOAT_MEDIA_TYPE ",format=GRAY32F,height=32768", "*4 GB*" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *caps = g_strconcat (cases[i][1], ",width=32768,framerate=1/1", NULL);
    g_autoptr (GstHarness) h = harness_new ("%s name=it", cases[i][0]);

    gst_harness_set_src_caps_str (h, caps);
    g_assert_cmpint (gst_harness_push (h, gst_buffer_new ()), <, GST_FLOW_EOS);
    harness_assert_error (h, cases[i][2]);
    g_assert_cmpuint (camera_stat (h->element, "it", CUV_COUNTER_ALLOCATIONS), ==, 0);
  }
}

/* Each width round a power of two, and a laptop's screen, through steps that lose nothing. */
static void
test_awkward_widths (void)
{
  static const char *const formats[][2] = { { "YUY2", "Y42B" }, { "NV12", "I420" },
    { "RGB", "BGRx" } };

  for (int width = 127; width <= 137; width++) {
    for (guint f = 0; f < G_N_ELEMENTS (formats); f++) {
      gboolean is_screen = width == 137;
      g_autofree char *source = g_strdup_printf (MOVING_SOURCE
          " num-buffers=1 ! video/x-raw,format=%s,width=%d,height=%d",
          formats[f][0], is_screen ? 1366 : width, is_screen && !test_is_emulated () ? 768 : 6);
      g_autofree char *plain = pipeline_output ("%s ! fakesink name=sink", source);
      g_autofree char *ours =
          pipeline_output ("%s ! cuvupload ! " COPY " ! " CONVERT " ! cudawarp ! " CONVERT
                           " ! cuvdownload ! fakesink name=sink",
              source, formats[f][1], formats[f][0]);

      g_assert_cmpstr (ours, ==, plain);
    }
  }
}

static void
test_1298_frames_give_1297_flows (void)
{
  if (test_is_emulated ()) {
    g_test_skip ("too slow on the stand-in driver");
    return;
  }

  g_autoptr (GstElement) pipeline = pipeline_new (
      MOVING_SOURCE " num-buffers=1298 ! video/x-raw,width=16,height=16 ! cuvupload ! "
                    "cudaflowtvl1 quality=fast ! cudaflowenc ! fakesink name=sink");
  GPtrArray *flows = pipeline_keep (pipeline, "sink");

  pipeline_play (pipeline);
  g_assert_cmpuint (flows->len, ==, 1297);
}

int
main (int argc, char **argv)
{
  pipeline_tests_init (&argc, &argv);
  g_test_add_func ("/no-timestamps", test_no_timestamps);
  g_test_add_func ("/interlaced", test_interlaced);
  g_test_add_func ("/crop-meta", test_crop_meta);
  g_test_add_func ("/crop-meta-is-not-passed-on", test_crop_meta_is_not_passed_on);
  g_test_add_func ("/interlacing-starts-mid-stream", test_interlacing_starts_mid_stream);
  g_test_add_func (
      "/a-warp-leaves-scaling-to-the-converter", test_a_warp_leaves_scaling_to_the_converter);
  g_test_add_func ("/gaps", test_gaps);
  g_test_add_func ("/system-memory-under-cuda-caps", test_system_memory_under_cuda_caps);
  g_test_add_func ("/oversized-frames-are-refused", test_oversized_frames_are_refused);
  g_test_add_func ("/4-gb-is-refused", test_4_gb_is_refused);
  g_test_add_func ("/awkward-widths", test_awkward_widths);
  g_test_add_func ("/1298-frames-give-1297-flows", test_1298_frames_give_1297_flows);
  return pipeline_tests_run ();
}
