/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "cuv-glib.h"

#include <gst/gst.h>

G_BEGIN_DECLS

/**
 * cuv_get_stats:
 *
 * The counters of every element's `stats` property, summed over all that this process has done so
 * far. Subtract two readings to see what happened between them.
 *
 * Returns: (transfer full): a structure of #guint64 fields
 */
GstStructure *cuv_get_stats (void);

G_END_DECLS
