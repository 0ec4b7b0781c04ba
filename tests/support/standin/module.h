/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a .cu file exports once it is compiled for the CPU. */
#pragma once

#include <stddef.h>

typedef struct {
  unsigned grid[3], block[3], shared_bytes;
} StandinShape;

/* The symbol standin_kernel_NAME. */
typedef struct {
  size_t args_size;
  unsigned max_threads; /* from its launch bounds */
  void (*run) (const StandinShape *shape, const void *args);
} StandinKernel;
