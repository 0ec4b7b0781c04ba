/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The state that the files of CuvFilter share: filter.c and filter-caps.c negotiate,
 * filter-stream.c runs the subclass and keeps the order of frames and events, and filter-frames.c
 * and filter-tensor.c serve the subclass. */
#pragma once

#include "common/cuv/cuv-filter.h"
#include "common/element/context.h"
#include "common/element/conversion.h"
#include "common/element/export.h"
#include "common/element/held.h"
#include "common/element/intake.h"
#include "common/memory/pool.h"

G_BEGIN_DECLS

G_GNUC_INTERNAL extern GstDebugCategory *cuv_filter_debug;

struct _CuvFilterPrivate {
  CuvElementContext context;

  /* Atomic. */
  gint needs_configure;
  gint always_processes;
  gint pinned_access; /* a CuvPinnedAccess */

  /* Under the object lock. */
  guint latency_frames;
  GstClockTime frame_duration;

  /* From the caps. */
  GstCaps *in_caps;
  gboolean caps_name_color; /* whether upstream's do */
  CuvFrameInfo pad_info; /* what comes in */
  CuvIntake intake; /* from there to what the subclass takes */
  CuvFrameInfo in_info; /* which is this */
  CuvImageDesc out_desc; /* what the subclass renders */
  CuvConversion conversion; /* from there to the export's */
  gboolean is_passthrough; /* whether the subclass has nothing to do */
  CuvExport export;

  gboolean is_configured;
  gboolean
      has_failed; /* an error has been posted, and a broken stream need not be reported again */
  gboolean has_seen_flow;
  guint frames_without_flow;

  CuvPool *flow_pools[2], *confidence_pools[2]; /* by CuvFlowDirection */
  CuvPool *held_pool;
  CuvHeld held;

  CuvPool *tensor_pool;
  int tensor_rows; /* of its buffers */

  /* During one call of the subclass. */
  GstBuffer *input; /* one of `owned`, or NULL */
  const CuvFrameInfo *input_info; /* the pad's or the intake's */
  GPtrArray *owned; /* of GstBuffer. Each has this one reference, so that it can be writable */
  GQueue finished; /* outputs, which are among `owned`, and the events that are due between them */
  gboolean has_held_input;

  GQueue ready; /* outputs and events to push */
  gboolean may_generate;
};

static inline gboolean
cuv_filter_has_flag (CuvFilter *filter, CuvFilterFlags flag)
{
  return (CUV_FILTER_GET_CLASS (filter)->flags & flag) != 0;
}

static inline gboolean
cuv_pad_is_flushing (GstPad *pad)
{
  GST_OBJECT_LOCK (pad);
  gboolean flushing = GST_PAD_IS_FLUSHING (pad);
  GST_OBJECT_UNLOCK (pad);
  return flushing;
}

G_END_DECLS
