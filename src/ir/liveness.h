#pragma once

#include "ir/tree.h"

/* Whether anything may read the value that a statement of the source leaves in the variable. */
bool is_live_after(const Var *var, const Node *statement);
/* The same within `root`, any tree that holds the statement. */
bool is_read_later(const Var *var, const Node *statement, const Node *root);
/* Whether the code may read the variable before it assigns it. */
bool is_read_first(Arena *arena, const Var *var, Node *code);
/* Whether the loop, a copy of the statement with its calls inlined, stores an address that outlives it. An
 * array may then be read afterwards without being named. */
bool leaves_pointer_behind(Arena *arena, Node *loop, const Node *statement);
