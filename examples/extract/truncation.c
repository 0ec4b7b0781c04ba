/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "examples/extract/truncation.h"

#include <fcntl.h>
#include <gst/gst.h>
#include <string.h>
#include <unistd.h>

#include "examples/extract/error.h"

#define HEADER_BYTES 16

static guint64
box_length (const guint8 *header)
{
  guint64 length = GST_READ_UINT32_BE (header);

  return length == 1 ? GST_READ_UINT64_BE (header + 8) : length;
}

/* The leading zeros of an EBML size tell its width. All ones stands for unknown. */
static guint64
ebml_length (const guint8 *header)
{
  int width = 1;

  while (width <= 8 && !(header[4] & 0x100 >> width))
    width++;
  if (width > 8)
    return 0;

  guint64 ones = (G_GUINT64_CONSTANT (1) << 7 * width) - 1;
  guint64 size = GST_READ_UINT64_BE (header + 4) >> (64 - 8 * width) & ones;
  return size == ones ? 0 : 4 + width + size;
}

/* Of the top-level chunk that starts with @header. 0 if it is none, or does not say. */
static guint64
chunk_length (const guint8 *header)
{
  static const char *const boxes[] = { "ftyp", "moov", "mdat", "moof", "free", "skip", "wide",
    "uuid", "sidx", "styp" };
  static const guint32 ebml_header = 0x1a45dfa3, ebml_segment = 0x18538067;
  guint32 id = GST_READ_UINT32_BE (header), riff_size = GST_READ_UINT32_LE (header + 4);

  if (memcmp (header, "RIFF", 4) == 0)
    return riff_size == G_MAXUINT32 ? 0 : (guint64) riff_size + 8;
  if (id == ebml_header || id == ebml_segment)
    return ebml_length (header);
  for (guint i = 0; i < G_N_ELEMENTS (boxes); i++) {
    if (memcmp (header + 4, boxes[i], 4) == 0)
      return box_length (header);
  }
  return 0;
}

gboolean
truncation_check (const char *path, GError **error)
{
  int fd = open (path, O_RDONLY | O_CLOEXEC);
  guint8 header[HEADER_BYTES];
  guint64 at = 0, length = 0;

  /* The decoder says why. */
  if (fd < 0)
    return TRUE;

  guint64 size = lseek (fd, 0, SEEK_END);
  while (pread (fd, header, sizeof header, (off_t) at) == sizeof header &&
      (length = chunk_length (header)) > 0 && length <= size - at) {
    at += length;
    length = 0;
  }
  close (fd);

  return length == 0 ||
      FAIL (error,
          "The file is cut short, by at least %" G_GUINT64_FORMAT " bytes. Fetch it again, or "
          "remux what there is",
          length - (size - at));
}
