/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes the frames that a subclass takes of those that it does not: it unpacks, deinterlaces and
 * converts them, on the device. */
#pragma once

#include "common/memory/pool.h"
#include "common/memory/queue.h"
#include "kernels/convert/convert.h"
#include "kernels/deinterlace/deinterlace.h"
#include "kernels/unpack/unpack.h"

G_BEGIN_DECLS

/* All zero while there is nothing to do. */
typedef struct {
  CuvFrameInfo from, to; /* the second is on the device */
  CuvImageDesc unpacked;

  /* Each is NULL unless it is needed. */
  CuvUnpack *unpack;
  CuvDeinterlace *deinterlace;
  CuvConvert *convert;
  CuvPool *pool; /* waits for the first frame, which a mixed stream may never bring */
} CuvIntake;

gboolean cuv_intake_configure (CuvIntake *intake, CuvStream *stream, const CuvFrameInfo *from,
    const CuvFrameInfo *to, gboolean takes_fields, GError **error);
void cuv_intake_clear (CuvIntake *intake);

/* Whether the subclass cannot be given @frame as it is. */
gboolean cuv_intake_is_needed (const CuvIntake *intake, GstBuffer *frame);

/* Enqueues the work for such a frame. The result has its timestamps and metas, and like it must
 * live until the submit. It is added to @owned, even on failure. */
GstBuffer *cuv_intake_run (
    CuvIntake *intake, CuvQueue *queue, GstBuffer *frame, GPtrArray *owned, GError **error);

G_END_DECLS
