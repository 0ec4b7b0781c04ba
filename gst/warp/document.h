/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* YAML, JSON and XML files, as one kind of tree. */
#pragma once

#include "common/device/device.h"

G_BEGIN_DECLS

/* A key or element, and what it holds. Lists leave no trace: [[1, 2], [3]] is three words. */
typedef struct {
  char *name;
  int line;
  GPtrArray *children; /* CuvNode */
  GPtrArray *words; /* char * */
} CuvNode;

/* Goes by the content, not the file's name. Errors give the line, but not the file. */
CuvNode *cuv_document_read (const char *path, GError **error);

void cuv_node_free (CuvNode *node);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvNode, cuv_node_free)

G_END_DECLS
