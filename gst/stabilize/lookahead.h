/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How many frames a filter can hold back without stalling its pipeline. */
#pragma once

#include "common/cuv/cuv-filter.h"

G_BEGIN_DECLS

/* @wanted, unless the stream forks upstream of @filter. The other branch then needs a queue for all
 * that is held here, and this is what a default one has room for. */
int cuv_safe_lookahead (CuvFilter *filter, int wanted);

G_END_DECLS
