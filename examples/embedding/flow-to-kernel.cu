/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Flow, through appsink, into a kernel of the application's own: the mean motion of a video.
 *
 *   flow-to-kernel ['filesrc location=clip.mp4 ! decodebin'] */
#include <cuv/cuv.h>
#include <gst/app/gstappsink.h>

#include "example.h"

static __global__ void
add_rows (const char *flow, int pitch, int width, int height, float2 *sum)
{
  const float2 *row = (const float2 *) (flow + (size_t) blockIdx.x * pitch);
  float2 part = { 0, 0 };

  for (int x = threadIdx.x; x < width; x += blockDim.x) {
    part.x += row[x].x;
    part.y += row[x].y;
  }
  atomicAdd (&sum->x, part.x / width / height);
  atomicAdd (&sum->y, part.y / width / height);
}

/* Only enqueues: neither the pipeline nor this thread waits for the GPU. */
static void
add_flow (GstBuffer *buffer, cudaStream_t stream, float2 *sum)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (CuvFrame) flow = cuv_frame_new_flow (buffer, CUV_FLOW_FORWARD, &error);

  if (!flow || !cuv_frame_begin_read (flow, stream, &error))
    example_fail (error->message);

  int width = cuv_frame_get_width (flow), height = cuv_frame_get_height (flow);
  add_rows<<<height, 32, 0, stream>>> ((const char *) cuv_frame_get_data (flow, 0),
      cuv_frame_get_pitch (flow, 0), width, height, sum);
  EXAMPLE_CUDA (cudaGetLastError ());

  if (!cuv_frame_end (flow, &error))
    example_fail (error->message);
}

int
main (int argc, char **argv)
{
  cudaStream_t stream;
  float2 *sum, total;
  int flows = 0;

  gst_init (&argc, &argv);
  EXAMPLE_CUDA (cudaStreamCreateWithFlags (&stream, cudaStreamNonBlocking));
  EXAMPLE_CUDA (cudaMalloc (&sum, sizeof *sum));
  EXAMPLE_CUDA (cudaMemsetAsync (sum, 0, sizeof *sum, stream));

  GstElement *pipeline = example_launch ("%s ! cuvupload cuda-device-id=0 ! cudaflowtvl1 ! "
                                         "appsink name=sink sync=false max-buffers=2",
      argc > 1 ? argv[1] : EXAMPLE_SOURCE " num-buffers=30");
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  while (GstSample *sample = gst_app_sink_pull_sample (GST_APP_SINK (sink))) {
    if (cuv_buffer_has_flow (gst_sample_get_buffer (sample), CUV_FLOW_FORWARD)) {
      add_flow (gst_sample_get_buffer (sample), stream, sum);
      flows++;
    }
    gst_sample_unref (sample);
  }
  example_finish (pipeline);

  EXAMPLE_CUDA (cudaMemcpyAsync (&total, sum, sizeof total, cudaMemcpyDeviceToHost, stream));
  EXAMPLE_CUDA (cudaStreamSynchronize (stream));
  g_print ("%d flows, mean motion %.2f %.2f pixels a frame\n", flows, total.x / MAX (flows, 1),
      total.y / MAX (flows, 1));
  return 0;
}
