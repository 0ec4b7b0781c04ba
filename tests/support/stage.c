/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/support/stage.h"

#include <math.h>

#include "tests/support/scene.h"

#define TEXTURE_SIZE 384

static gpointer
make_texture (gpointer unused)
{
  return scene_generate (TEXTURE_SIZE, TEXTURE_SIZE, 0, 0);
}

/* Mirrored into the texture, short of its last pixel. */
static double
fold (double position)
{
  return fabs (remainder (position, 2 * (TEXTURE_SIZE - 1.001)));
}

static void
paint (guint8 *rgb, double complex place, double gain)
{
  static GOnce once = G_ONCE_INIT;
  const Picture *texture = g_once (&once, make_texture, NULL);
  const CuvChannel channel = cuv_image_channel (&texture->image, 0);
  const double x = fold (creal (place)), y = fold (cimag (place));
  const double s = x - floor (x), t = y - floor (y);
  const guint8 *above = cuv_channel_at (channel, (int) x, (int) y), *below = above + channel.pitch;

  for (int c = 0; c < 3; c++) {
    double level = (1 - t) * ((1 - s) * above[c] + s * above[c + 3]) +
        t * ((1 - s) * below[c] + s * below[c + 3]);

    rgb[c] = (guint8) MIN (gain * level + 0.5, 255);
  }
}

/* The last is in front. -1 for the wall. */
static int
actor_at (const Stage *stage, int x, int y)
{
  int i = STAGE_MAX_ACTORS;

  while (i-- > 0) {
    const StageActor *a = &stage->actors[i];

    if (x >= a->x && x < a->x + a->width && y >= a->y && y < a->y + a->height)
      break;
  }
  return i;
}

static double
row_shift (const Stage *stage, double y)
{
  return stage->shear * (2 * y + 1 - stage->height) / stage->height;
}

/* From the wall's origin to the pixel (@x, @y), in square pixels. */
static double complex
to_wall (const Stage *stage, double x, double y)
{
  return stage_point (
      (x - row_shift (stage, y) - ((stage->width - 1) / 2.0 + stage->x)) * (stage->aspect ?: 1),
      y - ((stage->height - 1) / 2.0 + stage->y));
}

static double complex
from_wall (const Stage *stage, double complex place)
{
  const double y = cimag (place) + (stage->height - 1) / 2.0 + stage->y;

  return stage_point (creal (place) / (stage->aspect ?: 1) + (stage->width - 1) / 2.0 + stage->x +
          row_shift (stage, y),
      y);
}

static double complex
actor_origin (const Stage *stage, int index)
{
  return stage_point (stage->actors[index].x, stage->actors[index].y);
}

Picture *
stage_render (const Stage *stage, CuvFormatId format)
{
  const CuvImageDesc rgb_desc = cuv_image_desc (CUV_FORMAT_RGB, stage->width, stage->height);
  const CuvImageDesc desc = cuv_image_desc (format, stage->width, stage->height);
  const double complex unturn = cexp (-stage_point (stage->zoom, stage->angle - stage->wall));
  const double complex middle = stage_point (1, 1) * TEXTURE_SIZE * (0.5 + 0.3 * stage->wall);
  const double gain = exp (stage->exposure);
  g_autoptr (Picture) rgb = picture_new (&rgb_desc);

  for (int y = 0; y < stage->height; y++) {
    for (int x = 0; x < stage->width; x++) {
      guint8 *pixel = cuv_plane_row (rgb->image.planes[0], y) + 3 * x;
      int actor = actor_at (stage, x, y);

      if (actor < 0)
        paint (pixel, to_wall (stage, x, y) * unturn + middle, gain);
      else
        paint (pixel, stage_point (x + 61 * actor, y) - actor_origin (stage, actor), 1.3 * gain);
    }
  }
  return scene_render (rgb, &desc);
}

Picture *
stage_flow (const Stage *from, const Stage *to)
{
  const CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_FLOW, from->width, from->height);
  const double complex turn = cexp (stage_point (to->zoom - from->zoom, to->angle - from->angle));
  Picture *flow = picture_new (&desc);

  for (int y = 0; y < from->height; y++) {
    float *row = (float *) cuv_plane_row (flow->image.planes[0], y);

    for (int x = 0; x < from->width; x++) {
      int actor = actor_at (from, x, y);
      double complex shift = actor < 0
          ? from_wall (to, to_wall (from, x, y) * turn) - stage_point (x, y)
          : actor_origin (to, actor) - actor_origin (from, actor);

      row[2 * x] = (float) creal (shift);
      row[2 * x + 1] = (float) cimag (shift);
    }
  }
  return flow;
}

double
stage_overlap (const StageActor *a, const StageActor *b)
{
  double width = MIN (a->x + a->width, b->x + b->width) - MAX (a->x, b->x);
  double height = MIN (a->y + a->height, b->y + b->height) - MAX (a->y, b->y);
  double common = MAX (width, 0) * MAX (height, 0);

  return common / (a->width * a->height + b->width * b->height - common);
}

StageFrame *
stage_upload (CuvStream *stream, Picture *picture, Picture *flow)
{
  StageFrame *self = g_new0 (StageFrame, 1);

  self->blocks[0] = picture_upload (stream, picture, &self->frame.image);
  picture_free (picture);
  if (flow) {
    self->blocks[1] = picture_upload (stream, flow, &self->flow);
    self->frame.flow = &self->flow;
    picture_free (flow);
  }
  return self;
}

void
stage_frame_free (StageFrame *self)
{
  cuv_block_free (self->blocks[0]);
  cuv_block_free (self->blocks[1]);
  g_free (self);
}
