/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/global-motion/pair.h"

#include "common/device/kernel.h"
#include "kernels/convert/convert.h"

#define MAX_CELLS_PER_SIDE 512

struct CuvPairing {
  CuvConvert *shrink;
  CuvBlock *blocks[2];
  CuvImage previous, current;
  gboolean has_frame;
};

CuvPairing *
cuv_pairing_new (CuvStream *stream, const CuvImageDesc *desc, GError **error)
{
  guint cell = cuv_div_up (MAX (desc->width, desc->height), MAX_CELLS_PER_SIDE);
  CuvImageDesc small = cuv_image_desc (
      CUV_FORMAT_GRAY16_LE, cuv_div_up (desc->width, cell), cuv_div_up (desc->height, cell));
  g_autoptr (CuvPairing) self = g_new0 (CuvPairing, 1);

  if (!(self->shrink = cuv_convert_new (stream, desc, &small, error)) ||
      !(self->blocks[0] = cuv_image_alloc (stream, &small, &self->previous, error)) ||
      !(self->blocks[1] = cuv_image_alloc (stream, &small, &self->current, error)))
    return NULL;
  return g_steal_pointer (&self);
}

CuvImageDesc
cuv_pairing_cells (const CuvPairing *self, CuvFormatId format)
{
  return cuv_image_desc (format, self->current.desc.width, self->current.desc.height);
}

CuvPair
cuv_pairing_next (CuvPairing *self, const CuvFlowFrame *frame)
{
  const CuvImageDesc *size = &frame->image.desc;
  const CuvImage spare = self->previous;

  self->previous = self->current;
  self->current = spare;
  cuv_convert_run (self->shrink, &frame->image, &self->current);

  CuvPair pair = {
    .flow = frame->flow && self->has_frame ? frame->flow->planes[0] : (CuvPlane){ NULL },
    .is_backward = frame->is_backward,
    .width = size->width,
    .height = size->height,
    .aspect = frame->aspect > 0 ? frame->aspect : 1,
    .from = (frame->is_backward ? self->current : self->previous).planes[0],
    .to = (frame->is_backward ? self->previous : self->current).planes[0],
    .columns = spare.desc.width,
    .rows = spare.desc.height,
    .cell = { (float) size->width / spare.desc.width, (float) size->height / spare.desc.height },
  };
  self->has_frame = TRUE;
  return pair;
}

CuvPair
cuv_pairing_against (CuvPairing *self, const CuvImage *reference, const CuvFlowFrame *frame)
{
  CuvPair pair = cuv_pairing_next (self, &(CuvFlowFrame){ frame->image, .aspect = frame->aspect });

  pair.from = reference->planes[0];
  return pair;
}

void
cuv_pairing_restart (CuvPairing *self)
{
  self->has_frame = FALSE;
}

void
cuv_pairing_free (CuvPairing *self)
{
  if (!self)
    return;
  cuv_convert_free (self->shrink);
  cuv_block_free (self->blocks[0]);
  cuv_block_free (self->blocks[1]);
  g_free (self);
}
