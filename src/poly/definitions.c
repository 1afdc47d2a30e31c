/* What is known of each kind of varying symbol. */
#include "poly/model.h"

#include <isl/val.h>

typedef struct {
  Model *model;
  Algebra *algebra;
  Instance instance;
  Mode mode;
  Poly *self;
} Definer;

/* low <= value <= high; either limit may be NULL. */
static isl_set *between(const Definer *definer, Poly *low, Poly *value, Poly *high) {
  isl_set *set = model_universe(definer->model);
  Poly *pairs[][2] = {{low, value}, {value, high}};
  for (int i = 0; i < 2; i++)
    if (poly_is_affine(pairs[i][0]) && poly_is_affine(pairs[i][1]))
      set =
          isl_set_intersect(set, isl_aff_le_set(model_value(definer->model, pairs[i][0], definer->instance),
                                                model_value(definer->model, pairs[i][1], definer->instance)));
  return set;
}

/* While `dividend` lies from low to high, the symbol lies from least to most. */
static isl_set *add_case(const Definer *definer, isl_set *cases, Poly *dividend, Poly *const limits[4]) {
  isl_set *next = isl_set_intersect(between(definer, limits[0], dividend, limits[1]),
                                    between(definer, limits[2], definer->self, limits[3]));
  return cases ? isl_set_union(cases, next) : next;
}

static isl_set *by_constant(const Definer *definer, const Symbol *symbol, int64_t divisor) {
  Algebra *algebra = definer->algebra;
  Poly *a = symbol->a, *zero = poly_constant(algebra, 0),
       *multiple = poly_scale(algebra, definer->self, divisor);
  Poly *below = poly_plus(algebra, multiple, 1 - divisor), *above = poly_plus(algebra, multiple, divisor - 1);
  if (symbol->kind == SYMBOL_FLOOR) return between(definer, multiple, a, above);
  return isl_set_union(
      isl_set_intersect(between(definer, zero, a, NULL), between(definer, multiple, a, above)),
      isl_set_intersect(between(definer, NULL, a, poly_constant(algebra, -1)),
                        between(definer, below, a, multiple)));
}

/* Exact for a dividend from 0 to twice the divisor, as periodic neighbours have; else only bounded. */
static isl_set *by_parameter(const Definer *definer, const Symbol *symbol) {
  Algebra *algebra = definer->algebra;
  Poly *a = symbol->a, *b = symbol->b, *zero = poly_constant(algebra, 0), *one = poly_constant(algebra, 1);
  Poly *last = poly_plus(algebra, b, -1), *twice = poly_scale(algebra, b, 2), *rest = poly_sub(algebra, a, b);
  bool is_quotient = symbol->kind == SYMBOL_QUOTIENT;
  isl_set *cases =
      add_case(definer, NULL, a, (Poly *[]){zero, last, is_quotient ? zero : a, is_quotient ? zero : a});
  cases = add_case(
      definer, cases, a,
      (Poly *[]){b, poly_plus(algebra, twice, -1), is_quotient ? one : rest, is_quotient ? one : rest});
  if (definer->mode == MUST) return cases;
  cases =
      add_case(definer, cases, a, (Poly *[]){twice, NULL, is_quotient ? one : zero, is_quotient ? a : last});
  return add_case(
      definer, cases, a,
      (Poly *[]){NULL, poly_constant(algebra, -1), is_quotient ? a : poly_scale(algebra, last, -1), zero});
}

static isl_set *in_type(isl_aff *value, const Type *type) {
  isl_ctx *isl = isl_aff_get_ctx(value);
  isl_val *span = isl_val_2exp(isl_val_int_from_si(isl, 8 * type->size - !type->is_unsigned));
  isl_aff *zero = isl_aff_zero_on_domain(isl_aff_get_domain_local_space(value));
  isl_aff *low = isl_aff_add_constant_val(
      isl_aff_copy(zero), type->is_unsigned ? isl_val_zero(isl) : isl_val_neg(isl_val_copy(span)));
  isl_set *above = isl_aff_le_set(low, isl_aff_copy(value));
  return isl_set_intersect(above, isl_aff_lt_set(value, isl_aff_add_constant_val(zero, span)));
}

static isl_set *wrap_definition(const Definer *definer, const Symbol *symbol) {
  isl_set *any = in_type(model_value(definer->model, definer->self, definer->instance), symbol->type);
  if (!poly_is_affine(symbol->a)) return definer->mode == MAY ? any : isl_set_free(any);
  isl_set *exact = between(definer, symbol->a, definer->self, symbol->a);
  if (definer->mode == MUST) return isl_set_intersect(any, exact);
  isl_set *fits = in_type(model_value(definer->model, symbol->a, definer->instance), symbol->type);
  return isl_set_intersect(any, isl_set_union(exact, isl_set_complement(fits)));
}

static isl_set *select_arm(const Definer *definer, Cond *cond, Poly *value) {
  isl_set *set =
      model_cond(definer->model, poly_is_affine(value) || definer->mode == MAY ? cond : &cond_false,
                 definer->instance, definer->mode);
  return isl_set_intersect(set, between(definer, value, definer->self, value));
}

Symbol *run_time_bound(Checker *checker, Symbol *symbol, SymbolKind kind) {
  Symbol *bound = symbol_intern(checker->algebra, (Symbol){kind, .root = symbol});
  bound->source = symbol->source;
  return bound;
}

static isl_set *within_run_time_bounds(const Definer *definer, Symbol *symbol) {
  Checker *checker = definer->model->checker;
  Symbol *lowest = run_time_bound(checker, symbol, SYMBOL_LOWEST);
  if (!CONTAINS(definer->model->parameters, lowest)) return model_universe(definer->model);
  return between(definer, poly_symbol(definer->algebra, lowest), definer->self,
                 poly_symbol(definer->algebra, run_time_bound(checker, symbol, SYMBOL_HIGHEST)));
}

static isl_set *division_definition(const Definer *definer, Symbol *symbol) {
  Algebra *algebra = definer->algebra;
  int64_t divisor;
  isl_set *set;
  if (poly_is_affine(symbol->a))
    set = poly_is_constant(symbol->b, &divisor) ? by_constant(definer, symbol, divisor)
                                                : by_parameter(definer, symbol);
  else if (definer->mode == MUST)
    return NULL;
  else if (symbol->kind == SYMBOL_REMAINDER)
    set = between(definer, poly_sub(algebra, poly_constant(algebra, 1), symbol->b), definer->self,
                  poly_plus(algebra, symbol->b, -1));
  else
    set = model_universe(definer->model);
  return isl_set_intersect(set, within_run_time_bounds(definer, symbol));
}

/* Exact for the first two iterations; after them only bounded. */
static isl_set *distance_definition(const Definer *definer, const Symbol *symbol) {
  Algebra *algebra = definer->algebra;
  Poly *counter = poly_symbol(algebra, symbol->loop->counter), *zero = poly_constant(algebra, 0),
       *one = poly_constant(algebra, 1);
  bool is_exact = definer->mode == MUST;
  isl_set *later = add_case(definer, NULL, counter,
                            (Poly *[]){one, is_exact ? one : NULL, symbol->b, is_exact ? symbol->b : NULL});
  return add_case(definer, isl_set_intersect(later, between(definer, one, symbol->b, NULL)), counter,
                  (Poly *[]){zero, zero, zero, zero});
}

isl_set *symbol_definition(Model *model, Symbol *symbol, Instance instance, Mode mode) {
  Algebra *algebra = model->checker->algebra;
  Definer definer = {model, algebra, instance, mode, poly_symbol(algebra, symbol)};
  Poly *zero = poly_constant(algebra, 0);
  switch (symbol->kind) {
  case SYMBOL_COUNTER: return between(&definer, zero, definer.self, NULL);
  case SYMBOL_UNKNOWN:
    return mode == MUST && symbol->from_data ? NULL : between(&definer, symbol->a, definer.self, symbol->b);
  case SYMBOL_LOAD:
    if (mode == MUST) return NULL;
    return isl_set_intersect(between(&definer, symbol->type->is_unsigned ? zero : NULL, definer.self, NULL),
                             within_run_time_bounds(&definer, symbol));
  case SYMBOL_SELECT:
    return isl_set_union(select_arm(&definer, symbol->cond, symbol->a),
                         select_arm(&definer, cond_not(algebra, symbol->cond), symbol->b));
  case SYMBOL_WRAP: return wrap_definition(&definer, symbol);
  case SYMBOL_PRODUCT: return distance_definition(&definer, symbol);
  default: return division_definition(&definer, symbol);
  }
}

/* The value that this quotient and remainder pin down between them: c for c / n and c % n, and the middle
 * terms when a flat counter is decoded into three. */
static Poly *determined_by(Algebra *algebra, const Symbol *quotient, const Symbol *remainder) {
  const Symbol *inner_quotient = poly_as_symbol(remainder->a), *inner_remainder = poly_as_symbol(quotient->a);
  Poly *rest = NULL;
  if (quotient->a == remainder->a && quotient->b == remainder->b) return quotient->a;
  if (inner_quotient && inner_quotient->kind == SYMBOL_QUOTIENT && inner_quotient->a == quotient->a &&
      quotient->b == poly_mul(algebra, inner_quotient->b, remainder->b))
    return remainder->a;
  if (!inner_remainder || inner_remainder->kind != SYMBOL_REMAINDER || inner_remainder->a != remainder->a ||
      quotient->b != remainder->b)
    return NULL;
  poly_divide(algebra, inner_remainder->b, remainder->b, &rest);
  return poly_equals(rest, 0) ? quotient->a : NULL;
}

static isl_set *differs(Model *model, Poly *poly) {
  return isl_aff_ne_set(model_value(model, poly, FIRST), model_value(model, poly, SECOND));
}

isl_set *division_facts(Model *model, isl_set *pairs) {
  Algebra *algebra = model->checker->algebra;
  FOR_EACH(quotient, model->variables)
    FOR_EACH(remainder, model->variables) {
      Poly *whole = quotient->kind == SYMBOL_QUOTIENT && remainder->kind == SYMBOL_REMAINDER
                        ? determined_by(algebra, quotient, remainder)
                        : NULL;
      if (!poly_is_affine(whole)) continue;
      isl_set *fact = isl_set_union(differs(model, poly_symbol(algebra, quotient)),
                                    differs(model, poly_symbol(algebra, remainder)));
      pairs = set_restrict(pairs, isl_set_union(fact, isl_set_complement(differs(model, whole))), MAY);
    }
  return pairs;
}

static isl_set *is_ahead(Model *model, const Symbol *distance, Instance ahead, Instance behind) {
  Algebra *algebra = model->checker->algebra;
  Poly *self = poly_symbol(algebra, distance->loop->distance);
  return isl_set_intersect(isl_aff_gt_set(model_symbol(model, distance->loop->counter, ahead),
                                          model_symbol(model, distance->loop->counter, behind)),
                           isl_aff_ge_set(model_value(model, self, ahead),
                                          model_value(model, poly_add(algebra, self, distance->b), behind)));
}

static isl_set *agrees(Model *model, Symbol *symbol) {
  return isl_aff_eq_set(model_symbol(model, symbol, FIRST), model_symbol(model, symbol, SECOND));
}

isl_set *stride_facts(Model *model, isl_set *pairs, const Access *first, const Access *second) {
  FOR_EACH(symbol, model->variables) {
    if (symbol->kind != SYMBOL_PRODUCT || !loop_encloses(symbol->loop, first->loop) ||
        !loop_encloses(symbol->loop, second->loop))
      continue;
    isl_set *level = isl_set_intersect(agrees(model, symbol->loop->counter), agrees(model, symbol));
    isl_set *apart =
        isl_set_union(is_ahead(model, symbol, FIRST, SECOND), is_ahead(model, symbol, SECOND, FIRST));
    pairs = set_restrict(pairs, isl_set_union(level, apart), MAY);
  }
  return pairs;
}
