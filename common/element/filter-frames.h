/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the rest of CuvFilter needs of the functions that serve a subclass. */
#pragma once

#include "common/element/filter-private.h"

G_BEGIN_DECLS

/* Whether kernels are to read the pinned pool's frames where they are. */
G_GNUC_INTERNAL gboolean cuv_filter_maps_pinned (CuvFilter *filter);

/* Sets the controlled properties for @frame's time. */
G_GNUC_INTERNAL void cuv_filter_sync_values (CuvFilter *filter, GstBuffer *frame);

/* Finishes an output that is a copy of the input, in the source pad's memory. */
G_GNUC_INTERNAL gboolean cuv_filter_transfer_input (CuvFilter *filter);

G_END_DECLS
