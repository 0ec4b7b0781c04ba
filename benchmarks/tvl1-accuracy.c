/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The accuracy table: endpoint errors against the true flows in $CUV_TEST_DATA. */
#include "benchmarks/tvl1.h"

/* Pairs, of which the first @counted make the mean. */
typedef struct {
  const char *title, *folder;
  const char *const *names;
  int count, counted;
  double targets[G_N_ELEMENTS (tvl1_quality_names)];
} Set;

static const Set small = { "error", "flow", flow_scene_names, FLOW_N_SCENES, FLOW_N_MIDDLEBURY,
  { 0.29, 0.215, 0.19 } };
static const Set large = { "error on large motion", "flow-large", flow_large_names, FLOW_N_LARGE,
  FLOW_N_LARGE, { 9, 5.5, 4.2 } };

/* NULL if a pair is missing. */
static GPtrArray *
load (const char *data, const Set *set)
{
  g_autoptr (GPtrArray) scenes = g_ptr_array_new_with_free_func ((GDestroyNotify) flow_scene_free);

  for (int i = 0; i < set->count; i++) {
    g_autofree char *folder = g_build_filename (data, set->folder, set->names[i], NULL);

    if (!g_file_test (folder, G_FILE_TEST_IS_DIR)) {
      g_printerr ("No accuracy table: $CUV_TEST_DATA has no %s/%s\n", set->folder, set->names[i]);
      return NULL;
    }
    g_ptr_array_add (scenes, flow_scene_load (folder));
  }
  return g_steal_pointer (&scenes);
}

/* @target is for the mean, or 0 for none. Returns the mean. */
static double
report (const Set *set, const char *setting, const CuvTvl1Params *params, FlowScene *const *scenes,
    double target)
{
  g_autofree char *name = g_strdup_printf ("TV-L1 %s, %s", set->title, setting);
  g_autoptr (GString) details = g_string_new (NULL);
  double mean = 0;

  for (int i = 0; i < set->count; i++) {
    const double error = flow_scene_error (bench_stream (), params, scenes[i]);

    if (i < set->counted)
      mean += error / set->counted;
    if (i > 0)
      g_string_append (details, i == set->counted ? "; " : ", ");
    g_string_append_printf (details, "%s %.3f", set->names[i], error);
  }
  if (target > 0)
    g_string_append_printf (details, "; target %.3g", target);
  bench_row (name, mean, "px", target > 0 ? bench_verdict (mean <= target) : BENCH_NO_TARGET, "%s",
      details->str);
  return mean;
}

static void
report_qualities (const Set *set, FlowScene *const *scenes)
{
  for (guint q = 0; q < G_N_ELEMENTS (set->targets); q++) {
    const CuvTvl1Params params = cuv_tvl1_params (q);

    report (set, tvl1_quality_names[q], &params, scenes, set->targets[q]);
  }
}

static void
report_fixed_work (const char *data, FlowScene *const *scenes)
{
  const CuvTvl1Params single = flow_fixed_work (CUV_TVL1_PRECISION_SINGLE);
  const CuvTvl1Params half = flow_fixed_work (CUV_TVL1_PRECISION_HALF);
  g_autofree char *path = g_build_filename (data, "opencv-cuda/RubberWhale-fixed-work.flo", NULL);
  const double mean = report (&small, "fixed work, single", &single, scenes, 0);

  if (bench_is_cuda ())
    report (&small, "fixed work, half", &half, scenes, mean + 0.01);
  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    return;

  g_autoptr (Picture) theirs = flow_load (path);
  const FlowScene scene = { { scenes[0]->frames[0], scenes[0]->frames[1] }, theirs };
  const double distance = flow_scene_error (bench_stream (), &single, &scene);
  bench_row ("TV-L1 distance from OpenCV's CUDA flow, fixed work", distance, "px",
      bench_verdict (distance <= 0.06), "RubberWhale; target 0.06");
}

static void
report_gain_step (FlowScene *const *scenes)
{
  for (int i = 0; i < small.count; i++)
    flow_expose (scenes[i]->frames[1], 1.2);
  for (CuvTvl1Quality q = CUV_TVL1_QUALITY_FAST; q <= CUV_TVL1_QUALITY_OPENCV; q++) {
    g_autofree char *setting = g_strconcat (tvl1_quality_names[q], ", 20% gain step", NULL);
    CuvTvl1Params params = cuv_tvl1_params (q);

    report (&small, setting, &params, scenes, 0);
  }
}

static void
report_confidence (CuvTvl1Quality quality, FlowScene *const *scenes)
{
  g_autofree char *name = g_strconcat ("TV-L1 confidence, ", tvl1_quality_names[quality], NULL);
  const CuvTvl1Params params = cuv_tvl1_params (quality);
  double all = 0, confident = 0;

  for (int i = 0; i < large.count; i++) {
    g_autoptr (Picture) confidence = NULL;
    g_autoptr (Picture) flow = flow_rated (bench_stream (), &params, scenes[i], &confidence);

    all += flow_error (flow, scenes[i]->truth) / large.count;
    confident += flow_confident_error (flow, confidence, scenes[i]->truth) / large.count;
  }
  bench_row (name, 100 * (1 - confident / all), "%", bench_verdict (confident <= 0.6 * all),
      "less error on large motion without the least confident tenth, %.3f px; target 40",
      confident);
}

/* The pairs of one @kind that tvl1-pairs.py has made in @folder, if there are any. */
static void
report_generated (const char *folder, const char *kind)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  double sums[G_N_ELEMENTS (tvl1_quality_names)] = { 0 };
  int count = 0;

  for (const char *name; dir && (name = g_dir_read_name (dir));) {
    if (!g_str_has_prefix (name, kind))
      continue;

    g_autofree char *path = g_build_filename (folder, name, NULL);
    g_autoptr (FlowScene) scene = flow_scene_load (path);
    for (guint q = 0; q < G_N_ELEMENTS (sums); q++) {
      const CuvTvl1Params params = cuv_tvl1_params (q);

      sums[q] += flow_scene_error (bench_stream (), &params, scene);
    }
    count++;
  }
  for (guint q = 0; count > 0 && q < G_N_ELEMENTS (sums); q++) {
    g_autofree char *name =
        g_strdup_printf ("TV-L1 error on generated %s, %s", kind, tvl1_quality_names[q]);

    bench_row (name, sums[q] / count, "px", BENCH_NO_TARGET, "%d pairs", count);
  }
}

void
bench_tvl1_accuracy (void)
{
  static const char *const kinds[] = { "small", "objects", "action", "driving", "pattern" };
  const char *data = g_getenv ("CUV_TEST_DATA") ?: "";
  g_autofree char *generated = g_build_filename (data, "flow-generated", NULL);
  g_autoptr (GPtrArray) small_scenes = load (data, &small), large_scenes = load (data, &large);

  if (small_scenes) {
    FlowScene *const *scenes = (FlowScene **) small_scenes->pdata;

    report_fixed_work (data, scenes);
    report_qualities (&small, scenes);
    report_gain_step (scenes);
  }
  if (large_scenes) {
    FlowScene *const *scenes = (FlowScene **) large_scenes->pdata;

    report_qualities (&large, scenes);
    for (CuvTvl1Quality q = CUV_TVL1_QUALITY_FAST; q <= CUV_TVL1_QUALITY_ACCURATE; q++)
      report_confidence (q, scenes);
  }
  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++)
    report_generated (generated, kinds[i]);
}
