/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What every .cu file starts from. They are C++14, for CUDA 10.2, and hold no host code. */
#pragma once

#include "common/device/view.h"

/* The tests also compile the kernels for the CPU, with their own definitions of these. */
#ifndef CUV_KERNEL

/* Lets a kernel take the address of its arguments without copying them to local memory. */
#if __CUDA_ARCH__ >= 700 && __CUDACC_VER_MAJOR__ >= 12
#define CUV_GRID_CONSTANT __grid_constant__
#else
#define CUV_GRID_CONSTANT
#endif

/* Begins a kernel whose one parameter is `const Args args`. The rest are its launch bounds. */
#define CUV_KERNEL(name, Args, ...) \
  extern "C" __global__ void __launch_bounds__ (__VA_ARGS__) \
      name (const CUV_GRID_CONSTANT Args args)

/* Declares `Type *name`, the launch's dynamic shared memory. */
#define CUV_DYNAMIC_SHARED(Type, name) \
  extern __shared__ uint4 cuv_dynamic_shared[]; \
  Type *const name = reinterpret_cast<Type *> (cuv_dynamic_shared)

#endif

#define CUV_DEVICE static __device__ __forceinline__
#define CUV_FULL_WARP 0xffffffffu

/* Every kernel of a CuvGraph calls this before it touches global memory, on every path. Newer GPUs
 * start it while the previous kernel's writes still drain, which hides part of a launch. */
CUV_DEVICE void
cuv_follow_previous_kernel ()
{
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}
