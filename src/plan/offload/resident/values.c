#include "plan/offload/resident/values.h"

#include "plan/trees.h"

enum { LARGEST_EXPRESSION = 200 };

static bool is_constant(const Node *node, int64_t value) {
  return node->kind == NODE_INTEGER && node->value == value;
}

static Node *sum(Arena *arena, Node *a, Node *b) {
  if (a->kind == NODE_INTEGER && b->kind == NODE_INTEGER)
    return index_constant(arena, (int64_t)((uint64_t)a->value + (uint64_t)b->value));
  return is_constant(a, 0) ? b : is_constant(b, 0) ? a : index_operation(arena, OP_ADD, a, b);
}

static Node *product(Arena *arena, Node *a, Node *b) {
  if (a->kind == NODE_INTEGER && b->kind == NODE_INTEGER)
    return index_constant(arena, (int64_t)((uint64_t)a->value * (uint64_t)b->value));
  if (is_constant(a, 0) || is_constant(b, 1)) return a;
  return is_constant(b, 0) || is_constant(a, 1) ? b : index_operation(arena, OP_MUL, a, b);
}

static Affine invariant(Node *node) { return (Affine){node_count(node) <= LARGEST_EXPRESSION ? node : NULL}; }

Affine affine_constant(Arena *arena, int64_t value) { return (Affine){index_constant(arena, value)}; }

bool affine_is_invariant(Affine value) { return value.base && value.rank == 0; }

static void add_term(Arena *arena, Affine *value, const Counter *counter, Node *step) {
  int at = 0;
  while (at < value->rank && value->counters[at] != counter) at++;
  if (at == MOST_TERMS) {
    value->base = NULL;
    return;
  }
  value->counters[at] = counter;
  value->steps[at] = at < value->rank ? sum(arena, value->steps[at], step) : step;
  value->rank += at == value->rank;
}

Affine affine_add(Arena *arena, Affine a, Affine b) {
  a.base = a.base && b.base ? invariant(sum(arena, a.base, b.base)).base : NULL;
  for (int i = 0; i < b.rank && a.base; i++) add_term(arena, &a, b.counters[i], b.steps[i]);
  return a;
}

Affine affine_multiply(Arena *arena, Affine a, Affine b) {
  if (!a.base || !b.base || (a.rank > 0 && b.rank > 0)) return (Affine){0};
  if (b.rank > 0) return affine_multiply(arena, b, a);
  Affine result = invariant(product(arena, a.base, b.base));
  for (int i = 0; i < a.rank; i++)
    add_term(arena, &result, a.counters[i], product(arena, a.steps[i], b.base));
  return result;
}

Affine affine_with_term(Arena *arena, Affine start, const Counter *counter, Affine step) {
  if (!affine_is_invariant(step)) start.base = NULL;
  if (start.base) add_term(arena, &start, counter, step.base);
  return start;
}

static Node *through_type(Arena *arena, Node *value, const Type *type) {
  static const char *const signed_names[] = {[1] = "signed char", [2] = "short", [4] = "int"};
  if (type->kind == TYPE_BOOL) return cast_to(arena, &type_index, node_not(arena, node_not(arena, value)));
  Type *plain = type->is_unsigned
                    ? type_unsigned(type->size)
                    : NEW(arena, Type, TYPE_INTEGER, signed_names[type->size], type->size, type->size);
  return cast_to(arena, &type_index, cast_to(arena, plain, value));
}

static bool is_word(const Type *type) {
  return type->kind == TYPE_POINTER || type_is_array(type) || (type_is_integer(type) && type->size == 8);
}

Affine affine_convert(Arena *arena, Affine value, const Type *from, const Type *to) {
  if (is_word(to) || (type_is_integer(from) && type_is_integer(to) && to->size < 8 && type_holds(to, from)))
    return value;
  if (!type_is_integer(to) || to->size > 8 || !affine_is_invariant(value)) return (Affine){0};
  bool fits = value.base->kind == NODE_INTEGER && value.base->value >= type_minimum(to) &&
              value.base->value <= type_maximum(to);
  return fits ? value : invariant(through_type(arena, value.base, to));
}

static Affine difference(Arena *arena, Affine a, Affine b) {
  return affine_add(arena, a, affine_multiply(arena, b, affine_constant(arena, -1)));
}

/* A divisor may be zero where the program does not divide. */
static Node *apply_to_invariants(Arena *arena, Operator op, Node *a, Node *b, const Type *type) {
  bool divides = op == OP_DIV || op == OP_MOD;
  bool is_unsigned = type->is_unsigned && type->size == 8 && op != OP_SHL && op != OP_AND && op != OP_OR;
  if (divides && !is_unsigned)
    return CALL(arena, op == OP_DIV ? INTRINSIC_QUOTIENT : INTRINSIC_REMAINDER, a, b);
  if (divides) b = sum(arena, b, cast_to(arena, &type_index, node_not(arena, b)));
  if (is_unsigned) a = cast_to(arena, type_unsigned(8), a);
  return cast_to(arena, &type_index, node_binary(arena, op, is_unsigned ? a->type : &type_index, a, b));
}

/* Signed arithmetic does not overflow unless -fwrapv says so, and that of 64 bits wraps as addresses do. */
Affine affine_apply(Arena *arena, Operator op, Affine a, Affine b, const Type *type) {
  Affine result = {0};
  if (!a.base || !b.base || !(is_word(type) || (type_is_integer(type) && type->size < 8))) return result;
  if (op == OP_ADD) result = affine_add(arena, a, b);
  if (op == OP_SUB) result = difference(arena, a, b);
  if (op == OP_MUL) result = affine_multiply(arena, a, b);
  if (op > OP_MUL && a.rank + b.rank == 0)
    result = invariant(apply_to_invariants(arena, op, a.base, b.base, type));
  result.object = NULL;
  result.is_private = false;
  bool is_exact = operator_compares(op) || (result.rank > 0 && type->size == 4 && !type->is_unsigned);
  return is_exact ? result : affine_convert(arena, result, &type_index, type);
}

Node *affine_trips(Arena *arena, Operator op, Affine left, Affine right, const Type *type,
                   const Counter *counter) {
  if (op == OP_GT || op == OP_GE)
    return affine_trips(arena, operator_mirrored(op), right, left, type, counter);
  Affine gap = difference(arena, right, left);
  if (!gap.base || gap.rank != 1 || gap.counters[0] != counter || gap.steps[0]->kind != NODE_INTEGER)
    return NULL;
  int64_t step = -gap.steps[0]->value;
  if (op == OP_NE && step != 0 && (is_word(type) || !type->is_unsigned))
    return CALL(arena, INTRINSIC_QUOTIENT, gap.base, index_constant(arena, step));
  if (op == OP_NE && step == -1 && is_constant(right.base, 0)) return left.base;
  if ((op != OP_LT && op != OP_LE) || step <= 0) return NULL;
  Node *bound = sum(arena, gap.base, index_constant(arena, -(op == OP_LT)));
  Node *trips = CALL(arena, INTRINSIC_TRIPS, bound, index_constant(arena, step));
  if (!type->is_unsigned || type->size < 8) return trips;
  Node *is_huge = compare(arena, OP_LT, right.base, index_constant(arena, 0));
  return NODE(arena, NODE_CONDITIONAL, &type_index, is_huge, index_constant(arena, -1), trips);
}
