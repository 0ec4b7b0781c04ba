/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/blur/blur-private.h"
#include "kernels/step.h"

G_STATIC_ASSERT (CUV_BLUR_MAX_SIZE == 2 * BLUR_MAX_RADIUS + 1);

extern const CuvModule cuv_module_blur, cuv_module_median;

/* What is done to one layer. */
typedef struct {
  int component; /* the one that is stored first */
  int n_steps;
  CuvStep steps[2];
  CuvLaunch launch;
  int cpu_rows;
  gsize args_size;
  union {
    BlurLayer layer; /* with which both begin */
    BlurArgs linear;
    MedianArgs median;
  } args;
} Pass;

struct CuvBlur {
  CuvStream *stream;
  int n_passes;
  Pass passes[CUV_MAX_COMPONENTS];
  CuvBlock *sums;
};

#define REFUSE(error, ...) (g_set_error (error, CUV_ERROR, CUV_ERROR_SETTINGS, __VA_ARGS__), FALSE)

static gboolean
resolve_size (CuvBlurParams *params, const CuvFormat *format, GError **error)
{
  const gboolean is_8_bit = format->sample == CUV_SAMPLE_U8;

  if (params->size == 0 && (params->method != CUV_BLUR_GAUSSIAN || params->sigma <= 0))
    return REFUSE (error, "kernel-size is 0. Set it, or set sigma with method=gaussian");

  if (params->size == 0) {
    const double size = rint (params->sigma * (is_8_bit ? 6 : 8) + 1);

    if (size > CUV_BLUR_MAX_SIZE)
      return REFUSE (error,
          "sigma=%g needs a kernel of more than %d pixels. Lower it, or set kernel-size",
          params->sigma, CUV_BLUR_MAX_SIZE);
    params->size = (int) size | 1;
  }

  if (params->method != CUV_BLUR_BOX && params->size % 2 == 0)
    return REFUSE (error, "kernel-size=%d has no middle. Use %d or %d", params->size,
        params->size - 1, params->size + 1);
  if (params->method == CUV_BLUR_MEDIAN && params->size > 5 && !is_8_bit)
    return REFUSE (error, "A median of %s has a kernel-size of 5 at most. Convert to 8 bits first",
        format->name);
  return TRUE;
}

/* A plane is one layer, unless its components differ in resolution, as those of YUY2 do. */
static void
find_layers (CuvBlur *self, const CuvImageDesc *desc)
{
  const CuvFormat *format = desc->format;
  const gboolean is_packed_yuv = format->model == CUV_MODEL_YUV && format->n_planes == 1;
  const CuvImage nowhere = { *desc };

  for (int c = 0; c < format->n_components; c++) {
    const CuvComponent *component = &format->components[c];
    const int size = format->sample;

    if (is_packed_yuv || component->offset == 0) {
      const CuvChannel shape = cuv_image_channel (&nowhere, c);

      self->passes[self->n_passes++] = (Pass){ c,
        .args.layer = { shape, shape, is_packed_yuv ? 1 : component->step / size, size } };
    }
  }
}

/* Whether its rows are nothing but 8-bit samples, which a GPU can take four at a time. */
static gboolean
has_words (const CuvBlur *self, const BlurLayer *layer)
{
  return cuv_device_info (cuv_stream_device (self->stream))->is_cuda && layer->size == 1 &&
      layer->in.step == layer->lanes;
}

static int
subsampled_size (int size, int shift)
{
  return shift ? size >> shift | 1 : size;
}

static void
plan_median (CuvBlur *self, Pass *pass, int size)
{
  const BlurLayer *layer = &pass->args.layer;
  const gboolean in_words =
      has_words (self, layer) && (size == 3 || size == 5) && layer->in.height >= MEDIAN_RUN;

  pass->args.median.radius = size / 2;
  pass->args_size = sizeof pass->args.median;
  pass->steps[pass->n_steps++] = (CuvStep){ !in_words ? "median_samples"
        : size == 3                                   ? "median_words_3"
                                                      : "median_words_5",
    median_cpu_samples };
  pass->cpu_rows = cuv_div_up (layer->in.height, MEDIAN_RUN);
  pass->launch = cuv_launch_2d (
      cuv_div_up (layer->in.width * layer->lanes, in_words ? 4 : 1), pass->cpu_rows, 128, 1);
}

static void
plan_linear (CuvBlur *self, Pass *pass, const CuvBlurParams *params, const CuvComponent *component)
{
#define TILE(radius, threads) { "blur_tile_" #radius, radius, threads },
  static const struct {
    const char *name;
    int radius, threads;
  } tiles[] = { BLUR_TILE_KERNELS (TILE) };
  BlurArgs *args = &pass->args.linear;
  const BlurLayer *layer = &args->layer;
  const int samples = layer->in.width * layer->lanes;
  const int total =
      layer->size == CUV_SAMPLE_F32 || params->for_threshold ? 1 : 1 << 8 * layer->size;

  args->low_bit = component->low_bit;
  args->replicates = params->for_threshold;
  args->scale = 1 /
      (blur_make_taps (&args->across, params->method,
           subsampled_size (params->size, component->shift_x),
           ldexp (params->sigma, -component->shift_x), total) *
          blur_make_taps (&args->down, params->method,
              subsampled_size (params->size, component->shift_y),
              ldexp (params->sigma, -component->shift_y), total));
  pass->args_size = sizeof *args;
  pass->cpu_rows = layer->in.height;

  if (has_words (self, layer) && params->method == CUV_BLUR_GAUSSIAN && total == 256 &&
      params->size <= 5 && layer->in.height >= BLUR_SMALL_ROWS (layer->lanes)) {
    static const char *const small[] = { "blur_small_1", "blur_small_2", "blur_small_3",
      "blur_small_4" };

    pass->steps[pass->n_steps++] = (CuvStep){ small[layer->lanes - 1] };
    pass->launch = (CuvLaunch){ { 1 + cuv_div_up (samples, 8 * BLUR_SMALL_THREADS),
                                    cuv_div_up (layer->in.height, BLUR_SMALL_ROWS (layer->lanes)) },
      { BLUR_SMALL_THREADS } };
    return;
  }

  for (guint i = 0; has_words (self, layer) && i < G_N_ELEMENTS (tiles); i++) {
    if (tiles[i].radius >= MAX (args->across.radius, args->down.radius)) {
      pass->steps[pass->n_steps++] = (CuvStep){ tiles[i].name };
      pass->launch = (CuvLaunch){
        { cuv_div_up (samples, blur_tile_width (tiles[i].radius, layer->lanes, tiles[i].threads)),
            cuv_div_up (layer->in.height, BLUR_TILE_HEIGHT) },
        { tiles[i].threads }
      };
      return;
    }
  }

  pass->steps[pass->n_steps++] = (CuvStep){ "blur_columns", blur_cpu_columns };
  pass->steps[pass->n_steps++] = (CuvStep){ "blur_rows", blur_cpu_rows };
  pass->launch = cuv_launch_2d (samples, layer->in.height, 64, 4);
  args->sums.pitch = samples * (int) sizeof (float);
}

CuvBlur *
cuv_blur_new (
    CuvStream *stream, const CuvBlurParams *wanted, const CuvImageDesc *desc, GError **error)
{
  CuvBlurParams params = *wanted;
  const gboolean is_median = params.method == CUV_BLUR_MEDIAN;
  gsize sums_size = 0;

  g_return_val_if_fail (params.size >= 0 && params.size <= CUV_BLUR_MAX_SIZE, NULL);

  if (!resolve_size (&params, desc->format, error))
    return NULL;

  g_autoptr (CuvBlur) self = g_new0 (CuvBlur, 1);
  self->stream = cuv_stream_ref (stream);
  find_layers (self, desc);

  for (Pass *pass = self->passes; pass < self->passes + self->n_passes; pass++) {
    const CuvComponent *component = &desc->format->components[pass->component];

    if (is_median) {
      plan_median (self, pass, subsampled_size (params.size, component->shift_x));
    } else {
      plan_linear (self, pass, &params, component);
      sums_size = MAX (sums_size, (gsize) pass->args.linear.sums.pitch * pass->cpu_rows);
    }
    if (!cuv_steps_load (pass->steps, pass->steps, pass->n_steps, stream,
            is_median ? &cuv_module_median : &cuv_module_blur, error))
      return NULL;
  }

  if (sums_size > 0 && !(self->sums = cuv_block_new (stream, CUV_BLOCK_DEVICE, sums_size, error)))
    return NULL;
  return g_steal_pointer (&self);
}

void
cuv_blur_run (CuvBlur *self, const CuvImage *in, const CuvImage *out)
{
  for (Pass *pass = self->passes; pass < self->passes + self->n_passes; pass++) {
    pass->args.layer.in = cuv_image_channel (in, pass->component);
    pass->args.layer.out = cuv_image_channel (out, pass->component);
    if (self->sums)
      pass->args.linear.sums.data = self->sums->data;

    for (int i = 0; i < pass->n_steps; i++)
      cuv_step_run (&pass->steps[i], self->stream, pass->launch, pass->cpu_rows, &pass->args,
          pass->args_size);
  }
}

void
cuv_blur_free (CuvBlur *self)
{
  if (!self)
    return;
  cuv_block_free (self->sums);
  cuv_stream_unref (self->stream);
  g_free (self);
}
