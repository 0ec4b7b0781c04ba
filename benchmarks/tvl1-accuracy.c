/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The accuracy table: endpoint errors against the true flows in $CUV_TEST_DATA. */
#include "benchmarks/tvl1.h"

/* @target is for the mean over the Middlebury pairs, or 0 for none. Returns that mean. */
static double
report (const char *setting, const CuvTvl1Params *params, FlowScene *const *scenes, double target)
{
  g_autofree char *name = g_strconcat ("TV-L1 error, ", setting, NULL);
  g_autoptr (GString) details = g_string_new (NULL);
  double mean = 0;

  for (int i = 0; i < FLOW_N_SCENES; i++) {
    double error = flow_scene_error (bench_stream (), params, scenes[i]);

    if (i < FLOW_N_MIDDLEBURY)
      mean += error / FLOW_N_MIDDLEBURY;
    g_string_append_printf (details, "%s%s %.3f",
        i == 0                       ? ""
            : i == FLOW_N_MIDDLEBURY ? "; "
                                     : ", ",
        flow_scene_names[i], error);
  }
  if (target > 0)
    g_string_append_printf (details, "; target %.3g", target);
  bench_row (name, mean, "px", target > 0 ? bench_verdict (mean <= target) : BENCH_NO_TARGET, "%s",
      details->str);
  return mean;
}

static void
report_fixed_work (const char *data, FlowScene *const *scenes)
{
  const CuvTvl1Params single = flow_fixed_work (CUV_TVL1_PRECISION_SINGLE);
  const CuvTvl1Params half = flow_fixed_work (CUV_TVL1_PRECISION_HALF);
  g_autofree char *path = g_build_filename (data, "opencv-cuda/RubberWhale-fixed-work.flo", NULL);
  const double mean = report ("fixed work, single", &single, scenes, 0);

  if (bench_is_cuda ())
    report ("fixed work, half", &half, scenes, mean + 0.01);
  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    return;

  g_autoptr (Picture) theirs = flow_load (path);
  const FlowScene scene = { { scenes[0]->frames[0], scenes[0]->frames[1] }, theirs };
  const double distance = flow_scene_error (bench_stream (), &single, &scene);
  bench_row ("TV-L1 distance from OpenCV's CUDA flow, fixed work", distance, "px",
      bench_verdict (distance <= 0.06), "RubberWhale; target 0.06");
}

void
bench_tvl1_accuracy (void)
{
  static const double targets[G_N_ELEMENTS (tvl1_quality_names)] = { 0.35, 0.25, 0.2 };
  const char *data = g_getenv ("CUV_TEST_DATA") ?: "";
  g_autoptr (GPtrArray) owner = g_ptr_array_new_with_free_func ((GDestroyNotify) flow_scene_free);

  for (int i = 0; i < FLOW_N_SCENES; i++) {
    g_autofree char *folder = g_build_filename (data, "flow", flow_scene_names[i], NULL);

    if (!g_file_test (folder, G_FILE_TEST_IS_DIR)) {
      g_printerr ("No accuracy table: $CUV_TEST_DATA has no flow/%s\n", flow_scene_names[i]);
      return;
    }
    g_ptr_array_add (owner, flow_scene_load (folder));
  }

  FlowScene *const *scenes = (FlowScene **) owner->pdata;
  report_fixed_work (data, scenes);
  for (guint q = 0; q < G_N_ELEMENTS (targets); q++) {
    CuvTvl1Params params = cuv_tvl1_params (q);

    report (tvl1_quality_names[q], &params, scenes, targets[q]);
  }

  for (int i = 0; i < FLOW_N_SCENES; i++)
    flow_expose (scenes[i]->frames[1], 1.2);
  for (CuvTvl1Quality q = CUV_TVL1_QUALITY_FAST; q <= CUV_TVL1_QUALITY_OPENCV; q++) {
    g_autofree char *setting = g_strconcat (tvl1_quality_names[q], ", 20% gain step", NULL);
    CuvTvl1Params params = cuv_tvl1_params (q);

    report (setting, &params, scenes, 0);
  }
}
