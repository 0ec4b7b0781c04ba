/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Kalibr's camchain, and EuRoC's sensor.yaml, which is one camera of the same form. */
#include "gst/warp/readers/readers.h"

static gboolean
read_camera (CuvSection section, CuvDescription *d, GError **error)
{
  const CuvNode *projection, *model;
  CuvValues intrinsics;
  const double *v = intrinsics.at;

  if (!cuv_section_find (section, CUV_KEYS ("cameramodel", "cameratype"), &projection, error) ||
      !cuv_section_find (section, CUV_KEYS ("distortionmodel"), &model, error))
    return FALSE;
  if (projection && !cuv_word_is (cuv_node_word (projection), CUV_KEYS ("pinhole")))
    return cuv_refuse_model (projection, error);

  if (!cuv_section_read (section, CUV_KEYS ("intrinsics"), &intrinsics, error))
    return FALSE;
  if (intrinsics.count != 4)
    return cuv_node_refuse (intrinsics.node, error,
        "has %u numbers, but needs [fx, fy, cx, cy] or a 3x3 matrix", intrinsics.count);

  return cuv_describe_camera (d, intrinsics.node, (CuvCamera){ v[0], v[1], v[2], v[3] }, error) &&
      cuv_describe_model (d, model, error) && cuv_describe_distortion_in (d, section, error) &&
      cuv_describe_size (d, section, error);
}

gboolean
cuv_kalibr_recognise (const CuvNode *key, CuvCameraEntry *entry)
{
  entry->read = read_camera;
  return g_str_equal (key->key, "intrinsics") && cuv_node_words (key)->len > 0;
}
