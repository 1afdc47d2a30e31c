/* The code of a group: the user's statements with each stage handed to the queue. Nothing is assumed of the
 * code between the stages. Each of its accesses first waits for the loops that touch the same bytes, and a
 * call that cannot be followed waits for all. */
#pragma once

#include "plan/offload/resident/resident.h"

typedef struct {
  Grouper *grouper;
  Arena *arena;
  bool is_remote; /* data may be on a GPU or on other ranks */
  Group *group;
  const Function *owner;
  Vars late;
  Vars mortal;   /* in memory, and declared in the blocks around the current statement */
  Node *hoisted; /* declares late variables before the group's first statement; NULL in a clone */
  Table lengths; /* of variable-length arrays, where data may be elsewhere */
  int in_expression;
  int in_annotated;       /* in annotated code that is no stage */
  bool readers_may_queue; /* in this expression, which changes nothing in memory */
  Var *iterations_left;   /* of the short serial loops around the current statement */
} HostCode;

/* host_expressions.c */
Node *queue_call(HostCode *host, Intrinsic function);
void note_wait(HostCode *host, Location at, const char *reason);
Node *on_host(HostCode *host, Node *statement);
Node *after_flush(HostCode *host, Node *node);
bool is_in_memory(const HostCode *host, const Var *var);
Node *await_object(HostCode *host, Node *lvalue, bool is_write);
Clone *find_clone(const Group *group, const Function *function);
Node *host_bytes(HostCode *host, Node *call);
Node *host_value(HostCode *host, Node *node);
Node *host_outermost(HostCode *host, Node *node);

/* host_statements.c */
Node *host_statement(HostCode *host, Node *statement);
