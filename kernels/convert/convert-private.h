/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "common/device/kernel.h"
#include "kernels/convert/convert-math.h"
#include "kernels/convert/convert.h"

/* The component that is stored @index-th: B for index 0 of BGR. YUV is always Y, U, V.
 * Bayer starts with the colour of its first row. */
int convert_stored_component (const CuvFormat *format, int index);

/* Fills in ConvertArgs.matrix. */
void convert_color_matrix (const CuvImageDesc *in, const CuvImageDesc *out, float matrix[3][4]);

/* Fills in the part of @args that is for patches, from the rest. */
void convert_plan_passes (ConvertArgs *args, const CuvImageDesc *in, const CuvImageDesc *out,
    const CuvConvertGeometry *geometry);

/* The name of a kernel that does the work of those patches sooner, and its launch; or NULL. */
const char *convert_plan_planes (const ConvertArgs *args, const CuvImageDesc *in,
    const CuvImageDesc *out, const CuvConvertGeometry *geometry, CuvLaunch *launch);

/* CuvRowsFuncs over ConvertArgs, whose rows are tiles or patches. */
void convert_cpu_tiles (const void *args, int first, int end);
void convert_cpu_patches (const void *args, int first, int end);
