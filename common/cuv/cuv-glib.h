/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* GLib, in a form that nvcc accepts. Our headers include this before any of GLib's or GStreamer's.
 * CUDA 12.6 defines __noinline__ as a macro, which breaks __has_attribute(__noinline__) in
 * GLib 2.72. */
#pragma once

#ifdef __CUDACC__
#pragma push_macro("__noinline__")
#undef __noinline__
#endif

#include <glib.h>

#ifdef __CUDACC__
#pragma pop_macro("__noinline__")
#endif
