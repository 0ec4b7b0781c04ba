/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A reader for each family of files. It first lists the cameras, so that only the chosen one has to
 * be one that we can use. */
#pragma once

#include "gst/warp/readers/description.h"

G_BEGIN_DECLS

typedef struct {
  CuvSection section;
  const char *label; /* tells it from the others in the same node; or NULL */
  gboolean (*read) (CuvSection section, CuvDescription *description, GError **error);
} CuvCameraEntry;

/* Whether @key shows that there is a camera in the node that holds it. @entry starts as the whole
 * of that node, with no label. */
typedef gboolean CuvRecogniseFunc (const CuvNode *key, CuvCameraEntry *entry);

CuvRecogniseFunc cuv_gyroflow_recognise;
CuvRecogniseFunc cuv_kalibr_recognise; /* and EuRoC */
CuvRecogniseFunc cuv_opencv_recognise; /* and ROS */
CuvRecogniseFunc cuv_opencv_recognise_stereo;
CuvRecogniseFunc cuv_orb_slam_recognise;

G_END_DECLS
