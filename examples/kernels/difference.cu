/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What has changed since the previous frame, four times as bright. */
out = 4 * abs (in - previous (x, y));
