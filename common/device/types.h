/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The types that the files of this folder share. */
#pragma once

#include "common/cuv/cuv-device.h"
#include "common/cuv/cuv-error.h"
#include "common/cuv/cuv-stream.h"

G_BEGIN_DECLS

/* Devices are shared, thread-safe and live as long as the process: compare them by pointer. */
typedef struct CuvDevice CuvDevice;

typedef struct {
  int id;
  char name[128];
  gboolean is_cuda;

  /* The rest is zero on the CPU. */
  int sm; /* compute capability: 87 for 8.7 */
  int multiprocessors;
  int shared_per_block; /* bytes, the most that a kernel can ask for */
  int shared_per_multiprocessor;
  int registers_per_block;
  gboolean integrated;
  gboolean pinned_is_uncached; /* for the CPU, which can then write it quickly but not read it */
} CuvDeviceInfo;

/* One fixed point in a stream. It is never recorded again, so any number of owners can share it. */
typedef struct CuvEvent CuvEvent;

typedef enum {
  CUV_BLOCK_DEVICE, /* the host must not touch it, on either back end */
  CUV_BLOCK_PINNED, /* host memory that the device can copy to and from asynchronously */
} CuvBlockKind;

#define CUV_BLOCK_ALIGN 256

typedef enum {
  CUV_COUNTER_FRAMES,
  CUV_COUNTER_ALLOCATIONS,
  CUV_COUNTER_FREES,
  CUV_COUNTER_HOST_WAITS,
  CUV_COUNTER_BACKPRESSURE_WAITS,
  CUV_COUNTER_BYTES_TO_DEVICE,
  CUV_COUNTER_BYTES_TO_HOST,
  CUV_COUNTER_BYTES_ON_DEVICE,
  CUV_COUNTER_BYTES_ON_HOST,
  CUV_COUNTER_TIMED_FRAMES,
  CUV_COUNTER_DEVICE_TIME, /* of the timed frames, in nanoseconds */
  CUV_N_COUNTERS,
} CuvCounter;

typedef struct {
  guint64 values[CUV_N_COUNTERS];
} CuvCounters;

/* Lives as long as its device. */
typedef struct CuvKernel CuvKernel;

typedef struct {
  guint grid[3]; /* a dimension left at 0 counts as 1 */
  guint block[3];
  guint shared_bytes; /* dynamic shared memory */
} CuvLaunch;

G_END_DECLS
