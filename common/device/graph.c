/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/device/graph.h"

#include "common/device/cuda-driver.h"

struct CuvGraph {
  CuvDevice *device;
  CUgraph graph;
  CUgraphNode last;
  CUgraphExec exec;
  GError *error; /* the first failure while building */
};

CuvGraph *
cuv_graph_new (CuvDevice *device)
{
  g_return_val_if_fail (device->info.is_cuda, NULL);

  CuvGraph *graph = g_new0 (CuvGraph, 1);

  graph->device = device;
  CUV_CUDA (device, &graph->error, cuGraphCreate, &graph->graph, 0);
  return graph;
}

void
cuv_graph_add (CuvGraph *graph, CuvKernel *kernel, const CuvLaunch *launch, const void *args)
{
  CudaKernelNode node = cuv_cuda_kernel_node (kernel, launch, &args);
  CUgraphNode previous = graph->last;

  if (!graph->error)
    CUV_CUDA (graph->device, &graph->error, cuGraphAddKernelNode, &graph->last, graph->graph,
        previous ? &previous : NULL, previous ? 1 : 0, &node);
}

gboolean
cuv_graph_finish (CuvGraph *graph, GError **error)
{
  if (graph->error) {
    g_propagate_error (error, g_error_copy (graph->error));
    return FALSE;
  }
  return CUV_CUDA (
      graph->device, error, cuGraphInstantiate, &graph->exec, graph->graph, NULL, NULL, 0);
}

void
cuv_graph_free (CuvGraph *graph)
{
  if (!graph)
    return;
  if (graph->exec)
    CUV_CUDA (graph->device, NULL, cuGraphExecDestroy, graph->exec);
  if (graph->graph)
    CUV_CUDA (graph->device, NULL, cuGraphDestroy, graph->graph);
  g_clear_error (&graph->error);
  g_free (graph);
}

void
cuv_stream_launch_graph (CuvStream *stream, CuvGraph *graph)
{
  CUV_CUDA_ENQUEUE (stream, cuGraphLaunch, graph->exec, stream->handle);
}
