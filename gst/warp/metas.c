/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/warp/metas.h"

#include "common/element/metas.h"

/* A lens bends the sides of a region, so its corners alone do not bound it. */
#define POINTS_PER_SIDE 8

/* Adds the box round what is left of @region in the frame. */
static void
carry_region (const CuvWarpParams *params, const GstVideoRegionOfInterestMeta *region,
    GstBuffer *outbuf, const CuvImageDesc *out)
{
  CuvPoint low = { out->width, out->height }, high = { 0, 0 };

  for (int i = 0; i < 4 * (POINTS_PER_SIDE + 1); i++) {
    int step = i / 4;
    double along = (double) step / POINTS_PER_SIDE, side = i % 2;
    CuvPoint p = { region->x - 0.5 + region->w * (i % 4 < 2 ? along : side),
      region->y - 0.5 + region->h * (i % 4 < 2 ? side : along) };

    if ((params->lens && !cuv_lens_undistort (params->lens, &p)) ||
        !cuv_matrix_apply (params->matrix, &p))
      continue;
    p = (CuvPoint){ round (CLAMP (p.x + 0.5, 0, out->width)),
      round (CLAMP (p.y + 0.5, 0, out->height)) };
    low = (CuvPoint){ fmin (low.x, p.x), fmin (low.y, p.y) };
    high = (CuvPoint){ fmax (high.x, p.x), fmax (high.y, p.y) };
  }
  if (high.x <= low.x || high.y <= low.y)
    return;

  cuv_buffer_add_moved_region (outbuf, region,
      &(GstVideoRectangle){
          (int) low.x, (int) low.y, (int) (high.x - low.x), (int) (high.y - low.y) });
}

void
cuv_warp_carry_metas (const CuvWarpParams *params, GstBuffer *inbuf, const CuvImageDesc *in,
    GstBuffer *outbuf, const CuvImageDesc *out)
{
  gboolean unmoved = !params->lens && cuv_matrix_is_identity (params->matrix) &&
      in->width == out->width && in->height == out->height;
  GstMetaTransformCopy whole = { FALSE, 0, -1 };
  gpointer state = NULL;
  GstMeta *meta;

  /* Flow is on the device, where the host cannot follow it. */
  if (params->flow)
    return;

  while ((meta = gst_buffer_iterate_meta (inbuf, &state))) {
    GType api = meta->info->api;

    if (!cuv_meta_api_is_geometric (api) || api == GST_VIDEO_AFFINE_TRANSFORMATION_META_API_TYPE ||
        cuv_meta_api_is_memory (api))
      continue;
    if (unmoved && meta->info->transform_func)
      meta->info->transform_func (outbuf, meta, inbuf, _gst_meta_transform_copy, &whole);
    else if (api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)
      carry_region (params, (GstVideoRegionOfInterestMeta *) meta, outbuf, out);
  }
}
