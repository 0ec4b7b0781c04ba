/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keeping up with a live source.
 *
 * A sink's QoS is not enough. The host only enqueues, so frames reach the sink on time while the
 * device falls behind, until back-pressure blocks the source and its own queue goes stale. */
#pragma once

#include <gst/base/gstbasetransform.h>

#include "common/memory/queue.h"

G_BEGIN_DECLS

/* Whether an element whose qos property is set should drop @buffer, because it is live and @queue
 * is still at work on the two before. If so, this posts the QoS message. */
gboolean cuv_qos_drops (GstBaseTransform *trans, const CuvQueue *queue, GstBuffer *buffer);

G_END_DECLS
