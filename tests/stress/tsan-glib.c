/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* GLib's locks are futexes in a library that ThreadSanitizer has not instrumented. Linked into a
 * test, these wrappers tell it what orders the threads. */
#include <dlfcn.h>
#include <gst/gst.h>

/* NOLINTBEGIN(bugprone-reserved-identifier) */
void __tsan_acquire (void *address);
void __tsan_release (void *address);
const char *__tsan_default_options (void);
const char *__tsan_default_suppressions (void);

/* What those libraries do with malloc and memcpy is not our code. */
const char *
__tsan_default_options (void)
{
  return "ignore_noninstrumented_modules=1:halt_on_error=1:allocator_may_return_null=1";
}

/* libgstreamer can drop a buffer's last reference in a call to itself, which no wrapper sees. */
const char *
__tsan_default_suppressions (void)
{
  return "race:flow_free\n";
}
/* NOLINTEND(bugprone-reserved-identifier) */

#define REAL(name) \
  ({ \
    static void *found; \
    if (!g_atomic_pointer_get (&found)) \
      g_atomic_pointer_set (&found, dlsym (RTLD_NEXT, #name)); \
    (__typeof__ (&name)) g_atomic_pointer_get (&found); \
  })

void
g_mutex_lock (GMutex *mutex)
{
  REAL (g_mutex_lock) (mutex);
  __tsan_acquire (mutex);
}

gboolean
g_mutex_trylock (GMutex *mutex)
{
  gboolean locked = REAL (g_mutex_trylock) (mutex);

  if (locked)
    __tsan_acquire (mutex);
  return locked;
}

void
g_mutex_unlock (GMutex *mutex)
{
  __tsan_release (mutex);
  REAL (g_mutex_unlock) (mutex);
}

void
g_cond_wait (GCond *cond, GMutex *mutex)
{
  __tsan_release (mutex);
  REAL (g_cond_wait) (cond, mutex);
  __tsan_acquire (mutex);
}

gboolean
g_cond_wait_until (GCond *cond, GMutex *mutex, gint64 end_time)
{
  __tsan_release (mutex);
  gboolean signalled = REAL (g_cond_wait_until) (cond, mutex, end_time);
  __tsan_acquire (mutex);
  return signalled;
}

void
g_async_queue_push (GAsyncQueue *queue, gpointer data)
{
  __tsan_release (data);
  REAL (g_async_queue_push) (queue, data);
}

gpointer
g_async_queue_pop (GAsyncQueue *queue)
{
  gpointer data = REAL (g_async_queue_pop) (queue);

  __tsan_acquire (data);
  return data;
}

typedef struct {
  GFunc func;
  gpointer user_data;
} Work;

static void
run_work (gpointer data, gpointer work)
{
  __tsan_acquire (data);
  ((Work *) work)->func (data, ((Work *) work)->user_data);
}

GThreadPool *
g_thread_pool_new (
    GFunc func, gpointer user_data, gint max_threads, gboolean exclusive, GError **error)
{
  Work *work = g_new (Work, 1);

  *work = (Work){ func, user_data };
  return REAL (g_thread_pool_new) (run_work, work, max_threads, exclusive, error);
}

gboolean
g_thread_pool_push (GThreadPool *pool, gpointer data, GError **error)
{
  __tsan_release (data);
  return REAL (g_thread_pool_push) (pool, data, error);
}

gpointer
g_once_impl (GOnce *once, GThreadFunc func, gpointer arg)
{
  static GRecMutex lock;

  g_rec_mutex_lock (&lock);
  if (once->status != G_ONCE_STATUS_READY) {
    once->retval = func (arg);
    g_atomic_int_set ((gint *) &once->status, G_ONCE_STATUS_READY);
  }
  g_rec_mutex_unlock (&lock);
  return once->retval;
}

/* Drops a reference, unless it is the last, with atomics that ThreadSanitizer can see. */
static gboolean
drop_shared (gint *count)
{
  for (int n; (n = g_atomic_int_get (count)) > 1;) {
    if (g_atomic_int_compare_and_exchange (count, n, n - 1))
      return TRUE;
  }
  return FALSE;
}

void
g_object_unref (gpointer object)
{
  if (!drop_shared ((gint *) &((GObject *) object)->ref_count))
    REAL (g_object_unref) (object);
}

void
gst_object_unref (gpointer object)
{
  g_object_unref (object);
}

void
gst_mini_object_unref (GstMiniObject *mini_object)
{
  if (!drop_shared (&mini_object->refcount))
    REAL (gst_mini_object_unref) (mini_object);
}

gboolean
gst_mini_object_replace (GstMiniObject **olddata, GstMiniObject *newdata)
{
  GstMiniObject *old = __atomic_exchange_n (
      olddata, newdata ? gst_mini_object_ref (newdata) : NULL, __ATOMIC_SEQ_CST);

  if (old)
    gst_mini_object_unref (old);
  return old != newdata;
}
