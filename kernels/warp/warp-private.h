/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Between the warp and its two back ends. */
#pragma once

#include "common/device/kernel.h"
#include "kernels/warp/warp.h"

G_BEGIN_DECLS

struct CuvWarp {
  CuvStream *stream;
  const CuvFormat *format;

  int n_layers;
  WarpPacking packings[WARP_MAX_LAYERS];
  int components[WARP_MAX_LAYERS][CUV_MAX_COMPONENTS]; /* of each layer, as they are stored */

  CuvKernel *linear, *cubic; /* NULL on the CPU */
};

void cuv_warp_cpu_run (const CuvWarp *warp, const WarpArgs *args);

gboolean cuv_warp_cuda_load (CuvWarp *warp, GError **error);
void cuv_warp_cuda_run (const CuvWarp *warp, const WarpArgs *args);

G_END_DECLS
