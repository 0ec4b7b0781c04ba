/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Streams and events. Each stream is a thread, so a missing wait is a real race. */
#include "tests/support/standin/driver/internal.h"

#define HOLD_TIMEOUT (2 * G_TIME_SPAN_MINUTE)

/* CU_STREAM_LEGACY and CU_STREAM_PER_THREAD are 1 and 2. */
#define LAST_DEFAULT_STREAM 2

typedef struct {
  GDestroyNotify func;
  gpointer data;
} Work;

/* Never freed: events outlive their streams, and use after destruction is to be noticed. */
struct CUstream_st {
  CUcontext context;
  GQueue work;
  guint64 enqueued, done;
  GCond changed;
  gboolean destroyed, held;
  CUstream next;
};

/* A moment in a stream: when so much of its work is done. */
typedef struct {
  CUstream stream;
  guint64 done;
} Mark;

struct CUevent_st {
  CUcontext context;
  gboolean timed;
  Mark mark;
  gint64 time;
};

static GMutex lock; /* over all streams and events */
static CUstream streams;

#define LOCK() g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock)

static gpointer
run_stream (gpointer data)
{
  CUstream stream = data;
  LOCK ();

  while (!stream->destroyed || stream->work.length > 0) {
    g_autofree Work *work = g_queue_pop_head (&stream->work);

    if (!work) {
      g_cond_wait (&stream->changed, &lock);
      continue;
    }
    g_mutex_unlock (&lock);
    work->func (work->data);
    g_mutex_lock (&lock);
    stream->done++;
    g_cond_broadcast (&stream->changed);
  }
  return NULL;
}

void
enqueue (CUstream stream, GDestroyNotify func, gpointer data)
{
  Work *work = g_new (Work, 1);
  LOCK ();

  *work = (Work){ func, data };
  g_queue_push_tail (&stream->work, work);
  stream->enqueued++;
  g_cond_broadcast (&stream->changed);
}

static gboolean
is_reached (Mark mark)
{
  return !mark.stream || mark.stream->done >= mark.done;
}

static void
await_locked (Mark mark)
{
  while (!is_reached (mark))
    g_cond_wait (&mark.stream->changed, &lock);
}

void
sync_stream (CUstream stream)
{
  LOCK ();
  await_locked ((Mark){ stream, stream->enqueued });
}

void
sync_device (CUdevice device)
{
  count (STANDIN_DEVICE_SYNCS, 1);
  LOCK ();
  for (CUstream stream = streams; stream; stream = stream->next) {
    if (stream->context->device == device)
      await_locked ((Mark){ stream, stream->enqueued });
  }
}

CUresult
check_stream (CUstream stream)
{
  gboolean is_default_stream = (guintptr) stream <= LAST_DEFAULT_STREAM;

  if (is_default_stream)
    count (STANDIN_DEFAULT_STREAM, 1);
  REQUIRE (!is_default_stream, CUDA_ERROR_INVALID_HANDLE);
  REQUIRE (!stream->destroyed && stream->context == current_context (), CUDA_ERROR_INVALID_HANDLE);
  return CUDA_SUCCESS;
}

CUresult
cuStreamCreate (CUstream *out, guint flags)
{
  ENTER_CONTEXT ();
  /* Any other kind of stream synchronises with the default one. */
  REQUIRE (flags == CU_STREAM_NON_BLOCKING, CUDA_ERROR_INVALID_VALUE);

  CUstream stream = g_new0 (struct CUstream_st, 1);
  LOCK ();
  stream->context = current_context ();
  stream->next = streams;
  g_cond_init (&stream->changed);
  g_thread_unref (g_thread_new ("standin", run_stream, stream));
  *out = streams = stream;
  count_live (1);
  return CUDA_SUCCESS;
}

CUresult
cuStreamGetCtx (CUstream stream, CUcontext *context)
{
  ENTER_CONTEXT ();
  *context = (guintptr) stream <= LAST_DEFAULT_STREAM ? current_context () : stream->context;
  return CUDA_SUCCESS;
}

CUresult
cuThreadExchangeStreamCaptureMode (int *mode)
{
  static _Thread_local int current;
  int previous = current;

  current = *mode;
  *mode = previous;
  return CUDA_SUCCESS;
}

CUresult
cuStreamSynchronize (CUstream stream)
{
  ENTER_STREAM (stream);
  sync_stream (stream);
  return CUDA_SUCCESS;
}

CUresult
cuStreamDestroy (CUstream stream)
{
  ENTER_STREAM (stream);
  LOCK ();
  stream->destroyed = TRUE;
  count_live (-1);
  g_cond_broadcast (&stream->changed);
  return CUDA_SUCCESS;
}

static void
wait_for_release (gpointer data)
{
  CUstream stream = data;
  gint64 deadline = g_get_monotonic_time () + HOLD_TIMEOUT;
  LOCK ();

  while (stream->held) {
    if (!g_cond_wait_until (&stream->changed, &lock, deadline))
      stream->held = FALSE;
  }
}

static gboolean
set_held (CUstream stream, gboolean held)
{
  LOCK ();
  gboolean was_held = stream->held;

  stream->held = held;
  g_cond_broadcast (&stream->changed);
  return was_held;
}

void
standin_hold (CUstream stream)
{
  set_held (stream, TRUE);
  enqueue (stream, wait_for_release, stream);
}

gboolean
standin_release (CUstream stream)
{
  return set_held (stream, FALSE);
}

CUresult
cuEventCreate (CUevent *event, guint flags)
{
  ENTER_CONTEXT ();
  *event = g_new0 (struct CUevent_st, 1);
  (*event)->context = current_context ();
  (*event)->timed = !(flags & CU_EVENT_DISABLE_TIMING);
  return CUDA_SUCCESS;
}

static void
stamp (gpointer data)
{
  CUevent event = data;

  event->time = g_get_monotonic_time ();
}

CUresult
cuEventRecord (CUevent event, CUstream stream)
{
  ENTER_STREAM (stream);
  REQUIRE (event && event->context == stream->context, CUDA_ERROR_INVALID_HANDLE);
  if (event->timed)
    enqueue (stream, stamp, event);

  LOCK ();
  event->mark = (Mark){ stream, stream->enqueued };
  return CUDA_SUCCESS;
}

static void
wait_for_mark (gpointer data)
{
  g_autofree Mark *mark = data;
  LOCK ();

  await_locked (*mark);
}

CUresult
cuStreamWaitEvent (CUstream stream, CUevent event, guint flags)
{
  ENTER_STREAM (stream);
  REQUIRE (event, CUDA_ERROR_INVALID_HANDLE);

  Mark *mark = g_new (Mark, 1);
  g_mutex_lock (&lock);
  *mark = event->mark;
  g_mutex_unlock (&lock);
  enqueue (stream, wait_for_mark, mark);
  return CUDA_SUCCESS;
}

CUresult
cuEventQuery (CUevent event)
{
  ENTER_CONTEXT ();
  REQUIRE (event, CUDA_ERROR_INVALID_HANDLE);
  LOCK ();
  return is_reached (event->mark) ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult
cuEventElapsedTime (float *ms, CUevent start, CUevent end)
{
  ENTER_CONTEXT ();
  REQUIRE (start && start->timed && end && end->timed, CUDA_ERROR_INVALID_HANDLE);
  LOCK ();
  REQUIRE (is_reached (start->mark) && is_reached (end->mark), CUDA_ERROR_NOT_READY);
  *ms = (float) (end->time - start->time) / 1000;
  return CUDA_SUCCESS;
}
