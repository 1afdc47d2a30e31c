/* The extent of one dimension of a deferred array, as a function of that dimension's value. */
#pragma once

#include "ir/tree.h"

typedef enum { FORMULA_VALUE, FORMULA_OPERAND, FORMULA_BINARY, FORMULA_CHOICE } FormulaKind;

typedef struct Formula {
  FormulaKind kind;
  Operator op;
  const struct Formula *kids[3];
  /* An operand. */
  const char *text; /* C, for the place of the declaration */
  bool is_known;
  int64_t number;
  const void *origin; /* the front end's; NULL if it is only a number */
} Formula;

const Formula *formula_number(Arena *arena, int64_t number);
/* Folds two plain numbers. */
const Formula *formula_binary(Arena *arena, Operator op, const Formula *left, const Formula *right);

bool formula_is_deferred(const Formula *formula);
/* Whether all its operands are constants. */
bool formula_is_known(const Formula *formula);
/* False if it overflows. An operand that is not known counts as 1. */
bool formula_evaluate(const Formula *formula, int64_t value, int64_t *extent);
/* These two try many values. */
bool formula_grows(const Formula *formula);
bool formulas_agree(const Formula *a, const Formula *b);

/* As C, with `value` for __dace_defer, and `cast` before each operand. */
const char *formula_text(Arena *arena, const Formula *formula, const char *value, const char *cast);
/* In the runtime's postfix notation; appends the texts of the operands that it takes. */
const char *formula_postfix(Arena *arena, const Formula *formula, Strings *operands);
