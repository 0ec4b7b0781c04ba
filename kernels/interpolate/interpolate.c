/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/interpolate/interpolate.h"

#include "kernels/interpolate/interpolate-math.h"
#include "kernels/step.h"

extern const CuvModule cuv_module_interpolate;

enum {
  STEP_COLORS,
  STEP_SURVEY,
  STEP_RATE,
  STEP_MOVE,
  STEP_LUMA,
  STEP_CHROMA,
  STEP_FULL,
  N_STEPS,
};

struct CuvInterpolate {
  CuvStream *stream;
  CuvStep steps[N_STEPS];
  InterpolatePair pair; /* without the flows */
  CuvBlock *colors, *claims, *winners;
  CuvBlock *counts; /* the survey, and then the votes */
};

#define ON_CPU(name, Args, columns, call) \
  static void name (const void *data, int first, int end) \
  { \
    const Args args = *(const Args *) data; \
\
    for (int y = first; y < end; y++) { \
      for (int x = 0; x < (columns); x++) \
        call (&args, x, y); \
    } \
  }
ON_CPU (colors_on_cpu, InterpolateColorArgs, args.pair.columns, interpolate_pack_colors)
ON_CPU (survey_on_cpu, InterpolatePair, INTERPOLATE_SURVEY, interpolate_survey)
ON_CPU (rate_on_cpu, InterpolatePair, args.columns, interpolate_rate)
ON_CPU (move_on_cpu, InterpolateArgs, args.pair.columns, interpolate_move)
ON_CPU (luma_on_cpu, InterpolateArgs, args.pair.columns, interpolate_render_luma)
ON_CPU (chroma_on_cpu, InterpolateArgs, args.out[0].width, interpolate_render_chroma)
ON_CPU (full_on_cpu, InterpolateArgs, args.pair.columns, interpolate_render_colors)

CuvInterpolate *
cuv_interpolate_new (CuvStream *stream, const CuvImageDesc *desc, GError **error)
{
  static const CuvStep steps[N_STEPS] = {
    [STEP_COLORS] = { "interpolate_colors", colors_on_cpu },
    [STEP_SURVEY] = { "interpolate_survey_places", survey_on_cpu },
    [STEP_RATE] = { "interpolate_rate_cells", rate_on_cpu },
    [STEP_MOVE] = { "interpolate_move_cells", move_on_cpu },
    [STEP_LUMA] = { "interpolate_luma_cells", luma_on_cpu },
    [STEP_CHROMA] = { "interpolate_chroma_samples", chroma_on_cpu },
    [STEP_FULL] = { "interpolate_color_cells", full_on_cpu },
  };
  InterpolatePair pair = { desc->width, desc->height, (desc->width + 1) / 2, (desc->height + 1) / 2,
    .vote_columns = desc->width / INTERPOLATE_VOTE_STEP + 2 };
  const gsize pixels = (gsize) pair.width * pair.height, cells = (gsize) pair.columns * pair.rows;
  const gsize votes = (gsize) pair.vote_columns * (pair.height / INTERPOLATE_VOTE_STEP + 2);
  g_autoptr (CuvInterpolate) self = g_new0 (CuvInterpolate, 1);

  self->stream = cuv_stream_ref (stream);
  if (!cuv_steps_load (self->steps, steps, N_STEPS, stream, &cuv_module_interpolate, error) ||
      !(self->colors =
              cuv_block_new (stream, CUV_BLOCK_DEVICE, 2 * pixels * sizeof (uint32_t), error)) ||
      !(self->claims = cuv_block_new (
            stream, CUV_BLOCK_DEVICE, 2 * cells * sizeof (InterpolateClaim), error)) ||
      !(self->winners =
              cuv_block_new (stream, CUV_BLOCK_DEVICE, cells * sizeof (InterpolateClaim), error)) ||
      !(self->counts = cuv_block_new (
            stream, CUV_BLOCK_DEVICE, sizeof (InterpolateSurvey) + votes * sizeof (int), error)))
    return NULL;

  for (int frame = 0; frame < 2; frame++) {
    pair.colors[frame] = (uint32_t *) self->colors->data + frame * pixels;
    pair.claims[frame] = (InterpolateClaim *) self->claims->data + frame * cells;
  }
  pair.survey = (InterpolateSurvey *) self->counts->data;
  pair.votes = (int *) (pair.survey + 1);
  self->pair = pair;
  return g_steal_pointer (&self);
}

static InterpolatePair
with_flows (const CuvInterpolate *self, const CuvInterpolatePair *images)
{
  InterpolatePair pair = self->pair;

  for (int frame = 0; frame < 2; frame++) {
    pair.flows[frame] = images->flows[frame].planes[0];
    pair.confidences[frame] = images->confidences[frame].planes[0];
  }
  return pair;
}

/* With a thread for each of @columns by @rows. A warp is two rows, so that few meet an edge. */
static void
run_step (CuvInterpolate *self, int step, int columns, int rows, const void *args, gsize size)
{
  cuv_step_run (&self->steps[step], self->stream,
      cuv_launch_2d (columns, rows, 16, INTERPOLATE_THREADS / 16), rows, args, size);
}

void
cuv_interpolate_prepare (CuvInterpolate *self, const CuvInterpolatePair *images)
{
  static const uint32_t bytes[][3] = {
    [CUV_MODEL_GRAY] = { 0x010101 },
    [CUV_MODEL_YUV] = { 0x0101, 0x010000, 0x01000000 },
    [CUV_MODEL_RGB] = { 0x01, 0x0100, 0x010000 },
  };
  const CuvFormat *format = images->frames[0].desc.format;
  const InterpolatePair pair = with_flows (self, images);
  InterpolateColorArgs args = { pair, .n_channels = MIN (format->n_components, 3),
    .size = format->sample, .gain = 1 / CUV_LEVELS_OF (format).most };

  for (int c = 0; c < args.n_channels; c++) {
    for (int frame = 0; frame < 2; frame++)
      args.channels[frame][c] = cuv_image_channel (&images->frames[frame], c);
    args.shift_x[c] = format->components[c].shift_x;
    args.shift_y[c] = format->components[c].shift_y;
    args.bytes[c] = bytes[format->model][c];
  }

  cuv_stream_fill (self->stream, self->counts->data, 0, self->counts->size);
  run_step (self, STEP_COLORS, pair.columns, pair.rows, &args, sizeof args);
  run_step (self, STEP_SURVEY, INTERPOLATE_SURVEY, INTERPOLATE_SURVEY, &pair, sizeof pair);
  run_step (self, STEP_RATE, pair.columns, pair.rows, &pair, sizeof pair);
}

/* Makes the components from @first on that have its size, and returns their number. */
static int
render (CuvInterpolate *self, InterpolateArgs args, const CuvInterpolatePair *images,
    const CuvImage *out, int first)
{
  const CuvFormat *format = out->desc.format;
  const CuvComponent *shape = &format->components[first];

  for (int c = first; c < format->n_components && format->components[c].shift_x == shape->shift_x &&
       format->components[c].shift_y == shape->shift_y;
       c++) {
    for (int frame = 0; frame < 2; frame++)
      args.in[frame][args.n_channels] = cuv_image_channel (&images->frames[frame], c);
    args.out[args.n_channels++] = cuv_image_channel (out, c);
  }
  args.step_x = 1 << shape->shift_x;
  args.step_y = 1 << shape->shift_y;
  args.scale = cuv_vector (1 / (float) args.step_x, 1 / (float) args.step_y);
  if (args.step_x * args.step_y == 1)
    run_step (self, args.n_channels == 1 ? STEP_LUMA : STEP_FULL, args.pair.columns, args.pair.rows,
        &args, sizeof args);
  else
    run_step (self, STEP_CHROMA, args.out[0].width, args.out[0].height, &args, sizeof args);
  return args.n_channels;
}

void
cuv_interpolate_run (
    CuvInterpolate *self, const CuvInterpolatePair *images, float phase, const CuvImage *out)
{
  const InterpolateArgs args = { with_flows (self, images), phase,
    (InterpolateClaim *) self->winners->data, .levels = CUV_LEVELS_OF (out->desc.format) };

  cuv_stream_fill (self->stream, args.winners, (guint8) INTERPOLATE_NO_CLAIM, self->winners->size);
  run_step (self, STEP_MOVE, args.pair.columns, args.pair.rows, &args, sizeof args);
  for (int c = 0; c < out->desc.format->n_components;)
    c += render (self, args, images, out, c);
}

void
cuv_interpolate_free (CuvInterpolate *self)
{
  if (!self)
    return;
  cuv_block_free (self->colors);
  cuv_block_free (self->claims);
  cuv_block_free (self->winners);
  cuv_block_free (self->counts);
  cuv_stream_unref (self->stream);
  g_free (self);
}
