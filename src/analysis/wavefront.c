/* Which loops of an `amt dp` nest a wavefront can cut, as far as their form goes. */
#include "analysis/passes.h"

/* A row's length may follow the row's number, as in a triangle. */
static bool has_linear_length(Nest *nest, const Loop *loop) {
  Algebra *algebra = nest->algebra;
  if (!poly_is_affine(loop->bound)) return false;
  Poly *first =
      poly_substitute(algebra, loop->bound, nest->loops.items[0]->counter, poly_constant(algebra, 0));
  return first && first->depth == 0 && (loop->depth == 2 || loop->bound->depth == 0);
}

/* The statements before the inner loop run with its first tile, and those after it with its last. */
static bool can_cut_body(Nest *nest, const Loop *outer, const Loop *inner) {
  Nodes statements = node_statements(nest->unit->arena, KID(outer->node, LOOP_BODY));
  return CONTAINS(statements, inner->node) &&
         !ANY(statement, statements,
              statement->kind == NODE_LABEL ||
                  (statement != inner->node && node_contains_kind(statement, NODE_CONTINUE)));
}

/* A statement that only computes scalars can run again for each tile instead. */
static bool hands_on_scalars(Nest *nest, const Loop *outer, const Loop *inner) {
  return inner->carries_scalar || nest->reductions.count > 0 ||
         !ALL(statement, node_statements(nest->unit->arena, KID(outer->node, LOOP_BODY)),
              statement_is_repeatable(nest, statement) || statement_leaves_no_scalar(nest, statement));
}

/* A value that only the first tile computes is assigned, which a list in braces cannot be. */
static bool declares_by_list(Nest *nest, const Loop *outer) {
  return ANY(statement, node_statements(nest->unit->arena, KID(outer->node, LOOP_BODY)),
             statement->kind == NODE_DECLARE && statement->var->storage == STORAGE_AUTOMATIC &&
                 KID(statement, 0) &&
                 (KID(statement, 0)->kind == NODE_INITIALIZER || type_is_array(statement->var->type)));
}

static bool can_cut(Nest *nest, const Loop *outer, const Loop *inner) {
  Arena *arena = nest->unit->arena;
  return inner && has_linear_length(nest, inner) && loop_has_constant_steps(arena, inner) &&
         loop_has_constant_steps(arena, outer) && loop_restarts(arena, inner) &&
         can_cut_body(nest, outer, inner) &&
         !(declares_by_list(nest, outer) && hands_on_scalars(nest, outer, inner));
}

static void find_loops(Nest *nest) {
  Arena *arena = nest->unit->arena;
  Loop *rows = nest->loops.items[0], *columns = main_inner_loop(nest, rows);
  PUSH(arena, nest->wavefront, rows);
  if (!can_cut(nest, rows, columns)) return;
  PUSH(arena, nest->wavefront, columns);
  nest->rows_have_state = hands_on_scalars(nest, rows, columns);
  Loop *third = main_inner_loop(nest, columns);
  if (!nest->rows_have_state && can_cut(nest, columns, third) && !hands_on_scalars(nest, columns, third) &&
      (!loop_stays_short(third) || loop_stays_short(columns)))
    PUSH(arena, nest->wavefront, third);
}

/* The other loops of a row run with its first or last tile, which is of no weight beside a deeper nest. */
void find_wavefront(Nest *nest) {
  find_loops(nest);
  if (nest->wavefront.count < 2)
    verdict_keep(nest->verdict, nest->loops.items[0]->node->at,
                 "it has no wavefront: that takes one counted inner loop");
  FOR_EACH(array, nest->arrays) {
    const Capture *capture = array->kind == ARRAY_SCALAR ? find_capture(nest->captures, array->var) : NULL;
    if (capture && capture->is_set && !is_left_by_last_point(nest->algebra, array, nest->loops.items[0]))
      verdict_keep(nest->verdict, first_use(array), "it cannot be told which iteration sets '%s' last",
                   array->name);
  }
}
