/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The packets of a file's first video track.
 *
 * libavformat takes a cut for the video's end, and skips a gap. This notes both as damage. */
#pragma once

#include "tools/extract/libav.h"

typedef struct Demuxer Demuxer;

/* @damage is for NOTE_DAMAGE(), and must outlive the demuxer. */
Demuxer *demuxer_open (const char *path, GError **damage, GError **error);

const AVStream *demuxer_stream (const Demuxer *demuxer);

/* Whether the file lists each frame with its duration, so that none can be lost unnoticed. */
gboolean demuxer_lists_durations (const Demuxer *demuxer);

/* FALSE at the end, and with @error if the disk fails. */
gboolean demuxer_read (Demuxer *demuxer, AVPacket *packet, GError **error);

/* 0 if the file gives no hint. */
double demuxer_guess_frames (const Demuxer *demuxer);

/* How much of the file has been read, from 0 to 1. */
double demuxer_fraction (const Demuxer *demuxer);

void demuxer_free (Demuxer *demuxer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Demuxer, demuxer_free)
