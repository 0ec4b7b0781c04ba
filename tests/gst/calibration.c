/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Calibration files, as programs write them and as people then save them. */
#include "gst/warp/calibration.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/test.h"

#define K "520.5, 0, 318.25, 0, 522.75, 242.5, 0, 0, 1"
#define D "-0.25, 0.125, 0.001, -0.002"
#define SIZE "image_width: 640\nimage_height: 480\n"

/* OpenCV's FileStorage wrote the first three. */
static const char *const samples[] = { "opencv.yml", "opencv.xml", "opencv.json", "ros.yaml" };

static const CuvCalibration expected = { CUV_LENS_STANDARD, { 520.5, 522.75, 318.25, 242.5 },
  { -0.25, 0.125, 0.001, -0.002 }, 640, 480 };

static char *
load_sample (const char *name)
{
  g_autofree char *path = g_build_filename (TEST_CALIBRATIONS, name, NULL);
  char *text;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  return text;
}

static gboolean
read_bytes (const char *bytes, gsize size, CuvCalibration *calibration, GError **error)
{
  g_autofree char *path = NULL;
  int fd = g_file_open_tmp (NULL, &path, NULL);

  g_assert_cmpint (write (fd, bytes, size), ==, size);
  close (fd);

  gboolean ok = cuv_calibration_read (path, CUV_LENS_NONE, calibration, error);
  g_unlink (path);
  return ok;
}

static void
assert_expected (const CuvCalibration *c)
{
  g_assert_cmpmem (&c->camera, sizeof c->camera, &expected.camera, sizeof expected.camera);
  g_assert_cmpmem (c->k, sizeof c->k, expected.k, sizeof expected.k);
}

static void
assert_reads (const char *bytes, gsize size, CuvLensModel model)
{
  g_autoptr (GError) error = NULL;
  CuvCalibration c;

  read_bytes (bytes, size, &c, &error);
  g_assert_no_error (error);
  assert_expected (&c);
  g_assert_cmpint (c.model, ==, model);
  g_assert_cmpint (c.width, ==, expected.width);
  g_assert_cmpint (c.height, ==, expected.height);
}

static void
assert_message (const GError *error, const char *pattern)
{
  g_assert_error (error, CUV_ERROR, CUV_ERROR_SETTINGS);
  g_assert_true (g_utf8_validate (error->message, -1, NULL));
  if (!g_pattern_match_simple (pattern, error->message))
    g_error ("expected an error like \"%s\", but got: %s", pattern, error->message);
}

static void
assert_refused (const char *bytes, gsize size, const char *pattern)
{
  g_autoptr (GError) error = NULL;
  CuvCalibration c;

  read_bytes (bytes, size, &c, &error);
  assert_message (error, pattern);
}

static void
test_saved_again (void)
{
  static const char *const edits[][2] = { { "\n", "\n" }, { "\n", "\r\n" }, { "\n", "  \n\n" },
    { "camera_matrix", "cameraMatrix" }, { "distortion_coefficients", "distCoeffs" },
    { "---\n", "" }, { "%YAML:1.0", "%YAML 1.2" }, { "%YAML", "# Kamera \xfc\n%YAML" },
    { "\n    \"", "\n\t\"" }, { "\n  ", "\n\t" }, { "\n  ", "\n\xc2\xa0 " },
    { ": ", ":\xc2\xa0" } };

  for (guint s = 0; s < G_N_ELEMENTS (samples); s++) {
    g_autofree char *text = load_sample (samples[s]);
    g_autofree char *marked = g_strconcat ("\xef\xbb\xbf", text, NULL);
    gsize size;
    g_autofree char *wide = g_convert (marked, -1, "UTF-16LE", "UTF-8", NULL, &size, NULL);

    assert_reads (marked, strlen (marked), CUV_LENS_STANDARD);
    assert_reads (wide, size, CUV_LENS_STANDARD);
    for (guint i = 0; i < G_N_ELEMENTS (edits); i++) {
      g_auto (GStrv) parts = g_strsplit (text, edits[i][0], -1);
      g_autofree char *edited = g_strjoinv (edits[i][1], parts);

      assert_reads (edited, strlen (edited), CUV_LENS_STANDARD);
    }
  }
}

static void
test_other_writers (void)
{
  static const char *const standard[] = {
    SIZE "K: [" K "]\nD: [" D "] # four\n",
    SIZE "K: [" K "]\nD: [" D ", 0, 0, 0, 0]\ndistortion_model: rational_polynomial\n",
    SIZE "K: [" K "]\nD: [" D ", 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]\nfisheye_model: 0\n",
    "{\"mtx\":[[520.5,0,318.25],[0,522.75,242.5],[0,0,1]],\"dist\":[[" D "]],"
    "\"url\":\"a \\\" //b \\ud83d\\udcf7\",\"imageSize\":[640,480]}",
    "camera:\n  K: [" K "]\n  D: [" D "]\n  resolution: {width: 640, height: 480}\n",
    "height: 480\nwidth: 640\nd:\n- -0.25\n- 0.125\n- 1e-3\n- -2e-3\nk: [" K "]\n"
    "roi:\n  height: 0\n  width: 0\n---\n",
    "%YAML:1.0\n%TAG ! tag:opencv.org,2000:\n---\n" SIZE "K: [" K "]\n...\n---\nD: [" D "]\n",
  };
  static const char *const fisheye[] = {
    SIZE "K: [" K "]\nD: [" D "]\nfisheye_model: 1\n",
    SIZE "K: [" K "]\nD: [" D ", 0]\ndistortion_model: \"equidistant\"\n",
  };

  for (guint i = 0; i < G_N_ELEMENTS (standard); i++)
    assert_reads (standard[i], strlen (standard[i]), CUV_LENS_STANDARD);
  for (guint i = 0; i < G_N_ELEMENTS (fisheye); i++)
    assert_reads (fisheye[i], strlen (fisheye[i]), CUV_LENS_FISHEYE);
}

static void
test_broken (void)
{
  static const char *const cases[][2] = {
    { "", "*no camera_matrix*" },
    { "K: [" K "]\n", "*no distortion_coefficients*" },
    { SIZE "K: [" K "\nD: [" D "]\n", "*line 4: *from line 3" },
    { "<a>\n<K>1</a>", "*line 2*" },
    { "K: [" K ", 1]\n", "*line 1: K has 10 numbers, but needs 9" },
    { "K: [5, 0, 0, 0, 5, 0, 3, 2, 1]\n", "*line 1: K must be*transposed*" },
    { "K: [0, 0, 0, 0, 0, 0, 0, 0, 0]\n", "*line 1: K must be*not calibrated*" },
    { "K: [" K "]\nD: [.Nan, 0, 0, 0]\n", "*line 2: D holds \".Nan\"*" },
    { "K: [" K "]\nD: [1e999, 0, 0, 0]\n", "*line 2: D holds \"1e999\"*" },
    { "K: [" K "]\nD: [1, 2, 3]\n", "*line 2: D has 3 numbers*4, 5 or 8*" },
    { "K: [" K "]\nD: [" D ", 0, 0, 0, 0, 1, 0, 0, 0]\n", "*Thin-prism*" },
    { "K: [" K "]\nD: {rows: 5, cols: 1, data: [" D "]}\n", "*line 2: D is 5x1*4 numbers" },
    { "K: [" K "]\nD: [" D ", 1]\nfisheye_model: 1\n", "*a fisheye lens has 4" },
    { "K: [" K "]\ndistortion_model: omni\n", "*line 2: distortion_model is \"omni\"*" },
    { "K: [" K "]\nD: [" D "]\nimage_width: 640\n", "*line 3: image_width has no image_height*" },
    { "K: [" K "]\nD: [" D "]\nwidth: 0\nheight: 4\n", "*line 3: width must be a positive*" },
    { "left:\n  K: [" K "]\nright:\n  K: [" K "]\n", "*line 4: K repeats K from line 2*" },
    { "a: &a [1]\nK: *a\n", "*line 2: K holds*" },
    { "K: [" K "]\nD: [1e39, 0, 0, 0]\n", "*line 2: D holds \"1e39\"*" },
    { "K: [0.8, 0, 0.5, 0, 0.9, 0.5, 0, 0, 1]\n", "*line 1: K must be*in pixels*" },
    { "K:\n\trows: 3\n  cols: 3\n", "*each tab taken for one space, line 3*" },
    { "<a\xef\xbb\xbf b\xef\xbb\xbf>", "*line 1*" },
    { "a: \x01", "*not text*" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_refused (cases[i][0], strlen (cases[i][0]), cases[i][1]);
  assert_refused ("PK\3\4\0\0", 6, "*not text*");
}

static void
test_huge_or_no_file (void)
{
  static const char *const paths[][2] = { { "/no/such.yml", "*\"/no/such.yml\": No such file*" },
    { TEST_CALIBRATIONS, "*not a regular file" } };
  g_autofree char *brackets = g_strnfill (5 << 20, '[');

  assert_refused (brackets, 5 << 20, "*larger than 4 MB*");
  assert_refused (brackets, 4 << 20, "*line 1 is nested more than*");
  for (guint i = 0; i < G_N_ELEMENTS (paths); i++) {
    g_autoptr (GError) error = NULL;
    CuvCalibration c;

    cuv_calibration_read (paths[i][0], CUV_LENS_NONE, &c, &error);
    assert_message (error, paths[i][1]);
  }
}

/* A file that is cut short is refused, or still has every number. */
static void
test_truncated (void)
{
  for (guint s = 0; s < G_N_ELEMENTS (samples); s++) {
    g_autofree char *text = load_sample (samples[s]);
    CuvCalibration c;

    for (gsize size = 0; text[size]; size++) {
      if (read_bytes (text, size, &c, NULL))
        assert_expected (&c);
    }
  }
}

static void
test_other_sizes (void)
{
  CuvImageDesc half = cuv_image_desc (CUV_FORMAT_GRAY8, 320, 240);
  CuvImageDesc wide = cuv_image_desc (CUV_FORMAT_GRAY8, 854, 480);
  g_autoptr (GError) aspect = NULL;
  g_autoptr (GError) unsized = NULL;
  CuvCalibration c = expected;
  CuvLens lens;

  g_assert_true (cuv_lens_init (&lens, &c, &half, -1, NULL));
  g_assert_cmpfloat (lens.view.m[0][0], ==, 260.25);
  g_assert_cmpfloat (lens.view.m[0][2], ==, 158.875);

  cuv_lens_init (&lens, &c, &wide, -1, &aspect);
  assert_message (aspect, "*640x480*854x480*");

  c.width = 1920;
  c.height = 1080;
  g_assert_true (cuv_lens_init (&lens, &c, &wide, -1, NULL));

  c.width = c.height = 0;
  cuv_lens_init (&lens, &c, &half, -1, &unsized);
  assert_message (unsized, "*no picture size*320x240*image_width*");
}

static void
test_sections (void)
{
  static const char nested[] = SIZE
      "note: \"it\\'s mine\"\ndistortion_model: equidistant\ncam:\n  K: [" K "]\n  D: [" D "]\n";
  static const char two[] = "K: [" K "]\nD: [" D "]\nright:\n  K: [" K "]\n";
  g_autoptr (GError) error = NULL;
  CuvCalibration c;

  read_bytes (nested, strlen (nested), &c, &error);
  g_assert_no_error (error);
  g_assert_cmpint (c.width, ==, 640);
  g_assert_cmpint (c.model, ==, CUV_LENS_FISHEYE);

  g_assert_false (read_bytes (two, strlen (two), &c, &error));
  g_assert_nonnull (strstr (error->message, "one camera"));
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/saved-again", test_saved_again);
  g_test_add_func ("/other-writers", test_other_writers);
  g_test_add_func ("/sections", test_sections);
  g_test_add_func ("/broken", test_broken);
  g_test_add_func ("/huge-or-no-file", test_huge_or_no_file);
  g_test_add_func ("/truncated", test_truncated);
  g_test_add_func ("/other-sizes", test_other_sizes);
  return g_test_run ();
}
