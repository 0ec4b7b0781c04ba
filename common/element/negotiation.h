/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Kinds of memory in caps: the part of negotiation that a subclass never sees. */
#pragma once

#include "common/memory/compat.h"

G_BEGIN_DECLS

/* @plain in each kind of memory that can hold it, the best first; or only under @feature. */
GstCaps *cuv_caps_in_memory (GstCaps *plain, const char *feature);

/* @caps without their features, and without the fields that go with those. */
GstCaps *cuv_caps_without_memory (GstCaps *caps);

/* What the base class can convert @plain to, for the kinds of memory that have common_caps. */
GstCaps *cuv_caps_converted (GstCaps *plain);

/* The other way: the plain caps that can be converted to some of @caps. They may be empty. */
GstCaps *cuv_caps_unconverted (GstCaps *caps);

/* @caps, with the better kinds of memory first. */
GstCaps *cuv_caps_sort_by_memory (GstCaps *caps);

/* The part of @allowed that is in the memory which @srcpad should give, and logs why. It may be
 * empty. @input_feature is that of the sink pad. */
GstCaps *cuv_choose_memory (GstPad *srcpad, GstCaps *allowed, const char *input_feature);

G_END_DECLS
