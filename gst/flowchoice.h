/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which of a frame's two flow fields an element reads. */
#pragma once

#include "common/memory/flow-meta.h"

G_BEGIN_DECLS

typedef enum {
  CUV_FLOW_CHOICE_AUTO, /* forward or, if there is none, backward */
  CUV_FLOW_CHOICE_FORWARD,
  CUV_FLOW_CHOICE_BACKWARD,
} CuvFlowChoice;

/* The `direction` property. */
GParamSpec *cuv_flow_choice_param_spec (void);

/* Borrowed from @meta. It is an error if @meta lacks the field. */
GstBuffer *cuv_flow_choose (const CuvFlowMeta *meta, CuvFlowChoice choice, GError **error);

G_END_DECLS
