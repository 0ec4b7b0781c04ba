/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "benchmarks/clip.h"

#include "benchmarks/bench.h"
#include "tests/support/harness.h"

Stage
clip_stage (int index, double shake, int scale)
{
  double c = cos (2 * G_PI * index / LOOP), s = sin (2 * G_PI * index / LOOP);

  return (Stage){ 1920 * scale, 1080 * scale, shake * s, shake * (c * c - s * s) / 2,
    shake * c / 4000,
    .actors = { { 200 + 9 * c, 150 + 9 * s, 500, 400 }, { 1100 - 14 * s, 600 + 14 * c, 600, 300 },
        { 1400 + 5 * s, 120 + 5 * c, 120, 260 } } };
}

Clip *
clip_new (double shake, int scale)
{
  Clip *clip = g_new (Clip, 1);

  for (int i = 0; i < LOOP; i++) {
    Stage before = clip_stage (i - 1, shake, scale), now = clip_stage (i, shake, scale);

    clip->frames[i] = stage_upload (
        bench_stream (), stage_render (&now, CUV_FORMAT_NV12), stage_flow (&before, &now));
    clip->pictures[i] = picture_download (bench_stream (), &clip->frames[i]->frame.image);
  }
  return clip;
}

void
clip_free (Clip *clip)
{
  for (int i = 0; i < LOOP; i++) {
    picture_free (clip->pictures[i]);
    stage_frame_free (clip->frames[i]);
  }
  g_free (clip);
}

double
clip_time_line (const Clip *clip, const char *line)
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
