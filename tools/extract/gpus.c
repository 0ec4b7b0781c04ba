/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/extract/gpus.h"

#include "tools/extract/error.h"
#include "tools/extract/pipeline.h"

static gboolean
add_gpu (GArray *gpus, int id, GError **error)
{
  g_autofree char *description = g_strdup_printf ("cuvupload cuda-device-id=%d ! cuvconvert", id);
  GstElement *pipeline = pipeline_new (description, NULL);

  if (!pipeline)
    return FAIL (
        error, "GStreamer cannot find the cudavision plugin. Add its folder to GST_PLUGIN_PATH");

  if (!pipeline_play (pipeline, error)) {
    pipeline_free (pipeline);
    return FALSE;
  }
  g_array_append_val (gpus, ((Gpu){ id, pipeline }));
  return TRUE;
}

static void
clear_gpu (gpointer gpu)
{
  pipeline_free (((Gpu *) gpu)->probe);
}

GArray *
gpus_find (int most, GError **fallback, GError **error)
{
  g_autoptr (GArray) gpus = g_array_new (FALSE, FALSE, sizeof (Gpu));

  g_array_set_clear_func (gpus, clear_gpu);

  /* An explicit id never falls back to the CPU, and -1 does. */
  if (!add_gpu (gpus, 0, fallback))
    return add_gpu (gpus, -1, error) ? g_steal_pointer (&gpus) : NULL;

  while ((int) gpus->len < most && add_gpu (gpus, (int) gpus->len, NULL))
    continue;
  return g_steal_pointer (&gpus);
}
