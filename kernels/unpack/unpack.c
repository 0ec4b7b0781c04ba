/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/unpack/unpack.h"

#include "kernels/step.h"
#include "kernels/unpack/unpack-math.h"

extern const CuvModule cuv_module_unpack;

struct CuvUnpack {
  CuvStream *stream;
  CuvStep step;
  UnpackArgs args;
};

static void
unpack_rows (const void *data, int first, int end)
{
  const UnpackArgs args = *(const UnpackArgs *) data;

  for (int c = 0; c < args.n_components; c++) {
    for (int y = first; y < end; y++) {
      for (int x = 0; x < args.components[c].out.width; x++)
        unpack_sample (&args, c, x, y);
    }
  }
}

static UnpackComponent
plan_component (const CuvImageDesc *in, const CuvImageDesc *out, int c)
{
  const CuvCoding to = cuv_image_coding (out, c);

  if (c >= in->format->n_components)
    return (UnpackComponent){ .bias = (float) to.gain };

  const CuvComponent *component = &in->format->components[c];
  const CuvCoding from = cuv_image_coding (in, c);
  const double gain = to.gain / from.gain;

  return (UnpackComponent){ .offset = component->offset,
    .step = component->step,
    .mask = cuv_format_mask (in->format, c),
    .gain = (float) gain,
    .bias = (float) (to.offset - from.offset * gain) };
}

CuvUnpack *
cuv_unpack_new (CuvStream *stream, const CuvImageDesc *in, GError **error)
{
  static const CuvStep step = { "unpack_pixels", unpack_rows };
  CuvImageDesc out = *in;
  guint32 all_bits = 0;

  g_return_val_if_fail (in->format->unpacked, NULL);
  out.format = in->format->unpacked;

  g_autoptr (CuvUnpack) self = g_new0 (CuvUnpack, 1);
  UnpackArgs *args = &self->args;

  self->stream = cuv_stream_ref (stream);
  for (int c = 0; c < out.format->n_components; c++) {
    args->components[c] = plan_component (in, &out, c);
    all_bits |= args->components[c].mask;
  }
  args->n_components = out.format->n_components;
  args->word_size = all_bits > G_MAXUINT16 ? 4 : all_bits > G_MAXUINT8 ? 2 : 1;
  args->big_endian = in->format->big_endian;
  args->has_triples = in->format->storage == CUV_STORAGE_TRIPLES;
  args->out_size = out.format->sample;
  args->largest = (float) cuv_format_mask (out.format, 0);

  if (!cuv_steps_load (&self->step, &step, 1, stream, &cuv_module_unpack, error))
    return NULL;
  return g_steal_pointer (&self);
}

void
cuv_unpack_run (CuvUnpack *self, const CuvImage *in, const CuvImage *out)
{
  const CuvImageDesc *desc = &in->desc;
  UnpackArgs args = self->args;

  for (int c = 0; c < args.n_components; c++) {
    args.components[c].in = in->planes[desc->format->components[c].plane];
    args.components[c].out = cuv_image_channel (out, c);
  }
  if (desc->format->storage == CUV_STORAGE_PALETTE)
    args.palette = (const guint32 *) in->planes[1].data;
  cuv_step_run (&self->step, self->stream, cuv_launch_2d (desc->width, desc->height, 64, 4),
      desc->height, &args, sizeof args);
}

void
cuv_unpack_free (CuvUnpack *self)
{
  if (!self)
    return;
  cuv_stream_unref (self->stream);
  g_free (self);
}
