/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/tensor/tensor.h"

#include "kernels/convert/convert-private.h"
#include "kernels/step.h"
#include "kernels/tensor/tensor-math.h"

extern const CuvModule cuv_module_tensor;

struct CuvTensorMaker {
  CuvStream *stream;
  CuvStep step;
  TensorArgs args;
};

static void
tensor_on_cpu (const void *data, int first, int end)
{
  const TensorArgs args = *(const TensorArgs *) data;

  for (int y = first; y < end; y++) {
    for (int x = 0; x < args.width; x++)
      tensor_pixel (&args, args.sample_size, args.n_channels, x, y);
  }
}

CuvTensorWindow
cuv_tensor_window (const CuvTensorParams *params, const CuvImageDesc *picture)
{
  const double shape = (double) picture->width / picture->height;
  int width = params->width, height = params->height;

  if (params->adds_borders) {
    width = (int) lround (CLAMP (params->height * shape, 1, params->width));
    height = (int) lround (CLAMP (params->width / shape, 1, params->height));
  }
  return (
      CuvTensorWindow){ (params->width - width) / 2, (params->height - height) / 2, width, height };
}

/* For a channel that has a sample for every 2^@shift pixels. */
static TensorAxis
map_axis (int pixels, int window, int shift, gboolean is_cosited)
{
  const double ratio = (double) pixels / window, pitch = 1 << shift;

  return (TensorAxis){ (float) ((ratio / 2 - (is_cosited ? 0.5 : pitch / 2)) / pitch),
    (float) (ratio / pitch) };
}

static TensorArgs
plan (const CuvTensorParams *params, const CuvImageDesc *picture)
{
  const CuvFormat *format = picture->format;
  const CuvTensorWindow window = cuv_tensor_window (params, picture);
  const CuvImageDesc colours =
      cuv_image_desc (params->is_bgr ? CUV_FORMAT_BGR : CUV_FORMAT_RGB, 1, 1);
  TensorArgs args = {
    .n_channels = MIN (format->n_components, 3),
    .sample_size = format->sample,
    .width = params->width,
    .height = params->height,
    .left = window.x,
    .top = window.y,
    .window_width = window.width,
    .window_height = window.height,
    .channel_stride = params->channels_last ? 1 : params->width * params->height,
    .pixel_stride = params->channels_last ? 3 : 1,
    .is_half = params->is_half,
    .border = (float) (params->border_value / 255),
  };

  convert_color_matrix (picture, &colours, args.matrix);
  for (int c = 0; c < 2; c++) {
    const CuvComponent *component = &format->components[c];

    args.across[c] =
        map_axis (picture->width, window.width, component->shift_x, picture->color.cosited_x);
    args.down[c] =
        map_axis (picture->height, window.height, component->shift_y, picture->color.cosited_y);
  }
  for (int c = 0; c < 3; c++) {
    args.gain[c] = (float) (255 * params->scale[c]);
    args.offset[c] = (float) (-params->mean[c] * params->scale[c]);
  }
  return args;
}

CuvTensorMaker *
cuv_tensor_maker_new (
    CuvStream *stream, const CuvTensorParams *params, const CuvImageDesc *picture, GError **error)
{
  if (MIN (params->width, params->height) < 1 ||
      MAX (params->width, params->height) > CUV_TENSOR_MAX_SIZE) {
    g_set_error (error, CUV_ERROR, CUV_ERROR_SETTINGS,
        "Cannot make a tensor of %dx%d. Set width and height, from 1 to %d", params->width,
        params->height, CUV_TENSOR_MAX_SIZE);
    return NULL;
  }

  const CuvStep step = {
    picture->format->model == CUV_MODEL_GRAY ? "tensor_of_gray" : "tensor_of_colour", tensor_on_cpu
  };
  g_autoptr (CuvTensorMaker) self = g_new (CuvTensorMaker, 1);

  *self = (CuvTensorMaker){ cuv_stream_ref (stream), .args = plan (params, picture) };
  return cuv_steps_load (&self->step, &step, 1, stream, &cuv_module_tensor, error)
      ? g_steal_pointer (&self)
      : NULL;
}

void
cuv_tensor_maker_run (CuvTensorMaker *self, const CuvImage *picture, gpointer tensor)
{
  TensorArgs args = self->args;

  args.values = tensor;
  for (int c = 0; c < args.n_channels; c++)
    args.channels[c] =
        cuv_image_channel (picture, convert_stored_component (picture->desc.format, c));
  cuv_step_run (&self->step, self->stream, cuv_launch_2d (args.width, args.height, 64, 4),
      args.height, &args, sizeof args);
}

void
cuv_tensor_maker_free (CuvTensorMaker *self)
{
  cuv_stream_unref (self->stream);
  g_free (self);
}
