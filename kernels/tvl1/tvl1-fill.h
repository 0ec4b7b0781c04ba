/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A dense flow from sparse matches: what both back ends compute.
 *
 * Rays go out from a place, and each collects the first matches that it meets. A match counts less
 * the more its brightness differs from the place's, and for every edge on the way to it, so those
 * on the place's own surface count most. They vote for one motion, and an affine map is fitted to
 * those that agree with it (after EpicFlow, by Revaud et al., and RicFlow, by Hu et al.). */
#pragma once

#include <stdlib.h>

#include "kernels/tvl1/tvl1-match-steps.h"
#include "kernels/tvl1/tvl1-math.h"

/* A GPU has a thread for each ray. They meet after each turn, to share what they have written. */
#ifdef __CUDA_ARCH__
#define TVL1_FOR_EACH_RAY(ray) \
  for (int ray = threadIdx.x % TVL1_RAYS; ray < TVL1_RAYS; ray += TVL1_RAYS, __syncwarp ())
#else
#define TVL1_FOR_EACH_RAY(ray) for (int ray = 0; ray < TVL1_RAYS; ray++)
#endif

/* In seeds. A ray's steps lengthen slowly, so that it crosses a large hole. */
#define TVL1_RAY_STEP 3.5f
#define TVL1_RAY_GROWTH 1.02f

/* A ray loads this many seeds at a time, to overlap their latencies. */
#define TVL1_RAY_BATCH 4

/* Beyond anything that the search finds, in pixels. */
#define TVL1_MAX_FILL 1024.f

/* A match, or the mean of several. */
typedef struct __attribute__ ((aligned (16))) {
  float x, y; /* from the place, in seeds */
  float u, v;
} Tvl1Point;

typedef struct {
  Tvl1Point centre;
  Tvl1Vec per_x, per_y;
} Tvl1Affine;

/* The weighted sums of a least-squares fit, and then two over the matches that do not fit too. */
typedef enum {
  TVL1_SUM_1,
  TVL1_SUM_X,
  TVL1_SUM_Y,
  TVL1_SUM_U,
  TVL1_SUM_V,
  TVL1_SUM_XX,
  TVL1_SUM_XY,
  TVL1_SUM_YY,
  TVL1_SUM_XU,
  TVL1_SUM_YU,
  TVL1_SUM_XV,
  TVL1_SUM_YV,
  TVL1_SUM_MISS,
  TVL1_SUM_ALL,
  TVL1_SUMS,
} Tvl1Sum;

/* What the rays of one place share. */
typedef struct {
  Tvl1Point matches[TVL1_MAX_RAY_MATCHES][TVL1_RAYS];
  float weights[TVL1_MAX_RAY_MATCHES][TVL1_RAYS];
  float scores[TVL1_RAYS];
  float sums[TVL1_SUMS][TVL1_RAYS + 1], totals[TVL1_SUMS];
} Tvl1Poll;

/* @contrast is the match's difference from the place, and @edges the sum of those along the ray. */
CUV_INLINE float
tvl1_match_weight (int trust, float radius, int brightness, int contrast, int edges)
{
  const float per_level = 156 * cuv_reciprocal ((float) (abs (brightness) + 28));
  const float distance = 90 + radius + per_level * (30 * (float) contrast + 0.6f * (float) edges);

  return (float) trust * cuv_reciprocal (distance * distance * distance);
}

CUV_INLINE void
tvl1_cast_ray (const Tvl1FillArgs *a, Tvl1Seeds seeds, int column, int row, int ray, Tvl1Poll *poll)
{
  const int own = seeds.data[row * seeds.width + column].brightness;
  const Tvl1Vec heading = a->headings[ray];
  int count = 0, last = own, edges = 0, is_inside = 1;

  /* Some rays begin with the place's own seed, and the others beside it. */
  float radius = 0.2f + 0.05f * (float) (ray * 7 % TVL1_RAYS);

  while (is_inside && count < a->ray_matches) {
    Tvl1Match met[TVL1_RAY_BATCH];
    float radii[TVL1_RAY_BATCH];

    TVL1_UNROLL
    for (int i = 0; i < TVL1_RAY_BATCH; i++) {
      const int x = column + tvl1_round (radius * heading.x),
                y = row + tvl1_round (radius * heading.y);

      is_inside = TVL1_IS_INSIDE (seeds, x, y, 0);
      met[i] = seeds.data[is_inside ? y * seeds.width + x : 0];
      if (!is_inside)
        met[i].trust = 0;
      radii[i] = radius;
      radius = radius * TVL1_RAY_GROWTH + TVL1_RAY_STEP;
    }

    TVL1_UNROLL
    for (int i = 0; i < TVL1_RAY_BATCH; i++) {
      edges += abs (met[i].brightness - last);
      last = met[i].brightness;
      if (met[i].trust == 0 || count == a->ray_matches)
        continue;

      const Tvl1Point match = { (float) tvl1_round (radii[i] * heading.x),
        (float) tvl1_round (radii[i] * heading.y), (float) met[i].u / TVL1_SUBPIXELS,
        (float) met[i].v / TVL1_SUBPIXELS };

      poll->matches[count][ray] = match;
      poll->weights[count++][ray] =
          tvl1_match_weight (met[i].trust, radii[i], own, abs (last - own), edges);
    }
  }

  for (; count < a->ray_matches; count++) {
    const Tvl1Point none = { 0, 0, 0, 0 };

    poll->matches[count][ray] = none;
    poll->weights[count][ray] = 0;
  }
}

/* How much weight agrees, roughly, with the nearest match of @ray. */
CUV_INLINE float
tvl1_score (const Tvl1FillArgs *a, const Tvl1Poll *poll, int ray)
{
  const Tvl1Point one = poll->matches[0][ray];
  float score = 0;

  for (int j = 0; j < a->ray_matches; j++) {
    TVL1_UNROLL_ON_GPU
    for (int i = 0; i < TVL1_RAYS; i++) {
      const Tvl1Point other = poll->matches[j][i];
      const float tolerance = 10 + 1.2f * (fabsf (other.x - one.x) + fabsf (other.y - one.y));
      const float miss = fabsf (other.u - one.u) + fabsf (other.v - one.v);

      score += poll->weights[j][i] * cuv_clamp (1 - miss * cuv_reciprocal (tolerance), 0, 1);
    }
  }
  return poll->weights[0][ray] > 0 ? score : 0;
}

/* Sums the matches of @ray, by how well they fit @map. For each seed of its distance, a match may
 * be
 * @slack pixels further out. It also counts more, because it says more about the slopes. */
CUV_INLINE void
tvl1_sum_ray (const Tvl1FillArgs *a, Tvl1Poll *poll, int ray, const Tvl1Affine *map, float slack)
{
  float sums[TVL1_SUMS] = { 0 };

  for (int j = 0; j < a->ray_matches; j++) {
    const Tvl1Point match = poll->matches[j][ray];
    const float x = match.x - map->centre.x, y = match.y - map->centre.y;
    const float u = match.u - map->centre.u, v = match.v - map->centre.v;
    const float reach = fabsf (x) + fabsf (y);
    const float miss = fabsf (u - map->per_x.x * x - map->per_y.x * y) +
        fabsf (v - map->per_x.y * x - map->per_y.y * y);
    const float share = miss * cuv_reciprocal (6 + slack * reach);
    const float fit = cuv_max (1 - share * share, 0);
    const float weight = poll->weights[j][ray] * fit * fit * (1 + 8 * reach);
    const float terms[] = { 1, x, y, u, v, x * x, x * y, y * y, x * u, y * u, x * v, y * v };

    TVL1_UNROLL
    for (int i = 0; i < TVL1_SUM_MISS; i++)
      sums[i] += weight * terms[i];
    sums[TVL1_SUM_MISS] += poll->weights[j][ray] * miss;
    sums[TVL1_SUM_ALL] += poll->weights[j][ray];
  }

  TVL1_UNROLL
  for (int i = 0; i < TVL1_SUMS; i++)
    poll->sums[i][ray] = sums[i];
}

CUV_INLINE void
tvl1_total (Tvl1Poll *poll, int sum)
{
  float total = 0;

  TVL1_UNROLL
  for (int ray = 0; ray < TVL1_RAYS; ray++)
    total += poll->sums[sum][ray];
  poll->totals[sum] = total;
}

/* Least squares, held towards no slope: the more so, the further it has to extrapolate. */
CUV_INLINE void
tvl1_fit_affine (const float totals[TVL1_SUMS], Tvl1Affine *map)
{
  if (totals[TVL1_SUM_1] < 1e-30f)
    return;

  Tvl1Point *c = &map->centre;
  const float k = cuv_reciprocal (totals[TVL1_SUM_1]);
  const float x = k * totals[TVL1_SUM_X], y = k * totals[TVL1_SUM_Y];
  const float u = k * totals[TVL1_SUM_U], v = k * totals[TVL1_SUM_V];
  const float ridge = 0.03f + 1e-4f * (c->x * c->x + c->y * c->y);
  const float xx = k * totals[TVL1_SUM_XX] - x * x + ridge, xy = k * totals[TVL1_SUM_XY] - x * y;
  const float yy = k * totals[TVL1_SUM_YY] - y * y + ridge;
  const float xu = k * totals[TVL1_SUM_XU] - x * u, yu = k * totals[TVL1_SUM_YU] - y * u;
  const float xv = k * totals[TVL1_SUM_XV] - x * v, yv = k * totals[TVL1_SUM_YV] - y * v;
  const float inverse = cuv_reciprocal (cuv_max (xx * yy - xy * xy, ridge * ridge));

  map->per_x = tvl1_vec ((yy * xu - xy * yu) * inverse, (yy * xv - xy * yv) * inverse);
  map->per_y = tvl1_vec ((xx * yu - xy * xu) * inverse, (xx * yv - xy * xv) * inverse);
  c->x += x;
  c->y += y;
  c->u += u;
  c->v += v;
}

CUV_INLINE void
tvl1_refit (const Tvl1FillArgs *a, Tvl1Poll *poll, Tvl1Affine *map, float slack)
{
  TVL1_FOR_EACH_RAY (ray)
    tvl1_sum_ray (a, poll, ray, map, slack);
  TVL1_FOR_EACH_RAY (sum) {
    if (sum < TVL1_SUMS)
      tvl1_total (poll, sum);
  }
  tvl1_fit_affine (poll->totals, map);
}

/* The flow is zero where no ray meets a match. An @x beyond the last column stores nothing. */
CUV_INLINE void
tvl1_fill (const Tvl1FillArgs *a, int way, int x, int y, Tvl1Poll *poll)
{
  const int step = TVL1_FILL_STEP / TVL1_SEED_STEP, i = y * a->out[way].pitch + x;
  int winner = 0;

  TVL1_FOR_EACH_RAY (ray)
    tvl1_cast_ray (
        a, a->seeds[way], tvl1_index (step * x, a->seeds[way].width), step * y, ray, poll);
  TVL1_FOR_EACH_RAY (ray)
    poll->scores[ray] = tvl1_score (a, poll, ray);
  for (int ray = 1; ray < TVL1_RAYS; ray++)
    winner = poll->scores[ray] > poll->scores[winner] ? ray : winner;

  Tvl1Affine map = { poll->matches[0][winner], { 0, 0 }, { 0, 0 } };
  tvl1_refit (a, poll, &map, 0.12f);
  tvl1_refit (a, poll, &map, 0.06f);

  const Tvl1Point c = map.centre;
  const float weight = poll->totals[TVL1_SUM_ALL] + 1e-30f;

  TVL1_FOR_EACH_RAY (ray) {
    if (ray == 0 && x < a->out[way].width) {
      a->out[way].data[i] =
          tvl1_vec (tvl1_saturate (c.u - map.per_x.x * c.x - map.per_y.x * c.y, TVL1_MAX_FILL),
              tvl1_saturate (c.v - map.per_x.y * c.x - map.per_y.y * c.y, TVL1_MAX_FILL));
      a->evidence[way].data[i] = tvl1_vec (poll->totals[TVL1_SUM_MISS] / weight, weight);
    }
  }
}
