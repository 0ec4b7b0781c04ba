/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The base class of our filters. It chooses the device, owns the stream and the source pad's pool,
 * carries metadata across and reports errors, so that an element only has to enqueue its work. */
#pragma once

#include <gst/base/gstbasetransform.h>

#include "common/memory/pool.h"
#include "gst/fields.h"
#include "gst/flowchoice.h"
#include "gst/handover.h"

G_BEGIN_DECLS

/* The flags of a property that may change at any time. */
#define CUV_PARAM_LIVE \
  (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING | GST_PARAM_CONTROLLABLE)

/* From process(): the frame is kept, and is counted when it goes out. */
#define CUV_FLOW_KEPT GST_FLOW_CUSTOM_SUCCESS_1

#define CUV_TYPE_FILTER (cuv_filter_get_type ())
#define CUV_FILTER(object) (G_TYPE_CHECK_INSTANCE_CAST ((object), CUV_TYPE_FILTER, CuvFilter))
#define CUV_FILTER_CLASS(klass) (G_TYPE_CHECK_CLASS_CAST ((klass), CUV_TYPE_FILTER, CuvFilterClass))
#define CUV_FILTER_GET_CLASS(object) \
  (G_TYPE_INSTANCE_GET_CLASS ((object), CUV_TYPE_FILTER, CuvFilterClass))

typedef struct {
  GstBaseTransform parent;

  /* For subclasses, in the streaming thread, from configure() on. */
  CuvLane *lane;
  CuvStream *stream;
  CuvFrameInfo in_info;
  CuvFrameInfo out_info;

  /*< private >*/
  CuvStation station;
  CuvHandover handover;
  CuvPool *pool;
  guint downstream_buffers;
  gint needs_configure;
  gboolean has_seen_flow;
  guint frames_without_flow;
} CuvFilter;

/* All of these run in the streaming thread, or while it is stopped. Only process() is required. */
typedef struct {
  GstBaseTransformClass parent_class;

  /* Whether process() leaves each row to its field. Otherwise interlaced video is refused. */
  gboolean takes_interlaced;

  /* The buffers that the source pad's pool starts with. CUV_POOL_BUFFERS by default. */
  guint pool_buffers;

  /* Describes an output that is not video. By default out_info comes from the caps. */
  void (*describe_output) (CuvFilter *filter, CuvFrameInfo *info);

  /* Allocates all that process() needs, in place of what it had. Called before the next frame
   * whenever in_info or out_info has changed, or after cuv_filter_request_configure(). */
  gboolean (*configure) (CuvFilter *filter, GError **error);

  /* Frees what configure() allocated, if anything, when the element stops. */
  void (*release) (CuvFilter *filter);

  /* Forgets earlier frames: after a flush, or at the start of a new stream. */
  void (*restart) (CuvFilter *filter);

  /* Enqueues one frame's work on filter->stream, reaching the buffers through filter->lane.
   * After gst_base_transform_set_in_place(), @outbuf is @inbuf and only its metas may change.
   * Returns OK, CUV_FLOW_KEPT, GST_BASE_TRANSFORM_FLOW_DROPPED, or ERROR with @error set. */
  GstFlowReturn (*process) (CuvFilter *filter, GstBuffer *inbuf, GstBuffer *outbuf, GError **error);
} CuvFilterClass;

GType cuv_filter_get_type (void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvFilter, gst_object_unref)

/* From any thread. */
void cuv_filter_request_configure (CuvFilter *filter);

/* For process(): reads @inbuf and writes @outbuf. */
gboolean cuv_filter_access (CuvFilter *filter, GstBuffer *inbuf, CuvImage *in, GstBuffer *outbuf,
    CuvImage *out, GError **error);

typedef enum {
  CUV_FLOW_READ_ERROR,
  CUV_FLOW_READ_NONE, /* normal for the first frame of a stream */
  CUV_FLOW_READ_FORWARD,
  CUV_FLOW_READ_BACKWARD,
} CuvFlowRead;

/* For process(): reads one of @inbuf's flow fields. It is an error if nothing upstream computes
 * that field. */
CuvFlowRead cuv_filter_read_chosen_flow (
    CuvFilter *filter, GstBuffer *inbuf, CuvFlowChoice choice, CuvImage *flow, GError **error);

static inline CuvFlowRead
cuv_filter_read_flow (CuvFilter *filter, GstBuffer *inbuf, CuvImage *flow, GError **error)
{
  return cuv_filter_read_chosen_flow (filter, inbuf, CUV_FLOW_CHOICE_AUTO, flow, error);
}

/* Whether metas of type @api only say where the input's pixels are, and so belong on no output. */
gboolean cuv_meta_api_is_spent (GType api);

/* Whether metas of type @api describe places in the picture. */
gboolean cuv_meta_api_is_geometric (GType api);

G_END_DECLS
