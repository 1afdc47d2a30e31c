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

/* Statements before the inner loop that only compute scalars run again for each of its tiles; the others run
 * with its first or last tile, so they can hand no scalar on. */
static bool can_cut_body(Nest *nest, const Loop *outer, const Loop *inner) {
  Nodes statements = node_statements(nest->unit->arena, KID(outer->node, LOOP_BODY));
  FOR_EACH(array, nest->arrays)
    if (array->kind == ARRAY_LOCAL && array->declared_depth <= outer->depth) return false;
  FOR_EACH(statement, statements)
    if (statement->kind == NODE_LABEL ||
        (statement != inner->node && node_contains_kind(statement, NODE_CONTINUE)) ||
        !(statement_is_repeatable(nest, statement) || statement_leaves_no_scalar(nest, statement)))
      return false;
  return CONTAINS(statements, inner->node);
}

/* The other loops of a row run with its first or last tile, which is of no weight beside a deeper nest. */
void find_wavefront(Nest *nest) {
  Arena *arena = nest->unit->arena;
  Loop *outer = nest->loops.items[0];
  PUSH(arena, nest->wavefront, outer);
  for (Loop *inner; nest->wavefront.count < BOX_SIDES && (inner = main_inner_loop(nest, outer));
       outer = inner) {
    if (inner->carries_scalar || !has_linear_length(nest, inner) || !loop_has_constant_steps(arena, inner) ||
        !loop_has_constant_steps(arena, outer) || !loop_restarts(arena, inner) ||
        !can_cut_body(nest, outer, inner))
      break;
    PUSH(arena, nest->wavefront, inner);
  }
  if (nest->wavefront.count < 2)
    verdict_keep(nest->verdict, outer->node->at,
                 "it has no wavefront: that takes one counted inner loop, which hands no scalar from one "
                 "iteration to the next");
  FOR_EACH(array, nest->arrays) {
    const Capture *capture = array->kind == ARRAY_SCALAR ? find_capture(nest->captures, array->var) : NULL;
    if (capture && capture->is_set && !is_left_by_last_point(nest->algebra, array, nest->loops.items[0]))
      verdict_keep(nest->verdict, first_use(array), "it cannot be told which iteration sets '%s' last",
                   array->name);
  }
}
