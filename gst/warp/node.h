/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The tree that every kind of calibration file is parsed into, and finding things in it. */
#pragma once

#include "common/device/device.h"

G_BEGIN_DECLS

/* A key or element, and what it holds. Lists are flattened: [[1, 2], [3]] is three words, and the
 * keys of all the items of a list are children of the list. */
typedef struct CuvNode {
  char *name; /* as it is written */
  char *key; /* the same in lower case, without punctuation */
  int line;
  const struct CuvNode *parent;
  guint item; /* which of the parent's items it is in, from 1 */
  guint n_items;
  GPtrArray *children; /* CuvNode */
  GPtrArray *words; /* char * */
} CuvNode;

/* The word that stands for one of YAML's aliases, which are not followed. */
#define CUV_NODE_ALIAS "*"

/* It belongs to @parent, if there is one, and is in that one's latest item. */
CuvNode *cuv_node_new (CuvNode *parent, const char *name, int line);
void cuv_node_free (CuvNode *node);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvNode, cuv_node_free)

/* Sets an error that begins with the line and name of @node, and returns FALSE. */
gboolean cuv_node_refuse (const CuvNode *node, GError **error, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

/* The only word of @node; "" if it has none or several, or is NULL. */
const char *cuv_node_word (const CuvNode *node);

/* Those of its `data` if it has any, as a matrix does, and otherwise its own. */
const GPtrArray *cuv_node_words (const CuvNode *node);

#define CUV_KEYS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* Case and punctuation do not count. */
gboolean cuv_word_is (const char *word, const char *const *keys);

/* Some children of a node: `cameraMatrix2` and `D2` are a section, with the suffix "2". */
typedef struct {
  const CuvNode *node;
  const char *prefix, *suffix;
  guint item; /* 0 for all */
} CuvSection;

#define CUV_SECTION(node) ((CuvSection){ (node), "", "", 0 })

/* Whether @child is in @section, under one of @keys. */
gboolean cuv_section_matches (CuvSection section, const CuvNode *child, const char *const *keys);

/* The first child with one of @keys, or NULL. */
const CuvNode *cuv_section_peek (CuvSection section, const char *const *keys);

/* The same, but two are an error. */
gboolean cuv_section_find (
    CuvSection section, const char *const *keys, const CuvNode **found, GError **error);

/* As many as OpenCV's longest model has: rational, thin prism and tilt. */
#define CUV_MAX_VALUES 14

typedef struct {
  const CuvNode *node; /* NULL if the key is absent */
  guint count;
  double at[CUV_MAX_VALUES]; /* the first of them, and then zeros */
} CuvValues;

/* Reads a number, a list, or a matrix with rows, cols and data. */
gboolean cuv_section_read (
    CuvSection section, const char *const *keys, CuvValues *values, GError **error);

/* The same for a key that holds one number, if it is there. */
gboolean cuv_section_read_one (
    CuvSection section, const char *const *keys, CuvValues *value, GError **error);

/* Whether those from the index @first on are all 0. */
gboolean cuv_values_are_zero (const CuvValues *values, guint first);

G_END_DECLS
