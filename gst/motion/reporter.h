/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tells what cudamotiondetect has found: as metas, and as messages on the bus. It is for the
 * streaming thread. */
#pragma once

#include <gst/base/gstbasetransform.h>

#include "gst/motion/events.h"
#include "kernels/motion-detection/motion-result.h"

G_BEGIN_DECLS

typedef struct CuvReporter CuvReporter;

/* It does not hold a reference to @element. */
CuvReporter *cuv_reporter_new (GstBaseTransform *element);

/* Names the bits of the regions' zones from now on; with no names, the one bit is the whole frame.
 * The event of a name that stays goes on, and that of one that goes is ended. */
void cuv_reporter_set_zones (CuvReporter *reporter, char **names);

/* Reports the @result of @frame, which is writable. Without @rules there are no events. */
void cuv_reporter_frame (CuvReporter *reporter, GstBuffer *frame, const CuvMotionResult *result,
    const CuvEventRules *rules);

/* Counts the time of the event @gap as quiet. */
void cuv_reporter_gap (CuvReporter *reporter, GstEvent *gap, const CuvEventRules *rules);

/* Ends all that has begun, because no frame follows the last. */
void cuv_reporter_finish (CuvReporter *reporter);

void cuv_reporter_free (CuvReporter *reporter);

G_END_DECLS
