/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* v4l2src on vivid, the kernel's test driver. with-vivid.sh provides the devices. */
#include <dlfcn.h>
#include <fcntl.h>
#include <gst/app/gstappsink.h>
#include <linux/videodev2.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "common/memory/allocator.h"
#include "common/memory/flow-meta.h"
#include "common/memory/queue.h"
#include "tests/support/camera.h"

#define CAMERA "/dev/video0"
#define MULTIPLANAR_CAMERA "/dev/video1"
#define FIRST_SPARE_CAMERA 2
#define WIDTH 320
#define HEIGHT 180
#define PADDED_STRIDE 768
#define FRAMES 14 /* so that each of the driver's buffers comes more than once */
#define TIMEOUT (60 * GST_SECOND)

#define SINK "appsink name=sink sync=false async=false max-buffers=2 enable-last-sample=false"

static gint pads_rows;

/* vivid takes any stride that it is asked for. Asking behind v4l2src's back makes it a driver that
 * pads its rows. */
int
ioctl (int fd, unsigned long request, ...)
{
  int (*next) (int, unsigned long, ...) = dlsym (RTLD_NEXT, "ioctl");
  va_list args;

  va_start (args, request);
  struct v4l2_format *format = va_arg (args, void *);
  va_end (args);

  if (g_atomic_int_get (&pads_rows) && (guint32) request == VIDIOC_S_FMT)
    format->fmt.pix.bytesperline = PADDED_STRIDE;
  return next (fd, request, format);
}

static void
set_control (const char *device, const char *name, int value)
{
  struct v4l2_queryctrl query = { .id = V4L2_CTRL_FLAG_NEXT_CTRL };
  int fd = open (device, O_RDWR | O_CLOEXEC);

  while (ioctl (fd, VIDIOC_QUERYCTRL, &query) == 0 && strcmp ((char *) query.name, name) != 0)
    query.id |= V4L2_CTRL_FLAG_NEXT_CTRL;
  g_assert_cmpstr ((char *) query.name, ==, name);
  g_assert_cmpint (ioctl (fd, VIDIOC_S_CTRL, &(struct v4l2_control){ query.id, value }), ==, 0);
  close (fd);
}

typedef struct {
  GstElement *pipeline, *source, *filter, *upload, *sink;
  GAsyncQueue *captured; /* of Picture: each frame as the CPU saw it on the way in */
  gint frames, frames_in_our_pool;
} Camera;

static GstPadProbeReturn
on_capture (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Camera *self = data;
  /* Or a map would replace separate planes with one copy of them. */
  g_autoptr (GstBuffer) buffer = gst_buffer_ref (probe->data);

  if (self->captured) {
    g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
    CuvFrameInfo info;
    CuvLayout layout;

    g_assert_true (cuv_frame_info_from_caps (&info, caps, NULL));
    g_assert_true (cuv_frame_layout (&info, buffer, &layout, NULL));
    g_assert_cmpint (layout.pitches[0] == PADDED_STRIDE, ==, g_atomic_int_get (&pads_rows));
    g_async_queue_push (self->captured, harness_picture (buffer, &info));
  }
  if (cuv_memory_block (gst_buffer_peek_memory (buffer, 0)) &&
      g_str_equal (G_OBJECT_TYPE_NAME (buffer->pool), "CuvPinnedPool"))
    g_atomic_int_inc (&self->frames_in_our_pool);
  g_atomic_int_inc (&self->frames);
  return GST_PAD_PROBE_OK;
}

static GstElement *
child (Camera *self, const char *name)
{
  g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (self->pipeline), name);

  return element;
}

static Camera *
camera_new (const char *device, const char *mode, const char *rest)
{
  g_autofree char *line =
      g_strdup_printf ("v4l2src name=source device=%s io-mode=%s ! "
                       "capsfilter name=filter ! cuvupload name=upload %s ! " SINK,
          device, mode, rest);
  g_autoptr (GError) error = NULL;
  Camera *self = g_new0 (Camera, 1);

  self->pipeline = gst_object_ref_sink (gst_parse_launch (line, &error));
  g_assert_no_error (error);
  self->source = child (self, "source");
  self->filter = child (self, "filter");
  self->upload = child (self, "upload");
  self->sink = child (self, "sink");
  gst_pad_add_probe (
      self->upload->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER, on_capture, self, NULL);
  return self;
}

static void
camera_free (Camera *self)
{
  gst_element_set_state (self->pipeline, GST_STATE_NULL);
  gst_object_unref (self->pipeline);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Camera, camera_free)

static void
set_format (Camera *self, const char *name)
{
  const CuvFormat *format = cuv_format_from_name (name);
  g_autoptr (GstCaps) caps = gst_caps_new_simple (cuv_format_media_type (format), "format",
      G_TYPE_STRING, name, "width", G_TYPE_INT, WIDTH, "height", G_TYPE_INT, HEIGHT, "framerate",
      GST_TYPE_FRACTION, 60, 1, NULL);

  /* Or vivid keeps the video range of the last YUV format, which no sensor has. */
  if (format->model == CUV_MODEL_BAYER && GST_CHECK_VERSION (1, 24, 0))
    gst_caps_set_simple (caps, "colorimetry", G_TYPE_STRING, "sRGB", NULL);
  g_object_set (self->filter, "caps", caps, NULL);
}

static void
start (Camera *self, const char *format)
{
  set_format (self, format);
  gst_element_set_state (self->pipeline, GST_STATE_PLAYING);
}

static char *
pop_message (Camera *self, GstMessageType type, GstClockTime timeout)
{
  g_autoptr (GstMessage) message =
      gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (self->pipeline), timeout, type);
  g_autoptr (GError) error = NULL;

  if (!message)
    return NULL;
  (type == GST_MESSAGE_ERROR ? gst_message_parse_error : gst_message_parse_warning) (
      message, &error, NULL);
  return g_strdup (error->message);
}

static GstSample *
pull (Camera *self)
{
  GstSample *sample = gst_app_sink_try_pull_sample (GST_APP_SINK (self->sink), TIMEOUT);

  if (!sample)
    g_error ("no frame came: %s", pop_message (self, GST_MESSAGE_ERROR, 0));
  return sample;
}

static void
skip_frames (Camera *self, int count)
{
  while (count-- > 0)
    gst_sample_unref (pull (self));
}

static void
assert_bars (GstSample *sample)
{
  g_autoptr (GstHarness) h =
      harness_new ("cuvconvert ! video/x-raw(" CUV_CAPS_FEATURE "),format=RGBA ! identity");
  GstCaps *caps = gst_caps_copy (gst_sample_get_caps (sample));
  CuvFrameInfo info;

  cuv_frame_info_from_caps (&info, caps, NULL);
  /* vivid's gray is full range, whatever it says. */
  if (info.desc.format->model == CUV_MODEL_GRAY)
    gst_structure_remove_field (gst_caps_get_structure (caps, 0), "colorimetry");
  gst_harness_set_src_caps (h, caps);
  g_assert_cmpint (
      gst_harness_push (h, gst_buffer_ref (gst_sample_get_buffer (sample))), ==, GST_FLOW_OK);

  g_autoptr (Picture) rgba = harness_pull (h);
  camera_assert_bars (rgba, info.desc.format->model == CUV_MODEL_GRAY, 3);
}

static Picture *
read_as_kernels_do (CuvQueue *queue, GstSample *sample)
{
  CuvFrameInfo info;
  CuvImage image;

  g_assert_true (cuv_frame_info_from_caps (&info, gst_sample_get_caps (sample), NULL));
  g_assert_true (cuv_queue_read (queue, gst_sample_get_buffer (sample), &info, &image, NULL));

  Picture *picture = picture_download (cuv_queue_stream (queue), &image);
  g_assert_true (cuv_queue_submit (queue, NULL));
  return picture;
}

/* vivid prints a counter in each frame, so a stale or overwritten buffer would show. */
static gsize
check_frames (Camera *self)
{
  g_autoptr (CuvQueue) queue = cuv_queue_new (test_device (), NULL, NULL);
  g_autoptr (Picture) previous = NULL;
  int changes = 0;

  for (int i = 0; i < FRAMES; i++) {
    g_autoptr (GstSample) sample = pull (self);
    g_autoptr (Picture) in = g_async_queue_pop (self->captured);
    g_autoptr (Picture) out = read_as_kernels_do (queue, sample);

    g_assert_cmpmem (in->image.planes[0].data, in->size, out->image.planes[0].data, out->size);
    changes += previous &&
        memcmp (in->image.planes[0].data, previous->image.planes[0].data, in->size) != 0;
    g_clear_pointer (&previous, picture_free);
    previous = g_steal_pointer (&in);
    if (i == FRAMES - 1)
      assert_bars (sample);
  }
  g_assert_cmpint (changes, >, FRAMES / 2);
  return previous->size;
}

static void
check_format (const char *device, const char *mode, const char *format)
{
  g_autoptr (Camera) self = camera_new (device, mode, "");
  g_autoptr (GAsyncQueue) captured = g_async_queue_new_full ((GDestroyNotify) picture_free);
  gboolean is_userptr = g_str_equal (mode, "userptr");

  g_test_message ("%s", format);
  self->captured = captured;
  start (self, format);

  gsize bytes = check_frames (self);
  gst_element_set_state (self->pipeline, GST_STATE_NULL);

  /* Beyond the one copy of each frame to the device, or none. */
  guint64 frames = camera_stat (self->pipeline, "upload", CUV_COUNTER_FRAMES);
  guint64 copies = (camera_bytes_copied (self->pipeline, "upload") + bytes - 1) / bytes;
  g_assert_cmpint (self->frames_in_our_pool, ==, is_userptr ? self->frames : 0);
  if (is_userptr && cuv_device_info (test_device ())->integrated)
    g_assert_cmpuint (copies, ==, 0);
  else if (is_userptr)
    g_assert_cmpuint (copies, <=, frames);
  else if (camera_device_registers ())
    g_assert_cmpuint (copies, <=, frames + FRAMES / 2);
  else
    g_assert_cmpuint (copies, >, frames + FRAMES / 2);
}

static void
check_formats (const char *device, const char *mode, const char *formats)
{
  g_auto (GStrv) names = g_strsplit (formats, " ", 0);

  for (char **name = names; *name; name++)
    check_format (device, mode, *name);
}

static void
test_formats (gconstpointer mode)
{
  check_formats (CAMERA, mode, "YUY2 UYVY NV12 GRAY8 GRAY16_LE I420 Y42B bggr gbrg grbg rggb");
  if (GST_CHECK_VERSION (1, 24, 0))
    check_formats (CAMERA, mode, "bggr10le gbrg12le rggb16le");
}

static void
test_one_format (gconstpointer mode)
{
  check_formats (CAMERA, mode, "YUY2");
}

/* Each plane is a buffer of the driver's. */
static void
test_multiplanar (gconstpointer mode)
{
  check_formats (MULTIPLANAR_CAMERA, mode, "NV12");
}

static void
test_padded_rows (gconstpointer mode)
{
  g_atomic_int_set (&pads_rows, TRUE);
  check_formats (
      CAMERA, mode, g_str_equal (mode, "userptr") ? "rggb" : "YUY2 UYVY NV12 GRAY8 GRAY16_LE rggb");
  g_atomic_int_set (&pads_rows, FALSE);
}

/* Frames that are on their way may still come, but then an error must, and it must be able to stop.
 */
static void
assert_fails (Camera *self)
{
  gst_app_sink_set_drop (GST_APP_SINK (self->sink), TRUE);

  g_autofree char *error = pop_message (self, GST_MESSAGE_ERROR, TIMEOUT);
  g_assert_nonnull (error);
  g_test_message ("%s", error);
  g_assert_cmpint (
      gst_element_set_state (self->pipeline, GST_STATE_NULL), ==, GST_STATE_CHANGE_SUCCESS);
}

static void
test_padded_userptr_is_explained (void)
{
  g_autoptr (Camera) self = camera_new (CAMERA, "userptr", "");

  g_atomic_int_set (&pads_rows, TRUE);
  start (self, "YUY2");

  g_autofree char *warning = pop_message (self, GST_MESSAGE_WARNING, TIMEOUT);
  g_assert_true (warning && g_pattern_match_simple ("*pads*io-mode*mmap*", warning));
  assert_fails (self);
  g_atomic_int_set (&pads_rows, FALSE);
}

/* The driver cannot change its format until it has all its buffers back. */
static void
test_format_change (gconstpointer mode)
{
  g_autoptr (Camera) self = camera_new (CAMERA, mode, "");

  start (self, "YUY2");
  skip_frames (self, FRAMES);
  set_format (self, "NV12");

  for (int seen = 0; seen < FRAMES;) {
    g_autoptr (GstSample) sample = pull (self);
    CuvFrameInfo info;

    cuv_frame_info_from_caps (&info, gst_sample_get_caps (sample), NULL);
    if (info.desc.format->id == CUV_FORMAT_NV12 && ++seen == FRAMES)
      assert_bars (sample);
  }
}

static void
test_damaged_frame (gconstpointer mode)
{
  g_autoptr (Camera) self = camera_new (CAMERA, mode, "");
  gboolean is_flagged = FALSE;

  start (self, "YUY2");
  skip_frames (self, 2);
  set_control (CAMERA, "Inject V4L2_BUF_FLAG_ERROR", 1);

  for (int i = 0; i < FRAMES; i++) {
    g_autoptr (GstSample) sample = pull (self);

    is_flagged |=
        GST_BUFFER_FLAG_IS_SET (gst_sample_get_buffer (sample), GST_BUFFER_FLAG_CORRUPTED);
    if (i == FRAMES - 1)
      assert_bars (sample);
  }
  g_assert_true (is_flagged);
}

static void
check_failure (const char *device, const char *mode, const char *control)
{
  g_autoptr (Camera) self = camera_new (device, mode, "");

  start (self, "YUY2");
  skip_frames (self, FRAMES);
  set_control (device, control, 1);
  assert_fails (self);
}

/* v4l2src leaves an unplugged device open, so vivid never brings it back: each test uses one up. */
static void
test_failures (gconstpointer mode)
{
  static int spare = FIRST_SPARE_CAMERA;
  g_autofree char *device = g_strdup_printf ("/dev/video%d", spare++);

  check_failure (device, mode, "Inject Fatal Streaming Error");
  check_failure (device, mode, "Disconnect");
}

static void
test_refusal_to_start (void)
{
  g_autoptr (Camera) self = camera_new (CAMERA, "userptr", "");

  set_control (CAMERA, "Inject VIDIOC_STREAMON Error", 1);
  start (self, "YUY2");
  assert_fails (self);
}

/* With the flow stuck, the driver gets its buffers back, and the next flow ends at a new frame. */
static void
test_overload (gconstpointer mode)
{
  g_autoptr (Camera) self = camera_new (CAMERA, mode,
      "memory=mapped ! cudaflowtvl1 name=flow downscale=8 warps=1 iterations=1 ! "
      "cudaflowview ! identity sleep-time=10000" /* a burst of frames would not be dropped */);
  g_autoptr (GstQuery) latency = gst_query_new_latency ();
  GstClockTime least;
  gboolean live;

  g_object_set (self->sink, "drop", TRUE, "max-buffers", 1, NULL);
  start (self, "GRAY8");
  skip_frames (self, 2);

  g_assert_true (gst_pad_peer_query (self->sink->sinkpads->data, latency));
  gst_query_parse_latency (latency, &live, &least, NULL);
  g_assert_true (live);
  g_assert_cmpuint (least, ==, GST_SECOND / 60);

  TestGate *gate = camera_hold (self->pipeline, "flow");
  guint64 before = camera_stat (self->pipeline, "flow", CUV_COUNTER_FRAMES);
  guint64 taken = before, last;

  /* Each flow that was ahead of the gate lets one more frame in, however late it ends. */
  do {
    int until = g_atomic_int_get (&self->frames) + 3 * FRAMES;

    while (g_atomic_int_get (&self->frames) < until)
      g_usleep (1000);
    last = taken;
    taken = camera_stat (self->pipeline, "flow", CUV_COUNTER_FRAMES);
    g_assert_cmpuint (taken, <=, before + 4);
  } while (taken != last);
  g_object_set (self->sink, "drop", FALSE, NULL);
  test_gate_open (gate);

  GstClockTime longest = 0;
  for (int i = 0; i < 3; i++) {
    g_autoptr (GstSample) sample = pull (self);
    const CuvFlowMeta *flow = cuv_buffer_get_flow (gst_sample_get_buffer (sample));

    longest = MAX (longest, flow->pts - flow->previous_pts);
  }
  g_assert_cmpuint (longest, >, 2 * FRAMES * least);
}

static void
add (const char *name, const char *modes, GTestDataFunc test)
{
  g_auto (GStrv) names = g_strsplit (modes, " ", 0);

  for (char **mode = names; *mode; mode++) {
    g_autofree char *path = g_strdup_printf ("/%s/%s", name, *mode);

    g_test_add_data_func (path, g_intern_string (*mode), test);
  }
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  for (int i = 0; i < 2; i++) {
    set_control (i ? MULTIPLANAR_CAMERA : CAMERA, "Test Pattern", 1); /* 100% colour bars */
    set_control (i ? MULTIPLANAR_CAMERA : CAMERA, "OSD Text Mode", 1); /* only the counter */
  }

  add ("format-change", "userptr dmabuf", test_format_change);
  if (test_is_emulated ()) {
    add ("formats", "userptr mmap dmabuf", test_one_format);
    return g_test_run ();
  }

  add ("formats", "userptr mmap dmabuf", test_formats);
  add ("formats", "auto", test_one_format); /* it is one of the last two */
  add ("multiplanar", "mmap dmabuf", test_multiplanar);
  add ("padded-rows", "userptr mmap dmabuf", test_padded_rows);
  add ("damaged-frame", "userptr mmap", test_damaged_frame);
  add ("failures", "userptr mmap dmabuf", test_failures);
  add ("overload", "userptr mmap", test_overload);

  /* Last, because v4l2src keeps the device open after failing to start. */
  g_test_add_func ("/no-start/padded-userptr", test_padded_userptr_is_explained);
  g_test_add_func ("/no-start/refused", test_refusal_to_start);
  return g_test_run ();
}
