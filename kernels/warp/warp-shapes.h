/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How the kernels divide a frame, which their launches must know too. */
#pragma once

#define WARP_BLOCK_WIDTH 32
#define WARP_BLOCK_HEIGHT 4

/* X (name, across, down): a kernel, and the patch of the frame that each of its threads writes. */
#define WARP_KERNELS(X) \
  X (gray8, 1, 8) \
  X (gray16, 1, 8) \
  X (gray32f, 1, 4) \
  X (nv12, 2, 4) \
  X (i420, 2, 4) \
  X (y42b, 2, 4) \
  X (yuy2, 2, 4) \
  X (rgb, 1, 4) \
  X (rgba, 1, 4)
