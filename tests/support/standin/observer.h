/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the stand-in lets tests observe. tests/audit/observer.c does the same for NVIDIA's driver.
 */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

#pragma GCC visibility push(default)

typedef struct CUstream_st *CUstream;

/* What has happened since standin_reset(). @what is the name of a call, or one of these. */
guint64 standin_count (const char *what);
void standin_reset (void);

#define STANDIN_ALLOCATIONS "allocations"
#define STANDIN_FREES "frees"
#define STANDIN_DEVICE_SYNCS "calls that wait for the whole device"
#define STANDIN_DEFAULT_STREAM "calls on the default stream"
#define STANDIN_PAGEABLE_COPIES "copies that make the host wait"
#define STANDIN_KERNELS_DONE "kernels that have finished"
#define STANDIN_BYTES_UP "bytes from host to device"
#define STANDIN_BYTES_DOWN "bytes from device to host"
#define STANDIN_BYTES_ACROSS "bytes from device to device"

/* Holds up what is enqueued on @stream from now on, until it is released. So that a test fails
 * instead of hanging, a hold runs out in the end: the release then returns FALSE. */
void standin_hold (CUstream stream);
gboolean standin_release (CUstream stream);

#pragma GCC visibility pop

G_END_DECLS
