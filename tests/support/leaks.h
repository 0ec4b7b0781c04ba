/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* LeakSanitizer's switches, which do nothing in other builds. */
#pragma once

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#else
#define __lsan_disable()
#define __lsan_enable()
#endif
