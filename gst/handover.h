/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Hands frames to nvcodec's elements in their own memory. They know it by its allocator's type, and
 * either refuse any other or copy it through the CPU. */
#pragma once

#include "gst/station.h"

G_BEGIN_DECLS

typedef struct {
  CuvStation *station;
  gint is_stale; /* atomic: the caps or the consumer have changed */
  GstBufferPool *pool; /* NULL unless the consumer is nvcodec's */
  CuvFrameInfo info;
} CuvHandover;

/* Watches @srcpad from now on, and swaps the buffers that are pushed on it where that is needed. */
void cuv_handover_init (CuvHandover *handover, CuvStation *station, GstPad *srcpad);

/* While nothing is streaming. */
void cuv_handover_reset (CuvHandover *handover);

G_END_DECLS
