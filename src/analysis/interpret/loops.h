/* What the files that analyse loops share. */
#pragma once

#include "analysis/interpret/interpreter.h"

typedef struct Induction {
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

/* headers.c */
void loop_add_init(Arena *arena, Node *loop, Node *statement);
void loop_add_step(Arena *arena, Node *loop, Node *step);

/* running.c */
/* Whether the loop uses its value. One that is only added to is an accumulator, which a clause must name. */
bool is_running_variable(Node *loop, const Var *var);
/* Makes the header step a twin of the variable, so that a chunk can start at any iteration. */
void step_in_header(Interpreter *in, const Induction *induction);

/* strides.c. Sets the current loop's test and last iteration, if its stride is not a constant. */
bool read_strided_test(Interpreter *in, Node *test, Inductions inductions);
