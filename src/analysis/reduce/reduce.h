/* What the files that find and rewrite reductions share. */
#pragma once

#include "analysis/passes.h"

typedef struct {
  Operator op; /* OP_SUB for a term that is taken away, OP_DIV for a divisor */
  Node *value;
  Node *when;      /* the condition of `v = when ? v + value : v`, or NULL */
  Node *skippable; /* the part of the value that follows the target in && or ||, or NULL */
} Operand;

typedef struct {
  Node *statement, *target;
  ReductionKind kind;
  Operator op; /* for minima and maxima, the comparison that the kind speaks of */
  VEC(Operand) operands;
  Function *function;
  bool is_reversed;
  Type *compared; /* as in a Reduction */
  int64_t limit;  /* the same */
  bool is_fused;  /* its term is the product in a call of fma */
  bool has_more;  /* an `if` with further conditions or statements */
  Nodes followers;
  Nodes if_winning;    /* what such an `if` evaluates only for a new winner */
  const char *problem; /* why its order matters after all, or NULL */
} Accumulation;

typedef VEC(Accumulation *) Accumulations;

/* An lvalue as it is spelled, and the variable that it starts from: a callee may have another so named. */
typedef struct {
  const char *path;
  const Var *root; /* NULL if the loop does not use it */
} ReducedName;

/* accumulation.c */
bool match_accumulation(Arena *arena, Node *statement, Accumulation *found);
/* As a reduce clause spells it. */
const char *accumulation_operator(const Accumulation *accumulation);
void replace_lvalue(Arena *arena, Node *root, const Node *lvalue, const Node *value);

/* reduced_names.c */
ReducedName name_of_lvalue(Arena *arena, const Node *lvalue);
/* As the pragma's scope sees the path. If it starts with a macro, that is expanded. */
ReducedName name_in_clause(const Unit *unit, const Node *site, Node *loop, const char *path);
/* Whether the lvalue is what is named, or with `elements`, an element of it. */
bool name_matches(Arena *arena, ReducedName name, const Node *lvalue, bool elements);

/* origins.c. `all` holds the nodes of the loop. */
/* The pointer or array from outside that the address is computed from; NULL if there may be several. */
Node *origin_of(Arena *arena, Nodes all, Node *address);
/* Whether the use only gives a pointer of the loop its start. */
bool starts_walk(Nodes all, const Node *use);

/* serial.c. Prepares it for `ordered`, if its order matters. Returns why it cannot, or NULL. */
const char *make_serial(Reduction *reduction, Accumulations own, Nodes presets);
Node *serial_term(Arena *arena, const Reduction *reduction, Operand operand);

/* running_values.c. Whether the loop surely needs the value that the reduced variable has so far. */
bool running_value_shows(const Nest *nest, ReducedName name);

/* partials.c. `presets` are the lvalues that the loop's header assigns. */
void rewrite_to_partials(Nest *nest, Reduction *reduction, Accumulations accumulations, Nodes presets);

/* speculation.c. Marks the expression as speculative, and makes its integer divisions unable to trap. */
void speculate(Nest *nest, Node *expression);
/* Keeps the loop for what speculative code may do, such as "this division may trap". */
void keep_speculation(Nest *nest, Location at, const char *danger);
/* For an array that check_speculation wants probed, once its ranges are known. */
void guard_speculation(Nest *nest, Array *array);
