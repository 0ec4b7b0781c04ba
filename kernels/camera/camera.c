/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/camera/camera.h"

#include "kernels/camera/camera-cpu.h"
#include "kernels/step.h"

/* Flow is less exact in larger frames, and a lens and parallax count for more pixels. */
#define LEAST_TOLERANCE 0.25f
#define TOLERANCE_PER_SIDE (1.0f / 2560)

extern const CuvModule cuv_module_camera;

static const CuvStep steps[] = {
  { "camera_samples", camera_cpu_samples },
  { "camera_search", camera_cpu_search },
  { "camera_repairs", camera_cpu_repairs },
  { "camera_guesses", camera_cpu_guesses },
  { "camera_fit", camera_cpu_fit },
};

struct CuvCameraFit {
  CuvStep steps[G_N_ELEMENTS (steps)];
  CuvBlock *state;
};

CuvCameraFit *
cuv_camera_fit_new (CuvStream *stream, GError **error)
{
  g_autoptr (CuvCameraFit) self = g_new0 (CuvCameraFit, 1);

  if (!cuv_steps_load (
          self->steps, steps, G_N_ELEMENTS (steps), stream, &cuv_module_camera, error) ||
      !(self->state = cuv_block_new (stream, CUV_BLOCK_DEVICE, sizeof (CameraState), error)))
    return NULL;
  cuv_stream_fill (stream, self->state->data, 0, sizeof (CameraState));
  return g_steal_pointer (&self);
}

void
cuv_camera_fit_run (CuvCameraFit *self, const CuvPair *pair, CuvCameraMotion *result)
{
  static const struct {
    CuvLaunch launch;
    int rows;
  } shapes[] = {
    { { { CAMERA_SAMPLES / CAMERA_SAMPLE_THREADS }, { CAMERA_SAMPLE_THREADS } }, CAMERA_SAMPLES },
    { { { CAMERA_SHIFTS }, { CAMERA_SEARCH_THREADS } }, CAMERA_SHIFTS },
    { { { CAMERA_SAMPLES / CAMERA_SAMPLE_THREADS }, { CAMERA_SAMPLE_THREADS } }, CAMERA_SAMPLES },
    { { { CAMERA_GUESSES }, { CAMERA_GUESS_THREADS } }, CAMERA_GUESSES },
    { { { 1 }, { CAMERA_REFINE_THREADS } }, 1 },
  };
  CuvStream *stream = self->state->stream;
  float side = (float) MAX (pair->width, pair->height);
  CameraArgs args = { *pair, MAX (side * TOLERANCE_PER_SIDE, LEAST_TOLERANCE),
    (CameraState *) self->state->data, result };

  if (!pair->flow.data) {
    cuv_stream_fill (stream, args.state, 0, sizeof *args.state);
    cuv_stream_fill (stream, result, 0, sizeof *result);
    return;
  }
  for (guint i = 0; i < G_N_ELEMENTS (shapes); i++)
    cuv_step_run (&self->steps[i], stream, shapes[i].launch, shapes[i].rows, &args, sizeof args);
}

void
cuv_camera_fit_free (CuvCameraFit *self)
{
  if (!self)
    return;
  cuv_block_free (self->state);
  g_free (self);
}
