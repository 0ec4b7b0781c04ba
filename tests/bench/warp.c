/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Warps and undistortion, against NPP's on the same frames. */
#include "kernels/warp/warp.h"

#include "tests/bench/bench.h"
#include "tests/bench/npp.h"

typedef NppStatus (*NppWarp) (const void *src, NppiSize src_size, int src_step, NppiRect src_roi,
    void *dst, int dst_step, NppiRect dst_roi, const double matrix[3][3], int interpolation,
    NppStreamContext context);
typedef NppStatus (*NppRemap) (const void *src, NppiSize src_size, int src_step, NppiRect src_roi,
    const void *x_map, int x_step, const void *y_map, int y_step, void *dst, int dst_step,
    NppiSize dst_size, int interpolation, NppStreamContext context);

typedef struct {
  CuvImageDesc desc;
  int count;
  CuvImage *in, *out;
  GPtrArray *blocks;

  CuvWarp *warp;
  CuvWarpParams params;

  gpointer npp;
  NppStreamContext context;
  CuvImage maps[2];
} Bench;

static void
upload (Bench *b, const Picture *picture, CuvImage *image)
{
  g_ptr_array_add (b->blocks, picture_upload (bench_stream (), picture, image));
}

/* The matrix turns by 5 degrees at a scale of 0.9, with mild perspective. */
static Bench *
bench_new (CuvFormatId format, int height)
{
  g_autoptr (GError) error = NULL;
  Bench *b = g_new0 (Bench, 1);
  int width = height * 16 / 9;

  b->desc = cuv_image_desc (format, width, height);
  g_autoptr (Picture) picture = bench_picture (&b->desc, 0);

  b->count = bench_rotation (2 * picture->size);
  b->in = g_new (CuvImage, 2 * b->count);
  b->out = b->in + b->count;
  b->blocks = g_ptr_array_new_with_free_func ((GDestroyNotify) cuv_block_free);
  for (int i = 0; i < 2 * b->count; i++)
    upload (b, picture, &b->in[i]);

  b->warp = cuv_warp_new (bench_stream (), b->desc.format, &error);
  bench_check (error);
  b->params = CUV_WARP_PARAMS_DEFAULT;
  b->params.matrix = cuv_matrix_rotation ((CuvPoint){ width / 2.0, height / 2.0 }, 5, 0.9);
  b->params.matrix.m[2][0] = 0.02 / width;
  b->params.matrix.m[2][1] = 0.01 / height;
  return b;
}

static void
bench_free (Bench *b)
{
  cuv_warp_free (b->warp);
  g_ptr_array_unref (b->blocks);
  g_free (b->in);
  g_free (b);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Bench, bench_free)

static void
enqueue_ours (gpointer data, int index)
{
  const Bench *b = data;

  cuv_warp_run (b->warp, &b->params, &b->in[index % b->count], &b->out[index % b->count]);
}

/* nppiRemap() if there are maps, and otherwise nppiWarpPerspective(). */
static void
enqueue_npp (gpointer data, int index)
{
  const Bench *b = data;
  CuvPlane in = b->in[index % b->count].planes[0], out = b->out[index % b->count].planes[0];
  CuvPlane x = b->maps[0].planes[0], y = b->maps[1].planes[0];
  NppiSize size = { b->desc.width, b->desc.height };
  NppiRect all = { 0, 0, size.width, size.height };

  if (x.data)
    npp_check (((NppRemap) b->npp) (in.data, size, in.pitch, all, x.data, x.pitch, y.data, y.pitch,
        out.data, out.pitch, size, NPPI_INTER_LINEAR, b->context));
  else
    npp_check (((NppWarp) b->npp) (in.data, size, in.pitch, all, out.data, out.pitch, all,
        b->params.matrix.m, NPPI_INTER_LINEAR, b->context));
}

/* Compares with NPP's @function, if there is one. A @speedup or @limit_us of 0 is no target. */
static void
report (Bench *b, const char *work, const char *function, double speedup, double limit_us)
{
  g_autofree char *name = g_strdup_printf (
      "%s, %s %s", work, b->desc.height == 2160 ? "4K" : "1080p", b->desc.format->name);
  double us = bench_time (enqueue_ours, b);

  if (!function || !(b->npp = npp_function ("nppig", function))) {
    double copy = bench_copy_limit (cuv_layout_aligned (&b->desc).size);

    bench_row (name, us, "us", BENCH_NO_TARGET, "copy kernel %.1f us", copy);
    return;
  }

  b->context = npp_context ();
  double npp = bench_time (enqueue_npp, b);
  if (speedup > 0)
    bench_row (name, us, "us", bench_verdict (npp / us >= speedup),
        "NPP %.1f us: %.2f times (target %.1f)", npp, npp / us, speedup);
  else
    bench_row (name, us, "us", bench_verdict (us < limit_us),
        "NPP %.1f us: %.2f times (target %.1f us, OpenCV's)", npp, npp / us, limit_us);
}

static void
time_perspective (
    CuvFormatId format, int height, const char *function, double speedup, double limit_us)
{
  g_autoptr (Bench) b = bench_new (format, height);

  report (b, "Linear perspective warp", function, speedup, limit_us);
}

static void
time_cubic (CuvFormatId format)
{
  g_autoptr (Bench) b = bench_new (format, 2160);

  b->params.interpolation = CUV_INTERPOLATION_CUBIC;
  report (b, "Cubic perspective warp", NULL, 0, 0);
}

/* NPP's maps are what our warp makes of pictures of the coordinates. */
static void
make_maps (Bench *b)
{
  g_autoptr (GError) error = NULL;
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY32F, b->desc.width, b->desc.height);
  g_autoptr (CuvWarp) warp = cuv_warp_new (bench_stream (), desc.format, &error);
  g_autoptr (Picture) ramp = picture_new (&desc);
  CuvImage coordinates;

  bench_check (error);
  for (int axis = 0; axis < 2; axis++) {
    for (int y = 0; y < desc.height; y++) {
      float *row = (float *) cuv_plane_row (ramp->image.planes[0], y);

      for (int x = 0; x < desc.width; x++)
        row[x] = (float) (axis ? y : x);
    }
    upload (b, ramp, &coordinates);
    upload (b, ramp, &b->maps[axis]);
    cuv_warp_run (warp, &b->params, &coordinates, &b->maps[axis]);
  }
}

static void
time_lens (CuvFormatId format, CuvLensModel model, const char *function)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (Bench) b = bench_new (format, 2160);
  CuvCalibration calibration = { model, { 2800, 2800, 1915, 1085 },
    { -0.28, 0.09, 0.001, -0.0005, -0.01 } };
  CuvLens lens;

  cuv_lens_init (&lens, &calibration, &b->desc, -1, &error);
  bench_check (error);
  b->params.matrix = CUV_MATRIX_IDENTITY;
  b->params.lens = &lens;
  if (function)
    make_maps (b);
  report (b, model == CUV_LENS_FISHEYE ? "Fisheye undistortion" : "Undistortion", function, 1.4, 0);
}

static void
time_flow (CuvFormatId format)
{
  g_autoptr (Bench) b = bench_new (format, 2160);
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_FLOW, b->desc.width, b->desc.height);
  g_autoptr (Picture) field = picture_new_random (&desc, 1);
  CuvImage flow;

  upload (b, field, &flow);
  b->params.matrix = CUV_MATRIX_IDENTITY;
  b->params.flow = &flow;
  report (b, "Warp along flow", NULL, 0, 0);
}

void
bench_warp (void)
{
  const char *gray = "nppiWarpPerspective_8u_C1R_Ctx", *rgba = "nppiWarpPerspective_8u_C4R_Ctx";
  static const CuvFormatId others[] = { CUV_FORMAT_NV12, CUV_FORMAT_I420, CUV_FORMAT_YUY2,
    CUV_FORMAT_RGB, CUV_FORMAT_GRAY32F };

  time_perspective (CUV_FORMAT_GRAY8, 1080, gray, 0, 12.0);
  time_perspective (CUV_FORMAT_RGBA, 1080, rgba, 0, 16.1);
  time_perspective (CUV_FORMAT_GRAY8, 2160, gray, 1.7, 0);
  time_perspective (CUV_FORMAT_RGBA, 2160, rgba, 1.7, 0);
  for (guint i = 0; i < G_N_ELEMENTS (others); i++)
    time_perspective (others[i], 2160, NULL, 0, 0);
  time_cubic (CUV_FORMAT_RGBA);
  time_lens (CUV_FORMAT_RGBA, CUV_LENS_STANDARD, "nppiRemap_8u_C4R_Ctx");
  time_lens (CUV_FORMAT_NV12, CUV_LENS_STANDARD, NULL);
  time_lens (CUV_FORMAT_RGBA, CUV_LENS_FISHEYE, NULL);
  time_flow (CUV_FORMAT_NV12);
  time_flow (CUV_FORMAT_RGBA);
}
