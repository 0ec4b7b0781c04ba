/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whatever cudawarp's lists and numbers hold, they give an invertible matrix or an error. */
#include "gst/warp/geometry.h"

#include <math.h>

#include "tests/fuzz/fuzz.h"

typedef struct {
  const guint8 *data;
  gsize size;
} Input;

/* Zeros follow the end. */
static guint8
next_byte (Input *input)
{
  if (input->size == 0)
    return 0;
  input->size--;
  return *input->data++;
}

/* Small whole numbers make sense more often than random bits, so there are both. */
static double
next_number (Input *input)
{
  guint8 kind = next_byte (input), bytes[sizeof (double)];
  double number;

  if (kind < 128)
    return kind < 120 ? kind : 119 - kind;
  for (gsize i = 0; i < sizeof bytes; i++)
    bytes[i] = next_byte (input);
  memcpy (&number, bytes, sizeof number);
  return number;
}

static void
next_array (Input *input, GValue *array, int depth)
{
  g_value_init (array, GST_TYPE_ARRAY);
  for (int count = next_byte (input) % 12; count > 0; count--) {
    g_auto (GValue) entry = G_VALUE_INIT;

    if (depth < 2 && next_byte (input) == '<')
      next_array (input, &entry, depth + 1);
    else
      g_value_set_double (g_value_init (&entry, G_TYPE_DOUBLE), next_number (input));
    gst_value_array_append_value (array, &entry);
  }
}

static CuvNumbers
next_list (Input *input)
{
  g_auto (GValue) array = G_VALUE_INIT;

  next_array (input, &array, 0);
  return cuv_numbers_from_value (&array);
}

/* The properties' ranges keep out what is not finite. */
static double
next_setting (Input *input, double usual)
{
  double number = next_number (input);

  return isfinite (number) && number != 0 ? number : usual;
}

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  gst_init (NULL, NULL);

  g_autoptr (GError) error = NULL;
  g_autoptr (GstBuffer) buffer = gst_buffer_new ();
  CuvImageDesc in = cuv_image_desc (CUV_FORMAT_GRAY8, 64, 48);
  CuvImageDesc out = cuv_image_desc (CUV_FORMAT_GRAY8, 40, 30);
  Input input = { data, size };
  CuvWarpGeometry geometry;
  CuvMatrix matrix;

  geometry.matrix = next_list (&input);
  geometry.source_points = next_list (&input);
  geometry.target_points = next_list (&input);
  geometry.angle = next_setting (&input, 0);
  geometry.scale = next_setting (&input, 1);
  geometry.translate_x = next_setting (&input, 0);
  geometry.translate_y = next_setting (&input, 0);
  geometry.inverse = next_byte (&input) % 2;

  if (cuv_warp_geometry_resolve (&geometry, buffer, &in, &out, &matrix, &error))
    g_assert_true (cuv_matrix_is_invertible (matrix));
  else
    fuzz_check_refusal (error);
  return 0;
}
