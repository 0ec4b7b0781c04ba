/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From a camera's buffer to a texture, through the flow and its overlay: delay and memory.
 *
 * Frames come at a camera's pace, so the GPU and the threads are idle before each. The clock starts
 * with the pixels in the buffer, and stops when the GPU has finished writing the texture. */
#include "tests/support/camera.h"
#include "benchmarks/bench.h"
#include "tests/support/gpu.h"

#define WIDTH 1920
#define HEIGHT 1080
#define BYTES ((gsize) WIDTH * HEIGHT * 2)
#define INTERVAL_US (G_USEC_PER_SEC / 120)
#define WARM_UP 16
#define MAX_FRAMES 400
#define MAX_US (20 * G_USEC_PER_SEC) /* for a slow board */
#define DRIVER_BUFFERS 4

#define TARGET_MS 2
#define TARGET_MB 256

/* An integrated GPU's count has the pinned memory already. */
static double
megabytes_in_use (CuvDevice *device)
{
  gsize pinned = cuv_device_allocated (device, CUV_BLOCK_PINNED);

  gpu_synchronize ();
  return 1e-6 *
      (double) (gpu_bytes_in_use () + (cuv_device_info (device)->integrated ? 0 : pinned));
}

static GstPadProbeReturn
on_texture (GstPad *pad, GstPadProbeInfo *info, gpointer time)
{
  gpu_synchronize ();
  *(gint64 *) time = g_get_monotonic_time ();
  return GST_PAD_PROBE_OK;
}

static void
watch_textures (GstHarness *h, gint64 *time)
{
  g_autoptr (GstElement) sink = gst_harness_find_element (h, "cudaglsink");
  g_autoptr (GstElement) upload = gst_bin_get_by_name (GST_BIN (sink), "upload");

  gst_pad_add_probe (upload->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER, on_texture, time, NULL);
}

typedef struct {
  double median_ms, p99_ms, megabytes;
  int frames;
} Result;

/* @dmabufs is NULL for a camera that writes to our pool. */
static Result
measure (const char *memory, GstBuffer *const *dmabufs, Picture *const pictures[2], int frames)
{
  CuvDevice *device = cuv_stream_device (bench_stream ());
  g_autoptr (GstHarness) h =
      harness_new ("cuvupload memory=%s ! cudaflowtvl1 quality=fast ! "
                   "cudaflowview mode=overlay ! cudaglsink sync=false async=false",
          memory);
  double contexts = megabytes_in_use (device), times[MAX_FRAMES];
  gint64 first = g_get_monotonic_time (), start = first, end = first;
  int count = 0;

  watch_textures (h, &end);
  camera_negotiate (h, &pictures[0]->image.desc);
  for (int i = 0; count < frames && (count == 0 || end - first < MAX_US); i++) {
    GstBuffer *buffer = dmabufs ? gst_buffer_ref (dmabufs[i % DRIVER_BUFFERS]) : camera_acquire (h);

    if (!dmabufs)
      gst_buffer_fill (buffer, 0, pictures[i % 2]->image.planes[0].data, BYTES);
    g_usleep ((gulong) MAX (start + INTERVAL_US - g_get_monotonic_time (), 0));

    start = g_get_monotonic_time ();
    if (gst_harness_push (h, buffer) != GST_FLOW_OK)
      g_error ("%s", harness_pop_message (h, GST_MESSAGE_ERROR));
    if (i >= WARM_UP)
      times[count++] = (double) (end - start) / 1000;
  }

  double median = bench_median (times, count);
  return (Result){ median, times[count * 99 / 100], megabytes_in_use (device) - contexts, count };
}

static void
report (const char *name, const Result *r, gboolean has_target)
{
  bench_row (name, r->median_ms, "ms",
      has_target ? bench_verdict (r->median_ms <= TARGET_MS) : BENCH_NO_TARGET,
      "99th percentile %.2f ms of %d frames%s", r->p99_ms, r->frames,
      has_target ? "; target " G_STRINGIFY (TARGET_MS) : "");
}

void
bench_camera (void)
{
  if (!bench_is_cuda () || !harness_has_display ()) {
    bench_row ("Camera to texture", 0, "", BENCH_NO_TARGET, "not run: it needs a GPU and OpenGL");
    return;
  }

  CuvDevice *device = cuv_stream_device (bench_stream ());
  gboolean integrated = cuv_device_info (device)->integrated;
  CuvImageDesc desc = cuv_image_desc (CUV_FORMAT_YUY2, WIDTH, HEIGHT);
  g_autoptr (Picture) even = bench_picture (&desc, 0), odd = bench_picture (&desc, 1);
  Picture *const pictures[] = { even, odd };
  GstBuffer *dmabufs[DRIVER_BUFFERS];

  gpu_enter (device);

  Result r = measure ("auto", NULL, pictures, MAX_FRAMES);
  report ("Camera to texture, 1080p YUY2, from our pool", &r, TRUE);
  bench_row ("Camera to texture, device and pinned memory", r.megabytes, "MB",
      bench_verdict (r.megabytes <= TARGET_MB), "beyond the contexts; target %d", TARGET_MB);

  r = measure (integrated ? "device" : "mapped", NULL, pictures, MAX_FRAMES / 4);
  report (integrated ? "Camera to texture, memory=device" : "Camera to texture, memory=mapped", &r,
      FALSE);

  for (int i = 0; i < DRIVER_BUFFERS; i++) {
    dmabufs[i] = camera_new_dmabuf (BYTES);
    gst_buffer_fill (dmabufs[i], 0, pictures[i % 2]->image.planes[0].data, BYTES);
  }
  r = measure ("auto", dmabufs, pictures, MAX_FRAMES / 4);
  report ("Camera to texture, from the driver's buffers", &r, FALSE);
  for (int i = 0; i < DRIVER_BUFFERS; i++)
    gst_buffer_unref (dmabufs[i]);

  gpu_leave ();
}
