/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/stabilize/lookahead.h"

#include "common/device/image.h"

/* A default queue holds this much, or a second. Most of that second goes to a decoder's threads. */
#define QUEUE_BYTES ((gsize) 10 * 1024 * 1024)
#define SPARE_SECONDS 0.25
#define ASSUMED_FPS 25

static gboolean is_behind_a_fork (GstPad *sinkpad);

static gboolean
count_linked (GstElement *element, GstPad *pad, gpointer count)
{
  *(int *) count += gst_pad_is_linked (pad);
  return TRUE;
}

static gboolean
find_fork (GstElement *element, GstPad *sinkpad, gpointer found)
{
  return !(*(gboolean *) found = is_behind_a_fork (sinkpad));
}

/* A tee can gain a branch at any time, and a bin can have one inside. */
static gboolean
forks (GstElement *element)
{
  int linked = 0;

  for (const GList *l = gst_element_get_pad_template_list (element); l; l = l->next) {
    if (GST_PAD_TEMPLATE_DIRECTION (l->data) == GST_PAD_SRC &&
        GST_PAD_TEMPLATE_PRESENCE (l->data) == GST_PAD_REQUEST)
      return TRUE;
  }
  gst_element_foreach_src_pad (element, count_linked, &linked);
  return linked > 1 || GST_OBJECT_FLAG_IS_SET (element, GST_ELEMENT_FLAG_SINK);
}

static gboolean
is_behind_a_fork (GstPad *sinkpad)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (sinkpad);
  g_autoptr (GstObject) parent = peer ? gst_pad_get_parent (peer) : NULL;
  gboolean found = FALSE;

  if (GST_IS_GHOST_PAD (parent))
    return is_behind_a_fork (GST_PAD (parent));
  if (!GST_IS_ELEMENT (parent))
    return FALSE;
  if (forks (GST_ELEMENT (parent)))
    return TRUE;
  gst_element_foreach_sink_pad (GST_ELEMENT (parent), find_fork, &found);
  return found;
}

int
cuv_safe_lookahead (CuvFilter *filter, int wanted)
{
  GstPad *sinkpad = GST_BASE_TRANSFORM_SINK_PAD (filter);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (sinkpad);
  const gsize frame_bytes = cuv_layout_aligned (cuv_filter_get_input_desc (filter)).size;
  int n = 0, d = 1;

  if (!is_behind_a_fork (sinkpad))
    return wanted;
  if (caps)
    gst_structure_get_fraction (gst_caps_get_structure (caps, 0), "framerate", &n, &d);

  const double by_time = SPARE_SECONDS * (n > 0 ? (double) n / d : ASSUMED_FPS);
  const gsize by_size = QUEUE_BYTES / frame_bytes;
  return (int) MIN (MIN (by_time, (double) by_size), wanted);
}
