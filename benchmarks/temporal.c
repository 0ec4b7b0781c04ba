/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Interpolation and denoising of NV12: the operators alone, and elements behind real flow. */
#include "benchmarks/bench.h"
#include "benchmarks/clip.h"
#include "kernels/denoise/denoise.h"
#include "kernels/interpolate/interpolate.h"

#define TARGET_US 150
#define TARGET_TIMES_REAL_TIME 5
#define SHAKE 12

typedef struct {
  const Clip *clip;
  StageFrame *backward[LOOP]; /* for their flows */
  CuvInterpolate *interpolate;
  CuvDenoise *denoise;
  CuvImage out;
} Bench;

static void
enqueue_interpolate (gpointer data, int index)
{
  const Bench *b = data;
  const StageFrame *earlier = b->clip->frames[index % LOOP];
  const StageFrame *later = b->clip->frames[(index + 1) % LOOP];
  const CuvInterpolatePair pair = { { earlier->frame.image, later->frame.image },
    { later->flow, b->backward[index % LOOP]->flow } };

  cuv_interpolate_prepare (b->interpolate, &pair);
  cuv_interpolate_run (b->interpolate, &pair, 0.5f, &b->out);
}

static double
times_real_time (const Clip *clip, const char *quality)
{
  g_autofree char *line =
      g_strdup_printf ("cudaflowtvl1 direction=both quality=%s ! cudainterpolate ! "
                       "video/x-raw(memory:CUDAMemory),framerate=60/1",
          quality);

  return 1e6 / 30 / clip_time_line (clip, line);
}

void
bench_interpolate (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (Clip) clip = clip_new (SHAKE, 1), large = clip_new (SHAKE, 2);
  const CuvImageDesc *desc = &clip->pictures[0]->image.desc;
  g_autoptr (CuvInterpolate) interpolate = cuv_interpolate_new (bench_stream (), desc, &error);
  Bench b = { clip, .interpolate = interpolate };
  g_autoptr (CuvBlock) block G_GNUC_UNUSED = picture_alloc_poisoned (bench_stream (), desc, &b.out);

  bench_check (error);
  for (int i = 0; i < LOOP; i++) {
    const Stage earlier = clip_stage (i, SHAKE, 1), later = clip_stage (i + 1, SHAKE, 1);

    b.backward[i] =
        stage_upload (bench_stream (), picture_new (desc), stage_flow (&later, &earlier));
  }

  const double us = bench_time (enqueue_interpolate, &b);
  bench_row ("Interpolation, 1080p NV12", us, "us", bench_verdict (us <= TARGET_US), "%s",
      "One new frame for each pair");
  for (int i = 0; i < LOOP; i++)
    stage_frame_free (b.backward[i]);

  const double times = times_real_time (large, "balanced");
  bench_row ("  4K from 30 to 60, with the flow", times, "x real time",
      bench_verdict (times >= TARGET_TIMES_REAL_TIME), "%.1f with quality=fast",
      times_real_time (large, "fast"));
}

static void
enqueue_denoise (gpointer data, int index)
{
  const Bench *b = data;

  cuv_denoise_run (b->denoise, CUV_DENOISE_AUTO, &b->clip->frames[index % LOOP]->frame, &b->out);
}

void
bench_denoise (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (Clip) clip = clip_new (SHAKE, 1);
  const CuvImageDesc *desc = &clip->pictures[0]->image.desc;
  g_autoptr (CuvDenoise) denoise = cuv_denoise_new (bench_stream (), desc, &error);
  Bench b = { clip, .denoise = denoise };
  g_autoptr (CuvBlock) block G_GNUC_UNUSED = picture_alloc_poisoned (bench_stream (), desc, &b.out);

  bench_check (error);

  const double us = bench_time (enqueue_denoise, &b);
  bench_row ("Denoising, 1080p NV12", us, "us", bench_verdict (us <= TARGET_US), "%s",
      "With the noise measured");
}
