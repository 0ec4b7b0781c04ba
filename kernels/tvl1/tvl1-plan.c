/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/tvl1/tvl1-plan.h"

#include <math.h>

/* No level has a side shorter than this, unless the frame does. The flow finds motion of about one
 * pixel of the smallest level. */
#define MIN_SIDE 4
#define OPENCV_MIN_SIDE 16

/* Rows then start on a memory sector. */
#define PITCH_ALIGN 8

/* The radius of the filter against aliasing, in pixels of the smaller picture. The large levels
 * need their detail. In the small ones, what aliases of a regular pattern is all that there is to
 * match, and would leave the flow whole periods out. */
#define SHRINK_RADIUS(level) ((level) < 3 ? 1.0 : 1.5)

/* How the iterations find a picture's structure. This lambda ties u to the picture completely. */
static const CuvTvl1Params structure_params = {
  .tau = 0.25, .lambda = 1e4, .theta = 8, .iterations = 2 * TVL1_SHORT_PASS
};

static Tvl1Image
image_of_size (double width, double height)
{
  Tvl1Image image = { NULL, MAX ((int) lrint (width), 1), MAX ((int) lrint (height), 1) };

  image.pitch = (int) cuv_div_up (image.width, PITCH_ALIGN) * PITCH_ALIGN;
  return image;
}

static gboolean
same_size (Tvl1Image a, Tvl1Image b)
{
  return a.width == b.width && a.height == b.height;
}

static Tvl1Field
field_like (Tvl1Image image, Tvl1Vec *data)
{
  return (Tvl1Field){ data, image.width, image.height, image.pitch };
}

static void
choose_levels (Tvl1Plan *plan, int width, int height)
{
  const CuvTvl1Params *p = &plan->params;
  Tvl1Slot *slot = &plan->slots[0];

  slot->frame = image_of_size (width, height);
  slot->levels[0] = image_of_size (width / p->downscale, height / p->downscale);
  for (plan->n_levels = 1; plan->n_levels < (p->scales ?: CUV_TVL1_MAX_SCALES); plan->n_levels++) {
    Tvl1Image finer = slot->levels[plan->n_levels - 1];
    Tvl1Image level = image_of_size (finer.width * p->scale_step, finer.height * p->scale_step);

    if (MIN (level.width, level.height) < (plan->recipe.like_opencv ? OPENCV_MIN_SIDE : MIN_SIDE))
      break;
    slot->levels[plan->n_levels] = level;
  }
  plan->slots[1] = *slot;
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

typedef struct {
  guint8 *data; /* NULL to measure only */
  gsize used;
} Arena;

static void *
take_bytes (Arena *arena, gsize bytes)
{
  void *data = arena->data ? arena->data + arena->used : NULL;

  arena->used += (bytes + CUV_BLOCK_ALIGN - 1) & -(gsize) CUV_BLOCK_ALIGN;
  return data;
}

static void *
take_plane (Arena *arena, Tvl1Image shape, gsize pixel_bytes)
{
  return take_bytes (arena, pixel_bytes * shape.pitch * shape.height);
}

static void
lay_out (Tvl1Plan *plan, Arena *arena)
{
  const Tvl1Image frame = plan->slots[0].frame, finest = plan->slots[0].levels[0];

  for (int i = 0; i < 2; i++) {
    Tvl1Slot *slot = &plan->slots[i];

    slot->frame.data = take_plane (arena, frame, sizeof (float));
    for (int l = 0; l < plan->n_levels; l++) {
      slot->levels[l].data = l == 0 && same_size (finest, frame)
          ? slot->frame.data
          : take_plane (arena, slot->levels[l], sizeof (float));
      slot->matched[l] = slot->levels[l];
      if (plan->recipe.texture)
        slot->matched[l].data = take_plane (arena, slot->levels[l], sizeof (float));
    }

    plan->flows[i] = take_plane (arena, finest, sizeof (Tvl1Vec));
    plan->work.duals[i].x = take_plane (arena, finest, sizeof (Tvl1Vec));
    plan->work.duals[i].y = plan->work.half ? NULL : take_plane (arena, finest, sizeof (Tvl1Vec));
  }
  plan->work.linear.gradient = take_plane (arena, finest, sizeof (Tvl1Vec));
  plan->work.linear.residual = plan->work.half ? NULL : take_plane (arena, finest, sizeof (float));
  plan->changes = take_bytes (arena, count_checks (&plan->params) * sizeof *plan->changes);

  for (CuvTvl1Direction d = CUV_TVL1_FORWARD; d <= CUV_TVL1_BACKWARD; d++) {
    if (plan->params.warm_start && cuv_tvl1_direction_has (plan->params.direction, d))
      plan->last_flows[d] = field_like (frame, take_plane (arena, frame, sizeof (Tvl1Vec)));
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
  Arena arena = { 0 };

  *plan = (Tvl1Plan){ *params, tvl1_recipe (params->quality),
    cuv_device_info (cuv_stream_device (stream)) };
  plan->work.half = uses_half (plan);
  choose_levels (plan, width, height);
  lay_out (plan, &arena);

  CuvBlock *block = cuv_block_new (stream, CUV_BLOCK_DEVICE, arena.used, error);
  if (block)
    lay_out (plan, &(Arena){ block->data });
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
  float gain = 1;

  if (format->sample == CUV_SAMPLE_U16)
    gain = color->limited_range ? 1.f / 256 : 1.f / 257;
  if (format->sample == CUV_SAMPLE_F32) {
    gain = 255;
  } else if (color->limited_range) {
    gain *= 255.f / 219;
    a.offset = -16 * 255.f / 219;
  }

  for (int c = 0; c < a.n_channels; c++) {
    a.channels[c] = cuv_image_channel (frame, c);
    a.weights[c] = rgb ? gain * shares[c] : gain;
  }
  return (Tvl1Step){ TVL1_STEP_GRAY, a.out.width, a.out.height, .args.gray = a };
}

/* For two grids that cover the same picture. */
static Tvl1Map
map_between (Tvl1Image from, Tvl1Image to)
{
  Tvl1Vec scale = { (float) to.width / (float) from.width,
    (float) to.height / (float) from.height };

  return (Tvl1Map){ scale, { (scale.x - 1) / 2, (scale.y - 1) / 2 } };
}

static void
add_shrink (GArray *steps, Tvl1Image in, Tvl1Image out, Tvl1Map map, double radius)
{
  Tvl1Step step = { TVL1_STEP_SHRINK, out.width, out.height,
    .args.shrink = { in, out, map, (float) radius } };

  g_array_append_val (steps, step);
}

static void
add_levels (const Tvl1Plan *plan, int slot, GArray *steps)
{
  const Tvl1Image frame = plan->slots[slot].frame, *levels = plan->slots[slot].levels;
  const float ratio = (float) (1 / plan->params.scale_step);

  if (!same_size (levels[0], frame))
    add_shrink (steps, frame, levels[0], map_between (levels[0], frame), plan->params.downscale);

  for (int l = 1; l < plan->n_levels; l++) {
    /* OpenCV aligns the first pixels of two levels, and does not filter. */
    if (plan->recipe.like_opencv)
      add_shrink (steps, levels[l - 1], levels[l], (Tvl1Map){ { ratio, ratio } }, 1);
    else
      add_shrink (steps, levels[l - 1], levels[l], map_between (levels[l], levels[l - 1]),
          SHRINK_RADIUS (l) * ratio);
  }
}

/* The state of the planes after the steps so far. */
typedef struct {
  const Tvl1Plan *plan;
  const Tvl1Workspace *work;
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
  return field_like (level, s->plan->flows[s->flow.data == s->plan->flows[0]]);
}

/* A step that makes a flow the size of @level from the present one. */
static Tvl1Step
fetch_step (const Schedule *s, Tvl1Fetch fetch, Tvl1Image level)
{
  Tvl1Map map = map_between (level, image_of_size (s->flow.width, s->flow.height));

  return (Tvl1Step){ TVL1_STEP_WARP, level.width, level.height,
    .args.warp = { fetch, s->flow, fetch == TVL1_FETCH_COPY ? s->flow : other_flow (s, level), map,
        { 1 / map.scale.x, 1 / map.scale.y } } };
}

/* The first warp of a level, which starts from the coarser level's flow. */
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
  a->guess = plan->last_flows[direction];
  a->guess_map = map_between (level, plan->slots[0].frame);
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
      .dual_out = s->work->duals[s->dual.x == s->work->duals[0].x],
      .linear = s->work->linear,
      .half = s->work->half,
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

/* Always in single precision, so that both precisions match the same pictures. That fits the planes
 * of either: two passes keep only one dual variable, and @out is free until they are done. */
static void
add_texture (const Tvl1Plan *plan, Tvl1Image in, Tvl1Image out, GArray *steps)
{
  const Tvl1Dual dual = { plan->work.duals[0].x, plan->work.duals[1].x };
  const Tvl1Workspace work = { FALSE, { dual, dual }, { plan->work.linear.gradient, out.data } };
  Schedule s = { plan, &work, steps, field_like (in, plan->flows[0]) };
  Tvl1Step step = { TVL1_STEP_POSE_STRUCTURE, in.width, in.height,
    .args.texture = { in, out, s.flow, work.linear } };

  g_array_append_val (steps, step);
  add_passes (&s, &structure_params, in, plan->device->is_cuda ? 2 : 1, TRUE);
  step.kind = TVL1_STEP_TEXTURE;
  step.args.texture.structure = s.flow;
  g_array_append_val (steps, step);
}

void
tvl1_plan_pyramid (const Tvl1Plan *plan, int slot, GArray *steps)
{
  add_levels (plan, slot, steps);
  for (int l = 0; plan->recipe.texture && l < plan->n_levels; l++)
    add_texture (plan, plan->slots[slot].levels[l], plan->slots[slot].matched[l], steps);
}

Tvl1Step
tvl1_plan_flow (const Tvl1Plan *plan, int slot, CuvTvl1Direction direction, GArray *steps)
{
  const Tvl1Slot *to = &plan->slots[direction == CUV_TVL1_FORWARD ? slot : !slot];
  const Tvl1Slot *from = &plan->slots[direction == CUV_TVL1_FORWARD ? !slot : slot];
  const Tvl1Fetch filter = plan->recipe.like_opencv ? TVL1_FETCH_COPY : TVL1_FETCH_MEDIAN;
  Schedule s = { plan, &plan->work, steps };

  for (int l = plan->n_levels - 1; l >= 0; l--) {
    const Tvl1Image level = from->matched[l];

    s.dual = (Tvl1Dual){ NULL };
    for (int w = 0; w < plan->params.warps; w++) {
      add_warp (&s, w == 0 ? first_warp (&s, level, direction) : fetch_step (&s, filter, level),
          level, to->matched[l]);
      add_passes (
          &s, &plan->params, level, count_passes (plan, level), w == plan->params.warps - 1);
    }
    if (l >= plan->recipe.guided_from) {
      Tvl1Step step = fetch_step (&s, TVL1_FETCH_GUIDED_MEDIAN, level);

      step.args.warp.guide = from->levels[l];
      g_array_append_val (steps, step);
      s.flow = step.args.warp.out;
    }
  }
  return fetch_step (
      &s, same_size (from->levels[0], from->frame) ? filter : TVL1_FETCH_RESIZE, from->frame);
}
