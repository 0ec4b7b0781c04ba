/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/kernel.cuh"

#include "kernels/stabilize/stabilize-anchor.h"

/* One thread. It runs here so that the host need not wait for the motions. */
CUV_KERNEL (stabilize_path, StabilizeArgs, 1)
{
  stabilize_correct (&args);
}

CUV_KERNEL (stabilize_settle, StabilizeArgs, 1)
{
  anchor_settle (&args);
}

CUV_KERNEL (stabilize_take_reference, AnchorCopyArgs, 256)
{
  anchor_copy (&args, blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y);
}
