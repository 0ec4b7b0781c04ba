/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/memory/stats.h"

GstStructure *
cuv_stats_new (const CuvCounters *counters)
{
  GstStructure *stats = gst_structure_new_empty ("cuv-stats");

  for (CuvCounter i = 0; i < CUV_N_COUNTERS; i++)
    gst_structure_set (stats, cuv_counter_name (i), G_TYPE_UINT64, counters->values[i], NULL);
  return stats;
}
