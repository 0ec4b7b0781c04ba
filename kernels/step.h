/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A kernel and its CPU twin, for operators that are a plain sequence of them. */
#pragma once

#include "common/device/kernel.h"

G_BEGIN_DECLS

typedef struct {
  const char *name;
  CuvRowsFunc on_cpu;
  CuvKernel *kernel; /* NULL on the CPU */
} CuvStep;

/* Copies @count steps from @table to @steps, with their kernels for @stream's device. */
gboolean cuv_steps_load (CuvStep *steps, const CuvStep *table, int count, CuvStream *stream,
    const CuvModule *module, GError **error);

/* Enqueues the kernel with @launch, or its twin over @rows. */
void cuv_step_run (const CuvStep *step, CuvStream *stream, CuvLaunch launch, int rows,
    const void *args, gsize args_size);

G_END_DECLS
