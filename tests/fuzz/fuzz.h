/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What libFuzzer's targets share. run.sh builds and runs them. */
#pragma once

#include <string.h>

#include "common/device/device.h"

int LLVMFuzzerTestOneInput (const guint8 *data, gsize size);

/* A refusal blames the settings, in a message that a terminal can show. */
static inline void
fuzz_check_refusal (const GError *error)
{
  g_assert_error (error, CUV_ERROR, CUV_ERROR_SETTINGS);
  g_assert_true (g_utf8_validate (error->message, -1, NULL));
  g_assert_cmpuint (strlen (error->message), <, 1000);
}
