/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/extract/timeline.h"

#include <math.h>

/* In frames. A cut or a join can leave out a few B-frames, and packed ones have placeholders. */
#define LEAST_HOLE 5.5
#define LEAST_LOSS 1.5

/* A steady rate has nine intervals of ten within this share of the usual one. Matroska rounds
 * times to milliseconds. */
#define JITTER 0.1
#define ROUNDING 0.0011

static int
compare_doubles (gconstpointer a, gconstpointer b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

static double
find_median (const Interval *intervals, guint count)
{
  g_autoptr (GArray) seconds = g_array_sized_new (FALSE, FALSE, sizeof (double), count);

  for (guint i = 0; i < count; i++)
    g_array_append_val (seconds, intervals[i].seconds);
  g_array_sort (seconds, compare_doubles);
  return g_array_index (seconds, double, (count - 1) / 2);
}

/* An encoder that is given no frames for a while goes on from its last one. What is left after a
 * loss starts at a key frame, or else refers to frames that are not there. */
const Interval *
timeline_find_gap (const GArray *array, Suspicion suspicion)
{
  const Interval *intervals = (const Interval *) array->data, *hole = NULL;
  const double usual = array->len ? find_median (intervals, array->len) : 0;
  guint irregular = 0;

  if (usual <= 0)
    return NULL;

  for (const Interval *at = intervals; at < intervals + array->len; at++) {
    if (suspicion == SUSPICION_PACKETS && at->seconds > LEAST_LOSS * usual + ROUNDING)
      return at;

    irregular += fabs (at->seconds - usual) > MAX (JITTER * usual, ROUNDING);
    if (at->seconds < LEAST_HOLE * usual)
      continue;
    if (!at->ends_at_key_frame && suspicion == SUSPICION_NONE)
      return NULL;
    hole = hole ?: at;
  }
  return irregular <= MAX (array->len / 10, 1) ? hole : NULL;
}
