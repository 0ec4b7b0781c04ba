/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "benchmarks/frames.h"

#include "benchmarks/bench.h"

struct BenchFrames {
  CuvBlock *block;
  int count;
  CuvImage images[];
};

BenchFrames *
bench_frames_new (const CuvImageDesc *desc, const Picture *picture)
{
  g_autoptr (GError) error = NULL;
  CuvLayout layout = cuv_layout_aligned (desc);
  int count = bench_rotation (layout.size);
  BenchFrames *frames = g_malloc (sizeof *frames + count * sizeof (CuvImage));

  frames->count = count;
  frames->block = cuv_block_new (bench_stream (), CUV_BLOCK_DEVICE, count * layout.size, &error);
  bench_check (error);

  for (int i = 0; i < count; i++) {
    frames->images[i] = cuv_image_at (desc, &layout, frames->block->data + i * layout.size);
    if (picture)
      cuv_image_copy (bench_stream (), &frames->images[i], i ? frames->images : &picture->image);
  }
  cuv_stream_sync (bench_stream (), &error);
  bench_check (error);
  return frames;
}

const CuvImage *
bench_frames_get (const BenchFrames *frames, int index)
{
  return &frames->images[index % frames->count];
}

void
bench_frames_free (BenchFrames *frames)
{
  cuv_block_free (frames->block);
  g_free (frames);
}
