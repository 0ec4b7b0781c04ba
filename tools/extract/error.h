/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <glib.h>

#define EXTRACT_ERROR g_quark_from_static_string ("cuv-extract-error-quark")

typedef enum {
  EXTRACT_ERROR_FAILED,
  EXTRACT_ERROR_DISK, /* no other video could be written either */
} ExtractError;

/* Sets @error from a format and its arguments, and is FALSE. */
#define FAIL(error, ...) \
  (g_set_error (error, EXTRACT_ERROR, EXTRACT_ERROR_FAILED, __VA_ARGS__), FALSE)

/* Damage does not stop the reading. @damage keeps the first, for its owner to judge. */
#define NOTE_DAMAGE(damage, ...) \
  g_set_error (*(damage) ? NULL : (damage), EXTRACT_ERROR, EXTRACT_ERROR_FAILED, __VA_ARGS__)
