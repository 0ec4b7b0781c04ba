/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The part of the CUDA driver API that we use, opened at run time. Declaring it here lets the host
 * code build without the toolkit and load without the driver. */
#pragma once

#include "common/device/backend.h"
#include "common/device/view.h"

G_BEGIN_DECLS

typedef int CUresult;
typedef int CUdevice;
typedef guintptr CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUstream_st *CUstream;
typedef struct CUevent_st *CUevent;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct CUarray_st *CUarray;
typedef struct CUgraph_st *CUgraph;
typedef struct CUgraphNode_st *CUgraphNode;
typedef struct CUgraphExec_st *CUgraphExec;
typedef struct CUgraphicsResource_st *CUgraphicsResource;

enum {
  CUDA_SUCCESS = 0,
  CUDA_ERROR_OUT_OF_MEMORY = 2,
  CUDA_ERROR_INVALID_IMAGE = 200,
  CUDA_ERROR_NO_BINARY_FOR_GPU = 209,
  CUDA_ERROR_UNSUPPORTED_PTX_VERSION = 222,
  CUDA_ERROR_NOT_READY = 600,

  CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK = 8,
  CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK = 12,
  CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16,
  CU_DEVICE_ATTRIBUTE_INTEGRATED = 18,
  CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75,
  CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76,
  CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR = 81,
  CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = 97,
  CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED = 99,
  CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED = 115,

  CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES = 1,
  CU_FUNC_ATTRIBUTE_PTX_VERSION = 5,
  CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8,
  CU_POINTER_ATTRIBUTE_CONTEXT = 1,
  CU_POINTER_ATTRIBUTE_MEMORY_TYPE = 2,
  CU_POINTER_ATTRIBUTE_IS_MANAGED = 8,
  CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL = 9,
  CU_POINTER_ATTRIBUTE_RANGE_START_ADDR = 11,
  CU_POINTER_ATTRIBUTE_RANGE_SIZE = 12,

  CU_STREAM_NON_BLOCKING = 1,
  CU_STREAM_CAPTURE_MODE_RELAXED = 2,
  CU_EVENT_DISABLE_TIMING = 2,
  CU_MEMHOSTALLOC_PORTABLE = 1,
  CU_MEMHOSTALLOC_DEVICEMAP = 2,
  CU_MEMHOSTREGISTER_PORTABLE = 1,
  CU_MEMORYTYPE_HOST = 1,
  CU_MEMORYTYPE_DEVICE = 2,
  CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC = 1,
  CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC = 1,
  CU_MEMORYTYPE_ARRAY = 3,
  CU_MEMORYTYPE_UNIFIED = 4,
  CU_GL_DEVICE_LIST_ALL = 1,
  CU_GRAPHICS_REGISTER_FLAGS_WRITE_DISCARD = 2,
  CU_EGL_FRAME_TYPE_ARRAY = 0,
  CU_EGL_FRAME_TYPE_PITCH = 1,
};

typedef struct {
  gsize x_bytes, y;
  int memory_type;
  const void *host;
  CUdeviceptr device;
  CUarray array;
  gsize pitch;
} CudaCopySide;

/* CUDA_MEMCPY2D */
typedef struct {
  CudaCopySide src, dst;
  gsize row_bytes, rows;
} CudaCopy2D;

/* CUDA_KERNEL_NODE_PARAMS_v1 */
typedef struct {
  CUfunction function;
  guint grid[3], block[3], shared_bytes;
  void **params, **extra;
} CudaKernelNode;

/* CUgraphEdgeData */
typedef struct {
  guint8 from_port, to_port, type, reserved[5];
} CudaGraphEdge;

/* CUeglFrame */
typedef struct {
  void *planes[3];
  guint width, height, depth, pitch, n_planes, n_channels;
  int type, color_format, array_format;
} CudaEglFrame;

/* X (name, suffix of the exported symbol, parameters). All of these are in CUDA 10.2. */
#define CUV_CUDA_REQUIRED(X) \
  X (cuInit, "", guint) \
  X (cuDriverGetVersion, "", int *) \
  X (cuGetErrorName, "", CUresult, const char **) \
  X (cuGetErrorString, "", CUresult, const char **) \
  X (cuDeviceGetCount, "", int *) \
  X (cuDeviceGet, "", CUdevice *, int) \
  X (cuDeviceGetName, "", char *, int, CUdevice) \
  X (cuDeviceGetAttribute, "", int *, int, CUdevice) \
  X (cuDevicePrimaryCtxRetain, "", CUcontext *, CUdevice) \
  X (cuCtxPushCurrent, "_v2", CUcontext) \
  X (cuCtxPopCurrent, "_v2", CUcontext *) \
  X (cuThreadExchangeStreamCaptureMode, "", int *) \
  X (cuStreamCreate, "", CUstream *, guint) \
  X (cuStreamDestroy, "_v2", CUstream) \
  X (cuStreamSynchronize, "", CUstream) \
  X (cuStreamGetCtx, "", CUstream, CUcontext *) \
  X (cuStreamWaitEvent, "", CUstream, CUevent, guint) \
  X (cuEventCreate, "", CUevent *, guint) \
  X (cuEventRecord, "", CUevent, CUstream) \
  X (cuEventQuery, "", CUevent) \
  X (cuEventElapsedTime, "", float *, CUevent, CUevent) \
  X (cuMemAlloc, "_v2", void **, gsize) \
  X (cuMemFree, "_v2", CUdeviceptr) \
  X (cuMemHostAlloc, "", void **, gsize, guint) \
  X (cuMemFreeHost, "", void *) \
  X (cuMemHostRegister, "_v2", void *, gsize, guint) \
  X (cuMemHostUnregister, "", void *) \
  X (cuMemcpyAsync, "", CUdeviceptr, CUdeviceptr, gsize, CUstream) \
  X (cuMemcpy2DAsync, "_v2", const CudaCopy2D *, CUstream) \
  X (cuMemsetD8Async, "", CUdeviceptr, guint8, gsize, CUstream) \
  X (cuPointerGetAttributes, "", guint, const int *, void **, CUdeviceptr) \
  X (cuModuleLoadData, "", CUmodule *, const void *) \
  X (cuModuleGetFunction, "", CUfunction *, CUmodule, const char *) \
  X (cuFuncGetAttribute, "", int *, int, CUfunction) \
  X (cuFuncSetAttribute, "", CUfunction, int, int) \
  X (cuLaunchKernel, "", CUfunction, guint, guint, guint, guint, guint, guint, guint, CUstream, \
      void **, void **) \
  X (cuGraphCreate, "", CUgraph *, guint) \
  X (cuGraphAddKernelNode, "", CUgraphNode *, CUgraph, const CUgraphNode *, gsize, \
      const CudaKernelNode *) \
  X (cuGraphInstantiate, "", CUgraphExec *, CUgraph, CUgraphNode *, char *, gsize) \
  X (cuGraphLaunch, "", CUgraphExec, CUstream) \
  X (cuGraphExecDestroy, "", CUgraphExec) \
  X (cuGraphDestroy, "", CUgraph)

/* These are NULL where the driver lacks them. */
#define CUV_CUDA_OPTIONAL(X) \
  X (cuMemAllocAsync, "", void **, gsize, CUstream) \
  X (cuMemFreeAsync, "", CUdeviceptr, CUstream) \
  X (cuModuleGetFunctionCount, "", guint *, CUmodule) \
  X (cuModuleEnumerateFunctions, "", CUfunction *, guint, CUmodule) \
  X (cuFuncLoad, "", CUfunction) \
  X (cuGraphAddDependencies, "_v2", CUgraph, const CUgraphNode *, const CUgraphNode *, \
      const CudaGraphEdge *, gsize) \
  X (cuGLGetDevices, "_v2", guint *, CUdevice *, guint, int) \
  X (cuGraphicsGLRegisterImage, "", CUgraphicsResource *, guint, guint, guint) \
  X (cuGraphicsUnregisterResource, "", CUgraphicsResource) \
  X (cuGraphicsMapResources, "", guint, CUgraphicsResource *, CUstream) \
  X (cuGraphicsUnmapResources, "", guint, CUgraphicsResource *, CUstream) \
  X (cuGraphicsSubResourceGetMappedArray, "", CUarray *, CUgraphicsResource, guint, guint) \
  X (cuGraphicsEGLRegisterImage, "", CUgraphicsResource *, void *, guint) \
  X (cuGraphicsResourceGetMappedEglFrame, "", CudaEglFrame *, CUgraphicsResource, guint, guint) \
  X (cuMipmappedArrayGetLevel, "", CUarray *, void *, guint) \
  X (cuArrayGetPlane, "", CUarray *, CUarray, guint)

typedef struct {
#define CUV_CUDA_MEMBER(name, suffix, ...) CUresult (*name) (__VA_ARGS__);
  CUV_CUDA_REQUIRED (CUV_CUDA_MEMBER)
  CUV_CUDA_OPTIONAL (CUV_CUDA_MEMBER)
#undef CUV_CUDA_MEMBER
} CuvCudaDriver;

G_GNUC_INTERNAL extern CuvCudaDriver cuv_cuda;

/* Fills cuv_cuda and initialises the driver, once. Later calls repeat the first outcome. */
G_GNUC_INTERNAL gboolean cuv_cuda_load (GError **error);

G_GNUC_INTERNAL gboolean cuv_cuda_check (CUresult result, const char *call, GError **error);
G_GNUC_INTERNAL CUresult cuv_cuda_enter (CuvDevice *device);
G_GNUC_INTERNAL CUresult cuv_cuda_leave (CUresult result);

/* The CUresult of one driver call, made with @device's context pushed and then popped, so that the
 * application's own current context is left as it was. */
#define CUV_CUDA_RESULT(device, call, ...) \
  (cuv_cuda_enter (device) ?: cuv_cuda_leave (cuv_cuda.call (__VA_ARGS__)))

/* The same as a gboolean, with a failure reported in @error. */
#define CUV_CUDA(device, error, call, ...) \
  cuv_cuda_check (CUV_CUDA_RESULT (device, call, __VA_ARGS__), #call, error)

/* The same for work on @stream, with a failure left on the stream. */
#define CUV_CUDA_ENQUEUE(stream, call, ...) \
  cuv_cuda_check_enqueue (CUV_CUDA_RESULT ((stream)->device, call, __VA_ARGS__), #call, stream)

G_GNUC_INTERNAL gboolean cuv_cuda_check_enqueue (
    CUresult result, const char *call, CuvStream *stream);

/* Whether @pointer is in the memory of any GPU, rather than the host's. */
G_GNUC_INTERNAL gboolean cuv_cuda_is_on_gpu (CuvDevice *device, const void *pointer);

/* Enqueues a copy of @plane to @array if it @writes, and otherwise from there. */
G_GNUC_INTERNAL void cuv_cuda_copy_array (
    CuvStream *stream, CUarray array, CuvPlane plane, gsize row_bytes, gsize rows, gboolean writes);

/* The driver's form of a launch. @params points at the pointer to the argument struct. */
G_GNUC_INTERNAL CudaKernelNode cuv_cuda_kernel_node (
    CuvKernel *kernel, const CuvLaunch *launch, const void **params);

G_END_DECLS
