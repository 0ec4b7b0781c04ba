/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The twins of the kernels in flowview.cu, as CuvRowsFuncs over FlowViewArgs. */
#pragma once

/* Over one row. */
void flow_view_cpu_measure (const void *args, int first, int end);

void flow_view_cpu_paint (const void *args, int first, int end);

/* Over rows of cells. */
void flow_view_cpu_arrows (const void *args, int first, int end);
