/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A fixed sequence of kernels that is enqueued with one driver call. CUDA devices only.
 *
 * Graphs are built node by node, not captured from a stream: a capture would make a
 * cudaDeviceSynchronize() on any other thread of the application fail. */
#pragma once

#include "common/device/kernel.h"

G_BEGIN_DECLS

typedef struct CuvGraph CuvGraph;

CuvGraph *cuv_graph_new (CuvDevice *device);

/* Appends a launch that runs after the previous one. @kernel must call
 * cuv_follow_previous_kernel(). cuv_graph_finish() reports a failure. */
void cuv_graph_add (CuvGraph *graph, CuvKernel *kernel, const CuvLaunch *launch, const void *args);

gboolean cuv_graph_finish (CuvGraph *graph, GError **error);

/* Launches already enqueued still run. */
void cuv_graph_free (CuvGraph *graph);

void cuv_stream_launch_graph (CuvStream *stream, CuvGraph *graph);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvGraph, cuv_graph_free)

G_END_DECLS
