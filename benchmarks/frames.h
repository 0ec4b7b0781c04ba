/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Device images to rotate among, so that a benchmark does not measure the cache. */
#pragma once

#include "tests/support/picture.h"

G_BEGIN_DECLS

typedef struct BenchFrames BenchFrames;

/* Copies of @picture or, if that is NULL, room for output. */
BenchFrames *bench_frames_new (const CuvImageDesc *desc, const Picture *picture);

/* The one for call number @index. */
const CuvImage *bench_frames_get (const BenchFrames *frames, int index);

void bench_frames_free (BenchFrames *frames);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BenchFrames, bench_frames_free)

G_END_DECLS
