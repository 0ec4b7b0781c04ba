/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds files that end early, as broken downloads do. Demuxers take that for the video's end. */
#pragma once

#include <glib.h>

/* Fails if an MP4, QuickTime, Matroska, WebM or AVI file is shorter than its headers say. */
gboolean truncation_check (const char *path, GError **error);
