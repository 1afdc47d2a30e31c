/* C's integer arithmetic on polynomials. Signed arithmetic is exact, since overflow is undefined; any other
 * result is a WRAP symbol around the exact one. */
#include "analysis/interpret/interpreter.h"

Poly *unknown_between(Interpreter *in, Poly *low, Poly *high, Cond *premise) {
  int depth = current_depth(in) > 0 ? current_depth(in) : 1;
  return poly_symbol(in->algebra,
                     symbol_new(in->algebra, (Symbol){SYMBOL_UNKNOWN, .depth = depth, .a = low, .b = high,
                                                      .premise = premise, .from_data = true}));
}

/* The limits of int are no bound that a guard could use. */
Poly *unknown_number(Interpreter *in, const Type *type) {
  bool is_narrow = type->size < 4;
  return unknown_between(
      in, is_narrow || type->is_unsigned ? poly_constant(in->algebra, type_minimum(type)) : NULL,
      is_narrow ? poly_constant(in->algebra, type_maximum(type)) : NULL, NULL);
}

Cond *unknown_condition(Interpreter *in) {
  return cond_leaf(in->algebra, COND_NONNEGATIVE, unknown_between(in, NULL, NULL, NULL));
}

static Cond *affine_leaf(Cond *leaf, void *in) {
  return poly_is_affine(leaf->poly) ? leaf : unknown_condition(in);
}

Cond *affine_condition(Interpreter *in, Cond *cond) {
  return cond && cond->size <= 4 * MAX_MODEL_SIZE ? cond_map(in->algebra, cond, affine_leaf, in)
                                                  : unknown_condition(in);
}

Poly *invariant_result(Interpreter *in, Node *node, Polys operands) {
  if (node->type->kind != TYPE_FLOATING && !(type_is_integer(node->type) && node->type->size <= 8))
    return NULL;
  const Function *callee = node->kind == NODE_CALL ? KID(node, 0)->function : NULL;
  Text key = {.arena = in->arena};
  text_add(&key, "%d %d %s %s %lld", node->kind, node->op, node->type->name,
           callee                       ? callee->name
           : node->kind == NODE_LITERAL ? node->text
                                        : "",
           (long long)node->value);
  FOR_EACH(operand, operands) {
    const Type *type = KID(node, operand_index + (callee != NULL))->type;
    if (!operand || operand->depth > 0 || !type->name) return NULL;
    text_add(&key, " %p %s", (const void *)operand, type->name);
  }
  Symbol *symbol = table_find_name(&in->values, key.data);
  if (!symbol) {
    symbol = symbol_new(in->algebra, (Symbol){SYMBOL_VALUE, .type = node->type,
                                              .node = node_detach(in->arena, node), .operands = operands});
    table_put_name(in->arena, &in->values, key.data, symbol);
  }
  return poly_symbol(in->algebra, symbol);
}

Poly *modular(Interpreter *in, Poly *poly, int64_t size) {
  FOR_EACH_OF(symbol, poly_symbols(in->arena, poly))
    if (symbol->kind == SYMBOL_WRAP && symbol->type->size >= size)
      poly = poly_substitute(in->algebra, poly, symbol, modular(in, symbol->a, size));
  return poly;
}

static bool is_within(Poly *poly, const Type *type) {
  int64_t value;
  if (!poly_is_constant(poly, &value)) {
    const Symbol *symbol = poly_as_symbol(poly);
    if (symbol && symbol->kind == SYMBOL_SELECT)
      return is_within(symbol->a, type) && is_within(symbol->b, type);
    return symbol && symbol->type != &type_index && type_holds(type, symbol->type);
  }
  return value >= type_minimum(type) && value <= type_maximum(type);
}

Poly *wrap_into(Interpreter *in, Poly *exact, Type *type) {
  if (!exact || type->size > 8) return NULL;
  if (is_within(exact, type)) return exact;
  exact = modular(in, exact, type->size);
  if (!exact || is_within(exact, type)) return exact;
  return poly_symbol(in->algebra,
                     symbol_intern(in->algebra, (Symbol){SYMBOL_WRAP, .a = exact, .type = type}));
}

Poly *convert_number(Interpreter *in, Poly *number, const Type *from, Type *to) {
  if (!number || to->size > 8) return NULL;
  if (type_holds(to, from)) return number;
  if (to->kind != TYPE_BOOL) return wrap_into(in, number, to);
  return poly_select(in->algebra, compare_numbers(in, OP_NE, number, poly_constant(in->algebra, 0)),
                     poly_constant(in->algebra, 1), poly_constant(in->algebra, 0));
}

static Poly *division_symbol(Interpreter *in, SymbolKind kind, Poly *a, Poly *b) {
  Symbol *symbol = symbol_intern(in->algebra, (Symbol){kind, .a = a, .b = b});
  if (symbol->kind != kind || symbol->depth == 0 || poly_is_constant(b, &(int64_t){0}))
    return poly_symbol(in->algebra, symbol);
  symbol->premise = cond_at_most(in->algebra, poly_constant(in->algebra, 1), b);
  if (kind == SYMBOL_QUOTIENT && !in->trial) {
    if (!symbol->source || symbol->run != in->run)
      symbol->source = values_array(in, in->state.path, a, NULL);
    else if (!cond_extends(in->state.path, symbol->source->accesses.items[0]->when))
      PUSH(in->arena, symbol->source->accesses, values_array(in, in->state.path, a, NULL)->accesses.items[0]);
    symbol->run = in->run;
  }
  return poly_symbol(in->algebra, symbol);
}

static Poly *divide(Interpreter *in, Operator op, Poly *a, Poly *b) {
  int64_t dividend, divisor;
  if (b->depth > 0) return NULL;
  const Symbol *distance = poly_as_symbol(a);
  if (distance && distance->kind == SYMBOL_PRODUCT && distance->b == b)
    return op == OP_DIV ? poly_symbol(in->algebra, distance->loop->counter) : poly_constant(in->algebra, 0);
  if (!poly_is_constant(b, &divisor))
    return division_symbol(in, op == OP_DIV ? SYMBOL_QUOTIENT : SYMBOL_REMAINDER, a, b);
  if (divisor <= 0) return NULL;
  Poly *quotient = poly_is_constant(a, &dividend) ? poly_constant(in->algebra, dividend / divisor)
                   : divisor == 1                 ? a
                                                  : division_symbol(in, SYMBOL_QUOTIENT, a, b);
  if (op == OP_MOD && a->depth == 0 && quotient->count > 0 && quotient->terms[0].factors[0] && divisor > 1)
    return division_symbol(in, SYMBOL_REMAINDER, a, b);
  return op == OP_DIV ? quotient : poly_sub(in->algebra, a, poly_scale(in->algebra, quotient, divisor));
}

/* c - c / n * n is c % n. */
static Poly *subtract(Interpreter *in, Poly *a, Poly *b) {
  FOR_EACH_OF(symbol, poly_symbols(in->arena, poly_is_affine(b) ? NULL : b))
    if (symbol->kind == SYMBOL_QUOTIENT && symbol->depth > 0 &&
        b == poly_mul(in->algebra, poly_symbol(in->algebra, symbol), symbol->b))
      b = poly_sub(in->algebra, symbol->a, division_symbol(in, SYMBOL_REMAINDER, symbol->a, symbol->b));
  return poly_sub(in->algebra, a, b);
}

static bool is_power_of_two(int64_t value) { return value > 0 && (value & (value - 1)) == 0; }

static Poly *mask(Interpreter *in, Poly *a, Poly *b) {
  Algebra *algebra = in->algebra;
  int64_t bits;
  if (a->depth == 0 && b->depth == 0) return NULL;
  if (b->depth > 0) return a->depth == 0 ? mask(in, b, a) : NULL;
  Poly *zero = poly_constant(algebra, 0);
  if (!poly_is_constant(b, &bits)) return unknown_between(in, zero, b, cond_at_most(algebra, zero, b));
  if (bits < INT32_MAX && is_power_of_two(bits + 1) && !a->from_data)
    return poly_sub(algebra, a, poly_scale(algebra, poly_floor(algebra, a, bits + 1), bits + 1));
  if (is_power_of_two(-bits)) return poly_scale(algebra, poly_floor(algebra, a, -bits), -bits);
  return bits >= 0 ? unknown_between(in, zero, b, NULL) : NULL;
}

static Poly *with_parity_flipped(Algebra *algebra, Poly *a) {
  return poly_sub(algebra, poly_plus(algebra, poly_scale(algebra, poly_floor(algebra, a, 2), 4), 1), a);
}

/* A seed or a hash, as opposed to a size, which loops are bounded by. */
static bool is_wide_datum(const Interpreter *in, const Symbol *symbol) {
  if (symbol->depth > 0 || symbol->type == &type_index || symbol->type->size < 8) return false;
  for (const Loop *loop = in->loop; loop; loop = loop->parent)
    if (!loop->most || poly_depends_on(loop->most, symbol)) return false;
  return true;
}

/* No guard should have to compute with such a value. */
static bool wraps_wide_datum(const Interpreter *in, Poly *poly) {
  const Symbol *wrap = poly_as_symbol(poly);
  return wrap && wrap->kind == SYMBOL_WRAP && wrap->depth > 0 && wrap->type->is_unsigned &&
         ANY(symbol, poly_symbols(in->arena, wrap->a), is_wide_datum(in, symbol));
}

static Poly *exact_result(Interpreter *in, Operator op, Poly *a, Poly *b) {
  int64_t shift;
  bool is_small = poly_is_constant(b, &shift) && shift >= 0 && shift < 62;
  if ((op == OP_MOD || op == OP_BIT_AND) && poly_is_constant(b, &(int64_t){0}) && shift > 0 &&
      wraps_wide_datum(in, a))
    return unknown_between(in, poly_constant(in->algebra, 0), poly_plus(in->algebra, b, -(op == OP_MOD)),
                           NULL);
  switch (op) {
  case OP_ADD: return poly_add(in->algebra, a, b);
  case OP_SUB: return subtract(in, a, b);
  case OP_MUL: return poly_mul(in->algebra, a, b);
  case OP_DIV:
  case OP_MOD: return divide(in, op, a, b);
  case OP_SHL: return is_small ? poly_scale(in->algebra, a, (int64_t)1 << shift) : NULL;
  case OP_SHR: return is_small ? poly_floor(in->algebra, a, (int64_t)1 << shift) : NULL;
  case OP_BIT_AND: return mask(in, a, b);
  case OP_BIT_XOR:
    return poly_equals(b, 1) && a->depth > 0 && !a->from_data ? with_parity_flipped(in->algebra, a) : NULL;
  default: return NULL;
  }
}

Poly *integer_operation(Interpreter *in, Operator op, Type *type, Poly *a, Poly *b) {
  if (!a || !b || type->size > 8) return NULL;
  bool can_overflow = op == OP_ADD || op == OP_SUB || op == OP_MUL || op == OP_SHL;
  bool wraps = can_overflow &&
               (type->is_unsigned || in->nest->unit->signed_overflow_wraps || (op == OP_SHL && a->from_data));
  if (!wraps) return exact_result(in, op, a, b);
  Poly *exact =
      exact_result(in, op, modular(in, a, type->size), op == OP_SHL ? b : modular(in, b, type->size));
  return wrap_into(in, exact, type);
}

Cond *compare_numbers(Interpreter *in, Operator op, Poly *a, Poly *b) {
  if (op == OP_GT || op == OP_GE) return compare_numbers(in, operator_mirrored(op), b, a);
  CondKind kind = op == OP_EQ ? COND_ZERO : op == OP_NE ? COND_NONZERO : COND_NONNEGATIVE;
  Poly *difference = kind == COND_NONNEGATIVE ? poly_sub(in->algebra, b, a) : poly_sub(in->algebra, a, b);
  if (op == OP_LT) difference = poly_plus(in->algebra, difference, -1);
  return affine_condition(in, difference ? cond_leaf(in->algebra, kind, difference) : NULL);
}
