/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The table of memory kinds. A kind is one file that fills in a CuvMemoryKind and registers it.
 * Negotiation, the queue and device selection walk the table, and know no kind by name. */
#pragma once

#include "common/device/foreign.h"
#include "common/memory/accesses.h"
#include "common/memory/frame-info.h"

G_BEGIN_DECLS

/* What a source pad needs a pool for. */
typedef struct {
  GstElement *element;
  CuvStream *stream;
  GstCaps *caps;
  const CuvFrameInfo *info;
  guint buffers; /* to start with */
  GstBufferPool *offered; /* by downstream, or NULL */
  GstContext *context; /* the consumer's, of the kind's context_type */
} CuvPoolRequest;

/* Every function is optional, and thread-safe. */
typedef struct {
  const char *name;
  int rank; /* higher ones are listed first in caps, and are asked first about a buffer */

  /* In caps. A kind without a feature only ever comes in, under another kind's. One that has a
   * context_type shares its feature, and is given only to a consumer that has such a context. */
  const char *feature;
  const char *caps; /* what it can hold, with any fields of its own; NULL for everything */
  const char *const *fields; /* those that mean nothing in other memory; NULL ends them */
  gboolean (*is_available) (void);
  gboolean is_opaque; /* a CPU map shows no pixels, so it is given only to those who name it */
  const char *common_caps; /* formats that some consumers insist on, and filters convert to */

  gboolean (*recognize) (GstMemory *memory, const CuvFrameInfo *info);

  /* The device that holds @memory, or NULL if that is unknown. */
  CuvDevice *(*get_device) (GstMemory *memory);

  /* Corrects @layout and is TRUE, if @memory lies differently on its device than in a CPU map. */
  gboolean (*get_layout) (GstMemory *memory, CuvLayout *layout);

  /* Corrects the matrix and the range of YUV, if @buffer knows them. */
  void (*get_color) (GstBuffer *buffer, const CuvFrameInfo *info, CuvColor *color);

  /* Sets @image to @buffer's planes where they are, orders the stream after their other users, and
   * says what work can use them. Sets @error only for a buffer that no other way could read. */
  CuvAccessible (*locate) (CuvAccesses *accesses, GstBuffer *buffer, const CuvFrameInfo *info,
      CuvAccess access, CuvImage *image, GError **error);

  /* For pixels that have no address: enqueues a copy from @buffer to @image or, to write, the other
   * way. If this declines or is absent, they go through a CPU map. */
  gboolean (*copy) (CuvAccesses *accesses, GstBuffer *buffer, const CuvFrameInfo *info,
      CuvAccess access, const CuvImage *image, GError **error);

  /* Whether consumers know nothing of our events, so that the host must see a write finish. */
  gboolean needs_host_wait;

  /* An active pool. NULL without an error leaves the pad to the next kind with this feature. */
  GstBufferPool *(*new_pool) (const CuvPoolRequest *request, GError **error);

  /* Whether @pool, of the same frames, still serves after downstream has changed. */
  gboolean (*can_keep_pool) (GstBufferPool *pool, GstElement *element);

  /* The GstContext through which its elements agree on a "cuda-device-id", and one that makes them
   * allocate where the kernels of @device can read. */
  const char *context_type;
  GstContext *(*new_context) (CuvDevice *device);
} CuvMemoryKind;

void cuv_memory_kind_register (const CuvMemoryKind *kind);

/* Defines a kind from designated initialisers, and registers it when the library loads. */
#define CUV_DEFINE_MEMORY_KIND(variable, ...) \
  static const CuvMemoryKind variable = { __VA_ARGS__ }; \
  __attribute__ ((constructor)) static void register_##variable (void) \
  { \
    cuv_memory_kind_register (&variable); \
  }

/* The kinds that this machine has, by rank. NULL ends them. */
const CuvMemoryKind *const *cuv_memory_kinds (void);

#define CUV_FOR_EACH_KIND(kind) \
  for (const CuvMemoryKind *const *kind##s = cuv_memory_kinds (), *kind; (kind = *kind##s); \
       kind##s++)

/* The kind that speaks for a caps feature, or NULL. */
const CuvMemoryKind *cuv_feature_kind (const char *feature);

/* The kind of @buffer's first memory. */
const CuvMemoryKind *cuv_buffer_kind (GstBuffer *buffer, const CuvFrameInfo *info);

/* The device that holds @buffer, or NULL if none does or its kind cannot tell. */
CuvDevice *cuv_buffer_device (GstBuffer *buffer, const CuvFrameInfo *info);

/* Finds the address of the first byte of @memory, which is one of @buffer's. */
typedef CuvAccessible (*CuvLocateMemoryFunc) (
    CuvAccesses *accesses, GstBuffer *buffer, GstMemory *memory, CuvAccess access, guint8 **data);

/* A locate() for kinds whose memories hold pixels as the caps and the GstVideoMeta say. */
CuvAccessible cuv_locate_planes (CuvLocateMemoryFunc locate_memory, CuvAccesses *accesses,
    GstBuffer *buffer, const CuvFrameInfo *info, CuvAccess access, CuvImage *image, GError **error);

/* Configures and activates someone else's @pool for @request. Takes @config. */
gboolean cuv_pool_request_start (
    const CuvPoolRequest *request, GstBufferPool *pool, GstStructure *config, guint buffers);

/* TRUE the first time that it is called for @element and @topic, and never for NULL. */
gboolean cuv_is_first_warning (gpointer element, const char *topic);

/* For logs of where frames go. */
GST_DEBUG_CATEGORY_EXTERN (cuv_memory_debug);

G_END_DECLS
