/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Motion detection and stabilisation at 1080p: the operators alone, and elements behind real flow.
 */
#include "kernels/motion-detection/motion.h"

#include "benchmarks/bench.h"
#include "benchmarks/clip.h"
#include "kernels/stabilize/stabilize.h"

#define MOTION_TARGET_US 300
#define STABILIZE_TARGET_FPS 500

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
  g_autoptr (Clip) still = clip_new (0, 1), shaky = clip_new (12, 1);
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

  double flow_us = clip_time_line (still, "cudaflowtvl1 quality=fast");
  g_autofree char *remark = g_strdup_printf ("The flow takes %.0f us", flow_us);
  for (guint i = 0; i < G_N_ELEMENTS (lines); i++) {
    g_autofree char *line = g_strconcat ("cudaflowtvl1 quality=fast ! ", lines[i][1], NULL);

    motion_row (lines[i][0], clip_time_line (still, line) - flow_us, remark);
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
  g_autoptr (Clip) clip = clip_new (12, 1);
  const CuvImageDesc *desc = &clip->pictures[0]->image.desc;
  g_autoptr (CuvStabilize) stabilize = cuv_stabilize_new (bench_stream (), desc, 0, &error);
  Bench b = { clip, .stabilize = stabilize };
  g_autoptr (CuvBlock) block G_GNUC_UNUSED = picture_alloc_poisoned (bench_stream (), desc, &b.out);

  bench_check (error);
  double us = bench_time (enqueue_stabilize, &b);
  b.flow_offset = 2;
  bench_row ("Stabilisation, 1080p NV12", us, "us", BENCH_NO_TARGET,
      "%.0f us if the flow needs repair", bench_time (enqueue_stabilize, &b));

  double tripod = 1e6 / clip_time_line (clip, "cudaflowtvl1 ! cudastabilize tripod=true");
  bench_row ("cudaflowtvl1 ! cudastabilize tripod=true", tripod, "fps",
      bench_verdict (tripod >= STABILIZE_TARGET_FPS), "%s", "");

  for (guint i = 0; i < G_N_ELEMENTS (flows); i++) {
    g_autofree char *line = g_strconcat (flows[i], " ! cudastabilize", NULL);
    double fps = 1e6 / clip_time_line (clip, line);

    bench_row (line, fps, "fps", bench_verdict (fps >= STABILIZE_TARGET_FPS),
        "%.0f fps for the flow alone", 1e6 / clip_time_line (clip, flows[i]));
  }
}
