/* In subscripts and loop tests, unsigned and narrowed values are taken not to wrap, and a guard checks it. */
#include "analysis/interpret/interpreter.h"

/* Whether its value, as opposed to a choice between values, comes from something with no known limits. */
static bool is_open_ended(Poly *poly) {
  if (poly)
    FOR_EACH_TERM(term, poly)
      for (int i = 0; i < term_degree(term); i++) {
        const Symbol *symbol = term->factors[i];
        if (symbol->depth == 0 || symbol->kind == SYMBOL_REMAINDER) continue;
        if (symbol->kind == SYMBOL_UNKNOWN ? !(symbol->a && symbol->b)
                                           : is_open_ended(symbol->a) || is_open_ended(symbol->b))
          return true;
      }
  return false;
}

Poly *without_wraps(Interpreter *in, Poly *poly, Wraps *wraps) {
  FOR_EACH_OF(symbol, poly_symbols(in->arena, poly)) {
    if (symbol->kind != SYMBOL_WRAP || is_open_ended(symbol->a)) continue;
    Poly *exact = without_wraps(in, symbol->a, wraps);
    PUSH(in->arena, *wraps, (Wrap){symbol, exact});
    poly = poly_substitute(in->algebra, poly, symbol, exact);
  }
  return poly;
}

void assume(Interpreter *in, Cond *when, Cond *holds, Location at, const char *what) {
  if (in->trial || holds == &cond_true) return;
  if (ANY(earlier, in->nest->assumptions, earlier.holds == holds && cond_extends(when, earlier.when))) return;
  PUSH(in->arena, in->nest->assumptions, (Assumption){when, holds, in->loop, at, what});
}

Array *values_array(Interpreter *in, Cond *when, Poly *value, Node *node) {
  Array *array = NEW(in->arena, Array, .kind = ARRAY_VALUES, .name = "a computed index", .element_size = 1);
  Access *access = access_new(in, array, node, when);
  PUSH(in->arena, access->offsets, (Offset){0, 1, value});
  PUSH(in->arena, array->accesses, access);
  PUSH(in->arena, in->nest->arrays, array);
  return array;
}

void assume_fits(Interpreter *in, Cond *when, Poly *value, Type *type, Location at) {
  Algebra *algebra = in->algebra;
  if (in->trial) return;
  if (!value) {
    give_up(in, at, "an index is too complex to check for wrap-around");
  } else if (poly_is_affine(value) && !value->from_data && (type->size < 8 || poly_is_moderate(value))) {
    Cond *above = type->size < 8 || type->is_unsigned
                      ? cond_at_most(algebra, poly_constant(algebra, type_minimum(type)), value)
                      : &cond_true;
    Cond *below = type->size < 8 ? cond_at_most(algebra, value, poly_constant(algebra, type_maximum(type)))
                                 : &cond_true;
    if (above && below)
      assume(in, when, cond_and(algebra, above, below), at,
             format(in->arena, "an index fits '%s'", type->name));
    FOR_EACH_OF(symbol, poly_symbols(in->arena, type->size == 8 ? poly_linearised(algebra, value) : NULL))
      if (symbol->depth == 0) PUSH_UNIQUE(in->arena, in->nest->guards.sized, symbol);
  } else {
    Node *place = node_literal(in->arena, type, "an index");
    place->at = at;
    values_array(in, when, value, place)->fits = type;
  }
}
