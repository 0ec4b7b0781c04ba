/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/color.h"
#include "kernels/warp/warp-private.h"

/* Components share a layer if they are interleaved at one resolution. */
static void
find_layers (CuvWarp *warp)
{
  const CuvFormat *format = warp->format;
  const CuvComponent *all = format->components;

  for (int c = 0; c < format->n_components; c++) {
    if (c == 0 || all[c].plane != all[c - 1].plane || all[c].step != all[c - 1].step)
      warp->packings[warp->n_layers++] = (WarpPacking){ format->sample, 0, 0, all[c].step };

    WarpPacking *packing = &warp->packings[warp->n_layers - 1];
    int *order = warp->components[warp->n_layers - 1], i = packing->channels++;

    for (; i > 0 && all[order[i - 1]].offset > all[c].offset; i--)
      order[i] = order[i - 1];
    order[i] = c;
    packing->stride = packing->step / packing->channels;
    packing->spare_low = all[c].low_bit;
    packing->spare_high = 8 * packing->size - cuv_format_bits (format, c) - all[c].low_bit;
  }
}

CuvWarp *
cuv_warp_new (CuvStream *stream, const CuvFormat *format, GError **error)
{
  g_autoptr (CuvWarp) warp = g_new0 (CuvWarp, 1);

  warp->stream = cuv_stream_ref (stream);
  warp->format = format;
  find_layers (warp);
  if (cuv_device_info (cuv_stream_device (stream))->is_cuda && !cuv_warp_cuda_load (warp, error))
    return NULL;
  return g_steal_pointer (&warp);
}

void
cuv_warp_free (CuvWarp *warp)
{
  cuv_stream_unref (warp->stream);
  g_free (warp);
}

/* From the samples of @component to the pixels of the frame. */
static CuvMatrix
siting (const CuvImageDesc *desc, int component)
{
  const CuvComponent *c = &desc->format->components[component];
  int across = 1 << c->shift_x, down = 1 << c->shift_y;

  return cuv_matrix_scaling (across, down, desc->color.cosited_x ? 0 : (across - 1) / 2.0,
      desc->color.cosited_y ? 0 : (down - 1) / 2.0);
}

/* Scaled so that W is at most a half in the frame. In an affine map it is then exactly that, and
 * whole positions stay whole. */
static void
narrow_matrix (CuvMatrix matrix, const CuvChannel *out, float result[3][3])
{
  const double *w = matrix.m[2];
  double largest = fabs (w[0]) * out->width + fabs (w[1]) * out->height + fabs (w[2]);

  for (int i = 0; i < 9; i++)
    result[i / 3][i % 3] = (float) (matrix.m[i / 3][i % 3] / (2 * largest));
}

/* Whether the matrix is affine, and takes whole positions to whole positions. */
static gboolean
is_whole (const WarpLayer *layer)
{
  const float (*m)[3] = layer->matrix;
  gboolean whole = m[2][0] == 0 && m[2][1] == 0;

  for (int i = 0; i < 6; i++)
    whole = whole && fmodf (m[i / 3][i % 3], m[2][2]) == 0;
  return whole;
}

static void
find_bounds (WarpLayer *layer, const CuvWarpParams *params)
{
  const CuvChannel *in = &layer->in;
  int taps = warp_taps (params->interpolation);
  int rows = (int) MIN (in->height, (gint64) G_MAXUINT32 / in->pitch);
  float margin = params->border == CUV_BORDER_CONSTANT ? (float) taps / 2 : INFINITY;

  layer->centre = (WarpPoint){ (float) (in->width - 1) / 2, (float) (in->height - 1) / 2 };
  layer->reach = (WarpPoint){ layer->centre.x + margin, layer->centre.y + margin };
  layer->inside_width = MAX (in->width - taps + 1, 0);
  layer->inside_height = MAX (rows - taps + 1, 0);
}

static WarpLens
narrow_lens (const CuvLens *lens)
{
  const CuvCalibration *c = &lens->calibration;
  WarpLens result = { c->model, { 0 }, (float) c->camera.fx, (float) c->camera.fy,
    (float) c->camera.cx, (float) c->camera.cy, (float) lens->max_r2 };

  for (guint i = 0; i < G_N_ELEMENTS (c->k); i++)
    result.k[i] = (float) c->k[i];
  return result;
}

void
cuv_warp_run (CuvWarp *warp, const CuvWarpParams *params, const CuvImage *in, const CuvImage *out)
{
  WarpArgs args = { .interpolation = params->interpolation, .border = params->border };
  CuvMatrix back = cuv_matrix_inverse (params->matrix);

  g_return_if_fail (in->desc.format == warp->format && out->desc.format == warp->format);

  args.device_map = params->device_map;
  if (params->flow)
    args.flow = cuv_image_channel (params->flow, 0);
  if (params->lens) {
    args.lens = narrow_lens (params->lens);
    back = cuv_matrix_then (back, cuv_lens_rays (params->lens));
  }

  for (int i = 0; i < warp->n_layers; i++) {
    const int *components = warp->components[i];
    WarpLayer *layer = &args.layers[i];
    CuvMatrix matrix = cuv_matrix_then (siting (&out->desc, components[0]), back);
    CuvMatrix site = cuv_matrix_inverse (siting (&in->desc, components[0]));

    site = cuv_matrix_times (site, 1 / site.m[2][2]);
    layer->in = cuv_image_channel (in, components[0]);
    layer->out = cuv_image_channel (out, components[0]);
    find_bounds (layer, params);
    layer->scale = (WarpPoint){ (float) site.m[0][0], (float) site.m[1][1] };
    layer->offset = (WarpPoint){ (float) site.m[0][2], (float) site.m[1][2] };
    narrow_matrix (warp_is_projective (&args) ? cuv_matrix_then (matrix, site) : matrix,
        &layer->out, layer->matrix);
    layer->on_whole_pixels = params->flow && !params->lens && is_whole (layer);
    for (int c = 0; c < warp->packings[i].channels; c++)
      layer->border[c] = cuv_color_sample (&out->desc, components[c], params->border_color);
  }

  if (warp->linear)
    cuv_warp_cuda_run (warp, &args);
  else
    cuv_warp_cpu_run (warp, &args);
}
