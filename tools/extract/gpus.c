/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/extract/gpus.h"

#include "tools/extract/error.h"
#include "tools/extract/nvdec.h"
#include "tools/extract/pipeline.h"

static void
clear_gpu (Gpu *gpu)
{
  g_clear_pointer (&gpu->probe, pipeline_free);
  av_buffer_unref (&gpu->nvdec);
}

static gboolean
add_gpu (GArray *gpus, int id, gboolean with_nvdec, GError **error)
{
  g_autofree char *description = g_strdup_printf ("cuvupload cuda-device-id=%d ! cuvconvert", id);
  GstElement *pipeline = pipeline_new (description, NULL);

  if (!pipeline)
    return FAIL (
        error, "GStreamer cannot find the cudavision plugin. Add its folder to GST_PLUGIN_PATH");

  Gpu gpu = { id, pipeline, with_nvdec ? nvdec_open_device (id) : NULL };
  if (!pipeline_play (pipeline, error)) {
    clear_gpu (&gpu);
    return FALSE;
  }
  g_array_append_val (gpus, gpu);
  return TRUE;
}

GArray *
gpus_find (int most, gboolean with_nvdec, GError **fallback, GError **error)
{
  g_autoptr (GArray) gpus = g_array_new (FALSE, FALSE, sizeof (Gpu));

  g_array_set_clear_func (gpus, (GDestroyNotify) clear_gpu);

  /* An explicit id never falls back to the CPU, and -1 does. */
  if (!add_gpu (gpus, 0, with_nvdec, fallback))
    return add_gpu (gpus, -1, FALSE, error) ? g_steal_pointer (&gpus) : NULL;

  while ((int) gpus->len < most && add_gpu (gpus, (int) gpus->len, with_nvdec, NULL))
    continue;
  return g_steal_pointer (&gpus);
}
