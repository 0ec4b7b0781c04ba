/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/memory/context.h"

GstContext *
cuv_context_new (int device_id)
{
  return cuv_device_context_new (device_id);
}
