/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/upstream.h"

#include "common/memory/frame-info.h"

typedef enum {
  OFFER_SYSTEM_ONLY,
  OFFER_DEVICE,
  OFFER_ANYTHING,
} Offer;

static Offer
offer_of (const GstCaps *caps)
{
  Offer offer = gst_caps_is_any (caps) ? OFFER_ANYTHING : OFFER_SYSTEM_ONLY;

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    const GstCapsFeatures *features = gst_caps_get_features (caps, i);

    if (gst_caps_features_is_any (features))
      offer = OFFER_ANYTHING;
    else if (gst_caps_features_contains (features, CUV_CAPS_FEATURE))
      return OFFER_DEVICE;
  }
  return offer;
}

/* By the pad templates. Sets *@open_end to the unlinked pad at which it stops, if it does. */
static gboolean
may_get_device_memory (GstPad *sinkpad, gpointer open_end)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (sinkpad);

  if (!peer) {
    gst_object_replace (open_end, GST_OBJECT (sinkpad));
    return TRUE;
  }

  g_autoptr (GstCaps) template = gst_pad_get_pad_template_caps (peer);
  if (offer_of (template) != OFFER_ANYTHING)
    return offer_of (template) == OFFER_DEVICE;

  g_autoptr (GstElement) element = gst_pad_get_parent_element (peer);
  if (element && !GST_IS_GHOST_PAD (peer)) {
    /* What is behind this pad is hidden, and autoconvert chooses it by our caps. */
    if (GST_IS_BIN (element))
      return TRUE;

    /* A source or a demuxer answers for itself. */
    if (element->numsinkpads == 0 || GST_PAD_IS_FIXED_CAPS (peer)) {
      g_autoptr (GstCaps) caps = gst_pad_query_caps (peer, NULL);

      return offer_of (caps) != OFFER_SYSTEM_ONLY;
    }
  }
  return gst_pad_forward (peer, may_get_device_memory, open_end);
}

gboolean
cuv_upstream_may_have_device_memory (GstPad *sinkpad)
{
  g_autoptr (GstPad) open_end = NULL;

  return gst_pad_is_linked (sinkpad) && may_get_device_memory (sinkpad, &open_end);
}

static gboolean
is_not_stranded (GstElement *element, GstPad *pad, gpointer wanted)
{
  g_autoptr (GstPadTemplate) template = gst_pad_get_pad_template (pad);

  if (!template || GST_PAD_TEMPLATE_PRESENCE (template) != GST_PAD_SOMETIMES ||
      gst_pad_is_linked (pad))
    return TRUE;

  g_autoptr (GstCaps) caps = gst_pad_query_caps (pad, NULL);
  g_autoptr (GstCaps) video = gst_caps_new_empty_simple ("video/x-raw");
  return offer_of (caps) != OFFER_SYSTEM_ONLY || !gst_caps_can_intersect (caps, video) ||
      gst_caps_can_intersect (caps, wanted);
}

/* 0 for an element with a stranded pad. The foreach is FALSE for one without pads, too. */
static gint
compare_stranded (gconstpointer item, gconstpointer wanted)
{
  GstElement *element = g_value_get_object (item);

  return element->numsrcpads == 0 ||
      gst_element_foreach_src_pad (element, is_not_stranded, (gpointer) wanted);
}

GstElement *
cuv_upstream_find_stranded (GstPad *sinkpad, const GstCaps *wanted)
{
  g_autoptr (GstPad) open_end = NULL;

  may_get_device_memory (sinkpad, &open_end);

  g_autoptr (GstElement) first = open_end ? gst_pad_get_parent_element (open_end) : NULL;
  g_autoptr (GstObject) bin = first ? gst_element_get_parent (first) : NULL;
  if (!GST_IS_BIN (bin))
    return NULL;

  g_autoptr (GstIterator) elements = gst_bin_iterate_elements (GST_BIN (bin));
  g_auto (GValue) found = G_VALUE_INIT;
  if (!gst_iterator_find_custom (elements, compare_stranded, &found, (gpointer) wanted))
    return NULL;
  return g_value_dup_object (&found);
}
