/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The formats and the fields that decoders give, against GStreamer's own description and
 * unpacking of each. */
#include <string.h>

#include "common/cuv/cuv-filter.h"
#include "tests/support/pipeline.h"

#define WIDTH 38
#define HEIGHT 22
#define COPY "cudadilate kernel-width=1 kernel-height=1"
#define TO_HOST " ! cuvdownload"

/* An old GStreamer lacks some. */
#define FOR_EACH_RAW_FORMAT(format) \
  for (const CuvFormat *format = cuv_format_get (0); format->id < CUV_FORMAT_FIRST_BAYER; \
       format++) \
    if (gst_video_format_from_string (format->name) != GST_VIDEO_FORMAT_UNKNOWN)

static void
test_the_table (void)
{
  g_autoptr (GstCaps) declared = gst_caps_from_string (CUV_PICTURE_CAPS);

  FOR_EACH_RAW_FORMAT (format)
  {
    const GstVideoFormatInfo *theirs =
        gst_video_format_get_info (gst_video_format_from_string (format->name));
    g_autoptr (GstCaps) caps =
        gst_caps_new_simple ("video/x-raw", "format", G_TYPE_STRING, format->name, NULL);

    g_assert_cmpint (gst_caps_can_intersect (caps, declared), ==, cuv_format_is_picture (format));
    g_assert_cmpint (format->n_planes, ==, theirs->n_planes);
    for (int c = 0; cuv_format_is_picture (format) && c < (int) theirs->n_components; c++) {
      const CuvComponent *ours = &format->components[c];

      g_assert_cmpint (ours->plane, ==, theirs->plane[c]);
      /* It gives the offset of P010's V in samples. */
      g_assert_cmpint (
          ours->offset, ==, theirs->poffset[c] * (theirs->poffset[c] == 1 ? format->sample : 1));
      g_assert_cmpint (ours->step, ==, theirs->pixel_stride[c]);
      g_assert_cmpint (ours->shift_x, ==, theirs->w_sub[c]);
      g_assert_cmpint (ours->shift_y, ==, theirs->h_sub[c]);
      g_assert_cmpint (cuv_format_bits (format, c), ==, theirs->depth[c]);
    }
  }
}

typedef struct {
  GstVideoInfo info;
  GstBuffer *buffer;
} Frame;

static void
frame_clear (Frame *frame)
{
  gst_buffer_unref (frame->buffer);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Frame, frame_clear)

/* Noise, as GStreamer packs it. */
static Frame
frame_new (const char *format, guint32 seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  guint16 line[4 * (WIDTH + 8)];
  GstVideoFrame mapped;
  Frame frame;

  gst_video_info_set_format (&frame.info, gst_video_format_from_string (format), WIDTH, HEIGHT);
  frame.info.fps_n = 30;
  frame.buffer = gst_buffer_new_wrapped (g_malloc0 (frame.info.size), frame.info.size);
  g_assert_true (gst_video_frame_map (&mapped, &frame.info, frame.buffer, GST_MAP_WRITE));
  for (int y = 0; y < HEIGHT; y++) {
    for (guint i = 0; i < G_N_ELEMENTS (line); i++)
      line[i] = (guint16) g_rand_int (random);
    frame.info.finfo->pack_func (frame.info.finfo, 0, line, 0, mapped.data, mapped.info.stride,
        GST_VIDEO_CHROMA_SITE_UNKNOWN, y, WIDTH);
  }
  for (int i = 0; GST_VIDEO_FORMAT_INFO_HAS_PALETTE (frame.info.finfo) && i < 256; i++)
    ((guint32 *) mapped.data[1])[i] = g_rand_int (random);
  gst_video_frame_unmap (&mapped);
  return frame;
}

static Frame
frame_process (GstHarness *h, const Frame *in)
{
  g_autoptr (GstCaps) caps = gst_video_info_to_caps ((GstVideoInfo *) &in->info);
  Frame out;

  gst_harness_set_src_caps (h, gst_caps_ref (caps));
  g_assert_cmpint (gst_harness_push (h, gst_buffer_ref (in->buffer)), ==, GST_FLOW_OK);
  out.buffer = gst_harness_pull (h);

  g_autoptr (GstCaps) given = gst_pad_get_current_caps (h->sinkpad);
  g_assert_true (gst_video_info_from_caps (&out.info, given));
  return out;
}

/* A, and then Y, U, V or R, G, B, for each pixel of row @y, in sixteen bits. */
static void
frame_row (const Frame *frame, int y, int row[4 * WIDTH])
{
  const GstVideoFormatInfo *format = frame->info.finfo;
  const gboolean is_deep = gst_video_format_get_info (format->unpack_format)->bits > 8;
  const gboolean is_yuv = GST_VIDEO_FORMAT_INFO_IS_YUV (format);
  const gboolean has_alpha = GST_VIDEO_FORMAT_INFO_HAS_ALPHA (format) || format->n_components == 4;
  guint16 line[4 * (WIDTH + 8)];
  GstVideoFrame mapped;

  g_assert_true (
      gst_video_frame_map (&mapped, (GstVideoInfo *) &frame->info, frame->buffer, GST_MAP_READ));
  format->unpack_func (format, 0, line, mapped.data, mapped.info.stride, 0, y, WIDTH);
  gst_video_frame_unmap (&mapped);

  for (int i = 0; i < 4 * WIDTH; i++)
    row[i] = is_deep ? line[i] : ((guint8 *) line)[i] * (is_yuv && i % 4 ? 256 : 257);
  for (int i = 0; !has_alpha && i < 4 * WIDTH; i += 4)
    row[i] = G_MAXUINT16;

  /* GStreamer leaves Y410's two bits of alpha short of opaque. */
  for (int i = 0; format->depth[3] == 2 && i < 4 * WIDTH; i += 4)
    row[i] = (row[i] >> 14) * 0x5555;
}

/* In sixteen bits. */
static int
frame_difference (const Frame *a, const Frame *b)
{
  int most = 0, first[4 * WIDTH], second[4 * WIDTH];

  for (int y = 0; y < HEIGHT; y++) {
    frame_row (a, y, first);
    frame_row (b, y, second);
    for (int i = 0; i < 4 * WIDTH; i++)
      most = MAX (most, ABS (first[i] - second[i]));
  }
  return most;
}

static void
test_packed_formats_keep_their_picture (void)
{
  g_autoptr (GstHarness) h = harness_new ("cuvupload" TO_HOST);

  FOR_EACH_RAW_FORMAT (format)
  {
    if (!format->unpacked)
      continue;

    g_auto (Frame) in = frame_new (format->name, format->id), out = frame_process (h, &in);
    const int bits = cuv_format_bits (format->unpacked, 0);
    const gboolean is_exact = bits == cuv_format_bits (format, 0) &&
        bits == cuv_format_bits (format, format->n_components - 1);
    const int difference = frame_difference (&in, &out);

    g_assert_cmpstr (GST_VIDEO_INFO_NAME (&out.info), ==, format->unpacked->name);

    /* GStreamer widens a sample by repeating its bits, which can be a level out. */
    if (difference > (is_exact ? 65535 >> bits : 3 * 65535 / ((1 << bits) - 1) / 2))
      g_error ("%s is off by %d in 65535", format->name, difference);
  }
}

static void
test_planar_formats_keep_every_bit (void)
{
  static const char *const lines[] = { "cuvupload", COPY, "cudawarp", "cudablur kernel-size=1",
    "cuvconvert video-direction=180 ! cuvconvert video-direction=180",
    "cudaflowtvl1 quality=fast ! cudastabilize lookahead=0 zoom=1" };

  for (guint i = 0; i < G_N_ELEMENTS (lines); i++) {
    FOR_EACH_RAW_FORMAT (format)
    {
      /* The size is no multiple of four, so that chroma of that pitch would move in a turn. */
      if (format->unpacked || cuv_format_is_common (format) ||
          (strstr (lines[i], "180") && format->components[1].shift_x > 1))
        continue;

      g_autoptr (GstHarness) h = harness_new ("%s" TO_HOST, lines[i]);
      g_auto (Frame) in = frame_new (format->name, i), out = frame_process (h, &in);

      g_assert_cmpstr (GST_VIDEO_INFO_NAME (&out.info), ==, format->name);
      if (frame_difference (&in, &out) != 0)
        g_error ("%s changes %s", lines[i], format->name);
    }
  }
}

static void
test_a_filter_converts_by_itself (void)
{
  static const char *const cases[][2] = { { "P010_10LE", "NV12" }, { "I420_10LE", "I420" },
    { "Y444", "Y42B" }, { "Y41B", "Y42B" }, { "v210", "Y42B" }, { "A420", "RGBA" },
    { "RGB8P", "RGBA" }, { "GBR_10LE", "RGB" }, { "GRAY16_BE", "GRAY16_LE" } };
  g_autoptr (GstHarness) alone = harness_new ("cudathreshold type=tozero" TO_HOST);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstHarness) told = harness_new (
        "cuvconvert ! video/x-raw,format=%s ! cudathreshold type=tozero" TO_HOST, cases[i][1]);
    g_auto (Frame) in = frame_new (cases[i][0], i);
    g_auto (Frame) out = frame_process (alone, &in), expected = frame_process (told, &in);

    g_assert_cmpint (GST_VIDEO_INFO_IS_YUV (&out.info), ==, GST_VIDEO_INFO_IS_YUV (&expected.info));
    g_assert_cmpint (frame_difference (&out, &expected), ==, 0);
  }
}

static void
test_every_filter_plays_them (void)
{
  static const char *const inputs[] = { "format=P010_10LE", "format=GBRA_10LE", "format=RGB8P",
    "format=Y41B,interlace-mode=interleaved", "format=v210,interlace-mode=interleaved" };

  for (int f = 0; pipeline_filters[f]; f++) {
    for (guint i = test_is_emulated () ? G_N_ELEMENTS (inputs) - 1 : 0; i < G_N_ELEMENTS (inputs);
         i++) {
      g_autoptr (GstElement) pipeline = pipeline_new (MOVING_SOURCE
          " num-buffers=3 ! video/x-raw,width=24,height=16,%s ! %s ! fakesink name=sink",
          inputs[i], pipeline_filters[f]);
      GPtrArray *frames = pipeline_keep (pipeline, "sink");

      pipeline_play (pipeline);
      g_assert_cmpuint (frames->len, >=, 2);
    }
  }
}

static void
test_common_formats_are_preferred (void)
{
  static const char *const cases[][2] = { { "cudadilate", NULL },
    { "video/x-raw,format=RGB ! cuvconvert ! video/x-raw,format={Y444,I420_10LE,I420}", "I420" },
    { "video/x-raw,format=P010_10LE ! cuvconvert ! video/x-raw,format={NV12,I420_10LE}",
        "I420_10LE" } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstElement) pipeline =
        pipeline_new ("videotestsrc num-buffers=1 ! %s ! fakesink name=sink", cases[i][0]);
    GPtrArray *frames = pipeline_keep (pipeline, "sink");
    CuvFrameInfo info;

    pipeline_play (pipeline);
    g_assert_true (cuv_frame_info_from_caps (&info, gst_sample_get_caps (frames->pdata[0]), NULL));
    if (cases[i][1])
      g_assert_cmpstr (info.desc.format->name, ==, cases[i][1]);
    else
      g_assert_true (cuv_format_is_common (info.desc.format));
  }
}

static Picture *
deinterlaced (const Picture *in, int kept)
{
  Picture *out = picture_new (&in->image.desc);

  for (int c = 0; c < in->image.desc.format->n_components; c++) {
    const CuvChannel size = cuv_image_channel (&in->image, c);

    for (int i = 0; i < size.width * size.height; i++) {
      const int x = i % size.width, y = i / size.width;
      const double above = picture_get (in, c, x, y > 0 ? y - 1 : 1),
                   own = picture_get (in, c, x, y);
      const double below = picture_get (in, c, x, y + 1 < size.height ? y + 1 : y - 1);
      const double median =
          above + own + below - MAX (above, MAX (own, below)) - MIN (above, MIN (own, below));

      picture_set (out, c, x, y, y % 2 == kept ? own : median);
    }
  }
  return out;
}

static void
test_fields (void)
{
  static const CuvFormatId formats[] = { CUV_FORMAT_I420, CUV_FORMAT_UYVY, CUV_FORMAT_RGB,
    CUV_FORMAT_P010_10LE };
  static const struct {
    const char *mode, *order;
    guint flags;
    int kept; /* -1 for both fields */
  } cases[] = {
    { "interleaved", NULL, GST_VIDEO_BUFFER_FLAG_TFF, 0 },
    { "interleaved", NULL, 0, 1 },
    { "interleaved", "top-field-first", 0, 0 },
    { "mixed", NULL, 0, -1 },
    { "mixed", NULL, GST_VIDEO_BUFFER_FLAG_INTERLACED | GST_VIDEO_BUFFER_FLAG_TFF, 0 },
    { "mixed", NULL, 0, -1 },
  };

  /* One writes a new frame, one passes its input on, and one has nothing else to do. */
  static const char *const lines[] = { COPY, "cudaflowtvl1 quality=fast", "cuvconvert" };

  for (guint n = 0; n < G_N_ELEMENTS (formats) * G_N_ELEMENTS (lines); n++) {
    const char *line = lines[n % G_N_ELEMENTS (lines)];
    const CuvImageDesc desc = cuv_image_desc (formats[n / G_N_ELEMENTS (lines)], 37, 24);
    g_autoptr (GstHarness) h = harness_new ("%s", line);

    for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
      g_autoptr (Picture) in = picture_new_random (&desc, i);
      g_autoptr (Picture) expected = cases[i].kept < 0 ? NULL : deinterlaced (in, cases[i].kept);
      GstBuffer *buffer = harness_buffer (in);
      GstCaps *caps = harness_caps (&desc);

      gst_caps_set_simple (caps, "interlace-mode", G_TYPE_STRING, cases[i].mode, NULL);
      if (cases[i].order)
        gst_caps_set_simple (caps, "field-order", G_TYPE_STRING, cases[i].order, NULL);
      gst_harness_set_src_caps (h, caps);
      GST_BUFFER_FLAG_SET (buffer, cases[i].flags);
      GST_BUFFER_PTS (buffer) = i * GST_SECOND;
      gst_buffer_add_video_region_of_interest_meta (buffer, "face", 1, 2, 3, 4);

      g_autoptr (GstBuffer) output = gst_harness_push_and_pull (h, buffer);
      const CuvFrameInfo info = harness_output_info (h);
      g_autoptr (Picture) out = harness_picture (output, &info);

      g_assert_cmpfloat (picture_max_difference (out, expected ?: in), ==, 0);
      g_assert_cmpint (info.interlace_mode, !=, GST_VIDEO_INTERLACE_MODE_INTERLEAVED);
      g_assert_false (GST_BUFFER_FLAG_IS_SET (output, GST_VIDEO_BUFFER_FLAG_INTERLACED));
      g_assert_cmpuint (GST_BUFFER_PTS (output), ==, i * GST_SECOND);
      g_assert_nonnull (gst_buffer_get_video_region_of_interest_meta (output));
    }
  }
}

static void
test_a_crop_meta_is_kept_for_its_reader (void)
{
  g_autoptr (GstHarness) h = harness_new ("cuvconvert"), plain = harness_new ("cuvconvert");
  g_autoptr (GstHarness) upload = harness_new ("cuvupload" TO_HOST);
  g_auto (Frame) packed = frame_new ("ARGB", 1), unpacked = frame_process (upload, &packed);
  Frame *const frames[] = { &packed, &unpacked };

  for (int i = 0; i < 2; i++) {
    frames[i]->buffer = gst_buffer_make_writable (frames[i]->buffer);

    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (frames[i]->buffer);
    crop->x = crop->y = 3;
    crop->width = crop->height = 9;
  }

  g_auto (Frame) out = frame_process (h, &packed), expected = frame_process (plain, &unpacked);
  g_assert_cmpint (frame_difference (&out, &expected), ==, 0);
  g_assert_cmpint (frame_difference (&out, &unpacked), >, 0);
}

/* All three steps: unpacking, deinterlacing and converting. */
static void
test_no_allocation_while_streaming (void)
{
  g_autoptr (GstHarness) h = harness_new ("cudathreshold");
  g_auto (Frame) in = frame_new ("v210", 1);
  guint64 allocations[2];

  in.info.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
  for (int i = 0; i < 40; i++) {
    g_auto (Frame) out G_GNUC_UNUSED = frame_process (h, &in);
    g_autoptr (GstElement) filter = gst_harness_find_element (h, "cudathreshold");
    g_autoptr (GstStructure) stats = NULL;

    g_object_get (filter, "stats", &stats, NULL);
    g_assert_true (gst_structure_get_uint64 (stats, "allocations", &allocations[i >= 10]));
  }
  g_assert_cmpuint (allocations[1], ==, allocations[0]);
}

int
main (int argc, char **argv)
{
  pipeline_tests_init (&argc, &argv);
  g_test_add_func ("/the-table", test_the_table);
  g_test_add_func ("/packed-formats-keep-their-picture", test_packed_formats_keep_their_picture);
  g_test_add_func ("/planar-formats-keep-every-bit", test_planar_formats_keep_every_bit);
  g_test_add_func ("/a-filter-converts-by-itself", test_a_filter_converts_by_itself);
  g_test_add_func ("/every-filter-plays-them", test_every_filter_plays_them);
  g_test_add_func ("/common-formats-are-preferred", test_common_formats_are_preferred);
  g_test_add_func ("/fields", test_fields);
  g_test_add_func ("/a-crop-meta-is-kept-for-its-reader", test_a_crop_meta_is_kept_for_its_reader);
  g_test_add_func ("/no-allocation-while-streaming", test_no_allocation_while_streaming);
  return pipeline_tests_run ();
}
