/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "spotlight.h"

static __global__ void
kernel (SpotlightArgs args)
{
  int x = blockIdx.x * blockDim.x + threadIdx.x;

  if (x < args.width)
    spotlight_pixel (&args, x, blockIdx.y);
}

/* Returns NULL, or the reason of a failure. */
extern "C" const char *
spotlight_launch (const SpotlightArgs *args, int device, void *stream)
{
  if (cudaSetDevice (device) == cudaSuccess)
    kernel<<<dim3 ((args->width + 255) / 256, args->height), 256, 0, (cudaStream_t) stream>>> (
        *args);

  cudaError_t status = cudaGetLastError ();
  return status == cudaSuccess ? NULL : cudaGetErrorString (status);
}
