/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A loop of generated NV12 frames with their true flow, and the timing of launch lines on it. */
#pragma once

#include "tests/support/stage.h"

/* The clip is a loop of this many frames, whose flows do not fit in an H100's cache. */
#define LOOP 6

typedef struct {
  Picture *pictures[LOOP];
  StageFrame *frames[LOOP];
} Clip;

/* Three objects go round in circles, before a wall that shakes by up to @shake pixels. The frames
 * are @scale times 1920x1080. */
Stage clip_stage (int index, double shake, int scale);

Clip *clip_new (double shake, int scale);
void clip_free (Clip *clip);

/* Microseconds an input by the wall clock, once warm and up to the end of the stream. Unless @line
 * uploads them, the frames are on the device already. */
double clip_time_line (const Clip *clip, const char *line);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Clip, clip_free)
