/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The plugin's elements, from decoded frames to what is saved.
 *
 * They have no thread: a push enqueues their work on the GPU and returns. One chain serves video
 * after video, and keeps its memory for as long as the output's size stays the same. */
#pragma once

#include "tools/extract/gpus.h"
#include "tools/extract/options.h"

typedef struct Chain Chain;

Chain *chain_new (const Options *options, const Gpu *gpu);

/* The outputs for each frame or flow. */
int chain_count_series (const Chain *chain);

/* Prepares for a video whose frames start with @caps, and need @quarter_turns clockwise. */
gboolean chain_configure (Chain *chain, GstCaps *caps, int quarter_turns, GError **error);

/* Takes a frame that has no flow, and gives no output. The next one's flow starts from it. */
gboolean chain_restart (Chain *chain, GstSample *frame, GError **error);

/* Takes a frame, and adds each series' GstSample to @outputs. Mapping one waits for the GPU. */
gboolean chain_push (Chain *chain, GstSample *frame, GQueue *outputs, GError **error);

void chain_free (Chain *chain);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Chain, chain_free)
