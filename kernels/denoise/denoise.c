/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/denoise/denoise.h"

#include "kernels/denoise/denoise-steps.h"
#include "kernels/step.h"

extern const CuvModule cuv_module_denoise;

typedef enum {
  STEP_load,
  STEP_survey,
  STEP_estimate,
  STEP_filter,
  STEP_store,
  N_STEPS,
} Step;

/* Noise changes slowly. Once the history has settled, it is measured only now and then. */
#define SETTLING_FRAMES 8
#define SURVEY_INTERVAL 3

/* A tall tile repeats less of its neighbour's work. The last ones are short, to end together. */
#define FIRST_TILE_ROWS 13
#define OTHER_TILE_ROWS 4

struct CuvDenoise {
  CuvStream *stream;
  CuvStep steps[N_STEPS];
  GPtrArray *blocks;
  DenoiseArgs args;
  guint n_frames; /* since the restart; it may wrap */
  gboolean has_history;
};

#define GRID_ON_CPU(name, columns, rows) \
  static void name##_on_cpu (const void *data, int first, int end) \
  { \
    for (int i = first, group; (group = i) < end; i++) { \
      const DenoiseLayer *layer = denoise_layer_of (data, &group); \
\
      for (int row = group * DENOISE_GROUP; row < MIN ((group + 1) * DENOISE_GROUP, rows); \
           row++) { \
        for (int column = 0; column < (columns); column++) \
          denoise_##name (data, layer, column, row); \
      } \
    } \
  }
DENOISE_EACH_GRID (GRID_ON_CPU)

#define TEAM_ON_CPU(name, Shared, columns, rows) \
  static void name##_on_cpu (const void *data, int first, int end) \
  { \
    Shared shared = { 0 }; \
\
    for (int i = first, row; (row = i) < end; i++) { \
      const DenoiseLayer *layer = denoise_layer_of (data, &row); \
\
      for (int column = 0; column < (int) (columns); column++) \
        denoise_##name (data, layer, column, row, &shared); \
    } \
  }
DENOISE_EACH_TEAM (TEAM_ON_CPU)

/* The launch of @step, if @layer were the only one. */
static CuvLaunch
launch_for (const DenoiseLayer *layer, Step step)
{
#define GRID_LAUNCH(name, columns, rows) \
  [STEP_##name] = cuv_launch_2d (columns, rows, DENOISE_THREADS / DENOISE_GROUP, DENOISE_GROUP),
#define TEAM_LAUNCH(name, Shared, columns, rows) \
  [STEP_##name] = { { columns, rows }, { DENOISE_THREADS } },
  const CuvLaunch launches[] = { DENOISE_EACH_GRID (GRID_LAUNCH) DENOISE_EACH_TEAM (TEAM_LAUNCH) };

  return launches[step];
}

/* Zeroed, because the padding of a plane is read. */
static void *
allocate (CuvDenoise *self, gsize count, gsize size, GError **error)
{
  CuvBlock *block = cuv_block_new (self->stream, CUV_BLOCK_DEVICE, count * size, error);

  if (!block)
    return NULL;
  g_ptr_array_add (self->blocks, block);
  cuv_stream_fill (self->stream, block->data, 0, block->size);
  return block->data;
}

static gboolean
add_layer (CuvDenoise *self, int shift_x, int shift_y, GError **error)
{
  const int width = (int) cuv_div_up (self->args.width, 1 << shift_x);
  const int height = (int) cuv_div_up (self->args.height, 1 << shift_y);
  DenoiseLayer *l = &self->args.layers[self->args.n_layers++];

  /* The first block starts up to seven samples before the layer. */
  *l = (DenoiseLayer){ width, height, (width + 7) & -8, (width + 1) / 2, (height + 1) / 2,
    (width + DENOISE_BLOCK - 2) / DENOISE_HOP + 1, (height + DENOISE_BLOCK - 2) / DENOISE_HOP + 1,
    { (float) (1 << shift_x), (float) (1 << shift_y) },
    l == self->args.layers ? FIRST_TILE_ROWS : OTHER_TILE_ROWS };

  float **const planes[] = { &l->now, &l->shown, &l->history[0], &l->history[1], &l->next };
  for (guint i = 0; i < G_N_ELEMENTS (planes); i++) {
    if (!(*planes[i] = allocate (self, (gsize) l->pitch * 2 * l->quad_rows, sizeof (float), error)))
      return FALSE;
  }
  return (l->variances = allocate (self, (gsize) l->columns * l->rows, sizeof (float), error)) &&
      (l->doubts =
              allocate (self, (gsize) l->quad_columns * l->quad_rows, sizeof *l->doubts, error)) &&
      (l->histograms = allocate (self, DENOISE_BANDS, DENOISE_BINS * sizeof (int), error)) &&
      (l->noise = allocate (self, DENOISE_BANDS, sizeof (float), error)) &&
      (l->curve = allocate (self, DENOISE_LEVELS, sizeof (float), error));
}

CuvDenoise *
cuv_denoise_new (CuvStream *stream, const CuvImageDesc *desc, GError **error)
{
#define STEP(name) [STEP_##name] = { "denoise_" #name "_step", name##_on_cpu }
  static const CuvStep steps[N_STEPS] = { STEP (load), STEP (survey), STEP (estimate),
    STEP (filter), STEP (store) };
  const CuvFormat *format = desc->format;
  g_autoptr (CuvDenoise) self = g_new0 (CuvDenoise, 1);

  self->stream = cuv_stream_ref (stream);
  self->blocks = g_ptr_array_new_with_free_func ((GDestroyNotify) cuv_block_free);
  self->args = (DenoiseArgs){
    .levels = CUV_LEVELS_OF (format), .width = desc->width, .height = desc->height
  };
  self->args.gain = 255 / self->args.levels.most;
  if (!cuv_steps_load (self->steps, steps, N_STEPS, stream, &cuv_module_denoise, error))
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
  CuvLaunch launch = launch_for (&args->layers[0], step); /* the first is the widest */
  int total = 0;

  for (int i = 0; i < DENOISE_MAX_LAYERS; i++)
    args->ends[i] = total +=
        i < args->n_layers ? (int) launch_for (&args->layers[i], step).grid[1] : 0;
  launch.grid[1] = total;
  cuv_step_run (&self->steps[step], self->stream, launch, total, args, sizeof *args);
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
  args->old_blocks = cuv_vector_step (cuv_vector (0, 0), -2.f / DENOISE_BLOCK,
      cuv_vector ((float) args->origin_x + 3, (float) args->origin_y + 3));
  args->origin_x = -DENOISE_HOP - offset[0];
  args->origin_y = -DENOISE_HOP - offset[1];

  const gboolean is_new = (float) strength != args->strength;
  args->strength = (float) strength;

  const gboolean measures = strength < 0 &&
      (!args->has_noise || self->n_frames <= SETTLING_FRAMES ||
          self->n_frames % SURVEY_INTERVAL == 0);
  run_step (self, STEP_load);
  if (measures)
    run_step (self, STEP_survey);
  if (measures || (is_new && strength > 0))
    run_step (self, STEP_estimate);
  run_step (self, STEP_filter);
  run_step (self, STEP_store);

  for (DenoiseLayer *layer = args->layers; layer < args->layers + args->n_layers; layer++) {
    float *old = layer->history[DENOISE_STILL];

    layer->history[DENOISE_STILL] = layer->next;
    layer->next = old;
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
