#include "ir/symbolic.h"

enum { MAX_TERMS = 96 };

typedef struct {
  Term terms[MAX_TERMS];
  int count;
  bool failed;
} Sum;

int term_degree(const Term *term) {
  int degree = 0;
  while (degree < MAX_DEGREE && term->factors[degree]) degree++;
  return degree;
}

/* A monomial order, which makes division end. */
static int compare_terms(const void *left, const void *right) {
  const Term *a = left, *b = right;
  int degree = term_degree(a);
  if (degree != term_degree(b)) return term_degree(b) - degree;
  for (int i = 0; i < degree; i++)
    if (a->factors[i] != b->factors[i]) return a->factors[i]->id - b->factors[i]->id;
  return 0;
}

static void sum_add(Sum *sum, Term term) {
  for (int i = 0; i < sum->count; i++) {
    if (compare_terms(&sum->terms[i], &term) != 0) continue;
    sum->failed |=
        __builtin_add_overflow(sum->terms[i].coefficient, term.coefficient, &sum->terms[i].coefficient);
    if (sum->terms[i].coefficient == 0) sum->terms[i] = sum->terms[--sum->count];
    return;
  }
  sum->failed |= sum->count == MAX_TERMS;
  if (!sum->failed && term.coefficient != 0) sum->terms[sum->count++] = term;
}

static Poly *sum_finish(Algebra *algebra, Sum *sum) {
  for (int i = 0; i < sum->count; i++) sum->failed |= sum->terms[i].coefficient == INT64_MIN;
  if (sum->failed) return NULL;
  size_t bytes = (size_t)sum->count * sizeof(Term);
  qsort(sum->terms, (size_t)sum->count, sizeof(Term), compare_terms);
  struct Poly *poly = table_find(&algebra->polys, sum->terms, bytes);
  if (poly) return poly;
  poly = arena_alloc(algebra->arena, sizeof *poly + bytes);
  poly->count = sum->count;
  memcpy(poly->terms, sum->terms, bytes);
  FOR_EACH_TERM(term, poly)
    for (int i = 0; i < term_degree(term); i++) {
      if (term->factors[i]->depth > poly->depth) poly->depth = term->factors[i]->depth;
      poly->from_data |= term->factors[i]->from_data;
    }
  table_put(algebra->arena, &algebra->polys, sum->terms, bytes, poly);
  return poly;
}

Poly *poly_term(Algebra *algebra, Term term) {
  Sum sum = {.terms = {term}, .count = term.coefficient != 0};
  return sum_finish(algebra, &sum);
}

Poly *poly_constant(Algebra *algebra, int64_t value) { return poly_term(algebra, (Term){value}); }
Poly *poly_symbol(Algebra *algebra, Symbol *symbol) { return poly_term(algebra, (Term){1, {symbol}}); }

Poly *poly_add(Algebra *algebra, Poly *a, Poly *b) {
  if (!a || !b) return NULL;
  Sum sum = {0};
  FOR_EACH_TERM(term, a) sum_add(&sum, *term);
  FOR_EACH_TERM(term, b) sum_add(&sum, *term);
  return sum_finish(algebra, &sum);
}

static bool multiply_terms(const Term *a, const Term *b, Term *product) {
  int from_a = 0, from_b = 0, in_a = term_degree(a), in_b = term_degree(b);
  if (in_a + in_b > MAX_DEGREE) return false;
  for (int i = 0; i < in_a + in_b; i++) {
    bool take_a = from_b == in_b || (from_a < in_a && a->factors[from_a]->id < b->factors[from_b]->id);
    product->factors[i] = take_a ? a->factors[from_a++] : b->factors[from_b++];
  }
  return !__builtin_mul_overflow(a->coefficient, b->coefficient, &product->coefficient);
}

Poly *poly_mul(Algebra *algebra, Poly *a, Poly *b) {
  if (!a || !b) return NULL;
  Sum sum = {0};
  FOR_EACH_TERM(left, a)
    FOR_EACH_TERM(right, b) {
      Term product = {0};
      if (!multiply_terms(left, right, &product)) return NULL;
      sum_add(&sum, product);
    }
  return sum_finish(algebra, &sum);
}

Poly *poly_scale(Algebra *algebra, Poly *a, int64_t factor) {
  return poly_mul(algebra, a, poly_constant(algebra, factor));
}
Poly *poly_sub(Algebra *algebra, Poly *a, Poly *b) {
  return poly_add(algebra, a, poly_scale(algebra, b, -1));
}
Poly *poly_plus(Algebra *algebra, Poly *a, int64_t addend) {
  return poly_add(algebra, a, poly_constant(algebra, addend));
}

static bool remove_factor(Term *term, const Symbol *symbol) {
  for (int i = 0; i < MAX_DEGREE; i++) {
    if (term->factors[i] != symbol) continue;
    for (; i + 1 < MAX_DEGREE; i++) term->factors[i] = term->factors[i + 1];
    term->factors[MAX_DEGREE - 1] = NULL;
    return true;
  }
  return false;
}

Poly *poly_substitute(Algebra *algebra, Poly *poly, const Symbol *symbol, Poly *value) {
  if (!poly) return NULL;
  Poly *result = poly_constant(algebra, 0);
  FOR_EACH_TERM(term, poly) {
    Term rest = *term;
    Poly *power = poly_constant(algebra, 1);
    while (remove_factor(&rest, symbol)) power = poly_mul(algebra, power, value);
    result = poly_add(algebra, result, poly_mul(algebra, power, poly_term(algebra, rest)));
  }
  return result;
}

Poly *poly_coefficient(Algebra *algebra, Poly *poly, const Symbol *symbol) {
  Sum sum = {0};
  FOR_EACH_TERM(term, poly) {
    Term rest = *term;
    if (!remove_factor(&rest, symbol)) continue;
    sum_add(&sum, rest);
    sum.failed |= remove_factor(&rest, symbol);
  }
  return sum_finish(algebra, &sum);
}

static Poly *divide_some_term(Algebra *algebra, Poly *poly, const Term *divisor) {
  FOR_EACH_TERM(term, poly) {
    Term rest = *term;
    bool divides = rest.coefficient % divisor->coefficient == 0;
    for (int i = 0; i < term_degree(divisor) && divides; i++)
      divides = remove_factor(&rest, divisor->factors[i]);
    rest.coefficient /= divisor->coefficient;
    if (divides) return poly_term(algebra, rest);
  }
  return NULL;
}

Poly *poly_divide(Algebra *algebra, Poly *poly, Poly *divisor, Poly **remainder) {
  Poly *quotient = poly_constant(algebra, 0);
  for (Poly *step; poly && (step = divide_some_term(algebra, poly, &divisor->terms[0]));) {
    quotient = poly_add(algebra, quotient, step);
    poly = poly_sub(algebra, poly, poly_mul(algebra, step, divisor));
  }
  *remainder = poly;
  return poly ? quotient : NULL;
}

int64_t poly_constant_term(Poly *poly) {
  return poly->count > 0 && !poly->terms[poly->count - 1].factors[0]
             ? poly->terms[poly->count - 1].coefficient
             : 0;
}

bool poly_is_constant(Poly *poly, int64_t *value) {
  if (!poly || (poly->count > 0 && poly->terms[0].factors[0])) return false;
  *value = poly_constant_term(poly);
  return true;
}

bool poly_equals(Poly *poly, int64_t value) {
  int64_t constant;
  return poly_is_constant(poly, &constant) && constant == value;
}

Symbol *poly_as_symbol(Poly *poly) {
  bool is_bare = poly && poly->count == 1 && poly->terms[0].coefficient == 1 && !poly->terms[0].factors[1];
  return is_bare ? poly->terms[0].factors[0] : NULL;
}

bool poly_is_affine(Poly *poly) {
  if (!poly) return false;
  FOR_EACH_TERM(term, poly)
    for (int i = 0; term->factors[1] && i < term_degree(term); i++)
      if (term->factors[i]->depth > 0) return false;
  return true;
}

Symbols poly_symbols(Arena *arena, Poly *poly) {
  Symbols symbols = {0};
  if (!poly) return symbols;
  FOR_EACH_TERM(term, poly)
    for (int i = 0; i < term_degree(term); i++) PUSH_UNIQUE(arena, symbols, term->factors[i]);
  return symbols;
}

bool poly_is_moderate(Poly *poly) {
  FOR_EACH_TERM(term, poly) {
    int64_t limit = term->factors[0] ? 256 : (int64_t)1 << 48;
    if (term->coefficient > limit || term->coefficient < -limit) return false;
  }
  return !poly->from_data;
}
