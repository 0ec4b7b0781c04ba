/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/numbers.h"

#include <math.h>

static void
append_value (CuvNumbers *numbers, const GValue *value)
{
  g_auto (GValue) number = G_VALUE_INIT;

  if (GST_VALUE_HOLDS_ARRAY (value)) {
    for (guint i = 0; i < gst_value_array_get_size (value); i++)
      append_value (numbers, gst_value_array_get_value (value, i));
    return;
  }

  g_value_init (&number, G_TYPE_DOUBLE);
  if (numbers->count < G_N_ELEMENTS (numbers->values))
    numbers->values[numbers->count] =
        g_value_transform (value, &number) ? g_value_get_double (&number) : NAN;
  numbers->count++;
}

CuvNumbers
cuv_numbers_from_value (const GValue *value)
{
  CuvNumbers numbers = { 0 };

  append_value (&numbers, value);
  return numbers;
}

void
cuv_numbers_to_value (const CuvNumbers *numbers, GValue *value)
{
  g_auto (GValue) number = G_VALUE_INIT;

  g_value_init (&number, G_TYPE_DOUBLE);
  for (guint i = 0; i < MIN (numbers->count, G_N_ELEMENTS (numbers->values)); i++) {
    g_value_set_double (&number, numbers->values[i]);
    gst_value_array_append_value (value, &number);
  }
}
