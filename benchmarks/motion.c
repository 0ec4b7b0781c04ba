/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Motion detection and stabilisation at 1080p: the operators alone, and elements behind real flow.
 */
#include "kernels/motion-detection/motion.h"

#include "benchmarks/bench.h"
#include "kernels/stabilize/stabilize.h"
#include "tests/support/harness.h"
#include "tests/support/stage.h"

#define WIDTH 1920
#define HEIGHT 1080

/* The clip is a loop of this many frames, whose flows do not fit in an H100's cache. */
#define LOOP 6

#define MOTION_TARGET_US 300
#define STABILIZE_TARGET_FPS 500

typedef struct {
  Picture *pictures[LOOP];
  StageFrame *frames[LOOP];
} Clip;

/* Three objects go round in circles, before a wall that shakes by up to @shake pixels. */
static Stage
stage_at (int index, double shake)
{
  double c = cos (2 * G_PI * index / LOOP), s = sin (2 * G_PI * index / LOOP);

  return (Stage){ WIDTH, HEIGHT, shake * s, shake * (c * c - s * s) / 2, shake * c / 4000,
    .actors = { { 200 + 9 * c, 150 + 9 * s, 500, 400 }, { 1100 - 14 * s, 600 + 14 * c, 600, 300 },
        { 1400 + 5 * s, 120 + 5 * c, 120, 260 } } };
}

static Clip *
clip_new (double shake)
{
  Clip *clip = g_new (Clip, 1);

  for (int i = 0; i < LOOP; i++) {
    Stage before = stage_at (i - 1, shake), now = stage_at (i, shake);

    clip->frames[i] = stage_upload (
        bench_stream (), stage_render (&now, CUV_FORMAT_NV12), stage_flow (&before, &now));
    clip->pictures[i] = picture_download (bench_stream (), &clip->frames[i]->frame.image);
  }
  return clip;
}

static void
clip_free (Clip *clip)
{
  for (int i = 0; i < LOOP; i++) {
    picture_free (clip->pictures[i]);
    stage_frame_free (clip->frames[i]);
  }
  g_free (clip);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Clip, clip_free)

/* Microseconds a frame by the wall clock, once warm and up to the end of the stream. Unless @line
 * uploads them, the frames are on the device already. */
static double
time_line (const Clip *clip, const char *line)
{
  const int warm_up = bench_is_cuda () ? 70 : 2, count = bench_is_cuda () ? 200 : 2;
  g_autoptr (GstHarness) source =
      harness_new (g_str_has_prefix (line, "cuvupload") ? "identity" : "cuvupload");
  g_autoptr (GstHarness) h = harness_new ("%s ! fakesink sync=false async=false", line);
  GstBuffer *buffers[LOOP];
  gint64 start = 0;

  for (int i = 0; i < LOOP; i++) {
    harness_push (source, clip->pictures[i]);
    buffers[i] = gst_harness_pull (source);
  }
  gst_harness_set_src_caps (h, gst_pad_get_current_caps (source->sinkpad));

  for (int i = 0; i < warm_up + count; i++) {
    if (i == warm_up)
      start = g_get_monotonic_time ();
    if (gst_harness_push (h, gst_buffer_ref (buffers[i % LOOP])) != GST_FLOW_OK)
      g_error ("%s failed: %s", line, harness_pop_message (h, GST_MESSAGE_ERROR));
  }
  gst_harness_push_event (h, gst_event_new_eos ());
  gst_message_unref (gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (h->element), GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR));

  double us = (double) (g_get_monotonic_time () - start) / count;
  for (int i = 0; i < LOOP; i++)
    gst_buffer_unref (buffers[i]);
  return us;
}

typedef struct {
  const Clip *clip;
  CuvMotion *motion;
  CuvMotionParams params;
  CuvStabilize *stabilize;
  CuvImage out;
  int flow_offset; /* not 0 for the flow of another frame, which has to be repaired */
} Bench;

static CuvFlowFrame
frame_at (const Bench *b, int index)
{
  return (CuvFlowFrame){ b->clip->frames[index % LOOP]->frame.image,
    &b->clip->frames[(index + b->flow_offset) % LOOP]->flow };
}

static void
enqueue_motion (gpointer data, int index)
{
  const Bench *b = data;
  CuvFlowFrame frame = frame_at (b, index);

  cuv_motion_run (b->motion, &b->params, &frame);
}

static void
motion_row (const char *name, double us, const char *remark)
{
  bench_row (name, us, "us", bench_verdict (us <= MOTION_TARGET_US), "%s", remark);
}

void
bench_motion (void)
{
  static const char *const lines[][2] = {
    { "cudamotiondetect, added to fast flow", "cudamotiondetect" },
    { "  after a queue", "queue max-size-buffers=2 ! cudamotiondetect" },
    { "  after a queue, subtract-camera, draw",
        "queue max-size-buffers=2 ! cudamotiondetect subtract-camera=true draw=true" },
  };
  g_autoptr (GError) error = NULL;
  g_autoptr (Clip) still = clip_new (0), shaky = clip_new (12);
  g_autoptr (CuvMotion) motion =
      cuv_motion_new (bench_stream (), &still->pictures[0]->image.desc, &error);
  Bench b = { still, motion, CUV_MOTION_DEFAULTS };

  bench_check (error);
  motion_row ("Motion detection, 1080p NV12, three objects", bench_time (enqueue_motion, &b), "");
  b.clip = shaky;
  motion_row ("  everything moves", bench_time (enqueue_motion, &b), "");
  b.params.subtract_camera = TRUE;
  motion_row ("  the camera's motion subtracted", bench_time (enqueue_motion, &b), "");
  b.flow_offset = 2;
  motion_row ("  and wrong flow repaired", bench_time (enqueue_motion, &b), "");

  double flow_us = time_line (still, "cudaflowtvl1 quality=fast");
  g_autofree char *remark = g_strdup_printf ("The flow takes %.0f us", flow_us);
  for (guint i = 0; i < G_N_ELEMENTS (lines); i++) {
    g_autofree char *line = g_strconcat ("cudaflowtvl1 quality=fast ! ", lines[i][1], NULL);

    motion_row (lines[i][0], time_line (still, line) - flow_us, remark);
  }
}

static void
enqueue_stabilize (gpointer data, int index)
{
  const Bench *b = data;
  CuvFlowFrame frame = frame_at (b, index);

  cuv_stabilize_push (b->stabilize, &frame);
  cuv_stabilize_pop (b->stabilize, &CUV_STABILIZE_DEFAULTS, &b->out);
}

void
bench_stabilize (void)
{
  static const char *const flows[] = { "cudaflowtvl1 quality=fast", "cudaflowtvl1",
    "cudaflowtvl1 downscale=2", "cuvupload ! cudaflowtvl1" };
  g_autoptr (GError) error = NULL;
  g_autoptr (Clip) clip = clip_new (12);
  const CuvImageDesc *desc = &clip->pictures[0]->image.desc;
  g_autoptr (CuvStabilize) stabilize = cuv_stabilize_new (bench_stream (), desc, 0, &error);
  Bench b = { clip, .stabilize = stabilize };
  g_autoptr (CuvBlock) block G_GNUC_UNUSED = picture_alloc_poisoned (bench_stream (), desc, &b.out);

  bench_check (error);
  double us = bench_time (enqueue_stabilize, &b);
  b.flow_offset = 2;
  bench_row ("Stabilisation, 1080p NV12", us, "us", BENCH_NO_TARGET,
      "%.0f us if the flow needs repair", bench_time (enqueue_stabilize, &b));

  for (guint i = 0; i < G_N_ELEMENTS (flows); i++) {
    g_autofree char *line = g_strconcat (flows[i], " ! cudastabilize", NULL);
    double fps = 1e6 / time_line (clip, line);

    bench_row (line, fps, "fps", bench_verdict (fps >= STABILIZE_TARGET_FPS),
        "%.0f fps for the flow alone", 1e6 / time_line (clip, flows[i]));
  }
}
