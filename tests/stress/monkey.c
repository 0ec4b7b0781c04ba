/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Seeded random abuse of a running pipeline. It must report no error, then play as a new one does,
 * and give back all of its memory. `-m slow` runs twenty times as many seeds. */
#include "common/device/block.h"
#include "tests/support/pipeline.h"

#define ACTIONS 40

/* The sinks do not preroll: behind a tee, one that has stops the other from doing so. */
#define LINE \
  MOVING_SOURCE " ! cuvupload ! " \
                "cudaflowtvl1 name=flow quality=fast ! queue name=queue max-size-buffers=2 ! " \
                "cudadilate name=spare ! tee name=t " \
                "t. ! queue max-size-buffers=2 ! cudaflowview name=view mode=overlay ! cudawarp " \
                "name=warp ! " \
                "cuvdownload ! fakesink name=sink async=false " \
                "t. ! queue max-size-buffers=2 ! cudamotiondetect name=motion ! " \
                "cudastabilize name=stabilize lookahead=2 ! fakesink async=false " \
                "t. ! queue max-size-buffers=2 ! cudaerode name=erode ! cuvconvert ! " \
                "video/x-raw(" CUV_CAPS_FEATURE \
                "),format=BGR ! cudaflowenc ! fakesink async=false"

static const char *const source_caps[] = { "video/x-raw,format=NV12,width=40,height=30",
  "video/x-raw,format=YUY2,width=33,height=17", "video/x-raw,format=RGBA,width=2,height=2",
  "video/x-raw,format=I420,width=40,height=30" };
static gint chosen_caps;
static gint is_interrupting;

/* The first value is the one that the pipeline starts with. */
static const struct {
  const char *element, *property, *values[4];
} settings[] = {
  { "flow", "quality", { "fast", "balanced" } },
  { "flow", "direction", { "forward", "both" } },
  { "flow", "warm-start", { "false", "true" } },
  { "flow", "confidence", { "false", "true" } },
  { "flow", "measure-time", { "false", "true" } },
  { "view", "mode", { "overlay", "color", "arrows", "mask" } },
  { "warp", "angle", { "0", "30", "-170" } },
  { "warp", "interpolation", { "linear", "nearest", "cubic" } },
  { "motion", "draw", { "false", "true" } },
  { "stabilize", "tripod", { "false", "true" } },
  { "erode", "kernel-width", { "3", "1", "21" } },
  { "erode", "shape", { "rect", "ellipse", "cross" } },
};

static void
apply (GstElement *pipeline, guint setting, int value)
{
  if (settings[setting].values[value])
    gst_util_set_object_arg (G_OBJECT (pipeline_child (pipeline, settings[setting].element)),
        settings[setting].property, settings[setting].values[value]);
}

/* In place of a capsfilter, which fails if it is flushed or changed while it negotiates. */
static GstPadProbeReturn
offer_chosen_caps (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  if (GST_QUERY_TYPE (info->data) != GST_QUERY_CAPS)
    return GST_PAD_PROBE_OK;

  g_autoptr (GstCaps) caps = gst_caps_from_string (source_caps[g_atomic_int_get (&chosen_caps)]);
  GstCaps *filter;

  gst_query_parse_caps (info->data, &filter);
  caps = cuv_caps_filter (caps, filter);
  gst_query_set_caps_result (info->data, caps);
  return GST_PAD_PROBE_HANDLED;
}

static GstPad *
source_pad (GstElement *pipeline)
{
  return pipeline_child (pipeline, "source")->srcpads->data;
}

static GstElement *
new_pipeline (void)
{
  GstElement *pipeline = pipeline_new (LINE);

  gst_pad_add_probe (source_pad (pipeline),
      GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PUSH, offer_chosen_caps, NULL, NULL);
  return pipeline;
}

/* Puts a new element in the place of `spare`, while its neighbours keep running. */
static GstPadProbeReturn
replace_spare (GstPad *pad, GstPadProbeInfo *info, gpointer pipeline)
{
  GstElement *old = pipeline_child (pipeline, "spare");

  gst_element_set_locked_state (old, TRUE);
  gst_element_set_state (old, GST_STATE_NULL);
  gst_bin_remove (pipeline, old);

  GstElement *fresh = gst_element_factory_make ("cudadilate", "spare");
  gst_bin_add (pipeline, fresh);
  g_assert_true (gst_element_link_many (
      pipeline_child (pipeline, "queue"), fresh, pipeline_child (pipeline, "t"), NULL));
  gst_element_sync_state_with_parent (fresh);
  g_object_set_data (pipeline, "relinked", pipeline);
  return GST_PAD_PROBE_REMOVE;
}

static void
set_state (GstElement *pipeline, GstState state)
{
  gst_element_set_state (pipeline, state);
  g_assert_cmpint (
      gst_element_get_state (pipeline, NULL, NULL, 200 * GST_SECOND), ==, GST_STATE_CHANGE_SUCCESS);
}

static void
interrupt (GstElement *pipeline, GstState state)
{
  g_atomic_int_set (&is_interrupting, TRUE);
  set_state (pipeline, state);
  g_atomic_int_set (&is_interrupting, FALSE);
}

static void
seek (GstElement *pipeline, GstClockTime time)
{
  g_atomic_int_set (&is_interrupting, TRUE);
  gst_element_seek_simple (pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, (gint64) time);
  g_atomic_int_set (&is_interrupting, FALSE);
}

static void
relink (GstElement *pipeline)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (pipeline_child (pipeline, "queue"), "src");

  set_state (pipeline, GST_STATE_PLAYING);
  gst_pad_add_probe (
      pad, GST_PAD_PROBE_TYPE_BLOCK | GST_PAD_PROBE_TYPE_BUFFER, replace_spare, pipeline, NULL);
  while (!g_object_steal_data (G_OBJECT (pipeline), "relinked"))
    g_usleep (1000);
}

static void
act (GstElement *pipeline, GRand *rand)
{
  switch (g_rand_int_range (rand, 0, 10)) {
    case 0:
      interrupt (pipeline, g_rand_int_range (rand, GST_STATE_NULL, GST_STATE_PLAYING));
      break;
    case 1:
    case 2:
      set_state (pipeline, GST_STATE_PLAYING);
      break;
    case 3:
      seek (pipeline, g_rand_int_range (rand, 0, 100) * GST_SECOND);
      break;
    case 4:
      relink (pipeline);
      break;
    case 5:
      g_atomic_int_set (&chosen_caps, g_rand_int_range (rand, 0, G_N_ELEMENTS (source_caps)));
      gst_pad_mark_reconfigure (source_pad (pipeline));
      break;
    default:
      apply (pipeline, g_rand_int_range (rand, 0, G_N_ELEMENTS (settings)),
          g_rand_int_range (rand, 0, 4));
  }
  g_usleep (g_rand_int_range (rand, 0, 5000));
}

/* The tee and the capsfilter refuse a segment that meets a seek or a stop, which GStreamer reports
 * as a bare GST_FLOW_ERROR. A failure of ours has a message of its own before that. */
static gboolean
is_a_refused_event (GstMessage *message)
{
  const GstStructure *details = NULL;
  int flow = GST_FLOW_OK;

  gst_message_parse_error_details (message, &details);
  if (details)
    gst_structure_get_int (details, "flow-return", &flow);
  return flow == GST_FLOW_ERROR && g_atomic_int_get (&is_interrupting);
}

static GstBusSyncReply
allow_no_complaint (GstBus *bus, GstMessage *message, gpointer unused)
{
  if (GST_MESSAGE_TYPE (message) != GST_MESSAGE_ERROR)
    return GST_BUS_PASS;
  if (!is_a_refused_event (message))
    g_error ("%s", gst_structure_to_string (gst_message_get_structure (message)));
  return GST_BUS_DROP;
}

static char *
play_five_frames (GstElement *pipeline)
{
  GPtrArray *samples = pipeline_keep (pipeline, "sink");

  g_object_set (pipeline_child (pipeline, "source"), "num-buffers", 5, NULL);
  pipeline_play (pipeline);
  return samples_describe (samples);
}

static void
test_seed (gconstpointer seed)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (GPOINTER_TO_UINT (seed));
  GstElement *fresh = new_pipeline (), *pipeline = new_pipeline ();

  gst_bus_set_sync_handler (GST_ELEMENT_BUS (pipeline), allow_no_complaint, NULL, NULL);
  for (int i = 0; i < ACTIONS; i++)
    act (pipeline, rand);

  interrupt (pipeline, GST_STATE_NULL);
  for (guint i = 0; i < G_N_ELEMENTS (settings); i++)
    apply (pipeline, i, 0);

  g_autofree char *expected = play_five_frames (fresh), *output = play_five_frames (pipeline);
  g_assert_cmpstr (output, ==, expected);

  gst_object_unref (fresh);
  gst_object_unref (pipeline);
  g_assert_cmpuint (cuv_device_allocated (test_device (), CUV_BLOCK_DEVICE), ==, 0);
  g_assert_cmpuint (cuv_device_allocated (test_device (), CUV_BLOCK_PINNED), ==, 0);
}

int
main (int argc, char **argv)
{
  pipeline_tests_init (&argc, &argv);

  guint seeds = (test_is_emulated () ? 2 : 10) * (g_test_slow () ? 20 : 1);
  for (guint seed = 0; seed < seeds; seed++) {
    g_autofree char *path = g_strdup_printf ("/seed-%u", seed);

    g_test_add_data_func (path, GUINT_TO_POINTER (seed), test_seed);
  }
  return pipeline_tests_run ();
}
