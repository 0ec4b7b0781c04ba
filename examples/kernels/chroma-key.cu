/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes a green screen transparent, with a soft edge. Ask for RGBA after it. */
float greenness = in.g - max (in.r, in.b);

out.a = 1 - clamp ((greenness - 0.1f) / 0.2f, 0, 1);
out.g = min (in.g, max (in.r, in.b) + 0.1f);
