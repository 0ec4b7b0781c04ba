/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The benchmark's method, and its one table. */
#pragma once

#include "tests/support/picture.h"

G_BEGIN_DECLS

/* Enqueues call number @index on the stream. Use the index to rotate among buffers. */
typedef void (*BenchFunc) (gpointer data, int index);

CuvStream *bench_stream (void);
gboolean bench_is_cuda (void);

/* Ends the program with @error, if there is one. */
void bench_check (const GError *error);

/* Sorts @values. */
double bench_median (double *values, int count);

/* Microseconds a call: the median of warm batches of back-to-back calls, timed with events. */
double bench_time (BenchFunc func, gpointer data);

/* How many buffer sets of @bytes each it takes to stay out of the GPU's cache. */
int bench_rotation (gsize bytes);

/* Frame @index (0 or 1) of a real pair, mirror-tiled to @desc; a generated pair without data. */
Picture *bench_picture (const CuvImageDesc *desc, int index);

/* Microseconds for a plain copy kernel that reads @bytes and writes as many, on rotating buffers.
 */
double bench_copy_limit (gsize bytes);

typedef enum {
  BENCH_NO_TARGET,
  BENCH_MET,
  BENCH_MISSED,
} BenchVerdict;

/* Adds a row: @value in @unit, and what to compare it with. Targets are for an H100. */
void bench_row (const char *name, double value, const char *unit, BenchVerdict verdict,
    const char *format, ...) G_GNUC_PRINTF (5, 6);

static inline BenchVerdict
bench_verdict (gboolean met)
{
  return met ? BENCH_MET : BENCH_MISSED;
}

typedef struct {
  const char *name;
  void (*run) (void);
} BenchGroup;

/* Ends with a NULL name. */
extern const BenchGroup bench_groups[];

void bench_blur (void);
void bench_camera (void);
void bench_convert (void);
void bench_copy (void);
void bench_denoise (void);
void bench_flowview (void);
void bench_interpolate (void);
void bench_kernel (void);
void bench_morph (void);
void bench_neighbour (void);
void bench_motion (void);
void bench_nvmm (void);
void bench_stabilize (void);
void bench_tensor (void);
void bench_transfer (void);
void bench_tvl1 (void);
void bench_tvl1_accuracy (void);
void bench_tvl1_pipelines (void);
void bench_warp (void);

G_END_DECLS
