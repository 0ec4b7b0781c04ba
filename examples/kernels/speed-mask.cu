/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* White where the picture moves by more than param0 pixels a frame. Put cudaflowtvl1 before it. */
out = length (flow (x, y)) > param[0] ? 1 : 0;
