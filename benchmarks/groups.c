/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "benchmarks/bench.h"

void
bench_copy (void)
{
  const gsize bytes = (gsize) 3840 * 2160 * 4;
  double us = bench_copy_limit (bytes);

  bench_row ("Copy kernel, 4K RGBA", us, "us", BENCH_NO_TARGET, "%.0f GB/s read and written",
      2e-3 * (double) bytes / us);
}

const BenchGroup bench_groups[] = {
  { "blur", bench_blur },
  { "camera", bench_camera },
  { "convert", bench_convert },
  { "copy", bench_copy },
  { "denoise", bench_denoise },
  { "flowview", bench_flowview },
  { "interpolate", bench_interpolate },
  { "kernel", bench_kernel },
  { "morph", bench_morph },
  { "neighbour", bench_neighbour },
  { "motion", bench_motion },
  { "nvmm", bench_nvmm },
  { "stabilize", bench_stabilize },
  { "tensor", bench_tensor },
  { "transfer", bench_transfer },
  { "tvl1", bench_tvl1 },
  { "tvl1-accuracy", bench_tvl1_accuracy },
  { "tvl1-pipelines", bench_tvl1_pipelines },
  { "warp", bench_warp },
  { NULL },
};
