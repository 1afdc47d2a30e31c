/* What the name in a reduce clause stands for in the loop. */
#pragma once

#include "ir/nest.h"

/* An lvalue as it is spelled, and the variable that it starts from: a callee may have another of that name.
 */
typedef struct {
  const char *path;
  const Var *root; /* NULL if the loop does not use it */
} ReducedName;

ReducedName name_of_lvalue(Arena *arena, const Node *lvalue);
/* As the pragma's scope sees the path. If it starts with a macro, that is expanded. */
ReducedName name_in_clause(const Unit *unit, const Node *site, Node *loop, const char *path);
/* Whether the lvalue is what is named, or with `elements`, an element of it. */
bool name_matches(Arena *arena, ReducedName name, const Node *lvalue, bool elements);

/* running_values.c. Whether the loop surely needs the value that the reduced variable has so far. */
bool running_value_shows(const Nest *nest, ReducedName name);
