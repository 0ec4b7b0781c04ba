/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cuMemFree() and cuMemFreeHost() wait for the whole device. Memory that cannot be freed in stream
 * order is therefore kept for reuse, until the device's last stream goes or too much piles up. */
#pragma once

#include "common/device/event.h"

G_BEGIN_DECLS

/* Spare memory of at least *@size bytes, or NULL. Sets *@size to what it really has. */
G_GNUC_INTERNAL void *cuv_spares_take (CuvDevice *device, CuvBlockKind kind, gsize *size);

/* Keeps @data, which the work enqueued on @stream so far may still use. */
G_GNUC_INTERNAL void cuv_spares_add (CuvStream *stream, CuvBlockKind kind, void *data, gsize size);

/* Gives spare memory back to the driver until at most @keep bytes remain. */
G_GNUC_INTERNAL void cuv_spares_trim (CuvDevice *device, gsize keep);

G_END_DECLS
