/* Random polynomials, and their values under plain integer arithmetic as the oracle. */
#pragma once

#include "fixture.h"
#include "ir/symbolic.h"

#include <stdlib.h>

enum { ROUNDS = 2000, POINTS = 8, VARIABLES = 4 };

static Algebra algebra;
/* The first two are known before the loop; the others are its counters. */
static Symbol *variables[VARIABLES];
static int64_t point[VARIABLES];

static inline void open_algebra(void) {
  open_arena();
  algebra = (Algebra){.arena = arena};
  for (int i = 0; i < VARIABLES; i++)
    variables[i] =
        symbol_new(&algebra, i < 2 ? (Symbol){SYMBOL_VALUE} : (Symbol){SYMBOL_COUNTER, .depth = i});
}

#define SUITE_WITH_ALGEBRA(name) TestSuite(name, .init = open_algebra, .fini = close_arena)

static inline int random_within(int bound) { return random_below(2 * bound + 1) - bound; }

/* Close to the origin, so that equalities often hold. */
static inline bool next_point(int tried) {
  for (int i = 0; i < VARIABLES; i++) point[i] = random_within(3);
  return tried < POINTS;
}

static inline Poly *variable(int index) { return poly_symbol(&algebra, variables[index]); }

static inline Poly *random_poly(int most_terms, int most_degree) {
  Poly *sum = poly_constant(&algebra, 0);
  for (int terms = 1 + random_below(most_terms); terms > 0; terms--) {
    Poly *term = poly_constant(&algebra, random_within(4));
    for (int degree = random_below(most_degree + 1); degree > 0; degree--)
      term = poly_mul(&algebra, term, variable(random_below(VARIABLES)));
    sum = poly_add(&algebra, sum, term);
  }
  return sum;
}

static inline int64_t value_of(Poly *poly);

static inline bool holds(Cond *cond) {
  switch (cond->kind) {
  case COND_NONNEGATIVE: return value_of(cond->poly) >= 0;
  case COND_ZERO: return value_of(cond->poly) == 0;
  case COND_NONZERO: return value_of(cond->poly) != 0;
  case COND_AND: return holds(cond->left) && holds(cond->right);
  case COND_OR: return holds(cond->left) || holds(cond->right);
  default: return cond->kind == COND_TRUE;
  }
}

static inline int64_t rounded_down(int64_t dividend, int64_t divisor) {
  if (divisor < 1) abort();
  return (dividend - (dividend % divisor + divisor) % divisor) / divisor;
}

static inline int64_t value_of_symbol(const Symbol *symbol) {
  if (symbol->kind == SYMBOL_SELECT) return value_of(holds(symbol->cond) ? symbol->a : symbol->b);
  if (symbol->kind == SYMBOL_FLOOR) return rounded_down(value_of(symbol->a), value_of(symbol->b));
  if (symbol->kind == SYMBOL_PRODUCT) return value_of(symbol->a);
  for (int i = 0; i < VARIABLES; i++)
    if (symbol == variables[i]) return point[i];
  cr_assert_fail("a symbol of kind %d has no value", symbol->kind);
  return 0;
}

static inline int64_t value_of(Poly *poly) {
  int64_t sum = 0;
  FOR_EACH_TERM(term, poly) {
    int64_t product = term->coefficient;
    for (int i = 0; i < term_degree(term); i++) product *= value_of_symbol(term->factors[i]);
    sum += product;
  }
  return sum;
}
