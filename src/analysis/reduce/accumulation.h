/* The forms in which a statement accumulates into a variable. */
#pragma once

#include "ir/nest.h"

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
  bool has_more;  /* an `if` with further conditions or statements */
  Nodes followers;
  Nodes if_winning;    /* what such an `if` evaluates only for a new winner */
  const char *problem; /* why its order matters after all, or NULL */
} Accumulation;

bool match_accumulation(Arena *arena, Node *statement, Accumulation *found);
/* As a reduce clause spells it. */
const char *accumulation_operator(const Accumulation *accumulation);
bool node_uses_lvalue(const Node *root, const Node *lvalue);
