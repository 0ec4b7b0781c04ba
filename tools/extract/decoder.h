/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The frames of a video file: those that cv::VideoCapture gives, before it converts them. */
#pragma once

#include "tools/extract/nvdec.h"
#include "tools/extract/picture.h"

typedef struct Decoder Decoder;

/* @damage is for NOTE_DAMAGE(), and must outlive the decoder. One thread is the caller's own.
 * @nvdec may be NULL, and is used where it pays. */
Decoder *decoder_open (
    const char *path, int threads, Nvdec *nvdec, GError **damage, GError **error);

/* NULL at the end, or with @error. With NVDEC, any sign of damage is an error. */
AVFrame *decoder_next (Decoder *decoder, GError **error);

gboolean decoder_uses_nvdec (const Decoder *decoder);

Orientation decoder_orientation (const Decoder *decoder);

/* How much of the video has been read, from 0 to 1. */
double decoder_fraction (const Decoder *decoder);

void decoder_free (Decoder *decoder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Decoder, decoder_free)
