/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whatever a calibration file holds, it gives a lens that is finite or an error that is text. */
#include "gst/warp/calibration.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/fuzz/fuzz.h"

static void
check_lens (const CuvCalibration *calibration, double alpha)
{
  g_autoptr (GError) error = NULL;
  CuvImageDesc frame = cuv_image_desc (CUV_FORMAT_GRAY8, 640, 480);
  CuvLens lens;

  if (!cuv_lens_init (&lens, calibration, &frame, alpha, &error)) {
    fuzz_check_refusal (error);
    return;
  }
  g_assert_true (cuv_matrix_is_invertible (cuv_lens_rays (&lens)));
  g_assert_true (lens.max_r2 > 0);
}

static void
check_file (const char *path, CuvCalibrationOptions options)
{
  g_autoptr (GPtrArray) warnings = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GError) error = NULL;
  CuvCalibration calibration;

  if (cuv_calibration_read (path, &options, &calibration, warnings, &error)) {
    check_lens (&calibration, -1);
    check_lens (&calibration, 0.5);
  } else {
    fuzz_check_refusal (error);
    g_assert_nonnull (strstr (error->message, path));
  }
  for (guint i = 0; i < warnings->len; i++)
    g_assert_true (g_utf8_validate (warnings->pdata[i], -1, NULL));
}

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  int fd = memfd_create ("calibration", 0);
  g_autofree char *path = g_strdup_printf ("/proc/self/fd/%d", fd);

  g_assert_cmpint (write (fd, data, size), ==, size);
  check_file (path, (CuvCalibrationOptions){ size % 5 ? NULL : "cam1", size % 3, size % 2 == 1 });
  close (fd);
  return 0;
}
