/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Telling a rolling shutter from a global one, and undoing its wobble, on either back end.
 *
 * A subject or parallax can bend the rows' fit too. Only a rolling shutter shears the picture in
 * step with the camera's acceleration, so the bends are believed as far as the two correlate. */
#pragma once

#include "kernels/stabilize/stabilize-args.h"

/* The square of the correlation at which bends start to count, and at which they count in full. */
#define STABILIZE_SOME_ROLLING 0.25f
#define STABILIZE_ALL_ROLLING 0.5f

/* A few frames can correlate by chance, so the square is lowered by this over their number. */
#define STABILIZE_CHANCE 3.0f

/* Number @n of the links that lie round this frame, from -@before on. */
CUV_INLINE const CuvRowMotion *
stabilize_rows_at (const StabilizeArgs *args, int n)
{
  return &stabilize_link (args, n + (n >= 0))->rows;
}

typedef struct {
  float rolling; /* from 0 for a global shutter to 1 */
  float
      lean; /* the bottom row's shift for each pixel a frame: half the readout's share of a frame */
} StabilizeShutter;

/* By the frames @before and @after this one. */
CUV_INLINE StabilizeShutter
stabilize_shutter (const StabilizeArgs *args, int before, int after)
{
  float shears = 0, changes = 0, both = 0;

  for (int n = 1 - before; n < after - 1; n++) {
    const CuvRowMotion *a = stabilize_rows_at (args, n - 1), *b = stabilize_rows_at (args, n);
    const CuvRowMotion *c = stabilize_rows_at (args, n + 1);

    /* The change of speed over two frames, and by Simpson's rule the mean shear over them. */
    const CuvSimilarity change = cuv_similarity_add (c->mean, -1, a->mean);
    const CuvVector shear = { (a->bend.of[0].x + 4 * b->bend.of[0].x + c->bend.of[0].x) / 6,
      (a->bend.of[0].y + 4 * b->bend.of[0].y + c->bend.of[0].y) / 6 };

    shears += shear.x * shear.x + shear.y * shear.y;
    changes += change.x * change.x + change.y * change.y;
    both += shear.x * change.x + shear.y * change.y;
  }

  const float evidence = both * both / (shears * changes + 1e-6f) -
      STABILIZE_CHANCE / fmaxf ((float) (before + after - 2), 1);
  const StabilizeShutter shutter = {
    cuv_saturate (
        (evidence - STABILIZE_SOME_ROLLING) / (STABILIZE_ALL_ROLLING - STABILIZE_SOME_ROLLING)),
    fminf (fmaxf (2 * both / (changes + 1e-6f), -0.5f), 0.5f),
  };

  return shutter;
}

/* Where rows move against each other, the rigid fit follows now one band of them and now another.
 */
CUV_INLINE CuvSimilarity
stabilize_forward (const StabilizeLink *link, float rolling)
{
  const CuvSimilarity rigid = link->rigid.forward;

  if (!(rolling > 0))
    return rigid;
  return cuv_similarity_add (rigid, rolling, cuv_similarity_add (link->rows.mean, -1, rigid));
}

/* At least the farthest that @bend moves any pixel. */
CUV_INLINE float
stabilize_bend_reach (const StabilizeArgs *args, const CuvBend *bend)
{
  float reach = 0;

  for (int i = 0; i < CUV_BEND_TERMS; i++)
    reach += hypotf (bend->of[i].x / args->aspect, bend->of[i].y) * (i < 2 ? 1 : 2.0f / 3);
  return reach;
}

/* Has @map move the picture by @share of @bend, whose terms it expands in powers of pixels. */
CUV_INLINE void
stabilize_write_bend (const StabilizeArgs *args, const CuvBend *bend, float share, CuvWarpMap *map)
{
  const float sx = 1 / (args->centre.x + 0.5f), x0 = -args->centre.x * sx;
  const float sy = 1 / (args->centre.y + 0.5f), y0 = -args->centre.y * sy;
  const float linear[3] = { y0, sy, 0 }, square[3] = { y0 * y0 - 1.0f / 3, 2 * y0 * sy, sy * sy };

  for (int k = 0; k < 3; k++) {
    const float l = -share * linear[k], q = -share * square[k];
    const CuvVector *c = bend->of;
    const CuvVector shift = { l * c[0].x + q * c[2].x, l * c[0].y + q * c[2].y };
    const CuvVector turn = { l * c[1].x + q * c[3].x, l * c[1].y + q * c[3].y };
    const WarpPoint constant = { (shift.x + x0 * turn.x) / args->aspect, shift.y + x0 * turn.y };
    const WarpPoint slope = { sx * turn.x / args->aspect, sx * turn.y };

    map->bend[k][0] = constant;
    map->bend[k][1] = slope;
  }
}
