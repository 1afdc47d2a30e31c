/* Loops that could run in parallel, but would gain nothing by it. Sizes are mostly unknown here, so only
 * their form tells. A loop in doubt gets its pragma, and the runtime's timings decide. */
#include "ir/walk.h"
#include "plan/cost.h"
#include "suggest/suggester.h"

enum { LEAST_WORK = 256 };

/* Infinite, in effect, if a loop's length is not a constant. */
static double fixed_work(const Nest *nest, const Loop *outer) {
  double work = outer->operations;
  FOR_EACH(loop, nest->loops)
    if (loop->parent == outer) work += fixed_work(nest, loop);
  return work * (double)(outer->bound && outer->step > 0 ? fixed_trips(outer, INT32_MAX) : INT32_MAX);
}

bool is_too_short(const Nest *nest) {
  return nest->loops.count > 0 && nest->opaque_calls.count == 0 &&
         (ALL(loop, nest->loops, loop_stays_short(loop)) ||
          fixed_work(nest, nest->loops.items[0]) < LEAST_WORK);
}

bool has_costly_terms(const Nest *nest) {
  int operations = 0, terms = 0;
  FOR_EACH(loop, nest->loops) operations += loop->operations;
  FOR_EACH_OF(node, nodes_under(nest->unit->arena, nest->loop))
    terms += node->reduction && node->reduction->is_serial && !has_inspected_totals(nest, node->reduction);
  return nest->opaque_calls.count > 0 || operations >= OPERATIONS_PER_TERM * terms ||
         ANY(loop, nest->loops,
             loop->parent && !loop_stays_short(loop) &&
                 !ANY(node, nodes_under(nest->unit->arena, loop->node), node->reduction));
}

static bool is_moved_value(Node *value) {
  value = node_without_casts(value);
  if (value->kind == NODE_UNARY && value->op == OP_NEGATE) return is_moved_value(KID(value, 0));
  return node_is_lvalue(value) || value->kind == NODE_INTEGER || value->kind == NODE_LITERAL;
}

static bool only_moves_data(const Nest *nest) {
  return nest->reductions.count == 0 &&
         ALL(node, nodes_under(nest->unit->arena, nest->loop),
             !node_target(node) || node_target(node)->var ||
                 (node->kind == NODE_ASSIGN && node->op == OP_NONE && is_moved_value(KID(node, 1))));
}

/* Its length is one variable, by which another loop is widened: `k = 1 .. depth` in `j = 1 - depth .. n +
 * depth`. */
static bool is_margin(const Nest *nest, const Loop *loop) {
  Arena *arena = nest->unit->arena;
  Symbols own = loop->bound ? poly_symbols(arena, loop->bound) : (Symbols){0};
  if (own.count != 1 || own.items[0]->depth > 0) return false;
  FOR_EACH(other, nest->loops) {
    Symbols others = other->bound ? poly_symbols(arena, other->bound) : (Symbols){0};
    if (others.count > 1 && CONTAINS(others, own.items[0])) return true;
  }
  return false;
}

static bool is_far_from(Algebra *algebra, const Access *read, const Access *write, int dimension) {
  Poly *distance = poly_sub(algebra, read->index.items[dimension], write->index.items[dimension]);
  return distance && distance->depth == 0 && !poly_is_constant(distance, &(int64_t){0});
}

/* One row or column comes from another of the same array. With two loops, a fixed subscript might also be a
 * component or a time level, unless the value comes from the far side. */
static bool writes_edge(Algebra *algebra, const Access *write) {
  const Access *read = FIND(access, write->array->accesses, !access->is_write && access->loop == write->loop);
  int long_loops = 0;
  for (const Loop *loop = write->loop; loop; loop = loop->parent) long_loops += !loop_stays_short(loop);
  if (!read || write->index.count == 0) return false;
  if (long_loops < 2) return write->index.count > 1 || is_far_from(algebra, read, write, 0);
  return ANY(index, write->index,
             index_index > 0 && index->depth == 0 && is_far_from(algebra, read, write, index_index));
}

/* On a GPU or on ranks, a loop that is left out would fetch its data. */
bool is_halo_copy(const Nest *nest) {
  if (unit_has_remote_target(nest->unit) || !nest_writes_array(nest) || !only_moves_data(nest)) return false;
  return ANY(loop, nest->loops, is_margin(nest, loop)) ||
         ALL(array, nest->arrays,
             !is_data(array) ||
                 ALL(access, array->accesses, !access->is_write || writes_edge(nest->algebra, access)));
}

bool is_search(const Nest *nest) {
  return !nest_writes_array(nest) && nest->reductions.count > 0 &&
         ALL(reduction, nest->reductions,
             reduction->followers.count > 0 || reduction->kind == REDUCE_LOGICAL);
}

/* As `p[i]`, `&p[i]` and `p + n * i` do, but not a parity such as `p[t % 2]`. */
static bool picks_element(Arena *arena, Node *argument, Vars counters) {
  Nodes all = nodes_under(arena, argument);
  return !ANY(node, all, node->op == OP_MOD || node->op == OP_BIT_AND) &&
         ANY(node, all,
             (node->kind == NODE_INDEX || (node->kind == NODE_BINARY && node->type->kind == TYPE_POINTER)) &&
                 node_mentions_any(node, counters));
}

static void note_calls(Arena *arena, Node *node, Vars counters, Table *calls) {
  if (!node) return;
  if (node_is_for(node)) {
    Vars outer = counters;
    counters = assigned_variables(arena, KID(node, LOOP_STEP));
    PUSH_ALL(arena, counters, outer);
  }
  if (node->kind == NODE_CALL && node_callee(node)) {
    const bool *so_far = table_find_pointer(calls, node_callee(node));
    bool is_for_element = ANY(argument, node->kids, picks_element(arena, argument, counters));
    table_put_pointer(arena, calls, node_callee(node),
                      NEW(arena, bool, is_for_element && (!so_far || *so_far)));
  }
  FOR_EACH(kid, node->kids) note_calls(arena, kid, counters, calls);
}

Table find_element_functions(const Unit *unit) {
  Table calls = {0};
  FOR_EACH(function, unit->functions) note_calls(unit->arena, function->body, (Vars){0}, &calls);
  return calls;
}
