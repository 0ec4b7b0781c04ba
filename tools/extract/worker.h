/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A thread that extracts one video after another. */
#pragma once

#include "tools/extract/libav.h"
#include "tools/extract/progress.h"

/* What the workers share. */
typedef struct {
  const Options *options;
  const GPtrArray *videos;
  Progress *progress;
  int threads; /* that decode each video */
  int cores; /* for each GPU */
  int next; /* atomic: the first video that none has taken */
  gboolean is_stopped; /* atomic: the disk takes no more */
} Run;

gboolean worker_can_use_nvdec (const Options *options);

/* @gpu is for cuda-device-id. @nvdec is its device, or NULL. */
GThread *worker_start (Run *run, int gpu, AVBufferRef *nvdec);
