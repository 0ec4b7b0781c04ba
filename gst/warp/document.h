/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* YAML, JSON, XML and ROS's ost.txt, as one kind of tree. */
#pragma once

#include "gst/warp/node.h"

G_BEGIN_DECLS

/* For the message about a file that is none of them. */
#define CUV_DOCUMENT_KINDS \
  "The files that can be read are OpenCV's YAML, XML and JSON, ROS's YAML and ost.txt, Kalibr's " \
  "camchain.yaml, EuRoC's sensor.yaml, ORB-SLAM's settings and Gyroflow's lens profiles"

/* Goes by the content, not the file's name. Errors give the line, but not the file. */
CuvNode *cuv_document_read (const char *path, GError **error);

G_END_DECLS
