/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/memory/uses.h"

#include "common/memory/nvcodec.h"
#include "common/memory/recurring.h"

typedef struct {
  GstMemory *memory;
  CuvAccess access;
} Use;

struct CuvUses {
  CuvStream *stream;
  GArray *ours; /* of Use */
  GPtrArray *borrowed; /* of GstBuffer: the others, which have no events to protect them */

  /* Loans of earlier stretches. Each puts a receipt in the queue when it has been returned. */
  guint loans;
  GAsyncQueue *receipts;
};

typedef struct {
  GPtrArray *buffers;
  GAsyncQueue *receipts;
} Loan;

CuvUses *
cuv_uses_new (CuvStream *stream)
{
  CuvUses *self = g_new (CuvUses, 1);

  *self = (CuvUses){ cuv_stream_ref (stream), g_array_new (FALSE, FALSE, sizeof (Use)),
    .receipts = g_async_queue_new () };
  return self;
}

void
cuv_uses_free (CuvUses *self)
{
  if (self->ours->len > 0 || self->borrowed) {
    g_autoptr (CuvEvent) end = cuv_stream_record (self->stream);

    cuv_uses_end (self, end);
  }
  g_array_unref (self->ours);
  g_async_queue_unref (self->receipts);
  cuv_stream_unref (self->stream);
  g_free (self);
}

guint8 *
cuv_uses_add (CuvUses *self, GstMemory *memory, CuvAccess access)
{
  Use use = { gst_memory_ref (memory), access };

  g_array_append_val (self->ours, use);
  return cuv_memory_begin (memory, access, self->stream);
}

CuvDevice *
cuv_memory_device (GstMemory *memory)
{
  const CuvBlock *block = cuv_memory_block (memory);

  return block ? cuv_stream_device (block->stream) : cuv_nvcodec_memory_device (memory);
}

static CuvReach
use_memory (CuvUses *self, GstBuffer *buffer, GstMemory *memory, CuvAccess access, guint8 **data)
{
  CuvDevice *device = cuv_stream_device (self->stream);
  const CuvBlock *block = cuv_memory_block (memory);

  if (block && cuv_stream_device (block->stream) == device) {
    *data = cuv_uses_add (self, memory, access);
    return block->kind == CUV_BLOCK_DEVICE || cuv_memory_is_mapped (memory) ? CUV_REACH_KERNEL
                                                                            : CUV_REACH_COPY;
  }
  if (access != CUV_ACCESS_READ)
    return CUV_REACH_NONE;

  CuvReach reach = cuv_nvcodec_import (memory, self->stream, data);
  if (reach == CUV_REACH_NONE)
    reach = cuv_recurring_import (memory, device, data);
  if (reach != CUV_REACH_NONE) {
    if (!self->borrowed)
      self->borrowed = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_buffer_unref);
    g_ptr_array_add (self->borrowed, gst_buffer_ref (buffer));
  }
  return reach;
}

CuvReach
cuv_uses_locate (CuvUses *self, GstBuffer *buffer, const CuvImageDesc *desc,
    const CuvLayout *layout, CuvAccess access, CuvImage *image)
{
  CuvReach reach = CUV_REACH_KERNEL;
  GstMemory *memory = NULL;
  guint8 *data = NULL;

  *image = (CuvImage){ *desc };
  for (int p = 0; p < desc->format->n_planes; p++) {
    guint index, count;
    gsize skip;

    if (!gst_buffer_find_memory (buffer, layout->offsets[p], cuv_plane_extent (desc, layout, p),
            &index, &count, &skip) ||
        count != 1)
      return CUV_REACH_NONE;

    /* Even after one that is out of reach: recurring memory has to be seen before it is reached. */
    if (memory != gst_buffer_peek_memory (buffer, index)) {
      memory = gst_buffer_peek_memory (buffer, index);

      CuvReach plane = use_memory (self, buffer, memory, access, &data);
      reach = MIN (reach, plane);
    }
    if (reach != CUV_REACH_NONE)
      image->planes[p] = (CuvPlane){ data + skip, layout->pitches[p] };
  }
  return reach;
}

static void
return_loan (gpointer data)
{
  g_autofree Loan *loan = data;
  g_autoptr (GAsyncQueue) receipts = loan->receipts;

  g_ptr_array_unref (loan->buffers);
  g_async_queue_push (receipts, receipts);
}

void
cuv_uses_end (CuvUses *self, CuvEvent *end)
{
  for (guint i = 0; i < self->ours->len; i++) {
    const Use *use = &g_array_index (self->ours, Use, i);

    cuv_memory_end (use->memory, use->access, end);
    gst_memory_unref (use->memory);
  }
  g_array_set_size (self->ours, 0);

  if (!self->borrowed)
    return;
  while (g_async_queue_try_pop (self->receipts))
    self->loans--;

  /* Not left to a later frame: that never comes if the producer has no buffer left for it. */
  Loan *loan = g_new (Loan, 1);
  *loan = (Loan){ g_steal_pointer (&self->borrowed), g_async_queue_ref (self->receipts) };
  self->loans++;
  cuv_event_then (end, return_loan, loan);
}

void
cuv_uses_give_back (CuvUses *self)
{
  for (; self->loans > 0; self->loans--)
    g_async_queue_pop (self->receipts);
}
