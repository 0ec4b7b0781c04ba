/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A stand-in for libcuda.so.1 that runs our kernels on the CPU, and what it lets tests observe.
 *
 * It has two devices. CUV_STANDIN=nano makes them Jetson Nanos, and CUV_STANDIN=none removes them.
 * CUV_STANDIN_RESOURCES names a report from `cuobjdump --dump-resource-usage`: the registers and
 * shared memory in it then count toward the limits of a launch.
 */
#pragma once

#include "common/device/cuda-driver.h"

G_BEGIN_DECLS

#pragma GCC visibility push(default)

/* Beyond our table: for tests that act as another user of the GPU. */
#define STANDIN_EXTRA(X) \
  X (cuCtxCreate, "_v2", CUcontext *, guint, CUdevice) \
  X (cuMemAllocManaged, "", void **, gsize, guint)

#define STANDIN_DECLARE(name, suffix, ...) CUresult name (__VA_ARGS__) __asm__(#name suffix);
CUV_CUDA_REQUIRED (STANDIN_DECLARE)
CUV_CUDA_OPTIONAL (STANDIN_DECLARE)
STANDIN_EXTRA (STANDIN_DECLARE)

/* What has happened since standin_reset(). @what is the name of a call, or one of these. */
guint64 standin_count (const char *what);
void standin_reset (void);

#define STANDIN_ALLOCATIONS "allocations"
#define STANDIN_FREES "frees"
#define STANDIN_DEVICE_SYNCS "calls that wait for the whole device"
#define STANDIN_DEFAULT_STREAM "calls on the default stream"
#define STANDIN_PAGEABLE_COPIES "copies that make the host wait"
#define STANDIN_KERNELS_DONE "kernels that have finished"
#define STANDIN_BYTES_UP "bytes from host to device"
#define STANDIN_BYTES_DOWN "bytes from device to host"
#define STANDIN_BYTES_ACROSS "bytes from device to device"

/* Holds up what is enqueued on @stream from now on, until it is released. So that a test fails
 * instead of hanging, a hold runs out after two minutes: the release then returns FALSE. */
void standin_hold (CUstream stream);
gboolean standin_release (CUstream stream);

#pragma GCC visibility pop

G_END_DECLS
