/* Undoes tiling by hand. `for (ii = 0; ii < n; ii += size) ... for (i = ii; i < MIN(ii + size, n); i++)`
 * becomes one loop over `i`, so that a dense nest gets the planner's tiles whatever its own were. */
#include "analysis/effects/effects.h"
#include "analysis/queries.h"
#include "plan/cost.h"
#include "plan/dense/dense.h"
#include "plan/normal/normal.h"

typedef struct {
  Loop *blocks, *points;
  Var *block, *point; /* their counters */
  Node *start, *end, *size;
  bool is_offset; /* the point counts from 0, and subscripts add the block to it */
} Blocking;

typedef VEC(Blocking) Blockings;

static bool is_fixed(const Nest *nest, Node *value) {
  Arena *arena = nest->unit->arena;
  return !node_mentions_any(value, changed_variables(arena, nest->loop)) &&
         ALL(node, nodes_under(arena, value),
             type_is_integer(node->type) && !node->type->is_unsigned && node->op != OP_DIV &&
                 node->op != OP_MOD &&
                 (node->kind == NODE_VAR || node->kind == NODE_INTEGER || node->kind == NODE_CAST ||
                  node->kind == NODE_BINARY));
}

static bool steps(const Node *loop, const Var *counter, Step *step) {
  return KID(loop, LOOP_TEST) && KID(loop, LOOP_STEP) && node_is_step(KID(loop, LOOP_STEP), step) &&
         step->var == counter && step->op == OP_ADD && !counter->type->is_unsigned &&
         counter->type->size >= 4 && !node_assigns(KID(loop, LOOP_BODY), counter) &&
         !find_exit(KID(loop, LOOP_BODY));
}

static bool read_block_header(const Nest *nest, Blocking *it) {
  Node *loop = it->blocks->node, *test = KID(loop, LOOP_TEST);
  Step step;
  it->start = node_is_for(loop) ? start_value(loop, &it->block) : NULL;
  if (!it->start || !steps(loop, it->block, &step) || !step.amount || test->op != OP_LT ||
      KID(test, 0)->var != it->block)
    return false;
  it->end = KID(test, 1);
  it->size = step.amount;
  return is_fixed(nest, it->start) && is_fixed(nest, it->end) && is_fixed(nest, it->size);
}

/* The statement that gives the variable its only value, before the loop over the points starts; or NULL. */
static Node *definition_of(const Nest *nest, const Blocking *it, const Var *var) {
  Arena *arena = nest->unit->arena;
  Node *found = NULL;
  int changes = 0;
  FOR_EACH_OF(node, nodes_under(arena, nest->loop))
    if (value_given(node, var) || assigned_variable(node) == var) changes++, found = node;
  if (changes != 1 || !value_given(found, var) || var_is_in_memory(var)) return NULL;
  for (const Loop *inner = it->points; inner != it->blocks; inner = inner->parent) {
    Nodes beside = node_statements(arena, KID(inner->parent->node, LOOP_BODY));
    if (CONTAINS(beside, found) && INDEX_OF(beside, found) < INDEX_OF(beside, inner->node)) return found;
  }
  return node_contains(it->blocks->node, found) && found->kind == NODE_DECLARE ? found : NULL;
}

/* Through variables that only name it, and through inlined helpers. */
static Node *resolved(const Nest *nest, const Blocking *it, Node *value) {
  const Node *definition = value->kind == NODE_VAR ? definition_of(nest, it, value->var) : NULL;
  if (definition) return resolved(nest, it, value_given(definition, value->var));
  bool only_names = value->kind == NODE_VALUE_BLOCK && !node_contains_kind(value, NODE_GOTO);
  return only_names ? resolved(nest, it, LAST(value->kids)) : value;
}

/* The operands of `a < b ? a : b` and the like, else the value itself. */
static void add_minimum(const Nest *nest, const Blocking *it, Node *value, Nodes *limits) {
  Arena *arena = nest->unit->arena;
  value = resolved(nest, it, value);
  const Node *test = value->kind == NODE_CONDITIONAL ? KID(value, 0) : NULL;
  int lesser = test && (test->op == OP_GT || test->op == OP_GE);
  if (test && test->op >= OP_LT && test->op <= OP_GE && node_equal(KID(test, lesser), KID(value, 1)) &&
      node_equal(KID(test, !lesser), KID(value, 2)))
    FOR_EACH(operand, test->kids) PUSH(arena, *limits, resolved(nest, it, operand));
  else
    PUSH(arena, *limits, value);
}

static bool is_end_of_block(const Blocking *it, const Node *limit) {
  return limit->kind == NODE_BINARY && limit->op == OP_ADD &&
         ANY(kid, limit->kids, kid->var == it->block && node_equal(KID(limit, !kid_index), it->size));
}

static bool covers_block(const Nest *nest, Blocking *it) {
  Arena *arena = nest->unit->arena;
  Node *loop = it->points->node, *start = node_is_for(loop) ? start_value(loop, &it->point) : NULL;
  Nodes limits = {0};
  Step step;
  if (!start || start->var != it->block || !steps(loop, it->point, &step) || step.amount ||
      node_has_effects(arena, KID(loop, LOOP_TEST)))
    return false;
  FOR_EACH_OF(test, node_operands(arena, KID(loop, LOOP_TEST), OP_AND)) {
    if (test->op != OP_LT || KID(test, 0)->var != it->point) return false;
    add_minimum(nest, it, KID(test, 1), &limits);
  }
  return limits.count == 2 &&
         ANY(limit, limits, is_end_of_block(it, limit) && node_equal(limits.items[!limit_index], it->end));
}

static bool moves_by_blocks(Algebra *algebra, const Blocking *it, Poly *index, int64_t size) {
  Symbol *block = it->blocks->counter, *point = it->points->counter;
  return is_affine_in_counters(algebra->arena, index) &&
         poly_substitute(algebra, index, block, poly_plus(algebra, poly_symbol(algebra, block), 1)) ==
             poly_substitute(algebra, index, point, poly_plus(algebra, poly_symbol(algebra, point), size));
}

static bool is_in_subscript(const Nest *nest, const Node *use) {
  return ANY(array, nest->arrays,
             array->kind == ARRAY_MEMORY &&
                 ANY(access, array->accesses,
                     node_contains(access->node, use) && !node_has_effects(nest->unit->arena, access->node)));
}

/* for (i = 0; i < size; i++), where only `ii + i` matters. */
static bool adds_to_block(const Nest *nest, Blocking *it) {
  Arena *arena = nest->unit->arena;
  Node *loop = it->points->node, *start = node_is_for(loop) ? start_value(loop, &it->point) : NULL;
  int64_t size, first;
  Step step;
  if (!start || !node_constant(start, &first) || first != 0 || !node_constant(it->size, &size) || size < 2 ||
      !steps(loop, it->point, &step) || step.amount || fixed_trips(it->points, 0) != size ||
      !type_equal(it->point->type, it->block->type) || !node_mentions(loop, it->block))
    return false;
  return ALL(use, nodes_under(arena, KID(loop, LOOP_BODY)),
             (use->var != it->block && use->var != it->point) || is_in_subscript(nest, use)) &&
         ALL(array, nest->arrays,
             ALL(access, array->accesses,
                 ALL(index, access->index, moves_by_blocks(nest->algebra, it, index, size))));
}

static bool is_its_inner_loop(const Nest *nest, Blocking *it, Loop *inner) {
  it->points = inner;
  it->is_offset = false;
  return inner != it->blocks && loop_encloses(it->blocks, inner) &&
         (covers_block(nest, it) || (it->is_offset = adds_to_block(nest, it)));
}

static Blockings blockings_of(const Nest *nest) {
  Blockings all = {0};
  FOR_EACH(outer, nest->loops) {
    Blocking it = {outer};
    if (read_block_header(nest, &it) &&
        ANY(inner, nest->loops,
            !ANY(other, all, other.points == inner) && is_its_inner_loop(nest, &it, inner)))
      PUSH(nest->unit->arena, all, it);
  }
  return all;
}

int blocked_depth(const Nest *nest) {
  if (!verdict_is_fast(nest->verdict) || nest->seeks_wavefront || nest->unit->signed_overflow_wraps ||
      nest_leaves_values(nest) || node_contains_kind(nest->loop, NODE_GOTO))
    return 0;
  Blockings all = blockings_of(nest);
  const Loop *deepest = NULL;
  FOR_EACH(it, all)
    if (!deepest || it.points->depth > deepest->depth) deepest = it.points;
  return deepest && ALL(it, all, loop_encloses(it.points, deepest)) ? deepest->depth - all.count : 0;
}

static Node *widened(Arena *arena, Node *value) {
  Node *wide = cast_to(arena, &type_index, value);
  wide->is_implicit = true;
  return wide;
}

/* The last block is a whole one too. */
static Node *end_of_blocks(Arena *arena, const Blocking *it) {
  Node *start = widened(arena, it->start), *size = widened(arena, it->size);
  Node *length = index_operation(arena, OP_SUB, widened(arena, it->end), start);
  Node *blocks = index_operation(
      arena, OP_DIV, node_add_term(arena, index_operation(arena, OP_ADD, length, size), -1, NULL), size);
  return node_copy(arena,
                   index_operation(arena, OP_ADD, start, index_operation(arena, OP_MUL, blocks, size)));
}

static Node *test_for_offsets(Arena *arena, const Blocking *it) {
  FOR_EACH_OF(use, nodes_under(arena, KID(it->points->node, LOOP_BODY)))
    if (use->var == it->block) replace_node(use, node_integer(arena, use->type, 0));
  return compare(arena, OP_LT, widened(arena, node_var(arena, it->point)), end_of_blocks(arena, it));
}

static void run_over_all_points(Nest *copy, const Blocking *it) {
  Arena *arena = copy->unit->arena;
  Node *loop = it->points->node, *test = it->is_offset ? test_for_offsets(arena, it)
                                                       : node_copy(arena, KID(it->blocks->node, LOOP_TEST));
  Nodes definitions = {0};
  FOR_EACH_OF(var, mentioned_variables(arena, KID(loop, LOOP_TEST)))
    if (definition_of(copy, it, var)) PUSH(arena, definitions, definition_of(copy, it, var));
  node_rename(test, it->block, it->point);
  replace_node(start_value(loop, &(Var *){0}), node_copy(arena, it->start));
  replace_node(KID(loop, LOOP_TEST), test);
  FOR_EACH(definition, definitions) {
    Node kept = *definition;
    *definition = *SEQUENCE(arena);
    if (node_mentions(copy->loop, kept.kind == NODE_DECLARE ? kept.var : KID(&kept, 0)->var))
      *definition = kept;
  }
  add_precondition(copy, compare(arena, OP_GT, node_copy(arena, it->size), int_constant(arena, 0)));
  /* With no block, the statements beside the loops inside it do not run either. */
  bool is_perfect = true;
  for (const Loop *inner = it->points; inner != it->blocks; inner = inner->parent)
    is_perfect &= only_statement(arena, KID(inner->parent->node, LOOP_BODY)) != NULL;
  if (!is_perfect)
    add_precondition(copy, compare(arena, OP_LT, node_copy(arena, it->start), node_copy(arena, it->end)));
}

bool remove_block_loops(Nest *copy) {
  Arena *arena = copy->unit->arena;
  Blockings all = blockings_of(copy);
  FOR_EACH(it, all) run_over_all_points(copy, &it);
  for (int i = all.count - 1; i >= 0; i--) {
    Node *loop = all.items[i].blocks->node, *body = only_statement(arena, KID(loop, LOOP_BODY));
    if (!body || body->kind != NODE_LOOP || node_mentions(body, all.items[i].block)) return false;
    *loop = *body;
  }
  return true;
}

/* `s = c[i][j]; loop; c[i][j] = s;`. Between two blocks, the store and the load undid each other. */
static bool only_holds_element(const Nest *nest, Nodes statements, const Loop *loop) {
  if (statements.count != 3 || statements.items[1] != loop->node) return false;
  const Node *store = statements.items[2];
  const Var *sum = store->kind == NODE_ASSIGN && store->op == OP_NONE ? KID(store, 1)->var : NULL;
  const Node *element = sum ? value_given(statements.items[0], sum) : NULL;
  return element && node_equal(element, KID(store, 0)) &&
         !node_mentions_any(element, changed_variables(nest->unit->arena, loop->node)) &&
         ANY(array, nest->arrays,
             array->accesses.count == 2 && array->accesses.items[0]->node == element &&
                 array->accesses.items[1]->node == KID(store, 0));
}

static bool has_own_subscript(Arena *arena, const Array *array, const Loop *loop) {
  return ANY(index, array->accesses.items[0]->index,
             poly_is_affine(index) && poly_depends_on(index, loop->counter) &&
                 ALL(symbol, poly_symbols(arena, index), symbol->depth == 0 || symbol == loop->counter) &&
                 ALL(access, array->accesses, access->index.items[index_index] == index));
}

static bool has_own_elements(const Nest *nest, const Loop *loop) {
  return !loop->carries_scalar &&
         ALL(array, nest->arrays,
             !is_data(array) || !array->is_written || has_own_subscript(nest->unit->arena, array, loop));
}

/* What stands beside the loop may run once for each block, or once for all. */
static bool stands_nearly_alone(const Nest *nest, const Loop *loop, bool is_innermost) {
  Nodes beside = node_statements(nest->unit->arena, KID(loop->parent->node, LOOP_BODY));
  return (is_innermost && only_holds_element(nest, beside, loop)) ||
         (!loop->carries_scalar && LAST(beside) == loop->node &&
          ALL(statement, beside,
              statement == loop->node ||
                  (statement_is_repeatable(nest, statement) &&
                   !node_mentions_any(statement, assigned_variables(nest->unit->arena, loop->node)))));
}

/* Blocks change the order of these loops' iterations. Each element keeps its own order if only one of the
 * loops comes back to it. */
static bool keeps_orders(const Nest *nest, int depth) {
  int revisiting = 0;
  FOR_EACH(loop, nest->loops) {
    if (loop->depth > depth) continue;
    if (loop->parent && !stands_nearly_alone(nest, loop, loop->depth == depth)) return false;
    revisiting += !has_own_elements(nest, loop);
  }
  return revisiting <= 1 && has_own_elements(nest, nest->loops.items[0]) && nest->private_groups.count == 0 &&
         !ANY(array, nest->arrays, array->kind == ARRAY_LOCAL) &&
         !ANY(overlap, nest->guards.overlaps, overlap.may_coincide);
}

bool is_better_without_blocks(const Nest *unblocked, int depth) {
  Environment environment = environment_of(unblocked->unit, unblocked->loop, unblocked->loops);
  return keeps_orders(unblocked, depth) && find_tiling(nest_copy(unblocked, &(Table){0}), &environment);
}
