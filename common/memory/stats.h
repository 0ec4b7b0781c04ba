/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Counters, as applications see them. */
#pragma once

#include "common/device/counters.h"
#include "common/memory/compat.h"

G_BEGIN_DECLS

/* One guint64 field for each counter. */
GstStructure *cuv_stats_new (const CuvCounters *counters);

G_END_DECLS
