/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Plain C, so that device code can include it. */
#pragma once

#include <stdint.h>

/**
 * CuvPlane:
 * @data: (type gpointer): the address of the first row, for work on a stream
 * @pitch: the bytes from the start of one row to the start of the next
 *
 * One plane of a #CuvImage. Both members are multiples of 16, and work may read and write a row up
 * to the next multiple of 16 bytes.
 *
 * Since: 0.2
 */
typedef struct {
  uint8_t *data;
  int pitch;
} CuvPlane;
