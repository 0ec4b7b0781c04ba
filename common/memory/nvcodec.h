/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The bridge to upstream's nvcodec plugin and its libgstcuda, which is opened at run time. */
#pragma once

#include "common/device/foreign.h"
#include "common/memory/compat.h"

G_BEGIN_DECLS

#define CUV_NVCODEC_CONTEXT_TYPE "gst.cuda.context"

/* If @memory is nvcodec's and on @device, sets @data to its address there. The pixels are ready,
 * and stay so while its buffer lives. */
CuvReach cuv_nvcodec_import (GstMemory *memory, CuvDevice *device, guint8 **data);

/* A context that makes nvcodec's elements allocate where our kernels can read; left alone, they
 * create a CUDA context of their own. NULL if nvcodec has no elements, or cannot take one. */
GstContext *cuv_nvcodec_context_new (CuvDevice *device);

G_END_DECLS
