/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/flowview/flowview.h"

#include "kernels/convert/convert.h"
#include "kernels/flowview/flowview-cpu.h"
#include "kernels/flowview/flowview-math.h"
#include "kernels/step.h"

/* Without a floor, tracking would blow the noise of a still scene up to full colour. */
#define LEAST_TRACKED 1.0f
#define LEAST_TRACKED_PER_SIDE (1.0f / 256)

#define ARROWS_PER_SIDE 40
#define SMALLEST_CELL 16

extern const CuvModule cuv_module_flowview;

typedef enum {
  STEP_MEASURE,
  STEP_PAINT,
  STEP_ARROWS,
  N_STEPS
} Step;

static const CuvStep steps[N_STEPS] = {
  { "flow_view_measure", flow_view_cpu_measure },
  { "flow_view_paint", flow_view_cpu_paint },
  { "flow_view_arrows", flow_view_cpu_arrows },
};

struct CuvFlowView {
  CuvStream *stream;
  CuvStep steps[N_STEPS];
  CuvConvert *to_rgba;
  CuvBlock *tracked; /* one float, which the host never reads */
  gboolean has_tracked;
};

CuvFormatId
cuv_flow_view_format (CuvFlowViewMode mode)
{
  return mode == CUV_FLOW_VIEW_COLOR || cuv_flow_view_shows_frame (mode) ? CUV_FORMAT_RGBA
                                                                         : CUV_FORMAT_GRAY8;
}

gboolean
cuv_flow_view_shows_frame (CuvFlowViewMode mode)
{
  return mode == CUV_FLOW_VIEW_OVERLAY || mode == CUV_FLOW_VIEW_ARROWS;
}

static gboolean
has_scale (CuvFlowViewMode mode)
{
  return mode == CUV_FLOW_VIEW_MAGNITUDE || cuv_flow_view_format (mode) == CUV_FORMAT_RGBA;
}

CuvFlowView *
cuv_flow_view_new (CuvStream *stream, const CuvImageDesc *frame, GError **error)
{
  CuvImageDesc rgba = cuv_image_desc (CUV_FORMAT_RGBA, frame->width, frame->height);
  g_autoptr (CuvFlowView) self = g_new0 (CuvFlowView, 1);

  self->stream = cuv_stream_ref (stream);
  if (!(self->to_rgba = cuv_convert_new (stream, frame, &rgba, error)) ||
      !(self->tracked = cuv_block_new (stream, CUV_BLOCK_DEVICE, sizeof (float), error)) ||
      !cuv_steps_load (self->steps, steps, N_STEPS, stream, &cuv_module_flowview, error))
    return NULL;
  return g_steal_pointer (&self);
}

static void
enqueue (CuvFlowView *self, Step step, const FlowViewArgs *args, CuvLaunch launch, int rows)
{
  cuv_step_run (&self->steps[step], self->stream, launch, rows, args, sizeof *args);
}

void
cuv_flow_view_run (CuvFlowView *self, const CuvFlowViewParams *params, const CuvImage *frame,
    const CuvImage *flow, const CuvImage *out)
{
  int width = out->desc.width, height = out->desc.height, side = MAX (width, height);
  FlowViewArgs args = {
    .flow = flow ? flow->planes[0] : (CuvPlane){ NULL },
    .out = out->planes[0],
    .width = width,
    .height = height,
    .mode = params->mode,
    .threshold = params->threshold,
    .bound = params->bound,
    .cell = MIN (MAX (side / ARROWS_PER_SIDE, SMALLEST_CELL), MIN (width, height)),
    /* Any scale will do where there is none, or no motion. */
    .max_flow = flow && has_scale (params->mode) ? params->max_flow : 1,
    .tracked = (float *) self->tracked->data,
    .least_tracked = MAX ((float) side * LEAST_TRACKED_PER_SIDE, LEAST_TRACKED),
    .has_tracked = self->has_tracked,
  };

  if (cuv_flow_view_shows_frame (params->mode)) {
    cuv_convert_run (self->to_rgba, frame, out);
    if (!flow)
      return;
  }

  self->has_tracked = !(args.max_flow > 0);
  if (self->has_tracked)
    enqueue (self, STEP_MEASURE, &args, (CuvLaunch){ { 1 }, { FLOW_VIEW_TRACK_THREADS } }, 1);

  if (params->mode == CUV_FLOW_VIEW_ARROWS) {
    CuvLaunch launch = { { width / args.cell, height / args.cell },
      { SMALLEST_CELL, FLOW_VIEW_ARROW_THREADS / SMALLEST_CELL } };

    enqueue (self, STEP_ARROWS, &args, launch, height / args.cell);
  } else {
    enqueue (self, STEP_PAINT, &args, cuv_launch_2d (cuv_div_up (width, 2), height, 64, 4), height);
  }
}

void
cuv_flow_view_restart (CuvFlowView *self)
{
  self->has_tracked = FALSE;
}

void
cuv_flow_view_free (CuvFlowView *self)
{
  if (!self)
    return;
  g_clear_pointer (&self->tracked, cuv_block_free);
  cuv_convert_free (self->to_rgba);
  cuv_stream_unref (self->stream);
  g_free (self);
}
