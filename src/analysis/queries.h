/* Small questions that several analyses ask, beyond those of ir/walk.h. */
#pragma once

#include "ir/nest.h"
#include "ir/walk.h"

/* `a = b`, as opposed to `a += b`. */
bool is_plain_assignment(const Node *node);
/* The variable that the node assigns or increments, and the function that it calls by name; else NULL. */
Var *assigned_variable(const Node *node);
Function *called_function(const Node *node);
/* What the node sets the variable to, if it is a declaration or a plain assignment of it; else NULL. */
Node *value_given(const Node *node, const Var *var);
/* Whether its first operand decides which of the others run. */
bool is_branching(const Node *node);
/* Whether the value of this child goes unused, given whether the node's own does. */
bool discards_kid(const Node *node, int index, bool is_discarded);

/* These count any member or element of the variable. A plain subscript takes no address. */
bool stores_to(const Node *root, const Var *var);
bool takes_address(const Node *root, const Var *var);
bool may_write(const Node *root, const Var *var);

/* The functions with a body that the code names, directly or through others. */
Functions functions_reached(Arena *arena, Node *code);
/* Adds the pointer to the table, and returns whether it is new there. */
bool is_first_visit(Arena *arena, Table *visited, const void *pointer);
/* Whether the symbol is one of the polynomial's own, which may be NULL. */
bool has_factor(Poly *poly, const Symbol *symbol);
/* Whether it is reached directly through a `restrict` pointer. */
bool is_restricted(const Array *array);
/* Where messages about the array point. */
Location first_use(const Array *array);
