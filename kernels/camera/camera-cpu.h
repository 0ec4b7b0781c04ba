/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CPU's twins of the kernels in camera.cu. Each takes CameraArgs. */
#pragma once

void camera_cpu_samples (const void *args, int first, int end);
void camera_cpu_search (const void *args, int first, int end);
void camera_cpu_repairs (const void *args, int first, int end);
void camera_cpu_guesses (const void *args, int first, int end);
void camera_cpu_fit (const void *args, int first, int end);
