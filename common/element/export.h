/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The buffers that a source pad pushes: which kind of memory they are, and their pool. */
#pragma once

#include "common/memory/kind.h"

G_BEGIN_DECLS

typedef struct {
  GstPad *pad;
  CuvStream *stream;
  CuvFrameInfo info;
  guint own_buffers;

  /* Downstream's answer to the allocation query. */
  GstBufferPool *offered;
  guint downstream_buffers;
  gboolean takes_video_meta;

  /* These wait for the first frame, and outlive a RECONFIGURE event if they can: sinks send one
   * whenever their window is resized. */
  gboolean is_stale;
  const CuvMemoryKind *kind;
  GstBufferPool *pool;
} CuvExport;

/* Describes the frames from now on. @own_buffers is what the pool needs for the element itself. */
void cuv_export_configure (
    CuvExport *export, CuvStream *stream, const CuvFrameInfo *info, guint own_buffers);

/* Takes note of downstream's answer, and removes the pools from it. */
void cuv_export_decide_allocation (CuvExport *export, GstQuery *query);

/* Settles the kind of memory, if downstream has changed. Call it before the next two. */
gboolean cuv_export_prepare (CuvExport *export, GError **error);

/* Whether @buffer, which came under @info, can be pushed as it is. If @may_be_mapped, that includes
 * pinned memory which kernels read in place. */
gboolean cuv_export_can_push (
    const CuvExport *export, GstBuffer *buffer, const CuvFrameInfo *info, gboolean may_be_mapped);

GstBuffer *cuv_export_acquire (CuvExport *export, GError **error);

/* While nothing streams. Buffers that are in use stay valid. */
void cuv_export_reset (CuvExport *export);

G_END_DECLS
