/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Warps and undistortion, against NPP's on the same frames. */
#include "kernels/warp/warp.h"

#include "benchmarks/bench.h"
#include "benchmarks/frames.h"
#include "benchmarks/npp.h"

typedef NppStatus (*NppWarp) (const void *src, NppiSize src_size, int src_step, NppiRect src_roi,
    void *dst, int dst_step, NppiRect dst_roi, const double matrix[3][3], int interpolation,
    NppStreamContext context);
typedef NppStatus (*NppRemap) (const void *src, NppiSize src_size, int src_step, NppiRect src_roi,
    const void *x_map, int x_step, const void *y_map, int y_step, void *dst, int dst_step,
    NppiSize dst_size, int interpolation, NppStreamContext context);

typedef struct {
  CuvImageDesc desc;
  BenchFrames *in, *out;
  double copy_us; /* 0 until it is needed */

  CuvWarp *warp;
  CuvWarpParams params;
  const BenchFrames *flows; /* or NULL */

  gpointer npp;
  NppStreamContext context;
  CuvImage maps[2];
} Bench;

static Bench *
bench_new (CuvFormatId format, int height)
{
  g_autoptr (GError) error = NULL;
  Bench *b = g_new0 (Bench, 1);

  b->desc = cuv_image_desc (format, height * 16 / 9, height);

  g_autoptr (Picture) picture = bench_picture (&b->desc, 0);
  b->in = bench_frames_new (&b->desc, picture);
  b->out = bench_frames_new (&b->desc, NULL);
  b->warp = cuv_warp_new (bench_stream (), b->desc.format, &error);
  bench_check (error);
  return b;
}

static void
bench_free (Bench *b)
{
  cuv_warp_free (b->warp);
  bench_frames_free (b->in);
  bench_frames_free (b->out);
  g_free (b);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Bench, bench_free)

static void
enqueue_ours (gpointer data, int index)
{
  Bench *b = data;

  b->params.flow = b->flows ? bench_frames_get (b->flows, index) : NULL;
  cuv_warp_run (
      b->warp, &b->params, bench_frames_get (b->in, index), bench_frames_get (b->out, index));
}

/* nppiRemap() for a lens, and otherwise nppiWarpPerspective(). */
static void
enqueue_npp (gpointer data, int index)
{
  const Bench *b = data;
  CuvPlane in = bench_frames_get (b->in, index)->planes[0], x = b->maps[0].planes[0];
  CuvPlane out = bench_frames_get (b->out, index)->planes[0], y = b->maps[1].planes[0];
  NppiSize size = { b->desc.width, b->desc.height };
  NppiRect all = { 0, 0, size.width, size.height };

  if (b->params.lens)
    npp_check (((NppRemap) b->npp) (in.data, size, in.pitch, all, x.data, x.pitch, y.data, y.pitch,
        out.data, out.pitch, size, NPPI_INTER_LINEAR, b->context));
  else
    npp_check (((NppWarp) b->npp) (in.data, size, in.pitch, all, out.data, out.pitch, all,
        b->params.matrix.m, NPPI_INTER_LINEAR, b->context));
}

typedef struct {
  const char *npp; /* the function to compare with; NULL for the copy kernel */
  double speedup; /* over that; or else */
  double opencv_us;
} Target;

#define NO_TARGET ((Target){ NULL })

static void
report (Bench *b, const char *work, Target target)
{
  g_autofree char *name =
      g_strdup_printf ("%s, %dx%d %s", work, b->desc.width, b->desc.height, b->desc.format->name);
  double us = bench_time (enqueue_ours, b);

  if (!target.npp || !(b->npp = npp_function ("nppig", target.npp))) {
    if (b->copy_us == 0)
      b->copy_us = bench_copy_limit (cuv_layout_aligned (&b->desc).size);
    bench_row (name, us, "us", BENCH_NO_TARGET, "%.2f times the copy kernel's %.1f us",
        us / b->copy_us, b->copy_us);
    return;
  }

  b->context = npp_context ();
  double npp = bench_time (enqueue_npp, b);
  if (target.speedup > 0)
    bench_row (name, us, "us", bench_verdict (npp / us >= target.speedup),
        "%.2f times as fast as NPP's %.1f us; target %.1f", npp / us, npp, target.speedup);
  else
    bench_row (name, us, "us", bench_verdict (us < target.opencv_us),
        "%.2f times as fast as NPP's %.1f us; target OpenCV's %.1f us", npp / us, npp,
        target.opencv_us);
}

/* A turn at a scale of 0.9, with mild perspective. */
static void
set_perspective (Bench *b, double degrees)
{
  double width = b->desc.width, height = b->desc.height;

  b->params = CUV_WARP_PARAMS_DEFAULT;
  b->params.matrix = cuv_matrix_rotation ((CuvPoint){ width / 2, height / 2 }, degrees, 0.9);
  b->params.matrix.m[2][0] = 0.02 / width;
  b->params.matrix.m[2][1] = 0.01 / height;
}

static void
time_linear (Bench *b, Target target)
{
  set_perspective (b, 5);
  report (b, "Linear perspective warp", target);
}

/* Makes NPP's map of one @axis: what our warp makes of a picture of the coordinates. */
static CuvBlock *
make_map (Bench *b, int axis)
{
  g_autoptr (GError) error = NULL;
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY32F, b->desc.width, b->desc.height);
  g_autoptr (CuvWarp) warp = cuv_warp_new (bench_stream (), desc.format, &error);
  g_autoptr (Picture) ramp = picture_new (&desc);
  CuvImage coordinates;

  bench_check (error);
  for (int y = 0; y < desc.height; y++) {
    float *row = (float *) cuv_plane_row (ramp->image.planes[0], y);

    for (int x = 0; x < desc.width; x++)
      row[x] = (float) (axis ? y : x);
  }

  g_autoptr (CuvBlock) input G_GNUC_UNUSED = picture_upload (bench_stream (), ramp, &coordinates);
  CuvBlock *map = cuv_image_alloc (bench_stream (), &desc, &b->maps[axis], &error);
  bench_check (error);
  cuv_warp_run (warp, &b->params, &coordinates, &b->maps[axis]);
  cuv_stream_sync (bench_stream (), &error);
  bench_check (error);
  return map;
}

static void
time_lens (Bench *b, CuvLensModel model, Target target)
{
  g_autoptr (GError) error = NULL;
  CuvCalibration calibration = { model, { 2800, 2800, 1915, 1085 },
    { -0.28, 0.09, 0.001, -0.0005, -0.01 } };
  CuvLens lens;

  cuv_lens_init (&lens, &calibration, &b->desc, -1, &error);
  bench_check (error);
  b->params = CUV_WARP_PARAMS_DEFAULT;
  b->params.lens = &lens;

  g_autoptr (CuvBlock) x_map G_GNUC_UNUSED = target.npp ? make_map (b, 0) : NULL;
  g_autoptr (CuvBlock) y_map G_GNUC_UNUSED = target.npp ? make_map (b, 1) : NULL;
  report (b, model == CUV_LENS_FISHEYE ? "Fisheye undistortion" : "Undistortion", target);
  b->params.lens = NULL;
}

/* The scene turns by a tenth of a degree, which is four pixels in the corners. */
static BenchFrames *
make_flows (void)
{
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_FLOW, 3840, 2160);
  g_autoptr (Picture) field = picture_new (&desc);

  for (int y = 0; y < desc.height; y++) {
    WarpPoint *row = (WarpPoint *) cuv_plane_row (field->image.planes[0], y);

    for (int x = 0; x < desc.width; x++)
      row[x] = (WarpPoint){ 0.00175f * (float) (y - 1080), 0.00175f * (float) (1920 - x) };
  }
  return bench_frames_new (&desc, field);
}

static void
time_everything (CuvFormatId format, const BenchFrames *flows, Target linear, Target lens)
{
  g_autoptr (Bench) b = bench_new (format, 2160);

  time_linear (b, linear);
  b->params.border = CUV_BORDER_REFLECT;
  report (b, "The same with a reflected border", NO_TARGET);

  set_perspective (b, 5);
  b->params.interpolation = CUV_INTERPOLATION_CUBIC;
  report (b, "Cubic perspective warp", NO_TARGET);

  time_lens (b, CUV_LENS_STANDARD, lens);
  time_lens (b, CUV_LENS_FISHEYE, NO_TARGET);

  b->flows = flows;
  report (b, "Warp along flow", NO_TARGET);
}

static void
time_only_linear (CuvFormatId format, int height, Target target)
{
  g_autoptr (Bench) b = bench_new (format, height);

  time_linear (b, target);
}

void
bench_warp (void)
{
  const char *gray = "nppiWarpPerspective_8u_C1R_Ctx", *rgba = "nppiWarpPerspective_8u_C4R_Ctx";
  g_autoptr (BenchFrames) flows = make_flows ();

  time_only_linear (CUV_FORMAT_GRAY8, 1080, (Target){ gray, .opencv_us = 12.0 });
  time_only_linear (CUV_FORMAT_RGBA, 1080, (Target){ rgba, .opencv_us = 16.1 });
  time_only_linear (CUV_FORMAT_NV12, 1080, NO_TARGET);
  time_only_linear (CUV_FORMAT_YUY2, 1080, NO_TARGET);
  time_only_linear (CUV_FORMAT_GRAY8, 2160, (Target){ gray, 1.7 });
  time_everything (
      CUV_FORMAT_RGBA, flows, (Target){ rgba, 1.7 }, (Target){ "nppiRemap_8u_C4R_Ctx", 1.4 });
  time_everything (CUV_FORMAT_NV12, flows, NO_TARGET, NO_TARGET);
  time_everything (CUV_FORMAT_YUY2, flows, NO_TARGET, NO_TARGET);
}
