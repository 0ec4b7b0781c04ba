/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The command line: denseflow's, and a little more. */
#pragma once

#include <glib.h>

typedef enum {
  SAVE_JPG,
  SAVE_FLO,
  SAVE_NPY,
} SaveType;

typedef struct {
  char *input, *output;
  int step; /* 0 for the frames themselves */
  int bound;
  int width, height, short_side; /* 0 where not given */
  SaveType type;
  const char *extension, *quality;
  gboolean class_folder, input_frames, force, allow_damage, no_nvdec, verbose;
  int shard, shards;
  int jobs; /* 0 where not given */
} Options;

/* Exits after --help. Clear @options even if this fails. */
gboolean options_parse (Options *options, char **argv, GError **error);

/* Changes a video's size to that of its output. FALSE if the options leave it alone. */
gboolean options_resize (const Options *options, int *width, int *height);

void options_clear (Options *options);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Options, options_clear)
