/* Loops whose counter moves by an amount that only the run knows, as in `for (jb = 0; jb < n; jb += width)`.
 * The distance covered, stride times iteration number, is not affine, so the test speaks of a symbol for it.
 */
#include "analysis/interpret/interpreter.h"

typedef struct {
  Interpreter *in;
  const Induction *counter;
  Poly *stride; /* positive, whichever way the counter moves */
  int direction;
  Symbol *distance;
} Strider;

static bool find_counter(Strider *strider, const Node *test, Inductions inductions) {
  if (test->kind != NODE_BINARY || test->op < OP_LT || test->op > OP_GE) return false;
  FOR_EACH(induction, inductions) {
    bool is_left = node_mentions(KID(test, 0), induction->var);
    if (!induction->is_stepped || !induction->delta || induction->delta->depth > 0 ||
        poly_is_constant(induction->delta, &(int64_t){0}) ||
        is_left == node_mentions(KID(test, 1), induction->var))
      continue;
    strider->counter = induction;
    strider->direction = is_left == (test->op <= OP_LE) ? 1 : -1;
    strider->stride = poly_scale(strider->in->algebra, induction->delta, strider->direction);
    return strider->stride != NULL;
  }
  return false;
}

static void move_counter(const Strider *strider, Poly *distance) {
  Interpreter *in = strider->in;
  Induction unit = *strider->counter;
  unit.delta = poly_constant(in->algebra, strider->direction);
  binding_to_change(in, unit.var)->value = induction_value(in, &unit, distance);
}

static Poly *at_distance(const Strider *strider, Poly *poly, Poly *distance) {
  return poly_substitute(strider->in->algebra, poly, strider->distance, distance);
}

/* Conversions are taken not to wrap at the first test, and at the one after each iteration. */
static void assume_no_wraps(const Strider *strider, Wraps wraps, Cond *test, Location at) {
  Interpreter *in = strider->in;
  Algebra *algebra = in->algebra;
  Poly *next = poly_add(algebra, poly_symbol(algebra, strider->distance), strider->stride);
  FOR_EACH(wrap, wraps) {
    assume_fits(in, in->state.path, at_distance(strider, wrap.exact, poly_constant(algebra, 0)),
                wrap.symbol->type, at);
    assume_fits(in, cond_and(algebra, in->state.path, test), at_distance(strider, wrap.exact, next),
                wrap.symbol->type, at);
    Value *value = &binding_to_change(in, strider->counter->var)->value;
    value->number = poly_substitute(algebra, value->number, wrap.symbol, wrap.exact);
  }
}

/* The greatest distance for which `poly` is not negative; NULL unless it falls with the distance alone. */
static Poly *reach_of(const Strider *strider, Poly *poly) {
  Algebra *algebra = strider->in->algebra;
  Poly *room = at_distance(strider, poly, poly_constant(algebra, 0));
  int64_t slope;
  if (!poly_is_affine(poly) || !room || room->depth >= strider->distance->depth ||
      !poly_is_constant(poly_coefficient(algebra, poly, strider->distance), &slope) || slope >= 0)
    return NULL;
  return poly_floor(algebra, room, -slope);
}

/* The number of the last iteration, or -1. */
static Poly *last_iteration(const Strider *strider, Poly *reach) {
  Interpreter *in = strider->in;
  return poly_select(in->algebra, cond_leaf(in->algebra, COND_NONNEGATIVE, reach),
                     integer_operation(in, OP_DIV, &type_index, reach, strider->stride),
                     poly_constant(in->algebra, -1));
}

/* A walk down a column strides by an array's pitch, which only the product shows to delinearisation.
 * Elsewhere the counter serves better as an affine value: it bounds inner loops, and is clamped and wrapped.
 */
static bool walks_a_column(const Strider *strider, Poly *reach) {
  const Loop *loop = strider->in->loop;
  if (!loop->parent || node_contains_kind(KID(loop->node, LOOP_BODY), NODE_LOOP)) return false;
  Symbols in_stride = poly_symbols(strider->in->arena, strider->stride),
          in_reach = poly_symbols(strider->in->arena, reach);
  return ANY(symbol, in_stride, CONTAINS(in_reach, symbol)) || reach->depth > 0 ||
         strider->counter->var->type->kind == TYPE_POINTER;
}

/* They follow from the test, but isl cannot multiply to see it. */
static Cond *limits_of(const Strider *strider, Poly *last) {
  Algebra *algebra = strider->in->algebra;
  Cond *limits = cond_at_most(algebra, poly_symbol(algebra, strider->in->loop->counter), last);
  Poly *farthest = last->depth == 0 ? poly_mul(algebra, last, strider->stride) : NULL;
  return farthest ? cond_and(algebra, limits,
                             cond_at_most(algebra, poly_symbol(algebra, strider->distance), farthest))
                  : limits;
}

bool read_strided_test(Interpreter *in, Node *test, Inductions inductions) {
  Algebra *algebra = in->algebra;
  Loop *loop = in->loop;
  Strider strider = {in};
  if (!find_counter(&strider, test, inductions) || node_has_effects(in->arena, test)) return false;
  Poly *product = poly_mul(algebra, strider.stride, poly_symbol(algebra, loop->counter));
  if (!product || poly_size(product) > MAX_MODEL_SIZE / 2) return false;
  strider.distance = loop->distance =
      symbol_new(algebra, (Symbol){SYMBOL_PRODUCT, .a = product, .b = strider.stride, .loop = loop});
  move_counter(&strider, poly_symbol(algebra, strider.distance));
  Cond *leaf = evaluate_truth(in, test);
  Wraps wraps = {0};
  Poly *room = leaf->kind == COND_NONNEGATIVE ? without_wraps(in, leaf->poly, &wraps) : NULL;
  Poly *reach = reach_of(&strider, room), *last = reach ? last_iteration(&strider, reach) : NULL;
  if (last) {
    assume(in, in->state.path, cond_at_most(algebra, poly_constant(algebra, 1), strider.stride), test->at,
           "a loop's stride leads towards its bound");
    loop->limits = limits_of(&strider, last);
    loop->test = cond_and(algebra, cond_leaf(algebra, COND_NONNEGATIVE, room), loop->limits);
    assume_no_wraps(&strider, wraps, loop->test, test->at);
    loop->last = last;
  }
  if (!last || walks_a_column(&strider, reach)) move_counter(&strider, product);
  return last != NULL;
}

/* The limits would make the condition for loading a stride depend on that stride. */
Cond *leaf_at_loop_start(Interpreter *in, Cond *leaf, const Loop *loop) {
  if (loop->limits && (leaf == loop->limits || leaf == loop->limits->left || leaf == loop->limits->right))
    return &cond_true;
  Poly *zero = poly_constant(in->algebra, 0), *poly = leaf->poly;
  if (loop->distance) poly = poly_substitute(in->algebra, poly, loop->distance, zero);
  poly = poly_substitute(in->algebra, poly, loop->counter, zero);
  return poly && poly->depth < loop->depth ? cond_leaf(in->algebra, leaf->kind, poly) : &cond_false;
}
