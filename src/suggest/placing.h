/* Where a pragma's line can go without a change to any other. */
#pragma once

#include "base/table.h"
#include "ir/tree.h"

typedef struct {
  Arena *arena;
  Table token_ends; /* by file */
} Placer;

/* The start of the statement's line; -1 if other code, a comment or a continued line runs into that. */
int own_line_of(Placer *placer, const Node *statement);
