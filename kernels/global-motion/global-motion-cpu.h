/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CPU's twins of the kernels in global-motion.cu. Each takes GlobalArgs. */
#pragma once

void global_cpu_samples (const void *args, int first, int end);
void global_cpu_search (const void *args, int first, int end);
void global_cpu_repairs (const void *args, int first, int end);
void global_cpu_guesses (const void *args, int first, int end);
void global_cpu_fit (const void *args, int first, int end);
void global_cpu_rows (const void *args, int first, int end);
