/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How far one vector of a flow can be trusted: what both back ends compute.
 *
 * Its risk is a sum of signs of trouble, and estimates the logarithm of its error. The weights are
 * fitted to generated pairs. Distances are in the matching's pixels, so that the frame's size
 * does not matter. */
#pragma once

#include "kernels/tvl1/tvl1-window.h"

/* The risk at which the confidence is a half. */
#define TVL1_EVEN_RISK 4.5f

/* The least odds against a pixel that leaves the frame. */
#define TVL1_OUTSIDE_ODDS 4.f

/* The mismatch that alone gives even odds. */
#define TVL1_EVEN_MISMATCH 0.45f

/* The vector nearest to corner number @i of a square round @centre. */
CUV_INLINE Tvl1Vec
tvl1_corner (Tvl1Field field, Tvl1Vec centre, float reach, int i)
{
  const int x = tvl1_round (centre.x + (i & 1 ? reach : -reach));
  const int y = tvl1_round (centre.y + (i & 2 ? reach : -reach));

  return field.data[tvl1_index (y, field.height) * field.pitch + tvl1_index (x, field.width)];
}

/* Whether the matches nearby are few or disagree, and whether the flow is uneven or departs from
 * them. A long vector is not worse for the larger differences that come with it. */
CUV_INLINE float
tvl1_flow_risk (const Tvl1ConfidenceArgs *a, int x, int y, Tvl1Vec flow)
{
  const Tvl1Matches *m = &a->matches;
  const Tvl1Vec here = tvl1_vec ((float) x, (float) y), place = tvl1_map (m->map, x, y);
  const Tvl1Vec evidence = tvl1_bilinear (m->evidence, place);
  const Tvl1Vec matched = tvl1_scale (tvl1_bilinear (m->flow, place), m->gain);
  const float unit = m->gain.x, per_pixel = cuv_reciprocal (unit);
  float spread = evidence.x, near = 0, far = 0;

  TVL1_UNROLL
  for (int i = 0; i < 4; i++) {
    spread += tvl1_corner (m->evidence, place, 1.5f, i).x;
    near += tvl1_distance (flow, tvl1_corner (a->flow, here, 2 * unit, i));
    far += tvl1_distance (flow, tvl1_corner (a->flow, here, 30 * unit, i));
  }
  return 0.87f * log2f (1 + spread / 5) - 0.26f * log2f (evidence.y + 1e-6f) +
      0.29f * log2f (1 + per_pixel * near) + 0.14f * log2f (1 + per_pixel * far) +
      0.31f * log2f (1 + per_pixel * tvl1_distance (flow, matched)) -
      0.2f * log2f (1 + per_pixel * tvl1_distance (flow, tvl1_vec (0, 0)));
}

/* Whether the flow back from @there leads elsewhere, and whether the brightness there differs. */
CUV_INLINE float
tvl1_target_risk (const Tvl1ConfidenceArgs *a, int x, int y, Tvl1Vec flow, Tvl1Vec there)
{
  const Tvl1Matches *m = &a->matches;
  const int p = tvl1_round (there.x), q = tvl1_round (there.y);
  const Tvl1Vec back = tvl1_scale (tvl1_bilinear (m->reverse, tvl1_map (m->map, p, q)), m->gain);
  const float gap =
      (fabsf (flow.x + back.x) + fabsf (flow.y + back.y)) * cuv_reciprocal (m->gain.x);
  const float own = tvl1_at (a->from, x, y), other = tvl1_at (a->to, p, q);
  const float change = fabsf (own - other) * cuv_reciprocal (fabsf (own) + fabsf (other) + 20);

  return 0.1f * log2f (1 + gap) + 0.19f * log2f (1 + 50 * change);
}

CUV_INLINE float
tvl1_odds (float risk)
{
  return exp2f (2 * (risk - TVL1_EVEN_RISK));
}

/* A pixel that nothing confirms gets a low confidence, however plausible its flow is. */
CUV_INLINE float
tvl1_confidence (const Tvl1ConfidenceArgs *a, int x, int y)
{
  const Tvl1Vec flow = a->flow.data[y * a->flow.pitch + x];
  const Tvl1Vec there = tvl1_vec ((float) x + flow.x, (float) y + flow.y);
  const float risk = tvl1_flow_risk (a, x, y, flow);

  if (tvl1_is_outside (a->to, there))
    return 1 / (1 + tvl1_odds (risk + 0.5f) + TVL1_OUTSIDE_ODDS);

  const Tvl1Window window = tvl1_window (a->from, x, y);
  const float mismatch = tvl1_mismatch (&window, a->to, there, 27);
  const float square = mismatch * mismatch * (1 / (TVL1_EVEN_MISMATCH * TVL1_EVEN_MISMATCH));

  return 1 /
      (1 + tvl1_odds (risk + 1.3f * mismatch + tvl1_target_risk (a, x, y, flow, there)) +
          square * square);
}
