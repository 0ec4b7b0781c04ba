/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/stabilize/stabilize.h"

#include "kernels/global-motion/global-motion.h"
#include "kernels/stabilize/stabilize-anchor.h"
#include "kernels/step.h"
#include "kernels/warp/warp.h"

G_STATIC_ASSERT (3 * CUV_STABILIZE_MAX_FRAMES < STABILIZE_HISTORY);

extern const CuvModule cuv_module_stabilize;

enum {
  STEP_PATH,
  STEP_SETTLE,
  STEP_TAKE_REFERENCE,
  N_STEPS
};

struct CuvStabilize {
  CuvPairing *pairing;
  CuvGlobalMotionFit *camera;
  CuvStep steps[N_STEPS];
  CuvWarp *warp;
  CuvBlock *state;

  /* For a tripod. */
  CuvPairing *anchor_pairing;
  CuvGlobalMotionFit *anchor_fit;
  CuvBlock *reference_block;
  CuvImage reference;

  CuvImageDesc desc;
  float aspect; /* of the last frame's pixels */
  CuvBlock *frames; /* a ring of lookahead + 1 */
  int lookahead;
  guint64 n_pushed, n_popped;
};

static void
path_on_cpu (const void *args, int first, int end)
{
  stabilize_correct (args);
}

static void
settle_on_cpu (const void *args, int first, int end)
{
  anchor_settle (args);
}

static void
take_reference_on_cpu (const void *data, int first, int end)
{
  const AnchorCopyArgs *args = data;

  for (int y = first; y < end; y++) {
    for (int x = 0; x < args->pair.columns; x++)
      anchor_copy (args, x, y);
  }
}

static gboolean
prepare_anchor (CuvStabilize *self, CuvStream *stream, GError **error)
{
  const CuvImageDesc cells = cuv_pairing_cells (self->pairing, CUV_FORMAT_GRAY16_LE);

  if (!(self->anchor_pairing = cuv_pairing_new (stream, &self->desc, error)) ||
      !(self->anchor_fit = cuv_global_motion_fit_new (stream, error)) ||
      !(self->reference_block = cuv_image_alloc (stream, &cells, &self->reference, error)))
    return FALSE;
  cuv_stream_fill (stream, self->reference_block->data, 0, self->reference_block->size);
  return TRUE;
}

static gsize
frame_bytes (const CuvImageDesc *desc)
{
  return (cuv_layout_aligned (desc).size + CUV_BLOCK_ALIGN - 1) / CUV_BLOCK_ALIGN * CUV_BLOCK_ALIGN;
}

CuvStabilize *
cuv_stabilize_new (CuvStream *stream, const CuvImageDesc *desc, int lookahead, GError **error)
{
  static const CuvStep steps[N_STEPS] = { { "stabilize_path", path_on_cpu },
    { "stabilize_settle", settle_on_cpu }, { "stabilize_take_reference", take_reference_on_cpu } };

  g_return_val_if_fail (lookahead >= 0 && lookahead <= CUV_STABILIZE_MAX_FRAMES, NULL);

  g_autoptr (CuvStabilize) self = g_new0 (CuvStabilize, 1);
  self->desc = *desc;
  self->lookahead = lookahead;
  if (!(self->pairing = cuv_pairing_new (stream, desc, error)) ||
      !(self->camera = cuv_global_motion_fit_new (stream, error)) ||
      !cuv_steps_load (self->steps, steps, N_STEPS, stream, &cuv_module_stabilize, error) ||
      !prepare_anchor (self, stream, error) ||
      !(self->warp = cuv_warp_new (stream, desc->format, error)) ||
      !(self->state = cuv_block_new (stream, CUV_BLOCK_DEVICE, sizeof (StabilizeState), error)))
    return NULL;
  cuv_stream_fill (stream, self->state->data, 0, sizeof (StabilizeState));

  self->frames =
      cuv_block_new (stream, CUV_BLOCK_DEVICE, frame_bytes (desc) * (lookahead + 1), error);
  if (!self->frames) {
    g_prefix_error (error, "A lookahead of %d frames needs too much memory; lower it: ", lookahead);
    return NULL;
  }
  return g_steal_pointer (&self);
}

static CuvImage
held_frame (const CuvStabilize *self, guint64 number)
{
  CuvLayout layout = cuv_layout_aligned (&self->desc);

  return cuv_image_at (&self->desc, &layout,
      self->frames->data + number % (self->lookahead + 1) * frame_bytes (&self->desc));
}

void
cuv_stabilize_push (CuvStabilize *self, const CuvFlowFrame *frame)
{
  g_return_if_fail (self->n_pushed - self->n_popped <= (guint) self->lookahead);

  StabilizeState *state = (StabilizeState *) self->state->data;
  CuvImage copy = held_frame (self, self->n_pushed);
  CuvPair pair = cuv_pairing_next (self->pairing, frame);
  StabilizeLink *link = &state->links[self->n_pushed++ % STABILIZE_HISTORY];

  self->aspect = pair.aspect;
  cuv_image_copy (self->state->stream, &copy, &frame->image);
  cuv_global_motion_fit_run (self->camera, &pair, &link->rigid);
  cuv_global_motion_fit_rows (self->camera, &link->rows);
}

/* For the frames after @frame, whose path has been computed with @args. */
static void
check_anchor (CuvStabilize *self, const StabilizeArgs *args, const CuvImage *frame)
{
  CuvStream *stream = self->state->stream;
  StabilizeAnchor *anchor = &args->state->anchor;
  const AnchorCopyArgs copy = { anchor,
    cuv_pairing_against (self->anchor_pairing, &self->reference,
        &(CuvFlowFrame){ *frame, .aspect = self->aspect }) };

  cuv_global_motion_fit_align (self->anchor_fit, &copy.pair, &anchor->to_frame, &anchor->found);
  cuv_step_run (
      &self->steps[STEP_SETTLE], stream, (CuvLaunch){ { 1 }, { 1 } }, 1, args, sizeof *args);
  cuv_step_run (&self->steps[STEP_TAKE_REFERENCE], stream,
      cuv_launch_2d (copy.pair.columns, copy.pair.rows, 64, 4), copy.pair.rows, &copy, sizeof copy);
}

void
cuv_stabilize_pop (CuvStabilize *self, const CuvStabilizeParams *params, const CuvImage *out)
{
  g_return_if_fail (self->n_popped < self->n_pushed);

  const float width = (float) self->desc.width, height = (float) self->desc.height;
  StabilizeArgs args = {
    .state = (StabilizeState *) self->state->data,
    .frame = (unsigned) self->n_popped,
    .known = (int) (self->n_pushed - self->n_popped - 1),
    .smoothing = params->smoothing,
    .lookahead = self->lookahead,
    .tripod = params->tripod,
    .rolling_shutter = params->rolling_shutter,
    .max_shift = params->max_shift < 0 ? MIN (width, height) / 10 : (float) params->max_shift,
    .zoom = (float) params->zoom,
    .centre = { (width - 1) / 2, (height - 1) / 2 },
    .aspect = self->aspect,
  };
  CuvImage in = held_frame (self, self->n_popped++);
  CuvWarpParams warp = CUV_WARP_PARAMS_DEFAULT;

  /* Linear interpolation would blur each frame by a different amount, which flickers. */
  warp.interpolation = CUV_INTERPOLATION_CUBIC;
  warp.border = CUV_BORDER_REFLECT;
  warp.device_map = &args.state->map;
  cuv_step_run (&self->steps[STEP_PATH], self->state->stream, (CuvLaunch){ { 1 }, { 1 } }, 1, &args,
      sizeof args);
  cuv_warp_run (self->warp, &warp, &in, out);
  if (params->tripod && args.frame % ANCHOR_INTERVAL == 0)
    check_anchor (self, &args, &in);
}

void
cuv_stabilize_restart (CuvStabilize *self)
{
  self->n_popped = self->n_pushed;
  cuv_pairing_restart (self->pairing);
}

void
cuv_stabilize_free (CuvStabilize *self)
{
  if (!self)
    return;
  cuv_pairing_free (self->pairing);
  cuv_global_motion_fit_free (self->camera);
  cuv_pairing_free (self->anchor_pairing);
  cuv_global_motion_fit_free (self->anchor_fit);
  cuv_block_free (self->reference_block);
  g_clear_pointer (&self->warp, cuv_warp_free);
  cuv_block_free (self->state);
  cuv_block_free (self->frames);
  g_free (self);
}
