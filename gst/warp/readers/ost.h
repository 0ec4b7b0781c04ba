/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The ost.txt of ROS's camera calibrator, which is also its .ini format. */
#pragma once

#include "gst/warp/node.h"

G_BEGIN_DECLS

gboolean cuv_ost_recognise (const char *text);

/* Gives @root a child for each camera, with the keys that ROS's YAML would have. Changes @text. */
void cuv_ost_parse (CuvNode *root, char *text);

G_END_DECLS
