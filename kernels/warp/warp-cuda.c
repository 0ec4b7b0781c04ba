/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/warp/warp-private.h"
#include "kernels/warp/warp-shapes.h"

extern const CuvModule cuv_module_warp;

typedef struct {
  const char *linear, *cubic;
  guint across, down;
} Shape;

#define SHAPE(name, across, down) \
  static const Shape name = { "warp_linear_" #name, "warp_cubic_" #name, across, down };
WARP_KERNELS (SHAPE)
SHAPE (planar, 1, 1)

/* The order of the channels is nothing to a warp. */
static const Shape *const shapes[CUV_N_COMMON_FORMATS] = {
  [CUV_FORMAT_GRAY8] = &gray8,
  [CUV_FORMAT_GRAY16_LE] = &gray16,
  [CUV_FORMAT_NV12] = &nv12,
  [CUV_FORMAT_I420] = &i420,
  [CUV_FORMAT_Y42B] = &y42b,
  [CUV_FORMAT_YUY2] = &yuy2,
  [CUV_FORMAT_UYVY] = &yuy2,
  [CUV_FORMAT_RGB] = &rgb,
  [CUV_FORMAT_BGR] = &rgb,
  [CUV_FORMAT_RGBA] = &rgba,
  [CUV_FORMAT_BGRA] = &rgba,
  [CUV_FORMAT_RGBX] = &rgba,
  [CUV_FORMAT_BGRX] = &rgba,
  [CUV_FORMAT_GRAY32F] = &gray32f,
};

static const Shape *
shape_of (const CuvFormat *format)
{
  return cuv_format_is_common (format) ? shapes[format->id] : &planar;
}

gboolean
cuv_warp_cuda_load (CuvWarp *warp, GError **error)
{
  CuvDevice *device = cuv_stream_device (warp->stream);
  const Shape *shape = shape_of (warp->format);

  return (warp->linear = cuv_kernel_get (device, &cuv_module_warp, shape->linear, error)) &&
      (warp->cubic = cuv_kernel_get (device, &cuv_module_warp, shape->cubic, error));
}

void
cuv_warp_cuda_run (const CuvWarp *warp, const WarpArgs *args)
{
  const Shape *shape = shape_of (warp->format);
  const CuvChannel *out = &args->layers[0].out;
  CuvLaunch launch = cuv_launch_2d (cuv_div_up (out->width, shape->across),
      cuv_div_up (out->height, shape->down), WARP_BLOCK_WIDTH, WARP_BLOCK_HEIGHT);
  WarpPlanarArgs all = { *args }; /* of which the other kernels take only the start */

  for (int i = 0; i < warp->n_layers; i++)
    all.packings[i] = warp->packings[i];
  launch.grid[2] = shape == &planar ? warp->n_layers : 1;
  cuv_stream_launch (warp->stream,
      args->interpolation == CUV_INTERPOLATION_CUBIC ? warp->cubic : warp->linear, &launch, &all);
}
