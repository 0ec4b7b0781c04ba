/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-cudawarp
 *
 * Moves the pixels of each frame: along its optical flow, out of a lens's distortion, and through a
 * perspective matrix, all in one resampling. The size of the output comes from downstream.
 *
 * |[
 * gst-launch-1.0 videotestsrc ! cudawarp angle=10 scale=0.8 ! cudaglsink
 * ]|
 */
#include "gst/elements.h"
#include "gst/warp/calibration.h"
#include "gst/warp/geometry.h"
#include "gst/warp/metas.h"

typedef enum {
  MODE_MATRIX,
  MODE_FLOW,
} Mode;

typedef struct {
  CuvWarpGeometry geometry;
  Mode mode;
  CuvInterpolation interpolation;
  CuvBorder border;
  guint border_color;
  CuvLensModel lens_model;
  gboolean rectify;
  double alpha;
} Settings;

struct _CuvWarpFilter {
  CuvFilter parent;

  /* Under the object lock. */
  Settings settings;
  char *calibration_file;
  char *camera;

  CuvWarp *warp;
  CuvCalibration calibration; /* of the model CUV_LENS_NONE if there is no file */
  CuvLens lens;
  double lens_alpha; /* what `lens` was made for; NaN if it was not */
};

CUV_DEFINE_ELEMENT (CuvWarpFilter, cuv_warp_filter, CUV_TYPE_FILTER, "cuvwarp")

/* The same size is preferred, and any other will do. */
static GstCaps *
cuv_warp_filter_transform_caps (CuvFilter *filter, GstPadDirection direction, GstCaps *caps)
{
  GstCaps *resized = gst_caps_copy (caps);

  for (guint i = 0; i < gst_caps_get_size (resized); i++)
    gst_structure_set (gst_caps_get_structure (resized, i), "width", GST_TYPE_INT_RANGE, 1,
        CUV_MAX_SIZE, "height", GST_TYPE_INT_RANGE, 1, CUV_MAX_SIZE, NULL);
  return gst_caps_merge (gst_caps_copy (caps), resized);
}

/* Caps that are silent on colour mean BT.601 at one height and BT.709 at another. A warp converts
 * nothing, so when the height changes it has to say which it got. */
static void
keep_colorimetry (const GstCaps *from, GstStructure *to)
{
  GstVideoInfo video;

  if (gst_structure_has_name (to, "video/x-raw") && gst_video_info_from_caps (&video, from) &&
      GST_VIDEO_INFO_IS_YUV (&video) && !gst_structure_has_field (to, "colorimetry")) {
    g_autofree char *name = gst_video_colorimetry_to_string (&video.colorimetry);

    gst_structure_set (to, "colorimetry", G_TYPE_STRING, name, NULL);
  }
}

static GstCaps *
cuv_warp_filter_fixate_caps (CuvFilter *filter, GstCaps *input, GstCaps *allowed)
{
  const GstStructure *from = gst_caps_get_structure (input, 0);
  int width = 0, height = 0, new_height = 0;

  /* A scaler downstream lists the final size first, and taking that would crop. */
  g_autoptr (GstCaps) same = gst_caps_intersect (input, allowed);
  GstCaps *result = gst_caps_copy_nth (gst_caps_is_empty (same) ? allowed : same, 0);
  GstStructure *to = gst_caps_get_structure (result, 0);

  gst_structure_get (from, "width", G_TYPE_INT, &width, "height", G_TYPE_INT, &height, NULL);
  gst_structure_fixate_field_nearest_int (to, "width", width);
  gst_structure_fixate_field_nearest_int (to, "height", height);
  if (gst_structure_get_int (to, "height", &new_height) && new_height != height)
    keep_colorimetry (input, to);
  return gst_caps_fixate (result);
}

static void
cuv_warp_filter_release (CuvFilter *filter)
{
  g_clear_pointer (&CUV_WARP_FILTER (filter)->warp, cuv_warp_free);
}

static gboolean
read_calibration (CuvWarpFilter *self, GError **error)
{
  g_autoptr (GPtrArray) warnings = g_ptr_array_new_with_free_func (g_free);

  GST_OBJECT_LOCK (self);
  g_autofree char *path = g_strdup (self->calibration_file);
  g_autofree char *camera = g_strdup (self->camera);
  Settings s = self->settings;
  GST_OBJECT_UNLOCK (self);

  CuvCalibrationOptions options = { camera, s.lens_model, s.rectify };
  GST_DEBUG_OBJECT (
      self, "calibration file: %s, camera: %s", GST_STR_NULL (path), GST_STR_NULL (camera));
  self->calibration = (CuvCalibration){ CUV_LENS_NONE };
  self->lens_alpha = NAN;
  if (path && *path && !cuv_calibration_read (path, &options, &self->calibration, warnings, error))
    return FALSE;

  if (self->calibration.rectify && s.alpha >= 0)
    g_ptr_array_add (warnings,
        g_strdup ("With rectify=true the calibration gives the view, so alpha is ignored. "
                  "Zoom with scale instead"));
  for (guint i = 0; i < warnings->len; i++)
    GST_ELEMENT_WARNING (self, RESOURCE, SETTINGS, ("%s", (char *) warnings->pdata[i]), (NULL));
  return TRUE;
}

static gboolean
cuv_warp_filter_configure (CuvFilter *filter)
{
  CuvWarpFilter *self = CUV_WARP_FILTER (filter);
  g_autoptr (GError) error = NULL;

  if (!read_calibration (self, &error))
    return CUV_FILTER_ERROR (self, error);

  cuv_warp_filter_release (filter);
  self->warp = cuv_warp_new (
      cuv_filter_get_stream (filter), cuv_filter_get_input_desc (filter)->format, &error);
  return self->warp || CUV_FILTER_ERROR (self, error);
}

static gboolean
choose_lens (CuvWarpFilter *self, double alpha, CuvWarpParams *params, GError **error)
{
  if (self->calibration.model == CUV_LENS_NONE)
    return TRUE;
  if (alpha != self->lens_alpha &&
      !cuv_lens_init (
          &self->lens, &self->calibration, cuv_filter_get_input_desc (&self->parent), alpha, error))
    return FALSE;
  self->lens_alpha = alpha;
  params->lens = &self->lens;
  return TRUE;
}

static gboolean
cuv_warp_filter_process (CuvFilter *filter, GstBuffer *input)
{
  CuvWarpFilter *self = CUV_WARP_FILTER (filter);
  const CuvImageDesc *from = cuv_filter_get_input_desc (filter);
  const CuvImageDesc *to = cuv_filter_get_output_desc (filter);
  g_autoptr (GError) error = NULL;
  CuvImage in, out, flow = { 0 };
  GstBuffer *output;

  GST_OBJECT_LOCK (self);
  Settings s = self->settings;
  GST_OBJECT_UNLOCK (self);

  CuvWarpParams params = {
    .interpolation = s.interpolation, .border = s.border, .border_color = s.border_color
  };
  if (!cuv_warp_geometry_resolve (&s.geometry, input, from, to, &params.matrix, &error))
    return CUV_FILTER_ERROR (self, error);
  if (!choose_lens (self, s.alpha, &params, &error))
    return CUV_FILTER_ERROR (self, error);

  if ((s.mode == MODE_FLOW && !cuv_filter_read_flow (filter, input, CUV_FLOW_FORWARD, &flow)) ||
      !cuv_filter_read (filter, input, &in) ||
      !(output = cuv_filter_acquire_output (filter, input, &out)))
    return FALSE;

  params.flow = flow.planes[0].data ? &flow : NULL;
  cuv_warp_carry_metas (&params, input, from, output, to);
  cuv_warp_run (self->warp, &params, &in, &out);
  cuv_filter_finish_output (filter, output);
  return TRUE;
}

static void
cuv_warp_filter_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  CuvWarpFilter *self = CUV_WARP_FILTER (object);
  gpointer field = G_STRUCT_MEMBER_P (self, id);

  GST_OBJECT_LOCK (self);
  if (GST_VALUE_HOLDS_ARRAY (value))
    *(CuvNumbers *) field = cuv_numbers_from_value (value);
  else
    cuv_property_store (field, value);
  GST_OBJECT_UNLOCK (self);

  /* Even for the same name: the file may have changed. */
  if (field == &self->calibration_file || field == &self->camera ||
      field == &self->settings.lens_model || field == &self->settings.rectify)
    cuv_filter_request_configure (CUV_FILTER (self));
}

static void
cuv_warp_filter_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  gconstpointer field = G_STRUCT_MEMBER_P (object, id);

  GST_OBJECT_LOCK (object);
  if (GST_VALUE_HOLDS_ARRAY (value))
    cuv_numbers_to_value (field, value);
  else
    cuv_property_load (field, value);
  GST_OBJECT_UNLOCK (object);
}

static void
cuv_warp_filter_finalize (GObject *object)
{
  g_free (CUV_WARP_FILTER (object)->calibration_file);
  g_free (CUV_WARP_FILTER (object)->camera);
  G_OBJECT_CLASS (cuv_warp_filter_parent_class)->finalize (object);
}

static const GEnumValue modes[] = {
  { MODE_MATRIX, "Use the matrix and the lens alone", "matrix" },
  { MODE_FLOW, "First align each frame with the one before, along its flow", "flow" },
  { 0 },
};

static const GEnumValue interpolations[] = {
  { CUV_INTERPOLATION_NEAREST, "The nearest pixel", "nearest" },
  { CUV_INTERPOLATION_LINEAR, "Bilinear, from 2x2 pixels", "linear" },
  { CUV_INTERPOLATION_CUBIC, "Bicubic, from 4x4 pixels", "cubic" },
  { 0 },
};

static const GEnumValue borders[] = {
  { CUV_BORDER_CONSTANT, "The border colour", "constant" },
  { CUV_BORDER_REPLICATE, "The edge pixel: aaa|abcd", "replicate" },
  { CUV_BORDER_REFLECT, "A mirror image: cba|abcd", "reflect" },
  { CUV_BORDER_WRAP, "The opposite side: bcd|abcd", "wrap" },
  { 0 },
};

static const GEnumValue lens_models[] = {
  { CUV_LENS_NONE, "As the file says, or else standard", "auto" },
  { CUV_LENS_STANDARD, "Plumb-bob or rational, from cv::calibrateCamera", "standard" },
  { CUV_LENS_FISHEYE, "Equidistant, from cv::fisheye::calibrate", "fisheye" },
  { 0 },
};

static void
install_properties (GObjectClass *klass)
{
  /* The arrays have no spec for their elements. With one, GStreamer before 1.20 refuses integers
   * among doubles, and every version refuses a bad entry with no more than a log line. */
  const GParamFlags live = CUV_PARAM_LIVE, settable = live & ~GST_PARAM_CONTROLLABLE;

  CUV_INSTALL_PROPERTY (klass, CuvWarpFilter, settings.geometry.matrix,
      gst_param_spec_array ("matrix", "Matrix",
          "3x3 matrix from input to output pixels, row by row: \"<a,b,c,d,e,f,g,h,i>\". "
          "Empty for the identity",
          NULL, settable));
  CUV_INSTALL_PROPERTY (klass, CuvWarpFilter, settings.geometry.source_points,
      gst_param_spec_array ("source-points", "Source points",
          "Four input pixels that go to target-points: \"<x1,y1,x2,y2,x3,y3,x4,y4>\". "
          "Empty for the corners, clockwise from the top left",
          NULL, settable));
  CUV_INSTALL_PROPERTY (klass, CuvWarpFilter, settings.geometry.target_points,
      gst_param_spec_array ("target-points", "Target points",
          "The four output pixels to which source-points go, in the same form", NULL, settable));
  CUV_INSTALL_PROPERTY (klass, CuvWarpFilter, settings.geometry.angle,
      g_param_spec_double ("angle", "Angle",
          "Anticlockwise rotation about the input's centre, in degrees", -G_MAXDOUBLE, G_MAXDOUBLE,
          0, live));
  CUV_INSTALL_PROPERTY (klass, CuvWarpFilter, settings.geometry.scale,
      g_param_spec_double ("scale", "Scale", "Magnification about the input's centre", -G_MAXDOUBLE,
          G_MAXDOUBLE, 1, live));
  CUV_INSTALL_PROPERTY (klass, CuvWarpFilter, settings.geometry.translate_x,
      g_param_spec_double ("translate-x", "Translate x", "Shift to the right, in pixels",
          -G_MAXDOUBLE, G_MAXDOUBLE, 0, live));
  CUV_INSTALL_PROPERTY (klass, CuvWarpFilter, settings.geometry.translate_y,
      g_param_spec_double ("translate-y", "Translate y", "Shift downwards, in pixels", -G_MAXDOUBLE,
          G_MAXDOUBLE, 0, live));
  CUV_INSTALL_PROPERTY (klass, CuvWarpFilter, settings.geometry.inverse,
      g_param_spec_boolean ("inverse", "Inverse",
          "The points, matrix, angle, scale and shift go from the output to the input", FALSE,
          live));
  CUV_INSTALL_PROPERTY (klass, CuvWarpFilter, settings.mode,
      g_param_spec_enum ("mode", "Mode", "Whether to follow the optical flow",
          g_enum_register_static ("CuvWarpMode", modes), MODE_MATRIX, live));
  CUV_INSTALL_PROPERTY (klass, CuvWarpFilter, settings.interpolation,
      g_param_spec_enum ("interpolation", "Interpolation", "How to read between pixels",
          g_enum_register_static ("CuvWarpInterpolation", interpolations), CUV_INTERPOLATION_LINEAR,
          live));
  CUV_INSTALL_PROPERTY (klass, CuvWarpFilter, settings.border,
      g_param_spec_enum ("border", "Border", "What lies outside the input",
          g_enum_register_static ("CuvWarpBorder", borders), CUV_BORDER_CONSTANT, live));
  CUV_INSTALL_PROPERTY (klass, CuvWarpFilter, settings.border_color,
      g_param_spec_uint ("border-color", "Border colour",
          "Colour of the constant border, and of what lies beyond the horizon, as 0xAARRGGBB", 0,
          G_MAXUINT32, CUV_WARP_BLACK, live));
  CUV_INSTALL_PROPERTY (klass, CuvWarpFilter, calibration_file,
      g_param_spec_string ("calibration-file", "Calibration file",
          "Undistort with this calibration from OpenCV, ROS, Kalibr, EuRoC, ORB-SLAM or Gyroflow",
          NULL, settable));
  CUV_INSTALL_PROPERTY (klass, CuvWarpFilter, camera,
      g_param_spec_string ("camera", "Camera",
          "Which camera of the calibration file to use, if it has several", NULL, settable));
  CUV_INSTALL_PROPERTY (klass, CuvWarpFilter, settings.rectify,
      g_param_spec_boolean ("rectify", "Rectify",
          "Apply the calibration's R and P matrices, as ROS's image_proc does", FALSE, settable));
  CUV_INSTALL_PROPERTY (klass, CuvWarpFilter, settings.lens_model,
      g_param_spec_enum ("lens-model", "Lens model", "What the calibration's coefficients mean",
          g_enum_register_static ("CuvWarpLensModel", lens_models), CUV_LENS_NONE, settable));
  CUV_INSTALL_PROPERTY (klass, CuvWarpFilter, settings.alpha,
      g_param_spec_double ("alpha", "Alpha",
          "Undistorted view: from 0, only valid pixels, to 1, every input pixel. "
          "Negative keeps the calibration's camera matrix",
          -1, 1, -1, live));
}

static void
cuv_warp_filter_class_init (CuvWarpFilterClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  CuvFilterClass *filter_class = CUV_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA warp",
      "Filter/Effect/Video/Hardware",
      "Warps video by a perspective matrix, a lens calibration and optical flow", CUV_AUTHOR);

  object_class->set_property = cuv_warp_filter_set_property;
  object_class->get_property = cuv_warp_filter_get_property;
  object_class->finalize = cuv_warp_filter_finalize;
  install_properties (object_class);

  filter_class->flags = CUV_FILTER_MOVES_PIXELS;
  filter_class->transform_caps = cuv_warp_filter_transform_caps;
  filter_class->fixate_caps = cuv_warp_filter_fixate_caps;
  filter_class->configure = cuv_warp_filter_configure;
  filter_class->release = cuv_warp_filter_release;
  filter_class->process = cuv_warp_filter_process;
  cuv_filter_class_add_pads (filter_class, CUV_PICTURE_CAPS, CUV_PICTURE_CAPS);
}

static void
cuv_warp_filter_init (CuvWarpFilter *self)
{
  self->settings = (Settings){ .geometry.scale = 1,
    .interpolation = CUV_INTERPOLATION_LINEAR,
    .border_color = CUV_WARP_BLACK,
    .alpha = -1 };
}
