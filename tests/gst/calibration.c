/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Calibration files, as programs write them and as people then save them. */
#include "gst/warp/calibration.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/test.h"

#define K "520.5, 0, 318.25, 0, 522.75, 242.5, 0, 0, 1"
#define D "-0.25, 0.125, 0.001, -0.002"
#define LENS "K: [" K "], D: [" D ", 0]"
#define OTHER_K "400, 0, 300, 0, 400, 200, 0, 0, 1"
#define OTHER_LENS "K: [" OTHER_K "], D: [0.1, 0, 0, 0, 0]"
#define KALIBR "resolution: [640, 480]\nintrinsics: [520.5, 522.75, 318.25, 242.5]\n"
#define GYROFLOW(coefficients, more) \
  "{\"fisheye_params\": {\"camera_matrix\": [" K "], \"distortion_coeffs\": [" coefficients \
  "]}" more "}"
#define ORB(name) \
  name ".fx: 520.5\n" name ".fy: 522.75\n" name ".cx: 318.25\n" name ".cy:242.5\n" name \
       ".k1: -0.25\n" name ".k2: 0.125\n"
#define OST(name, k, d) \
  "[image]\nwidth\n640\nheight\n480\n[" name "]\ncamera matrix\n" k "\ndistortion\n" d "\n"
#define OST_K "520.5 0 318.25\n0 522.75 242.5\n0 0 1"
#define OST_D "-0.25 0.125 0.001 -0.002"
#define SIZE "image_width: 640\nimage_height: 480\n"

/* OpenCV's FileStorage wrote the first three. */
static const struct {
  const char *name;
  CuvLensModel model;
  CuvCalibrationOptions options;
} samples[] = {
  { "opencv.yml", CUV_LENS_STANDARD },
  { "opencv.xml", CUV_LENS_STANDARD },
  { "opencv.json", CUV_LENS_STANDARD },
  { "ros.yaml", CUV_LENS_STANDARD },
  { "ost.txt", CUV_LENS_STANDARD },
  { "camchain.yaml", CUV_LENS_STANDARD, { "cam1" } },
  { "euroc.yaml", CUV_LENS_STANDARD },
  { "orb-slam.yaml", CUV_LENS_STANDARD },
  { "gyroflow.json", CUV_LENS_FISHEYE },
};

#define DEFAULTS ((CuvCalibrationOptions){ 0 })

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

/* Sets @warnings, unless it is NULL, to all of them in one text. */
static gboolean
read_bytes (const char *bytes, gsize size, CuvCalibrationOptions options,
    CuvCalibration *calibration, char **warnings, GError **error)
{
  g_autoptr (GPtrArray) list = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *path = NULL;
  int fd = g_file_open_tmp (NULL, &path, NULL);

  g_assert_cmpint (write (fd, bytes, size), ==, size);
  close (fd);

  gboolean ok = cuv_calibration_read (path, &options, calibration, list, error);
  g_unlink (path);
  g_ptr_array_add (list, NULL);
  if (warnings)
    *warnings = g_strjoinv ("\n", (char **) list->pdata);
  return ok;
}

static void
assert_like (const char *text, const char *pattern)
{
  g_assert_true (g_utf8_validate (text, -1, NULL));
  if (!g_pattern_match_simple (pattern, text))
    g_error ("expected a message like \"%s\", but got: %s", pattern, text);
}

/* A read that must succeed, with warnings like @pattern. */
static CuvCalibration
read_text (const char *text, CuvCalibrationOptions options, const char *pattern)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *warnings = NULL;
  CuvCalibration c;

  read_bytes (text, strlen (text), options, &c, &warnings, &error);
  g_assert_no_error (error);
  assert_like (warnings, pattern);
  return c;
}

static void
assert_expected (const CuvCalibration *c)
{
  g_assert_cmpmem (&c->camera, sizeof c->camera, &expected.camera, sizeof expected.camera);
  g_assert_cmpmem (c->k, sizeof c->k, expected.k, sizeof expected.k);
}

static void
assert_reads (const char *bytes, gsize size, CuvCalibrationOptions options, CuvLensModel model)
{
  g_autoptr (GError) error = NULL;
  CuvCalibration c;

  read_bytes (bytes, size, options, &c, NULL, &error);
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
  assert_like (error->message, pattern);
}

static void
assert_refused_with (
    const char *bytes, gsize size, CuvCalibrationOptions options, const char *pattern)
{
  g_autoptr (GError) error = NULL;
  CuvCalibration c;

  read_bytes (bytes, size, options, &c, NULL, &error);
  assert_message (error, pattern);
}

static void
assert_refused (const char *bytes, gsize size, const char *pattern)
{
  assert_refused_with (bytes, size, DEFAULTS, pattern);
}

static void
test_saved_again (void)
{
  static const char *const edits[][2] = { { "\n", "\n" }, { "\n", "\r\n" }, { "\n", "\r" },
    { "00 ", "00\t" }, { "\n", "  \n\n" }, { "camera_matrix", "cameraMatrix" },
    { "distortion_coefficients", "distCoeffs" }, { "---\n", "" }, { "%YAML:1.0", "%YAML 1.2" },
    { "%YAML", "# Kamera \xfc\n%YAML" }, { "\n    \"", "\n\t\"" }, { "\n  ", "\n\t" },
    { "\n  ", "\n\xc2\xa0 " }, { ": ", ":\xc2\xa0" } };

  for (guint s = 0; s < G_N_ELEMENTS (samples); s++) {
    g_autofree char *text = load_sample (samples[s].name);
    g_autofree char *marked = g_strconcat ("\xef\xbb\xbf", text, NULL);
    gsize size;
    g_autofree char *wide = g_convert (marked, -1, "UTF-16LE", "UTF-8", NULL, &size, NULL);

    assert_reads (marked, strlen (marked), samples[s].options, samples[s].model);
    assert_reads (wide, size, samples[s].options, samples[s].model);
    for (guint i = 0; i < G_N_ELEMENTS (edits); i++) {
      g_auto (GStrv) parts = g_strsplit (text, edits[i][0], -1);
      g_autofree char *edited = g_strjoinv (edits[i][1], parts);

      assert_reads (edited, strlen (edited), samples[s].options, samples[s].model);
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
    SIZE "camera:\n- K: [" K "]\n- D: [" D "]\n",
    SIZE "intrinsics: {" LENS "}\ncamera_model: HERO10\nxi: 0\nR: rear\nP: [1, 2]\n",
    "image_width:640\nimage_height:480\nK:[" K "]\nD:[" D
    "]\nsee: the page at\n  http://example.org\n",
    "D = [0.1, 0.2]\nNone\n" OST ("a", OST_K, OST_D " 0 0 0 0") "('Wrote it to', '/tmp/a')\n",
    "[image]\nwidth 640\nheight 480\n[externals]\ntranslation\n0 0 0\nrotation\n0 0 0\n"
    "[a] # name\ncamera matrix " OST_K "\ndistortion\n" OST_D " 0",
    ORB ("Camera") "Camera.p1: 1e-3\nCamera.p2: -2e-3\nCamera.cols: 640\nCamera.rows: 480\n",
    GYROFLOW (D ", 0", ", \"distortion_model\": \"opencv_standard\", \"dim\": [640, 480]"),
  };
  static const char *const fisheye[] = {
    SIZE "K: [" K "]\nD: [" D "]\nfisheye_model: 1\n",
    SIZE "K: [" K "]\nD: [" D ", 0]\ndistortion_model: \"equidistant\"\n",
    SIZE "K: [" K "]\nD: [" D "]\ncamera_model: OPENCV_FISHEYE\n",
    KALIBR "distortion_model: equidistant\ndistortion_coeffs: [" D "]\n",
    ORB ("Camera") "Camera.k3: 1e-3\nCamera.k4: -2e-3\nCamera.type: \"KannalaBrandt8\"\n"
                   "Camera.width: 640\nCamera.height: 480\n",
    "{\"calibration_data\": " GYROFLOW (D, ", \"calib_dimension\": {\"w\": 640, \"h\": 480}") "}",
  };

  for (guint i = 0; i < G_N_ELEMENTS (standard); i++)
    assert_reads (standard[i], strlen (standard[i]), DEFAULTS, CUV_LENS_STANDARD);
  for (guint i = 0; i < G_N_ELEMENTS (fisheye); i++)
    assert_reads (fisheye[i], strlen (fisheye[i]), DEFAULTS, CUV_LENS_FISHEYE);
}

static void
test_broken (void)
{
  static const char *const cases[][2] = {
    { "", "*no camera_matrix*" },
    { "K: [" K "]\n", "*no distortion_coefficients*" },
    { SIZE "K: [" K "\nD: [" D "]\n", "*line 4: a comma or the closing ] is missing*from line 3" },
    { "<a>\n<K>1</a>", "*line 2: the XML is damaged*<K> from line 2" },
    { "{\"K\": [" K "]\n\"D\": 1}", "*line 2: a comma or the closing } is missing*" },
    { "K: [1,", "*cut short" },
    { "a: 1\nb: \"c\n", "*line 2: the text in quotes is not closed*" },
    { "a: 1\nfocal length 5\nb: 2\n", "*line 2 is not a \"key: value\"*ost.txt*" },
    { "P0: 7.2e+02 0 6.1e+02\n", "*no camera_matrix*Kalibr*" },
    { OST ("a", "520,5 0 318 0 522 242 0 0 1", OST_D), "*line 7: camera matrix*with a point*" },
    { OST ("a", "520 0 318", OST_D), "*line 7: camera matrix has 3 numbers*" },
    { "intrinsics: [1, 2, 3]\n", "*line 1: intrinsics has 3 numbers*" },
    { "intrinsics: [0.5, 0.5, 0.5, 0.5]\n", "*line 1: intrinsics*in pixels" },
    { KALIBR "distortion_model: none\ndistortion_coeffs: [" D "]\n", "*\"none\"*lens-model*" },
    { "Camera.fx: 500\nCamera.fy: 500\n", "*line 1: Camera.fx has no cx beside it" },
    { "camera_fx: 5\ncamera_fy: 5\ncamera_cx: 5\ncamera_cy: 5\ncamera_d: [" D "]\n", "*no k1*" },
    { ORB ("Camera") "Camera.type: KannalaBrandt8\n", "*no k3*" },
    { ORB ("Camera") "Camera.k1: 0\n", "*line 7: Camera.k1 repeats Camera.k1 from line 5*" },
    { "K: [" K "]\nmtx: [" K "]\n", "*line 2: mtx repeats K from line 1*" },
    { "K: [" K "]\nD: [-0,25, 0,08, 0,001, -0,002]\n", "*line 2: D*with a point, not a comma" },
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
    { "K: [" K "]\nD: [" D "]\nimage_width: 640\n", "*line 3: image_width has no height*" },
    { "K: [" K "]\nD: [" D "]\nwidth: 0\nheight: 4\n", "*line 3: width must be a positive*" },
    { "a: &a [1]\nK: *a\n", "*line 2: K refers to another key*" },
    { "K: !!python/object/apply:numpy.core.multiarray._reconstruct\n  args: [0]\n  state: [1]\n",
        "*line 1: K is a pickled NumPy array*" },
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

    cuv_calibration_read (paths[i][0], &DEFAULTS, &c, NULL, &error);
    assert_message (error, paths[i][1]);
  }
}

/* A file that is cut short is refused, or still has every number. That takes brackets round them.
 */
static void
test_truncated (void)
{
  for (guint s = 0; s < G_N_ELEMENTS (samples); s++) {
    g_autofree char *text = load_sample (samples[s].name);
    CuvCalibration c;

    if (g_str_has_prefix (samples[s].name, "ost") || g_str_has_prefix (samples[s].name, "orb"))
      continue;
    for (gsize size = 0; text[size]; size++) {
      if (read_bytes (text, size, samples[s].options, &c, NULL, NULL))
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

  assert_reads (nested, strlen (nested), DEFAULTS, CUV_LENS_FISHEYE);
}

static void
test_several_cameras (void)
{
  /* The file, the camera that has the expected lens, and the list of them all. */
  static const char *const cases[][3] = {
    { SIZE "rig: {left: {" OTHER_LENS "}, right: {" LENS "}}", "Right", "rig/left, rig/right" },
    { SIZE "a: {b: {" OTHER_LENS "}}\nb: {" LENS "}", "b", "a/b, b" },
    { SIZE "fisheye: {" OTHER_LENS "}\ntele: {" LENS "}", "tele", "fisheye, tele" },
    { SIZE "all: [{" OTHER_LENS "}, {" LENS "}]", "1", "all/0, all/1" },
    { SIZE "all: [{c: {" LENS "}}, {c: {" OTHER_LENS "}}]", "0/c", "all/0/c, all/1/c" },
    { "[{name: a, dim: [8, 6], " OTHER_LENS "}, {name: b, dim: [640, 480], " LENS "}]", "b",
        "a, b" },
    { SIZE "M1: [" OTHER_K "]\nD1: [0, 0, 0, 0, 0]\nM2: [" K "]\nD2: [" D ", 0]\n", "2", "1, 2" },
    { SIZE "mtxL: [" K "]\ndistL: [" D ", 0]\nmtxR: [" OTHER_K "]\n", "L", "l, r" },
    { "<opencv_storage><dim>640 480</dim><K_left>1 0 0 0 1 0 0 0 1</K_left><K_right>" OST_K
      "</K_right><D_right>" OST_D "</D_right></opencv_storage>",
        "right", "left, right" },
    { OST ("rig/left", "1 0 0 0 1 0 0 0 1", "0 0 0 0 0") OST ("rig/right", OST_K, OST_D " 0"),
        "right", "rig/left, rig/right" },
    { "Camera.width: 640\nCamera.height: 480\nCamera1.fx: 1\n" ORB (
          "Camera2") "Camera2.p1: 1e-3\nCamera2.p2: -2e-3\n",
        "Camera2", "Camera1, Camera2" },
    { ORB ("Camera") "LEFT.width: 640\nLEFT.height: 480\nLEFT.K: [" K "]\nLEFT.D: [" D ", 0]\n"
                     "RIGHT.K: [" OTHER_K "]\n",
        "LEFT", "Camera, left, right" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    const char *text = cases[i][0];
    g_autofree char *pattern = g_strconcat ("*Set camera to one of: ", cases[i][2], NULL);

    assert_reads (text, strlen (text), (CuvCalibrationOptions){ cases[i][1] }, CUV_LENS_STANDARD);
    assert_refused (text, strlen (text), pattern);
    assert_refused_with (text, strlen (text), (CuvCalibrationOptions){ "ight" }, pattern);
  }
}

static void
test_camera_is_unclear (void)
{
  static const char one[] = "{" LENS "}", twins[] = "a: {c: {" LENS "}}\nb: {c: {" LENS "}}";
  CuvCalibrationOptions options = { "c" };
  g_autoptr (GString) many = g_string_new (NULL);

  assert_refused_with (one, strlen (one), options, "*one camera, with no name*");
  assert_refused_with (twins, strlen (twins), options, "*fits 2 of its cameras*a/c, b/c*");
  for (int i = 0; i < 256; i++)
    g_string_append_printf (many, "cam%d: %s\n", i, one);
  assert_refused (many->str, many->len, "*256 cameras*cam31, ...");
  g_string_append_printf (many, "last: %s\n", one);
  assert_refused (many->str, many->len, "*more than 256 cameras*");
}

/* Not even lens-model makes one of these another. */
static void
test_lacking_models (void)
{
  static const char *const cases[][2] = {
    { "camera_model: omni\nintrinsics: [1, 5, 5, 3, 2]\n", "*camera_model is \"omni\"*" },
    { "camera_model: ds\nintrinsics: [0, 1, 5, 5, 3, 2]\n", "*camera_model is \"ds\"*" },
    { KALIBR "distortion_model: fov\ndistortion_coeffs: [0.9]\n", "*distortion_model is \"fov\"*" },
    { "{" LENS ", xi: {rows: 1, cols: 1, data: [1.2]}}", "*xi belongs to the omnidirectional*" },
    { "{" LENS ", model: eucm}", "*model is \"eucm\"*" },
    { "model_type: MEI\nprojection_parameters: {gamma1: 900}\n", "*model_type is \"MEI\"*" },
    { ORB ("Camera") "Camera.model: equirectangular\n", "*is \"equirectangular\"*" },
    { GYROFLOW (D, ", \"distortion_model\": \"sony\""), "*distortion_model is \"sony\"*" },
    { GYROFLOW (D, ", \"digital_lens\": \"gopro_superview\""), "*is \"gopro_superview\"*" },
  };

  for (guint i = 0; i < 3 * G_N_ELEMENTS (cases); i++)
    assert_refused_with (cases[i / 3][0], strlen (cases[i / 3][0]),
        (CuvCalibrationOptions){ .lens_model = i % 3 }, cases[i / 3][1]);
}

static void
test_ambiguous_models (void)
{
  static const struct {
    const char *text;
    CuvLensModel guess;
  } cases[] = {
    { "K: [" K "]\nD: [" D "]\n", CUV_LENS_STANDARD },
    { KALIBR "distortion_coeffs: [" D "]\n", CUV_LENS_STANDARD },
    { OST ("a", OST_K, OST_D), CUV_LENS_STANDARD },
    { ORB ("Camera") "Camera.k3: 1e-3\nCamera.k4: -2e-3\n", CUV_LENS_FISHEYE },
  };
  static const char unknown[] = "{" LENS ", distortion_model: Brown}";
  CuvCalibrationOptions fisheye = { .lens_model = CUV_LENS_FISHEYE };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    CuvCalibration guessed = read_text (cases[i].text, DEFAULTS, "*ambiguous*lens-model*");
    CuvCalibration told = read_text (cases[i].text, fisheye, "");

    g_assert_cmpint (guessed.model, ==, cases[i].guess);
    g_assert_cmpint (told.model, ==, CUV_LENS_FISHEYE);
    assert_expected (&guessed);
    assert_expected (&told);
  }
  read_text ("{" LENS "}", DEFAULTS, "");
  read_text (ORB ("Camera"), DEFAULTS, "");
  assert_refused (unknown, strlen (unknown), "*\"Brown\"*lens-model");
  read_text (unknown, (CuvCalibrationOptions){ .lens_model = CUV_LENS_STANDARD }, "");
}

static void
test_no_distortion (void)
{
  static const char *const texts[] = { KALIBR "distortion_model: none\ndistortion_coeffs: []\n",
    ORB ("Camera1") "Camera.type: Rectified\n", GYROFLOW ("0, 0, 0, 0", ""), GYROFLOW ("", "") };
  static const double zeros[8];

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++) {
    CuvCalibration c = read_text (texts[i], DEFAULTS, "");

    g_assert_cmpint (c.model, ==, CUV_LENS_STANDARD);
    g_assert_cmpmem (c.k, sizeof c.k, zeros, sizeof zeros);
  }
}

static void
test_rectification (void)
{
  static const char turned[] = "{" LENS ", R: [0.8, -0.6, 0, 0.6, 0.8, 0, 0, 0, 1]}";
  static const char same[] = "{" LENS ", R: [1, 0, 0, 0, 1, 0, 0, 0, 1], P: [" K "]}";
  static const char *const without[] = { "{" LENS "}",
    "{" LENS ", R: [0, 0, 0, 0, 0, 0, 0, 0, 0], P: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]}",
    "{" LENS ", R: [0.8, -0.6, 0, 0.6, 0.8, 0, 0, 0, 1], T: [1, 2, 3]}" };
  static const char *const broken[][2] = { { "{" LENS ", R: [1, 2, 3]}", "*R has 3 numbers*" },
    { "{" LENS ", R: [-1, 0, 0, 0, 1, 0, 0, 0, 1]}", "*R is not a rotation*" },
    { "{" LENS ", P: [-5, 0, 3, 0, 0, 5, 2, 0, 0, 0, 1, 0]}", "*P must be*" } };
  g_autofree char *ost = load_sample ("ost.txt");
  CuvCalibrationOptions rectify = { .rectify = TRUE };

  g_assert_false (read_text (ost, DEFAULTS, "*: projection is ignored*rectify=true*").rectify);
  g_assert_false (read_text (turned, DEFAULTS, "*: R is ignored*rectify=true*").rectify);
  g_assert_false (read_text (same, DEFAULTS, "").rectify);
  g_assert_cmpfloat (read_text (ost, rectify, "").projection.m[1][2], ==, 243.1);
  g_assert_cmpfloat (read_text (turned, rectify, "").projection.m[1][2], ==, 242.5);

  for (guint i = 0; i < G_N_ELEMENTS (without); i++) {
    read_text (without[i], DEFAULTS, "");
    g_assert_false (read_text (without[i], rectify, "*rectify=true does nothing*").rectify);
  }
  for (guint i = 0; i < G_N_ELEMENTS (broken); i++) {
    read_text (broken[i][0], DEFAULTS, "*");
    assert_refused_with (broken[i][0], strlen (broken[i][0]), rectify, broken[i][1]);
  }
}

static void
test_gyroflow_crop_and_stretch (void)
{
  CuvCalibration c = read_text (GYROFLOW (D,
                                    ", \"calib_dimension\": {\"w\": 640, \"h\": 480}, "
                                    "\"crop\": 0.5, \"input_horizontal_stretch\": 2"),
      DEFAULTS, "");
  CuvImageDesc squeezed = cuv_image_desc (CUV_FORMAT_GRAY8, 320, 480);
  CuvImageDesc other = cuv_image_desc (CUV_FORMAT_GRAY8, 480, 480);
  CuvLens lens;

  g_assert_true (cuv_lens_init (&lens, &c, &squeezed, -1, NULL));
  g_assert_cmpfloat (lens.calibration.camera.fx, ==, 520.5);
  g_assert_cmpfloat (lens.calibration.camera.fy, ==, 1045.5);
  g_assert_false (cuv_lens_init (&lens, &c, &other, -1, NULL));
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/saved-again", test_saved_again);
  g_test_add_func ("/other-writers", test_other_writers);
  g_test_add_func ("/sections", test_sections);
  g_test_add_func ("/several-cameras", test_several_cameras);
  g_test_add_func ("/camera-is-unclear", test_camera_is_unclear);
  g_test_add_func ("/lacking-models", test_lacking_models);
  g_test_add_func ("/ambiguous-models", test_ambiguous_models);
  g_test_add_func ("/no-distortion", test_no_distortion);
  g_test_add_func ("/rectification", test_rectification);
  g_test_add_func ("/gyroflow-crop-and-stretch", test_gyroflow_crop_and_stretch);
  g_test_add_func ("/broken", test_broken);
  g_test_add_func ("/huge-or-no-file", test_huge_or_no_file);
  g_test_add_func ("/truncated", test_truncated);
  g_test_add_func ("/other-sizes", test_other_sizes);
  return g_test_run ();
}
