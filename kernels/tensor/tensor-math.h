/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One pixel of a tensor, on both back ends. */
#pragma once

#include <string.h>

#include "kernels/quantize.h"
#include "kernels/samples.h"

/* Pixel i of the window is centred on sample origin + i * step of a channel. */
typedef struct {
  float origin, step;
} TensorAxis;

typedef struct {
  CuvChannel channels[3]; /* in the order in which the matrix takes them */
  TensorAxis across[2], down[2]; /* of the first channel, and of both the others */
  int n_channels, sample_size;
  float matrix[3][4]; /* to the tensor's channels, from 0 to 1 */

  void *values;
  int width, height;
  int left, top, window_width, window_height;
  int channel_stride, pixel_stride; /* in values */
  int is_half;
  float border, gain[3], offset[3];
} TensorArgs;

/* The nearest, with ties to even. */
CUV_INLINE uint16_t
tensor_half (float value)
{
#if __CUDA_ARCH__ >= 530
  uint16_t half;

  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(value));
  return half;
#else
  const float size = fminf (fabsf (value), 65536);
  uint32_t bits;

  memcpy (&bits, &size, sizeof bits);
  bits = size < 1.0f / (1 << 14) ? (uint32_t) lrintf (size * (1 << 24))
                                 : ((bits + 0xfff + (bits >> 13 & 1)) >> 13) - (112 << 10);
  return (uint16_t) (bits | (value < 0 ? 0x8000 : 0));
#endif
}

CUV_INLINE float
tensor_load (CuvChannel channel, int size, int x, int y)
{
  const uint8_t *at = cuv_channel_at (channel, x, y);

  return size == 4 ? cuv_saturate (*(const float *) at)
                   : cuv_to_float (size == 2 ? *(const uint16_t *) at : *at);
}

/* The two samples round a place along one axis. */
typedef struct {
  int before, after;
  float share;
} TensorPair;

CUV_INLINE TensorPair
tensor_pair (TensorAxis axis, int pixel, int count)
{
  const float place = fmaxf (axis.origin + (float) pixel * axis.step, 0);
  const int before = (int) place;
  const TensorPair pair = { before < count ? before : count - 1,
    before + 1 < count ? before + 1 : count - 1, place - cuv_to_float (before) };

  return pair;
}

CUV_INLINE float
tensor_interpolate (CuvChannel channel, int size, TensorPair x, TensorPair y)
{
  float rows[2];

  for (int r = 0; r < 2; r++) {
    const float a = tensor_load (channel, size, x.before, r ? y.after : y.before);

    rows[r] = a + x.share * (tensor_load (channel, size, x.after, r ? y.after : y.before) - a);
  }
  return rows[0] + y.share * (rows[1] - rows[0]);
}

/* @sample_size and @n_channels are as in @args, and are quicker as constants. */
CUV_INLINE void
tensor_pixel (const TensorArgs *args, int sample_size, int n_channels, int x, int y)
{
  const int u = x - args->left, v = y - args->top;
  const int inside = u >= 0 && u < args->window_width && v >= 0 && v < args->window_height;
  float s[3] = { 0, 0, 0 };

  if (inside) {
    CUV_UNROLL
    for (int c = 0; c < n_channels; c++) {
      const int grid = c > 0;

      s[c] = tensor_interpolate (args->channels[c], sample_size,
          tensor_pair (args->across[grid], u, args->channels[grid].width),
          tensor_pair (args->down[grid], v, args->channels[grid].height));
    }
  }

  CUV_UNROLL
  for (int c = 0; c < 3; c++) {
    const float *m = args->matrix[c];
    const float level =
        inside ? cuv_saturate (m[3] + m[0] * s[0] + m[1] * s[1] + m[2] * s[2]) : args->border;
    const float value = level * args->gain[c] + args->offset[c];
    const int index = c * args->channel_stride + (y * args->width + x) * args->pixel_stride;

    if (args->is_half)
      ((uint16_t *) args->values)[index] = tensor_half (value);
    else
      ((float *) args->values)[index] = value;
  }
}
