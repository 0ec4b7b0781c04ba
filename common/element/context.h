/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An element's context: its device, its queue on that, and the properties that choose the one and
 * watch the other. */
#pragma once

#include "common/device/counters.h"
#include "common/element/selection.h"
#include "common/memory/queue.h"

G_BEGIN_DECLS

enum {
  CUV_PROP_DEVICE_ID = 1,
  CUV_PROP_STATS,
  CUV_PROP_MEASURE_TIME,
  CUV_PROP_AFTER_CONTEXT,
};

typedef struct {
  GstElement *element;
  CuvSelection selection;
  gint measure_time; /* atomic */
  gboolean has_had_input;

  /* Written under the element's object lock. */
  CuvQueue *queue; /* from cuv_element_context_open() to the stop */
  CuvCounters last_run;
} CuvElementContext;

void cuv_element_context_install_properties (GObjectClass *klass);
void cuv_element_context_set_property (CuvElementContext *context, guint id, const GValue *value);
void cuv_element_context_get_property (CuvElementContext *context, guint id, GValue *value);

void cuv_element_context_init (CuvElementContext *context, GstBaseTransform *element);

/* On the way to PAUSED. */
gboolean cuv_element_context_start (CuvElementContext *context, GError **error);

/* When caps arrive. Chooses the device and makes the queue, if that is still to do. */
gboolean cuv_element_context_open (CuvElementContext *context, GError **error);

/* Reports any failure of the stream, which may come to light only now. */
gboolean cuv_element_context_stop (CuvElementContext *context, GError **error);

/* Warns, once, if @input is on another device than the one that was chosen for the element. */
void cuv_element_context_check_input (
    CuvElementContext *context, GstBuffer *input, const CuvFrameInfo *info);

/* Round a stretch of work. The end submits it, and adds @frames to the stats. */
void cuv_element_context_begin (CuvElementContext *context);
gboolean cuv_element_context_end (CuvElementContext *context, guint frames, GError **error);

G_END_DECLS
