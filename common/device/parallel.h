/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sharing a loop among the CPU's cores. */
#pragma once

#include "common/cuv/cuv-stream.h"

G_BEGIN_DECLS

/* Runs @func over rows 0 to @rows - 1, and returns when all are done. Calls may nest. */
void cuv_parallel_rows (CuvRowsFunc func, const void *args, int rows);

/* A two-dimensional memcpy() that uses several cores where the size repays it. */
void cuv_parallel_copy (
    void *dst, gsize dst_pitch, const void *src, gsize src_pitch, gsize row_bytes, gsize rows);

G_END_DECLS
