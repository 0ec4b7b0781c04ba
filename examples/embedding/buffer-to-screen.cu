/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The application's own CUDA memory, through appsrc, to the screen.
 *
 *   buffer-to-screen [FRAMES ['cuvdownload ! filesink location=frames.rgba']] */
#include <cuv/cuv.h>
#include <gst/app/gstappsrc.h>

#include "example.h"

#define WIDTH 640
#define HEIGHT 480
#define RATE 30
#define CANVASES 4

static GAsyncQueue *idle_canvases;

static __global__ void
paint (char *canvas, size_t pitch, int frame)
{
  int x = threadIdx.x, y = blockIdx.x;

  ((uchar4 *) (canvas + y * pitch))[x] = make_uchar4 (x + 4 * frame, y, x ^ y, 255);
}

/* The pipeline, and the GPU, have finished with it. */
static void
release (gpointer canvas)
{
  g_async_queue_push (idle_canvases, canvas);
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  cudaStream_t stream;
  size_t pitch;

  gst_init (&argc, &argv);
  EXAMPLE_CUDA (cudaStreamCreateWithFlags (&stream, cudaStreamNonBlocking));
  idle_canvases = g_async_queue_new ();
  for (int i = 0; i < CANVASES; i++) {
    void *canvas;

    EXAMPLE_CUDA (cudaMallocPitch (&canvas, &pitch, WIDTH * sizeof (uchar4), HEIGHT));
    release (canvas);
  }

  g_autoptr (GstCaps) caps =
      gst_caps_new_simple ("video/x-raw", "format", G_TYPE_STRING, "RGBA", "width", G_TYPE_INT,
          WIDTH, "height", G_TYPE_INT, HEIGHT, "framerate", GST_TYPE_FRACTION, RATE, 1, NULL);
  g_autoptr (CuvSource) source = cuv_source_new (0, caps, &error);
  if (!source)
    example_fail (error->message);

  GstElement *pipeline =
      example_launch ("appsrc name=src format=time ! %s", argc > 2 ? argv[2] : "cudaglsink");
  g_autoptr (GstElement) src = gst_bin_get_by_name (GST_BIN (pipeline), "src");

  gst_app_src_set_caps (GST_APP_SRC (src), cuv_source_get_caps (source));
  gst_element_set_state (pipeline, GST_STATE_PLAYING);

  for (int frame = 0; frame < (argc > 1 ? atoi (argv[1]) : 300); frame++) {
    gpointer canvas = g_async_queue_pop (idle_canvases);
    int pitches[] = { (int) pitch };

    paint<<<HEIGHT, WIDTH, 0, stream>>> ((char *) canvas, pitch, frame);
    EXAMPLE_CUDA (cudaGetLastError ());

    GstBuffer *buffer =
        cuv_source_wrap (source, &canvas, pitches, 1, stream, release, canvas, &error);
    if (!buffer)
      example_fail (error->message);
    GST_BUFFER_PTS (buffer) = frame * GST_SECOND / RATE;
    gst_app_src_push_buffer (GST_APP_SRC (src), buffer);
  }

  gst_app_src_end_of_stream (GST_APP_SRC (src));
  example_finish (pipeline);
  return 0;
}
