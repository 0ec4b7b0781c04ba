/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Integer atomics for either back end. Their results do not depend on the order of the threads. */
#pragma once

#include "common/device/view.h"

CUV_INLINE void
cuv_atomic_add (int *place, int value)
{
#ifdef __CUDA_ARCH__
  atomicAdd (place, value);
#else
  __atomic_fetch_add (place, value, __ATOMIC_RELAXED);
#endif
}

CUV_INLINE void
cuv_atomic_min (unsigned long long *place, unsigned long long value)
{
#ifdef __CUDA_ARCH__
  atomicMin (place, value);
#else
  unsigned long long old = __atomic_load_n (place, __ATOMIC_RELAXED);

  while (value < old &&
      !__atomic_compare_exchange_n (place, &old, value, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    continue;
#endif
}
