/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Brightness as heat: black, red, yellow, white. Ask for a colour format after it. */
float heat = 3 * luma (in);

out = Pixel (clamp (heat, 0, 1), clamp (heat - 1, 0, 1), clamp (heat - 2, 0, 1));
