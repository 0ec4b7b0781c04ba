/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Calls come from CUPTI's callbacks, and what ran on the GPU from its activity records. */
#include "tests/audit/watch.h"

#include <cupti.h>
#include <stdlib.h>

#define RECORD_BUFFER_BYTES (8 << 20)

/* Later versions of these records only add to the fields that we read. */
typedef CUpti_ActivityKernel4 KernelRecord;
typedef CUpti_ActivityMemcpy CopyRecord;

/* A kernel's start or end. */
typedef struct {
  guint64 time;
  guint32 stream;
  int step;
} Edge;

static GMutex lock;
static guint64 begin_time = G_MAXUINT64, end_time = G_MAXUINT64;
static WatchTotals totals;
static GArray *edges;
static GHashTable *calls_by_name;

static void
check (CUptiResult result)
{
  const char *text = "unknown error";

  if (result == CUPTI_SUCCESS)
    return;
  cuptiGetResultString (result, &text);
  g_printerr ("CUPTI failed: %s\n", text);
  exit (2);
}

static gboolean
matches_any (const char *name, const char *const *patterns)
{
  while (*patterns && !g_pattern_match_simple (*patterns, name))
    patterns++;
  return *patterns != NULL;
}

#define MATCHES(name, ...) matches_any (name, (const char *const[]){ __VA_ARGS__, NULL })

static gboolean
uses_default_stream (CUpti_CallbackId id, const CUpti_CallbackData *call)
{
#define ON_STREAM(name, field) \
  case CUPTI_DRIVER_TRACE_CBID_##name: \
    return (guintptr) ((const name##_params *) call->functionParams)->field <= \
        (guintptr) CU_STREAM_PER_THREAD

  switch (id) {
    ON_STREAM (cuEventRecord, hStream);
    ON_STREAM (cuGraphLaunch, hStream);
    ON_STREAM (cuGraphicsMapResources, hStream);
    ON_STREAM (cuGraphicsUnmapResources, hStream);
    ON_STREAM (cuLaunchKernel, hStream);
    ON_STREAM (cuMemcpy2DAsync_v2, hStream);
    ON_STREAM (cuMemcpyAsync, hStream);
    ON_STREAM (cuMemcpyDtoDAsync_v2, hStream);
    ON_STREAM (cuMemcpyDtoHAsync_v2, hStream);
    ON_STREAM (cuMemcpyHtoDAsync_v2, hStream);
    ON_STREAM (cuMemsetD8Async, hStream);
    ON_STREAM (cuStreamSynchronize, hStream);
    ON_STREAM (cuStreamWaitEvent, hStream);
    default: /* a copy or a fill that takes no stream */
      return MATCHES (call->functionName, "cuMemcpy*", "cuMemset*") &&
          !MATCHES (call->functionName, "*Async*");
  }
}

static void CUPTIAPI
on_call (void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
  const CUpti_CallbackData *call = data;
  const char *name = call->functionName;

  if (call->callbackSite != CUPTI_API_ENTER)
    return;

  const gboolean is[WATCH_N_CALLS] = {
    [WATCH_ALLOCATIONS] = MATCHES (name, "cuMem*Alloc*", "cuMemCreate", "cu*Array*Create*",
        "cuMemHostRegister*", "cuGraphInstantiate*", "cuGraphics*Register*"),
    [WATCH_FREES] = MATCHES (name, "cuMemFree*", "cuMemRelease", "cu*ArrayDestroy",
        "cuMemHostUnregister", "cuGraphExecDestroy", "cuGraphicsUnregister*"),
    [WATCH_CONTEXT_SYNCS] = MATCHES (name, "cuCtxSynchronize*"),
    [WATCH_DEFAULT_STREAM] = uses_default_stream (id, call),
  };

  g_mutex_lock (&lock);
  if (begin_time != G_MAXUINT64 && end_time == G_MAXUINT64) {
    gsize before = GPOINTER_TO_SIZE (g_hash_table_lookup (calls_by_name, name));

    g_hash_table_insert (calls_by_name, (gpointer) name, GSIZE_TO_POINTER (before + 1));
    for (int i = 0; i < WATCH_N_CALLS; i++)
      totals.calls[i] += is[i];
  }
  g_mutex_unlock (&lock);
}

static WatchCopy
direction (const CopyRecord *copy)
{
  switch (copy->copyKind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
      return WATCH_TO_DEVICE;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
      return WATCH_TO_HOST;
    default:
      return WATCH_ON_DEVICE;
  }
}

static void
note_record (const CUpti_Activity *record)
{
  if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    const CopyRecord *copy = (const CopyRecord *) record;

    if (copy->start >= begin_time && copy->start < end_time) {
      totals.copies[direction (copy)]++;
      totals.bytes[direction (copy)] += copy->bytes;
      totals.pageable_copies += copy->srcKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE ||
          copy->dstKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
    }
  } else if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
    const KernelRecord *kernel = (const KernelRecord *) record;
    Edge both[] = { { kernel->start, kernel->streamId, 1 }, { kernel->end, kernel->streamId, -1 } };

    if (kernel->start >= begin_time && kernel->start < end_time) {
      totals.kernels++;
      g_array_append_vals (edges, both, 2);
    }
  }
}

static void CUPTIAPI
give_buffer (uint8_t **buffer, size_t *size, size_t *max_records)
{
  *buffer = g_malloc0 (RECORD_BUFFER_BYTES);
  *size = RECORD_BUFFER_BYTES;
  *max_records = 0;
}

static void CUPTIAPI
take_buffer (CUcontext context, uint32_t stream, uint8_t *buffer, size_t size, size_t used)
{
  CUpti_Activity *record = NULL;
  size_t dropped = 0;

  check (cuptiActivityGetNumDroppedRecords (context, stream, &dropped));
  if (dropped > 0)
    check (CUPTI_ERROR_OUT_OF_MEMORY);

  g_mutex_lock (&lock);
  while (cuptiActivityGetNextRecord (buffer, used, &record) == CUPTI_SUCCESS)
    note_record (record);
  g_mutex_unlock (&lock);
  g_free (buffer);
}

void
watch_init (void)
{
  CUpti_SubscriberHandle subscriber;

  edges = g_array_new (FALSE, FALSE, sizeof (Edge));
  calls_by_name = g_hash_table_new (g_str_hash, g_str_equal);
  check (cuptiSubscribe (&subscriber, on_call, NULL));
  check (cuptiEnableDomain (TRUE, subscriber, CUPTI_CB_DOMAIN_DRIVER_API));
  check (cuptiActivityRegisterCallbacks (give_buffer, take_buffer));
  check (cuptiActivityEnable (CUPTI_ACTIVITY_KIND_MEMCPY));
  check (cuptiActivityEnable (CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
}

static guint64
now (void)
{
  uint64_t time;

  check (cuptiGetTimestamp (&time));
  return time;
}

void
watch_begin (void)
{
  guint64 time = now ();

  g_mutex_lock (&lock);
  begin_time = time;
  end_time = G_MAXUINT64;
  totals = (WatchTotals){ 0 };
  g_array_set_size (edges, 0);
  g_hash_table_remove_all (calls_by_name);
  g_mutex_unlock (&lock);
}

void
watch_end (void)
{
  guint64 time = now ();

  g_mutex_lock (&lock);
  end_time = time;
  g_mutex_unlock (&lock);
}

guint64
watch_calls_to (const char *name)
{
  g_mutex_lock (&lock);
  gsize calls = GPOINTER_TO_SIZE (g_hash_table_lookup (calls_by_name, name));
  g_mutex_unlock (&lock);
  return calls;
}

static int
compare_edges (gconstpointer a, gconstpointer b)
{
  guint64 first = ((const Edge *) a)->time, second = ((const Edge *) b)->time;

  return (first > second) - (first < second);
}

WatchTotals
watch_totals (void)
{
  /* By stream, because one stream's kernels can overlap too, at their ends. */
  g_autoptr (GHashTable) running = g_hash_table_new (NULL, NULL);

  check (cuptiActivityFlushAll (CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
  g_array_sort (edges, compare_edges);
  totals.busy_ns = totals.overlap_ns = 0;

  for (guint i = 0; i + 1 < edges->len; i++) {
    const Edge *edge = &g_array_index (edges, Edge, i);
    gpointer stream = GUINT_TO_POINTER (edge->stream);
    int kernels = GPOINTER_TO_INT (g_hash_table_lookup (running, stream)) + edge->step;
    guint64 length = edge[1].time - edge->time;

    if (kernels != 0)
      g_hash_table_insert (running, stream, GINT_TO_POINTER (kernels));
    else
      g_hash_table_remove (running, stream);
    totals.busy_ns += g_hash_table_size (running) > 0 ? length : 0;
    totals.overlap_ns += g_hash_table_size (running) > 1 ? length : 0;
  }
  return totals;
}
