/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/kernel.cuh"

#include "kernels/convert/convert-resize.cuh"
#include "kernels/convert/convert-scale.h"
#include "kernels/convert/convert-tile.h"

#define TILE_KERNEL(name, from, to, to_yuv) \
  CUV_KERNEL (name, ConvertArgs, 256) \
  { \
    int column = blockIdx.x * blockDim.x + threadIdx.x; \
    int row = blockIdx.y * blockDim.y + threadIdx.y; \
\
    if (column * CONVERT_TILE_WIDTH < args.in.channels[0].width && \
        row * CONVERT_TILE_HEIGHT < args.in.channels[0].height) \
      convert_tile (&args, from, to, to_yuv, column, row); \
  }

TILE_KERNEL (convert_to_pixels, args.in.packing, args.out.packing, false)
TILE_KERNEL (convert_to_yuv, args.in.packing, args.out.packing, true)
TILE_KERNEL (convert_bayer8_to_rgb32, CONVERT_BAYER8, CONVERT_RGB32, false)
TILE_KERNEL (convert_bayer16_to_rgb32, CONVERT_BAYER16, CONVERT_RGB32, false)
TILE_KERNEL (convert_nv12_to_rgb32, CONVERT_NV12, CONVERT_RGB32, false)
TILE_KERNEL (convert_i420_to_rgb32, CONVERT_I420, CONVERT_RGB32, false)
TILE_KERNEL (convert_y42b_to_rgb32, CONVERT_Y42B, CONVERT_RGB32, false)
TILE_KERNEL (convert_yuy2_to_rgb32, CONVERT_YUY2, CONVERT_RGB32, false)
TILE_KERNEL (convert_uyvy_to_rgb32, CONVERT_UYVY, CONVERT_RGB32, false)

/* A block for each patch. The third dimension is the output's grid. */
CUV_DEVICE void
convert_patch (const ConvertArgs &args, bool is_general, ConvertColumn *buffer)
{
  const int grid = blockIdx.z, left = blockIdx.x * args.patch_width, x = left + threadIdx.x;
  const int right = convert_min (left + args.patch_width, args.widths[grid]) - 1;
  const int y = blockIdx.y * CONVERT_PATCH_HEIGHT;
  ConvertColumn components[4] = {};

  if (left > right || y >= args.heights[grid])
    return;

  for (int p = 0; p < args.n_passes[grid]; p++) {
    const ConvertPass *pass = &args.passes[grid][p];
    const int last = convert_span (&pass->x, right).last;

    for (int first = convert_span (&pass->x, left).first; first <= last;
         first += pass->chunk_length) {
      ConvertChunk chunk = convert_chunk (pass, first, last);

      if (threadIdx.x < chunk.fours)
        convert_filter_down (&args, pass, chunk, threadIdx.x, y, buffer);
      __syncthreads ();
      if (x <= right)
        convert_filter_across (pass, chunk, buffer, x, components);
      __syncthreads ();
    }
  }
  if (x <= right)
    convert_write_column (&args, is_general, grid, x, y, components);
}

#define PATCH_KERNEL(name, is_general) \
  CUV_KERNEL (name, ConvertArgs, CONVERT_MAX_PATCH_WIDTH) \
  { \
    __shared__ ConvertColumn buffer[CONVERT_BUFFER_SLOTS]; \
\
    convert_patch (args, is_general, buffer); \
  }

PATCH_KERNEL (convert_patches, false)
PATCH_KERNEL (convert_general_patches, true)
