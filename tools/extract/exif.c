/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/extract/exif.h"

#include <string.h>

#define TIFF_HEADER 8
#define TIFF_ENTRY 12 /* a tag, a type, a count and a value */
#define TIFF_ORIENTATION 274

#define PNG_SIGNATURE 8
#define PNG_CHUNK_FRAME 12 /* a length and a name before the contents, and a checksum after */

static guint32
read_number (const guint8 *at, int bytes, gboolean big_endian)
{
  guint32 number = 0;

  for (int i = 0; i < bytes; i++)
    number = number << 8 | at[big_endian ? i : bytes - 1 - i];
  return number;
}

Orientation
exif_tiff_orientation (const guint8 *data, gsize size)
{
  if (size < TIFF_HEADER)
    return ORIENTATION_UPRIGHT;

  const gboolean big_endian = data[0] == 'M';
  guint64 at = (guint64) read_number (data + 4, 4, big_endian) + 2;
  guint entries = at <= size ? read_number (data + at - 2, 2, big_endian) : 0;

  for (; entries > 0 && at + TIFF_ENTRY <= size; entries--, at += TIFF_ENTRY) {
    guint value = read_number (data + at + 8, 2, big_endian);

    if (read_number (data + at, 2, big_endian) == TIFF_ORIENTATION &&
        value >= ORIENTATION_UPRIGHT && value <= ORIENTATION_TURN_LEFT)
      return value;
  }
  return ORIENTATION_UPRIGHT;
}

Orientation
exif_png_orientation (const guint8 *data, gsize size)
{
  for (guint64 at = PNG_SIGNATURE, length; at + PNG_CHUNK_FRAME <= size;
       at += PNG_CHUNK_FRAME + length) {
    length = read_number (data + at, 4, TRUE);
    if (memcmp (data + at + 4, "eXIf", 4) == 0 && at + PNG_CHUNK_FRAME + length <= size)
      return exif_tiff_orientation (data + at + 8, length);
  }
  return ORIENTATION_UPRIGHT;
}
