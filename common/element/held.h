/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The frames that a filter holds, and the serialized events that must not overtake them. */
#pragma once

#include "common/memory/compat.h"

G_BEGIN_DECLS

/* All zero when it is empty. */
typedef struct {
  GQueue items; /* buffers and events, as they arrived */
  guint n_frames;
} CuvHeld;

/* Takes @item, which is a GstBuffer or a GstEvent. */
void cuv_held_add (CuvHeld *held, gpointer item);

/* NULL if there are too few frames. */
GstBuffer *cuv_held_peek (const CuvHeld *held, guint index);

/* Moves the events that no frame is ahead of to the end of @due. */
void cuv_held_release_events (CuvHeld *held, GQueue *due);

/* The same, and then removes the oldest frame, which may be NULL. */
GstBuffer *cuv_held_pop (CuvHeld *held, GQueue *due);

/* Drops every frame, and so releases every event. */
void cuv_held_clear (CuvHeld *held, GQueue *due);

G_END_DECLS
