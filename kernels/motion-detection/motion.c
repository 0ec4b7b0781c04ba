/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/motion-detection/motion.h"

#include "kernels/color.h"
#include "kernels/global-motion/global-motion.h"
#include "kernels/morph/morph.h"
#include "kernels/motion-detection/motion-cpu.h"
#include "kernels/step.h"

/* In cells: what is narrower than the first is noise, and than the others a gap in one object. The
 * second pass sees little but an object's outline, so its gaps are wider. */
#define SPECK 3
static const int gaps[MOTION_N_PASSES] = { 11, 25 };

/* For the steps whose threads share out whatever there is. */
#define SHARING_BLOCKS 8

#define GREEN 0xff00ff00u
#define WHITE 0xffffffffu

extern const CuvModule cuv_module_motion;

#define SEGMENT_ID(name) STEP_##name,
#define SEGMENT_STEP(name) { "motion_" #name "_segments", motion_cpu_##name },

/* clang-format off */
enum {
  STEP_ZONE, STEP_REMEMBER, STEP_SURVEY, STEP_ESTIMATE, STEP_MARK,
  MOTION_SEGMENT_STEPS (SEGMENT_ID)
  STEP_REPORT, STEP_SEARCH, STEP_WEIGH, STEP_ACCEPT, STEP_DRAW, N_STEPS
};

static const CuvStep steps[N_STEPS] = {
  { "motion_zone_cells", motion_cpu_zone },
  { "motion_remember_cells", motion_cpu_remember },
  { "motion_survey_samples", motion_cpu_survey },
  { "motion_estimate_bands", motion_cpu_estimate },
  { "motion_mark_cells", motion_cpu_mark },
  MOTION_SEGMENT_STEPS (SEGMENT_STEP)
  { "motion_report_regions", motion_cpu_report },
  { "motion_search_shifts", motion_cpu_search },
  { "motion_weigh_samples", motion_cpu_weigh },
  { "motion_accept_candidates", motion_cpu_accept },
  { "motion_draw_regions", motion_cpu_draw },
};
/* clang-format on */

/* All that is cleared for each frame. */
typedef struct {
  MotionTotals totals[MOTION_N_PASSES];
  MotionEvidence evidence[MOTION_CANDIDATES];
} Tallies;

typedef struct {
  CuvImage marked, sure, seen, closed;
  CuvMorph *close;
} Masks;

struct CuvMotion {
  CuvStream *stream;
  CuvStep steps[N_STEPS];
  CuvPairing *pairing;
  CuvGlobalMotionFit *camera;
  CuvMorph *open;
  int columns, rows;
  int n_remembered; /* frames in a row, up to MOTION_HISTORY */

  GPtrArray *blocks; /* behind all that follows */
  Masks masks[MOTION_N_PASSES];
  CuvImage early, late; /* the two means */
  unsigned *zones;
  Tallies *tallies;
  CuvGlobalMotion *camera_motion;
  CuvMotionResult *on_host;

  /* The arguments that last from frame to frame. */
  MotionPasses passes;
  MotionFaintArgs faint;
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
allocate_cells (CuvMotion *self, CuvFormatId format, CuvImage *image, GError **error)
{
  const CuvImageDesc desc = cuv_pairing_cells (self->pairing, format);

  return keep (self, cuv_image_alloc (self->stream, &desc, image, error)) != NULL;
}

static gboolean
allocate_pass (CuvMotion *self, int pass, GError **error)
{
  Masks *masks = &self->masks[pass];
  CuvImage *images[] = { &masks->marked, &masks->sure, &masks->seen, &masks->closed };
  MotionArgs *args = &self->passes.of[pass];

  for (guint i = 0; i < G_N_ELEMENTS (images); i++) {
    if (!allocate_cells (self, CUV_FORMAT_GRAY8, images[i], error))
      return FALSE;
  }
  *args = (MotionArgs){
    .zones = self->zones,
    .marked = masks->marked.planes[0],
    .sure = masks->sure.planes[0],
    .seen = masks->seen.planes[0],
    .closed = masks->closed.planes[0],
    .segments = cuv_div_up (self->columns, MOTION_SEGMENT),
    .totals = &self->tallies->totals[pass],
  };

  gsize nodes = (gsize) args->segments * self->rows * MOTION_SEGMENT / 2;
  return (args->noise = allocate (self, MOTION_BANDS * sizeof *args->noise, error)) &&
      (args->parents = allocate (self, nodes * sizeof *args->parents, error)) &&
      (args->blobs = allocate (self, nodes * sizeof *args->blobs, error)) &&
      (args->roots = allocate (self, nodes * sizeof *args->roots, error)) &&
      (args->result = allocate (self, sizeof *args->result, error));
}

static gboolean
allocate_all (CuvMotion *self, GError **error)
{
  const gsize cells = (gsize) self->columns * self->rows;
  MotionFaintArgs *faint = &self->faint;

  return (self->zones = allocate (self, cells * sizeof *self->zones, error)) &&
      (self->tallies = allocate (self, sizeof *self->tallies, error)) &&
      allocate_pass (self, MOTION_PASS_FLOW, error) &&
      allocate_pass (self, MOTION_PASS_FAINT, error) &&
      allocate_cells (self, CUV_FORMAT_GRAY16_LE, &self->early, error) &&
      allocate_cells (self, CUV_FORMAT_GRAY16_LE, &self->late, error) &&
      (faint->history = allocate (self, MOTION_HISTORY * cells * sizeof *faint->history, error)) &&
      (faint->costs =
              allocate (self, sizeof *faint->costs * MOTION_CANDIDATES * MOTION_SHIFTS, error)) &&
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
  self->columns = cells.width;
  self->rows = cells.height;
  if (!(self->open = new_square (stream, CUV_MORPH_OPEN, SPECK, &cells, error)))
    return NULL;
  for (int i = 0; i < MOTION_N_PASSES; i++) {
    if (!(self->masks[i].close = new_square (stream, CUV_MORPH_CLOSE, gaps[i], &cells, error)))
      return NULL;
  }
  if (!allocate_all (self, error))
    return NULL;

  self->passes.of[MOTION_PASS_FAINT].pair = (CuvPair){
    .width = cells.width,
    .height = cells.height,
    .aspect = 1,
    .from = self->early.planes[0],
    .to = self->late.planes[0],
    .columns = cells.width,
    .rows = cells.height,
    .cell = { 1, 1 },
  };
  self->faint.evidence = self->tallies->evidence;
  self->faint.result = self->passes.of[MOTION_PASS_FLOW].result;
  cuv_motion_set_zones (self, &(CuvMotionZones){ 0 });
  return g_steal_pointer (&self);
}

static CuvLaunch
each_cell (const CuvMotion *self)
{
  return cuv_launch_2d (self->columns, self->rows, 32, MOTION_THREADS / 32);
}

void
cuv_motion_set_zones (CuvMotion *self, const CuvMotionZones *zones)
{
  const MotionZoneArgs args = { *zones, self->zones, self->columns, self->rows };

  cuv_step_run (
      &self->steps[STEP_ZONE], self->stream, each_cell (self), self->rows, &args, sizeof args);
}

/* Runs @step with @launch for each pass. */
static void
run_passes (CuvMotion *self, int step, CuvLaunch launch)
{
  launch.grid[2] = self->passes.count;
  cuv_step_run (&self->steps[step], self->stream, launch,
      step == STEP_MARK ? self->rows : self->passes.count, &self->passes, sizeof self->passes);
}

static void
run_faint (CuvMotion *self, int step, CuvLaunch launch, int rows)
{
  cuv_step_run (&self->steps[step], self->stream, launch, rows, &self->faint, sizeof self->faint);
}

/* Adds the frame to the history. Returns whether there are two means to compare. */
static gboolean
remember (CuvMotion *self, const CuvPair *pair, const CuvMotionParams *params)
{
  MotionArgs *pass = &self->passes.of[MOTION_PASS_FAINT];
  MotionFaintArgs *faint = &self->faint;

  /* The frames of a camera that moves do not line up. */
  if (params->subtract_camera) {
    self->n_remembered = 0;
    return FALSE;
  }

  self->n_remembered = pair->flow.data ? MIN (self->n_remembered + 1, MOTION_HISTORY) : 1;
  pass->min_area = (float) params->min_area / (pair->cell.x * pair->cell.y);
  faint->pass = *pass;
  faint->last = *pair;
  faint->threshold = params->threshold;
  faint->min_area = (float) params->min_area;
  faint->newest = (faint->newest + 1) % MOTION_HISTORY;
  faint->span = self->n_remembered * MOTION_SPAN / MOTION_HISTORY;
  faint->lag = self->n_remembered - faint->span;
  run_faint (self, STEP_REMEMBER, each_cell (self), self->rows);
  return faint->span > 0;
}

static void
find_regions (CuvMotion *self)
{
  const MotionArgs *first = &self->passes.of[MOTION_PASS_FLOW];

  cuv_stream_fill (self->stream, self->tallies, 0, sizeof *self->tallies);
  run_passes (self, STEP_SURVEY, cuv_launch_2d (motion_survey_size (first), 1, MOTION_THREADS, 1));
  run_passes (self, STEP_ESTIMATE, cuv_launch_2d (MOTION_BANDS, 1, MOTION_BANDS, 1));
  run_passes (self, STEP_MARK, each_cell (self));
  for (const Masks *masks = self->masks; masks < self->masks + self->passes.count; masks++) {
    cuv_morph_run (self->open, &masks->marked, &masks->seen);
    cuv_morph_run (masks->close, &masks->seen, &masks->closed);
  }
  for (int step = STEP_MARK + 1; step < STEP_REPORT; step++)
    run_passes (self, step, cuv_launch_2d (first->segments * self->rows, 1, MOTION_THREADS, 1));
  run_passes (self, STEP_REPORT, (CuvLaunch){ { SHARING_BLOCKS }, { MOTION_THREADS } });
  if (self->passes.count <= MOTION_PASS_FAINT)
    return;

  run_faint (self, STEP_SEARCH, cuv_launch_2d (MOTION_SHIFTS, MOTION_CANDIDATES, MOTION_THREADS, 1),
      MOTION_CANDIDATES);
  run_faint (self, STEP_WEIGH, cuv_launch_2d (MOTION_SAMPLES, MOTION_CANDIDATES, MOTION_THREADS, 1),
      MOTION_CANDIDATES);
  run_faint (self, STEP_ACCEPT, cuv_launch_2d (1, 1, 1, 1), 1);
}

const CuvMotionResult *
cuv_motion_run (CuvMotion *self, const CuvMotionParams *params, const CuvFlowFrame *frame)
{
  MotionArgs *args = &self->passes.of[MOTION_PASS_FLOW];

  args->pair = cuv_pairing_next (self->pairing, frame);
  args->threshold = params->threshold;
  args->min_area = (float) params->min_area;
  args->camera = params->subtract_camera ? self->camera_motion : NULL;
  if (params->subtract_camera)
    cuv_global_motion_fit_run (self->camera, &args->pair, self->camera_motion);
  self->passes.count = remember (self, &args->pair, params) ? MOTION_N_PASSES : 1;

  if (args->pair.flow.data)
    find_regions (self);
  else
    cuv_stream_fill (self->stream, args->result, 0, sizeof *args->result);
  cuv_stream_copy (self->stream, self->on_host, args->result, sizeof *args->result);
  return self->on_host;
}

void
cuv_motion_draw (CuvMotion *self, const CuvImage *image)
{
  const CuvImageDesc *desc = &image->desc;
  const CuvFormat *format = desc->format;
  MotionDrawArgs args = {
    .result = self->passes.of[MOTION_PASS_FLOW].result,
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
  for (int i = 0; i < MOTION_N_PASSES; i++)
    cuv_morph_free (self->masks[i].close);
  g_ptr_array_unref (self->blocks);
  cuv_stream_unref (self->stream);
  g_free (self);
}
