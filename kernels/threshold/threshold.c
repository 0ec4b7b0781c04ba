/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/threshold/threshold.h"

#include "kernels/blur/blur.h"
#include "kernels/step.h"
#include "kernels/threshold/threshold-math.h"

#define GRAY_CHROMA 128

extern const CuvModule cuv_module_threshold;

enum {
  STEP_COUNT,
  STEP_CHOOSE,
  STEP_APPLY,
  N_STEPS,
};

struct CuvThreshold {
  CuvStream *stream;
  CuvStep steps[N_STEPS];
  CuvBlock *otsu;

  /* For the adaptive methods: the first plane, blurred. */
  CuvBlur *blur;
  CuvBlock *block;
  CuvImage means;
};

static void
count_on_cpu (const void *data, int first, int end)
{
  const ThresholdArgs *args = data;
  guint32 counts[THRESHOLD_BINS] = { 0 };

  for (int y = first; y < end; y++) {
    for (int x = 0; x < args->row_bytes; x++)
      counts[cuv_plane_row (args->in, y)[x]] += threshold_is_counted (args, x);
  }
  for (int bin = 0; bin < THRESHOLD_BINS; bin++)
    g_atomic_int_add (&args->otsu->counts[bin], counts[bin]);
}

static void
choose_on_cpu (const void *data, int first, int end)
{
  OtsuState *state = ((const ThresholdArgs *) data)->otsu;
  double scores[THRESHOLD_BINS];

  for (int level = 0; level < THRESHOLD_BINS; level++)
    scores[level] = otsu_score (state->counts, level);
  state->level = otsu_choose (scores);
}

static void
apply_on_cpu (const void *data, int first, int end)
{
  const ThresholdArgs args = *(const ThresholdArgs *) data;

  for (int y = first; y < end; y++) {
    for (int x = 0; x < args.row_bytes; x += (int) sizeof (ThresholdBytes))
      threshold_bytes (&args, x, y);
  }
}

/* The first plane, as an image of its own. */
static CuvImageDesc
first_plane (const CuvImageDesc *desc)
{
  return desc->format->n_planes == 1 ? *desc
                                     : cuv_image_desc (CUV_FORMAT_GRAY8, desc->width, desc->height);
}

static gboolean
add_means (CuvThreshold *self, CuvThresholdMethod method, int block_size, const CuvImageDesc *desc,
    GError **error)
{
  const CuvImageDesc plane = first_plane (desc);
  const CuvBlurParams params = { method == CUV_THRESHOLD_ADAPTIVE_MEAN ? CUV_BLUR_BOX
                                                                       : CUV_BLUR_GAUSSIAN,
    block_size, .for_threshold = TRUE };

  if (block_size % 2 == 0) {
    g_set_error (error, CUV_ERROR, CUV_ERROR_SETTINGS, "block-size=%d has no middle. Use %d or %d",
        block_size, block_size - 1, block_size + 1);
    return FALSE;
  }
  return (self->blur = cuv_blur_new (self->stream, &params, &plane, error)) &&
      (self->block = cuv_image_alloc (self->stream, &plane, &self->means, error));
}

CuvThreshold *
cuv_threshold_new (CuvStream *stream, CuvThresholdMethod method, int block_size,
    const CuvImageDesc *desc, GError **error)
{
  static const CuvStep steps[N_STEPS] = {
    [STEP_COUNT] = { "threshold_count", count_on_cpu },
    [STEP_CHOOSE] = { "threshold_choose", choose_on_cpu },
    [STEP_APPLY] = { "threshold_apply", apply_on_cpu },
  };
  const CuvFormat *format = desc->format;

  if (method != CUV_THRESHOLD_FIXED &&
      (format->sample != CUV_SAMPLE_U8 || format->model == CUV_MODEL_RGB)) {
    g_set_error (error, CUV_ERROR, CUV_ERROR_SETTINGS,
        "This method needs 8-bit gray or YUV, and the video is %s. "
        "Put cuvconvert ! 'video/x-raw(ANY),format=GRAY8' before this element",
        format->name);
    return NULL;
  }

  g_autoptr (CuvThreshold) self = g_new0 (CuvThreshold, 1);
  self->stream = cuv_stream_ref (stream);
  if (!cuv_steps_load (self->steps, steps, N_STEPS, stream, &cuv_module_threshold, error) ||
      (method == CUV_THRESHOLD_OTSU &&
          !(self->otsu = cuv_block_new (stream, CUV_BLOCK_DEVICE, sizeof (OtsuState), error))) ||
      (method >= CUV_THRESHOLD_ADAPTIVE_MEAN && !add_means (self, method, block_size, desc, error)))
    return NULL;
  return g_steal_pointer (&self);
}

/* Integer samples have whole levels, rounded as OpenCV rounds them. */
static void
set_levels (ThresholdArgs *args, const CuvThresholdLevels *levels, gboolean is_adaptive)
{
  const double most = args->size == 1 ? G_MAXUINT8 : G_MAXUINT16;
  double level = levels->threshold, max_value = levels->max_value;

  if (is_adaptive)
    level = levels->type == CUV_THRESHOLD_BINARY_INV ? ceil (-levels->offset) : -levels->offset;
  if (args->size != CUV_SAMPLE_F32) {
    level = CLAMP (floor (level), -most - 1, most);
    max_value = CLAMP (rint (max_value), 0, most);
  }
  args->type = levels->type;
  args->level = (float) level;
  args->max_value = (float) max_value;
}

static void
run_step (CuvThreshold *self, int step, CuvLaunch launch, int rows, const ThresholdArgs *args)
{
  cuv_step_run (&self->steps[step], self->stream, launch, rows, args, sizeof *args);
}

void
cuv_threshold_run (
    CuvThreshold *self, const CuvThresholdLevels *levels, const CuvImage *in, const CuvImage *out)
{
  const CuvImageDesc *desc = &in->desc;
  const CuvFormat *format = desc->format;
  const CuvComponent *luma = &format->components[0];
  const gboolean is_packed_yuv = format->model == CUV_MODEL_YUV && format->n_planes == 1;

  /* A row of packed YUV of an odd width ends in a luma sample that is none. */
  ThresholdArgs args = { in->planes[0], out->planes[0], desc->width * luma->step, desc->height,
    format->sample, is_packed_yuv ? ~(0x00ff00ffu << 8 * luma->offset) : 0 };

  set_levels (&args, levels, self->blur != NULL);
  if (self->blur) {
    cuv_blur_run (self->blur, &(CuvImage){ self->means.desc, { in->planes[0] } }, &self->means);
    args.means = self->means.planes[0];
  }
  if (self->otsu) {
    args.otsu = (OtsuState *) self->otsu->data;
    cuv_stream_fill (self->stream, args.otsu, 0, sizeof (OtsuState));
    run_step (self, STEP_COUNT,
        (CuvLaunch){ { cuv_div_up (args.rows, THRESHOLD_COUNT_ROWS) }, { THRESHOLD_BINS } },
        args.rows, &args);
    run_step (self, STEP_CHOOSE, (CuvLaunch){ { 1 }, { THRESHOLD_BINS } }, 1, &args);
  }
  run_step (self, STEP_APPLY,
      cuv_launch_2d (cuv_div_up (args.row_bytes, sizeof (ThresholdBytes)), args.rows, 16, 16),
      args.rows, &args);

  for (int p = 1; p < format->n_planes; p++)
    cuv_stream_fill (self->stream, out->planes[p].data, GRAY_CHROMA,
        (gsize) out->planes[p].pitch * (cuv_plane_rows (desc, p) - 1) +
            cuv_plane_row_bytes (desc, p));
}

void
cuv_threshold_free (CuvThreshold *self)
{
  if (!self)
    return;
  cuv_blur_free (self->blur);
  cuv_block_free (self->block);
  cuv_block_free (self->otsu);
  cuv_stream_unref (self->stream);
  g_free (self);
}
