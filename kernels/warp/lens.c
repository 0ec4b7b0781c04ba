/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/warp/lens.h"

/* OpenCV chooses a view from a grid of this many points a side, undistorted in this many steps.
 * The steps are too few to converge on a wide lens, but more would give another view than its. */
#define VIEW_GRID 9
#define VIEW_STEPS 5

#define EXACT_STEPS 50

static double
standard_gain (const double *k, double r2)
{
  return (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) / (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7])));
}

static double
fisheye_radius (const double *k, double theta)
{
  double t2 = theta * theta;

  return theta * (1 + t2 * (k[0] + t2 * (k[1] + t2 * (k[2] + t2 * k[3]))));
}

static CuvPoint
standard_ray (const double *k, CuvPoint seen, int steps)
{
  CuvPoint p = seen;

  for (int i = 0; i < steps; i++) {
    double r2 = p.x * p.x + p.y * p.y, gain = standard_gain (k, r2);
    double tangential = 2 * (k[2] * p.y + k[3] * p.x);

    if (gain < 0)
      return seen;
    p = (CuvPoint){ (seen.x - p.x * tangential - k[3] * r2) / gain,
      (seen.y - p.y * tangential - k[2] * r2) / gain };
  }
  return p;
}

/* By Newton's method. */
static CuvPoint
fisheye_ray (const double *k, CuvPoint seen)
{
  double radius = CLAMP (hypot (seen.x, seen.y), 1e-9, G_PI_2), theta = radius;

  for (int i = 0; i < EXACT_STEPS; i++) {
    double t2 = theta * theta;

    theta -= (fisheye_radius (k, theta) - radius) /
        (1 + t2 * (3 * k[0] + t2 * (5 * k[1] + t2 * (7 * k[2] + t2 * 9 * k[3]))));
  }

  double gain = theta > 0 && theta < G_PI_2 ? tan (theta) / radius : NAN;
  return (CuvPoint){ seen.x * gain, seen.y * gain };
}

static CuvPoint
pixel_ray (const CuvCalibration *c, double x, double y, int steps)
{
  CuvPoint seen = { (x - c->camera.cx) / c->camera.fx, (y - c->camera.cy) / c->camera.fy };

  return c->model == CUV_LENS_FISHEYE ? fisheye_ray (c->k, seen) : standard_ray (c->k, seen, steps);
}

/* The focal length and centre, along one axis, that spread the rays from @low to @high over @size
 * pixels; added with @weight. */
static void
add_fit (double low, double high, int size, double weight, double *focal, double *centre)
{
  double f = (size - 1) / (high - low);

  *focal += weight * f;
  *centre -= weight * f * low;
}

/* The view of getOptimalNewCameraMatrix(), as of OpenCV 4.10. */
static CuvCamera
standard_view (const CuvCalibration *c, double alpha)
{
  const int last = VIEW_GRID - 1;
  CuvPoint outer_low = { INFINITY, INFINITY }, outer_high = { -INFINITY, -INFINITY };
  CuvPoint inner_low = outer_high, inner_high = outer_low;
  CuvCamera view = { 0 };

  for (int j = 0; j <= last; j++) {
    for (int i = 0; i <= last; i++) {
      CuvPoint p =
          pixel_ray (c, (c->width - 1.0) * i / last, (c->height - 1.0) * j / last, VIEW_STEPS);

      outer_low = (CuvPoint){ fmin (outer_low.x, p.x), fmin (outer_low.y, p.y) };
      outer_high = (CuvPoint){ fmax (outer_high.x, p.x), fmax (outer_high.y, p.y) };
      if (i == 0)
        inner_low.x = fmax (inner_low.x, p.x);
      if (i == last)
        inner_high.x = fmin (inner_high.x, p.x);
      if (j == 0)
        inner_low.y = fmax (inner_low.y, p.y);
      if (j == last)
        inner_high.y = fmin (inner_high.y, p.y);
    }
  }

  add_fit (inner_low.x, inner_high.x, c->width, 1 - alpha, &view.fx, &view.cx);
  add_fit (inner_low.y, inner_high.y, c->height, 1 - alpha, &view.fy, &view.cy);
  add_fit (outer_low.x, outer_high.x, c->width, alpha, &view.fx, &view.cx);
  add_fit (outer_low.y, outer_high.y, c->height, alpha, &view.fy, &view.cy);
  return view;
}

/* The view of OpenCV's fisheye::estimateNewCameraMatrixForUndistortRectify(). The corners of a
 * fisheye picture may see behind the camera, so it goes by the middles of the four edges. */
static CuvCamera
fisheye_view (const CuvCalibration *c, double alpha)
{
  const int w = c->width, h = c->height,
            middles[4][2] = { { 0, h / 2 }, { w, h / 2 }, { w / 2, 0 }, { w / 2, h } };
  double aspect = c->camera.fx / c->camera.fy, shortest = INFINITY, longest = 0;
  CuvPoint rays[4], centre = { 0, 0 };

  for (int i = 0; i < 4; i++) {
    rays[i] = pixel_ray (c, middles[i][0], middles[i][1], EXACT_STEPS);
    centre = (CuvPoint){ centre.x + rays[i].x / 4, centre.y + rays[i].y / 4 };
  }
  for (int i = 0; i < 4; i++) {
    double f =
        i < 2 ? w / 2.0 / fabs (rays[i].x - centre.x) : h / 2.0 / fabs (rays[i].y - centre.y);

    /* With fmin() and fmax(), GCC 12 for arm64 crashes as it vectorises this loop. */
    shortest = MIN (f, shortest);
    longest = MAX (f, longest);
  }

  double f = alpha * shortest + (1 - alpha) * longest;
  return (CuvCamera){ f, f / aspect, w / 2.0 - centre.x * f, h / 2.0 - centre.y * f };
}

/* The squared length of the ray at which the distorted radius stops growing. */
static double
turning_point (const CuvCalibration *c)
{
  const int steps = 512;
  double last = 0;

  for (int i = 1; i < steps; i++) {
    double theta = G_PI_2 * i / steps, r = tan (theta);
    double radius = c->model == CUV_LENS_FISHEYE ? fisheye_radius (c->k, theta)
                                                 : r * standard_gain (c->k, r * r);

    if (radius < last)
      return r * r;
    last = radius;
  }
  return INFINITY;
}

static gboolean
fit_to_frame (CuvCalibration *c, const CuvImageDesc *frame, GError **error)
{
  CuvCamera *camera = &c->camera;

  if (c->width == 0) {
    /* A lens is centred, more or less, so its centre tells a calibration for another size. */
    if (fabs (camera->cx / frame->width - 0.5) > 0.15 ||
        fabs (camera->cy / frame->height - 0.5) > 0.15) {
      g_set_error (error, CUV_ERROR, CUV_ERROR_SETTINGS,
          "The calibration gives no picture size, and its centre (%.0f, %.0f) is far from that of "
          "the %dx%d frames. Add image_width and image_height to it",
          camera->cx, camera->cy, frame->width, frame->height);
      return FALSE;
    }
  } else {
    double sx = (double) frame->width / c->width, sy = (double) frame->height / c->height;

    /* Sizes are rounded: 854x480 is 16:9. */
    if (fabs (sx - sy) * MIN (c->width, c->height) >= MAX (1, sx)) {
      g_set_error (error, CUV_ERROR, CUV_ERROR_SETTINGS,
          "The calibration is for %dx%d, but the frames are %dx%d, which is another aspect ratio. "
          "Calibrate the camera in this mode, or capture in that one",
          c->width, c->height, frame->width, frame->height);
      return FALSE;
    }
    *camera = (CuvCamera){ camera->fx * sx, camera->fy * sy, (camera->cx + 0.5) * sx - 0.5,
      (camera->cy + 0.5) * sy - 0.5 };
  }

  c->width = frame->width;
  c->height = frame->height;
  return TRUE;
}

gboolean
cuv_lens_init (CuvLens *lens, const CuvCalibration *calibration, const CuvImageDesc *frame,
    double alpha, GError **error)
{
  CuvCalibration c = *calibration;

  if (!fit_to_frame (&c, frame, error))
    return FALSE;

  CuvCamera view = c.camera;
  if (alpha >= 0)
    view = c.model == CUV_LENS_FISHEYE ? fisheye_view (&c, alpha) : standard_view (&c, alpha);
  if (!(view.fx > 0 && view.fy > 0 && isfinite (view.fx + view.fy + view.cx + view.cy))) {
    g_set_error (error, CUV_ERROR, CUV_ERROR_SETTINGS,
        "No flat view reaches the edges of this lens's picture, so alpha=%g cannot be met. "
        "Leave alpha at -1, and zoom with scale",
        alpha);
    return FALSE;
  }

  /* Within the view the model is followed wherever it leads, as OpenCV follows it. */
  double x = (fabs (view.cx - c.width / 2.0) + c.width / 2.0 + 1) / view.fx;
  double y = (fabs (view.cy - c.height / 2.0) + c.height / 2.0 + 1) / view.fy;

  *lens = (CuvLens){ c, view, fmax (turning_point (&c), x * x + y * y) };
  return TRUE;
}

CuvMatrix
cuv_lens_rays (const CuvLens *lens)
{
  const CuvCamera *view = &lens->view;

  return cuv_matrix_scaling (
      1 / view->fx, 1 / view->fy, -view->cx / view->fx, -view->cy / view->fy);
}

CuvPoint
cuv_lens_undistort (const CuvLens *lens, CuvPoint pixel)
{
  CuvPoint ray = pixel_ray (&lens->calibration, pixel.x, pixel.y, EXACT_STEPS);

  return (CuvPoint){ ray.x * lens->view.fx + lens->view.cx, ray.y * lens->view.fy + lens->view.cy };
}
