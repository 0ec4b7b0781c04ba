/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pixel views, as kernels take them. Plain C that device code can include. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "common/cuv/cuv-plane.h"

/* For maths that a kernel and its CPU twin share. */
#ifdef __CUDACC__
#define CUV_INLINE static __host__ __device__ __forceinline__
#else
#define CUV_INLINE static inline __attribute__ ((always_inline))
#endif

/* Every plane that reaches an operator starts at a multiple of this, and so does each of its rows.
 * A kernel may read and write a row up to the next multiple. */
#define CUV_ROW_ALIGN 16

/* One component of an image, such as the V samples of YUY2, at its own resolution. */
typedef struct {
  uint8_t *data; /* the first sample */
  int pitch;
  int step; /* bytes from sample to sample */
  int width, height;
} CuvChannel;

CUV_INLINE uint8_t *
cuv_plane_row (CuvPlane plane, int y)
{
  return plane.data + (ptrdiff_t) y * plane.pitch;
}

CUV_INLINE uint8_t *
cuv_channel_at (CuvChannel channel, int x, int y)
{
  return channel.data + (ptrdiff_t) y * channel.pitch + (ptrdiff_t) x * channel.step;
}
