/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The TV-L1 operator: whole calls, with the pyramid and the warps, on frames in device memory. */
#include "benchmarks/tvl1.h"

#include <gst/app/gstappsink.h>
#include <math.h>

#include "common/memory/queue.h"
#include "tests/support/harness.h"

#define CLIP_FRAMES 48

typedef struct {
  CuvTvl1 *tvl1;
  CuvImage frames[CLIP_FRAMES];
  CuvTvl1Output out;
  int count;
} Call;

static void
enqueue_call (gpointer data, int index)
{
  Call *call = data;

  cuv_tvl1_run (call->tvl1, &call->frames[index % call->count], &call->out, &call->out);
}

static CuvTvl1 *
new_operator (const CuvTvl1Params *params, const CuvImageDesc *desc)
{
  g_autoptr (GError) error = NULL;
  CuvTvl1 *tvl1 = cuv_tvl1_new (bench_stream (), params, desc, &error);

  bench_check (error);
  return tvl1;
}

static double
time_pictures (const CuvTvl1Params *params, Picture *const *pictures, int count)
{
  const CuvImageDesc *desc = &pictures[0]->image.desc;
  const CuvImageDesc flow = cuv_image_desc (CUV_FORMAT_FLOW, desc->width, desc->height);
  const CuvImageDesc gray = cuv_image_desc (CUV_FORMAT_GRAY32F, desc->width, desc->height);
  g_autoptr (GPtrArray) blocks = g_ptr_array_new_with_free_func ((GDestroyNotify) cuv_block_free);
  g_autoptr (CuvTvl1) tvl1 = new_operator (params, desc);
  Call call = { tvl1, .count = count };

  for (int i = 0; i < count; i++)
    g_ptr_array_add (blocks, picture_upload (bench_stream (), pictures[i], &call.frames[i]));
  g_ptr_array_add (blocks, picture_alloc_poisoned (bench_stream (), &flow, &call.out.flow));
  g_ptr_array_add (blocks, picture_alloc_poisoned (bench_stream (), &gray, &call.out.confidence));
  return bench_time (enqueue_call, &call) / 1000;
}

/* Borrowed, until another description is asked for. Large pictures take a while to make. */
static Picture *const *
pair_of (const CuvImageDesc *desc)
{
  static Picture *pair[2];

  for (int i = 0; i < 2; i++) {
    if (pair[i] && !cuv_image_desc_equal (&pair[i]->image.desc, desc))
      g_clear_pointer (&pair[i], picture_free);
    if (!pair[i])
      pair[i] = bench_picture (desc, i);
  }
  return pair;
}

double
tvl1_time (const CuvTvl1Params *params, const CuvImageDesc *desc)
{
  return time_pictures (params, pair_of (desc), 2);
}

/* With the flows that the element keeps in its pool. */
static double
bytes_per_pixel (const CuvTvl1Params *params, const CuvImageDesc *desc)
{
  CuvDevice *device = cuv_stream_device (bench_stream ());
  const gsize before = cuv_device_allocated (device, CUV_BLOCK_DEVICE);
  g_autoptr (CuvTvl1) tvl1 G_GNUC_UNUSED = new_operator (params, desc);
  gsize flows = CUV_POOL_BUFFERS * cuv_frame_info_flow (desc->width, desc->height).layout.size;

  if (params->confidence)
    flows += CUV_POOL_BUFFERS * cuv_frame_info_confidence (desc->width, desc->height).layout.size;
  return (double) (cuv_device_allocated (device, CUV_BLOCK_DEVICE) - before + flows) / desc->width /
      desc->height;
}

/* @target is in milliseconds, or 0 for none. Returns the time. */
static double
report (const char *setting, const CuvTvl1Params *params, const CuvImageDesc *desc, double target)
{
  g_autofree char *name = g_strdup_printf ("TV-L1 %dx%d, %s", desc->width, desc->height, setting);
  g_autofree char *goal = target > 0 ? g_strdup_printf ("; target %g", target) : g_strdup ("");
  const double ms = tvl1_time (params, desc), bytes = bytes_per_pixel (params, desc);

  bench_row (name, ms, "ms", target > 0 ? bench_verdict (ms <= target) : BENCH_NO_TARGET,
      "%.2f ns and %.0f bytes a pixel%s", 1e6 * ms / desc->width / desc->height, bytes, goal);
  return ms;
}

static void
report_peers (const CuvTvl1Params *params, const CuvImageDesc *desc, double ours)
{
  Picture *const *pair = pair_of (desc);
  const double plain = tvl1_time_plain (params, desc->width, desc->height);
  const double opencv = tvl1_time_opencv (params, pair[0], pair[1]);

  bench_row ("  two plain kernels an iteration, iterations only", plain, "ms", BENCH_NO_TARGET,
      "%.1f times ours", plain / ours);
  if (!isnan (opencv))
    bench_row (
        "  OpenCV's CUDA module", opencv, "ms", BENCH_NO_TARGET, "%.1f times ours", opencv / ours);
}

static void
report_cpu_peer (const CuvImageDesc *desc, double ours)
{
  Picture *const *pair = pair_of (desc);
  const double opencv = tvl1_time_opencv (NULL, pair[0], pair[1]);

  if (!isnan (opencv))
    bench_row ("  OpenCV's DualTVL1OpticalFlow at its defaults", opencv, "ms", BENCH_NO_TARGET,
        "%.1f times ours; target 3", opencv / ours);
}

/* Large, jerky motion scatters the reads of the warps. */
static void
report_clip (void)
{
  g_autofree char *path =
      g_build_filename (g_getenv ("CUV_TEST_DATA") ?: "", "video/cockatoo_yuv420.mp4", NULL);
  g_autoptr (GPtrArray) pictures = g_ptr_array_new_with_free_func ((GDestroyNotify) picture_free);
  const CuvTvl1Params params = cuv_tvl1_params (CUV_TVL1_QUALITY_BALANCED);

  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    return;

  g_autofree char *line =
      g_strdup_printf ("filesrc location=\"%s\" ! decodebin ! videoconvert ! "
                       "videoscale ! video/x-raw,format=NV12,width=1920,"
                       "height=1080 ! appsink name=sink sync=false max-buffers=2",
          path);
  g_autoptr (GstElement) pipeline = gst_object_ref_sink (gst_parse_launch (line, NULL));
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  while (pictures->len < CLIP_FRAMES) {
    g_autoptr (GstSample) sample =
        gst_app_sink_try_pull_sample (GST_APP_SINK (sink), 10 * GST_SECOND);
    CuvFrameInfo info;

    if (!sample || !cuv_frame_info_from_caps (&info, gst_sample_get_caps (sample), NULL))
      break;
    g_ptr_array_add (pictures, harness_picture (gst_sample_get_buffer (sample), &info));
  }
  gst_element_set_state (pipeline, GST_STATE_NULL);

  if (pictures->len < CLIP_FRAMES) {
    g_printerr ("Cannot decode %s. Install gst-libav to time it\n", path);
    return;
  }

  double ms = time_pictures (&params, (Picture **) pictures->pdata, CLIP_FRAMES);
  bench_row ("TV-L1 1920x1080, balanced, cockatoo clip", ms, "ms", bench_verdict (ms <= 1.4),
      "target 1.4");
}

void
bench_tvl1 (void)
{
  static const struct {
    int width, height;
    double single, half, qualities[4]; /* targets */
  } sizes[] = {
    { 640, 480, 1.5, 0, { 0, 0.8 } },
    { 1920, 1080, 5.5, 2.6, { 0.5, 1.4, 5.5 } },
    { 3840, 2160, 21 },
    { 7680, 4320 },
  };
  const CuvTvl1Params single = flow_fixed_work (CUV_TVL1_PRECISION_SINGLE);
  const CuvTvl1Params half = flow_fixed_work (CUV_TVL1_PRECISION_HALF);

  for (guint i = 0; i < (bench_is_cuda () ? G_N_ELEMENTS (sizes) : 1); i++) {
    CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY8, sizes[i].width, sizes[i].height);
    double ms = report ("fixed work, single", &single, &desc, sizes[i].single);

    if (bench_is_cuda ()) {
      report_peers (&single, &desc, ms);
      report ("fixed work, half", &half, &desc, sizes[i].half);
    }
    for (guint q = 0; q < G_N_ELEMENTS (tvl1_quality_names); q++) {
      CuvTvl1Params params = cuv_tvl1_params (q);

      ms = report (tvl1_quality_names[q], &params, &desc, sizes[i].qualities[q]);
      if (!bench_is_cuda () && q == CUV_TVL1_QUALITY_BALANCED)
        report_cpu_peer (&desc, ms);
    }
  }

  if (bench_is_cuda ()) {
    const CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_GRAY8, 1920, 1080);
    CuvTvl1Params params = cuv_tvl1_params (CUV_TVL1_QUALITY_BALANCED);

    params.confidence = TRUE;
    report ("balanced, with confidence", &params, &desc, 0);
    report_clip ();
    bench_copy ();
  }
}
