/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whatever morphology's mask holds, it gives an error, or a footprint that spells it again. */
#include "kernels/morph/footprint.h"

#include "tests/fuzz/fuzz.h"

static char *
spell (const CuvFootprint *footprint)
{
  const int width = footprint->width, height = footprint->height, pitch = width + 1;
  const int run_width = footprint->kind == CUV_FOOTPRINT_RECT ? width : 1;
  char *mask = g_strnfill (height * pitch - 1, '0');
  int shortest = 1;

  for (int y = 1; y < height; y++)
    mask[y * pitch - 1] = '/';
  for (guint i = 0; i < footprint->runs->len; i++) {
    const CuvMorphRun run = g_array_index (footprint->runs, CuvMorphRun, i);

    g_assert_true (run.x >= 0 && run.x + run_width <= width);
    g_assert_true (run.y >= 0 && run.y + run.length <= height);
    g_assert_cmpint (run.length, >=, shortest);
    shortest = run.length;
    for (int y = run.y; y < run.y + run.length; y++)
      memset (mask + y * pitch + run.x, '1', run_width);
  }
  return mask;
}

static void
check_mask (const char *mask, int anchor)
{
  g_autoptr (GError) error = NULL;
  CuvMorphParams params = CUV_MORPH_PARAMS_DEFAULT;

  params.mask = mask;
  params.anchor_x = params.anchor_y = anchor;

  g_autoptr (CuvFootprint) footprint = cuv_footprint_new (&params, &error);
  if (!footprint) {
    fuzz_check_refusal (error);
    return;
  }

  g_assert_no_error (error);
  g_assert_cmpint (MAX (footprint->width, footprint->height), <=, CUV_MORPH_MAX_SIZE);
  g_assert_true (footprint->anchor_x >= 0 && footprint->anchor_x < footprint->width);
  g_assert_true (footprint->anchor_y >= 0 && footprint->anchor_y < footprint->height);
  g_assert_cmpuint (footprint->runs->len, >, 0);

  /* An empty mask leaves the default shape. */
  g_autofree char *spelt = spell (footprint);
  g_assert_cmpstr (spelt, ==, *mask ? mask : "111/111/111");
  g_assert_true ((footprint->kind == CUV_FOOTPRINT_PLUS) ==
      (g_str_equal (mask, "010/111/010") && footprint->anchor_x == 1));
}

/* Few mutations leave the rows equally long, so the bytes are also taken as the cells of a mask
 * that is well formed, though it may be too large. The first gives its width. */
static char *
mask_from_bits (const guint8 *data, gsize size)
{
  const gsize width = data[0] + 1, cells = 8 * (size - 1) / width * width;
  GString *mask = g_string_new (NULL);

  for (gsize i = 0; i < cells; i++) {
    if (i > 0 && i % width == 0)
      g_string_append_c (mask, '/');
    g_string_append_c (mask, data[1 + i / 8] >> i % 8 & 1 ? '1' : '0');
  }
  return g_string_free (mask, FALSE);
}

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  if (size == 0)
    return 0;

  g_autofree char *text = g_strndup ((const char *) data, size);
  g_autofree char *cells = mask_from_bits (data, size);

  check_mask (text, CUV_MORPH_CENTER);
  check_mask (text, 2);
  check_mask (cells, CUV_MORPH_CENTER);
  return 0;
}
