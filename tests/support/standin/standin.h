/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A stand-in for libcuda.so.1 that runs our kernels on the CPU.
 *
 * It has two devices, and OpenGL runs on the second. CUV_STANDIN=nano makes them Jetson Nanos,
 * and CUV_STANDIN=none removes them; CUV_STANDIN=old is a driver for CUDA 9.2.
 * CUV_STANDIN_RESOURCES names a report from `cuobjdump --dump-resource-usage`: the registers and
 * shared memory in it then count toward the limits of a launch.
 */
#pragma once

#include "common/device/cuda-driver.h"
#include "tests/support/standin/observer.h"

G_BEGIN_DECLS

#define STANDIN_GL_DEVICE 1

struct CUarray_st {
  void *texels;
  gsize pitch;
  gboolean is_mapped;
};

/* What the stand-in takes for an EGL image or a mipmapped array. The planes are its own memory. */
typedef struct {
  gboolean is_tiled;
  guint n_planes;
  void *planes[3];
  gsize pitches[3];
  struct CUarray_st whole, arrays[3]; /* for the driver */
} StandinImage;

#pragma GCC visibility push(default)

/* Beyond our table: for tests that act as another user of the GPU. */
#define STANDIN_EXTRA(X) \
  X (cuCtxCreate, "_v2", CUcontext *, guint, CUdevice) \
  X (cuMemAllocManaged, "", void **, gsize, guint)

#define STANDIN_DECLARE(name, suffix, ...) CUresult name (__VA_ARGS__) __asm__(#name suffix);
CUV_CUDA_REQUIRED (STANDIN_DECLARE)
CUV_CUDA_OPTIONAL (STANDIN_DECLARE)
STANDIN_EXTRA (STANDIN_DECLARE)

/* Makes the @nth next @call, from 1, return @result and do nothing. If it @sticks, so does every
 * later call that does any work, as after a kernel's fault. */
void standin_fail (const char *call, guint64 nth, CUresult result, gboolean sticks);
gboolean standin_has_failed (void);

/* The allocations, streams and graphs that exist. */
int standin_live_resources (void);

#pragma GCC visibility pop

G_END_DECLS
