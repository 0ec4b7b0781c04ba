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

/* The threads meet after each turn, to share what they have written. The CPU takes them in turn. */
#ifdef __CUDA_ARCH__
#define DENOISE_FOR_EACH_THREAD(t) for (int t = threadIdx.x, once = 1; once; once = 0)
#define DENOISE_MEET() __syncthreads ()
#define DENOISE_ANY(condition) __any_sync (~0u, condition)
#define DENOISE_OWNERS 1
#else
#define DENOISE_FOR_EACH_THREAD(t) for (int t = 0; t < DENOISE_THREADS; t++)
#define DENOISE_MEET()
#define DENOISE_ANY(condition) (condition)
#define DENOISE_OWNERS DENOISE_THREADS
#endif

/* Blocks have this side, and overlap by half. */
#define DENOISE_BLOCK 8
#define DENOISE_HOP (DENOISE_BLOCK / 2)
#define DENOISE_AREA (DENOISE_BLOCK * DENOISE_BLOCK)

/* Threads that work together take a column each, and go down a tile of this width. */
#define DENOISE_TILE_WIDTH (DENOISE_THREADS - DENOISE_BLOCK)

/* The noise is measured in this many bands of brightness, each with a histogram. */
#define DENOISE_BANDS 8
#define DENOISE_BINS 128
#define DENOISE_LEVELS 256

/* The history is tried in two ways. */
enum {
  DENOISE_STILL,
  DENOISE_MOVED, /* along the flow */
};

/* Two values that lie side by side. */
typedef struct __attribute__ ((aligned (8))) {
  float at[2];
} DenoisePair;

/* Most steps take a quad of 2x2 samples each. The planes hold whole quads. */
typedef struct {
  int width, height, pitch;
  int quad_columns, quad_rows;
  int columns, rows; /* of blocks */
  CuvVector scale; /* the pixels from one sample to the next */
  int tile_rows; /* of blocks */
  CuvChannel in, out; /* of a fine layer */

  float *now, *shown; /* this frame, with and without its noise */
  float *history[2], *next; /* the mean of the earlier frames in each way, and of this one too */

  /* What the history keeps of one frame's variance. */
  float *variances; /* by block */
  DenoisePair *doubts; /* by quad, in each way */

  int *histograms; /* by band and bin */
  float *noise, *curve; /* the standard deviation, by band and by level */
} DenoiseLayer;

typedef struct {
  DenoiseLayer layers[DENOISE_MAX_LAYERS]; /* a fine one, and then its coarse one */
  int n_layers;
  CuvLevels levels;
  float gain; /* from those to our scale */

  CuvPlane flow; /* without data if there is no history */
  int is_backward;
  int width, height;

  int origin_x, origin_y; /* of the blocks, which lie differently in each frame */
  CuvVector old_blocks; /* where the first quad lay among the previous frame's, in blocks */
  float strength; /* negative if the noise is to be measured */
  int has_noise; /* whether that has been done before */

  int ends[DENOISE_MAX_LAYERS]; /* of each layer's rows in this step */
} DenoiseArgs;

/* Makes *@row one of the layer that it lies in. */
CUV_INLINE const DenoiseLayer *
denoise_layer_of (const DenoiseArgs *args, int *row)
{
  int index = 0, start = 0;

  CUV_UNROLL
  for (int i = 0; i < DENOISE_MAX_LAYERS - 1; i++) {
    if (*row >= args->ends[i]) {
      index = i + 1;
      start = args->ends[i];
    }
  }
  *row -= start;
  return &args->layers[index];
}

CUV_INLINE int
denoise_is_coarse (const DenoiseLayer *layer)
{
  return layer->in.data == NULL;
}

CUV_INLINE DenoisePair *
denoise_pair (const DenoiseLayer *layer, float *plane, int column, int y)
{
  return (DenoisePair *) (plane + (y * layer->pitch + 2 * column));
}

/* The noise of samples that have @level, which is never quite none. */
CUV_INLINE float
denoise_noise_at (const DenoiseLayer *layer, float level)
{
  return layer->curve[cuv_nearest (level, DENOISE_LEVELS)];
}
