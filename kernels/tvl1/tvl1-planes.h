/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The planes of a flow: their sizes, their memory, and how one lies over another. */
#pragma once

#include <math.h>

#include "kernels/tvl1/tvl1-backend.h"

/* Rows then start on a memory sector. */
#define TVL1_PITCH_ALIGN 8

static inline Tvl1Image
tvl1_image_of_size (double width, double height)
{
  Tvl1Image image = { NULL, MAX ((int) lrint (width), 1), MAX ((int) lrint (height), 1) };

  image.pitch = (int) cuv_div_up (image.width, TVL1_PITCH_ALIGN) * TVL1_PITCH_ALIGN;
  return image;
}

static inline gboolean
tvl1_same_size (Tvl1Image a, Tvl1Image b)
{
  return a.width == b.width && a.height == b.height;
}

static inline Tvl1Field
tvl1_field_like (Tvl1Image image, Tvl1Vec *data)
{
  return (Tvl1Field){ data, image.width, image.height, image.pitch };
}

typedef struct {
  guint8 *data; /* NULL to measure only */
  gsize used;
} Tvl1Arena;

static inline void *
tvl1_take_bytes (Tvl1Arena *arena, gsize bytes)
{
  void *data = arena->data ? arena->data + arena->used : NULL;

  arena->used += (bytes + CUV_BLOCK_ALIGN - 1) & -(gsize) CUV_BLOCK_ALIGN;
  return data;
}

static inline void *
tvl1_take_plane (Tvl1Arena *arena, Tvl1Image shape, gsize pixel_bytes)
{
  return tvl1_take_bytes (arena, pixel_bytes * shape.pitch * shape.height);
}

/* For two grids that cover the same picture. */
static inline Tvl1Map
tvl1_map_between (Tvl1Image from, Tvl1Image to)
{
  Tvl1Vec scale = { (float) to.width / (float) from.width,
    (float) to.height / (float) from.height };

  return (Tvl1Map){ scale, { (scale.x - 1) / 2, (scale.y - 1) / 2 } };
}

/* Appends a step that shrinks with a bell, whose radius is @width pixels of @out. */
static inline void
tvl1_add_shrink (GArray *steps, Tvl1Image in, Tvl1Image out, Tvl1Map map, double width)
{
  const Tvl1Step step = { TVL1_STEP_SHRINK_BELL, out.width, out.height,
    .args.shrink = { in, out, map, (float) (width * MAX (map.scale.x, map.scale.y)) } };

  g_array_append_val (steps, step);
}
