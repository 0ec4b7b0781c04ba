/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One frame of a folder. */
#pragma once

#include "tools/extract/color.h"

/* As cv::imread(): upright and in RGB, whatever the file's name says that it is. It may be gray if
 * @luma_is_enough. @cache is as for color_to_rgb(). */
Picture *image_read (
    const char *path, gboolean luma_is_enough, struct SwsContext **cache, GError **error);
