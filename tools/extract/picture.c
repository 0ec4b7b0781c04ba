/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/extract/picture.h"

#include <math.h>
#include <string.h>

#define ROW_ALIGN 32 /* pixels */
#define STRIP 64 /* columns that are turned together, whose source rows stay in the cache */
#define WEIGHT_ONE 2048

Picture *
picture_new (int width, int height, int channels)
{
  Picture *self = g_new (Picture, 1);
  int stride = ((width + ROW_ALIGN - 1) & -ROW_ALIGN) * channels;
  gsize size = (gsize) stride * height + ROW_ALIGN * channels;
  guint8 *data = g_malloc (size);

  *self = (Picture){ width, height, channels, FALSE, data, stride, g_bytes_new_take (data, size) };
  return self;
}

void
picture_free (Picture *self)
{
  g_bytes_unref (self->owner);
  g_free (self);
}

static Picture *
replace (Picture *old, Picture *new)
{
  new->is_limited = old->is_limited;
  picture_free (old);
  return new;
}

Picture *
picture_to_gray (Picture *self)
{
  const int width = self->width;

  if (self->channels == 1)
    return self;

  Picture *gray = picture_new (width, self->height, 1);
  for (int y = 0; y < self->height; y++) {
    const guint8 *rgb = picture_row (self, y);
    guint8 *row = picture_row (gray, y);

    /* BT.601's weights, in 15 bits. */
    for (int x = 0; x < width; x++, rgb += 3)
      row[x] = (9798 * rgb[0] + 19235 * rgb[1] + 3735 * rgb[2] + (1 << 14)) >> 15;
  }
  return replace (self, gray);
}

static void
gather (guint8 *to, const guint8 *from, gssize step, int count, int channels)
{
  if (channels == 1) {
    for (int i = 0; i < count; i++)
      to[i] = from[i * step];
  } else {
    for (int i = 0; i < count; i++)
      memcpy (to + 3 * i, from + i * step, 3);
  }
}

Picture *
picture_orient (Picture *self, Orientation orientation)
{
  /* The corner that becomes the top left, and whether its column becomes the top row. */
  static const struct {
    gboolean right, bottom, transposes;
  } starts[] = {
    [ORIENTATION_MIRROR] = { TRUE, FALSE, FALSE },
    [ORIENTATION_HALF_TURN] = { TRUE, TRUE, FALSE },
    [ORIENTATION_FLIP] = { FALSE, TRUE, FALSE },
    [ORIENTATION_TRANSPOSE] = { FALSE, FALSE, TRUE },
    [ORIENTATION_TURN_RIGHT] = { FALSE, TRUE, TRUE },
    [ORIENTATION_TRANSVERSE] = { TRUE, TRUE, TRUE },
    [ORIENTATION_TURN_LEFT] = { TRUE, FALSE, TRUE },
  };

  if (orientation == ORIENTATION_UPRIGHT)
    return self;

  const gboolean right = starts[orientation].right, bottom = starts[orientation].bottom;
  const gboolean transposes = starts[orientation].transposes;
  const int channels = self->channels;
  const guint8 *corner =
      picture_row (self, bottom ? self->height - 1 : 0) + (right ? self->width - 1 : 0) * channels;
  const gssize across = right ? -channels : channels, down = bottom ? -self->stride : self->stride;
  const gssize x_step = transposes ? down : across, y_step = transposes ? across : down;
  Picture *upright = transposes ? picture_new (self->height, self->width, channels)
                                : picture_new (self->width, self->height, channels);

  for (int x = 0; x < upright->width; x += STRIP) {
    for (int y = 0; y < upright->height; y++)
      gather (picture_row (upright, y) + x * channels, corner + x * x_step + y * y_step, x_step,
          MIN (STRIP, upright->width - x), channels);
  }
  return replace (self, upright);
}

/* The two rows or columns that one of the output lies between. */
typedef struct {
  int index[2], weight[2];
} Taps;

static Taps
find_taps (int index, int from_size, int to_size)
{
  float position = (float) ((index + 0.5) * (1 / ((double) to_size / from_size)) - 0.5);
  int first = (int) floorf (position);
  float share = position - (float) first;

  return (Taps){ { CLAMP (first, 0, from_size - 1), CLAMP (first + 1, 0, from_size - 1) },
    { (int) lrintf ((1 - share) * WEIGHT_ONE), (int) lrintf (share * WEIGHT_ONE) } };
}

/* One source row's part of a sample, in quarters of a level. It drops bits where OpenCV does. */
static inline int
weigh (const guint8 *row, const Taps *x, int y_weight)
{
  return y_weight * ((row[x->index[0]] * x->weight[0] + row[x->index[1]] * x->weight[1]) >> 4) >>
      16;
}

Picture *
picture_resize (Picture *self, int width, int height)
{
  if (width == self->width && height == self->height)
    return self;

  const int channels = self->channels, samples = width * channels;
  Picture *resized = picture_new (width, height, channels);
  g_autofree Taps *columns = g_new (Taps, samples);

  for (int i = 0; i < samples; i++) {
    columns[i] = find_taps (i / channels, self->width, width);
    for (int k = 0; k < 2; k++)
      columns[i].index[k] = columns[i].index[k] * channels + i % channels;
  }

  for (int y = 0; y < height; y++) {
    const Taps rows = find_taps (y, self->height, height);
    const guint8 *above = picture_row (self, rows.index[0]);
    const guint8 *below = picture_row (self, rows.index[1]);
    guint8 *row = picture_row (resized, y);

    for (int i = 0; i < samples; i++)
      row[i] = (weigh (above, &columns[i], rows.weight[0]) +
                   weigh (below, &columns[i], rows.weight[1]) + 2) >>
          2;
  }
  return replace (self, resized);
}
