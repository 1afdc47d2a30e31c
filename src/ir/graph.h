/* The mapping tree's nodes for a `casper graph`. */
#pragma once

#include "ir/construct.h"

/* Bytes of a variable that a task uses by name, itself or in a function that it calls. */
typedef struct {
  Var *var;
  int64_t offset, size; /* the size is 0 for any part of it */
  bool is_write;
  bool is_supposed; /* to be a write, since the address is handed on */
  bool by_library;  /* through a pointer that a library function gets */
} Touch;

typedef VEC(Touch) Touches;

/* What can be told from a task's code alone. Each reason is NULL if it does not apply. */
typedef struct {
  Touches touches;
  bool does_input_or_output, uses_hidden_state;
  const char *why_unnamed; /* it uses memory through a pointer, which its extents may still tell */
  const char *why_unknown;
  const char *why_tied; /* to the thread that reaches the graph */
} TaskEffects;

/* Memory that a clause reads: C text of an lvalue. */
typedef struct {
  const char *text;
  Var *var; /* if it is all of one */
} ClauseInput;

typedef struct {
  VEC(ClauseInput) inputs; /* in the order in which they may be loaded */
  bool is_opaque;          /* it may read anything */
} ClauseInputs;

/* A section that is known by its address. */
typedef struct {
  Section section;
  bool is_write;
  unsigned tables; /* a bit for each range whose elements are row pointers */
} TaskSection;

typedef struct Task {
  Construct *construct;
  Node *statement;
  VEC(struct Task *) named; /* by `after` */

  TaskEffects effects;
  VEC(TaskSection) sections;
  ClauseInputs needs;
  const Nest *extents; /* the statement as a loop of one iteration, if its arrays stand in for sections */
  bool runs_in_place;
  Vars variables; /* of its function, that generated code needs */
  Vars constants; /* stand for the macros in the clauses of its constructs */

  VEC(struct Task *) after; /* those of its batch that it waits for, whatever the addresses are */
} Task;

typedef VEC(Task *) Tasks;

/* Neighbouring tasks, which may run together. A
 * lone task runs where it stands. */
typedef struct Batch {
  Construct *graph;
  Tasks tasks;
  Captures captures; /* their variables */
  bool is_first;     /* of the graph's batches with several tasks */
} Batch;

typedef struct Graph {
  Tasks tasks;
} Graph;

/* The directive of this kind above the statement, or NULL. */
const Directive *directive_of_kind(const Node *statement, DirectiveKind kind);
/* The variable that the name means at a statement of a function, or NULL. */
Var *variable_in_scope(const Unit *unit, const Node *statement, const char *name);
/* Whether the task's touches of the variable include a write, or any at all. */
bool task_touches(const Task *task, const Var *var, bool only_writes);
void add_touch(Arena *arena, Touches *touches, Touch touch);
/* Whether the array is memory that tasks may share, and whether a task's extents give its addresses. */
bool is_shared_by_tasks(const Array *array);
bool is_described(const Array *array);

/* clause_inputs.c. Both take C text as it stands above the statement. */
void add_clause_inputs(const Unit *unit, const Node *statement, const char *expression, ClauseInputs *inputs);
/* The same for an lvalue, which is itself not read. Returns its type, or NULL if that cannot be told. */
const Type *add_place_inputs(const Unit *unit, const Node *statement, const char *place,
                             ClauseInputs *inputs);
