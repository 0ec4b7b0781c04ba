/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "cuv-device.h"

G_BEGIN_DECLS

/**
 * CuvStream:
 *
 * Work that runs in order, while the host goes on: a CUDA stream or, on the CPU back end, a thread.
 * Each filter has one of its own, from cuv_filter_get_stream().
 *
 * Since: 0.2
 */
typedef struct _CuvStream CuvStream;

/**
 * CuvRowsFunc:
 * @args: a copy of the arguments that were enqueued
 * @first: the first row to process
 * @end: the row after the last
 *
 * The CPU's counterpart of a kernel. Several threads call it at once, each for rows of its own, so
 * the result must not depend on how the rows are divided.
 *
 * Since: 0.2
 */
typedef void (*CuvRowsFunc) (const void *args, int first, int end);

/**
 * cuv_stream_get_device_id:
 * @stream: a stream
 *
 * Returns: the CUDA device's number, for cudaSetDevice(), or CUV_DEVICE_CPU
 *
 * Since: 0.2
 */
int cuv_stream_get_device_id (CuvStream *stream);

/**
 * cuv_stream_get_cuda_context:
 * @stream: a stream
 *
 * Returns: (transfer none) (nullable): the CUcontext to push round calls of the driver API. It is
 *   the device's primary context, or %NULL on the CPU.
 *
 * Since: 0.2
 */
gpointer cuv_stream_get_cuda_context (CuvStream *stream);

/**
 * cuv_stream_get_cuda_stream:
 * @stream: a stream
 *
 * Returns: (transfer none) (nullable): the cudaStream_t or CUstream, or %NULL on the CPU
 *
 * Since: 0.2
 */
gpointer cuv_stream_get_cuda_stream (CuvStream *stream);

/**
 * cuv_stream_run_on_cpu: (skip)
 * @stream: a stream of CUV_DEVICE_CPU
 * @func: the work
 * @rows: the number of rows to share among the cores
 * @args: the arguments of @func, which are copied before this returns
 * @args_size: their size in bytes
 *
 * Enqueues @func, as a launch enqueues a kernel. Only such work may touch a #CuvImage of the CPU
 * back end: earlier work may still be writing it when the host gets its address.
 *
 * Since: 0.2
 */
void cuv_stream_run_on_cpu (
    CuvStream *stream, CuvRowsFunc func, int rows, const void *args, gsize args_size);

/**
 * CuvScratch:
 *
 * Device memory for the work of one stream. Unlike cudaFree(), freeing it stalls no other stream.
 *
 * Since: 0.2
 */
typedef struct _CuvScratch CuvScratch;

/**
 * cuv_scratch_new: (skip)
 * @stream: the stream whose work will use it
 * @size: its size in bytes
 * @error: for the reason of a failure
 *
 * Returns: (transfer full): memory that is zero for the work enqueued from now on, or %NULL
 *
 * Since: 0.2
 */
CuvScratch *cuv_scratch_new (CuvStream *stream, gsize size, GError **error);

/**
 * cuv_scratch_get_data: (skip)
 * @scratch: scratch memory
 *
 * Returns: (transfer none): its address, which is a multiple of 256
 *
 * Since: 0.2
 */
gpointer cuv_scratch_get_data (CuvScratch *scratch);

/**
 * cuv_scratch_free: (skip)
 * @scratch: (nullable): scratch memory
 *
 * Frees it once the work enqueued so far has run, without waiting for that.
 *
 * Since: 0.2
 */
void cuv_scratch_free (CuvScratch *scratch);

G_END_DECLS
