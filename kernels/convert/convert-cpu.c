/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/convert/convert-private.h"
#include "kernels/convert/convert-scale.h"

void
convert_cpu_scale (const void *data, int first, int end)
{
  /* A copy, which the compiler knows that no store to a pixel can change. */
  const ConvertArgs args = *(const ConvertArgs *) data;

  for (int row = first; row < end; row++) {
    for (int x = 0; x < args.out.channels[0].width; x++)
      convert_scale_sample (&args, x, row);
  }
}
