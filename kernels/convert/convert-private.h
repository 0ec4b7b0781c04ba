/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "kernels/convert/convert-math.h"
#include "kernels/convert/convert.h"

/* The component that is stored @index-th: B for index 0 of BGR. YUV is always Y, U, V. */
int convert_stored_component (const CuvFormat *format, int index);

/* Fills in ConvertArgs.matrix. */
void convert_color_matrix (const CuvImageDesc *in, const CuvImageDesc *out, float matrix[3][4]);

/* A CuvRowsFunc over ConvertArgs. */
void convert_cpu_scale (const void *args, int first, int end);
