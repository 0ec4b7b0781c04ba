/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Results must not depend on how fast each stream runs. */
#include "common/cuv/cuv-filter.h"
#include "common/device/kernel.h"
#include "common/memory/allocator.h"
#include "tests/support/pipeline.h"

/* Four branches read the same frames and flow, so that memory has several readers before reuse. */
#define LINE \
  MOVING_SOURCE \
  " num-buffers=16 ! video/x-raw,format=NV12,width=40,height=30 ! cuvupload ! " \
  "cudadilate name=first ! cudaflowtvl1 quality=fast ! tee name=t " \
  "t. ! cudaflowview mode=overlay ! cuvdownload ! fakesink name=a async=false " \
  "t. ! queue ! cudadenoise ! cudawarp mode=flow ! cudaerode ! fakesink name=b async=false " \
  "t. ! queue ! cudawarp angle=5 ! cuvconvert ! video/x-raw(memory:CUDAMemory),format=RGB ! " \
  "fakesink name=c async=false " \
  "t. ! queue ! cudamotiondetect draw=true threshold=0.5 min-area=4 ! " \
  "cudastabilize lookahead=2 ! fakesink name=d async=false"

/* Filling this much takes a GPU about a tenth of a millisecond, and the stand-in longer. */
#define BALLAST_BYTES ((gsize) (test_is_emulated () ? 1 : 256) << 20)
#define MAX_STEPS 40

/* ThreadSanitizer reports the race that the second test makes. */
#ifdef __SANITIZE_THREAD__
#define IS_UNDER_TSAN TRUE
#else
#define IS_UNDER_TSAN FALSE
#endif

static CuvBlock *ballast;

static void
nap (const void *steps, int first, int end)
{
  g_usleep (100 * (gulong) * (const int *) steps);
}

static void
delay (CuvStream *stream, int steps)
{
  if (!cuv_device_info (test_device ())->is_cuda) {
    cuv_stream_run_rows (stream, nap, 1, &steps, sizeof steps);
    return;
  }
  while (steps-- > 0)
    cuv_stream_fill (stream, ballast->data, 0, ballast->size);
}

/* Each element has its own generator, and with it its own typical speed. */
typedef struct {
  GRand *rand;
  int most;
} Pace;

static GstPadProbeReturn
delay_frame (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Pace *pace = data;

  delay (cuv_filter_get_stream (CUV_FILTER (GST_PAD_PARENT (pad))),
      g_rand_int_range (pace->rand, 0, pace->most));
  return GST_PAD_PROBE_OK;
}

static void
pace_free (gpointer pace)
{
  g_rand_free (((Pace *) pace)->rand);
  g_free (pace);
}

static void
add_delay (GstElement *element, guint32 seed, int most)
{
  Pace *pace = g_new (Pace, 1);

  *pace = (Pace){ g_rand_new_with_seed (seed), most };
  gst_pad_add_probe (GST_BASE_TRANSFORM_SINK_PAD (element), GST_PAD_PROBE_TYPE_BUFFER, delay_frame,
      pace, pace_free);
}

static char *
play (GstElement *pipeline)
{
  GPtrArray *kept[] = { pipeline_keep (pipeline, "a"), pipeline_keep (pipeline, "b"),
    pipeline_keep (pipeline, "c"), pipeline_keep (pipeline, "d") };

  pipeline_play (pipeline);
  g_autofree char *a = samples_describe (kept[0]), *b = samples_describe (kept[1]),
                  *c = samples_describe (kept[2]), *d = samples_describe (kept[3]);
  return g_strconcat (a, b, c, d, NULL);
}

static const char *
undelayed (void)
{
  static char *output;

  if (!output) {
    g_autoptr (GstElement) pipeline = pipeline_new (LINE);

    output = play (pipeline);
  }
  return output;
}

static void
test_delays_change_nothing (void)
{
  for (guint32 seed = 0; seed < (test_is_emulated () ? 2 : 8); seed++) {
    g_autoptr (GstElement) pipeline = pipeline_new (LINE);
    g_autoptr (GRand) rand = g_rand_new_with_seed (seed);

    for (GList *l = GST_BIN_CHILDREN (pipeline); l; l = l->next) {
      if (G_TYPE_CHECK_INSTANCE_TYPE (l->data, g_type_from_name ("CuvFilter")) &&
          g_rand_boolean (rand))
        add_delay (l->data, g_rand_int (rand), MAX_STEPS);
    }

    g_autofree char *output = play (pipeline);
    g_assert_cmpstr (output, ==, undelayed ());
  }
}

static GstPadProbeReturn
forget_the_write (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  cuv_memory_end (gst_buffer_peek_memory (info->data, 0), CUV_ACCESS_WRITE, NULL);
  return GST_PAD_PROBE_OK;
}

static char *
play_without_a_wait (void)
{
  g_autoptr (GstElement) pipeline = pipeline_new (LINE);
  GstElement *first = pipeline_child (pipeline, "first");

  add_delay (first, 0, 10 * MAX_STEPS);
  gst_pad_add_probe (
      GST_BASE_TRANSFORM_SRC_PAD (first), GST_PAD_PROBE_TYPE_BUFFER, forget_the_write, NULL, NULL);

  return play (pipeline);
}

/* On a busy machine the writer can win the race by chance. */
static void
test_a_missing_wait_is_noticed (void)
{
  gboolean is_noticed = FALSE;

  for (int i = 0; i < 10 && !is_noticed; i++) {
    g_autofree char *output = play_without_a_wait ();

    is_noticed = !g_str_equal (output, undelayed ());
  }
  g_assert_true (is_noticed);
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  if (cuv_device_info (test_device ())->is_cuda) {
    ballast = cuv_block_new (test_stream (), CUV_BLOCK_DEVICE, BALLAST_BYTES, NULL);
    g_assert_true (ballast && cuv_stream_sync (test_stream (), NULL));
  }

  g_test_add_func ("/delays-change-nothing", test_delays_change_nothing);
  if (!IS_UNDER_TSAN)
    g_test_add_func ("/a-missing-wait-is-noticed", test_a_missing_wait_is_noticed);
  return g_test_run ();
}
