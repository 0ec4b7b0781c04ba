/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The two kinds that we allocate ourselves: CUDA memory, and system memory, which is pinned if that
 * pays. */
#include "common/memory/kind.h"
#include "common/memory/pool.h"

static gboolean
is_ours (GstMemory *memory, const CuvFrameInfo *info)
{
  return cuv_memory_block (memory) != NULL;
}

static CuvDevice *
get_device (GstMemory *memory)
{
  return cuv_stream_device (cuv_memory_block (memory)->stream);
}

static CuvAccessible
locate_memory (
    CuvAccesses *accesses, GstBuffer *buffer, GstMemory *memory, CuvAccess access, guint8 **data)
{
  const CuvBlock *block = cuv_memory_block (memory);

  if (!block || get_device (memory) != cuv_stream_device (cuv_accesses_stream (accesses)))
    return CUV_INACCESSIBLE;

  *data = cuv_accesses_add (accesses, memory, access);
  return block->kind == CUV_BLOCK_DEVICE || cuv_memory_is_mapped (memory)
      ? CUV_ACCESSIBLE_TO_KERNELS
      : CUV_ACCESSIBLE_TO_COPIES;
}

static CuvAccessible
locate (CuvAccesses *accesses, GstBuffer *buffer, const CuvFrameInfo *info, CuvAccess access,
    CuvImage *image, GError **error)
{
  return cuv_locate_planes (locate_memory, accesses, buffer, info, access, image, error);
}

static GstBufferPool *
new_pool (const CuvPoolRequest *request, GError **error)
{
  return (GstBufferPool *) cuv_pool_new (request->stream, request->info, request->buffers, error);
}

/* A download is there to be read, so it must not end in memory that the CPU does not cache. */
static GstBufferPool *
new_system_pool (const CuvPoolRequest *request, GError **error)
{
  if (!request->info->desc.format ||
      !cuv_device_info (cuv_stream_device (request->stream))->pinned_is_uncached)
    return new_pool (request, error);

  g_autoptr (GstBufferPool) pool = gst_buffer_pool_new ();
  if (cuv_pool_request_start (request, pool, gst_buffer_pool_get_config (pool), request->buffers))
    return g_steal_pointer (&pool);

  g_set_error_literal (error, CUV_ERROR, CUV_ERROR_NO_MEMORY,
      "Cannot allocate system memory for a download. Use smaller frames");
  return NULL;
}

/* Our pinned memory is recognised as this kind too, whatever its caps: it has events. */
CUV_DEFINE_MEMORY_KIND (cuda_kind, .name = "CUDA", .rank = 100, .feature = CUV_CAPS_FEATURE,
    .recognize = is_ours, .get_device = get_device, .locate = locate, .new_pool = new_pool)

CUV_DEFINE_MEMORY_KIND (system_kind, .name = "system", .rank = 0,
    .feature = GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY, .new_pool = new_system_pool)
