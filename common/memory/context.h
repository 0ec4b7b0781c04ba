/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How an element with a `sink` and a `src` pad chooses its device, and tells its neighbours. */
#pragma once

#include "common/cuv/cuv-context.h"
#include "common/device/device.h"
#include "common/memory/compat.h"

G_BEGIN_DECLS

/* A context that names device @id. */
GstContext *cuv_device_context_new (int id);

/* Both under the element's object lock. */
typedef struct {
  int requested; /* the cuda-device-id property */
  CuvDevice *device; /* NULL until it is chosen */
} CuvDeviceChoice;

/* The cuda-device-id property. */
void cuv_choice_set_property (GObject *element, CuvDeviceChoice *choice, const GValue *value);
void cuv_choice_get_property (GObject *element, const CuvDeviceChoice *choice, GValue *value);

/* On the way to PAUSED. Asks the application for a device, checks an explicit id, and offers the
 * device to nvcodec's decoders, which decodebin starts before it links them. */
gboolean cuv_choice_start (GstElement *element, CuvDeviceChoice *choice, GError **error);

/* Chooses, if that is still to do. Call it when caps arrive, as the neighbours are linked by then.
 */
CuvDevice *cuv_choice_settle (GstElement *element, CuvDeviceChoice *choice, GError **error);

/* Whether the property or the application names a device. */
gboolean cuv_choice_is_explicit (GstElement *element, const CuvDeviceChoice *choice);

void cuv_choice_stop (GstElement *element, CuvDeviceChoice *choice);

/* TRUE for a context query that ends at @element, @answered or not. Others should travel on. */
gboolean cuv_choice_query (
    GstElement *element, CuvDeviceChoice *choice, GstQuery *query, gboolean *answered);

/* The context of an nvcodec element that gets @srcpad's buffers before any of ours does, or NULL.
 */
GstContext *cuv_find_nvcodec_consumer (GstPad *srcpad);

G_END_DECLS
