/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/extract/nvdec.h"

#include <stdlib.h>
#include <string.h>

/* nvcodec takes seconds to load, in which the CPU decodes a clip or two. */
#define LEAST_BYTES (16 << 20)

/* The older codecs are left out: the CPU's decoders are quick enough, and more forgiving. */
int
nvdec_gpu (const char *name)
{
  const char *device = strstr (name, "device");

  if (!g_str_has_prefix (name, "nv") ||
      !g_regex_match_simple ("^nv(h26[45]|vp[89]|av1)(sl|device\\d+)*dec$", name, 0, 0))
    return -1;
  return device ? (int) strtol (device + strlen ("device"), NULL, 10) : 0;
}

void
nvdec_rank (guint64 bytes)
{
  GList *features = gst_registry_get_feature_list_by_plugin (gst_registry_get (), "nvcodec");

  for (GList *item = features; item; item = item->next) {
    const char *name = GST_OBJECT_NAME (item->data);
    guint rank = bytes < LEAST_BYTES ? GST_RANK_MARGINAL : 2 * GST_RANK_PRIMARY;

    /* Until 1.24 there are two kinds. The stateless one keeps its session when the caps change. */
    if (nvdec_gpu (name) >= 0 && gst_plugin_feature_get_rank (item->data) != GST_RANK_NONE)
      gst_plugin_feature_set_rank (item->data, rank + (strstr (name, "sl") != NULL));
  }
  gst_plugin_feature_list_free (features);
}
