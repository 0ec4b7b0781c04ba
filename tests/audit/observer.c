/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The stand-in's counts and holds on NVIDIA's driver, so that the promises run on a GPU too. */
#include "tests/support/standin/observer.h"

#include <cuda.h>

#include "tests/audit/watch.h"

#define HOLD_US (10 * G_TIME_SPAN_SECOND)

static GMutex lock;
static GCond released;
static GHashTable *deadlines; /* of the streams that are held */

__attribute__ ((constructor)) static void
init (void)
{
  /* Streams share eight hardware queues by default, and a held one would stop its neighbours. */
  g_setenv ("CUDA_DEVICE_MAX_CONNECTIONS", "32", TRUE);
  deadlines = g_hash_table_new_full (NULL, NULL, NULL, g_free);
}

void
standin_reset (void)
{
  static gboolean watching;

  if (!watching)
    watch_init ();
  watching = TRUE;
  watch_begin ();
}

guint64
standin_count (const char *what)
{
  if (g_str_has_prefix (what, "cu"))
    return watch_calls_to (what);

  WatchTotals totals = watch_totals ();
  const struct {
    const char *what;
    guint64 count;
  } counts[] = {
    { STANDIN_ALLOCATIONS, totals.calls[WATCH_ALLOCATIONS] },
    { STANDIN_FREES, totals.calls[WATCH_FREES] },
    { STANDIN_DEVICE_SYNCS, totals.calls[WATCH_CONTEXT_SYNCS] },
    { STANDIN_DEFAULT_STREAM, totals.calls[WATCH_DEFAULT_STREAM] },
    { STANDIN_PAGEABLE_COPIES, totals.pageable_copies },
    { STANDIN_KERNELS_DONE, totals.kernels },
    { STANDIN_BYTES_UP, totals.bytes[WATCH_TO_DEVICE] },
    { STANDIN_BYTES_DOWN, totals.bytes[WATCH_TO_HOST] },
    { STANDIN_BYTES_ACROSS, totals.bytes[WATCH_ON_DEVICE] },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (counts); i++) {
    if (g_str_equal (what, counts[i].what))
      return counts[i].count;
  }
  g_error ("There is no count of %s", what);
}

static void CUDA_CB
wait_for_release (void *stream)
{
  const gint64 *deadline;

  g_mutex_lock (&lock);
  while ((deadline = g_hash_table_lookup (deadlines, stream)) &&
      g_cond_wait_until (&released, &lock, *deadline))
    continue;
  g_mutex_unlock (&lock);
}

void
standin_hold (CUstream stream)
{
  gint64 *deadline = g_new (gint64, 1);
  CUcontext context;

  *deadline = g_get_monotonic_time () + HOLD_US;
  g_mutex_lock (&lock);
  g_hash_table_insert (deadlines, stream, deadline);
  g_mutex_unlock (&lock);

  g_assert_cmpint (cuStreamGetCtx (stream, &context), ==, CUDA_SUCCESS);
  cuCtxPushCurrent (context);
  g_assert_cmpint (cuLaunchHostFunc (stream, wait_for_release, stream), ==, CUDA_SUCCESS);
  cuCtxPopCurrent (NULL);
}

gboolean
standin_release (CUstream stream)
{
  g_mutex_lock (&lock);
  gboolean in_time = g_get_monotonic_time () < *(gint64 *) g_hash_table_lookup (deadlines, stream);
  g_hash_table_remove (deadlines, stream);
  g_cond_broadcast (&released);
  g_mutex_unlock (&lock);
  return in_time;
}
