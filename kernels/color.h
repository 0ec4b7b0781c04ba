/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Colours to paint with. */
#pragma once

#include "common/device/image.h"

G_BEGIN_DECLS

/* What @component stores for the colour @argb. */
float cuv_color_sample (const CuvImageDesc *desc, int component, guint32 argb);

G_END_DECLS
