/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/tvl1/tvl1.h"

#include "kernels/tvl1/tvl1-plan.h"

/* Over all levels and warps. Each few are a node of a graph, which takes time and memory to make.
 */
#define MAX_ITERATIONS 250000

/* Steps that are the same for every frame. On a GPU they become a graph. */
typedef struct {
  GArray *steps;
  CuvGraph *graph;
} Program;

struct CuvTvl1 {
  CuvStream *stream;
  Tvl1Plan plan;
  CuvBlock *memory;
  Tvl1Kernels *kernels; /* NULL on the CPU */

  /* By the slot of the newer frame, and then by direction. */
  Program pyramids[2];
  Program flows[2][2];
  Tvl1Step deliveries[2][2];

  int slot; /* of the last frame */
  gboolean primed;
};

static void
enqueue (CuvTvl1 *self, const Tvl1Step *step)
{
  if (self->kernels)
    tvl1_cuda_enqueue (self->kernels, self->stream, step);
  else
    tvl1_cpu_enqueue (self->stream, step);
}

static GArray *
program_begin (Program *program)
{
  return program->steps = g_array_new (FALSE, FALSE, sizeof (Tvl1Step));
}

static gboolean
program_finish (CuvTvl1 *self, Program *program, GError **error)
{
  if (!self->kernels || program->steps->len == 0)
    return TRUE;
  program->graph = tvl1_cuda_graph (self->kernels, program->steps, error);
  return program->graph != NULL;
}

static void
program_run (CuvTvl1 *self, const Program *program)
{
  if (program->graph) {
    cuv_stream_launch_graph (self->stream, program->graph);
    return;
  }
  for (guint i = 0; i < program->steps->len; i++)
    enqueue (self, &g_array_index (program->steps, Tvl1Step, i));
}

static void
program_clear (Program *program)
{
  g_clear_pointer (&program->steps, g_array_unref);
  g_clear_pointer (&program->graph, cuv_graph_free);
}

static gboolean
make_programs (CuvTvl1 *self, int slot, GError **error)
{
  tvl1_plan_pyramid (&self->plan, slot, program_begin (&self->pyramids[slot]));
  if (!program_finish (self, &self->pyramids[slot], error))
    return FALSE;

  for (CuvTvl1Direction d = CUV_TVL1_FORWARD; d <= CUV_TVL1_BACKWARD; d++) {
    Program *program = &self->flows[slot][d];

    if (!cuv_tvl1_direction_has (self->plan.params.direction, d))
      continue;
    self->deliveries[slot][d] = tvl1_plan_flow (&self->plan, slot, d, program_begin (program));
    if (!program_finish (self, program, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
check_params (const CuvTvl1Params *p, GError **error)
{
  if (p->tau > 0 && p->lambda >= 0 && p->theta > 0 && p->scales >= 0 &&
      p->scales <= CUV_TVL1_MAX_SCALES && p->scale_step > 0 && p->scale_step < 1 && p->warps > 0 &&
      p->iterations > 0 && p->epsilon >= 0 && p->downscale >= 1)
    return TRUE;
  g_set_error_literal (error, CUV_ERROR, CUV_ERROR_SETTINGS,
      "A TV-L1 parameter is out of range. Start from the defaults of a quality level");
  return FALSE;
}

static gboolean
check_work (const Tvl1Plan *plan, GError **error)
{
  const CuvTvl1Params *p = &plan->params;

  if ((double) plan->n_levels * p->warps * p->iterations <= MAX_ITERATIONS)
    return TRUE;
  g_set_error (error, CUV_ERROR, CUV_ERROR_SETTINGS,
      "%d scales of %d warps of %d iterations are more than the %d iterations that one flow may "
      "take. Lower one of them",
      plan->n_levels, p->warps, p->iterations, MAX_ITERATIONS);
  return FALSE;
}

CuvTvl1 *
cuv_tvl1_new (
    CuvStream *stream, const CuvTvl1Params *params, const CuvImageDesc *desc, GError **error)
{
  g_autoptr (CuvTvl1) self = g_new0 (CuvTvl1, 1);
  CuvDevice *device = cuv_stream_device (stream);

  self->stream = cuv_stream_ref (stream);
  if (!check_params (params, error))
    return NULL;
  if (cuv_device_info (device)->is_cuda && !(self->kernels = tvl1_cuda_load (device, error)))
    return NULL;

  self->memory = tvl1_plan_init (&self->plan, stream, params, desc->width, desc->height, error);
  if (!self->memory || !check_work (&self->plan, error) || !make_programs (self, 0, error) ||
      !make_programs (self, 1, error))
    return NULL;

  cuv_tvl1_restart (self);
  return g_steal_pointer (&self);
}

void
cuv_tvl1_free (CuvTvl1 *self)
{
  if (!self)
    return;
  for (int slot = 0; slot < 2; slot++) {
    program_clear (&self->pyramids[slot]);
    program_clear (&self->flows[slot][CUV_TVL1_FORWARD]);
    program_clear (&self->flows[slot][CUV_TVL1_BACKWARD]);
  }
  g_clear_pointer (&self->memory, cuv_block_free);
  cuv_stream_unref (self->stream);
  g_free (self->kernels);
  g_free (self);
}

gboolean
cuv_tvl1_is_primed (const CuvTvl1 *self)
{
  return self->primed;
}

static void
solve (CuvTvl1 *self, CuvTvl1Direction direction, const CuvTvl1Output *out)
{
  const Tvl1Field last = self->plan.last_flows[direction];
  const CuvPlane plane = out->flow.planes[0];
  Tvl1Step delivery = self->deliveries[self->slot][direction];

  program_run (self, &self->flows[self->slot][direction]);
  delivery.args.warp.out.data = (void *) plane.data;
  delivery.args.warp.out.pitch = plane.pitch / (int) sizeof (Tvl1Vec);
  enqueue (self, &delivery);

  if (self->plan.params.confidence) {
    const Tvl1Step rating = tvl1_plan_confidence (
        &self->plan, self->slot, direction, delivery.args.warp.out, out->confidence.planes[0]);

    enqueue (self, &rating);
  }
  if (last.data)
    cuv_stream_copy_2d (self->stream, last.data, last.pitch * sizeof (Tvl1Vec), plane.data,
        plane.pitch, last.width * sizeof (Tvl1Vec), last.height);
}

void
cuv_tvl1_run (CuvTvl1 *self, const CuvImage *frame, const CuvTvl1Output *forward,
    const CuvTvl1Output *backward)
{
  self->slot = !self->slot;

  Tvl1Step gray = tvl1_plan_gray (&self->plan, self->slot, frame);
  enqueue (self, &gray);
  program_run (self, &self->pyramids[self->slot]);

  for (CuvTvl1Direction d = CUV_TVL1_FORWARD; d <= CUV_TVL1_BACKWARD; d++) {
    if (self->primed && cuv_tvl1_direction_has (self->plan.params.direction, d))
      solve (self, d, d == CUV_TVL1_FORWARD ? forward : backward);
  }
  self->primed = TRUE;
}

void
cuv_tvl1_restart (CuvTvl1 *self)
{
  self->primed = FALSE;
  for (int d = 0; d < 2; d++) {
    const Tvl1Field last = self->plan.last_flows[d];

    /* All ones is NaN. */
    if (last.data)
      cuv_stream_fill (self->stream, last.data, 0xff, sizeof (Tvl1Vec) * last.pitch * last.height);
  }
}

void
cuv_tvl1_continue (CuvTvl1 *self, const CuvTvl1 *old)
{
  const Tvl1Image from = old->plan.slots[old->slot].frame, to = self->plan.slots[self->slot].frame;

  if (!old->primed || from.width != to.width || from.height != to.height)
    return;
  cuv_stream_copy (self->stream, to.data, from.data, sizeof (float) * to.pitch * to.height);
  program_run (self, &self->pyramids[self->slot]);
  self->primed = TRUE;
}
