/* Chooses an outer loop to run in lanes: the one with unit stride if the inner loops have none, the columns
 * of a product, or any whose inner loop waits on its own results. */
#include "plan/nest/lanes.h"

#include "ir/walk.h"

#include <stdlib.h>

/* A loop this short is unrolled by the compiler, which then vectorises the one around it. */
enum {
  SHORT_LOOP = 12,
  STREAMING_LANES = 256,
  WHOLE_ROW = 1 << 30,
  REGISTER_BYTES = 64,
  INTERLEAVED_LANES = 8
};

static bool is_shared_data(const Array *array) {
  return array->kind == ARRAY_MEMORY && !array->scans && !array->is_private && !array->is_only_guarded;
}

/* 1 if the loop steps through neighbouring elements, -1 if it jumps, 0 if it stays. */
static int stride_merit(Pattern *pattern, const Access *access, const Loop *loop) {
  int merit = 0;
  FOR_EACH(index, access->index) {
    const Dimension *dimension = access->array->dimensions.items[index_index];
    int64_t stride, slope = 1;
    if (!poly_depends_on(index, loop->counter)) continue;
    poly_is_constant(poly_coefficient(&pattern->algebra, index, loop->counter), &slope);
    if (dimension->level < access->array->level || !poly_is_constant(dimension->stride, &stride) ||
        llabs(slope) > 2 || llabs(stride) > 2 * access->array->element_size)
      return -1;
    merit = 1;
  }
  return merit;
}

/* Over the accesses of the innermost loops. `loop` is NULL for each access's own. */
static int loop_merit(Pattern *pattern, const Loop *loop) {
  int merit = 0;
  FOR_EACH(array, pattern->arrays)
    FOR_EACH(access, array->accesses)
      if (is_shared_data(array) && !array->gave_rows && access->loop && !access->loop->has_inner_loop)
        merit += stride_merit(pattern, access, loop ? loop : access->loop) * (access->is_write ? 2 : 1);
  return merit;
}

static bool is_separable(Pattern *pattern, Loop *loop) {
  return (loop->is_independent || (loop->owns_scratch && pattern->private_groups.count > 0)) &&
         !loop->carries_scalar && loop_has_constant_steps(pattern->unit->arena, loop) &&
         (loop->depth == 1 || count_iterations(pattern, loop).count);
}

/* Its header may move across any other. */
static bool has_own_header(Pattern *pattern, const Loop *loop) {
  Arena *arena = pattern->unit->arena;
  Node *init = KID(loop->node, LOOP_INIT),
       *header = NODE(arena, NODE_BLOCK, NULL, init, KID(loop->node, LOOP_TEST));
  Vars changed = assigned_variables(arena, pattern->loop),
       declared = declared_variables(arena, pattern->loop);
  FOR_EACH(var, declared) PUSH_UNIQUE(arena, changed, var);
  FOR_EACH(var, changed)
    if (!CONTAINS(loop->stepped, var) && node_mentions(header, var)) return false;
  return loop_restarts(arena, loop) && loop->slack->depth == 0 && statement_is_repeatable(pattern, header);
}

/* The perfectly nested loops from the pattern's own whose iterations are independent. */
static Loops separable_nest(Pattern *pattern) {
  Loops nest = {0};
  for (Loop *loop = pattern->loops.items[0]; loop && is_separable(pattern, loop);
       loop = loop_at(pattern, node_sole_statement(KID(loop->node, LOOP_BODY))))
    PUSH(pattern->unit->arena, nest, loop);
  return nest;
}

static bool has_long_loop_inside(const Pattern *pattern, const Loop *outer) {
  int64_t slack;
  FOR_EACH(loop, pattern->loops)
    if (loop != outer && loop_encloses(outer, loop) &&
        !(poly_is_constant(loop->slack, &slack) && slack / loop->pace < SHORT_LOOP))
      return true;
  return false;
}

static bool waits_on_itself(const Pattern *pattern) {
  bool waits = false;
  FOR_EACH(loop, pattern->loops) {
    if (loop->has_inner_loop) continue;
    waits |= loop->carries_floating;
    FOR_EACH(array, pattern->arrays)
      FOR_EACH(access, array->accesses)
        waits |= !loop->is_independent && access->loop == loop && access->is_write && array->element &&
                 type_is_floating(array->element);
  }
  return waits;
}

static int64_t widest_element(const Pattern *pattern) {
  int64_t size = 1;
  FOR_EACH(array, pattern->arrays)
    if (is_shared_data(array) && !array->gave_rows && array->element_size > size) size = array->element_size;
  return size < 4 ? 4 : size > 16 ? 16 : size;
}

static Columns *accepted(Pattern *pattern, Columns model) {
  Columns *columns = arena_copy(pattern->unit->arena, &model, sizeof model);
  if (!assign_roles(pattern, columns)) return NULL;
  columns->is_fixed &= columns->scratch.count == 0;
  return columns->rows && !columns->is_fixed ? NULL : columns;
}

static bool may_move_inwards(Pattern *pattern, Loops nest, int position) {
  for (int i = position; i < nest.count && position < nest.count - 1; i++)
    if (!has_own_header(pattern, nest.items[i])) return false;
  return true;
}

static Columns *plain_columns(Pattern *pattern, Loops nest) {
  Loop *last = LAST(nest), *best = last;
  FOR_EACH(loop, nest)
    if (loop_merit(pattern, loop) > loop_merit(pattern, best) && may_move_inwards(pattern, nest, loop_index))
      best = loop;
  Columns columns = {best, last, KID(last->node, LOOP_BODY), WHOLE_ROW};
  if (!has_long_loop_inside(pattern, last)) {
    columns.is_plain = true;
    return best == last || pattern->private_groups.count > 0
               ? NULL
               : arena_copy(pattern->unit->arena, &columns, sizeof columns);
  }
  columns.width = STREAMING_LANES;
  if (loop_merit(pattern, best) > 0 && loop_merit(pattern, best) > loop_merit(pattern, NULL))
    return accepted(pattern, columns);
  columns.lanes = last;
  columns.width = INTERLEAVED_LANES;
  columns.is_fixed = true;
  return waits_on_itself(pattern) ? accepted(pattern, columns) : NULL;
}

/* A product reads one array that the rows share, and one that the columns share. */
static bool shares_operands(const Pattern *pattern, const Loop *rows, const Loop *lanes, const Loop *depth) {
  bool rows_share = false, lanes_share = false;
  FOR_EACH(array, pattern->arrays)
    FOR_EACH(access, array->accesses) {
      if (!is_shared_data(array) || array->gave_rows || array->is_written ||
          !loop_encloses(depth, access->loop) || !access_varies_with(access, depth))
        continue;
      rows_share |= access_varies_with(access, lanes) && !access_varies_with(access, rows);
      lanes_share |= access_varies_with(access, rows) && !access_varies_with(access, lanes);
    }
  return rows_share && lanes_share && depth->slack && depth->slack->depth == 0;
}

/* Whether each iteration of `lanes` keeps to its own elements through all of `depth`, the loop around it. */
static bool can_exchange(Pattern *pattern, const Loop *depth, const Loop *lanes) {
  FOR_EACH(array, pattern->arrays) {
    const Access *first = NULL;
    FOR_EACH(access, array->accesses) {
      if (array->kind > ARRAY_LOCAL || !array_may_change(pattern, array) ||
          !loop_encloses(depth, access->loop))
        continue;
      if (!first) first = access;
      if (!array->is_written || access->loop != lanes || access_varies_with(access, depth) ||
          !accesses_share_iteration(&pattern->algebra, first, access, lanes))
        return false;
    }
  }
  return !depth->carries_scalar;
}

/* The loop that ends the statements, if only scalars are computed before it. */
static Loop *loop_after_scalars(Pattern *pattern, Nodes statements, Node *scalars) {
  FOR_EACH(statement, statements) {
    if (statement_index == statements.count - 1) return loop_at(pattern, statement);
    if (!statement_is_repeatable(pattern, statement)) break;
    PUSH(pattern->unit->arena, scalars->kids, statement);
  }
  return NULL;
}

/* for j { ... for k ... }, or for k { for j ... } */
static bool find_product(Pattern *pattern, Loop *outer, Columns *columns) {
  Arena *arena = pattern->unit->arena;
  FOR_EACH(loop, pattern->loops) {
    if (loop->parent != outer || loop->has_inner_loop || !is_separable(pattern, outer) ||
        !shares_operands(pattern, columns->rows, outer, loop))
      continue;
    columns->lanes = outer;
    columns->depth = loop;
    PUSH(arena, columns->program->kids, KID(outer->node, LOOP_BODY));
    return true;
  }
  Node *body = NODE(arena, NODE_BLOCK, NULL);
  Loop *inner = loop_after_scalars(pattern, node_statements(arena, KID(outer->node, LOOP_BODY)), body);
  if (!inner || inner->has_inner_loop || !is_separable(pattern, inner) ||
      !shares_operands(pattern, columns->rows, inner, outer) || !can_exchange(pattern, outer, inner))
    return false;
  columns->lanes = inner;
  columns->depth = outer;
  PUSH(arena, body->kids, KID(inner->node, LOOP_BODY));
  columns->exchanged = node_detach(arena, outer->node);
  KID(columns->exchanged, LOOP_BODY) = body;
  PUSH(arena, columns->program->kids, columns->exchanged);
  return true;
}

/* Other loops of a row, such as one that clears it, run for all rows before or after the product. */
static Columns *product_at(Pattern *pattern, Loop *rows, Nodes statements, int position) {
  Arena *arena = pattern->unit->arena;
  Columns columns = {.rows = rows,
                     .innermost = rows,
                     .program = NODE(arena, NODE_BLOCK, NULL),
                     .is_fixed = true,
                     .width = (int)(REGISTER_BYTES / widest_element(pattern))};
  FOR_EACH(statement, statements) {
    bool is_scalar = statement_is_repeatable(pattern, statement);
    if (is_scalar ? statement_index > position : !statement_leaves_no_scalar(pattern, statement)) return NULL;
    if (is_scalar) PUSH(arena, columns.program->kids, statement);
    if (statement_index < position) PUSH(arena, columns.before, statement);
    if (statement_index > position || (is_scalar && statement_index < position))
      PUSH(arena, columns.after, statement);
  }
  Loop *outer = loop_at(pattern, statements.items[position]);
  bool is_product = outer && find_product(pattern, outer, &columns) &&
                    has_own_header(pattern, columns.lanes) && loop_restarts(arena, rows);
  return is_product ? accepted(pattern, columns) : NULL;
}

static Columns *product_columns(Pattern *pattern, Loop *rows) {
  Nodes statements = node_statements(pattern->unit->arena, KID(rows->node, LOOP_BODY));
  FOR_EACH(array, pattern->arrays)
    if (array->kind == ARRAY_LOCAL || array->is_private) return NULL;
  for (int i = 0; i < statements.count; i++) {
    Columns *columns = product_at(pattern, rows, statements, i);
    if (columns) return columns;
  }
  return NULL;
}

/* Partial results and last values belong to the order of the iterations. */
Columns *choose_columns(Pattern *pattern) {
  Loops nest = separable_nest(pattern);
  if (nest.count == 0 || pattern->reductions.count > 0 || pattern_has_partials(pattern) ||
      pattern->opaque_calls.count > 0 || pattern->unknown_access || pattern->loops.count < 2)
    return NULL;
  FOR_EACH(rows, nest) {
    Columns *columns = product_columns(pattern, rows);
    if (columns) return columns;
  }
  return plain_columns(pattern, nest);
}
