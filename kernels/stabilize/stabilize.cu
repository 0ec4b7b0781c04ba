/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/kernel.cuh"

#include "kernels/stabilize/stabilize-math.h"

/* One thread. It runs here so that the host need not wait for the motions. */
CUV_KERNEL (stabilize_path, StabilizeArgs, 1)
{
  stabilize_correct (&args);
}
