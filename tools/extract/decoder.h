/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The frames of one video after another, decoded ahead in another thread.
 *
 * Setting NVDEC up takes as long as a short video does, and holds up the other jobs meanwhile. So
 * the decoding element stays from video to video, for as long as they are alike. */
#pragma once

#include "tools/extract/gpus.h"
#include "tools/extract/video.h"

typedef struct Decoder Decoder;

Decoder *decoder_new (const Gpu *gpu);

/* @files are the video's. Call decoder_close() even if this fails. */
gboolean decoder_open (
    Decoder *decoder, const Video *video, GPtrArray *files, gboolean may_use_nvdec, GError **error);

/* NULL at the end. It is an error if frames are damaged or missing, or there are none. */
GstSample *decoder_next (Decoder *decoder, GError **error);

/* Clockwise, to stand the picture upright. Known from the first frame on. */
int decoder_quarter_turns (Decoder *decoder);

/* How much of the video has been read, from 0 to 1. */
double decoder_fraction (Decoder *decoder);

gboolean decoder_is_nvdec (Decoder *decoder);

void decoder_close (Decoder *decoder);
void decoder_free (Decoder *decoder);
