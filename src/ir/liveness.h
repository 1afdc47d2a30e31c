#pragma once

#include "ir/tree.h"

/* Whether anything may read the value that a statement of the source leaves in the variable. */
bool is_live_after(const Var *var, const Node *statement);
