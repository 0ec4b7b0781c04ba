/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <string.h>

#include "kernels/convert/convert-private.h"
#include "kernels/convert/convert-scale.h"
#include "kernels/convert/convert-tile.h"

void
convert_cpu_tiles (const void *data, int first, int end)
{
  /* A copy, which the compiler knows that no store to a pixel can change. */
  const ConvertArgs args = *(const ConvertArgs *) data;
  ConvertPacking in = args.in.packing, out = args.out.packing;

  for (int row = first; row < end; row++) {
    for (int column = 0; column * CONVERT_TILE_WIDTH < args.out.channels[0].width; column++)
      convert_tile (&args, in, out, convert_is_yuv (out), column, row);
  }
}

static void
convert_patch (const ConvertArgs *args, int grid, int left, int y)
{
  int right = MIN (left + args->patch_width, args->widths[grid]) - 1;
  ConvertColumn buffer[CONVERT_BUFFER_SLOTS], components[CONVERT_MAX_PATCH_WIDTH][4];

  memset (components, 0, args->patch_width * sizeof *components);
  for (int p = 0; p < args->n_passes[grid]; p++) {
    const ConvertPass *pass = &args->passes[grid][p];
    int last = convert_span (&pass->x, right).last;

    for (int first = convert_span (&pass->x, left).first; first <= last;
         first += pass->chunk_length) {
      ConvertChunk chunk = convert_chunk (pass, first, last);

      for (unsigned i = 0; i < chunk.fours; i++)
        convert_filter_down (args, pass, chunk, i, y, buffer);
      for (int x = left; x <= right; x++)
        convert_filter_across (pass, chunk, buffer, x, components[x - left]);
    }
  }
  for (int x = left; x <= right; x++)
    convert_write_column (args, TRUE, grid, x, y, components[x - left]);
}

void
convert_cpu_patches (const void *data, int first, int end)
{
  const ConvertArgs *args = data;

  for (int row = first; row < end; row++) {
    for (int grid = 0; grid <= convert_is_yuv (args->out.packing); grid++) {
      int y = row * CONVERT_PATCH_HEIGHT;

      for (int left = 0; y < args->heights[grid] && left < args->widths[grid];
           left += args->patch_width)
        convert_patch (args, grid, left, y);
    }
  }
}
