/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Morphology, against NPP and the copy kernel. */
#include "kernels/morph/morph.h"

#include <math.h>

#include "benchmarks/bench.h"
#include "benchmarks/npp.h"
#include "kernels/morph/footprint.h"

#define HD 1920, 1080
#define UHD 3840, 2160

/* nppiFilterMax reads outside the frame, so each has this many spare rows above and below. */
#define MARGIN 16

typedef NppStatus (*FilterMax) (
    const void *, int, void *, int, NppiSize, NppiSize, NppiPoint, NppStreamContext);
typedef NppStatus (*DilateBorder) (const void *, int, NppiSize, NppiPoint, void *, int, NppiSize,
    const guint8 *, NppiSize, NppiPoint, int, NppStreamContext);

typedef struct {
  CuvImageDesc desc;
  CuvLayout layout;
  CuvBlock *frames; /* `count` inputs and outputs in turn, then one for NPP's first pass */
  gsize margin;
  int count;

  /* What is being timed. */
  CuvMorphParams params;
  CuvMorph *morph;
  gpointer npp;
  NppStreamContext context;
  const guint8 *mask;
} Bench;

static CuvImage
frame (const Bench *b, int index)
{
  return cuv_image_at (
      &b->desc, &b->layout, b->frames->data + b->margin + index * (b->layout.size + b->margin));
}

static Bench *
bench_new (CuvFormatId format, int width, int height)
{
  g_autoptr (GError) error = NULL;
  Bench *b = g_new0 (Bench, 1);

  b->desc = cuv_image_desc (format, width, height);
  b->layout = cuv_layout_aligned (&b->desc);
  b->margin = (gsize) MARGIN * b->layout.pitches[0];
  b->count = bench_rotation (2 * b->layout.size);
  b->frames = cuv_block_new (bench_stream (), CUV_BLOCK_DEVICE,
      b->margin + (2 * b->count + 1) * (b->layout.size + b->margin), &error);
  bench_check (error);

  g_autoptr (Picture) picture = bench_picture (&b->desc, 0);
  const CuvImage first = frame (b, 0);
  cuv_image_copy (bench_stream (), &first, &picture->image);
  for (int i = 1; i < b->count; i++) {
    CuvImage image = frame (b, 2 * i);

    cuv_image_copy (bench_stream (), &image, &first);
  }
  cuv_stream_sync (bench_stream (), &error);
  bench_check (error);
  return b;
}

static void
bench_free (Bench *b)
{
  cuv_block_free (b->frames);
  g_free (b);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Bench, bench_free)

static void
enqueue_ours (gpointer data, int index)
{
  const Bench *b = data;
  CuvImage in = frame (b, index % b->count * 2), out = frame (b, index % b->count * 2 + 1);

  cuv_morph_run (b->morph, &in, &out);
}

static double
time_ours (Bench *b, CuvMorphOperation operation, CuvMorphShape shape, int size)
{
  g_autoptr (GError) error = NULL;

  b->params = CUV_MORPH_PARAMS_DEFAULT;
  b->params.operation = operation;
  b->params.shape = shape;
  b->params.width = b->params.height = size;

  g_autoptr (CuvMorph) morph = cuv_morph_new (bench_stream (), &b->params, &b->desc, &error);
  bench_check (error);
  b->morph = morph;
  return bench_time (enqueue_ours, b);
}

static void
filter_max (const Bench *b, int from, int to, int width, int height)
{
  CuvPlane src = frame (b, from).planes[0], dst = frame (b, to).planes[0];

  npp_check (((FilterMax) b->npp) (src.data, src.pitch, dst.data, dst.pitch,
      (NppiSize){ b->desc.width, b->desc.height }, (NppiSize){ width, height },
      (NppiPoint){ width / 2, height / 2 }, b->context));
}

static void
enqueue_two_passes (gpointer data, int index)
{
  const Bench *b = data;

  filter_max (b, index % b->count * 2, 2 * b->count, b->params.width, 1);
  filter_max (b, 2 * b->count, index % b->count * 2 + 1, 1, b->params.height);
}

static void
enqueue_dilate_border (gpointer data, int index)
{
  const Bench *b = data;
  CuvPlane src = frame (b, index % b->count * 2).planes[0];
  CuvPlane dst = frame (b, index % b->count * 2 + 1).planes[0];
  NppiSize size = { b->desc.width, b->desc.height }, mask = { b->params.width, b->params.height };

  npp_check (((DilateBorder) b->npp) (src.data, src.pitch, size, (NppiPoint){ 0, 0 }, dst.data,
      dst.pitch, size, b->mask, mask, (NppiPoint){ mask.width / 2, mask.height / 2 },
      NPP_BORDER_REPLICATE, b->context));
}

/* With the kernel that was timed last. NaN without NPP. */
static double
time_npp (Bench *b, const char *library, const char *name, BenchFunc func)
{
  g_autoptr (GError) error = NULL;

  if (!(b->npp = npp_function (library, name)))
    return NAN;

  g_autoptr (CuvFootprint) footprint = cuv_footprint_new (&b->params, &error);
  bench_check (error);
  g_autofree guint8 *cells = g_malloc0_n (footprint->width, footprint->height);
  for (guint i = 0; i < footprint->runs->len; i++) {
    const CuvMorphRun *run = &g_array_index (footprint->runs, CuvMorphRun, i);

    for (int y = run->y; y < run->y + run->length; y++)
      cells[y * footprint->width + run->x] = 1;
  }

  g_autoptr (CuvBlock) mask = cuv_block_new_from (
      bench_stream (), cells, (gsize) footprint->width * footprint->height, &error);
  bench_check (error);
  b->mask = mask->data;
  b->context = npp_context ();
  return bench_time (func, b);
}

static char *
row_name (const Bench *b)
{
  return g_strdup_printf ("%s %dx%d %s, %dx%d %s",
      b->params.operation == CUV_MORPH_DILATE ? "Dilate" : "Top hat", b->params.width,
      b->params.height, b->params.shape == CUV_MORPH_RECT ? "rectangle" : "ellipse", b->desc.width,
      b->desc.height, b->desc.format->name);
}

static void
row_against_npp (const Bench *b, double us, double npp_us, double target)
{
  g_autofree char *name = row_name (b);

  if (isnan (npp_us))
    bench_row (name, us, "us", BENCH_NO_TARGET, "no NPP");
  else
    bench_row (name, us, "us", bench_verdict (npp_us >= target * us),
        "%.1f times as fast as NPP's %.1f us; target %g", npp_us / us, npp_us, target);
}

/* A @target of 0 is none. */
static void
row_against (const Bench *b, double us, const char *other, double other_us, double target)
{
  g_autofree char *name = row_name (b);
  g_autofree char *suffix = target ? g_strdup_printf ("; target %g", target) : g_strdup ("");

  bench_row (name, us, "us", target ? bench_verdict (us <= target * other_us) : BENCH_NO_TARGET,
      "%.2f times %s %.1f us%s", us / other_us, other, other_us, suffix);
}

static void
bench_large_ellipse (CuvFormatId format, int width, int height, double target)
{
  g_autoptr (Bench) b = bench_new (format, width, height);
  double us = time_ours (b, CUV_MORPH_DILATE, CUV_MORPH_ELLIPSE, 41);
  const char *name =
      format == CUV_FORMAT_GRAY8 ? "nppiDilateBorder_8u_C1R_Ctx" : "nppiDilateBorder_32f_C1R_Ctx";

  row_against_npp (b, us, time_npp (b, "nppim", name, enqueue_dilate_border), target);
}

/* Returns our time. */
static double
bench_rectangle (Bench *b)
{
  double us = time_ours (b, CUV_MORPH_DILATE, CUV_MORPH_RECT, 15);
  const char *name = b->desc.format->id == CUV_FORMAT_GRAY8 ? "nppiFilterMax_8u_C1R_Ctx"
                                                            : "nppiFilterMax_8u_C4R_Ctx";

  row_against_npp (b, us, time_npp (b, "nppif", name, enqueue_two_passes), 4);
  return us;
}

static void
bench_4k (CuvFormatId format)
{
  static const char copy[] = "the copy kernel's";
  g_autoptr (Bench) b = bench_new (format, UHD);
  const gboolean has_targets = b->desc.format->model != CUV_MODEL_YUV;
  const double copy_us = bench_copy_limit (b->layout.size);
  double rect_us;

  row_against (
      b, time_ours (b, CUV_MORPH_DILATE, CUV_MORPH_RECT, 3), copy, copy_us, has_targets ? 1.3 : 0);
  if (has_targets) {
    rect_us = bench_rectangle (b);
  } else {
    rect_us = time_ours (b, CUV_MORPH_DILATE, CUV_MORPH_RECT, 15);
    row_against (b, rect_us, copy, copy_us, 0);
  }
  row_against (b, time_ours (b, CUV_MORPH_DILATE, CUV_MORPH_RECT, 151), "15x15's", rect_us,
      format == CUV_FORMAT_GRAY8 ? 3 : 0);
  row_against (b, time_ours (b, CUV_MORPH_DILATE, CUV_MORPH_ELLIPSE, 5), copy, copy_us, 0);
  row_against (b, time_ours (b, CUV_MORPH_DILATE, CUV_MORPH_ELLIPSE, 41), copy, copy_us, 0);
  row_against (b, time_ours (b, CUV_MORPH_TOPHAT, CUV_MORPH_RECT, 15), copy, copy_us, 0);
}

void
bench_morph (void)
{
  static const CuvFormatId formats[] = { CUV_FORMAT_GRAY8, CUV_FORMAT_RGBA, CUV_FORMAT_NV12,
    CUV_FORMAT_YUY2 };

  bench_large_ellipse (CUV_FORMAT_GRAY32F, 512, 512, 12);
  bench_large_ellipse (CUV_FORMAT_GRAY32F, HD, 25);
  bench_large_ellipse (CUV_FORMAT_GRAY8, HD, 80);
  for (int i = 0; i < 2; i++) {
    g_autoptr (Bench) b = bench_new (formats[i], HD);

    bench_rectangle (b);
  }
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    bench_4k (formats[i]);
}
