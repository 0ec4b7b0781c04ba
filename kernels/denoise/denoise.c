/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/denoise/denoise.h"

#include "kernels/denoise/denoise-math.h"
#include "kernels/step.h"

extern const CuvModule cuv_module_denoise;

#define STEP_ID(name) STEP_##name,
typedef enum {
  DENOISE_EACH_STEP (STEP_ID) N_STEPS
} Step;

#define HISTOGRAM_INTS ((gsize) DENOISE_BANDS * DENOISE_BINS)

struct CuvDenoise {
  CuvStream *stream;
  CuvStep steps[N_STEPS];
  GPtrArray *blocks;
  int *histograms; /* of all the layers */
  DenoiseArgs args;
  guint n_frames; /* since the restart; it may wrap */
  gboolean has_history;
};

/* The threads that @step has for @layer. */
static void
step_size (const DenoiseArgs *args, const DenoiseLayer *layer, Step step, int *columns, int *rows)
{
  *columns = layer->width;
  *rows = layer->height;
  if (step == STEP_survey) {
    *columns = denoise_survey_side (layer->width);
    *rows = denoise_survey_side (layer->height);
  } else if (step == STEP_estimate) {
    *columns = DENOISE_BANDS;
    *rows = 1;
  } else if (step == STEP_block) {
    *columns = layer->columns;
    *rows = layer->rows;
  } else if (step == (denoise_is_coarse (args, layer) ? STEP_store : STEP_subtract)) {
    *columns = *rows = 0;
  }
}

#define STEP_ON_CPU(name) \
  static void name##_on_cpu (const void *data, int first, int end) \
  { \
    for (int i = first, row, columns, rows; (row = i) < end; i++) { \
      const DenoiseLayer *layer = denoise_layer_of (data, &row); \
\
      step_size (data, layer, STEP_##name, &columns, &rows); \
      for (int column = 0; column < columns; column++) \
        denoise_##name (data, layer, column, row); \
    } \
  }
DENOISE_EACH_STEP (STEP_ON_CPU)

static void *
allocate (CuvDenoise *self, gsize count, gsize size, GError **error)
{
  CuvBlock *block = cuv_block_new (self->stream, CUV_BLOCK_DEVICE, count * size, error);

  if (block)
    g_ptr_array_add (self->blocks, block);
  return block ? block->data : NULL;
}

static gboolean
add_layer (CuvDenoise *self, int shift_x, int shift_y, GError **error)
{
  const int index = self->args.n_layers++;
  const int width = (int) cuv_div_up (self->args.width, 1 << shift_x);
  const int height = (int) cuv_div_up (self->args.height, 1 << shift_y);
  DenoiseLayer *l = &self->args.layers[index];

  /* The first block starts up to seven samples before the layer. */
  *l = (DenoiseLayer){ width, height, (width + DENOISE_BLOCK - 2) / DENOISE_HOP + 1,
    (height + DENOISE_BLOCK - 2) / DENOISE_HOP + 1,
    { (float) (1 << shift_x), (float) (1 << shift_y) },
    .histograms = self->histograms + index * HISTOGRAM_INTS };

  const gsize samples = (gsize) width * height, blocks = (gsize) l->columns * l->rows;
  return (l->now = allocate (self, samples, sizeof *l->now, error)) &&
      (l->shown = allocate (self, samples, sizeof *l->shown, error)) &&
      (l->state = allocate (self, samples, sizeof *l->state, error)) &&
      (l->moved = allocate (self, samples, sizeof *l->moved, error)) &&
      (l->changes =
              allocate (self, blocks, sizeof *l->changes * DENOISE_BLOCK * DENOISE_BLOCK, error)) &&
      (l->variances = allocate (self, blocks, sizeof *l->variances, error)) &&
      (l->noise = allocate (self, DENOISE_BANDS, sizeof *l->noise, error));
}

CuvDenoise *
cuv_denoise_new (CuvStream *stream, const CuvImageDesc *desc, GError **error)
{
#define STEP(name) { "denoise_" #name "_step", name##_on_cpu },
  static const CuvStep steps[N_STEPS] = { DENOISE_EACH_STEP (STEP) };
  const CuvFormat *format = desc->format;
  g_autoptr (CuvDenoise) self = g_new0 (CuvDenoise, 1);

  self->stream = cuv_stream_ref (stream);
  self->blocks = g_ptr_array_new_with_free_func ((GDestroyNotify) cuv_block_free);
  self->args = (DenoiseArgs){
    .levels = CUV_LEVELS_OF (format), .width = desc->width, .height = desc->height
  };
  if (!cuv_steps_load (self->steps, steps, N_STEPS, stream, &cuv_module_denoise, error) ||
      !(self->histograms =
              allocate (self, DENOISE_MAX_LAYERS * HISTOGRAM_INTS, sizeof (int), error)))
    return NULL;

  for (int i = 0; i < 2 * MIN (format->n_components, 3); i++) {
    const CuvComponent *component = &format->components[i / 2];

    if (!add_layer (self, component->shift_x + i % 2, component->shift_y + i % 2, error))
      return NULL;
  }
  return g_steal_pointer (&self);
}

static void
run_step (CuvDenoise *self, Step step)
{
  DenoiseArgs *args = &self->args;
  int widest = 0, total = 0, columns, rows;

  for (int i = 0; i < args->n_layers; i++) {
    step_size (args, &args->layers[i], step, &columns, &rows);
    widest = MAX (widest, columns);
    args->ends[i] = total += rows;
  }
  cuv_step_run (&self->steps[step], self->stream,
      cuv_launch_2d (widest, total, 32, DENOISE_THREADS / 32), total, args, sizeof *args);
}

void
cuv_denoise_run (CuvDenoise *self, double strength, const CuvFlowFrame *frame, const CuvImage *out)
{
  static const int offsets[][2] = { { 0, 0 }, { 2, 2 }, { 1, 3 }, { 3, 1 } };
  const int *offset = offsets[self->n_frames++ % G_N_ELEMENTS (offsets)];
  DenoiseArgs *args = &self->args;

  /* For alpha and padding too. */
  if (strength == 0 || out->desc.format->n_components == 4)
    cuv_image_copy (self->stream, out, &frame->image);
  if (strength == 0) {
    cuv_denoise_restart (self);
    return;
  }

  for (int i = 0; i < args->n_layers; i += 2) {
    args->layers[i].in = cuv_image_channel (&frame->image, i / 2);
    args->layers[i].out = cuv_image_channel (out, i / 2);
  }
  args->flow = frame->flow && self->has_history ? frame->flow->planes[0] : (CuvPlane){ NULL };
  args->is_backward = frame->is_backward;
  args->origin_x = -DENOISE_HOP - offset[0];
  args->origin_y = -DENOISE_HOP - offset[1];
  args->strength = (float) strength;

  if (strength < 0)
    cuv_stream_fill (
        self->stream, self->histograms, 0, args->n_layers * HISTOGRAM_INTS * sizeof (int));
  for (Step step = 0; step < N_STEPS; step++) {
    if (strength < 0 || (step != STEP_survey && step != STEP_estimate))
      run_step (self, step);
  }
  args->has_noise = strength < 0;
  self->has_history = TRUE;
}

void
cuv_denoise_restart (CuvDenoise *self)
{
  self->n_frames = 0;
  self->has_history = self->args.has_noise = FALSE;
}

void
cuv_denoise_free (CuvDenoise *self)
{
  if (!self)
    return;
  g_ptr_array_unref (self->blocks);
  cuv_stream_unref (self->stream);
  g_free (self);
}
