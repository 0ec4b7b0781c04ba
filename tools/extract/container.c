/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/extract/container.h"

#include <fcntl.h>
#include <gst/gst.h>
#include <string.h>
#include <unistd.h>

#include "tools/extract/error.h"

#define HEADER_BYTES 16
#define SEARCH_BYTES 16384

#define EBML_HEADER 0x1a45dfa3
#define EBML_SEGMENT 0x18538067
#define EBML_INFO 0x1549a966
#define EBML_DURATION 0x4489
#define EBML_CLUSTER 0x1f43b675
#define EBML_CLUSTER_TEXT "\x1f\x43\xb6\x75"
#define EBML_UNSIZED G_MAXUINT64

#define RIFF_CHUNK_HEADER 8
#define RIFF_LIST_HEADER 12
#define STRH_LENGTH 40 /* where in that chunk a stream's count of frames is */
#define FRAMES_UNKNOWN 0x40000000 /* what FFmpeg puts there when it writes to a pipe */

typedef struct {
  int fd;
  guint64 size;
} File;

typedef struct {
  guint32 id;
  guint header_bytes;
  guint64 size; /* of the contents, or EBML_UNSIZED */
} Element;

/* FALSE if the file ends within @header, the rest of which is then zero. */
static gboolean
read_header (const File *file, guint64 at, guint8 header[HEADER_BYTES])
{
  memset (header, 0, HEADER_BYTES);
  return pread (file->fd, header, HEADER_BYTES, (off_t) at) == HEADER_BYTES;
}

/* Where @text next starts, or @end. */
static guint64
search (const File *file, guint64 at, guint64 end, const char *text)
{
  const ssize_t length = (ssize_t) strlen (text);
  char block[SEARCH_BYTES];

  for (ssize_t n; at < end && (n = pread (file->fd, block, sizeof block, (off_t) at)) >= length;
       at += n - length + 1) {
    const char *found = memmem (block, n, text, length);

    if (found)
      return MIN (at + (found - block), end);
  }
  return end;
}

/* The leading zeros of an EBML number tell its width. 9 if it is none. */
static int
ebml_width (guint8 first)
{
  int width = 1;

  while (width <= 8 && !(first & 0x100 >> width))
    width++;
  return width;
}

static gboolean
parse_element (const guint8 *header, Element *element)
{
  int id_width = ebml_width (header[0]), width = ebml_width (header[id_width]);

  if (id_width > 4 || width > 8)
    return FALSE;

  guint64 ones = (G_GUINT64_CONSTANT (1) << 7 * width) - 1;
  guint64 size = GST_READ_UINT64_BE (header + id_width) >> (64 - 8 * width) & ones;
  *element = (Element){ GST_READ_UINT32_BE (header) >> (32 - 8 * id_width), id_width + width,
    size == ones ? EBML_UNSIZED : size };
  return TRUE;
}

static guint64
box_length (const guint8 *header)
{
  guint64 length = GST_READ_UINT32_BE (header);

  return length == 1 ? GST_READ_UINT64_BE (header + 8) : length;
}

/* Of the top-level chunk that starts with @header. 0 if it is none, or does not say. */
static guint64
chunk_length (const guint8 *header)
{
  static const char *const boxes[] = { "ftyp", "moov", "mdat", "moof", "free", "skip", "wide",
    "uuid", "sidx", "styp" };
  guint32 riff_size = GST_READ_UINT32_LE (header + 4);
  Element element;

  if (memcmp (header, "RIFF", 4) == 0)
    return riff_size == G_MAXUINT32 ? 0 : (guint64) riff_size + RIFF_CHUNK_HEADER;
  if (parse_element (header, &element) && (element.id == EBML_HEADER || element.id == EBML_SEGMENT))
    return element.size == EBML_UNSIZED ? 0 : element.header_bytes + element.size;
  for (guint i = 0; i < G_N_ELEMENTS (boxes); i++) {
    if (memcmp (header + 4, boxes[i], 4) == 0)
      return box_length (header);
  }
  return 0;
}

static guint64
count_missing_bytes (const File *file)
{
  guint8 header[HEADER_BYTES];

  for (guint64 at = 0, length; read_header (file, at, header) && (length = chunk_length (header));
       at += length) {
    if (length > file->size - at)
      return length - (file->size - at);
  }
  return 0;
}

/* Where the chain of elements breaks among the frames, or 0. A live recording has no size for its
 * segment, and may stop anywhere, so there a break counts only if a cluster follows it, or if the
 * file states its duration and ends within a cluster. */
static guint64
find_matroska_gap (const File *file)
{
  guint64 at = 0, end = file->size, cluster_end = 0;
  gboolean is_sized = FALSE, has_duration = FALSE, has_frames = FALSE, among_frames = FALSE;
  guint8 header[HEADER_BYTES];

  while (at < end) {
    Element e;

    read_header (file, at, header);
    if (!parse_element (header, &e))
      break;

    guint64 contents = at + e.header_bytes;
    gboolean has_size = e.size != EBML_UNSIZED;
    if (has_duration && e.id == EBML_CLUSTER && has_size && contents + e.size > end)
      return at;
    if (has_size ? contents + e.size > (at < cluster_end ? cluster_end : end)
                 : e.id != EBML_SEGMENT && e.id != EBML_CLUSTER)
      break;

    if (e.id == EBML_SEGMENT) {
      is_sized = has_size;
      end = has_size ? contents + e.size : end;
    } else if (e.id == EBML_CLUSTER) {
      has_frames = among_frames = TRUE;
      cluster_end = has_size ? contents + e.size : 0;
    } else if (e.id == EBML_DURATION) {
      has_duration = GST_READ_UINT16_BE (header + e.header_bytes) != 0; /* the float's exponent */
      contents += e.size;
    } else if (e.id != EBML_INFO || has_frames) {
      /* Only the segment's own children, such as its index, have ids of four bytes. */
      among_frames &= e.id <= 0xffffff;
      contents += e.size;
    }
    at = contents;
  }

  if (at >= end || !has_frames)
    return 0;
  if (at < cluster_end || (is_sized && among_frames))
    return at;
  return search (file, at + 1, end, EBML_CLUSTER_TEXT) < end ? at : 0;
}

static gboolean
is_chunk_id (const guint8 *id)
{
  return g_ascii_isprint (id[0]) && g_ascii_isprint (id[1]) && g_ascii_isprint (id[2]) &&
      g_ascii_isprint (id[3]);
}

/* As "00dc" and "01wb" are. */
static gboolean
is_stream_id (const guint8 *id)
{
  return g_ascii_isdigit (id[0]) && g_ascii_isdigit (id[1]) && g_ascii_islower (id[2]);
}

typedef struct {
  int streams;
  char video_id[4]; /* how the ids of the first video stream's chunks start */
  guint32 stated_frames, frames; /* with the empty ones by which the frame rate varies */
} Avi;

static void
note_chunk (Avi *avi, const File *file, guint64 at, const guint8 *header)
{
  if (*avi->video_id) {
    avi->frames += memcmp (header, avi->video_id, 3) == 0;
  } else if (memcmp (header, "strh", 4) == 0) {
    guint8 length[HEADER_BYTES];

    if (memcmp (header + RIFF_CHUNK_HEADER, "vids", 4) == 0) {
      read_header (file, at + STRH_LENGTH, length);
      avi->stated_frames = GST_READ_UINT32_LE (length);
      if (avi->stated_frames >= FRAMES_UNKNOWN)
        avi->stated_frames = 0;
      g_snprintf (avi->video_id, sizeof avi->video_id, "%02dd", avi->streams % 100);
    }
    avi->streams++;
  }
}

/* Where the chain of chunks first breaks among the frames, or 0. Some cameras leave room between
 * chunks, so a break counts only if frames are lost. */
static guint64
find_avi_gap (const File *file)
{
  guint64 at = 0, movi_end = 0, gap = 0;
  guint32 frames_before_gap = 0;
  guint8 header[HEADER_BYTES];
  Avi avi = { 0 };

  while (at < file->size) {
    read_header (file, at, header);

    guint64 size = GST_READ_UINT32_LE (header + 4), end = at + RIFF_CHUNK_HEADER + size;
    if (memcmp (header, "RIFF", 4) == 0 || memcmp (header, "LIST", 4) == 0) {
      /* A file that was written to a pipe has no true sizes for its lists. */
      if (memcmp (header + RIFF_CHUNK_HEADER, "movi", 4) == 0)
        movi_end = size > 4 ? MIN (end, file->size) : file->size;
      at += RIFF_LIST_HEADER;
    } else if (is_chunk_id (header) && end <= file->size) {
      note_chunk (&avi, file, at, header);

      /* Not every writer pads its chunks to an even size, as it should. */
      if (size % 2)
        read_header (file, end, header);
      at = end + (size % 2 && !is_stream_id (header));
    } else {
      if (!movi_end || !*avi.video_id)
        return 0;
      if (!gap) {
        gap = at;
        frames_before_gap = avi.frames;
      }
      if (at >= movi_end)
        break;
      at = search (file, at + 1, movi_end, avi.video_id);
    }
  }
  if (avi.stated_frames)
    return avi.frames < avi.stated_frames ? gap : 0;

  /* Such a file has no index either, so the demuxer stops at the break. */
  return avi.frames > frames_before_gap ? gap : 0;
}

static guint64
find_gap (const File *file)
{
  guint8 header[HEADER_BYTES];

  read_header (file, 0, header);
  if (GST_READ_UINT32_BE (header) == EBML_HEADER)
    return find_matroska_gap (file);
  if (memcmp (header, "RIFF", 4) == 0 && memcmp (header + RIFF_CHUNK_HEADER, "AVI ", 4) == 0)
    return find_avi_gap (file);
  return 0;
}

gboolean
container_check (const char *path, GError **error)
{
  File file = { open (path, O_RDONLY | O_CLOEXEC) };

  /* The decoder says why. */
  if (file.fd < 0)
    return TRUE;

  file.size = MAX (lseek (file.fd, 0, SEEK_END), 0);

  guint64 missing = count_missing_bytes (&file), gap = missing ? 0 : find_gap (&file);
  close (file.fd);

  if (missing)
    return FAIL (error,
        "The file is cut short, by at least %" G_GUINT64_FORMAT " bytes. Fetch it again, or "
        "remux what there is",
        missing);
  return !gap ||
      FAIL (error,
          "The file is damaged near byte %" G_GUINT64_FORMAT ". Fetch it again, or remux what "
          "there is",
          gap);
}
