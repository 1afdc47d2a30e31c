/* Which loops of an `amt dp` nest a wavefront can cut, as far as their form goes. */
#include "analysis/passes.h"
#include "ir/walk.h"

/* A row's length may follow the row's number, as in a triangle. */
static bool has_linear_length(Pattern *pattern, const Loop *loop) {
  Algebra *algebra = &pattern->algebra;
  if (!poly_is_affine(loop->slack)) return false;
  Poly *first =
      poly_substitute(algebra, loop->slack, pattern->loops.items[0]->counter, poly_constant(algebra, 0));
  return first && first->depth == 0 && (loop->depth == 2 || loop->slack->depth == 0);
}

/* Statements before the inner loop that only compute scalars run again for each of its tiles; the others run
 * with its first or last tile, so they can hand no scalar on. */
static bool can_cut_body(Pattern *pattern, const Loop *outer, const Loop *inner) {
  Arena *arena = pattern->unit->arena;
  Nodes statements = node_statements(arena, KID(outer->node, LOOP_BODY));
  FOR_EACH(array, pattern->arrays)
    if (array->kind == ARRAY_LOCAL && array->declared_depth <= outer->depth) return false;
  FOR_EACH(statement, statements)
    if (statement->kind == NODE_LABEL ||
        (statement != inner->node && node_contains_kind(statement, NODE_CONTINUE)) ||
        !(statement_is_repeatable(pattern, statement) || statement_leaves_no_scalar(pattern, statement)))
      return false;
  return CONTAINS(statements, inner->node);
}

/* If any iteration sets it, the last row does. */
static bool is_set_in_last_row(Pattern *pattern, const Array *scalar) {
  FOR_EACH(write, scalar->accesses) {
    bool covers = write->is_write && access_is_unconditional(&pattern->algebra, write) &&
                  loop_is_rectangular(write->loop);
    FOR_EACH(other, scalar->accesses) covers &= !other->is_write || loop_encloses(write->loop, other->loop);
    if (covers) return true;
  }
  return false;
}

/* The other loops of a row run with its first or last tile, which is of no weight beside a deeper nest. */
void find_wavefront(Pattern *pattern) {
  Arena *arena = pattern->unit->arena;
  Loop *outer = pattern->loops.items[0];
  PUSH(arena, pattern->wavefront, outer);
  for (Loop *inner; pattern->wavefront.count < BOX_SIDES && (inner = main_inner_loop(pattern, outer));
       outer = inner) {
    if (inner->carries_scalar || !has_linear_length(pattern, inner) ||
        !loop_has_constant_steps(arena, inner) || !loop_has_constant_steps(arena, outer) ||
        !loop_restarts(arena, inner) || !can_cut_body(pattern, outer, inner))
      break;
    PUSH(arena, pattern->wavefront, inner);
  }
  if (pattern->wavefront.count < 2)
    pattern_keep(pattern, outer->node->at,
                 "it has no wavefront: that takes one counted inner loop, which hands no scalar from one "
                 "iteration to the next");
  FOR_EACH(array, pattern->arrays) {
    const Capture *capture = array->kind == ARRAY_SCALAR ? pattern_capture(pattern, array->var) : NULL;
    if (capture && capture->is_set && !is_set_in_last_row(pattern, array))
      pattern_keep(pattern, array->accesses.items[0]->node->at,
                   "it cannot be told which iteration sets '%s' last", array->name);
  }
}
