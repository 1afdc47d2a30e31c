/* Chooses the pragmas for a function's loops, by trying them. */
#pragma once

#include "ir/construct.h"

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
  bool allows_rounding;
  Table annotated;  /* the functions that hold pragmas of ours */
  Table token_ends; /* by file, for own_line_of */
} Advisor;

Advisor advisor_new(Unit *unit, bool allows_rounding);
/* In source order. A loop inside one that gets a pragma has no advice. */
Advices advise_function(Advisor *advisor, Function *function);

/* placing.c */
/* The start of the statement's line; -1 if other code, a comment or a continued line runs into that. */
int own_line_of(Advisor *advisor, const Node *statement);

/* wording.c */
/* From the folder that `suggest` was started in, if the file lies below that. */
const char *place_text(Arena *arena, const char *home, Location at);
const char *advice_report(Arena *arena, const char *home, const Advice *advice);
