/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the denoiser's steps share, on either back end.
 *
 * Each component is a fine layer, and a coarse one of half its size for the noise that is broader
 * than a block. A step's rows run through all the layers in turn, so that it is one launch. Values
 * are on a scale of 0 to 255. */
#pragma once

#include "kernels/resample.h"

#define DENOISE_MAX_LAYERS 6
#define DENOISE_THREADS 128

/* Blocks have this side, and overlap by half. */
#define DENOISE_BLOCK 8
#define DENOISE_HOP (DENOISE_BLOCK / 2)
#define DENOISE_AREA (DENOISE_BLOCK * DENOISE_BLOCK)

/* The noise is measured in this many bands of brightness, each with a histogram. */
#define DENOISE_BANDS 8
#define DENOISE_BINS 128

/* All that is known of a sample from the frames so far. */
typedef struct __attribute__ ((aligned (8))) {
  float mean;
  float variance; /* as a share of one frame's */
} DenoiseState;

/* What a block makes of a sample, as differences from it in DENOISE_STEPS to a level. */
#define DENOISE_STEPS 64
typedef struct __attribute__ ((aligned (4))) {
  int16_t shown, kept;
} DenoiseChange;

typedef struct {
  int width, height;
  int columns, rows; /* of blocks */
  CuvVector scale; /* the pixels from one sample to the next */
  CuvChannel in, out; /* of a fine layer */

  float *now, *shown; /* this frame, and what it is to gain */
  DenoiseState *state, *moved; /* the second is the first, taken along the flow */
  DenoiseChange *changes; /* by place in the block, and then by block */
  float *variances; /* by block */
  int *histograms; /* by band and bin */
  float *noise; /* the standard deviation, by band */
} DenoiseLayer;

typedef struct {
  DenoiseLayer layers[DENOISE_MAX_LAYERS]; /* a fine one, and then its coarse one */
  int n_layers;
  CuvLevels levels;

  CuvPlane flow; /* without data if there is no history */
  int is_backward;
  int width, height;

  int origin_x, origin_y; /* of the blocks, which lie differently in each frame */
  float strength; /* negative if the noise is to be measured */
  int has_noise; /* whether that has been done before */

  int ends[DENOISE_MAX_LAYERS]; /* of each layer's rows in this step */
} DenoiseArgs;

/* Makes *@row one of the layer that it lies in. */
CUV_INLINE const DenoiseLayer *
denoise_layer_of (const DenoiseArgs *args, int *row)
{
  int index = 0;

  while (*row >= args->ends[index])
    index++;
  *row -= index > 0 ? args->ends[index - 1] : 0;
  return &args->layers[index];
}

CUV_INLINE int
denoise_is_coarse (const DenoiseArgs *args, const DenoiseLayer *layer)
{
  return (int) (layer - args->layers) % 2;
}

/* The noise of samples that have @level, which is never quite none. */
CUV_INLINE float
denoise_noise_at (const DenoiseArgs *args, const DenoiseLayer *layer, float level)
{
  const int is_coarse = denoise_is_coarse (args, layer);

  if (args->strength >= 0)
    return fmaxf (is_coarse ? args->strength / 2 : args->strength, 1e-3f);

  const float place =
      cuv_clamp (level * (DENOISE_BANDS / 256.0f) - 0.5f, 0, DENOISE_BANDS - 1.001f);
  const int band = (int) place;
  const float t = place - (float) band, *own = layer->noise + band;
  const float *fine = layer[-is_coarse].noise + band;
  const float noise = own[0] + t * (own[1] - own[0]), most = fine[0] + t * (fine[1] - fine[0]);

  /* Averaging four samples halves white noise, and leaves blotches as they are. */
  return cuv_clamp (noise, most / 2, most);
}
