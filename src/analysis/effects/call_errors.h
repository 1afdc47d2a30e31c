/* What the calls in some code may store in errno, and what else they need of their thread. */
#pragma once

#include "ir/tree.h"

enum {
  CALLS_SET_DOMAIN = 1,   /* EDOM */
  CALLS_SET_RANGE = 2,    /* ERANGE; with both, any value */
  CALLS_SQUARE = 4,       /* pow(x, 2), which sets ERANGE only if the compiler does not optimise */
  CALLS_ROUND = 8,        /* a function of libm that is not correctly rounded */
  CALLS_GO_DEEP = 16,     /* a function that is not the C library's */
  CALLS_READ_UNSEEN = 32, /* a pure function of another file */
  CALLS_SET_ANY = CALLS_SET_DOMAIN | CALLS_SET_RANGE,
};

/* The CALLS_ bits of all that the code calls, directly or not. libm sets nothing unless `has_math_errno`. */
unsigned summarise_calls(Arena *arena, Node *code, bool has_math_errno);
