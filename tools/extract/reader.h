/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The pictures of one video or folder: upright, in RGB for a step of 0, and otherwise gray.
 *
 * For a step of 0 and for --quality=opencv they are denseflow's own, and have the output's size.
 * The other levels take a video's luma plane as it is, and leave the scaling to the GPU. */
#pragma once

#include "tools/extract/decoder.h"
#include "tools/extract/video.h"

typedef struct Reader Reader;

gboolean reader_follows_denseflow (const Options *options);

/* @files are the video's, and must outlive the reader. @threads decode, the caller's among them.
 * @nvdec may be NULL, and must be unless the GPU is to do the scaling. */
Reader *reader_open (const Options *options, const Video *video, const GPtrArray *files,
    int threads, Nvdec *nvdec, GError **error);

/* NULL at the end. It is an error if there are no frames, or if the video is damaged and the
 * options do not allow that. */
Picture *reader_next (Reader *reader, GError **error);

/* The output's size. Known from the first frame on. */
void reader_output_size (const Reader *reader, int *width, int *height);

gboolean reader_uses_nvdec (const Reader *reader);

/* The damage that has been allowed, or NULL. */
const GError *reader_damage (const Reader *reader);

/* How much of the video has been read, from 0 to 1. */
double reader_fraction (const Reader *reader);

void reader_free (Reader *reader);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Reader, reader_free)
