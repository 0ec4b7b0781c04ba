/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which of a frame's two flow fields an element reads. */
#pragma once

#include "common/cuv/cuv-filter.h"
#include "kernels/global-motion/pair.h"

G_BEGIN_DECLS

typedef enum {
  CUV_FLOW_CHOICE_AUTO, /* forward or, if there is none, backward */
  CUV_FLOW_CHOICE_FORWARD,
  CUV_FLOW_CHOICE_BACKWARD,
} CuvFlowChoice;

/* The `direction` property. */
GParamSpec *cuv_flow_choice_param_spec (void);

CuvFlowDirection cuv_flow_choose (GstBuffer *frame, CuvFlowChoice choice);

/* Reads whichever field @input has into @flow, and sets all of @frame but its image. */
gboolean cuv_flow_frame_read_flow (
    CuvFlowFrame *frame, CuvFilter *filter, GstBuffer *input, CuvImage *flow);

G_END_DECLS
