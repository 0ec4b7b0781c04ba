/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* CuvFilter's caps: the subclass's own, in every kind of memory. */
#pragma once

#include "common/element/filter-private.h"
#include "common/element/intake-caps.h"

G_BEGIN_DECLS

/* GstBaseTransform's virtual methods. */
G_GNUC_INTERNAL GstCaps *cuv_filter_transform_caps (
    GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps, GstCaps *filter);
G_GNUC_INTERNAL GstCaps *cuv_filter_fixate_caps (
    GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps, GstCaps *othercaps);

/* What the subclass is to render between these fixed caps: @outcaps, unless it cannot make those.
 */
G_GNUC_INTERNAL GstCaps *cuv_filter_get_rendered_caps (
    CuvFilter *filter, GstCaps *incaps, GstCaps *outcaps);

G_GNUC_INTERNAL const CuvIntakeRules *cuv_filter_get_intake_rules (CuvFilter *filter);

/* What the subclass is given while the sink pad has @incaps, without a memory feature. */
G_GNUC_INTERNAL GstCaps *cuv_filter_get_subclass_input (CuvFilter *filter, GstCaps *incaps);

G_END_DECLS
