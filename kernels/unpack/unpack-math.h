/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One sample of the picture, on either back end. */
#pragma once

#include "kernels/samples.h"

typedef struct {
  CuvPlane in;
  int offset, step;
  uint32_t mask; /* none for padding, which the input lacks */
  float gain, bias;
  CuvChannel out;
} UnpackComponent;

typedef struct {
  UnpackComponent components[4];
  int n_components;
  int word_size, big_endian, has_triples;
  const uint32_t *palette; /* or NULL */
  int out_size;
  float largest; /* of the output's samples */
} UnpackArgs;

CUV_INLINE uint32_t
unpack_word (const UnpackArgs *args, const uint8_t *row, int position)
{
  uint32_t word = 0;

  if (args->palette)
    return args->palette[row[position]];
  if (args->has_triples)
    return ((const uint32_t *) row)[position / 3] >> position % 3 * 10;

  for (int i = 0; i < args->word_size; i++)
    word = word << 8 | row[position + (args->big_endian ? i : args->word_size - 1 - i)];
  return word;
}

/* Does nothing outside the component. */
CUV_INLINE void
unpack_sample (const UnpackArgs *args, int component, int x, int y)
{
  const UnpackComponent *c = &args->components[component];

  if (x >= c->out.width || y >= c->out.height)
    return;

  const uint32_t word = unpack_word (args, cuv_plane_row (c->in, y), c->offset + x * c->step);
  const float value = (float) (word & c->mask) * c->gain + c->bias;

  cuv_sample_store (
      cuv_channel_at (c->out, x, y), args->out_size, fminf (fmaxf (value, 0), args->largest));
}
