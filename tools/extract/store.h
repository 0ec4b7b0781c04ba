/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One video's output.
 *
 * Files are written under OUT/.done/.partial, and move to OUT/NAME once all of them are there. Only
 * then does the marker OUT/.done/NAME record them, with their source and settings. */
#pragma once

#include "tools/extract/video.h"

typedef struct Store Store;

/* Waits for any other process that is writing a video of this name. */
Store *store_open (
    const Options *options, const Video *video, const GPtrArray *files, GError **error);

/* Whether an earlier run has left nothing to do. */
gboolean store_is_finished (const Store *store);

/* @series is 0, or 1 for the y component of JPEG flow. Each counts @index from 0. */
gboolean store_write (Store *store, int series, int index, GBytes *contents, GError **error);

/* Deletes what has been written so far. */
gboolean store_discard (Store *store, GError **error);

/* Publishes the first @count files of each series. */
gboolean store_commit (Store *store, int count, GError **error);

/* Deletes whatever has not been published. */
void store_free (Store *store);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Store, store_free)
