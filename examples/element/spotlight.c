/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* spotlight: dims the picture where its optical flow is slow. */
#include <cuv/cuv.h>

#include "spotlight.h"

#define CAPS CUV_VIDEO_CAPS ("{ NV12, I420, GRAY8 }")

const char *spotlight_launch (const SpotlightArgs *args, int device, void *stream);

G_DECLARE_FINAL_TYPE (Spotlight, spotlight, EXAMPLE, SPOTLIGHT, CuvFilter)
struct _Spotlight {
  CuvFilter parent;
  _Atomic float speed; /* any thread may set it */
};
G_DEFINE_TYPE (Spotlight, spotlight, CUV_TYPE_FILTER)

static void
run_rows (const void *data, int first, int end)
{
  const SpotlightArgs *args = data;

  for (int y = first; y < end; y++)
    for (int x = 0; x < args->width; x++)
      spotlight_pixel (args, x, y);
}

static gboolean
process (CuvFilter *filter, GstBuffer *input)
{
  CuvStream *stream = cuv_filter_get_stream (filter);
  int device = cuv_stream_get_device_id (stream);
  const char *failure = NULL;
  CuvImage in, flow, out;
  GstBuffer *output;

  if (!cuv_filter_read (filter, input, &in) ||
      !cuv_filter_read_flow (filter, input, CUV_FLOW_FORWARD, &flow) ||
      !(output = cuv_filter_acquire_output (filter, input, &out)))
    return FALSE;

  SpotlightArgs args = { out.planes[0], flow.planes[0], out.desc.width, out.desc.height,
    out.desc.color.limited_range ? 16 : 0, EXAMPLE_SPOTLIGHT (filter)->speed };

  cuv_stream_copy_image (stream, &out, &in);
  if (device == CUV_DEVICE_CPU)
    cuv_stream_run_on_cpu (stream, run_rows, args.height, &args, sizeof args);
#if HAVE_CUDA
  else
    failure = spotlight_launch (&args, device, cuv_stream_get_cuda_stream (stream));
#endif

  if (failure)
    GST_ELEMENT_ERROR (filter, RESOURCE, FAILED, ("Cannot run the kernel: %s.", failure), (NULL));
  else
    cuv_filter_finish_output (filter, output);
  return !failure;
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  EXAMPLE_SPOTLIGHT (object)->speed = g_value_get_float (value);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_float (value, EXAMPLE_SPOTLIGHT (object)->speed);
}

static void
spotlight_class_init (SpotlightClass *klass)
{
  G_OBJECT_CLASS (klass)->set_property = set_property;
  G_OBJECT_CLASS (klass)->get_property = get_property;
  g_object_class_install_property (G_OBJECT_CLASS (klass), 1,
      g_param_spec_float ("speed", "Speed", "The pixels a frame that give full brightness", 0.01f,
          1000, 2, G_PARAM_READWRITE | G_PARAM_CONSTRUCT | GST_PARAM_MUTABLE_PLAYING));
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Spotlight",
      "Filter/Effect/Video", "Dims what does not move", "The gst-cudavision authors");
  CUV_FILTER_CLASS (klass)->flags = HAVE_CUDA ? 0 : CUV_FILTER_CPU_ONLY;
  CUV_FILTER_CLASS (klass)->process = process;
  cuv_filter_class_add_pads (CUV_FILTER_CLASS (klass), CAPS, CAPS);
}

static void
spotlight_init (Spotlight *self)
{
}

static gboolean
plugin_init (GstPlugin *plugin)
{
  return gst_element_register (plugin, "spotlight", GST_RANK_NONE, spotlight_get_type ());
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, spotlight, "An example of a CuvFilter",
    plugin_init, "1.0", "LGPL", PACKAGE, "Unknown package origin")
