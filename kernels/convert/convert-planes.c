/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which conversions the kernels of convert-resize.cuh serve. */
#include "kernels/convert/convert-private.h"
#include "kernels/convert/convert-scale.h"

#define ONE ((int64_t) 1 << 32)

/* 1 if @pass only interpolates, the factor if it shrinks whole blocks, and otherwise 0. */
static int
factor_of (const ConvertPass *pass)
{
  const ConvertAxis *x = &pass->x, *y = &pass->y;
  const int factor = (int) (x->step / ONE);

  if (x->span == ONE && y->span == ONE)
    return 1;
  if (x->step != factor * ONE || y->step != x->step || y->origin != 0 || x->origin > 0 ||
      x->origin <= -ONE)
    return 0;
  return x->most + 1 == factor * (x->last + 1) && y->most + 1 == factor * (y->last + 1) ? factor
                                                                                        : 0;
}

static gboolean
only_scales (const CuvImageDesc *in, const CuvImageDesc *out, const CuvConvertGeometry *geometry)
{
  const CuvConvertGeometry whole = cuv_convert_geometry_whole (in, out);
  CuvImageDesc scaled = *in;

  scaled.width = out->width;
  scaled.height = out->height;
  return cuv_image_desc_equal (&scaled, out) && memcmp (geometry, &whole, sizeof whole) == 0;
}

const char *
convert_plan_planes (const ConvertArgs *args, const CuvImageDesc *in, const CuvImageDesc *out,
    const CuvConvertGeometry *geometry, CuvLaunch *launch)
{
  static const char *const kernels[] = { NULL, "convert_enlarge", "convert_shrink_2",
    "convert_shrink_3", "convert_shrink_4" };
  const ConvertPacking packing = args->in.packing;

  if (!only_scales (in, out, geometry) || in->format->sample != CUV_SAMPLE_U8 ||
      packing == CONVERT_RGB24 || convert_is_packed_yuv (packing))
    return NULL;

  const int factor = factor_of (&args->passes[CONVERT_PIXELS][0]);
  if (factor == 0 || factor >= (int) G_N_ELEMENTS (kernels) ||
      (convert_is_yuv (packing) && factor_of (&args->passes[CONVERT_CHROMA][0]) != factor))
    return NULL;

  if (packing == CONVERT_RGB32 && out->width == 2 * in->width && out->height == 2 * in->height) {
    *launch = cuv_launch_2d (
        cuv_div_up (out->width, 4), cuv_div_up (out->height, CONVERT_DOUBLE_ROWS), 64, 4);
    return "convert_double_rgb32";
  }

  /* No plane's rows have more eights than the first's. */
  *launch = cuv_launch_2d (cuv_div_up (cuv_plane_row_bytes (out, 0), 8),
      cuv_div_up (out->height, factor == 1 ? CONVERT_ENLARGE_ROWS : 1), 64, 4);
  launch->grid[2] = in->format->n_planes;
  return factor == 1 && packing == CONVERT_RGB32 ? "convert_enlarge_rgb32" : kernels[factor];
}
