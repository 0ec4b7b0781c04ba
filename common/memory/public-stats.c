/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/cuv/cuv-stats.h"

#include "common/memory/stats.h"

GstStructure *
cuv_get_stats (void)
{
  CuvCounters counters = cuv_process_counters ();

  return cuv_stats_new (&counters);
}
