/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* What a sample above the threshold becomes, and what any other does. */
typedef enum {
  CUV_THRESHOLD_BINARY, /* the maximum; zero */
  CUV_THRESHOLD_BINARY_INV, /* zero; the maximum */
  CUV_THRESHOLD_TRUNC, /* the threshold; itself */
  CUV_THRESHOLD_TOZERO, /* itself; zero */
  CUV_THRESHOLD_TOZERO_INV, /* zero; itself */
} CuvThresholdType;
