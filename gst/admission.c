/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/admission.h"

/* Of interlace-mode=alternate, since GStreamer 1.16. */
#define SINGLE_FIELDS_FEATURE "format:Interlaced"

/* What @sinkpad would take after an upload, and a conversion if need be; NULL if it takes system
 * memory as it is. */
static GstCaps *
uploadable_caps (GstPad *sinkpad)
{
  g_autoptr (GstCaps) template = gst_pad_get_pad_template_caps (sinkpad);
  g_autoptr (GstCaps) system = cuv_caps_with_feature (template, NULL);

  if (gst_caps_can_intersect (template, system))
    return NULL;
  return gst_caps_merge (g_steal_pointer (&system), gst_caps_new_empty_simple ("video/x-raw"));
}

typedef enum {
  OFFER_SYSTEM_ONLY,
  OFFER_DEVICE,
  OFFER_ANYTHING,
} Offer;

/* Takes @caps. */
static Offer
offer_of (GstCaps *caps)
{
  Offer offer = gst_caps_is_any (caps) ? OFFER_ANYTHING : OFFER_SYSTEM_ONLY;

  for (guint i = 0; i < gst_caps_get_size (caps) && offer != OFFER_DEVICE; i++) {
    const GstCapsFeatures *features = gst_caps_get_features (caps, i);

    if (gst_caps_features_is_any (features))
      offer = OFFER_ANYTHING;
    else if (gst_caps_features_contains (features, CUV_CAPS_FEATURE))
      offer = OFFER_DEVICE;
  }
  gst_caps_unref (caps);
  return offer;
}

/* By the pad templates upstream. A caps query that travels could deadlock: playsink holds a lock
 * while it asks us, and takes it to answer. */
static gboolean
may_get_device_memory (GstPad *sinkpad, gpointer unused)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (sinkpad);

  /* decodebin is linked late. But playbin chooses its decoder by an unlinked sink bin's caps. */
  if (!peer)
    return GST_IS_GHOST_PAD (sinkpad);

  Offer offer = offer_of (gst_pad_get_pad_template_caps (peer));
  if (offer != OFFER_ANYTHING)
    return offer == OFFER_DEVICE;

  g_autoptr (GstElement) element = gst_pad_get_parent_element (peer);
  if (element && !GST_IS_GHOST_PAD (peer)) {
    /* What is behind this pad is hidden, and autoconvert chooses it by our caps. */
    if (GST_IS_BIN (element))
      return TRUE;
    /* A source or a demuxer answers for itself. */
    if (element->numsinkpads == 0 || GST_PAD_IS_FIXED_CAPS (peer))
      return offer_of (gst_pad_query_caps (peer, NULL)) != OFFER_SYSTEM_ONLY;
  }
  return gst_pad_forward (peer, may_get_device_memory, NULL);
}

static void
widen_caps (GstPad *sinkpad, GstPad *pad, GstQuery *query)
{
  g_autoptr (GstCaps) system = uploadable_caps (sinkpad);
  GstCaps *filter, *usual;

  gst_query_parse_caps (query, &filter);
  gst_query_parse_caps_result (query, &usual);
  if (!system || (pad != sinkpad && !gst_caps_is_empty (usual)) ||
      may_get_device_memory (sinkpad, NULL))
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

gboolean
cuv_admit_format (const GstCaps *caps, GError **error)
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
