/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cuda-device-id and CUV_BACKEND, with two devices and with none. */
#include "tests/promises/observe.h"

#define CHAIN \
  "cuvupload name=a cuda-device-id=%d ! cudadilate name=b cuda-device-id=%d ! identity ! " \
  "cudadilate name=c cuda-device-id=%d ! cuvdownload name=d"

#define CPU (-1)

/* Several frames, so that each element has to reuse its buffers. */
static GstHarness *
run_chain (const int asked[3], const int expected[3])
{
  GstHarness *h = harness_new (CHAIN, asked[0], asked[1], asked[2]);

  for (int i = 0; i < 8; i++) {
    g_autoptr (Picture) in = new_noise (53, 31, i);

    /* Not harness_process(), whose look for errors would throw the warnings away. */
    g_assert_cmpint (harness_push (h, in), ==, GST_FLOW_OK);
    g_autoptr (Picture) out = harness_pull (h);
    assert_dilated (out, in, 5);
  }
  g_assert_cmpint (device_of (h, "a"), ==, expected[0]);
  g_assert_cmpint (device_of (h, "b"), ==, expected[1]);
  g_assert_cmpint (device_of (h, "c"), ==, expected[2]);
  g_assert_cmpint (device_of (h, "d"), ==, expected[2]);
  return h;
}

static void
assert_no_warning (GstHarness *h)
{
  g_autofree char *warning = harness_pop_message (h, GST_MESSAGE_WARNING);

  g_assert_cmpstr (warning, ==, NULL);
}

static const int automatic[3] = { -1, -1, -1 }, on_cpu[3] = { CPU, CPU, CPU };

typedef struct {
  const char *path;
  int asked[3], expected[3];
} Choice;

static const Choice choices[] = {
  { "/default-is-gpu-0", { -1, -1, -1 }, { 0, 0, 0 } },
  { "/explicit", { 1, 1, 1 }, { 1, 1, 1 } },
  { "/follows-upstream", { 1, -1, -1 }, { 1, 1, 1 } },
  { "/follows-downstream", { -1, -1, 1 }, { 1, 1, 1 } },
  { "/upstream-wins", { 1, -1, 0 }, { 1, 1, 0 } },
  { "/neighbours-differ", { 0, 1, 0 }, { 0, 1, 0 } },
};

static void
test_choice (gconstpointer data)
{
  const Choice *choice = data;

  g_unsetenv ("CUV_BACKEND");
  g_autoptr (GstHarness) h = run_chain (choice->asked, choice->expected);
  assert_no_warning (h);
}

static void
assert_cannot_start (int id, const char *pattern)
{
  g_autofree char *line =
      g_strdup_printf ("videotestsrc ! cuvupload cuda-device-id=%d ! fakesink", id);
  g_autoptr (GstElement) pipeline = gst_parse_launch (line, NULL);
  GstHarness bus_only = { .element = pipeline };

  g_assert_cmpint (
      gst_element_set_state (pipeline, GST_STATE_PAUSED), ==, GST_STATE_CHANGE_FAILURE);
  harness_assert_error (&bus_only, pattern);
  gst_element_set_state (pipeline, GST_STATE_READY);
  gst_element_set_state (pipeline, GST_STATE_NULL);
}

static void
test_bad_id_lists_the_devices (void)
{
  g_unsetenv ("CUV_BACKEND");
  assert_cannot_start (2, "GPU 2*0 (Stand-in GPU 0), 1 (Stand-in GPU 1)*");
}

static void
test_backend_variable (void)
{
  static const int on_gpu[3] = { 0, 0, 0 };
  static const struct {
    const char *value;
    const int *expected;
  } cases[] = { { "cpu", on_cpu }, { "CPU", on_cpu }, { "cuda", on_gpu }, { "", on_gpu } };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_setenv ("CUV_BACKEND", cases[i].value, TRUE);
    g_autoptr (GstHarness) h = run_chain (automatic, cases[i].expected);
    assert_no_warning (h);
  }

  g_setenv ("CUV_BACKEND", "cpu", TRUE);
  assert_cannot_start (1, "*no device 1*0 (CPU)*");
  g_setenv ("CUV_BACKEND", "opencl", TRUE);
  assert_cannot_start (-1, "*\"opencl\"*\"cpu\" or \"cuda\"*");
}

static void
test_without_a_gpu (void)
{
  if (!g_test_subprocess ()) {
    g_setenv ("CUV_STANDIN", "none", TRUE);
    g_setenv ("CUV_BACKEND", "cpu", TRUE);
    g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
    g_test_trap_assert_passed ();
    return;
  }

  g_unsetenv ("CUV_BACKEND");
  for (int pipeline = 0; pipeline < 2; pipeline++) {
    g_autoptr (GstHarness) h = run_chain (automatic, on_cpu);
    g_autofree char *warning = harness_pop_message (h, GST_MESSAGE_WARNING);

    g_assert_nonnull (warning);
    g_assert_true (g_pattern_match_simple ("*on the CPU*no CUDA-capable device*", warning));
    assert_no_warning (h);
  }

  assert_cannot_start (0, "GPU 0*no CUDA-capable device*");
  g_setenv ("CUV_BACKEND", "cuda", TRUE);
  assert_cannot_start (-1, "GPU 0*no CUDA-capable device*");
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS (choices); i++)
    g_test_add_data_func (choices[i].path, &choices[i], test_choice);
  g_test_add_func ("/bad-id-lists-the-devices", test_bad_id_lists_the_devices);
  g_test_add_func ("/backend-variable", test_backend_variable);
  g_test_add_func ("/without-a-gpu", test_without_a_gpu);
  return g_test_run ();
}
