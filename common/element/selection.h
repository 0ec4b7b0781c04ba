/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How a filter chooses its device, and tells its neighbours. */
#pragma once

#include <gst/base/gstbasetransform.h>

#include "common/cuv/cuv-context.h"
#include "common/device/device.h"
#include "common/memory/compat.h"

G_BEGIN_DECLS

/* A context that names device @id. */
GstContext *cuv_device_context_new (int id);

typedef struct {
  GstBaseTransform *element;
  gboolean is_cpu_only; /* then it takes no part in what its neighbours choose */

  /* Under the element's object lock. */
  int requested; /* the cuda-device-id property */
  CuvDevice *device; /* NULL until it is chosen */
} CuvSelection;

/* On the way to PAUSED. Asks the application for a device, checks an explicit id, and offers the
 * device to other plugins' decoders, which decodebin starts before it links them. */
gboolean cuv_selection_start (CuvSelection *selection, GError **error);

/* Chooses, and logs why. Call it when caps arrive, as the neighbours are linked by then. */
CuvDevice *cuv_selection_settle (CuvSelection *selection, GError **error);

/* Whether the property or the application names a device. */
gboolean cuv_selection_is_explicit (const CuvSelection *selection);

void cuv_selection_stop (CuvSelection *selection);

/* TRUE for a context query that ends at this element, @answered or not. Others should travel on. */
gboolean cuv_selection_query (const CuvSelection *selection, GstQuery *query, gboolean *answered);

/* The context of an element that gets @srcpad's buffers before any of ours does, or NULL. */
GstContext *cuv_selection_find_consumer (GstPad *srcpad, const char *context_type);

G_END_DECLS
