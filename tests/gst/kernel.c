/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudakernel. Each expected picture is worked out here, from the step's own definition. */
#include <glib/gstdio.h>
#include <math.h>

#include "tests/support/pipeline.h"
#include "tests/support/scene.h"

#define WIDTH 37
#define HEIGHT 21
#define TO(format) " ! capsfilter caps=video/x-raw,format=" format
#define EXAMPLE(name) "cudakernel location=" TEST_EXAMPLES "/kernels/" name ".cu"

static Picture *
noise (CuvFormatId format, guint32 seed)
{
  CuvImageDesc desc = cuv_image_desc (format, WIDTH, HEIGHT);

  return picture_new_random (&desc, seed);
}

#define FOR_EACH_PIXEL(x, y) \
  for (int y = 0; y < HEIGHT; y++) \
    for (int x = 0; x < WIDTH; x++)

/* Padding is the one sample that need not survive. */
static void
test_doing_nothing_keeps_every_format (void)
{
  g_autoptr (GstHarness) h = harness_new ("cudakernel code=\"out = mix(in, at(x, y), 0.5f)\"");

  for (int format = 0; format < CUV_N_COMMON_FORMATS; format++) {
    g_autoptr (Picture) in = noise (format, format);

    if (format == CUV_FORMAT_RGBX || format == CUV_FORMAT_BGRX) {
      FOR_EACH_PIXEL (x, y)
        picture_set (in, 3, x, y, 255);
    }

    g_autoptr (Picture) out = harness_process (h, in);
    g_assert_cmpfloat (picture_max_difference (out, in), ==, 0);
  }
}

static void
test_colours_across_formats (void)
{
  CuvImageDesc dot = cuv_image_desc (CUV_FORMAT_RGB, 1, 1);
  CuvImageDesc yuv = cuv_image_desc (CUV_FORMAT_NV12, WIDTH, HEIGHT);
  g_autoptr (Picture) colour = picture_new (&dot), swapped = picture_new (&dot);
  g_autoptr (GstHarness) h =
      harness_new ("cudakernel code=\"out = Pixel(in.b, in.r, in.g)\"" TO ("UYVY"));

  yuv.color = (CuvColor){ 0.2126f, 0.0722f, .limited_range = TRUE };
  for (int c = 0; c < 3; c++) {
    picture_set (colour, c, 0, 0, 40 + 90 * c);
    picture_set (swapped, (c + 1) % 3, 0, 0, 40 + 90 * c);
  }

  g_autoptr (Picture) in = scene_render (colour, &yuv), out = harness_process (h, in);
  g_autoptr (Picture) expected = scene_render (swapped, &out->image.desc);
  g_assert_cmpint (out->image.desc.format->id, ==, CUV_FORMAT_UYVY);
  g_assert_cmpfloat (picture_max_difference (out, expected), <=, 1);
}

static void
test_readers_clamp (void)
{
  g_autoptr (GstHarness) h = harness_new (
      "cudakernel code=\"out = Pixel(at(x - 3, y + 2).r, at(2000000000, -2000000000).g, "
      "(x + y * 2 + width + height) / 255.0f)\"");
  g_autoptr (Picture) in = noise (CUV_FORMAT_BGR, 1), out = harness_process (h, in);

  FOR_EACH_PIXEL (x, y) {
    g_assert_cmpfloat (picture_get (out, 0, x, y), ==,
        picture_get (in, 0, MAX (x - 3, 0), MIN (y + 2, HEIGHT - 1)));
    g_assert_cmpfloat (picture_get (out, 1, x, y), ==, picture_get (in, 1, WIDTH - 1, 0));
    g_assert_cmpfloat (picture_get (out, 2, x, y), ==, x + 2 * y + WIDTH + HEIGHT);
  }
}

static void
test_gamma (void)
{
  g_autoptr (GstHarness) h =
      harness_new ("cudakernel location=replaced.cu "
                   "code=\"out = clamp(pow(in, 0.5f), clamp(0, 0.25f, 1), pow(0.9f, 2))\"");
  g_autoptr (Picture) in = noise (CUV_FORMAT_RGB, 1), out = harness_process (h, in);

  FOR_EACH_PIXEL (x, y) {
    const double root = sqrt (picture_get (in, 1, x, y) / 255);

    g_assert_cmpfloat (fabs (picture_get (out, 1, x, y) - 255 * CLAMP (root, 0.25, 0.81)), <, 0.51);
  }
}

static void
test_time_and_parameters (void)
{
  g_autoptr (GstHarness) h =
      harness_new ("cudakernel name=it code=\"out = time + param[7] // no flow (here)\"");
  g_autoptr (GstElement) it = gst_bin_get_by_name (GST_BIN (h->element), "it");
  g_autoptr (Picture) in = noise (CUV_FORMAT_GRAY32F, 1);

  for (int i = 0; i < 3; i++) {
    GstBuffer *buffer = harness_buffer (in);

    GST_BUFFER_PTS (buffer) = i * GST_SECOND / 2;
    g_object_set (it, "param7", 10.0 * i, NULL);
    g_assert_cmpint (harness_push_buffer (h, &in->image.desc, buffer), ==, GST_FLOW_OK);

    g_autoptr (Picture) out = harness_pull (h);
    g_assert_cmpfloat (picture_get (out, 0, 5, 5), ==, 10.5 * i);
  }
}

static void
test_difference (void)
{
  g_autoptr (GstHarness) h = harness_new (EXAMPLE ("difference"));

  for (int i = 0; i < 3; i++) {
    g_autoptr (Picture) before = noise (CUV_FORMAT_GRAY8, MAX (i - 1, 0));
    g_autoptr (Picture) in = noise (CUV_FORMAT_GRAY8, i), out = harness_process (h, in);

    FOR_EACH_PIXEL (x, y)
      g_assert_cmpfloat (picture_get (out, 0, x, y), ==,
          MIN (4 * fabs (picture_get (in, 0, x, y) - picture_get (before, 0, x, y)), 255));
  }
}

static void
test_speed_mask (void)
{
#define BALL "videotestsrc num-buffers=3 pattern=ball ! video/x-raw,format=GRAY8,width=64,height=48"
#define FLOW BALL " ! cudaflowtvl1 quality=fast ! "
  g_autofree char *actual =
      pipeline_output (FLOW EXAMPLE ("speed-mask") " param0=0.5 ! fakesink name=sink");
  g_autofree char *expected =
      pipeline_output (FLOW "cudaflowview mode=mask threshold=0.5 ! fakesink name=sink");

  g_assert_cmpstr (actual, ==, expected);
  pipeline_assert_fails (BALL " ! " EXAMPLE ("speed-mask") " ! fakesink", "*Put cudaflowtvl1*");
}

static void
test_chroma_key_and_colour_map (void)
{
  g_autoptr (GstHarness) key = harness_new (EXAMPLE ("chroma-key") TO ("RGBA"));
  g_autoptr (GstHarness) map = harness_new (EXAMPLE ("colour-map") TO ("BGRx"));
  g_autoptr (Picture) rgb = noise (CUV_FORMAT_RGB, 1), keyed = harness_process (key, rgb);
  g_autoptr (Picture) gray = noise (CUV_FORMAT_GRAY8, 1), mapped = harness_process (map, gray);

  FOR_EACH_PIXEL (x, y) {
    double lead =
        picture_get (rgb, 1, x, y) - MAX (picture_get (rgb, 0, x, y), picture_get (rgb, 2, x, y));

    g_assert_cmpfloat (
        fabs (picture_get (keyed, 3, x, y) - CLAMP (382.5 - 5 * lead, 0, 255)), <, 0.6);
    for (int c = 0; c < 3; c++)
      g_assert_cmpfloat (picture_get (mapped, c, x, y), ==,
          CLAMP (3 * picture_get (gray, 0, x, y) - 255 * c, 0, 255));
  }
}

/* Pushes a frame through the code in a file whose name would end a string. */
static char *
error_of_file (const char *text, gssize length)
{
  g_autofree char *folder = g_dir_make_tmp (NULL, NULL);
  g_autofree char *path = g_build_filename (folder, "my \"step\".cu", NULL);
  g_autoptr (GstHarness) h = harness_new ("cudakernel name=it");
  g_autoptr (GstElement) it = gst_bin_get_by_name (GST_BIN (h->element), "it");
  g_autoptr (Picture) in = noise (CUV_FORMAT_GRAY8, 1);

  g_assert_true (g_file_set_contents (path, text, length, NULL));
  g_object_set (it, "location", path, NULL);
  harness_push (h, in);
  g_unlink (path);
  g_rmdir (folder);
  return harness_pop_message (h, GST_MESSAGE_ERROR);
}

static void
test_errors (void)
{
  g_autofree char *typo = error_of_file ("\n// One\nout = nonesuch;\n", -1);
  g_autofree char *wide = error_of_file ("\xff\xfeo\0u\0t\0", 8);

  g_assert_true (g_regex_match_simple ("step.*\\.cu[(:]3\\b.*nonesuch", typo, 0, 0));
  g_assert_nonnull (strstr (wide, "UTF-8"));
  pipeline_assert_fails (BALL " ! cudakernel ! fakesink", "*either code or location*");
  pipeline_assert_fails (BALL " ! cudakernel location=/ ! fakesink", "*not a file*");
  pipeline_assert_fails (BALL " ! cudakernel location=absent.cu ! fakesink", "*absent.cu*");
}

static void
test_a_file_from_windows (void)
{
  g_assert_null (error_of_file ("\xef\xbb\xbf// caf\xc3\xa9\r\nout = 1 - in;\r\n", -1));
}

/* With one mistake, because after a success NVRTC calls parts of the driver that the stand-in
 * lacks. */
static void
test_nvrtc_takes_the_prelude (void)
{
  pipeline_assert_fails (FLOW "cuvconvert ! video/x-raw,format=I420 ! cudakernel code=\"out = "
                              "max(at(x, 1), previous(1, y)) * luma(in) / length(flow(x, y)); "
                              "nonesuch\" ! video/x-raw,format=RGB ! fakesink",
      "*nonesuch*\n1 error detected*");
}

int
main (int argc, char **argv)
{
  pipeline_tests_init (&argc, &argv);

  /* CUDA 13 has dropped the Nano. */
  g_autofree char *refusal = error_of_file ("nonesuch", -1);
  if (strstr (refusal, "NVRTC cannot compile for compute capability")) {
    g_print ("1..0 # SKIP %s\n", refusal);
    return 77;
  }

  g_test_add_func ("/errors", test_errors);

  /* The stand-in runs only the kernels of the build. */
  if (test_is_emulated ()) {
    g_test_add_func ("/nvrtc-takes-the-prelude", test_nvrtc_takes_the_prelude);
    return pipeline_tests_run ();
  }

  g_test_add_func ("/doing-nothing-keeps-every-format", test_doing_nothing_keeps_every_format);
  g_test_add_func ("/colours-across-formats", test_colours_across_formats);
  g_test_add_func ("/readers-clamp", test_readers_clamp);
  g_test_add_func ("/gamma", test_gamma);
  g_test_add_func ("/time-and-parameters", test_time_and_parameters);
  g_test_add_func ("/difference", test_difference);
  g_test_add_func ("/speed-mask", test_speed_mask);
  g_test_add_func ("/chroma-key-and-colour-map", test_chroma_key_and_colour_map);
  g_test_add_func ("/a-file-from-windows", test_a_file_from_windows);
  return pipeline_tests_run ();
}
