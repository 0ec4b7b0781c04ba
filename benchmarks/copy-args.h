/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#define COPY_THREADS 256

typedef struct {
  void *dst;
  const void *src;
  unsigned vectors; /* of 16 bytes */
} CopyArgs;
