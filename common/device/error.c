/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/cuv/cuv-error.h"

GQuark
cuv_error_quark (void)
{
  return g_quark_from_static_string ("cuv-error-quark");
}
