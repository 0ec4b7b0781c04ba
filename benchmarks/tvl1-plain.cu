/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The baseline: TV-L1 as the paper gives it, with a kernel for each half of an iteration. */
#include "benchmarks/tvl1-args.h"
#include "kernels/kernel.cuh"

CUV_KERNEL (plain_flow, PlainArgs, 256)
{
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const int i = y * args.width + x;

  if (x >= args.width || y >= args.height)
    return;

  const float g[2] = { args.gradient[0][i], args.gradient[1][i] };
  float u[2] = { args.u[0][i], args.u[1][i] };
  const float error = args.residual[i] + g[0] * u[0] + g[1] * u[1];
  const float step =
      fminf (fmaxf (error / (args.square[i] + 1e-10f), -args.lambda_theta), args.lambda_theta);

  for (int c = 0; c < 2; c++) {
    const float divergence = args.px[c][i] - (x > 0 ? args.px[c][i - 1] : 0) + args.py[c][i] -
        (y > 0 ? args.py[c][i - args.width] : 0);

    u[c] += args.theta * divergence - step * g[c];
  }
  args.u[0][i] = u[0];
  args.u[1][i] = u[1];
}

CUV_KERNEL (plain_dual, PlainArgs, 256)
{
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const int i = y * args.width + x;
  float px[2], py[2];

  if (x >= args.width || y >= args.height)
    return;

  for (int c = 0; c < 2; c++) {
    const float dx = args.u[c][x + 1 < args.width ? i + 1 : i] - args.u[c][i];
    const float dy = args.u[c][y + 1 < args.height ? i + args.width : i] - args.u[c][i];
    const float damping = 1 / (1 + args.tau_over_theta * sqrtf (dx * dx + dy * dy));

    px[c] = (args.px[c][i] + args.tau_over_theta * dx) * damping;
    py[c] = (args.py[c][i] + args.tau_over_theta * dy) * damping;
  }
  for (int c = 0; c < 2; c++) {
    args.px[c][i] = px[c];
    args.py[c][i] = py[c];
  }
}
