/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/tvl1/tvl1-plan.h"

#include <math.h>

/* No level has a side shorter than this, unless the frame does. */
#define MIN_SIDE 4
#define OPENCV_MIN_SIDE 16

/* The radius of the bell against aliasing, in pixels of the smaller picture. */
#define SHRINK_RADIUS 1.35

/* Pixels between the samples of a level's first guided median, and of any after it. */
#define FIRST_GUIDE_STRIDE 5
#define GUIDE_STRIDE 2

/* The size of @level over that of the matching, by area. */
static double
relative_size (const Tvl1Plan *plan, Tvl1Image level)
{
  return (double) level.width * level.height / plan->matcher.pixels;
}

static void
choose_levels (Tvl1Plan *plan, int width, int height)
{
  const CuvTvl1Params *p = &plan->params;
  Tvl1Slot *slot = &plan->slots[0];

  slot->frame = tvl1_image_of_size (width, height);
  slot->levels[0] = tvl1_image_of_size (width / p->downscale, height / p->downscale);
  tvl1_matcher_init (&plan->matcher, plan->recipe.matching,
      p->confidence ? CUV_TVL1_BOTH : p->direction, slot->levels[0]);
  for (plan->n_levels = 1; plan->n_levels < (p->scales ?: CUV_TVL1_MAX_SCALES); plan->n_levels++) {
    Tvl1Image finer = slot->levels[plan->n_levels - 1];
    Tvl1Image level =
        tvl1_image_of_size (finer.width * p->scale_step, finer.height * p->scale_step);

    if (MIN (level.width, level.height) < (plan->recipe.like_opencv ? OPENCV_MIN_SIDE : MIN_SIDE))
      break;
    if (!plan->recipe.like_opencv && relative_size (plan, finer) * plan->recipe.depth < 1)
      break;
    slot->levels[plan->n_levels] = level;
  }
  plan->slots[1] = *slot;

  /* There is little time to save on a frame so small that the matching takes all of it. */
  if (relative_size (plan, slot->levels[0]) <= 1)
    plan->recipe.spared_warps = plan->recipe.guided_from = 0;

  /* Asking for few scales is a way to allow only small motion. */
  plan->follows_matches = !plan->recipe.like_opencv &&
      (p->scales == 0 || p->scales > plan->n_levels ||
          (p->scales > 1 && relative_size (plan, slot->levels[plan->n_levels - 1]) <= 1));
}

static gboolean
has_matcher (const Tvl1Plan *plan)
{
  return plan->follows_matches || plan->params.confidence;
}

/* With an epsilon, every device must check for convergence after the same iterations. */
static int
count_passes (const Tvl1Plan *plan, Tvl1Image level)
{
  const int iterations = plan->params.iterations;

  if (plan->params.epsilon > 0)
    return (int) cuv_div_up (iterations, TVL1_SHORT_PASS);
  if (!plan->device->is_cuda)
    return 1;
  return tvl1_cuda_passes (plan->device, plan->work.half, level.width, level.height, iterations);
}

/* Passes that may be skipped go in pairs, so that the result is in one place either way. */
static int
count_checks (const CuvTvl1Params *p)
{
  return p->epsilon > 0 ? ((int) cuv_div_up (p->iterations, TVL1_SHORT_PASS) - 1) / 2 : 0;
}

/* The coarse levels hold closer to the pictures, so as not to smooth away what was matched. */
static CuvTvl1Params
level_params (const Tvl1Plan *plan, int level)
{
  CuvTvl1Params p = plan->params;

  if (level == 0) {
    p.warps = MAX (p.warps - plan->recipe.spared_warps, 1);
  } else if (plan->follows_matches) {
    p.lambda *= plan->recipe.coarse_lambda;
    p.theta *= plan->recipe.coarse_theta;
  }
  return p;
}

/* Passes write the two dual variables in turn, and a GPU's last pass of a level writes none. So the
 * finest level may not need number @index. */
static Tvl1Image
largest_dual (const Tvl1Plan *plan, int index)
{
  const Tvl1Image *levels = plan->slots[0].levels;
  const int passes = level_params (plan, 0).warps * count_passes (plan, levels[0]);
  const int written = passes - (plan->device->is_cuda ? 1 : 0);

  return levels[written <= index && plan->n_levels > 1 ? 1 : 0];
}

static void
lay_out (Tvl1Plan *plan, Tvl1Arena *arena)
{
  const Tvl1Image frame = plan->slots[0].frame, finest = plan->slots[0].levels[0];

  for (int i = 0; i < 2; i++) {
    const Tvl1Image dual = largest_dual (plan, i);
    Tvl1Slot *slot = &plan->slots[i];

    slot->frame.data = tvl1_take_plane (arena, frame, sizeof (float));
    for (int l = 0; l < plan->n_levels; l++) {
      slot->levels[l].data = l == 0 && tvl1_same_size (finest, frame)
          ? slot->frame.data
          : tvl1_take_plane (arena, slot->levels[l], sizeof (float));
      slot->matched[l] = slot->levels[l];
      if (!plan->recipe.like_opencv)
        slot->matched[l].data = tvl1_take_plane (arena, slot->levels[l], sizeof (float));
    }

    plan->flows[i] = tvl1_take_plane (arena, finest, sizeof (Tvl1Vec));
    plan->work.duals[i].x = tvl1_take_plane (arena, dual, sizeof (Tvl1Vec));
    plan->work.duals[i].y =
        plan->work.half ? NULL : tvl1_take_plane (arena, dual, sizeof (Tvl1Vec));
  }
  plan->work.linear.gradient = tvl1_take_plane (arena, finest, sizeof (Tvl1Vec));
  plan->work.linear.residual =
      plan->work.half ? NULL : tvl1_take_plane (arena, finest, sizeof (float));
  if (has_matcher (plan))
    tvl1_matcher_lay_out (&plan->matcher, arena);
  plan->changes = tvl1_take_bytes (arena, count_checks (&plan->params) * sizeof *plan->changes);

  for (CuvTvl1Direction d = CUV_TVL1_FORWARD; d <= CUV_TVL1_BACKWARD; d++) {
    if (plan->params.warm_start && cuv_tvl1_direction_has (plan->params.direction, d))
      plan->last_flows[d] =
          tvl1_field_like (frame, tvl1_take_plane (arena, frame, sizeof (Tvl1Vec)));
  }
}

static gboolean
uses_half (const Tvl1Plan *plan)
{
  const int sm = plan->device->sm;

  /* Of the GPUs that have halves, only sm_61 is slow at them. */
  if (plan->params.precision == CUV_TVL1_PRECISION_AUTO)
    return !plan->recipe.like_opencv && plan->device->is_cuda && sm != 61;
  return plan->params.precision == CUV_TVL1_PRECISION_HALF && plan->device->is_cuda;
}

CuvBlock *
tvl1_plan_init (Tvl1Plan *plan, CuvStream *stream, const CuvTvl1Params *params, int width,
    int height, GError **error)
{
  Tvl1Arena arena = { 0 };

  *plan = (Tvl1Plan){ *params, tvl1_recipe (params->quality),
    cuv_device_info (cuv_stream_device (stream)) };
  plan->work.half = uses_half (plan);
  choose_levels (plan, width, height);
  lay_out (plan, &arena);

  CuvBlock *block = cuv_block_new (stream, CUV_BLOCK_DEVICE, arena.used, error);
  if (block)
    lay_out (plan, &(Tvl1Arena){ block->data });
  return block;
}

Tvl1Step
tvl1_plan_gray (const Tvl1Plan *plan, int slot, const CuvImage *frame)
{
  const CuvFormat *format = frame->desc.format;
  const CuvColor *color = &frame->desc.color;
  const gboolean rgb = format->model == CUV_MODEL_RGB;
  const float shares[] = { color->kr, 1 - color->kr - color->kb, color->kb };
  Tvl1GrayArgs a = {
    .n_channels = rgb ? 3 : 1, .sample_bytes = format->sample, .out = plan->slots[slot].frame
  };
  const CuvCoding coding = cuv_image_coding (&frame->desc, 0);
  const float gain = (float) (255 / coding.gain);

  a.offset = (float) (0 - coding.offset * 255 / coding.gain);
  for (int c = 0; c < a.n_channels; c++) {
    a.channels[c] = cuv_image_channel (frame, c);
    a.weights[c] = rgb ? gain * shares[c] : gain;
  }
  return (Tvl1Step){ TVL1_STEP_GRAY, a.out.width, a.out.height, .args.gray = a };
}

static void
add_tent (GArray *steps, Tvl1Image in, Tvl1Image out, Tvl1Map map, double radius)
{
  const Tvl1Step step = { TVL1_STEP_SHRINK_TENT, out.width, out.height,
    .args.shrink = { in, out, map, (float) radius } };

  g_array_append_val (steps, step);
}

static void
add_levels (const Tvl1Plan *plan, int slot, GArray *steps)
{
  const Tvl1Image frame = plan->slots[slot].frame, *levels = plan->slots[slot].levels;
  const float ratio = (float) (1 / plan->params.scale_step);

  if (!tvl1_same_size (levels[0], frame))
    add_tent (steps, frame, levels[0], tvl1_map_between (levels[0], frame), plan->params.downscale);

  for (int l = 1; l < plan->n_levels; l++) {
    /* OpenCV aligns the first pixels of two levels, and does not filter. */
    if (plan->recipe.like_opencv)
      add_tent (steps, levels[l - 1], levels[l], (Tvl1Map){ { ratio, ratio } }, 1);
    else
      tvl1_add_shrink (steps, levels[l - 1], levels[l], tvl1_map_between (levels[l], levels[l - 1]),
          SHRINK_RADIUS);
  }
}

/* The state of the planes after the steps so far. */
typedef struct {
  const Tvl1Plan *plan;
  GArray *steps;
  Tvl1Field flow;
  Tvl1Dual dual;
} Schedule;

/* Steps change direction, to begin with what is still in the cache. */
static gboolean
runs_upwards (const Schedule *s)
{
  return s->steps->len % 2 == 1;
}

static Tvl1Field
other_flow (const Schedule *s, Tvl1Image level)
{
  return tvl1_field_like (level, s->plan->flows[s->flow.data == s->plan->flows[0]]);
}

/* A step that makes a flow the size of @level from the present one. */
static Tvl1Step
fetch_step (const Schedule *s, Tvl1Fetch fetch, Tvl1Image level)
{
  Tvl1Map map = tvl1_map_between (level, tvl1_image_of_size (s->flow.width, s->flow.height));

  return (Tvl1Step){ TVL1_STEP_WARP, level.width, level.height,
    .args.warp = { fetch, s->flow, fetch == TVL1_FETCH_COPY ? s->flow : other_flow (s, level), map,
        { 1 / map.scale.x, 1 / map.scale.y } } };
}

/* The first warp of a level, which starts from the coarser level's flow and the matches. */
static Tvl1Step
first_warp (const Schedule *s, Tvl1Image level, CuvTvl1Direction direction)
{
  const Tvl1Plan *plan = s->plan;
  Tvl1Step step = fetch_step (s, s->flow.data ? TVL1_FETCH_RESIZE : TVL1_FETCH_ZERO, level);
  Tvl1WarpArgs *a = &step.args.warp;

  if (plan->recipe.like_opencv) {
    a->map.offset = (Tvl1Vec){ 0, 0 };
    a->gain.x = a->gain.y = (float) (1 / plan->params.scale_step);
  }
  if (plan->follows_matches &&
      (!s->flow.data || relative_size (plan, level) <= plan->recipe.fused_up_to)) {
    a->fetch = TVL1_FETCH_FUSE;
    a->matches = tvl1_matcher_result (&plan->matcher, direction, level);
  }
  a->guess = plan->last_flows[direction];
  a->guess_map = tvl1_map_between (level, plan->slots[0].frame);
  return step;
}

static void
add_warp (Schedule *s, Tvl1Step step, Tvl1Image from, Tvl1Image to)
{
  Tvl1WarpArgs *a = &step.args.warp;

  a->from = from;
  a->to = to;
  a->linear = s->plan->work.linear;
  a->half = s->plan->work.half;
  a->upwards = runs_upwards (s);
  a->like_opencv = s->plan->recipe.like_opencv;
  a->changes = s->plan->changes;
  a->n_changes = count_checks (&s->plan->params);
  g_array_append_val (s->steps, step);
  s->flow = a->out;
}

static void
add_passes (Schedule *s, const CuvTvl1Params *p, Tvl1Image level, int passes, gboolean last_warp)
{
  const Tvl1Plan *plan = s->plan;
  const int checks = count_checks (p);
  const double limit = p->epsilon * p->epsilon * level.width * level.height * TVL1_CHANGE_UNIT;

  for (int i = 0; i < passes; i++) {
    /* Pair 0 is the first that may be skipped. */
    const int after = passes - 1 - i, pair = checks - 1 - after / 2;
    Tvl1SolveArgs a = {
      .in = s->flow,
      .out = other_flow (s, level),
      .dual_in = s->dual,
      .dual_out = plan->work.duals[s->dual.x == plan->work.duals[0].x],
      .linear = plan->work.linear,
      .half = plan->work.half,
      .upwards = runs_upwards (s),
      .resident = TVL1_BLOCKS_AT_ONCE * plan->device->multiprocessors,
      .iterations = (p->iterations + i) / passes,
      .keep_dual = !last_warp || after > 0,
      .tau = (float) p->tau,
      .tau_over_theta = (float) (p->tau / p->theta),
      .lambda_theta = (float) (p->lambda * p->theta),
      .last_change = pair >= 0 ? &plan->changes[pair] : NULL,
      .change = checks > 0 && after > 0 && after % 2 == 0 ? &plan->changes[pair + 1] : NULL,
      .change_limit = (unsigned long long) limit,
    };
    Tvl1Step step = { TVL1_STEP_SOLVE, level.width, level.height, .args.solve = a };

    g_array_append_val (s->steps, step);
    s->flow = a.out;
    s->dual = a.dual_out;
  }
}

static void
add_texture (Tvl1Image in, Tvl1Image out, GArray *steps)
{
  const Tvl1Step step = { TVL1_STEP_TEXTURE, in.width, in.height, .args.texture = { in, out } };

  g_array_append_val (steps, step);
}

void
tvl1_plan_pyramid (const Tvl1Plan *plan, int slot, GArray *steps)
{
  add_levels (plan, slot, steps);
  if (has_matcher (plan))
    tvl1_matcher_describe (&plan->matcher, slot, plan->slots[slot].levels, plan->n_levels, steps);
  for (int l = 0; !plan->recipe.like_opencv && l < plan->n_levels; l++)
    add_texture (plan->slots[slot].levels[l], plan->slots[slot].matched[l], steps);
}

/* The iterations are done with their planes, so one of those holds the fits. */
static void
add_guided_median (Schedule *s, Tvl1Image guide, Tvl1Image from, Tvl1Image to, int stride)
{
  float *fits = (float *) s->plan->work.linear.gradient;
  const Tvl1Step fit = { TVL1_STEP_FIT, from.width, from.height,
    .args.fit = { s->flow, from, to, fits } };
  Tvl1Step median = fetch_step (s, TVL1_FETCH_GUIDED_MEDIAN, from);

  median.args.warp.guide = guide;
  median.args.warp.fits = fits;
  median.args.warp.stride = stride;
  g_array_append_val (s->steps, fit);
  g_array_append_val (s->steps, median);
  s->flow = median.args.warp.out;
}

Tvl1Step
tvl1_plan_flow (const Tvl1Plan *plan, int slot, CuvTvl1Direction direction, GArray *steps)
{
  const Tvl1Slot *to = &plan->slots[direction == CUV_TVL1_FORWARD ? slot : !slot];
  const Tvl1Slot *from = &plan->slots[direction == CUV_TVL1_FORWARD ? !slot : slot];
  const Tvl1Fetch filter = plan->recipe.like_opencv ? TVL1_FETCH_COPY : TVL1_FETCH_MEDIAN;
  Schedule s = { plan, steps };

  /* One matching serves both directions. */
  if (has_matcher (plan) &&
      (direction == CUV_TVL1_FORWARD || plan->params.direction != CUV_TVL1_BOTH))
    tvl1_matcher_match (&plan->matcher, slot, steps);

  for (int l = plan->n_levels - 1; l >= 0; l--) {
    const CuvTvl1Params p = level_params (plan, l);
    const Tvl1Image level = from->matched[l];

    s.dual = (Tvl1Dual){ NULL };
    for (int w = 0; w < p.warps; w++) {
      add_warp (&s, w == 0 ? first_warp (&s, level, direction) : fetch_step (&s, filter, level),
          level, to->matched[l]);
      add_passes (&s, &p, level, count_passes (plan, level), w == p.warps - 1);
    }
    for (int i = 0; l >= plan->recipe.guided_from && i < plan->recipe.guided_medians; i++)
      add_guided_median (
          &s, from->levels[l], level, to->matched[l], i == 0 ? FIRST_GUIDE_STRIDE : GUIDE_STRIDE);
  }
  return fetch_step (
      &s, tvl1_same_size (from->levels[0], from->frame) ? filter : TVL1_FETCH_RESIZE, from->frame);
}

Tvl1Step
tvl1_plan_confidence (
    const Tvl1Plan *plan, int slot, CuvTvl1Direction direction, Tvl1Field flow, CuvPlane out)
{
  const int to = direction == CUV_TVL1_FORWARD ? slot : !slot;
  const Tvl1Image from = plan->slots[!to].frame;

  return (Tvl1Step){ TVL1_STEP_CONFIDENCE, flow.width, flow.height,
    .args.confidence = { flow, from, plan->slots[to].frame,
        tvl1_matcher_result (&plan->matcher, direction, from), out } };
}
