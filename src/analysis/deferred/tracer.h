/* An abstract interpreter that follows integers, as polynomials, and pointers into deferred arrays through
 * whole functions and their visible callees. It looks for a witness, not for a proof: whatever it cannot
 * follow becomes a fresh symbol, about which nothing is ever refused. */
#pragma once

#include "analysis/queries.h"

/* The variables that a value was computed from, a bit for each; several may share one. */
typedef uint64_t Sources;

/* An integer, a pointer, or the sizes of an array. A zeroed one is unknown. */
typedef struct {
  const DeferredArray *array; /* that it points into, or into whose size array; else NULL */
  bool is_in_size_array;
  bool is_ended; /* by a resize */
  int level;     /* the subscripts that its type has taken off the array */
  /* An integer or an offset in the size array; or the subscripts of a row and then the bytes into it; or the
   * value of each dimension. */
  Poly *parts[MAX_DEFERRED_RANK];
  Sources sources;
  Location taken; /* where a pointer came from the array's name */
} TracedValue;

typedef VEC(TracedValue) TracedValues;

typedef struct {
  const void *key; /* a Var, an array for its sizes, or a Function for its result */
  bool is_in_memory;
  TracedValue value;
} TracedBinding;

/* A zeroed one is that of a place that is not reached. */
typedef struct {
  VEC(TracedBinding) bindings;
  bool is_reached;
} TracedState;

/* A loop, a switch or a call: what a jump may leave. */
typedef struct JumpScope {
  const Node *node; /* NULL for the function that tracing began with */
  const Function *function;
  struct JumpScope *outer;
  TracedState entry, continued, left;
  bool is_left_early;
} JumpScope;

typedef struct {
  Symbol *counter; /* from 0 */
  Poly *trips;     /* NULL if unknown */
  Sources sources;
} TracedLoop;

/* What the undecided conditions on the way here may have ruled out. */
typedef struct {
  int loops; /* any iteration of this many outer loops */
  Sources tested;
} Doubts;

typedef struct {
  const Var *holder; /* the struct, or the pointer to it */
  const Field *field;
  const Node *variable;
} TracedMember;

typedef struct {
  Unit *unit;
  Arena *arena;
  Algebra algebra;
  TracedState state;
  JumpScope *scope;
  VEC(TracedLoop) loops;
  VEC(TracedMember) members;
  Doubts doubts;
  Table source_bits, sized_arrays; /* by variable */
  int jumps;                       /* traced so far */
  int rehearsals;                  /* nothing is refused during one */
  int steps_left;                  /* calls are followed while there are some */
  bool is_in_loop_test;
} Tracer;

/* A condition that holds while `margin` is positive, or with `is_nonzero` while it is not 0. */
typedef struct {
  Poly *margin;
  bool is_nonzero;
  Sources sources;
} TracedTest;

/* state.c */
Poly *traced_unknown(Tracer *tracer);
int traced_part_count(const TracedBinding *binding);
TracedBinding *traced_binding(const TracedState *state, const void *key);
void traced_bind(Tracer *tracer, const void *key, bool is_in_memory, TracedValue value);
TracedValue traced_read(Tracer *tracer, const Node *variable);
void traced_write(Tracer *tracer, const Var *var, TracedValue value);
TracedValue traced_sizes(Tracer *tracer, const DeferredArray *array);
/* The first declaration of this variable, if its pitch is deferred; else NULL. */
const DeferredArray *pitched_array(const Tracer *tracer, const Var *var);
void traced_forget(Tracer *tracer, const void *key);
/* With its members. */
void traced_forget_variable(Tracer *tracer, const Var *var);
/* The variables that a pointer may reach, and with `also_sizes` what unseen code may resize. */
void traced_forget_memory(Tracer *tracer, bool also_sizes);
TracedState traced_copy(Tracer *tracer, TracedState state);
/* Keeps in `into` what holds in both. */
void traced_join(Tracer *tracer, TracedState *into, TracedState other);

/* The variable that stands for this member of a struct, or NULL. */
const Node *member_variable(Tracer *tracer, const Node *node);
/* In every struct of this type. `field` is NULL for all. */
void forget_members_in(Tracer *tracer, const Type *record, const Field *field);

/* expressions.c */
TracedValue trace(Tracer *tracer, const Node *node);
/* Whether arithmetic on it counts in rows of a deferred pitch. */
bool steps_over_rows(TracedValue pointer);
TracedTest trace_test(Tracer *tracer, const Node *condition);
/* 1 or 0, or -1 if it is undecided. */
int traced_truth(TracedTest test);
Poly *traced_arithmetic(Tracer *tracer, Operator op, Poly *left, Poly *right);

/* control.c */
/* Either arm may be NULL. */
TracedValue trace_branches(Tracer *tracer, const Node *condition, const Node *then, const Node *otherwise);
void trace_statement(Tracer *tracer, const Node *node);
/* A return, or with `ends_program` a call that does not come back. */
void trace_departure(Tracer *tracer, bool ends_program);

/* calls.c */
TracedValue trace_call(Tracer *tracer, const Node *call);

/* bounds.c */
Poly *traced_extent(Tracer *tracer, const DeferredArray *array, int dimension);
void check_reach(Tracer *tracer, const Node *node, TracedValue pointer, TracedValue bytes);
/* For a call with no visible body. */
void check_whole_array_argument(Tracer *tracer, const Node *call, TracedValues arguments);
/* The bytes from `right` to `left` if they are in one row, else NULL. */
Poly *check_distance(Tracer *tracer, const Node *node, TracedValue left, TracedValue right);
