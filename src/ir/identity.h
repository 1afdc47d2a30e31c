/* Generated code has its own copy of a function's static variable, at another address. */
#pragma once

#include "ir/tree.h"

/* Whether the code could tell the variable from a copy: its address is compared with another object's,
 * converted to a number, stored, returned or handed to code that is not visible. `site` is the statement of
 * the source that `code` stands for, or NULL if it is a whole body. */
bool address_is_observed(Arena *arena, Node *code, const Var *var, const Node *site);

/* The same for __func__, of which generated code has a string literal. */
bool function_name_is_observed(Arena *arena, Node *code, const Node *site);
