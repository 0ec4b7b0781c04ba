/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a kernel's machine code needs, which its twin cannot tell. */
#include <stdlib.h>

#include "tests/support/standin/driver/internal.h"

/* A GPU hands out registers in eights, to groups of four warps. */
#define REGISTER_STEP 8
#define THREAD_STEP (4 * 32)

static int
fetch_number (const GMatchInfo *match, int group)
{
  g_autofree char *text = g_match_info_fetch (match, group);

  return atoi (text);
}

CUresult
find_resources (const char *kernel, Resources *resources)
{
  const char *path = g_getenv ("CUV_STANDIN_RESOURCES");
  g_autofree char *report = NULL;

  *resources = (Resources){ 0 };
  if (!path)
    return CUDA_SUCCESS;
  REQUIRE (g_file_get_contents (path, &report, NULL, NULL), CUDA_ERROR_NOT_FOUND);

  g_autofree char *entry = g_strdup_printf ("Function %s:\\s+REG:(\\d+) .*SHARED:(\\d+)", kernel);
  g_autoptr (GRegex) regex = g_regex_new (entry, 0, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  gboolean kernel_in_report = g_regex_match (regex, report, 0, &match);

  REQUIRE (kernel_in_report, CUDA_ERROR_NOT_FOUND);
  do { /* once for each architecture */
    resources->registers = MAX (resources->registers, fetch_number (match, 1));
    resources->shared_bytes = MAX (resources->shared_bytes, fetch_number (match, 2));
  } while (g_match_info_next (match, NULL));
  return CUDA_SUCCESS;
}

int
block_registers (const Resources *resources, int threads)
{
  return (resources->registers + REGISTER_STEP - 1) / REGISTER_STEP * REGISTER_STEP *
      ((threads + THREAD_STEP - 1) / THREAD_STEP * THREAD_STEP);
}
