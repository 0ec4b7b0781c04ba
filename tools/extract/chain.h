/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The plugin's elements, from gray pictures to the flow that is saved.
 *
 * They have no thread: a push enqueues their work on the GPU and returns. One chain serves video
 * after video, and keeps its memory for as long as the output's size stays the same. */
#pragma once

#include <gst/gst.h>

#include "tools/extract/options.h"
#include "tools/extract/picture.h"

typedef struct Chain Chain;

/* A chain keeps its last pictures, so that those of NVDEC return to it at a known time. The caller
 * must have mapped a picture's outputs by then. */
#define CHAIN_HELD 6

/* @gpu is for cuda-device-id. */
Chain *chain_new (const Options *options, int gpu);

/* The outputs for each flow. */
int chain_count_series (const Chain *chain);

/* Prepares for a video whose flow has this size. */
gboolean chain_configure (Chain *chain, int width, int height, GError **error);

/* Takes a picture that has no flow, and gives no output. The next one's flow starts from it. */
gboolean chain_restart (Chain *chain, const Picture *picture, GError **error);

/* Takes a picture, and adds each series' GstSample to @outputs. Mapping one waits for the GPU. */
gboolean chain_push (Chain *chain, const Picture *picture, GQueue *outputs, GError **error);

/* Lets go of the pictures. */
void chain_release (Chain *chain);

void chain_free (Chain *chain);
