/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/extract/reader.h"

#include "tools/extract/color.h"
#include "tools/extract/error.h"
#include "tools/extract/image.h"

struct Reader {
  const Options *options;
  gboolean follows_denseflow;
  const GPtrArray *files;
  Decoder *decoder; /* NULL for a folder */
  struct SwsContext *converter;
  GError *damage;

  guint count;
  int width, height;
  gboolean resizes;
};

gboolean
reader_follows_denseflow (const Options *options)
{
  return options->step == 0 || g_str_equal (options->quality, "opencv");
}

Reader *
reader_open (const Options *options, const Video *video, const GPtrArray *files, int threads,
    Nvdec *nvdec, GError **error)
{
  g_autoptr (Reader) self = g_new0 (Reader, 1);

  self->options = options;
  self->follows_denseflow = reader_follows_denseflow (options);
  self->files = files;
  if (!video->is_folder &&
      !(self->decoder = decoder_open (video->path, threads, nvdec, &self->damage, error)))
    return NULL;
  return g_steal_pointer (&self);
}

static Picture *
next_in_folder (Reader *self, GError **error)
{
  if (self->count == self->files->len)
    return NULL;

  const char *path = self->files->pdata[self->count];
  Picture *picture = image_read (path, !self->follows_denseflow, &self->converter, error);

  g_prefix_error (error, "Cannot decode %s: ", path);
  return picture && self->options->step ? picture_to_gray (picture) : picture;
}

static Picture *
next_in_video (Reader *self, GError **error)
{
  g_autoptr (AVFrame) frame = decoder_next (self->decoder, error);
  Picture *picture = frame && !self->follows_denseflow ? color_take_luma (frame) : NULL;

  if (!frame || (!picture && !(picture = color_to_rgb (frame, &self->converter, error))))
    return NULL;
  return picture_orient (self->options->step ? picture_to_gray (picture) : picture,
      decoder_orientation (self->decoder));
}

/* The first frame sets the size. Frames may differ from it only if they are written unscaled. */
static Picture *
fit (Reader *self, Picture *picture)
{
  if (self->count++ == 0) {
    self->width = picture->width;
    self->height = picture->height;
    self->resizes =
        options_resize (self->options, &self->width, &self->height) || self->options->step;
  }
  if (self->follows_denseflow && self->resizes)
    return picture_resize (picture, self->width, self->height);
  return picture;
}

Picture *
reader_next (Reader *self, GError **error)
{
  g_autoptr (Picture) picture =
      self->decoder ? next_in_video (self, error) : next_in_folder (self, error);

  if (*error)
    return NULL;
  if (self->damage && !self->options->allow_damage) {
    g_set_error (error, EXTRACT_ERROR, EXTRACT_ERROR_FAILED,
        "%s. Fetch it again, or take what there is with --allow-damage", self->damage->message);
    return NULL;
  }
  if (!picture && self->count == 0)
    g_set_error_literal (error, EXTRACT_ERROR, EXTRACT_ERROR_FAILED, "It has no frames");
  return picture ? fit (self, g_steal_pointer (&picture)) : NULL;
}

void
reader_output_size (const Reader *self, int *width, int *height)
{
  *width = self->width;
  *height = self->height;
}

gboolean
reader_uses_nvdec (const Reader *self)
{
  return self->decoder && decoder_uses_nvdec (self->decoder);
}

const GError *
reader_damage (const Reader *self)
{
  return self->damage;
}

double
reader_fraction (const Reader *self)
{
  return self->decoder ? decoder_fraction (self->decoder) : (double) self->count / self->files->len;
}

void
reader_free (Reader *self)
{
  g_clear_pointer (&self->decoder, decoder_free);
  sws_freeContext (self->converter);
  g_clear_error (&self->damage);
  g_free (self);
}
