/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the host and a user's step share. It is compiled at run time too, so it includes nothing. */
#ifndef CUV_PIXEL_ARGS_H
#define CUV_PIXEL_ARGS_H

#define PIXEL_N_PARAMS 8

/* The pixels of one thread. */
#define PIXEL_PATCH_WIDTH 8
#define PIXEL_PATCH_HEIGHT 2

typedef struct {
  unsigned char *planes[3];
  int pitches[3];
} PixelImage;

typedef struct {
  PixelImage in, previous, out;
  PixelImage flow; /* without a plane if the frame has none */
  int width, height;
  float time;
  float params[PIXEL_N_PARAMS];
} PixelArgs;

#endif
