/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Included before a .cu file, this makes it C++ for the host. */
#pragma once

#include "tests/support/standin/emulation/collectives.hpp"
#include "tests/support/standin/emulation/floats.hpp"
#include "tests/support/standin/emulation/integers.hpp"

/* Device code, for a GPU older than any: what `#ifdef __CUDA_ARCH__` guards is run, and inline PTX
 * under `#if __CUDA_ARCH__ >= N` gives way to its fallback. */
#define __CUDA_ARCH__ 1

#define __host__
#define __device__
#define __constant__
#define __shared__ static
#define __forceinline__ inline
#define __align__(n) __attribute__ ((aligned (n)))

namespace standin
{

constexpr unsigned
max_threads (unsigned threads, unsigned min_blocks = 0)
{
  return threads;
}

} // namespace standin

#define STANDIN_EXPORT extern "C" __attribute__ ((visibility ("default")))

/* Links in the real module, by whose fatbin the driver finds this twin. */
#define STANDIN_MODULE(module) \
  extern "C" const char module[]; \
  STANDIN_EXPORT const void *const standin_module = module;

#define CUV_KERNEL(name, Args, ...) STANDIN_KERNEL (name, Args, __VA_ARGS__)
#define STANDIN_KERNEL(name, Args, ...) \
  static void kernel_##name (const Args &args); \
  STANDIN_EXPORT const StandinKernel standin_kernel_##name = { sizeof (Args), \
    standin::max_threads (__VA_ARGS__), [] (const StandinShape *shape, const void *args) { \
      standin::run ( \
          #name, [] (const void *a) { kernel_##name (*static_cast<const Args *> (a)); }, shape, \
          args); \
    } }; \
  static void kernel_##name (const Args &args)

#define CUV_DYNAMIC_SHARED(Type, name) \
  Type *const name = static_cast<Type *> (standin::dynamic_shared)

[[noreturn]] inline void
__trap ()
{
  standin::fail ("__trap()");
}

/* Cache hints and fences mean nothing to one thread at a time. */
#define STANDIN_LOAD(name) \
  template <class T> T name (const T *p) \
  { \
    return *p; \
  }
#define STANDIN_STORE(name) \
  template <class T> void name (T *p, standin::Same<T> value) \
  { \
    *p = value; \
  }
STANDIN_LOAD (__ldg)
STANDIN_LOAD (__ldca)
STANDIN_LOAD (__ldcg)
STANDIN_LOAD (__ldcs)
STANDIN_LOAD (__ldcv)
STANDIN_STORE (__stcg)
STANDIN_STORE (__stcs)
STANDIN_STORE (__stwt)
#define __threadfence() ((void) 0)
#define __threadfence_block() ((void) 0)
#define __builtin_assume(condition) ((condition) ? (void) 0 : standin::fail ("a false assumption"))

#define STANDIN_ATOMIC(name, result) \
  template <class T> T name (T *p, standin::Same<T> value) \
  { \
    T old = *p; \
    *p = (result); \
    return old; \
  }
STANDIN_ATOMIC (atomicAdd, old + value)
STANDIN_ATOMIC (atomicSub, old - value)
STANDIN_ATOMIC (atomicExch, value)
STANDIN_ATOMIC (atomicMin, min (old, value))
STANDIN_ATOMIC (atomicMax, max (old, value))
STANDIN_ATOMIC (atomicAnd, (old & value))
STANDIN_ATOMIC (atomicOr, old | value)
STANDIN_ATOMIC (atomicXor, old ^ value)
STANDIN_ATOMIC (atomicInc, old >= value ? 0 : old + 1)
STANDIN_ATOMIC (atomicDec, old == 0 || old > value ? value : old - 1)

template <class T>
T
atomicCAS (T *p, standin::Same<T> expected, standin::Same<T> value)
{
  return atomicExch (p, *p == expected ? value : *p);
}
