/* A filter may be written with its window outside the loop along the row, so that each tap passes over the
 * whole row. The row's loop moves out, and each point then adds up its own window. */
#include "analysis/effects/effects.h"
#include "plan/cost.h"
#include "plan/normal/normal.h"

static bool stores_vary_with(const Nest *nest, const Loop *row, const Loop *outer) {
  return ANY(array, nest->arrays,
             ANY(access, array->accesses,
                 access->loop == row && access->is_write && access_varies_with(access, outer)));
}

static bool slides_along(const Nest *nest, const Loop *row, const Loop *tap) {
  return ANY(array, nest->arrays,
             ANY(access, array->accesses,
                 access->loop == row && access->index.count > 0 &&
                     poly_depends_on(LAST(access->index), row->counter) &&
                     poly_depends_on(LAST(access->index), tap->counter)));
}

/* The loop of which each iteration makes one row, and the loop along that row which slides a window. */
static const Loop *find_maker(const Nest *nest, const Loop **row) {
  *row = FIND(loop, nest->loops,
              !loop->has_inner_loop && loop->parent && slides_along(nest, loop, loop->parent) &&
                  !stores_vary_with(nest, loop, loop->parent));
  const Loop *maker = *row ? (*row)->parent : NULL;
  while (maker && !stores_vary_with(nest, *row, maker)) maker = maker->parent;
  return maker;
}

static bool is_pass(const Nest *nest, const Loop *loop, const Loop *row) {
  Var *counter, *row_counter;
  return loop->is_independent && !loop->carries_scalar && loop->bound && loop->stepped.count == 1 &&
         start_value(loop->node, &counter) && start_value(row->node, &row_counter) &&
         type_equal(counter->type, row_counter->type) && loop->start && loop->start == row->start &&
         loop->direction == row->direction && loop->bound == row->bound && loop->step == row->step &&
         loop_has_own_header(nest, loop) && statement_leaves_no_scalar(nest, loop->node);
}

/* What stands between the passes is repeated for each point, so it may only set scalars from constant data.
 */
static bool holds_only_passes(const Nest *nest, Node *body, const Loop *row) {
  Arena *arena = nest->unit->arena;
  FOR_EACH_OF(statement, node_statements(arena, body)) {
    const Loop *loop = loop_at(nest, statement);
    if (loop && !loop->has_inner_loop) {
      if (!is_pass(nest, loop, row)) return false;
    } else if (loop) {
      if (!loop->bound || loop->carries_scalar || !start_value(statement, &(Var *){0}) ||
          !statement_is_repeatable(nest, header_of(arena, statement)) ||
          !holds_only_passes(nest, KID(statement, LOOP_BODY), row))
        return false;
    } else if (!(statement->kind == NODE_DECLARE ||
                 (statement->kind == NODE_ASSIGN && statement->op == OP_NONE)) ||
               !statement_is_repeatable(nest, statement) || changes_status(nest->unit, statement)) {
      return false;
    }
  }
  return true;
}

/* In all passes, a point uses the same element of the array, and so no other point's. */
static bool keeps_to_point(const Nest *nest, const Array *array, const Loop *row) {
  const Access *own = FIND(access, array->accesses, access->loop == row && access->is_write);
  int64_t slope;
  if (!own ||
      !ANY(index, own->index,
           poly_is_affine(index) &&
               poly_is_constant(poly_coefficient(nest->algebra, index, row->counter), &slope) && slope != 0))
    return false;
  Poly *point = poly_symbol(nest->algebra, row->counter);
  return ALL(access, array->accesses,
             access->loop &&
                 ALL(index, access->index,
                     !index->from_data && poly_substitute(nest->algebra, index, access->loop->counter,
                                                          point) == own->index.items[index_index]));
}

bool has_outer_window(const Nest *nest) {
  const Loop *row, *maker = verdict_is_fast(nest->verdict) ? find_maker(nest, &row) : NULL;
  return maker && !nest_leaves_values(nest) && is_pass(nest, row, row) && is_safe_anywhere(nest, row) &&
         !node_contains_kind(maker->node, NODE_CONTINUE) && !maker->carries_scalar &&
         statement_leaves_no_scalar(nest, maker->node) &&
         !environment_of(nest->unit, nest->loop, nest->loops).orders_errno &&
         holds_only_passes(nest, KID(maker->node, LOOP_BODY), row) &&
         ALL(array, nest->arrays,
             array->kind == ARRAY_SCALAR || !array->is_written || array->is_only_guarded ||
                 keeps_to_point(nest, array, row));
}

bool gather_windows(Nest *copy) {
  Arena *arena = copy->unit->arena;
  const Loop *row, *maker = find_maker(copy, &row);
  Var *counter;
  Node *start = start_value(row->node, &counter), *points = node_detach(arena, row->node);
  Var *point = var_new(arena, counter->name, counter->type);
  KID(points, LOOP_INIT) = node_declare(arena, point, start);
  for (int part = LOOP_TEST; part < LOOP_BODY; part++) node_rename(KID(points, part), counter, point);
  FOR_EACH(pass, copy->loops) {
    if (pass->has_inner_loop || !loop_encloses(maker, pass)) continue;
    node_rename(KID(pass->node, LOOP_BODY), pass->stepped.items[0], point);
    *pass->node = *BLOCK(arena, KID(pass->node, LOOP_BODY));
  }
  KID(points, LOOP_BODY) = KID(maker->node, LOOP_BODY);
  KID(maker->node, LOOP_BODY) = points;
  return true;
}
