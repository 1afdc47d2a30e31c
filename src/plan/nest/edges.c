/* Clamps, periodic neighbours and tests for the boundary keep an innermost loop from vectorising, though they
 * matter only at its ends. The iterations in between get a copy of the body with those choices made. */
#include "plan/nest/choose.h"
#include "plan/nest/lowering.h"

typedef enum { IS_FALSE, IS_TRUE, IS_OPEN } Truth;

/* The interior is from the greatest of `starts` to before the least of `ends`. */
typedef struct {
  Algebra *algebra;
  const Loop *loop;
  Polys starts, ends;
} Interior;

/* A guess: a wrong one only makes the interior short. */
static bool is_near_start(const Interior *interior, Poly *iteration) {
  Algebra *algebra = interior->algebra;
  const Loop *loop = interior->loop;
  int64_t constant;
  if (poly_is_constant(iteration, &constant)) return constant <= NEAR;
  if (poly_is_constant(poly_sub(algebra, iteration, loop->bound), &constant)) return false;
  Poly *value = loop->start ? poly_add(algebra, loop->start, poly_scale(algebra, iteration, loop->direction))
                            : iteration;
  bool is_low = poly_is_constant(value, &constant) && constant <= NEAR;
  return is_low == (loop->direction >= 0);
}

/* 1 or -1 if the polynomial is that times the counter plus an invariant, else 0. */
static int direction_of(const Interior *interior, Poly *poly, Poly **rest) {
  Algebra *algebra = interior->algebra;
  int64_t slope = 0;
  if (!poly_is_affine(poly) ||
      !poly_is_constant(poly_coefficient(algebra, poly, interior->loop->counter), &slope))
    return 0;
  *rest = poly_substitute(algebra, poly, interior->loop->counter, poly_constant(algebra, 0));
  return llabs(slope) == 1 && *rest && (*rest)->depth == 0 ? (int)slope : 0;
}

static Poly *resolved(Interior *interior, Poly *poly);

/* Narrows the interior so that the comparison has one value in it. */
static Truth decide(Interior *interior, CondKind kind, Poly *poly) {
  Algebra *algebra = interior->algebra;
  Poly *rest;
  int direction = direction_of(interior, resolved(interior, poly), &rest);
  if (direction == 0) return IS_OPEN;
  Poly *root = poly_scale(algebra, rest, -direction), *next = poly_plus(algebra, root, 1);
  bool is_first = is_near_start(interior, root),
       root_is_below = kind != COND_NONNEGATIVE ? is_first : direction < 0;
  if (!root || !next) return IS_OPEN;
  Polys *limits = is_first ? &interior->starts : &interior->ends;
  PUSH_UNIQUE(algebra->arena, *limits, root_is_below ? next : root);
  return kind == COND_NONNEGATIVE ? is_first == (direction > 0) : kind == COND_NONZERO;
}

static Truth decide_condition(Interior *interior, Cond *cond) {
  if (cond->poly) return decide(interior, cond->kind, cond->poly);
  if (!cond->left) return cond == &cond_true;
  Truth left = decide_condition(interior, cond->left), right = decide_condition(interior, cond->right);
  Truth settling = cond->kind == COND_OR;
  return left == settling || right == settling ? settling : left == right ? left : IS_OPEN;
}

static Poly *resolved(Interior *interior, Poly *poly) {
  FOR_EACH_OF(symbol, poly_symbols(interior->algebra->arena, poly)) {
    if (symbol->kind != SYMBOL_SELECT || symbol->depth != interior->loop->depth) continue;
    Truth truth = decide_condition(interior, symbol->cond);
    if (truth != IS_OPEN)
      poly =
          poly_substitute(interior->algebra, poly, symbol, resolved(interior, truth ? symbol->a : symbol->b));
  }
  return poly;
}

static Node *decided_comparison(Interior *interior, IndexOperation test) {
  Algebra *algebra = interior->algebra;
  Operator op = test.node->op;
  Poly *lead =
      op == OP_LT || op == OP_LE ? poly_sub(algebra, test.b, test.a) : poly_sub(algebra, test.a, test.b);
  CondKind kind = op == OP_EQ ? COND_ZERO : op == OP_NE ? COND_NONZERO : COND_NONNEGATIVE;
  Truth truth = decide(interior, kind, poly_plus(algebra, lead, -(op == OP_LT || op == OP_GT)));
  return truth == IS_OPEN ? NULL : int_constant(algebra->arena, truth);
}

/* (i + 1) % n is i + 1, and (i + n - 1) % n is i - 1. */
static Node *decided_remainder(Interior *interior, IndexOperation remainder) {
  Algebra *algebra = interior->algebra;
  Poly *first;
  int64_t constant;
  if (remainder.b->depth > 0 || direction_of(interior, resolved(interior, remainder.a), &first) != 1)
    return NULL;
  Poly *reduced = poly_sub(algebra, first, remainder.b);
  if (!reduced) return NULL;
  bool has_period = poly_is_constant(reduced, &constant) ? constant >= -NEAR
                                                         : poly_symbols(algebra->arena, reduced).count <
                                                               poly_symbols(algebra->arena, first).count;
  Poly *start = poly_scale(algebra, has_period ? reduced : first, -1),
       *end = poly_add(algebra, start, remainder.b);
  if (!end) return NULL;
  PUSH_UNIQUE(algebra->arena, interior->starts, start);
  PUSH_UNIQUE(algebra->arena, interior->ends, end);
  Node *node = remainder.node;
  return has_period ? node_binary(algebra->arena, OP_SUB, node->type, KID(node, 0), KID(node, 1))
                    : KID(node, 0);
}

/* The greatest or least, by `pick`, of `limit` and the `limits` counted from the box's first iteration. */
static Node *within_box(Lowering *lowering, Polys limits, Intrinsic pick, Node *first, Node *limit) {
  Arena *arena = lowering->arena;
  FOR_EACH(poly, limits) {
    Node *iteration = invariant_node(lowering->launch, poly);
    limit = CALL(arena, pick, limit, index_operation(arena, OP_SUB, iteration, node_copy(arena, first)));
  }
  return limit;
}

/* The edges share one copy of the body: the first round runs those before the interior, the second the rest.
 */
static Node *split_loop(Lowering *lowering, CountedLoop counted, const Interior *interior, Node *edges) {
  Arena *arena = lowering->arena;
  Node *node = counted.loop->node, *block = BLOCK(arena, counted.setup);
  Node *first = counted.first ? counted.first : index_constant(arena, 0);
  Var *count = declare_new(arena, block, "count", &type_index, counted.count);
  Node *start = within_box(lowering, interior->starts, INTRINSIC_MAX, first, index_constant(arena, 0));
  Node *stop = within_box(lowering, interior->ends, INTRINSIC_MIN, first, node_var(arena, count));
  Var *left = declare_new(arena, block, "left", &type_index,
                          CALL(arena, INTRINSIC_MIN, start, node_var(arena, count)));
  Var *end =
      declare_new(arena, block, "end", &type_index, CALL(arena, INTRINSIC_MAX, node_var(arena, left), stop));
  Var *inside = declare_new(arena, block, "inside", &type_index,
                            index_operation(arena, OP_SUB, node_var(arena, end), node_var(arena, left)));
  Node *middle = count_down(arena, inside, 1, KID(node, LOOP_STEP), KID(node, LOOP_BODY));
  middle->hint = node->hint;
  Node *rest =
      assign_to(arena, left, index_operation(arena, OP_SUB, node_var(arena, count), node_var(arena, end)));
  Node *round = BLOCK(arena, count_down(arena, left, 1, KID(edges, 0), KID(edges, 1)), middle, rest);
  PUSH(arena, block->kids,
       counting_loop(arena, var_new(arena, "round", &type_int), index_constant(arena, 2),
                     index_constant(arena, 1), round));
  return block;
}

/* What the operation comes to in the interior, which narrows to make that so; NULL if it stays as it is. */
static Node *decided(Interior *interior, IndexOperation operation) {
  const Loop *loop = interior->loop;
  Node *node = operation.node;
  if (operation.loop != loop || node->kind != NODE_BINARY ||
      !node_contains(KID(loop->node, LOOP_BODY), node) || node_has_effects(interior->algebra->arena, node))
    return NULL;
  return node->op == OP_MOD ? decided_remainder(interior, operation)
                            : decided_comparison(interior, operation);
}

bool has_edges(const Launch *launch, const Loop *loop) {
  Nest *nest = launch->nest;
  if (loop->has_inner_loop || !loop->bound || loop->node->hint == HINT_NONE || wants_strip_mining(nest, loop))
    return false;
  FOR_EACH(part, launch->parts)
    FOR_EACH(statement, part->excluded)
      if (node_contains(KID(loop->node, LOOP_BODY), statement)) return false;
  Interior interior = {nest->algebra, loop};
  return ANY(operation, nest->index_operations, decided(&interior, operation));
}

void peel_edges(Lowering *lowering, CountedLoop counted) {
  Nest *nest = lowering->nest;
  Arena *arena = lowering->arena;
  Node *node = counted.loop->node;
  Node *edges = node_copy(arena, BLOCK(arena, KID(node, LOOP_STEP), KID(node, LOOP_BODY)));
  Interior interior = {nest->algebra, counted.loop};
  FOR_EACH(operation, nest->index_operations) {
    Node *simpler = decided(&interior, operation);
    if (simpler) *operation.node = *simpler;
  }
  *node = *split_loop(lowering, counted, &interior, edges);
}
