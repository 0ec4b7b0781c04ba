/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Enqueuing computation: kernels on a CUDA stream, C functions on a CPU stream.
 *
 * Either takes one struct of arguments, which is copied before the call returns. */
#pragma once

#include "common/device/parallel.h"
#include "common/device/stream.h"

G_BEGIN_DECLS

/* An embedded fatbin. The build makes `cuv_module_NAME` from each NAME.cu. */
typedef struct CuvModule {
  const char *name;
  const void *fatbin;
  const struct CuvModule *const *family, *const *family_end; /* all those of its binary */
} CuvModule;

/* The linker gathers the section into an array, and names its ends. */
#define CUV_DEFINE_MODULE(name, fatbin) \
  G_GNUC_INTERNAL extern const CuvModule *const __start_cuv_modules[], \
      *const __stop_cuv_modules[]; \
  const CuvModule cuv_module_##name = { #name, fatbin, __start_cuv_modules, __stop_cuv_modules }; \
  __attribute__ ((used, section ("cuv_modules"))) static const CuvModule *const entry = \
      &cuv_module_##name

/* Finds the kernel @name. Call it at set-up, on a CUDA device: the first call loads @module's whole
 * family, and waits for the device. */
CuvKernel *cuv_kernel_get (
    CuvDevice *device, const CuvModule *module, const char *name, GError **error);

void cuv_stream_launch (
    CuvStream *stream, CuvKernel *kernel, const CuvLaunch *launch, const void *args);

/* On a CPU stream: runs @func over @rows rows, shared among the cores. */
void cuv_stream_run_rows (
    CuvStream *stream, CuvRowsFunc func, int rows, const void *args, gsize args_size);

static inline guint
cuv_div_up (guint n, guint divisor)
{
  return (n + divisor - 1) / divisor;
}

/* The launch that covers @width by @height threads with blocks of the given shape. */
static inline CuvLaunch
cuv_launch_2d (guint width, guint height, guint block_width, guint block_height)
{
  CuvLaunch launch = { { cuv_div_up (width, block_width), cuv_div_up (height, block_height), 1 },
    { block_width, block_height, 1 }, 0 };

  return launch;
}

G_END_DECLS
