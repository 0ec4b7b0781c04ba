/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The video that a filter takes beyond what its subclass declares, and what that becomes. */
#pragma once

#include "common/memory/frame-info.h"

G_BEGIN_DECLS

typedef struct {
  const CuvFormat *becomes[CUV_N_FORMATS]; /* itself if it is declared; NULL if it is not taken */
  gboolean takes_fields; /* whether the subclass does */
} CuvIntakeRules;

/* @declared, like all the caps here, have no memory features. */
void cuv_intake_rules_init (CuvIntakeRules *rules, GstCaps *declared);

/* What the subclass is given of the sink pad's @caps. Fixed caps stay so, or become empty. */
GstCaps *cuv_intake_caps_inward (const CuvIntakeRules *rules, GstCaps *caps);

/* All that the sink pad can have for the subclass to be given @caps, those themselves first. */
GstCaps *cuv_intake_caps_outward (const CuvIntakeRules *rules, GstCaps *caps);

G_END_DECLS
