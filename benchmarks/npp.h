/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* NVIDIA's NPP, to compare with. It is opened at run time, so the build does not need it. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* These match nppdefs.h. */
typedef int NppStatus;

typedef struct {
  int width, height;
} NppiSize;

typedef struct {
  int x, y;
} NppiPoint;

typedef struct {
  int x, y, width, height;
} NppiRect;

typedef struct {
  void *stream;
  int device;
  int multiprocessors;
  int threads_per_multiprocessor;
  int threads_per_block;
  gsize shared_per_block;
  int major, minor;
  guint stream_flags;
  int reserved;
} NppStreamContext;

enum {
  NPPI_INTER_LINEAR = 2,
  NPP_BORDER_REPLICATE = 2,
};

/* The function @name of @library, such as "nppif". NULL, which is reported on the standard error,
 * if NPP is absent; and NULL on the CPU back end. */
gpointer npp_function (const char *library, const char *name);

/* The last argument of a _Ctx function, which makes it enqueue on bench_stream(). */
NppStreamContext npp_context (void);

/* Ends the program if @status is an error. */
void npp_check (NppStatus status);

G_END_DECLS
