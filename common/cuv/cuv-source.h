/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "cuv-glib.h"

#include <gst/gst.h>

G_BEGIN_DECLS

/**
 * CuvSource:
 *
 * Makes buffers of one format and size on one device, for appsrc. It is thread-safe, and its
 * buffers may outlive it.
 */
#define CUV_TYPE_SOURCE (cuv_source_get_type ())
G_DECLARE_FINAL_TYPE (CuvSource, cuv_source, CUV, SOURCE, GObject)

/**
 * CuvReleaseFunc:
 * @user_data: (closure): as given to cuv_source_wrap()
 *
 * Gives wrapped memory back, in any thread, once all work on it has finished. It may call CUDA.
 */
typedef void (*CuvReleaseFunc) (gpointer user_data);

/**
 * cuv_source_new:
 * @device_id: a CUDA device's number, CUV_DEVICE_AUTO or CUV_DEVICE_CPU
 * @caps: fixed caps with a format, a width and a height
 * @error: for the reason of a failure
 *
 * Returns: (transfer full): the source, or %NULL
 */
CuvSource *cuv_source_new (int device_id, const GstCaps *caps, GError **error);

/**
 * cuv_source_get_caps:
 * @source: a source
 *
 * Returns: (transfer none): the caps for appsrc: those given, in memory:CUDAMemory
 */
GstCaps *cuv_source_get_caps (CuvSource *source);

/**
 * cuv_source_get_device_id:
 * @source: a source
 *
 * Returns: the CUDA device's number, or CUV_DEVICE_CPU
 */
int cuv_source_get_device_id (CuvSource *source);

/**
 * cuv_source_get_stream:
 * @source: a source
 *
 * For producers that have to be told a stream to order after their work, as DLPack's do.
 *
 * Returns: (transfer none) (nullable): a CUstream that lives as long as @source; %NULL on the CPU
 */
gpointer cuv_source_get_stream (CuvSource *source);

/**
 * cuv_source_acquire:
 * @source: a source
 * @error: for the reason of a failure
 *
 * Takes a buffer from the source's pool, to fill after cuv_frame_begin_write(). It never blocks:
 * the pool grows to the most buffers that have been in use at once.
 *
 * Returns: (transfer full): a writable buffer with undefined pixels, or %NULL
 */
GstBuffer *cuv_source_acquire (CuvSource *source, GError **error);

/**
 * cuv_source_wrap:
 * @source: a source
 * @planes: (array length=n_planes) (element-type guintptr): each plane's address, in device, pinned
 *   or managed memory; on CUV_DEVICE_CPU, in host memory
 * @pitches: (array length=n_planes): each plane's bytes from row to row
 * @n_planes: the number of planes that the format has
 * @stream: (nullable): the cudaStream_t or CUstream whose work so far writes the pixels. %NULL is
 *   the default stream. It is not used after this call.
 * @release: (scope async) (closure user_data) (nullable): called exactly once, after a failure too
 * @user_data: for @release
 * @error: for the reason of a failure
 *
 * Makes a buffer of the caller's memory, which must stay as it is until @release. Nothing writes to
 * it. Kernels read it in place if it is not pinned, and its addresses and pitches are multiples of
 * 16; otherwise each element that reads it makes a copy on the device.
 *
 * Returns: (transfer full): the buffer, or %NULL
 */
GstBuffer *cuv_source_wrap (CuvSource *source, const gpointer *planes, const int *pitches,
    guint n_planes, gpointer stream, CuvReleaseFunc release, gpointer user_data, GError **error);

G_END_DECLS
