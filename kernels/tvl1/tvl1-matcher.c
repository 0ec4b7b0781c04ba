/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/tvl1/tvl1-matcher.h"

/* The longest shift along each axis, over the longer side. */
#define REACH 0.2

/* The radius of the bell that makes each level, in its own pixels. The first also removes noise. */
static const double blurs[TVL1_MATCH_LEVELS] = { 2.3, 1.5 };

static Tvl1Image
sampled (Tvl1Image picture, int step)
{
  return tvl1_image_of_size (cuv_div_up (picture.width, step), cuv_div_up (picture.height, step));
}

static Tvl1Image
padded (Tvl1Image picture)
{
  return tvl1_image_of_size (picture.width + 2 * TVL1_MARGIN, picture.height + 2 * TVL1_MARGIN);
}

void
tvl1_matcher_init (Tvl1Matcher *m, Tvl1Effort effort, CuvTvl1Direction wanted, Tvl1Image finest)
{
  const double scale = MIN (sqrt ((double) effort.pixels / finest.width / finest.height), 1);
  Tvl1Image *pictures = m->pictures[0];

  pictures[0] = tvl1_image_of_size (finest.width * scale, finest.height * scale);
  pictures[1] = sampled (pictures[0], 2);
  m->effort = effort;
  m->wanted = wanted;
  m->pixels = pictures[0].width * pictures[0].height;
}

static Tvl1Features
take_features (Tvl1Arena *arena, Tvl1Image picture)
{
  const Tvl1Image whole = padded (picture);
  uint32_t *data = tvl1_take_plane (arena, whole, sizeof *data);

  return (Tvl1Features){ data ? data + TVL1_MARGIN * (whole.pitch + 1) : NULL, picture.width,
    picture.height, whole.pitch };
}

static Tvl1Seeds
take_seeds (Tvl1Arena *arena, Tvl1Image grid)
{
  return (Tvl1Seeds){ tvl1_take_plane (arena, grid, sizeof (Tvl1Match)), grid.width, grid.height };
}

void
tvl1_matcher_lay_out (Tvl1Matcher *m, Tvl1Arena *arena)
{
  const Tvl1Image seeds = sampled (m->pictures[0][0], TVL1_SEED_STEP);
  const Tvl1Image places = sampled (m->pictures[0][0], TVL1_FILL_STEP);

  for (int i = 0; i < 2; i++) {
    for (int l = 0; l < TVL1_MATCH_LEVELS; l++) {
      m->pictures[i][l] = m->pictures[0][l];
      m->pictures[i][l].data = tvl1_take_plane (arena, m->pictures[0][l], sizeof (float));
      m->features[i][l] = take_features (arena, m->pictures[0][l]);
    }
    for (int turn = 0; turn < 2; turn++)
      m->shifts[turn][i] = tvl1_take_plane (arena, seeds, sizeof (Tvl1Shift));
    m->mutual[i] = take_seeds (arena, seeds);
    m->seeds[i] = take_seeds (arena, seeds);
    m->flows[i] = tvl1_field_like (places, tvl1_take_plane (arena, places, sizeof (Tvl1Vec)));
    m->evidence[i] = tvl1_field_like (places, tvl1_take_plane (arena, places, sizeof (Tvl1Vec)));
  }
}

void
tvl1_matcher_describe (
    const Tvl1Matcher *m, int slot, const Tvl1Image *levels, int n_levels, GArray *steps)
{
  const Tvl1Image *pictures = m->pictures[slot];
  Tvl1Image source = levels[0];

  for (int l = 1; l < n_levels && levels[l].width * levels[l].height >= m->pixels; l++)
    source = levels[l];
  tvl1_add_shrink (steps, source, pictures[0], tvl1_map_between (pictures[0], source), blurs[0]);
  tvl1_add_shrink (steps, pictures[0], pictures[1], (Tvl1Map){ { 2, 2 } }, blurs[1]);

  for (int l = 0; l < TVL1_MATCH_LEVELS; l++) {
    const Tvl1Step step = { TVL1_STEP_DESCRIBE, padded (pictures[l]).width,
      padded (pictures[l]).height, .args.describe = { pictures[l], m->features[slot][l] } };

    g_array_append_val (steps, step);
  }
}

/* The state of the planes after the steps so far. */
typedef struct {
  const Tvl1Matcher *matcher;
  int slots[2]; /* of the frames from which the ways start */
  GArray *steps;
  int level, round;
  Tvl1Features features[2];
  Tvl1Shifts shifts[2];
} Schedule;

/* Moves to the next set of shifts, with a seed every @step pixels of @level. */
static void
next_round (Schedule *s, int level, int step)
{
  const Tvl1Matcher *m = s->matcher;
  const Tvl1Image grid = sampled (m->pictures[0][level], step);

  s->level = level;
  s->round++;
  for (int way = 0; way < 2; way++) {
    s->features[way] = m->features[s->slots[way]][level];
    s->shifts[way] = (Tvl1Shifts){ m->shifts[s->round % 2][way], grid.width, grid.height };
  }
}

static void
add_search (Schedule *s)
{
  next_round (s, 1, TVL1_SEARCH_STEP);

  const int side = MAX (s->features[0].width, s->features[0].height);
  const Tvl1Step step = { TVL1_STEP_SEARCH, s->shifts[0].width, s->shifts[0].height,
    .args.search = { { s->features[0], s->features[1] }, { s->shifts[0], s->shifts[1] },
        MIN ((int) (REACH * side) + 1, TVL1_MAX_REACH) } };

  g_array_append_val (s->steps, step);
}

/* The first round on a level follows sparser seeds. The rounds of a repeat try the filled flow. */
static void
add_propagation (Schedule *s, int level, gboolean is_first, gboolean is_repeat, int reach)
{
  Tvl1PropagateArgs a = { .in = { s->shifts[0], s->shifts[1] },
    .is_sparser = is_first,
    .gain = level < s->level ? 2 : 1,
    .reach = reach,
    .round = s->round };

  next_round (s, level, TVL1_SEED_STEP);
  for (int way = 0; way < 2; way++) {
    a.features[way] = s->features[way];
    a.out[way] = s->shifts[way];
    if (is_repeat)
      a.filled[way] = s->matcher->flows[way];
  }

  const Tvl1Step step = { TVL1_STEP_PROPAGATE, a.out[0].width, a.out[0].height,
    .args.propagate = a };
  g_array_append_val (s->steps, step);
}

static void
add_checks (const Schedule *s, gboolean is_one_way)
{
  const Tvl1Matcher *m = s->matcher;
  Tvl1Step step = { TVL1_STEP_CHECK, s->shifts[0].width, s->shifts[0].height, is_one_way,
    .args.check = { { s->features[0], s->features[1] },
        { m->pictures[s->slots[0]][0], m->pictures[s->slots[1]][0] },
        { s->shifts[0], s->shifts[1] }, { m->mutual[0], m->mutual[1] },
        { m->seeds[0], m->seeds[1] } } };

  g_array_append_val (s->steps, step);
  step.kind = TVL1_STEP_SUPPORT;
  g_array_append_val (s->steps, step);
}

static void
add_fill (const Tvl1Matcher *m, gboolean is_one_way, GArray *steps)
{
  Tvl1Step step = { TVL1_STEP_FILL, m->flows[0].width, m->flows[0].height, is_one_way,
    .args.fill = { { m->seeds[0], m->seeds[1] }, { m->flows[0], m->flows[1] },
        { m->evidence[0], m->evidence[1] }, m->effort.ray_matches } };

  for (int i = 0; i < TVL1_RAYS; i++) {
    const double angle = 2 * G_PI * i / TVL1_RAYS;

    step.args.fill.headings[i] = (Tvl1Vec){ (float) cos (angle), (float) sin (angle) };
  }
  g_array_append_val (steps, step);
}

void
tvl1_matcher_match (const Tvl1Matcher *m, int slot, GArray *steps)
{
  /* In seeds. The first two rounds of a level ask those nearby, and later ones those further away.
   */
  const int near = 2, far = 6;
  const int first = m->wanted == CUV_TVL1_BACKWARD ? slot : !slot;
  Schedule s = { m, { first, !first }, steps };

  add_search (&s);
  for (int level = 1; level >= 0; level--) {
    for (int i = 0; i < m->effort.rounds; i++)
      add_propagation (&s, level, i == 0, FALSE, i < 2 ? near : far);
  }
  for (int i = 0; i <= m->effort.repeats; i++) {
    const gboolean is_one_way = i == m->effort.repeats && m->wanted != CUV_TVL1_BOTH;

    if (i > 0)
      add_propagation (&s, 0, FALSE, TRUE, far);
    add_checks (&s, is_one_way);
    add_fill (m, is_one_way, steps);
  }
}

Tvl1Matches
tvl1_matcher_result (const Tvl1Matcher *m, CuvTvl1Direction direction, Tvl1Image level)
{
  const Tvl1Map map = tvl1_map_between (level, m->pictures[0][0]);
  const int way = m->wanted == CUV_TVL1_BOTH && direction == CUV_TVL1_BACKWARD;

  return (Tvl1Matches){ m->flows[way], m->flows[!way], m->evidence[way],
    { { map.scale.x / TVL1_FILL_STEP, map.scale.y / TVL1_FILL_STEP },
        { map.offset.x / TVL1_FILL_STEP, map.offset.y / TVL1_FILL_STEP } },
    { 1 / map.scale.x, 1 / map.scale.y } };
}
