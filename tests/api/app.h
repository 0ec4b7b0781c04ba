/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The application's side of the API tests. */
#pragma once

#include <cuv/cuv.h>

#include "tests/support/harness.h"

/* Its stream, as it would pass it. */
gpointer app_stream (void);

CuvSource *app_source_new (int device_id, const CuvImageDesc *desc);

/* Wraps @image. The release adds one to @releases, atomically. */
GstBuffer *app_wrap (
    CuvSource *source, const CuvImage *image, gpointer stream, int *releases, GError **error);

/* Waits, for ten seconds at most, until @releases has reached @count. */
void app_await_releases (const int *releases, int count);

/* What the getters say of a frame that has begun, as an image of @desc. */
CuvImage app_image (CuvFrame *frame, const CuvImageDesc *desc);
