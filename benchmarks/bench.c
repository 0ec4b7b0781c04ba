/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* bench [NAME...]: runs the groups named, or all of them, and prints one table. */
#include "benchmarks/bench.h"

#include <gst/gst.h>
#include <stdlib.h>

#include "benchmarks/copy-args.h"
#include "common/device/kernel.h"
#include "tests/support/scene.h"

#define BATCHES 9
#define BATCH_US 20000
#define MAX_CALLS 2000

/* Four times an H100's L2 cache. */
#define ROTATION_BYTES ((gsize) 200 << 20)
#define MAX_ROTATION 256

extern const CuvModule cuv_module_copy;

static CuvStream *stream;
static GString *table;

void
bench_check (const GError *error)
{
  if (!error)
    return;
  g_printerr ("%s%s\n", table->str, error->message);
  exit (EXIT_FAILURE);
}

CuvStream *
bench_stream (void)
{
  return stream;
}

gboolean
bench_is_cuda (void)
{
  return cuv_device_info (cuv_stream_device (stream))->is_cuda;
}

static double
time_batch (BenchFunc func, gpointer data, int *index, int calls)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (CuvEvent) start = cuv_stream_record_timed (stream);

  for (int i = 0; i < calls; i++)
    func (data, (*index)++);

  g_autoptr (CuvEvent) end = cuv_stream_record_timed (stream);
  cuv_stream_sync (stream, &error);
  bench_check (error);
  return cuv_event_elapsed_ms (start, end) * 1000 / calls;
}

static int
compare_doubles (const void *a, const void *b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

double
bench_median (double *values, int count)
{
  qsort (values, count, sizeof *values, compare_doubles);
  return values[count / 2];
}

double
bench_time (BenchFunc func, gpointer data)
{
  double times[BATCHES];
  int index = 0;

  time_batch (func, data, &index, 1);

  double estimate = time_batch (func, data, &index, 2);
  int calls = (int) CLAMP (BATCH_US / estimate, 1, MAX_CALLS);
  int batches = estimate > 10 * BATCH_US ? 3 : BATCHES;

  for (int i = 0; i < batches; i++)
    times[i] = time_batch (func, data, &index, calls);
  return bench_median (times, batches);
}

int
bench_rotation (gsize bytes)
{
  return bench_is_cuda () ? (int) CLAMP (ROTATION_BYTES / bytes + 1, 2, MAX_ROTATION) : 2;
}

Picture *
bench_picture (const CuvImageDesc *desc, int index)
{
  g_autofree char *path =
      g_strdup_printf ("%s/flow/RubberWhale/frame%d.png", g_getenv ("CUV_TEST_DATA") ?: "", index);
  g_autoptr (Picture) rgb = g_file_test (path, G_FILE_TEST_EXISTS)
      ? scene_load (path)
      : scene_generate (584, 388, 1.25 * index, -0.5 * index);

  return scene_render (rgb, desc);
}

typedef struct {
  CuvKernel *kernel;
  guint8 *data;
  gsize bytes;
  int count;
} CopyBench;

static void
enqueue_copy (gpointer data, int index)
{
  const CopyBench *b = data;
  guint8 *src = b->data + 2 * b->bytes * (index % b->count);
  CopyArgs args = { src + b->bytes, src, b->bytes / 16 };
  CuvLaunch launch = cuv_launch_2d (args.vectors, 1, COPY_THREADS, 1);

  if (b->kernel)
    cuv_stream_launch (stream, b->kernel, &launch, &args);
  else
    cuv_stream_copy (stream, args.dst, args.src, b->bytes);
}

double
bench_copy_limit (gsize bytes)
{
  g_autoptr (GError) error = NULL;
  CopyBench b = { .bytes = GST_ROUND_UP_N (bytes, CUV_BLOCK_ALIGN),
    .count = bench_rotation (2 * bytes) };

  if (bench_is_cuda ())
    b.kernel = cuv_kernel_get (cuv_stream_device (stream), &cuv_module_copy, "copy", &error);
  bench_check (error);

  g_autoptr (CuvBlock) block =
      cuv_block_new (stream, CUV_BLOCK_DEVICE, 2 * b.bytes * b.count, &error);
  bench_check (error);
  b.data = block->data;
  cuv_stream_fill (stream, block->data, 0x5a, block->size);
  return bench_time (enqueue_copy, &b);
}

void
bench_row (
    const char *name, double value, const char *unit, BenchVerdict verdict, const char *format, ...)
{
  static const char *const verdicts[] = { "", "met", "MISSED" };
  va_list args;

  g_string_append_printf (table, "| %-52s | %9.4g %-5s | %-6s | ", name, value, unit,
      verdicts[bench_is_cuda () ? verdict : BENCH_NO_TARGET]);
  va_start (args, format);
  g_string_append_vprintf (table, format, args);
  va_end (args);
  g_string_append (table, " |\n");
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) names = g_ptr_array_new ();

  gst_init (&argc, &argv);
  table = g_string_new (NULL);

  for (const BenchGroup *group = bench_groups; group->name; group++)
    g_ptr_array_add (names, (gpointer) group->name);
  g_ptr_array_add (names, NULL);
  for (int i = 1; i < argc; i++) {
    if (!g_strv_contains ((const char *const *) names->pdata, argv[i])) {
      g_autofree char *list = g_strjoinv (" ", (char **) names->pdata);

      g_printerr ("There is no group \"%s\". The groups are: %s\n", argv[i], list);
      return EXIT_FAILURE;
    }
  }

  CuvDevice *device = cuv_device_open (CUV_DEVICE_AUTO, NULL, &error);
  bench_check (error);
  stream = cuv_stream_new (device, &error);
  bench_check (error);

  g_string_printf (table, "| %-52s | %-15s | Target | Compared with |\n|---|---|---|---|\n",
      cuv_device_info (device)->name, "Measured");
  for (const BenchGroup *group = bench_groups; group->name; group++) {
    if (argc == 1 || g_strv_contains ((const char *const *) argv + 1, group->name))
      group->run ();
  }

  g_print ("%s", table->str);
  g_string_free (table, TRUE);
  cuv_stream_unref (stream);
  return EXIT_SUCCESS;
}
