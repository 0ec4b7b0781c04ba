/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-cudaglsink
 *
 * Shows video in a window. The GPU writes each frame into an OpenGL texture, which glimagesink
 * draws. Implements #GstVideoOverlay and #GstNavigation.
 *
 * |[
 * gst-launch-1.0 videotestsrc ! cudadilate ! cudaglsink
 * ]|
 */
#include <gst/video/navigation.h>
#include <gst/video/videooverlay.h>

#include "common/element/context.h"
#include "gst/display/offscreen.h"
#include "gst/elements.h"

#define WINDOW_SYSTEMS \
  (GST_GL_DISPLAY_TYPE_X11 | GST_GL_DISPLAY_TYPE_WAYLAND | GST_GL_DISPLAY_TYPE_GBM)

/* Never: by then a frame's work has been done. QoS has upstream skip frames before they cost any.
 */
#define DEFAULT_MAX_LATENESS ((gint64) -1)

struct _CuvGLSink {
  GstBin parent;

  GstElement *upload;
  GstElement *sink; /* NULL if glimagesink is not installed */
  gboolean found_no_display;
};

static void cuv_gl_sink_overlay_init (GstVideoOverlayInterface *iface);
static void cuv_gl_sink_navigation_init (GstNavigationInterface *iface);

GST_DEBUG_CATEGORY_STATIC (element_debug);

/* clang-format off */
G_DEFINE_TYPE_WITH_CODE (CuvGLSink, cuv_gl_sink, GST_TYPE_BIN,
    G_IMPLEMENT_INTERFACE (GST_TYPE_VIDEO_OVERLAY, cuv_gl_sink_overlay_init)
    G_IMPLEMENT_INTERFACE (GST_TYPE_NAVIGATION, cuv_gl_sink_navigation_init)
    GST_DEBUG_CATEGORY_INIT (element_debug, "cuvglsink", 0, "CuvGLSink element"))
/* clang-format on */

static GstVideoOverlay *
inner_overlay (GstVideoOverlay *overlay)
{
  return GST_VIDEO_OVERLAY (CUV_GL_SINK (overlay)->sink);
}

static void
cuv_gl_sink_set_window_handle (GstVideoOverlay *overlay, guintptr handle)
{
  if (inner_overlay (overlay))
    gst_video_overlay_set_window_handle (inner_overlay (overlay), handle);
}

static void
cuv_gl_sink_set_render_rectangle (GstVideoOverlay *overlay, int x, int y, int width, int height)
{
  if (inner_overlay (overlay))
    gst_video_overlay_set_render_rectangle (inner_overlay (overlay), x, y, width, height);
}

static void
cuv_gl_sink_handle_events (GstVideoOverlay *overlay, gboolean handle)
{
  if (inner_overlay (overlay))
    gst_video_overlay_handle_events (inner_overlay (overlay), handle);
}

static void
cuv_gl_sink_expose (GstVideoOverlay *overlay)
{
  if (inner_overlay (overlay))
    gst_video_overlay_expose (inner_overlay (overlay));
}

static void
cuv_gl_sink_overlay_init (GstVideoOverlayInterface *iface)
{
  iface->set_window_handle = cuv_gl_sink_set_window_handle;
  iface->set_render_rectangle = cuv_gl_sink_set_render_rectangle;
  iface->handle_events = cuv_gl_sink_handle_events;
  iface->expose = cuv_gl_sink_expose;
}

static void
cuv_gl_sink_send_navigation (GstNavigation *navigation, GstStructure *structure)
{
  GstElement *sink = CUV_GL_SINK (navigation)->sink;

  if (sink)
    gst_navigation_send_event (GST_NAVIGATION (sink), structure);
  else
    gst_structure_free (structure);
}

static void
cuv_gl_sink_navigation_init (GstNavigationInterface *iface)
{
  iface->send_event = cuv_gl_sink_send_navigation;
}

/* Given no display by the application and finding no window system, GStreamer settles for one that
 * shows nothing, and announces it. GST_GL_WINDOW says that the user wants that. */
static gboolean
announces_no_display (GstMessage *message)
{
  g_autoptr (GstContext) context = NULL;
  GstGLDisplay *display = NULL;

  if (GST_MESSAGE_TYPE (message) != GST_MESSAGE_HAVE_CONTEXT || g_getenv ("GST_GL_WINDOW"))
    return FALSE;

  gst_message_parse_have_context (message, &context);
  if (!gst_context_has_context_type (context, GST_GL_DISPLAY_CONTEXT_TYPE) ||
      !gst_context_get_gl_display (context, &display) || !display)
    return FALSE;

  GstGLDisplayType type = gst_gl_display_get_handle_type (display);
  GST_DEBUG_OBJECT (message->src, "the display is %" GST_PTR_FORMAT, display);
  gst_object_unref (display);
  return type == GST_GL_DISPLAY_TYPE_ANY || !(type & WINDOW_SYSTEMS);
}

/* Reported from here so that it comes before glimagesink's own, less helpful, error. */
static void
cuv_gl_sink_handle_message (GstBin *bin, GstMessage *message)
{
  if (announces_no_display (message)) {
    const char *display = g_getenv ("DISPLAY");

    CUV_GL_SINK (bin)->found_no_display = TRUE;
    GST_ELEMENT_ERROR (bin, RESOURCE, NOT_FOUND,
        ("There is no display to open a window on (DISPLAY is %s). Set DISPLAY or WAYLAND_DISPLAY "
         "to a running one, or end the pipeline with an encoder. "
         "GST_GL_PLATFORM=egl GST_GL_WINDOW=egl-device renders without a window.",
            display ? display : "unset"),
        ("OpenGL found no X11, Wayland or GBM display"));
  }
  GST_BIN_CLASS (cuv_gl_sink_parent_class)->handle_message (bin, message);
}

static GstStateChangeReturn
cuv_gl_sink_change_state (GstElement *element, GstStateChange transition)
{
  GstElementClass *parent_class = GST_ELEMENT_CLASS (cuv_gl_sink_parent_class);
  CuvGLSink *self = CUV_GL_SINK (element);

  if (transition != GST_STATE_CHANGE_NULL_TO_READY)
    return parent_class->change_state (element, transition);

  if (!self->sink) {
    GST_ELEMENT_ERROR (self, CORE, MISSING_PLUGIN,
        ("cudaglsink needs glimagesink. Install GStreamer's OpenGL plugin (gstreamer1.0-gl)."),
        (NULL));
    return GST_STATE_CHANGE_FAILURE;
  }

  self->found_no_display = FALSE;
  GstStateChangeReturn ret = parent_class->change_state (element, transition);
  if (ret == GST_STATE_CHANGE_FAILURE || !self->found_no_display)
    return ret;

  parent_class->change_state (element, GST_STATE_CHANGE_READY_TO_NULL);
  return GST_STATE_CHANGE_FAILURE;
}

static GObject *
property_owner (GObject *object, guint id)
{
  CuvGLSink *self = CUV_GL_SINK (object);

  return G_OBJECT (id < CUV_PROP_AFTER_CONTEXT ? self->upload : self->sink);
}

static void
cuv_gl_sink_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  if (property_owner (object, id))
    g_object_set_property (property_owner (object, id), pspec->name, value);
}

static void
cuv_gl_sink_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (property_owner (object, id))
    g_object_get_property (property_owner (object, id), pspec->name, value);
  else
    g_param_value_set_default (pspec, value);
}

static void
cuv_gl_sink_class_init (CuvGLSinkClass *klass)
{
  /* The names are those of video-direction, and the numbers are glimagesink's too. */
  static const GEnumValue rotations[] = {
    { GST_VIDEO_ORIENTATION_IDENTITY, "As it comes", "identity" },
    { GST_VIDEO_ORIENTATION_90R, "A quarter turn clockwise", "90r" },
    { GST_VIDEO_ORIENTATION_180, "A half turn", "180" },
    { GST_VIDEO_ORIENTATION_90L, "A quarter turn anticlockwise", "90l" },
    { GST_VIDEO_ORIENTATION_HORIZ, "Left and right change places", "horiz" },
    { GST_VIDEO_ORIENTATION_VERT, "Top and bottom change places", "vert" },
    { GST_VIDEO_ORIENTATION_UL_LR, "Flipped about the diagonal from the top left", "ul-lr" },
    { GST_VIDEO_ORIENTATION_UR_LL, "Flipped about the diagonal from the top right", "ur-ll" },
    { GST_VIDEO_ORIENTATION_AUTO, "As the stream's image-orientation tag says", "auto" },
    { 0 },
  };
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;
  GParamSpec *sink_properties[] = {
    g_param_spec_boolean (
        "sync", "Sync", "Show frames on the clock, rather than as fast as possible", TRUE, flags),
    g_param_spec_boolean ("async", "Async", "Wait for a frame on the way to PAUSED", TRUE, flags),
    g_param_spec_boolean ("qos", "QoS", "Tell upstream when frames are late", TRUE, flags),
    g_param_spec_int64 ("max-lateness", "Maximum lateness",
        "Drop frames that are this many nanoseconds late (-1 = never)", -1, G_MAXINT64,
        DEFAULT_MAX_LATENESS, flags),
    g_param_spec_int64 ("ts-offset", "Timestamp offset", "Show frames this many nanoseconds later",
        G_MININT64, G_MAXINT64, 0, flags),
    g_param_spec_boolean ("force-aspect-ratio", "Force aspect ratio",
        "Add black bars rather than stretch the picture", TRUE, flags),
    g_param_spec_boolean ("handle-events", "Handle events",
        "Handle the window's events, and send navigation events upstream", TRUE, flags),
    g_param_spec_enum ("rotate-method", "Rotate method", "How to turn or flip the picture",
        g_enum_register_static ("CuvRotateMethod", rotations), GST_VIDEO_ORIENTATION_IDENTITY,
        flags | GST_PARAM_MUTABLE_PLAYING),
  };
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  object_class->set_property = cuv_gl_sink_set_property;
  object_class->get_property = cuv_gl_sink_get_property;
  cuv_element_context_install_properties (object_class);
  for (guint i = 0; i < G_N_ELEMENTS (sink_properties); i++)
    g_object_class_install_property (object_class, CUV_PROP_AFTER_CONTEXT + i, sink_properties[i]);

  gst_element_class_set_static_metadata (element_class, "CUDA OpenGL video sink",
      "Sink/Video/Hardware", "Shows video straight from the GPU", CUV_AUTHOR);
  gst_element_class_add_pad_template (element_class,
      gst_element_class_get_pad_template (g_type_class_ref (cuv_gl_upload_get_type ()), "sink"));

  element_class->change_state = cuv_gl_sink_change_state;
  GST_BIN_CLASS (klass)->handle_message = cuv_gl_sink_handle_message;
}

static void
cuv_gl_sink_init (CuvGLSink *self)
{
  self->upload = g_object_new (cuv_gl_upload_get_type (), "name", "upload", NULL);
  gst_bin_add (GST_BIN (self), self->upload);

  self->sink = gst_element_factory_make ("glimagesink", "sink");
  if (self->sink) {
    g_object_set (self->sink, "max-lateness", DEFAULT_MAX_LATENESS, NULL);
    g_signal_connect (self->sink, "client-draw", G_CALLBACK (cuv_offscreen_bind), NULL);
    gst_bin_add (GST_BIN (self), self->sink);
    gst_element_link_pads_full (
        self->upload, "src", self->sink, "sink", GST_PAD_LINK_CHECK_NOTHING);
  }

  /* Without the template, which would be laid over the uploader's answers to caps queries. */
  g_autoptr (GstPad) pad = gst_element_get_static_pad (self->upload, "sink");
  gst_element_add_pad (GST_ELEMENT (self), gst_ghost_pad_new ("sink", pad));
}
