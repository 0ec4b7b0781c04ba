/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/extract/demuxer.h"

#include <string.h>

/* Anything shorter may stand for a frame that was dropped on purpose. */
#define LEAST_FRAME_BYTES 8

static GstPadProbeReturn
refuse_zeros (GstPad *pad, GstPadProbeInfo *info, gpointer demuxer)
{
  GstMapInfo map;

  if (!gst_buffer_map (info->data, &map, GST_MAP_READ))
    return GST_PAD_PROBE_OK;

  gboolean is_zeros = map.size >= LEAST_FRAME_BYTES && !map.data[0] &&
      memcmp (map.data, map.data + 1, map.size - 1) == 0;
  gst_buffer_unmap (info->data, &map);
  if (!is_zeros)
    return GST_PAD_PROBE_OK;

  GST_ELEMENT_ERROR (demuxer, STREAM, DEMUX, ("It is damaged"), (NULL));
  gst_buffer_unref (info->data);
  GST_PAD_PROBE_INFO_FLOW_RETURN (info) = GST_FLOW_ERROR;
  return GST_PAD_PROBE_HANDLED;
}

/* The parsers of MPEG-1, 2 and 4 take zeros for stuffing, so no decoder sees them. */
static void
on_track_added (GstElement *demuxer, GstPad *pad, gpointer unused)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);

  if (caps && gst_structure_has_name (gst_caps_get_structure (caps, 0), "video/mpeg"))
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, refuse_zeros, demuxer, NULL);
}

static void
on_element_added (GstBin *bin, GstElement *element, gpointer unused)
{
  GstElementFactory *factory = gst_element_get_factory (element);

  if (factory && g_str_equal (GST_OBJECT_NAME (factory), "qtdemux"))
    g_signal_connect (element, "pad-added", G_CALLBACK (on_track_added), NULL);
}

void
demuxer_watch (GstElement *decodebin)
{
  g_signal_connect (decodebin, "element-added", G_CALLBACK (on_element_added), NULL);
}

/* 0 for a match. */
static int
match_quitter (gconstpointer value, gconstpointer unused)
{
  GstElement *element = g_value_get_object (value);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, "sink");

  if (!pad || gst_pad_get_task_state (pad) != GST_TASK_PAUSED)
    return 1;

  GST_OBJECT_LOCK (element);
  int streams = element->numsrcpads;
  GST_OBJECT_UNLOCK (element);
  return streams;
}

gboolean
demuxer_has_quit (GstElement *bin)
{
  GstIterator *elements = gst_bin_iterate_recurse (GST_BIN (bin));
  GValue element = G_VALUE_INIT;
  gboolean found = gst_iterator_find_custom (elements, match_quitter, &element, NULL);

  if (found)
    g_value_unset (&element);
  gst_iterator_free (elements);
  return found;
}
