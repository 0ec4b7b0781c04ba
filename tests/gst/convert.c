/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cuvconvert: what it negotiates, and what it does to buffers. tests/kernels has the pixels. */
#include <gst/app/gstappsink.h>
#include <gst/app/gstappsrc.h>
#include <math.h>

#include "common/memory/flow-meta.h"
#include "tests/support/harness.h"
#include "tests/support/scene.h"

#define RAW "video/x-raw, "
#define FLOAT CUV_FLOAT_MEDIA_TYPE ", "
#define BAYER "video/x-bayer, "
#define HD "width=1280, height=720"

static GstCaps *
device_caps (const char *text)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);

  return cuv_caps_with_feature (caps, CUV_CAPS_FEATURE);
}

static void
test_negotiation (void)
{
  /* The input, what downstream allows, and what the output must have. */
  static const char *const cases[][3] = {
    /* No change if downstream allows that, wherever it ranks it. */
    { RAW "format=YUY2, " HD, RAW "format={RGBA, YUY2}", RAW "format=YUY2, " HD },
    { RAW "format=YUY2, " HD, RAW "width=64; " RAW "format=YUY2", RAW "format=YUY2, " HD },

    /* The format that loses least. */
    { RAW "format=NV12, " HD, RAW "format={GRAY8, RGBA, I420}", RAW "format=I420, " HD },
    { RAW "format=YUY2, " HD, RAW "format={GRAY8, NV12, RGB}", RAW "format=RGB" },
    { RAW "format=RGBA, " HD, RAW "format={NV12, RGBx, BGRA}", RAW "format=BGRA" },
    { RAW "format=GRAY8, " HD, RAW "format={NV12, RGB, GRAY16_LE}", RAW "format=GRAY16_LE" },
    { RAW "format=GRAY16_LE, " HD, RAW "format=GRAY8; " CUV_FLOAT_MEDIA_TYPE, FLOAT HD },
    { FLOAT "format=GRAY32F, " HD, "video/x-raw", RAW "format=GRAY16_LE, " HD },
    { FLOAT "format=GRAY32F, " HD, RAW "width=64; " FLOAT "width=64", FLOAT "height=36" },
    { BAYER "format=bggr, " HD, BAYER "format=bggr; video/x-raw", RAW "format=RGBA, " HD },
    { BAYER "format=grbg12le, " HD, RAW "format={GRAY16_LE, NV12}", RAW "format=NV12" },

    /* The shape on screen. */
    { RAW "format=RGB, " HD, RAW "width=640", RAW "format=RGB, height=360" },
    { RAW "format=RGB, " HD, RAW "height=480", RAW "width=853, pixel-aspect-ratio=1/1" },
    { RAW "format=RGB, " HD, RAW "width=100", RAW "height=56, pixel-aspect-ratio=1/1" },
    { RAW "format=RGB, " HD, RAW "width=[1, 320], height=[1, 320]", RAW "width=320, height=180" },
    { RAW "format=RGB, " HD, RAW "width=[1920, 4000]", RAW "width=1920, height=1080" },
    { RAW "format=RGB, " HD, RAW "width=64, height=64", RAW "pixel-aspect-ratio=16/9" },
    { RAW "format=RGB, " HD, RAW "width=64, height=64, pixel-aspect-ratio=1/1", RAW "height=64" },
    { RAW "format=RGB, width=720, height=576, pixel-aspect-ratio=16/15",
        RAW "pixel-aspect-ratio=1/1", RAW "width=768, height=576" },
    { RAW "format=RGB, width=720, height=576, pixel-aspect-ratio=16/15", RAW "width=360",
        RAW "height=288, pixel-aspect-ratio=16/15" },
    { RAW "format=RGB, width=4000, height=1", RAW "width=4", RAW "height=1" },
    { RAW "format=RGB, width=4, height=3, pixel-aspect-ratio=2147483647/1", RAW "width=1, height=7",
        RAW "width=1" },

    /* Colorimetry, which the input's size may only imply. */
    { RAW "format=NV12, " HD, RAW "width=640", RAW "colorimetry=bt709, chroma-site=mpeg2" },
    { RAW "format=NV12, width=64, height=36", RAW HD, RAW "colorimetry=bt601, chroma-site=jpeg" },
    { RAW "format=I420, colorimetry=1:4:0:0, chroma-site=jpeg, " HD, RAW "format=NV12",
        RAW "colorimetry=1:4:0:0, chroma-site=jpeg" },
    { RAW "format=I420, colorimetry=bt709, " HD, RAW "format=NV12, colorimetry={bt601, bt709}",
        RAW "colorimetry=bt709" },
    { RAW "format=I420, colorimetry=bt709, " HD, RAW "colorimetry=bt601",
        RAW "format=I420, colorimetry=bt601" },
    { RAW "format=I420, colorimetry=bt709, " HD, RAW "format=RGB", RAW "colorimetry=sRGB" },
    { RAW "format=RGB, colorimetry=sRGB, " HD, RAW "format=NV12", RAW "colorimetry=bt709" },
    { RAW "format=RGB, " HD, RAW "format=NV12, width=640", RAW "colorimetry=bt601" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstHarness) h = harness_new ("cuvconvert");
    g_autofree char *input = g_strconcat (cases[i][0], ", framerate=25/1", NULL);
    g_autofree char *output = g_strconcat (cases[i][2], ", framerate=25/1", NULL);
    g_autoptr (GstCaps) expected = device_caps (output);

    gst_harness_set_sink_caps (h, device_caps (cases[i][1]));
    gst_harness_set_src_caps (h, device_caps (input));

    g_autoptr (GstCaps) got = gst_pad_get_current_caps (h->sinkpad);
    if (!got || !gst_caps_is_subset (got, expected))
      g_error ("\"%s\" into \"%s\" gave \"%s\"", input, cases[i][1], gst_caps_to_string (got));
  }
}

/* Asks for @caps while frames flow. */
static void
ask_for (GstHarness *h, const char *caps)
{
  gst_harness_set_sink_caps (h, device_caps (caps));
}

static void
test_passthrough (void)
{
  static const struct {
    const char *caps;
    gboolean passes;
  } cases[] = {
    { "video/x-raw", TRUE },
    { RAW "format=RGB", FALSE },
    { RAW "colorimetry=bt601", TRUE },
    { RAW "colorimetry=bt709", FALSE },
    { RAW "width=16, height=8, pixel-aspect-ratio=2/1", TRUE },
    { RAW "width=8", FALSE },
  };
  g_autoptr (GstHarness) h = harness_new ("cuvconvert");
  g_autoptr (GstHarness) upload = harness_new ("cuvupload");

  gst_harness_set_src_caps_str (upload, RAW "format=NV12, width=16, height=8, framerate=1/1");
  gst_harness_set_src_caps (h, device_caps (RAW "format=NV12, width=16, height=8, framerate=1/1"));

  g_autoptr (GstBuffer) in =
      gst_harness_push_and_pull (upload, gst_buffer_new_wrapped (g_malloc0 (192), 192));
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    ask_for (h, cases[i].caps);

    g_autoptr (GstBuffer) out = gst_harness_push_and_pull (h, gst_buffer_ref (in));
    g_assert_cmpint (out == in, ==, cases[i].passes);
  }
}

/* A gray ramp comes out as it would have been rendered, while both sides' caps keep changing. */
static void
test_every_pair_of_formats (void)
{
  CuvImageDesc rgb_desc = cuv_image_desc (CUV_FORMAT_RGB, 13, 7);
  g_autoptr (Picture) rgb = picture_new (&rgb_desc);
  g_autoptr (GstHarness) h = harness_new ("cuvupload ! cuvconvert");

  for (int i = 0; i < 3 * 13 * 7; i++) {
    int pixel = i / 3;

    picture_set (rgb, i % 3, pixel % 13, pixel / 13, 30 + 2 * pixel);
  }

  for (int i = 0; i < CUV_N_COMMON_FORMATS * CUV_N_COMMON_FORMATS; i++) {
    CuvImageDesc from = cuv_image_desc (i % CUV_N_COMMON_FORMATS, 13, 7);
    const CuvFormat *to = cuv_format_get (i / CUV_N_COMMON_FORMATS);
    gboolean is_float = to->sample == CUV_SAMPLE_F32;
    g_autofree char *caps = g_strdup_printf ("%sformat=%s", is_float ? FLOAT : RAW, to->name);
    g_autoptr (Picture) in = scene_render (rgb, &from);

    ask_for (h, caps);

    g_autoptr (Picture) out = harness_process (h, in);
    g_autoptr (Picture) expected = scene_render (rgb, &out->image.desc);
    double level = is_float ? 1.0 / 255 : to->sample == CUV_SAMPLE_U16 ? 257 : 1;

    g_assert_true (out->image.desc.format == to);
    g_assert_cmpfloat (picture_max_difference (out, expected), <=, level);
  }
}

/* Slow enough that it does not matter how chroma is interpolated, and inside every gamut. */
static Picture *
smooth_scene (gboolean has_color)
{
  const int width = 160, height = 6;
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_RGB, width, height);
  Picture *rgb = picture_new (&desc);

  for (int i = 0; i < 3 * width * height; i++) {
    int c = i % 3, x = i / 3 % width, y = i / 3 / width, phase = has_color ? c : 0;

    picture_set (rgb, c, x, y, 128 + 90 * sin (2.1 * phase + (x + y * (phase - 1)) / 250.0));
  }
  return rgb;
}

static CuvImageDesc
with_colorimetry (CuvFormatId format, const CuvImageDesc *size, int choice)
{
  CuvImageDesc desc = cuv_image_desc (format, size->width, size->height);

  if (desc.format->model == CUV_MODEL_YUV) {
    desc.color.limited_range = choice % 2;
    if (choice / 2 % 2) {
      desc.color.kr = 0.2126f;
      desc.color.kb = 0.0722f;
    }
  }
  return desc;
}

/* Its 8-bit matrix from YUV to RGB is up to 6 levels off, and makes white 253. Between YUV and gray
 * formats it has shortcuts that copy samples, whatever the range and the matrix. */
static gboolean
videoconvert_may_stray (const CuvImageDesc *from, const CuvImageDesc *to)
{
  if (from->format->model == CUV_MODEL_RGB)
    return FALSE;
  if (to->format->model == CUV_MODEL_RGB)
    return from->format->model == CUV_MODEL_YUV;
  return from->color.limited_range != to->color.limited_range || from->color.kr != to->color.kr;
}

static double
levels_apart (const Picture *a, const Picture *b)
{
  return picture_max_difference (a, b) / (a->image.desc.format->sample == CUV_SAMPLE_U16 ? 257 : 1);
}

static void
test_matches_videoconvert (void)
{
  const int formats = CUV_FORMAT_GRAY32F;
  g_autoptr (GstHarness) ours = harness_new ("cuvupload ! cuvconvert ! cuvdownload");
  g_autoptr (GstHarness) theirs = harness_new ("videoconvert dither=none");

  for (int i = 0; i < 4 * formats * formats; i++) {
    int pair = i / 4;
    g_autoptr (Picture) rgb =
        smooth_scene (cuv_format_get (pair % formats)->model != CUV_MODEL_GRAY);
    CuvImageDesc from = with_colorimetry (pair % formats, &rgb->image.desc, i);
    CuvImageDesc to =
        with_colorimetry (pair / formats, &rgb->image.desc, i + pair + pair / formats);
    g_autoptr (Picture) in = scene_render (rgb, &from);

    gst_harness_set_sink_caps (ours, harness_caps (&to));
    gst_harness_set_sink_caps (theirs, harness_caps (&to));

    g_autoptr (Picture) got = harness_process (ours, in), other = harness_process (theirs, in);
    if (levels_apart (got, other) <= 2)
      continue;

    /* Rounding the input's YUV to 8 bits has moved its blue by up to 2 levels already. */
    g_autoptr (Picture) original = scene_render (rgb, &to);
    g_assert_true (videoconvert_may_stray (&from, &to));
    g_assert_cmpfloat (levels_apart (got, original), <=, 3);
    g_assert_cmpfloat (levels_apart (other, original), >, levels_apart (got, original));
  }
}

static GstBuffer *
convert_with_metas (const char *caps)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_I420, 40, 20);
  g_autoptr (Picture) picture = picture_new (&desc);
  g_autoptr (GstHarness) h = harness_new ("cuvupload ! cuvconvert");
  g_autoptr (GstBuffer) flow = gst_buffer_new ();
  g_autoptr (GstCaps) clock = gst_caps_new_empty_simple ("timestamp/x-test");
  GstBuffer *buffer = harness_buffer (picture);

  GST_BUFFER_PTS (buffer) = 7;
  cuv_buffer_set_flow (buffer, flow, NULL);
  gst_buffer_add_video_region_of_interest_meta (buffer, "face", 8, 4, 16, 12);
  gst_buffer_add_reference_timestamp_meta (buffer, clock, 9, 0);
  ask_for (h, caps);
  g_assert_cmpint (harness_push_buffer (h, &desc, buffer), ==, GST_FLOW_OK);
  return gst_harness_pull (h);
}

static void
test_metas (void)
{
  static const struct {
    const char *caps;
    guint region[4];
    gboolean keeps_flow;
  } cases[] = {
    { RAW "format=RGBA", { 8, 4, 16, 12 }, TRUE },
    { RAW "width=20, height=40", { 4, 8, 8, 24 } },
    { FLOAT "width=10", { 2, 1, 4, 3 } },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstBuffer) out = convert_with_metas (cases[i].caps);
    const GstVideoRegionOfInterestMeta *roi = gst_buffer_get_video_region_of_interest_meta (out);
    const guint region[4] = { roi->x, roi->y, roi->w, roi->h };

    g_assert_cmpmem (region, sizeof region, cases[i].region, sizeof region);
    g_assert_cmpuint (gst_buffer_get_n_meta (out, roi->meta.info->api), ==, 1);
    g_assert_cmpuint (gst_buffer_get_n_meta (out, GST_VIDEO_META_API_TYPE), ==, 1);
    g_assert_cmpint (cuv_buffer_get_flow (out) != NULL, ==, cases[i].keeps_flow);
    g_assert_cmpuint (gst_buffer_get_reference_timestamp_meta (out, NULL)->timestamp, ==, 9);
    g_assert_cmpuint (GST_BUFFER_PTS (out), ==, 7);
  }
}

/* Values far outside 0 to 1, as a depth map has. */
static void
test_float_from_appsrc (void)
{
  static const float pixels[2][4] = { { 1000, 2000, -1, -2 }, { 3000, 4000, -3, -4 } };
  static const float halved[2] = { 2500, -2.5f };
  g_autoptr (GstElement) pipeline = gst_object_ref_sink (gst_parse_launch (
      "appsrc name=src caps=video/x-cuv-float,format=GRAY32F,width=4,height=2,framerate=0/1 ! "
      "cuvupload ! cuvconvert ! cuvdownload ! video/x-cuv-float,width=2 ! appsink name=sink",
      NULL));
  g_autoptr (GstElement) src = gst_bin_get_by_name (GST_BIN (pipeline), "src");
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  GstBuffer *buffer = gst_buffer_new_allocate (NULL, sizeof pixels, NULL);

  gst_buffer_fill (buffer, 0, pixels, sizeof pixels);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  gst_app_src_push_buffer (GST_APP_SRC (src), buffer);

  g_autoptr (GstSample) sample =
      gst_app_sink_try_pull_sample (GST_APP_SINK (sink), 60 * GST_SECOND);
  g_assert_nonnull (sample);
  g_assert_cmpuint (gst_buffer_get_size (gst_sample_get_buffer (sample)), ==, sizeof halved);
  g_assert_cmpint (
      gst_buffer_memcmp (gst_sample_get_buffer (sample), 0, halved, sizeof halved), ==, 0);
  gst_element_set_state (pipeline, GST_STATE_NULL);
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  g_test_add_func ("/negotiation", test_negotiation);
  g_test_add_func ("/passthrough", test_passthrough);
  g_test_add_func ("/every-pair-of-formats", test_every_pair_of_formats);
  g_test_add_func ("/matches-videoconvert", test_matches_videoconvert);
  g_test_add_func ("/metas", test_metas);
  g_test_add_func ("/float-from-appsrc", test_float_from_appsrc);
  return g_test_run ();
}
