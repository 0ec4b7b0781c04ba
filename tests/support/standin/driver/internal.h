/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "tests/support/standin/standin.h"

enum {
  CUDA_ERROR_INVALID_VALUE = 1,
  CUDA_ERROR_NOT_INITIALIZED = 3,
  CUDA_ERROR_NO_DEVICE = 100,
  CUDA_ERROR_INVALID_DEVICE = 101,
  CUDA_ERROR_INVALID_CONTEXT = 201,
  CUDA_ERROR_INVALID_HANDLE = 400,
  CUDA_ERROR_NOT_FOUND = 500,
  CUDA_ERROR_ILLEGAL_ADDRESS = 700,
  CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES = 701,
  CUDA_ERROR_NOT_SUPPORTED = 801,
};

struct CUctx_st {
  CUdevice device;
};

/* An OpenGL texture, or an EGL image. */
struct CUgraphicsResource_st {
  CUcontext context;
  StandinImage image;
  struct CUarray_st array;
  guint texture, format;
  gboolean discards;
  int width, height;
};

typedef struct {
  int version; /* of the driver */
  int devices;
  int sm, multiprocessors;
  int shared_per_block, shared_per_multiprocessor, registers_per_block;
  gboolean integrated, ordered_alloc, host_register;
  gsize memory;
} Model;

#define DEFAULT_SHARED_BYTES (48 * 1024)

const Model *model (void);
CUcontext current_context (void);
void count (const char *what, guint64 amount);

/* Counts @call, and gives its injected failure, if it has one. */
CUresult enter (const char *call);

/* Notes that a resource has been made (1) or destroyed (-1). */
void count_live (int change);

/* Refuses a call, and says why, which the real driver does not. */
#define REQUIRE(condition, error) \
  do { \
    if (!(condition)) { \
      g_printerr ("stand-in driver: %s requires %s\n", __func__, #condition); \
      return error; \
    } \
  } while (0)

#define TRY(call) \
  do { \
    CUresult tried = (call); \
    if (tried != CUDA_SUCCESS) \
      return tried; \
  } while (0)

/* Every call begins with one of these. */
#define ENTER() TRY (enter (__func__))
#define ENTER_CONTEXT() \
  ENTER (); \
  REQUIRE (current_context (), CUDA_ERROR_INVALID_CONTEXT)
#define ENTER_STREAM(stream) \
  ENTER_CONTEXT (); \
  TRY (check_stream (stream))

CUresult check_stream (CUstream stream);

/* Has @stream's thread call @func, which owns @data. */
void enqueue (CUstream stream, GDestroyNotify func, gpointer data);
void sync_stream (CUstream stream);
void sync_device (CUdevice device);

/* Registers for each thread, and the size of the __shared__ variables. Zero if nobody has said. */
typedef struct {
  int registers, shared_bytes;
} Resources;

CUresult find_resources (const char *kernel, Resources *resources);
int block_registers (const Resources *resources, int threads);

/* cuMemAlloc() and cuMemFree(), for the driver's own use. */
CUresult allocate_on_device (void **data, gsize size);
CUresult free_on_device (void *data);

/* Whether @address is in device memory that kernels of the current context cannot reach. */
gboolean is_out_of_reach (CUdeviceptr address);
