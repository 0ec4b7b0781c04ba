/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* libcuv: GPU frames into and out of gst-cudavision pipelines, and filters of your own. Call
 * gst_init() first. */
#pragma once

#include "cuv-context.h"
#include "cuv-device.h"
#include "cuv-error.h"
#include "cuv-filter.h"
#include "cuv-frame.h"
#include "cuv-glib.h"
#include "cuv-image.h"
#include "cuv-source.h"
#include "cuv-stats.h"
#include "cuv-stream.h"
#include "cuv-tensor.h"
