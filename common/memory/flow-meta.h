/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Optical flow, as a meta on the frame at which it ends. */
#pragma once

#include "common/cuv/cuv-frame.h"
#include "common/memory/compat.h"

G_BEGIN_DECLS

/* The fields are buffers of the frame's size, as cuv_frame_info_flow() describes them, and are
 * read-only. At least one is set. */
typedef struct {
  GstMeta meta;

  GstBuffer *forward; /* this (x + u, y + v) = previous (x, y) */
  GstBuffer *backward; /* previous (x + u, y + v) = this (x, y) */

  /* Optional, by CuvFlowDirection, as cuv_frame_info_confidence() describes them. */
  GstBuffer *confidence[2];

  /* The PTS of the previous frame and of this one, as the flow's maker saw them. */
  GstClockTime previous_pts, pts;
} CuvFlowMeta;

#define CUV_FLOW_META_API_TYPE (cuv_flow_meta_api_get_type ())
GType cuv_flow_meta_api_get_type (void);

/* Replaces any flow that the writable @buffer has, and refs the fields. It has no confidence or
 * timestamps yet. */
CuvFlowMeta *cuv_buffer_set_flow (GstBuffer *buffer, GstBuffer *forward, GstBuffer *backward);

/* Adds or replaces one field, without its confidence, and keeps the other. */
CuvFlowMeta *cuv_buffer_add_flow (GstBuffer *buffer, CuvFlowDirection direction, GstBuffer *field);

void cuv_buffer_remove_flow (GstBuffer *buffer);

/* NULL if there is none. */
CuvFlowMeta *cuv_buffer_get_flow (GstBuffer *buffer);

gboolean cuv_flow_meta_has_size (const CuvFlowMeta *meta, int width, int height);

/* A second meta, with no content, says that a frame has passed an element that computes flow, so a
 * lack of flow is normal. It travels as flow does, however often the first frame is repeated. */
void cuv_buffer_set_awaits_flow (GstBuffer *buffer);
gboolean cuv_buffer_awaits_flow (GstBuffer *buffer);

/* For any meta that, like flow, holds only while every pixel stays in its place: a GThreadFunc that
 * registers its API type under @name, and the test for its transform function. */
gpointer cuv_meta_register_geometric_api (gpointer name);
gboolean cuv_meta_transform_keeps_pixels (GQuark type, gconstpointer data);

G_END_DECLS
