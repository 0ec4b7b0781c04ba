/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds what broken downloads lack. Demuxers take a cut for the video's end, and skip a gap. */
#pragma once

#include <glib.h>

/* Fails if an MP4, QuickTime, Matroska, WebM or AVI file is shorter than its headers say, or if one
 * of the last three has a gap among its frames.
 *
 * Each frame's header leads to the next, and a gap breaks that chain. A variable frame rate, which
 * the time stamps cannot tell from a gap, leaves it whole. */
gboolean container_check (const char *path, GError **error);
