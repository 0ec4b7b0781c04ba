/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A thread that extracts one video after another. */
#pragma once

#include "tools/extract/progress.h"

/* What the workers share. */
typedef struct {
  const Options *options;
  const GPtrArray *videos;
  Progress *progress;
  int threads; /* that decode each video */
  int next; /* atomic: the first video that none has taken */
  gboolean is_stopped; /* atomic: the disk takes no more */
} Run;

/* @gpu is for cuda-device-id. */
GThread *worker_start (Run *run, int gpu);
