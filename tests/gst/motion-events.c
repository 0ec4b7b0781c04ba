/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudamotiondetect's zones and events. */
#include <string.h>

#include "tests/support/harness.h"
#include "tests/support/stage.h"

#define FLOW "cudaflowtvl1 quality=opencv scales=2 warps=2 iterations=10 ! "
#define FRAME (100 * GST_MSECOND)
#define HALVES "left: 0,0 0.5,0 0.5,1 0,1; right: 0.5,0 1,0 1,1 0.5,1"

/* Six weeks into a stream. */
#define START ((GstClockTime) 6 * 7 * 24 * 3600 * GST_SECOND)

/* An object in each half, which shuffles to and fro when it is told to. */
typedef struct {
  GstHarness *harness;
  int frames, scale, offsets[2];
} Yard;

static void
yard_clear (Yard *yard)
{
  harness_free (yard->harness);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Yard, yard_clear)

static Yard
yard_new (const char *properties)
{
  return (Yard){ harness_new (FLOW "cudamotiondetect name=it post-events=true %s", properties),
    .scale = 1 };
}

static GstFlowReturn
show (Yard *yard, char moving)
{
  const int s = yard->scale;

  yard->offsets[0] ^= moving == 'L' || moving == 'B' ? 2 : 0;
  yard->offsets[1] ^= moving == 'R' || moving == 'B' ? 2 : 0;

  const Stage stage = { 96 * s, 40 * s,
    .actors = { { 6 * s + yard->offsets[0], 6 * s, 28 * s, 28 * s },
        { 60 * s + yard->offsets[1], 6 * s, 28 * s, 28 * s } } };
  g_autoptr (Picture) picture = stage_render (&stage, CUV_FORMAT_GRAY8);
  GstBuffer *buffer = harness_buffer (picture);

  GST_BUFFER_PTS (buffer) = START + yard->frames++ * FRAME;
  return harness_push_buffer (yard->harness, &picture->image.desc, buffer);
}

/* Each letter of @script is a frame in which the left or the right object moves, or both, or none.
 * @expected has each event's sign, zone and first or last frame, and the frame that posts it. */
static void
play (Yard *yard, const char *script, const char *expected)
{
  g_autoptr (GString) log = g_string_new (NULL);

  for (; *script; script++) {
    if (*script == '$')
      gst_harness_push_event (yard->harness, gst_event_new_eos ());
    else
      g_assert_cmpint (show (yard, *script), ==, GST_FLOW_OK);

    GstBus *bus = GST_ELEMENT_BUS (yard->harness->element);
    for (GstMessage *message; (message = gst_bus_pop_filtered (bus, GST_MESSAGE_ELEMENT));
         gst_message_unref (message)) {
      const GstStructure *s = gst_message_get_structure (message);
      guint64 time = 0;

      gst_structure_get_uint64 (s, "timestamp", &time);
      if (g_str_has_prefix (gst_structure_get_name (s), "event-"))
        g_string_append_printf (log, "%c%s %d@%d ",
            gst_structure_has_name (s, "event-began") ? '+' : '-',
            gst_structure_get_string (s, "zone"), (int) ((time - START) / FRAME), yard->frames - 1);
    }
  }
  g_assert_cmpstr (g_strchomp (log->str), ==, expected);
}

static void
set (Yard *yard, const char *property, const char *value)
{
  g_autoptr (GstElement) it = gst_bin_get_by_name (GST_BIN (yard->harness->element), "it");

  gst_util_set_object_arg (G_OBJECT (it), property, value);
}

/* A blip is no event, and a pause does not end one. */
static void
test_times (void)
{
  g_auto (Yard) yard = yard_new ("min-duration=0.2 quiet-time=0.3");

  play (&yard, ".L...", "");
  play (&yard, "LLL..L....", "+frame 5@7 -frame 10@13");
  play (&yard, "RRR$", "+frame 15@17 -frame 17@17");
}

static void
test_no_events_unless_asked (void)
{
  g_auto (Yard) yard = yard_new ("min-duration=0");

  set (&yard, "post-events", "false");
  play (&yard, ".LL$", "");
}

static void
test_each_zone_has_its_events (void)
{
  g_auto (Yard) yard = yard_new ("min-duration=0 quiet-time=0.2 zones=\"" HALVES "\"");

  play (&yard, ".LBRR", "+left 1@1 +right 2@2 -left 2@4");

  /* They keep their places at another size. */
  yard.scale = 2;
  play (&yard, "..L", "-right 4@6 +left 7@7");
}

static void
test_regions_name_their_zones (void)
{
  g_auto (Yard) yard = yard_new ("zones=\"" HALVES "; 0,0 1,0 1,1 0,1\"");

  play (&yard, ".R", "");
  gst_buffer_unref (gst_harness_pull (yard.harness));

  g_autoptr (GstBuffer) frame = gst_harness_pull (yard.harness);
  const GstStructure *region = gst_video_region_of_interest_meta_get_param (
      gst_buffer_get_video_region_of_interest_meta (frame), "motion");
  const GValue *zones = gst_structure_get_value (region, "zones");

  g_assert_cmpuint (gst_value_array_get_size (zones), ==, 2);
  g_assert_cmpstr (g_value_get_string (gst_value_array_get_value (zones, 0)), ==, "right");
  g_assert_cmpstr (g_value_get_string (gst_value_array_get_value (zones, 1)), ==, "3");
}

static void
test_zones_change_while_playing (void)
{
  g_auto (Yard) yard = yard_new ("min-duration=0 ignore-zones=\"0,0 0.5,0 0.5,1 0,1\"");

  play (&yard, ".LR", "+frame 2@2");
  set (&yard, "zones", HALVES);
  play (&yard, "B", "-frame 2@3 +right 3@3");

  /* A mistake does not stop a recorder. */
  set (&yard, "ignore-zones", "0,0 1,1");
  g_assert_cmpint (show (&yard, 'L'), ==, GST_FLOW_OK);

  g_autofree char *warning = harness_pop_message (yard.harness, GST_MESSAGE_WARNING);
  g_assert_nonnull (strstr (warning, "three corners"));
  set (&yard, "ignore-zones", "");
  play (&yard, "L", "+left 5@5");
}

static void
test_bad_zones (void)
{
  static const char *const cases[][2] = {
    { "door: 10,20 300,20 300,200", "*\"door\"*corner 1 is outside*Divide pixels*" },
    { "0,0 1,0 1;1", "*corner 3 is not X,Y*" },
    { "0,0 nan,0 1,1", "*corner 2 is outside*" },
    { "0,0 0.5,0.5 1,1", "*not in a line*" },
    { "a: 0,0 1,0 1,1; a: 0,0 1,0 1,1", "*Two of the zones are called \"a\"*" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_auto (Yard) yard = yard_new ("");

    set (&yard, "zones", cases[i][0]);
    g_assert_cmpint (show (&yard, '.'), ==, GST_FLOW_ERROR);
    harness_assert_error (yard.harness, cases[i][1]);
  }
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  g_test_add_func ("/times", test_times);
  g_test_add_func ("/no-events-unless-asked", test_no_events_unless_asked);
  g_test_add_func ("/each-zone-has-its-events", test_each_zone_has_its_events);
  g_test_add_func ("/regions-name-their-zones", test_regions_name_their_zones);
  g_test_add_func ("/zones-change-while-playing", test_zones_change_while_playing);
  g_test_add_func ("/bad-zones", test_bad_zones);
  return g_test_run ();
}
