/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CPU back end. A stream is a worker thread, so it is as asynchronous as a GPU's, and a missing
 * wait is a race here too. */
#include "common/device/backend.h"
#include "common/device/counters.h"
#include "common/device/kernel.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  GThread *thread;
  GAsyncQueue *tasks;
} Worker;

typedef struct {
  CuvRowsFunc func; /* NULL ends the worker */
  int rows;
  _Alignas(max_align_t) guint8 args[];
} Task;

/* An event's handle. */
typedef struct {
  GMutex lock;
  GCond passed;
  gint64 time;
} Signal;

static gpointer
work (gpointer tasks)
{
  for (;;) {
    g_autofree Task *task = g_async_queue_pop (tasks);

    if (!task->func)
      return NULL;
    cuv_parallel_rows (task->func, task->args, task->rows);
  }
}

void
cuv_stream_run_rows (
    CuvStream *stream, CuvRowsFunc func, int rows, const void *args, gsize args_size)
{
  g_return_if_fail (!stream->device->info.is_cuda);

  Worker *worker = stream->handle;
  Task *task = g_malloc (sizeof (Task) + args_size);

  task->func = func;
  task->rows = rows;
  memcpy (task->args, args, args_size);
  g_async_queue_push (worker->tasks, task);
}

static gboolean
cpu_stream_init (CuvStream *stream, GError **error)
{
  g_autoptr (GAsyncQueue) tasks = g_async_queue_new ();
  GThread *thread = g_thread_try_new ("cuv-stream", work, tasks, error);

  if (!thread)
    return FALSE;

  Worker *worker = g_new (Worker, 1);
  *worker = (Worker){ thread, g_steal_pointer (&tasks) };
  stream->handle = worker;
  return TRUE;
}

static void
cpu_stream_clear (CuvStream *stream, gboolean is_last)
{
  Worker *worker = stream->handle;

  g_async_queue_push (worker->tasks, g_new0 (Task, 1));
  g_thread_join (worker->thread);
  g_async_queue_unref (worker->tasks);
  g_free (worker);
}

static void
copy_task (const void *args, int first, int end)
{
  const CuvCopy *c = args;

  cuv_parallel_copy (c->dst, c->dst_pitch, c->src, c->src_pitch, c->row_bytes, c->rows);
}

static void
cpu_copy (CuvStream *stream, const CuvCopy *copy)
{
  cuv_stream_count (stream, CUV_COUNTER_BYTES_ON_HOST, copy->row_bytes * copy->rows);
  cuv_stream_run_rows (stream, copy_task, 1, copy, sizeof *copy);
}

typedef struct {
  void *dst;
  guint8 value;
  gsize bytes;
} Fill;

static void
fill_task (const void *args, int first, int end)
{
  const Fill *fill = args;

  memset (fill->dst, fill->value, fill->bytes);
}

static void
cpu_fill (CuvStream *stream, void *dst, guint8 value, gsize bytes)
{
  Fill fill = { dst, value, bytes };

  cuv_stream_run_rows (stream, fill_task, 1, &fill, sizeof fill);
}

static void
run_with_pointer (CuvStream *stream, CuvRowsFunc task, gpointer pointer)
{
  cuv_stream_run_rows (stream, task, 1, &pointer, sizeof pointer);
}

static void
signal_task (const void *args, int first, int end)
{
  g_autoptr (CuvEvent) event = *(const gpointer *) args;
  Signal *signal = event->handle;

  g_mutex_lock (&signal->lock);
  signal->time = g_get_monotonic_time ();
  g_atomic_int_set (&event->done, TRUE);
  g_cond_broadcast (&signal->passed);
  g_mutex_unlock (&signal->lock);
}

static gboolean
cpu_record (CuvStream *stream, CuvEvent *event)
{
  if (!event->handle) {
    Signal *signal = event->handle = g_new0 (Signal, 1);

    g_mutex_init (&signal->lock);
    g_cond_init (&signal->passed);
  }
  if (stream->is_borrowed)
    event->done = TRUE;
  else
    run_with_pointer (stream, signal_task, cuv_event_ref (event));
  return TRUE;
}

static gboolean
cpu_event_is_done (CuvEvent *event)
{
  return g_atomic_int_get (&event->done);
}

static gboolean
cpu_event_sync (CuvEvent *event, GError **error)
{
  Signal *signal = event->handle;

  g_mutex_lock (&signal->lock);
  while (!cpu_event_is_done (event))
    g_cond_wait (&signal->passed, &signal->lock);
  g_mutex_unlock (&signal->lock);
  return TRUE;
}

static void
wait_task (const void *args, int first, int end)
{
  g_autoptr (CuvEvent) event = *(const gpointer *) args;

  cpu_event_sync (event, NULL);
}

static void
cpu_wait (CuvStream *stream, CuvEvent *event)
{
  if (stream->is_borrowed)
    cuv_stream_count_wait (stream, CUV_COUNTER_HOST_WAITS, event, NULL);
  else
    run_with_pointer (stream, wait_task, cuv_event_ref (event));
}

static double
cpu_event_elapsed_ms (CuvEvent *start, CuvEvent *end)
{
  const Signal *from = start->handle, *to = end->handle;

  return (double) (to->time - from->time) / 1000;
}

static void *
cpu_alloc (CuvStream *stream, CuvBlockKind kind, gsize size, GError **error)
{
  void *data;

  if (posix_memalign (&data, CUV_BLOCK_ALIGN, size) == 0)
    return data;

  g_set_error_literal (
      error, CUV_ERROR, CUV_ERROR_NO_MEMORY, "out of memory. Use smaller frames or shorter queues");
  return NULL;
}

static void
free_task (const void *args, int first, int end)
{
  free (*(const gpointer *) args);
}

static gboolean
cpu_free_ordered (CuvStream *stream, CuvBlockKind kind, void *data)
{
  run_with_pointer (stream, free_task, data);
  return TRUE;
}

CuvDevice *
cuv_device_cpu (void)
{
  static const CuvBackend backend = {
    .stream_init = cpu_stream_init,
    .stream_clear = cpu_stream_clear,
    .copy = cpu_copy,
    .fill = cpu_fill,
    .record = cpu_record,
    .wait = cpu_wait,
    .event_is_done = cpu_event_is_done,
    .event_sync = cpu_event_sync,
    .event_elapsed_ms = cpu_event_elapsed_ms,
    .alloc = cpu_alloc,
    .free_ordered = cpu_free_ordered,
  };
  static CuvDevice device = { .backend = &backend, .info = { .name = "CPU" } };

  return &device;
}
