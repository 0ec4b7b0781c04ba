/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/warp/lens.h"

/* OpenCV chooses a view from a grid of this many points a side, undistorted in this many steps.
 * The steps are too few to converge on a wide lens, but more would give another view than its. */
#define VIEW_GRID 9
#define VIEW_STEPS 5

/* Our own view goes by this many points along each edge, and by rays up to 80 degrees from the
 * axis. A flat picture of wider ones is nearly all rim. */
#define EDGE_STEPS 8
#define WIDEST_RAY 5.671

#define FARTHEST_RAY 1e4
#define BISECTIONS 44
#define TANGENTIAL_STEPS 4
#define FOLD_STEPS_PER_DEGREE 16

static double
length (CuvPoint p)
{
  return sqrt (p.x * p.x + p.y * p.y);
}

static CuvPoint
times (CuvPoint p, double factor)
{
  return (CuvPoint){ p.x * factor, p.y * factor };
}

static CuvPoint
normalise (const CuvCamera *camera, double x, double y)
{
  return (CuvPoint){ (x - camera->cx) / camera->fx, (y - camera->cy) / camera->fy };
}

/* Of a grid that divides the frame into @last by @last cells. */
static CuvPoint
grid_point (const CuvCalibration *c, int i, int j, int last)
{
  return normalise (&c->camera, (c->width - 1.0) * i / last, (c->height - 1.0) * j / last);
}

static double
standard_gain (const double *k, double r2)
{
  return (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) / (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7])));
}

/* The distorted radius. @t is the angle of a fisheye's ray, and otherwise its tangent. */
static double
bend (const CuvCalibration *c, double t)
{
  const double *k = c->k, t2 = t * t;

  if (c->model == CUV_LENS_FISHEYE)
    return t * (1 + t2 * (k[0] + t2 * (k[1] + t2 * (k[2] + t2 * k[3]))));
  return t * standard_gain (k, t2);
}

/* Whether the model mirrors the picture anywhere at the angle @theta from the axis. */
static gboolean
is_folded (const CuvCalibration *c, double theta)
{
  const double step = 1e-7;
  gboolean is_fisheye = c->model == CUV_LENS_FISHEYE;
  double t = is_fisheye ? theta : tan (theta), radius = bend (c, t);

  /* On one side of the axis, the tangential terms take this much from the slope. */
  double tangential = is_fisheye ? 0 : 6 * t * hypot (c->k[2], c->k[3]);
  return !(radius > 0 && (bend (c, t + step) - radius) / step > tangential);
}

/* The length of the ray at which the model turns back. Rational fits often have a pole that a zero
 * all but cancels. The picture goes on beyond that thin ring, so it does not count. */
static double
find_fold (const CuvCalibration *c)
{
  const double step = G_PI / 180 / FOLD_STEPS_PER_DEGREE;
  gboolean is_rational = c->k[5] != 0 || c->k[6] != 0 || c->k[7] != 0;
  int needed = is_rational ? 2 * FOLD_STEPS_PER_DEGREE : 1, sound = 0;

  for (int i = 1; i < 90 * FOLD_STEPS_PER_DEGREE && i - sound <= needed; i++) {
    if (!is_folded (c, i * step))
      sound = i;
  }
  if (sound == 90 * FOLD_STEPS_PER_DEGREE - 1)
    return INFINITY;

  double low = sound * step, high = low + step;
  for (int i = 0; i < BISECTIONS; i++) {
    double middle = (low + high) / 2;

    *(is_folded (c, middle) ? &high : &low) = middle;
  }
  return tan (high);
}

static CuvPoint
without_tangential (const double *k, CuvPoint seen, CuvPoint ray)
{
  double r2 = ray.x * ray.x + ray.y * ray.y, gain = 2 * (k[2] * ray.y + k[3] * ray.x);

  return (CuvPoint){ seen.x - ray.x * gain - k[3] * r2, seen.y - ray.y * gain - k[2] * r2 };
}

/* As OpenCV's undistortPoints() finds it. */
static CuvPoint
rough_ray (const double *k, CuvPoint seen)
{
  CuvPoint ray = seen;

  for (int i = 0; i < VIEW_STEPS; i++) {
    double gain = standard_gain (k, ray.x * ray.x + ray.y * ray.y);

    if (gain < 0)
      return seen;
    ray = times (without_tangential (k, seen, ray), 1 / gain);
  }
  return ray;
}

static CuvPoint
radial_ray (const CuvLens *lens, CuvPoint seen)
{
  gboolean is_fisheye = lens->calibration.model == CUV_LENS_FISHEYE;
  double radius = length (seen), farthest = MIN (sqrt (lens->max_r2), FARTHEST_RAY);
  double low = 0, high = is_fisheye ? atan (farthest) : farthest;

  for (int i = 0; i < BISECTIONS; i++) {
    double middle = (low + high) / 2;

    *(bend (&lens->calibration, middle) < radius ? &low : &high) = middle;
  }
  return radius > 0 ? times (seen, (is_fisheye ? tan (high) : high) / radius) : seen;
}

/* The ray that is @seen there or, if the model never gets so far, its last in that direction. */
static CuvPoint
exact_ray (const CuvLens *lens, CuvPoint seen)
{
  const CuvCalibration *c = &lens->calibration;
  CuvPoint ray = radial_ray (lens, seen);

  for (int i = 0; c->model == CUV_LENS_STANDARD && i < TANGENTIAL_STEPS; i++) {
    if (length (ray) < WIDEST_RAY)
      ray = radial_ray (lens, without_tangential (c->k, seen, ray));
  }
  return ray;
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
      CuvPoint p = rough_ray (c->k, grid_point (c, i, j, last));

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
 * fisheye picture may see behind the camera, so it goes by the middles of the four edges. It is all
 * zeros if one of those has no ray either. */
static CuvCamera
fisheye_view (const CuvLens *lens, double alpha)
{
  const CuvCalibration *c = &lens->calibration;
  const int w = c->width, h = c->height,
            middles[4][2] = { { 0, h / 2 }, { w, h / 2 }, { w / 2, 0 }, { w / 2, h } };
  double aspect = c->camera.fx / c->camera.fy, shortest = INFINITY, longest = 0;
  CuvPoint rays[4], centre = { 0, 0 };

  for (int i = 0; i < 4; i++) {
    CuvPoint seen = normalise (&c->camera, middles[i][0], middles[i][1]);
    double excess = MAX (length (seen) / G_PI_2, 1); /* OpenCV solves for no larger a radius */
    CuvPoint ray = exact_ray (lens, times (seen, 1 / excess));

    if (length (ray) > 0.999 * MIN (sqrt (lens->max_r2), FARTHEST_RAY))
      return (CuvCamera){ 0 };
    rays[i] = times (ray, excess);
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

static CuvCamera
opencv_view (const CuvLens *lens, double alpha)
{
  const CuvCalibration *c = &lens->calibration;

  return c->model == CUV_LENS_FISHEYE ? fisheye_view (lens, alpha) : standard_view (c, alpha);
}

static gboolean
shows_fold (const CuvLens *lens, CuvCamera view)
{
  double x = MAX (view.cx, lens->calibration.width - 1 - view.cx) / view.fx;
  double y = MAX (view.cy, lens->calibration.height - 1 - view.cy) / view.fy;

  return x * x + y * y > lens->max_r2;
}

/* The magnifications of the camera at which the view holds all that the model can undistort, and
 * nothing else. */
static void
find_zooms (const CuvLens *lens, double *outer, double *inner)
{
  *outer = INFINITY;
  *inner = 0;
  for (int j = 0; j <= EDGE_STEPS; j++) {
    for (int i = 0; i <= EDGE_STEPS; i += j % EDGE_STEPS ? EDGE_STEPS : 1) {
      CuvPoint seen = grid_point (&lens->calibration, i, j, EDGE_STEPS);
      double zoom = length (seen) / fmin (length (exact_ray (lens, seen)), WIDEST_RAY);

      *outer = zoom < *outer ? zoom : *outer;
      *inner = zoom > *inner ? zoom : *inner;
    }
  }
}

static gboolean
is_usable (const CuvCalibration *c, CuvCamera view, double outer, double inner)
{
  double x = view.fx / c->camera.fx, y = view.fy / c->camera.fy;

  return x > outer / 2 && y > outer / 2 && x < 2 * inner && y < 2 * inner &&
      fabs (view.cx - c->camera.cx) < c->width / 3.0 &&
      fabs (view.cy - c->camera.cy) < c->height / 3.0;
}

/* OpenCV takes it that every pixel has a ray ahead of the camera. Where the model turns back within
 * the frame, or sees behind, its view can be anything: then the camera is only zoomed. */
static CuvCamera
choose_view (const CuvLens *lens, double alpha)
{
  const CuvCalibration *c = &lens->calibration;
  const CuvCamera *camera = &c->camera;
  CuvCamera view = opencv_view (lens, alpha);
  double outer, inner;

  find_zooms (lens, &outer, &inner);

  /* A view may reach past the fold to hold the whole frame, but not on its way to nonsense. */
  gboolean may_show_fold = !shows_fold (lens, opencv_view (lens, 0)) &&
      is_usable (c, opencv_view (lens, 1), outer, inner);
  if (is_usable (c, view, outer, inner) && (may_show_fold || !shows_fold (lens, view)))
    return view;

  double zoom = alpha * outer + (1 - alpha) * inner;
  return (CuvCamera){ camera->fx * zoom, camera->fy * zoom, camera->cx, camera->cy };
}

/* Sizes are rounded: 854x480 is 16:9. */
static gboolean
has_shape (const CuvImageDesc *frame, double width, double height)
{
  double sx = frame->width / width, sy = frame->height / height;

  return fabs (sx - sy) * MIN (width, height) < MAX (1, sx);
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

    if (!has_shape (frame, c->width, c->height) &&
        !(c->squeeze > 0 && has_shape (frame, c->width / c->squeeze, c->height))) {
      g_set_error (error, CUV_ERROR, CUV_ERROR_SETTINGS,
          "The calibration is for %dx%d, but the frames are %dx%d, which is another aspect ratio. "
          "Calibrate the camera in this mode, or capture in that one",
          c->width, c->height, frame->width, frame->height);
      return FALSE;
    }
    *camera = (CuvCamera){ camera->fx * sx, camera->fy * sy, (camera->cx + 0.5) * sx - 0.5,
      (camera->cy + 0.5) * sy - 0.5 };
    c->projection =
        cuv_matrix_then (c->projection, cuv_matrix_scaling (sx, sy, (sx - 1) / 2, (sy - 1) / 2));
  }

  c->width = frame->width;
  c->height = frame->height;
  return TRUE;
}

gboolean
cuv_lens_init (CuvLens *lens, const CuvCalibration *calibration, const CuvImageDesc *frame,
    double alpha, GError **error)
{
  CuvLens result = { *calibration };
  CuvCalibration *c = &result.calibration;

  if (!fit_to_frame (c, frame, error))
    return FALSE;

  result.max_r2 = pow (find_fold (c), 2);
  if (c->rectify) {
    result.view = cuv_matrix_then (c->rotation, c->projection);
  } else {
    CuvCamera view = alpha < 0 ? c->camera : choose_view (&result, alpha);

    result.view = cuv_matrix_scaling (view.fx, view.fy, view.cx, view.cy);
  }
  if (!cuv_matrix_is_invertible (result.view) ||
      !cuv_matrix_is_invertible (cuv_lens_rays (&result))) {
    g_set_error_literal (error, CUV_ERROR, CUV_ERROR_SETTINGS,
        "The calibration's numbers are too large or too small to leave anything of the picture. "
        "Calibrate the camera again");
    return FALSE;
  }
  *lens = result;
  return TRUE;
}

CuvMatrix
cuv_lens_rays (const CuvLens *lens)
{
  return cuv_matrix_inverse (lens->view);
}

gboolean
cuv_lens_undistort (const CuvLens *lens, CuvPoint *pixel)
{
  *pixel = exact_ray (lens, normalise (&lens->calibration.camera, pixel->x, pixel->y));
  return cuv_matrix_apply (lens->view, pixel);
}
