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

/* Code compiled for a GPU before sm_90 lacks the wait, even if a newer GPU runs it. */
static gboolean
may_start_early (CuvDevice *device, CUfunction function)
{
  int compiled_for = 0;

  return cuv_cuda.cuGraphAddDependencies &&
      CUV_CUDA (device, NULL, cuFuncGetAttribute, &compiled_for, CU_FUNC_ATTRIBUTE_PTX_VERSION,
          function) &&
      compiled_for >= 90;
}

void
cuv_graph_add (CuvGraph *graph, CuvKernel *kernel, const CuvLaunch *launch, const void *args)
{
  static const CudaGraphEdge overlap = { .from_port = CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC,
    .type = CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC };
  CudaKernelNode node = cuv_cuda_kernel_node (kernel, launch, &args);
  CUgraphNode previous = graph->last;
  const gboolean early = previous && may_start_early (graph->device, node.function);
  const gsize waits = previous && !early ? 1 : 0;

  if (graph->error ||
      !CUV_CUDA (graph->device, &graph->error, cuGraphAddKernelNode, &graph->last, graph->graph,
          waits ? &previous : NULL, waits, &node))
    return;
  if (early)
    CUV_CUDA (graph->device, &graph->error, cuGraphAddDependencies, graph->graph, &previous,
        &graph->last, &overlap, 1);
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
