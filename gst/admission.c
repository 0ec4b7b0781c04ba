/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/admission.h"

#include "gst/upstream.h"

/* Of interlace-mode=alternate, since GStreamer 1.16. */
#define SINGLE_FIELDS_FEATURE "format:Interlaced"

/* What @sinkpad would take after an upload; NULL if it takes system memory as it is. */
static GstCaps *
uploadable_caps (GstPad *sinkpad)
{
  g_autoptr (GstCaps) template = gst_pad_get_pad_template_caps (sinkpad);
  g_autoptr (GstCaps) system = cuv_caps_with_feature (template, NULL);

  return gst_caps_can_intersect (template, system) ? NULL : g_steal_pointer (&system);
}

static void
widen_caps (GstPad *sinkpad, GstPad *pad, GstQuery *query)
{
  g_autoptr (GstCaps) system = uploadable_caps (sinkpad);
  GstCaps *filter, *usual;

  gst_query_parse_caps (query, &filter);
  gst_query_parse_caps_result (query, &usual);
  if (!system || (pad != sinkpad && !gst_caps_is_empty (usual)) ||
      cuv_upstream_may_have_device_memory (sinkpad))
    return;

  /* The source pad has to link too. */
  GstCaps *more = pad == sinkpad ? gst_caps_ref (system) : gst_pad_get_pad_template_caps (pad);
  g_autoptr (GstCaps) both = gst_caps_merge (gst_caps_ref (usual), cuv_caps_filter (more, filter));
  gst_query_set_caps_result (query, both);
}

void
cuv_admit_in_query (GstPad *sinkpad, GstPad *pad, GstQuery *query)
{
  GstCaps *caps;

  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS) {
    widen_caps (sinkpad, pad, query);
  } else if (GST_QUERY_TYPE (query) == GST_QUERY_ACCEPT_CAPS && pad == sinkpad) {
    gst_query_parse_accept_caps (query, &caps);
    if (!cuv_admit_caps (sinkpad, caps, NULL))
      gst_query_set_accept_caps_result (query, TRUE);
  }
}

static gboolean
is_oversized (const GstCaps *caps)
{
  int width = 0, height = 0;

  if (gst_caps_is_fixed (caps)) {
    gst_structure_get_int (gst_caps_get_structure (caps, 0), "width", &width);
    gst_structure_get_int (gst_caps_get_structure (caps, 0), "height", &height);
  }
  return MAX (width, height) > CUV_MAX_SIZE;
}

gboolean
cuv_admit_caps (GstPad *sinkpad, const GstCaps *caps, GError **error)
{
  g_autoptr (GstCaps) system = uploadable_caps (sinkpad);

  if (is_oversized (caps))
    return cuv_frame_info_from_caps (&(CuvFrameInfo){ 0 }, caps, error);
  if (!system || !gst_caps_can_intersect (caps, system))
    return TRUE;

  g_set_error (error, CUV_ERROR, CUV_ERROR_BAD_FRAME,
      "The video is in system memory. Put cudaupload (or cuvupload) before %s",
      GST_OBJECT_NAME (GST_OBJECT_PARENT (sinkpad)));
  return FALSE;
}

static gboolean
admit_format (const GstCaps *caps, GError **error)
{
  if (!gst_caps_is_fixed (caps) ||
      !gst_structure_has_name (gst_caps_get_structure (caps, 0), "video/x-raw"))
    return TRUE;

  const GstCapsFeatures *features = gst_caps_get_features (caps, 0);
  const char *format = gst_structure_get_string (gst_caps_get_structure (caps, 0), "format");

  if (gst_caps_features_is_any (features))
    return TRUE;
  if (gst_caps_features_contains (features, SINGLE_FIELDS_FEATURE)) {
    g_set_error_literal (error, CUV_ERROR, CUV_ERROR_BAD_FRAME,
        "The video is interlaced, with a field in each buffer. Put deinterlace before cudaupload");
    return FALSE;
  }
  if (!format || cuv_format_from_name (format))
    return TRUE;

  g_set_error (error, CUV_ERROR, CUV_ERROR_BAD_FRAME,
      "The video is in the format %s, which this element does not take. Put %s", format,
      gst_caps_features_contains (features, CUV_CAPS_FEATURE) ? "nvcodec's cudaconvert before it"
                                                              : "videoconvert before cudaupload");
  return FALSE;
}

/* A link that fails may be meant to: a program can take that as its cue to add the upload. */
static gboolean
admit_late_link (GstPad *sinkpad, const GstCaps *wanted, GError **error)
{
  g_autoptr (GstCaps) system = uploadable_caps (sinkpad);
  g_autoptr (GstElement) stranded = system ? cuv_upstream_find_stranded (sinkpad, wanted) : NULL;

  if (stranded)
    g_set_error (error, CUV_ERROR, CUV_ERROR_BAD_FRAME,
        "The video from %s is in system memory. To link it, put cudaupload (or cuvupload) before "
        "%s",
        GST_OBJECT_NAME (stranded), GST_OBJECT_NAME (GST_OBJECT_PARENT (sinkpad)));
  return !stranded;
}

/* It asks what its sinks and filters take, and converts the rest by itself. */
static gboolean
is_within_playsink (GstObject *object)
{
  g_autoptr (GstObject) parent = gst_object_get_parent (object);

  return parent &&
      (g_str_equal (G_OBJECT_TYPE_NAME (parent), "GstPlaySink") || is_within_playsink (parent));
}

gboolean
cuv_admit_answer (GstPad *sinkpad, GstQuery *query, GError **error)
{
  GstCaps *caps;

  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS) {
    gst_query_parse_caps_result (query, &caps);
    return admit_late_link (sinkpad, caps, error);
  }
  if (GST_QUERY_TYPE (query) == GST_QUERY_ACCEPT_CAPS) {
    gst_query_parse_accept_caps (query, &caps);
    return is_within_playsink (GST_OBJECT (sinkpad)) || admit_format (caps, error);
  }
  return TRUE;
}

gboolean
cuv_admit_progressive (const CuvFrameInfo *info, GstBuffer *buffer, GError **error)
{
  if (info->interlace_mode == GST_VIDEO_INTERLACE_MODE_PROGRESSIVE ||
      (info->interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED &&
          !GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED)))
    return TRUE;

  g_set_error_literal (error, CUV_ERROR, CUV_ERROR_BAD_FRAME,
      "The video is interlaced, and this would mix its fields. Put deinterlace before cudaupload; "
      "or, if it is only labelled so, capssetter caps=video/x-raw,interlace-mode=progressive");
  return FALSE;
}

gboolean
cuv_buffer_is_gap (GstBuffer *buffer)
{
  return GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP) && gst_buffer_get_size (buffer) == 0;
}

gboolean
cuv_forward_gap (GstPad *srcpad, GstBuffer *buffer)
{
  if (!cuv_buffer_is_gap (buffer))
    return FALSE;

  if (GST_BUFFER_PTS_IS_VALID (buffer))
    gst_pad_push_event (
        srcpad, gst_event_new_gap (GST_BUFFER_PTS (buffer), GST_BUFFER_DURATION (buffer)));
  return TRUE;
}
