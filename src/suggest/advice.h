/* Chooses the pragmas for a function's loops, by trying them. */
#pragma once

#include "ir/construct.h"
#include "suggest/placing.h"

typedef enum {
  ADVICE_INSERT,
  /* The pragma holds, but is not inserted. */
  ADVICE_ROUNDS,
  ADVICE_SHARES_LINE,
  ADVICE_TOO_SHORT,
  ADVICE_OUTWEIGHED,
  /* None does. */
  ADVICE_SERIAL,
} AdviceKind;

typedef struct {
  AdviceKind kind;
  Node *loop;
  const char *pragma; /* after `#pragma` */
  Construct *trial;   /* of that pragma; for a serial loop, it has the reason */
} Advice;

typedef VEC(Advice *) Advices;

typedef struct {
  Unit *unit;
  Placer placer;
  bool allows_rounding;
  Table annotated; /* the functions that hold pragmas of ours */
} Advisor;

Advisor advisor_new(Unit *unit, bool allows_rounding);
/* In source order. A loop inside one that gets a pragma has no advice. */
Advices advise_function(Advisor *advisor, Function *function);
