/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/global-motion/global-motion.h"

#include "kernels/global-motion/global-motion-cpu.h"
#include "kernels/step.h"

/* Flow is less exact in larger frames, and a lens and parallax count for more pixels. */
#define LEAST_TOLERANCE 0.25f
#define TOLERANCE_PER_SIDE (1.0f / 2560)

extern const CuvModule cuv_module_global_motion;

static const CuvStep steps[] = {
  { "global_samples", global_cpu_samples },
  { "global_search", global_cpu_search },
  { "global_repairs", global_cpu_repairs },
  { "global_guesses", global_cpu_guesses },
  { "global_fit", global_cpu_fit },
  { "global_rows", global_cpu_rows },
};

struct CuvGlobalMotionFit {
  CuvStep steps[G_N_ELEMENTS (steps)];
  CuvBlock *state;
  GlobalArgs args; /* of the last run */
};

CuvGlobalMotionFit *
cuv_global_motion_fit_new (CuvStream *stream, GError **error)
{
  g_autoptr (CuvGlobalMotionFit) self = g_new0 (CuvGlobalMotionFit, 1);

  if (!cuv_steps_load (
          self->steps, steps, G_N_ELEMENTS (steps), stream, &cuv_module_global_motion, error) ||
      !(self->state = cuv_block_new (stream, CUV_BLOCK_DEVICE, sizeof (GlobalState), error)))
    return NULL;
  cuv_stream_fill (stream, self->state->data, 0, sizeof (GlobalState));
  return g_steal_pointer (&self);
}

void
cuv_global_motion_fit_align (CuvGlobalMotionFit *self, const CuvPair *pair,
    const CuvSimilarity *guess, CuvGlobalMotion *result)
{
  static const struct {
    CuvLaunch launch;
    int rows;
  } shapes[] = {
    { { { GLOBAL_SAMPLES / GLOBAL_SAMPLE_THREADS }, { GLOBAL_SAMPLE_THREADS } }, GLOBAL_SAMPLES },
    { { { GLOBAL_SHIFTS }, { GLOBAL_SEARCH_THREADS } }, GLOBAL_SHIFTS },
    { { { GLOBAL_SAMPLES / GLOBAL_SAMPLE_THREADS }, { GLOBAL_SAMPLE_THREADS } }, GLOBAL_SAMPLES },
    { { { GLOBAL_GUESSES }, { GLOBAL_GUESS_THREADS } }, GLOBAL_GUESSES },
    { { { 1 }, { GLOBAL_REFINE_THREADS } }, 1 },
  };
  CuvStream *stream = self->state->stream;
  float side = (float) MAX (pair->width, pair->height);
  GlobalArgs args = { *pair, MAX (side * TOLERANCE_PER_SIDE, LEAST_TOLERANCE), guess,
    (GlobalState *) self->state->data, result };

  self->args = args;
  if (!pair->flow.data && !guess) {
    cuv_stream_fill (stream, args.state, 0, sizeof *args.state);
    cuv_stream_fill (stream, result, 0, sizeof *result);
    return;
  }
  for (guint i = 0; i < G_N_ELEMENTS (shapes); i++)
    cuv_step_run (&self->steps[i], stream, shapes[i].launch, shapes[i].rows, &args, sizeof args);
}

void
cuv_global_motion_fit_run (CuvGlobalMotionFit *self, const CuvPair *pair, CuvGlobalMotion *result)
{
  cuv_global_motion_fit_align (self, pair, NULL, result);
}

void
cuv_global_motion_fit_rows (CuvGlobalMotionFit *self, CuvRowMotion *result)
{
  const RowsArgs args = { self->args, result };

  cuv_step_run (&self->steps[G_N_ELEMENTS (steps) - 1], self->state->stream,
      (CuvLaunch){ { 1 }, { ROWS_THREADS } }, 1, &args, sizeof args);
}

void
cuv_global_motion_fit_free (CuvGlobalMotionFit *self)
{
  if (!self)
    return;
  cuv_block_free (self->state);
  g_free (self);
}
