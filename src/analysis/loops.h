/* What loops.c and induction.c share. */
#pragma once

#include "analysis/interpreter.h"

typedef struct {
  Var *var;
  Value start;
  Poly *delta; /* NULL if it only steps by amounts that vary */
  bool is_stepped, wraps;
} Induction;

typedef VEC(Induction *) Inductions;

Inductions find_inductions(Interpreter *in, Node *loop);
Value induction_value(Interpreter *in, const Induction *induction, Poly *iterations);

/* Makes it the current loop, and forgets the values of all that it changes. */
Loop *enter_loop(Interpreter *in, Node *node);
void execute_body_and_step(Interpreter *in, Node *node);
