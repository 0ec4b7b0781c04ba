/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a back end implements, and the structures that it shares with the rest of this folder. */
#pragma once

#include "common/device/types.h"

G_BEGIN_DECLS

typedef struct {
  void *dst;
  gsize dst_pitch;
  const void *src;
  gsize src_pitch;
  gsize row_bytes;
  gsize rows;
} CuvCopy;

/* Functions without a GError report through cuv_stream_fail(). */
typedef struct {
  gboolean (*stream_init) (CuvStream *stream, GError **error);
  void (*stream_clear) (CuvStream *stream, gboolean is_last);
  void (*copy) (CuvStream *stream, const CuvCopy *copy);
  void (*fill) (CuvStream *stream, void *dst, guint8 value, gsize bytes);
  gboolean (*record) (CuvStream *stream, CuvEvent *event);
  void (*wait) (CuvStream *stream, CuvEvent *event);

  gboolean (*event_is_done) (CuvEvent *event);
  gboolean (*event_sync) (CuvEvent *event, GError **error);
  double (*event_elapsed_ms) (CuvEvent *start, CuvEvent *end);

  void *(*alloc) (CuvStream *stream, CuvBlockKind kind, gsize size, GError **error);
  /* FALSE where memory of this kind cannot be freed in stream order. */
  gboolean (*free_ordered) (CuvStream *stream, CuvBlockKind kind, void *data);
  /* Frees memory that free_ordered() declined. This may stall the whole device. */
  void (*free_now) (CuvDevice *device, CuvBlockKind kind, void *data);
} CuvBackend;

struct CuvDevice {
  const CuvBackend *backend;
  CuvDeviceInfo info;
  void *context; /* the primary CUcontext */
  gboolean has_ordered_alloc;
  gboolean has_host_register;

  GMutex lock; /* for what follows */
  guint n_streams;
  guint64 last_stream_id;
  CuvEvent *spare_events[2]; /* lists, by CuvEvent.timed */
  GQueue spare_blocks; /* oldest first */
  gsize spare_bytes;
  gsize peak_unordered; /* bytes that cannot be freed in stream order */
  gsize allocated[2]; /* by CuvBlockKind */
};

struct _CuvStream {
  gint refs;
  CuvDevice *device;
  guint64 id; /* unique on its device, unlike an address */
  void *handle;
  gboolean is_borrowed;
  GError *error; /* set once, atomically */
  CuvCounters counters;
};

struct CuvEvent {
  gint refs;
  CuvDevice *device;
  guint64 stream_id;
  gboolean timed;
  gint done; /* known to have passed */
  void *handle; /* kept when the event is recycled */
  CuvEvent *next_spare;
};

/* Takes @error, which may be NULL, and keeps it if it is the stream's first. */
static inline void
cuv_stream_fail (CuvStream *stream, GError *error)
{
  if (error && !g_atomic_pointer_compare_and_exchange (&stream->error, NULL, error))
    g_error_free (error);
}

G_GNUC_INTERNAL CuvDevice *cuv_cuda_device_open (int id, GError **error);

G_END_DECLS
