/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A video's frames, decoded ahead in another thread. */
#pragma once

#include "examples/extract/gpus.h"
#include "examples/extract/video.h"

typedef struct Decoder Decoder;

/* Once, before any decoder: ranks NVDEC above the others in this process. */
void decoder_prefer_nvdec (void);

/* @files are the video's. @nvdec is the GPU to decode on if it can, or NULL. */
Decoder *decoder_new (const Video *video, GPtrArray *files, const Gpu *nvdec, GError **error);

/* NULL at the end. It is an error if frames are damaged or missing, or there are none. */
GstSample *decoder_next (Decoder *decoder, GError **error);

/* Clockwise, to stand the picture upright. Known from the first frame on. */
int decoder_quarter_turns (Decoder *decoder);

/* How much of the video has been read, from 0 to 1. */
double decoder_fraction (Decoder *decoder);

gboolean decoder_is_nvdec (Decoder *decoder);

void decoder_free (Decoder *decoder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Decoder, decoder_free)
