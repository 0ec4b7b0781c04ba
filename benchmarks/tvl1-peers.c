/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the TV-L1 operator is timed against. */
#include <gmodule.h>
#include <math.h>

#include "benchmarks/tvl1-args.h"
#include "benchmarks/tvl1.h"
#include "common/device/kernel.h"

extern const CuvModule cuv_module_tvl1_plain;

typedef struct {
  const CuvTvl1Params *params;
  CuvKernel *flow, *dual;
  PlainArgs args;
} Plain;

static void
enqueue_plain (gpointer data, int index)
{
  const Plain *plain = data;
  const CuvTvl1Params *p = plain->params;
  PlainArgs args = plain->args;

  for (int level = 0; level < p->scales; level++) {
    CuvLaunch launch = cuv_launch_2d (args.width, args.height, 32, 8);

    for (int i = 0; i < p->warps * p->iterations; i++) {
      cuv_stream_launch (bench_stream (), plain->flow, &launch, &args);
      cuv_stream_launch (bench_stream (), plain->dual, &launch, &args);
    }
    args.width = (int) lrint (args.width * p->scale_step);
    args.height = (int) lrint (args.height * p->scale_step);
  }
}

static CuvKernel *
plain_kernel (const char *name)
{
  g_autoptr (GError) error = NULL;
  CuvKernel *kernel =
      cuv_kernel_get (cuv_stream_device (bench_stream ()), &cuv_module_tvl1_plain, name, &error);

  bench_check (error);
  return kernel;
}

double
tvl1_time_plain (const CuvTvl1Params *p, int width, int height)
{
  const CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY32F, width, height);
  g_autoptr (Picture) noise = picture_new_random (&desc, 1);
  g_autoptr (GPtrArray) blocks = g_ptr_array_new_with_free_func ((GDestroyNotify) cuv_block_free);
  float *planes[PLAIN_PLANES];

  for (int i = 0; i < PLAIN_PLANES; i++) {
    CuvImage image;

    g_ptr_array_add (blocks, picture_upload (bench_stream (), noise, &image));
    planes[i] = (float *) image.planes[0].data;
  }

  Plain plain = { p, plain_kernel ("plain_flow"), plain_kernel ("plain_dual"),
    { { planes[0], planes[1] }, { planes[2], planes[3] }, { planes[4], planes[5] },
        { planes[6], planes[7] }, planes[8], planes[9], width, height, (float) p->theta,
        (float) (p->tau / p->theta), (float) (p->lambda * p->theta) } };
  return bench_time (enqueue_plain, &plain) / 1000;
}

double
tvl1_time_opencv (const CuvTvl1Params *params, const Picture *first, const Picture *second)
{
  const char *name = bench_is_cuda () ? "opencv_time_cuda" : "opencv_time_cpu";
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *folder = g_path_get_dirname (program ?: "");
  g_autofree char *path = g_build_filename (folder, "tvl1-opencv.so", NULL);
  GModule *module = g_module_open (path, G_MODULE_BIND_LAZY);
  __typeof__ (tvl1_time_opencv) *function;

  if (!module || !g_module_symbol (module, name, (gpointer *) &function))
    return NAN;
  return function (params, first, second);
}
