/* What the files that plan a recursion share. */
#pragma once

#include "ir/recursion.h"
#include "plan/trees.h"

typedef struct {
  Recursion *recursion;
  Arena *arena;

  Vars hoisted; /* declared at the top of the body, so that they outlive all tasks */
  Nodes lifted; /* the statements `result = call` and `call` */

  Vars exposed;   /* variables that pointers may reach while tasks run */
  Nodes borrowed; /* arguments that point to a variable of which a task gets a copy */
} Splitter;

/* What a statement does to memory other than the unexposed variables of its function. */
typedef struct {
  Nodes reads, writes;
  bool calls_reader, calls_writer;
} MemoryUse;

/* lifted_calls.c */
/* Returns a statement with the same meaning, in which calls that can be tasks are statements of their own. */
Node *lift_calls(Splitter *splitter, Node *statement);
/* Whether control may enter or leave it other than at its ends. */
bool has_jumps(const Node *node);

/* locals.c */
void find_exposed(Splitter *splitter, Node *body);
/* The automatic variable that holds the lvalue, unless it is exposed; else NULL. */
Var *plain_storage(const Splitter *splitter, const Node *lvalue);
MemoryUse memory_use(Splitter *splitter, Node *node);
/* Whether it calls a function, other than the recursive one, that may write through a pointer. */
bool calls_writer(Splitter *splitter, const Node *node);
bool may_alias_any(const Node *access, Nodes others);
