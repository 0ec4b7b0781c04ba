/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What lies upstream of a sink pad, found without a caps query that travels there. One could
 * deadlock: playsink holds a lock while it asks us, and takes it to answer. */
#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/* FALSE if @sinkpad is unlinked, or if nothing before it can have device memory. */
gboolean cuv_upstream_may_have_device_memory (GstPad *sinkpad);

/* If the way upstream ends at an unlinked pad: an element in the same bin, such as decodebin, whose
 * new pad is unlinked too, and has only video in system memory that is outside @wanted. Or NULL. */
GstElement *cuv_upstream_find_stranded (GstPad *sinkpad, const GstCaps *wanted);

G_END_DECLS
