/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Input that a filter cannot take, refused in words that say what to do. */
#pragma once

#include "common/memory/frame-info.h"

G_BEGIN_DECLS

/* After a filter's usual handling of @query on @pad. Caps that cuv_admit_caps() refuses would fail
 * to link or negotiate with no word of why, so this lets them get as far as that. It offers system
 * memory only to a peer that has nothing else. */
void cuv_admit_in_query (GstPad *sinkpad, GstPad *pad, GstQuery *query);

/* Fails for frames that are too large, or that lack an upload. */
gboolean cuv_admit_caps (GstPad *sinkpad, const GstCaps *caps, GError **error);

/* Fails if the answer to @query turns away video that wants an upload or a conversion first. Those
 * who ask say only "not-negotiated" or "not-linked", or go on to offer something else. */
gboolean cuv_admit_answer (GstPad *sinkpad, GstQuery *query, GError **error);

/* Fails if @buffer holds two fields rather than one picture. */
gboolean cuv_admit_progressive (const CuvFrameInfo *info, GstBuffer *buffer, GError **error);

/* Whether @buffer has no pixels, and only marks a gap. */
gboolean cuv_buffer_is_gap (GstBuffer *buffer);

/* If it does, sends an event in its place and returns TRUE. */
gboolean cuv_forward_gap (GstPad *srcpad, GstBuffer *buffer);

G_END_DECLS
