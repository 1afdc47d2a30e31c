/* Unroll-and-jam: two rows of a stencil in one vector loop, which then loads their common neighbours once. */
#include "plan/cost.h"
#include "plan/nest/choose.h"
#include "plan/nest/lowering.h"

/* The one assignment to memory, if it ends the body. */
static Node *final_store(Arena *arena, Node *body) {
  Nodes statements = node_statements(arena, body), all = nodes_under(arena, body);
  Node *store = statements.count > 0 ? LAST(statements) : NULL;
  FOR_EACH(node, all)
    if (node->kind == NODE_CONTINUE || (node != store && node_target(node) && !node_target(node)->var))
      return NULL;
  bool is_plain = store && store->kind == NODE_ASSIGN && store->op == OP_NONE &&
                  KID(store, 0)->kind == NODE_INDEX && type_is_scalar(store->type) &&
                  !node_has_effects(arena, KID(store, 0));
  return is_plain ? store : NULL;
}

static bool is_next_rows(Algebra *algebra, const Access *first, const Access *second, const Loop *rows) {
  Poly *next = poly_plus(algebra, poly_symbol(algebra, rows->counter), 1);
  return ALL(index, first->index,
             poly_substitute(algebra, index, rows->counter, next) == second->index.items[index_index]) &&
         first != second;
}

static bool rows_share_reads(Nest *nest, const Loop *inner) {
  FOR_EACH(array, nest->arrays)
    FOR_EACH(first, array->accesses)
      FOR_EACH(second, array->accesses)
        if (array->kind == ARRAY_MEMORY && !array->is_written && first->loop == inner &&
            second->loop == inner && access_varies_with(first, inner) &&
            access_varies_with(first, inner->parent) &&
            is_next_rows(nest->algebra, first, second, inner->parent))
          return true;
  return false;
}

static int count_streams(const Nest *nest, const Loop *inner) {
  int count = 0;
  FOR_EACH(array, nest->arrays)
    FOR_EACH(access, array->accesses)
      count += array->kind == ARRAY_MEMORY && access->loop == inner && access_varies_with(access, inner);
  return count;
}

/* A store to a buffer goes through a call, so it cannot be held back. */
static bool writes_buffer(const Launch *launch, const Loop *inner) {
  FOR_EACH(part, launch->parts)
    FOR_EACH(footprint, part->footprints)
      FOR_EACH(access, footprint->whole->accesses)
        if (footprint->shift >= 0 && access->is_write && access->loop == inner) return true;
  return false;
}

bool wants_jam(const Launch *launch, const Loop *rows) {
  Nest *nest = launch->nest;
  Arena *arena = nest->unit->arena;
  const Loop *inner = loop_at(nest, node_sole_statement(KID(rows->node, LOOP_BODY)));
  if (!inner || inner->has_inner_loop || inner->node->hint != HINT_INDEPENDENT || inner->carries_scalar ||
      count_streams(nest, inner) > MOST_JAMMED_ACCESSES || launch->environment.orders_errno ||
      nest_has_partials(nest) || window_count(launch) > 0 || !loop_has_constant_steps(arena, rows) ||
      writes_buffer(launch, inner))
    return false;
  return !node_mentions_any(header_of(arena, inner->node), rows->stepped) && loop_restarts(arena, inner) &&
         !has_edges(launch, inner) && final_store(arena, KID(inner->node, LOOP_BODY)) &&
         rows_share_reads(nest, inner);
}

static Node *first_loop(Arena *arena, Node *code) {
  return FIND(node, nodes_under(arena, code), node->kind == NODE_LOOP);
}

/* The upper row stores last, so that the compiler sees no store between the loads of the two. */
static void add_lower_row(Arena *arena, const Loop *rows, Node *body) {
  Node *store = final_store(arena, body), *lower = BLOCK(arena), *both = BLOCK(arena);
  Table renamed = {0};
  declare_stepped(arena, rows, index_constant(arena, 1), &renamed, lower);
  declare_own_scratch(arena, body, &renamed, lower);
  PUSH(arena, lower->kids, node_clone(arena, body, &renamed));
  Var *upper = declare_new(arena, both, "upper", store->type, KID(store, 1));
  PUSH(arena, both->kids, lower);
  PUSH(arena, both->kids, node_assign(arena, OP_NONE, KID(store, 0), node_var(arena, upper)));
  *store = *both;
}

void jam_rows(Lowering *lowering, CountedLoop counted) {
  Arena *arena = lowering->arena;
  Node *node = counted.loop->node, *pair = node_copy(arena, KID(node, LOOP_BODY));
  add_lower_row(arena, counted.loop, KID(first_loop(arena, pair), LOOP_BODY));
  Node *block = BLOCK(arena, counted.setup), *step = KID(node, LOOP_STEP);
  Var *left = declare_new(arena, block, "left", &type_index, counted.count);
  Node *pairs =
      count_down(arena, left, JAMMED_ROWS, node_binary(arena, OP_COMMA, &type_void, step, step), pair);
  PUSH(arena, block->kids, if_then(arena, node_intrinsic(arena, INTRINSIC_JAM_PAYS, 0), pairs));
  PUSH(arena, block->kids, count_down(arena, left, 1, step, KID(node, LOOP_BODY)));
  *node = *block;
}
