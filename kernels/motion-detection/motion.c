/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/motion-detection/motion.h"

#include "kernels/color.h"
#include "kernels/global-motion/global-motion.h"
#include "kernels/morph/morph.h"
#include "kernels/motion-detection/motion-cpu.h"
#include "kernels/step.h"

/* In cells: what is narrower than the first is noise, and than the second a gap in one object. */
#define SPECK 3
#define GAP 11

/* For the last two steps, whose threads share out whatever there is. */
#define SHARING_BLOCKS 8

#define GREEN 0xff00ff00u
#define WHITE 0xffffffffu

extern const CuvModule cuv_module_motion;

#define SEGMENT_ID(name) STEP_##name,
#define SEGMENT_STEP(name) { "motion_" #name "_segments", motion_cpu_##name },

/* clang-format off */
enum { STEP_MARK, MOTION_SEGMENT_STEPS (SEGMENT_ID) STEP_REPORT, STEP_DRAW, N_STEPS };

static const CuvStep steps[N_STEPS] = {
  { "motion_mark_cells", motion_cpu_mark },
  MOTION_SEGMENT_STEPS (SEGMENT_STEP)
  { "motion_report_regions", motion_cpu_report },
  { "motion_draw_regions", motion_cpu_draw },
};
/* clang-format on */

struct CuvMotion {
  CuvStream *stream;
  CuvStep steps[N_STEPS];
  CuvPairing *pairing;
  CuvGlobalMotionFit *camera;
  CuvMorph *open, *close;

  GPtrArray *blocks; /* behind all that follows */
  CuvImage marked, seen, closed;
  MotionArgs args; /* those that are the same for every frame */
  CuvGlobalMotion *camera_motion;
  CuvMotionResult *on_host;
};

/* Takes @block, which may be NULL. */
static void *
keep (CuvMotion *self, CuvBlock *block)
{
  if (!block)
    return NULL;
  g_ptr_array_add (self->blocks, block);
  return block->data;
}

static void *
allocate (CuvMotion *self, gsize size, GError **error)
{
  return keep (self, cuv_block_new (self->stream, CUV_BLOCK_DEVICE, size, error));
}

static gboolean
allocate_all (CuvMotion *self, const CuvImageDesc *cells, GError **error)
{
  CuvImage *masks[] = { &self->marked, &self->seen, &self->closed };
  MotionArgs *args = &self->args;

  for (guint i = 0; i < G_N_ELEMENTS (masks); i++) {
    if (!keep (self, cuv_image_alloc (self->stream, cells, masks[i], error)))
      return FALSE;
  }
  args->marked = self->marked.planes[0];
  args->seen = self->seen.planes[0];
  args->closed = self->closed.planes[0];
  args->segments = cuv_div_up (cells->width, MOTION_SEGMENT);

  gsize nodes = (gsize) args->segments * cells->height * MOTION_SEGMENT / 2;
  return (args->parents = allocate (self, nodes * sizeof *args->parents, error)) &&
      (args->blobs = allocate (self, nodes * sizeof *args->blobs, error)) &&
      (args->roots = allocate (self, nodes * sizeof *args->roots, error)) &&
      (args->totals = allocate (self, sizeof *args->totals, error)) &&
      (args->result = allocate (self, sizeof *args->result, error)) &&
      (self->camera_motion = allocate (self, sizeof *self->camera_motion, error)) &&
      (self->on_host = keep (
           self, cuv_block_new (self->stream, CUV_BLOCK_PINNED, sizeof *self->on_host, error)));
}

static CuvMorph *
new_square (CuvStream *stream, CuvMorphOperation operation, int size, const CuvImageDesc *cells,
    GError **error)
{
  CuvMorphParams params = CUV_MORPH_PARAMS_DEFAULT;

  params.operation = operation;
  params.width = params.height = size;
  return cuv_morph_new (stream, &params, cells, error);
}

CuvMotion *
cuv_motion_new (CuvStream *stream, const CuvImageDesc *desc, GError **error)
{
  g_autoptr (CuvMotion) self = g_new0 (CuvMotion, 1);

  self->stream = cuv_stream_ref (stream);
  self->blocks = g_ptr_array_new_with_free_func ((GDestroyNotify) cuv_block_free);
  if (!cuv_steps_load (self->steps, steps, N_STEPS, stream, &cuv_module_motion, error) ||
      !(self->pairing = cuv_pairing_new (stream, desc, error)) ||
      !(self->camera = cuv_global_motion_fit_new (stream, error)))
    return NULL;

  CuvImageDesc cells = cuv_pairing_cells (self->pairing, CUV_FORMAT_GRAY8);
  if (!(self->open = new_square (stream, CUV_MORPH_OPEN, SPECK, &cells, error)) ||
      !(self->close = new_square (stream, CUV_MORPH_CLOSE, GAP, &cells, error)) ||
      !allocate_all (self, &cells, error))
    return NULL;
  return g_steal_pointer (&self);
}

static void
find_regions (CuvMotion *self, const MotionArgs *args)
{
  const int columns = args->pair.columns, rows = args->pair.rows;

  cuv_step_run (&self->steps[STEP_MARK], self->stream,
      cuv_launch_2d (columns, rows, 32, MOTION_THREADS / 32), rows, args, sizeof *args);
  cuv_morph_run (self->open, &self->marked, &self->seen);
  cuv_morph_run (self->close, &self->seen, &self->closed);
  for (int step = STEP_MARK + 1; step < STEP_REPORT; step++)
    cuv_step_run (&self->steps[step], self->stream,
        cuv_launch_2d (args->segments * rows, 1, MOTION_THREADS, 1), 1, args, sizeof *args);
  cuv_step_run (&self->steps[STEP_REPORT], self->stream,
      (CuvLaunch){ { SHARING_BLOCKS }, { MOTION_THREADS } }, 1, args, sizeof *args);
}

const CuvMotionResult *
cuv_motion_run (CuvMotion *self, const CuvMotionParams *params, const CuvFlowFrame *frame)
{
  MotionArgs args = self->args;

  args.pair = cuv_pairing_next (self->pairing, frame);
  args.threshold = params->threshold;
  args.min_area = (float) params->min_area;
  if (params->subtract_camera) {
    cuv_global_motion_fit_run (self->camera, &args.pair, self->camera_motion);
    args.camera = self->camera_motion;
  }

  if (args.pair.flow.data)
    find_regions (self, &args);
  else
    cuv_stream_fill (self->stream, args.result, 0, sizeof *args.result);
  cuv_stream_copy (self->stream, self->on_host, args.result, sizeof *args.result);
  return self->on_host;
}

void
cuv_motion_draw (CuvMotion *self, const CuvImage *image)
{
  const CuvImageDesc *desc = &image->desc;
  const CuvFormat *format = desc->format;
  MotionDrawArgs args = {
    .result = self->args.result,
    .n_paints = format->n_components,
    .sample_size = format->sample,
    .thickness = 2 * cuv_div_up (MAX (desc->width, desc->height), 1280),
  };

  for (int c = 0; c < format->n_components; c++)
    args.paints[c] = (MotionPaint){ cuv_image_channel (image, c), format->components[c].shift_x,
      format->components[c].shift_y,
      cuv_color_sample (desc, c, format->model == CUV_MODEL_GRAY ? WHITE : GREEN) };
  cuv_step_run (&self->steps[STEP_DRAW], self->stream,
      (CuvLaunch){ { SHARING_BLOCKS, CUV_MOTION_MAX_REGIONS }, { MOTION_THREADS } }, 1, &args,
      sizeof args);
}

void
cuv_motion_restart (CuvMotion *self)
{
  cuv_pairing_restart (self->pairing);
}

void
cuv_motion_free (CuvMotion *self)
{
  if (!self)
    return;
  cuv_pairing_free (self->pairing);
  cuv_global_motion_fit_free (self->camera);
  cuv_morph_free (self->open);
  cuv_morph_free (self->close);
  g_ptr_array_unref (self->blocks);
  cuv_stream_unref (self->stream);
  g_free (self);
}
