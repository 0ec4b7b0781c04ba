/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What cuvupload and cuvdownload share: a copy into the source pad's pool, which is in the other
 * kind of memory. Frames that are in the right kind already pass through. */
#pragma once

#include "gst/cuvfilter.h"

G_BEGIN_DECLS

/* @feature is the caps feature of the output, NULL for system memory. */
GstCaps *cuv_transfer_caps (
    GstPadDirection direction, GstCaps *caps, GstCaps *filter, const char *feature);

GstFlowReturn cuv_transfer_process (
    CuvFilter *filter, GstBuffer *inbuf, GstBuffer *outbuf, GError **error);

G_END_DECLS
