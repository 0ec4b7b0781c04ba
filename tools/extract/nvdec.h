/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which of nvcodec's decoders to use. */
#pragma once

#include <gst/gst.h>

/* The GPU that the element factory @name decodes on, or -1 if it is not one that we use. */
int nvdec_gpu (const char *name);

/* Ranks NVDEC above or below the CPU's decoders in this process, whichever is quicker for @bytes
 * of video. */
void nvdec_rank (guint64 bytes);
