/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-cudakernel
 *
 * Runs the user's own code on each pixel. The code is the body of a C++ function, which is compiled
 * before the first frame. It is trusted, as a plugin is.
 *
 * |[
 * gst-launch-1.0 videotestsrc pattern=ball ! cudakernel code="out = abs(in - previous(x, y))" ! \
 *     cudaglsink
 * ]|
 */
#include <glib/gstdio.h>

#include "gst/convert/fixate.h"
#include "gst/elements.h"
#include "gst/flow/direction.h"
#include "kernels/pixel/pixel.h"

#define MAX_FILE_BYTES (1024 * 1024)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct _CuvKernelFilter {
  CuvFilter parent;

  /* Under the object lock. */
  char *code, *location;
  CuvFlowChoice direction;
  float params[CUV_PIXEL_N_PARAMS];

  CuvPixelStep *step;
};

CUV_DEFINE_ELEMENT (CuvKernelFilter, cuv_kernel_filter, CUV_TYPE_FILTER, "cuvkernel")

static GstCaps *
cuv_kernel_filter_transform_caps (CuvFilter *filter, GstPadDirection direction, GstCaps *caps)
{
  return gst_caps_merge (gst_caps_ref (caps), cuv_caps_in_formats (caps, CUV_PICTURE_CAPS));
}

static GstCaps *
cuv_kernel_filter_fixate_caps (CuvFilter *filter, GstCaps *input, GstCaps *allowed)
{
  return cuv_caps_fixate_nearest (allowed, input);
}

static char *
read_code (const char *path, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);
  g_autofree char *text = NULL;
  GStatBuf status;
  gsize length;

  if (g_stat (path, &status) == 0 && (!S_ISREG (status.st_mode) || status.st_size > MAX_FILE_BYTES))
    g_set_error (error, CUV_ERROR, CUV_ERROR_SETTINGS,
        "%s is not a file of up to 1 MB. Set location to the file that has the code", name);
  else if (!g_file_get_contents (path, &text, &length, error))
    return NULL;
  else if (strlen (text) < length)
    g_set_error (
        error, CUV_ERROR, CUV_ERROR_SETTINGS, "%s is not UTF-8 text. Save it as that", name);
  else
    return g_strdup (
        text + (g_str_has_prefix (text, BYTE_ORDER_MARK) ? strlen (BYTE_ORDER_MARK) : 0));
  return NULL;
}

static void
cuv_kernel_filter_release (CuvFilter *filter)
{
  g_clear_pointer (&CUV_KERNEL_FILTER (filter)->step, cuv_pixel_step_free);
}

static gboolean
cuv_kernel_filter_configure (CuvFilter *filter)
{
  CuvKernelFilter *self = CUV_KERNEL_FILTER (filter);
  g_autoptr (GError) error = NULL;

  GST_OBJECT_LOCK (self);
  g_autofree char *code = g_strdup (self->code), *location = g_strdup (self->location);
  GST_OBJECT_UNLOCK (self);

  if (!code && !location) {
    GST_ELEMENT_ERROR (self, RESOURCE, SETTINGS,
        ("Set either code or location, such as code=\"out = 1 - in\"."), (NULL));
    return FALSE;
  }
  if (location && !(code = read_code (location, &error)))
    return CUV_FILTER_ERROR (self, error);

  GST_DEBUG_OBJECT (self, "compiling:\n%s", code);
  cuv_kernel_filter_release (filter);
  self->step = cuv_pixel_step_new (cuv_filter_get_stream (filter), code, location ?: "code",
      cuv_filter_get_input_desc (filter), cuv_filter_get_output_desc (filter), &error);
  return self->step || CUV_FILTER_ERROR (self, error);
}

static void
cuv_kernel_filter_restart (CuvFilter *filter)
{
  cuv_pixel_step_restart (CUV_KERNEL_FILTER (filter)->step);
}

static float
seconds_of (CuvFilter *filter, GstBuffer *frame)
{
  const GstSegment *segment = &filter->parent.segment;
  GstClockTime time = GST_BUFFER_PTS (frame);

  if (segment->format == GST_FORMAT_TIME)
    time = gst_segment_to_stream_time (segment, GST_FORMAT_TIME, time);
  return GST_CLOCK_TIME_IS_VALID (time) ? (float) ((double) time / GST_SECOND) : 0;
}

static gboolean
cuv_kernel_filter_process (CuvFilter *filter, GstBuffer *input)
{
  CuvKernelFilter *self = CUV_KERNEL_FILTER (filter);
  float params[CUV_PIXEL_N_PARAMS];
  CuvImage in, out, flow = { 0 };
  GstBuffer *output;

  GST_OBJECT_LOCK (self);
  CuvFlowChoice choice = self->direction;
  memcpy (params, self->params, sizeof params);
  GST_OBJECT_UNLOCK (self);

  if ((cuv_pixel_step_reads_flow (self->step) &&
          !cuv_filter_read_flow (filter, input, cuv_flow_choose (input, choice), &flow)) ||
      !cuv_filter_read (filter, input, &in) ||
      !(output = cuv_filter_acquire_output (filter, input, &out)))
    return FALSE;

  cuv_pixel_step_run (self->step, params, seconds_of (filter, input), &in, &flow, &out);
  cuv_filter_finish_output (filter, output);
  return TRUE;
}

/* A location is read again even if it is the same, because the file may have changed. */
static void
cuv_kernel_filter_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  CuvKernelFilter *self = CUV_KERNEL_FILTER (object);
  gpointer member = G_STRUCT_MEMBER_P (object, id);

  GST_OBJECT_LOCK (object);
  cuv_property_store (member, value);
  if (G_VALUE_HOLDS_STRING (value) && g_value_get_string (value)) {
    char **replaced = member == &self->code ? &self->location : &self->code;

    g_clear_pointer (replaced, g_free);
  }
  GST_OBJECT_UNLOCK (object);

  if (G_VALUE_HOLDS_STRING (value))
    cuv_filter_request_configure (CUV_FILTER (object));
}

static void
cuv_kernel_filter_finalize (GObject *object)
{
  g_free (CUV_KERNEL_FILTER (object)->code);
  g_free (CUV_KERNEL_FILTER (object)->location);
  G_OBJECT_CLASS (cuv_kernel_filter_parent_class)->finalize (object);
}

static void
install_properties (GObjectClass *klass)
{
  const GParamFlags settable = CUV_PARAM_LIVE & ~GST_PARAM_CONTROLLABLE;

  CUV_INSTALL_PROPERTY (klass, CuvKernelFilter, code,
      g_param_spec_string ("code", "Code",
          "C++ for one pixel, which sets out from in, at(x, y), previous(x, y), flow(x, y), time "
          "and param[]",
          NULL, settable));
  CUV_INSTALL_PROPERTY (klass, CuvKernelFilter, location,
      g_param_spec_string ("location", "Location", "A file that holds the code", NULL, settable));
  CUV_INSTALL_PROPERTY (klass, CuvKernelFilter, direction, cuv_flow_choice_param_spec ());

  for (int i = 0; i < CUV_PIXEL_N_PARAMS; i++) {
    g_autofree char *name = g_strdup_printf ("param%d", i);
    g_autofree char *blurb = g_strdup_printf ("What the code reads as param[%d]", i);

    cuv_property_install (klass, offsetof (CuvKernelFilter, params) + i * sizeof (float),
        sizeof (float),
        g_param_spec_float (name, name, blurb, -G_MAXFLOAT, G_MAXFLOAT, 0,
            CUV_PARAM_LIVE & ~G_PARAM_STATIC_STRINGS));
  }
}

static void
cuv_kernel_filter_class_init (CuvKernelFilterClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  CuvFilterClass *filter_class = CUV_FILTER_CLASS (klass);

  object_class->set_property = cuv_kernel_filter_set_property;
  object_class->finalize = cuv_kernel_filter_finalize;
  install_properties (object_class);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA kernel",
      "Filter/Effect/Video/Hardware", "Runs your own code on each pixel", CUV_AUTHOR);

  filter_class->flags = CUV_FILTER_BRIDGES_GAPS;
  filter_class->transform_caps = cuv_kernel_filter_transform_caps;
  filter_class->fixate_caps = cuv_kernel_filter_fixate_caps;
  filter_class->configure = cuv_kernel_filter_configure;
  filter_class->release = cuv_kernel_filter_release;
  filter_class->restart = cuv_kernel_filter_restart;
  filter_class->process = cuv_kernel_filter_process;
  cuv_filter_class_add_pads (filter_class, CUV_COMMON_CAPS, CUV_COMMON_CAPS);
}

static void
cuv_kernel_filter_init (CuvKernelFilter *self)
{
}
