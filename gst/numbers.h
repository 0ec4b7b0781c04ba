/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Properties that are lists of numbers. */
#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/* An array property as it was set, right or wrong. A setter cannot fail, so it is checked later. */
typedef struct {
  guint count; /* 0 if it is not set */
  double values[9]; /* the first of them, with NaN for what was not a number */
} CuvNumbers;

/* From a GstValueArray of numbers of any types, or of arrays of them. */
CuvNumbers cuv_numbers_from_value (const GValue *value);
void cuv_numbers_to_value (const CuvNumbers *numbers, GValue *value);

G_END_DECLS
