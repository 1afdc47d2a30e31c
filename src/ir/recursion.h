/* The mapping tree's node for an annotated recursive function. */
#pragma once

#include "ir/construct.h"

/* A statement that needs the results of calls, and runs in its turn when those are waited for. */
typedef struct {
  Node *statement;
  Node *call;  /* stands in its place: the frame, the copied variables, the addresses of the shared ones */
  Vars copied; /* as they are where it stood */
  Vars shared;
} Deferred;

/* A line of the explanation. */
typedef struct {
  const char *label;
  Location at;
  const char *text;
} TaskEvent;

typedef struct Recursion {
  Function *function;
  Environment environment;
  VEC(Function *) reached; /* itself, and the functions with a body that it calls */
  bool is_pure;            /* a call writes nothing but its own variables */
  Nodes stores;            /* what else it is seen to write */
  bool has_unseen_stores;
  bool sees_addresses; /* it could tell an object from a copy */
  int work;            /* operations in one call without its calls to itself; 0 if unknown */
  Var *size;           /* the parameter that alone decides how much a call does, or NULL */

  int poll_at;  /* the statements of its body before this one may run twice: they test for the base case */
  Node *split;  /* the body that makes tasks */
  Nodes spawns; /* calls in it: the frame, the address for the result, the function's arguments */
  VEC(Deferred) deferred;
  VEC(TaskEvent) events;
} Recursion;

bool is_self_call(const Recursion *recursion, const Node *node);
bool has_self_call(const Recursion *recursion, const Node *root);
/* The lvalue whose address this takes, by `&` or as an array does; else NULL. */
Node *node_addressed(const Node *node);
