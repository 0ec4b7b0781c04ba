/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* CuvFilter's data flow: when the subclass runs, and the order of what goes downstream. */
#pragma once

#include "common/element/filter-private.h"

G_BEGIN_DECLS

/* GstBaseTransform's virtual methods. */
G_GNUC_INTERNAL GstFlowReturn cuv_filter_generate_output (
    GstBaseTransform *trans, GstBuffer **output);
G_GNUC_INTERNAL gboolean cuv_filter_sink_event (GstBaseTransform *trans, GstEvent *event);

/* Drops the frames and events that have not gone out. */
G_GNUC_INTERNAL void cuv_filter_discard (CuvFilter *filter);

G_END_DECLS
