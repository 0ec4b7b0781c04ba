/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the whole process asks of the GPU, as CUPTI sees it. */
#pragma once

#include <glib.h>

typedef enum {
  WATCH_ALLOCATIONS,
  WATCH_FREES,
  WATCH_CONTEXT_SYNCS,
  WATCH_DEFAULT_STREAM,
  WATCH_N_CALLS,
} WatchCall;

typedef enum {
  WATCH_TO_DEVICE,
  WATCH_TO_HOST,
  WATCH_ON_DEVICE,
  WATCH_N_COPIES,
} WatchCopy;

typedef struct {
  guint64 calls[WATCH_N_CALLS];
  guint64 copies[WATCH_N_COPIES], bytes[WATCH_N_COPIES];
  guint64 pageable_copies;
  guint64 kernels;
  guint64 busy_ns; /* with a kernel running */
  guint64 overlap_ns; /* with kernels of more than one stream running */
} WatchTotals;

/* Before the pipeline exists. Ends the program if CUPTI refuses. */
void watch_init (void);

/* Only what happens between these two counts. From any thread. */
void watch_begin (void);
void watch_end (void);

guint64 watch_calls_to (const char *name);

/* Once the GPU is idle. */
WatchTotals watch_totals (void);
