/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/device/parallel.h"

#include <sched.h>
#include <string.h>

/* More bands than threads, so that a thread that starts late delays nobody. */
#define BANDS_PER_THREAD 2

/* Memory bandwidth runs out at a few threads, and waking one costs about this many bytes. */
#define COPY_MAX_THREADS 4
#define COPY_BYTES_PER_THREAD ((gsize) 512 * 1024)

typedef struct {
  CuvRowsFunc func;
  const void *args;
  int rows;
  int bands;
  gint next_band;
  gint refs; /* a helper may wake after the caller has returned */

  GMutex lock;
  GCond done;
  int bands_done;
} Job;

static GThreadPool *helpers;
static int n_cores;

static void
job_unref (Job *job)
{
  if (!g_atomic_int_dec_and_test (&job->refs))
    return;
  g_mutex_clear (&job->lock);
  g_cond_clear (&job->done);
  g_free (job);
}

static void
job_work (Job *job)
{
  int band, count = 0;

  while ((band = g_atomic_int_add (&job->next_band, 1)) < job->bands) {
    job->func (job->args, (int) ((gint64) job->rows * band / job->bands),
        (int) ((gint64) job->rows * (band + 1) / job->bands));
    count++;
  }

  g_mutex_lock (&job->lock);
  job->bands_done += count;
  if (job->bands_done == job->bands)
    g_cond_signal (&job->done);
  g_mutex_unlock (&job->lock);
}

static void
help (gpointer job, gpointer unused)
{
  job_work (job);
  job_unref (job);
}

static gpointer
start_helpers (gpointer unused)
{
  cpu_set_t allowed;

  if (sched_getaffinity (0, sizeof allowed, &allowed) == 0)
    n_cores = CPU_COUNT (&allowed);
  else
    n_cores = (int) g_get_num_processors ();
  if (n_cores > 1)
    helpers = g_thread_pool_new (help, NULL, n_cores - 1, FALSE, NULL);
  return NULL;
}

static void
run (CuvRowsFunc func, const void *args, int rows, int max_threads)
{
  static GOnce once = G_ONCE_INIT;

  g_once (&once, start_helpers, NULL);

  int threads = MIN (MIN (n_cores, max_threads), rows);
  if (threads <= 1) {
    func (args, 0, rows);
    return;
  }

  Job *job = g_new (Job, 1);
  *job = (Job){ func, args, rows, MIN (rows, threads * BANDS_PER_THREAD), .refs = threads };
  g_mutex_init (&job->lock);
  g_cond_init (&job->done);
  for (int i = 1; i < threads; i++)
    g_thread_pool_push (helpers, job, NULL);

  job_work (job);

  g_mutex_lock (&job->lock);
  while (job->bands_done < job->bands)
    g_cond_wait (&job->done, &job->lock);
  g_mutex_unlock (&job->lock);
  job_unref (job);
}

void
cuv_parallel_rows (CuvRowsFunc func, const void *args, int rows)
{
  run (func, args, rows, G_MAXINT);
}

typedef struct {
  guint8 *dst;
  const guint8 *src;
  gsize dst_pitch, src_pitch, row_bytes;
} Copy;

static void
copy_rows (const void *args, int first, int end)
{
  const Copy *c = args;

  if (c->dst_pitch == c->row_bytes && c->src_pitch == c->row_bytes) {
    memcpy (
        c->dst + first * c->row_bytes, c->src + first * c->row_bytes, (end - first) * c->row_bytes);
    return;
  }
  for (int y = first; y < end; y++)
    memcpy (c->dst + y * c->dst_pitch, c->src + y * c->src_pitch, c->row_bytes);
}

void
cuv_parallel_copy (
    void *dst, gsize dst_pitch, const void *src, gsize src_pitch, gsize row_bytes, gsize rows)
{
  Copy copy = { dst, src, dst_pitch, src_pitch, row_bytes };
  gsize threads = MIN (row_bytes * rows / COPY_BYTES_PER_THREAD, COPY_MAX_THREADS);

  run (copy_rows, &copy, (int) rows, (int) threads);
}
