/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Injected failures, and what is left behind after them. */
#include "tests/support/standin/driver/internal.h"

static GMutex lock;
static struct {
  const char *call;
  guint64 countdown;
  CUresult result;
  gboolean sticks, has_happened;
} fault;

static gint live_resources;

void
standin_fail (const char *call, guint64 nth, CUresult result, gboolean sticks)
{
  g_mutex_lock (&lock);
  fault = (__typeof__ (fault)){ g_intern_string (call), nth, result, sticks };
  g_mutex_unlock (&lock);
}

gboolean
standin_has_failed (void)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);

  return fault.has_happened;
}

CUresult
enter (const char *call)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);

  count (call, 1);
  if (fault.has_happened)
    return fault.sticks && !g_str_has_prefix (call, "cuCtx") ? fault.result : CUDA_SUCCESS;
  fault.has_happened = g_strcmp0 (call, fault.call) == 0 && --fault.countdown == 0;
  return fault.has_happened ? fault.result : CUDA_SUCCESS;
}

void
count_live (int change)
{
  g_atomic_int_add (&live_resources, change);
}

int
standin_live_resources (void)
{
  return g_atomic_int_get (&live_resources);
}
