/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The videos of a run, and the names of their outputs. */
#pragma once

#include "tools/extract/options.h"

typedef struct {
  char *path;
  char *name; /* VIDEO or CLASS/VIDEO */
  char *whole_name; /* the same with the extension of a folder that has one; otherwise NULL */
  gboolean is_folder;
  int line; /* of the list, or 0 for a video that is given alone */
  GError *error; /* why it cannot be extracted, if the list alone shows that */
} Video;

/* The Videos of this shard, in the list's order and each only once. */
GPtrArray *video_plan (const Options *options, GError **error);

/* The paths of the frames in order, or of the one file. */
GPtrArray *video_files (const Video *video, GError **error);

/* Tells videos apart by samples of their @files, so that a moved one is still known. */
char *video_fingerprint (const GPtrArray *files, GError **error);

/* Whether both paths lead to one file or folder. */
gboolean is_same_file (const char *a, const char *b);
