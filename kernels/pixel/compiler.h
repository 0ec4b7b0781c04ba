/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Compiling C++ at run time: with NVRTC for a GPU, and with the system's compiler for the CPU. */
#pragma once

#include "kernels/step.h"

G_BEGIN_DECLS

/* Sets @step to the function @name of @source. The code stays loaded, because unloading it would
 * stall the whole device, and is used again for the same source. */
gboolean cuv_compile_step (
    CuvStep *step, CuvStream *stream, const char *source, const char *name, GError **error);

G_END_DECLS
