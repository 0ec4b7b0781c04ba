/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the tool's pipelines share. */
#pragma once

#include <gst/gst.h>

GstElement *pipeline_new (const char *description, GError **error);
gboolean pipeline_play (GstElement *pipeline, GError **error);

/* Empties the bus. FALSE if there was an error on it. */
gboolean pipeline_check (GstElement *pipeline, GError **error);

/* Always FALSE. @error is the one on the bus, or else says @otherwise. */
gboolean pipeline_fail (GstElement *pipeline, const char *otherwise, GError **error);

void pipeline_free (GstElement *pipeline);
