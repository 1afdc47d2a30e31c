/* The leaf of a wavefront: a piece of a row, or the same columns of several rows, each trailing the one
 * above. One row waits on its own results from point to point; several together keep the processor busy. */
#include "ir/walk.h"
#include "plan/nest/lowering.h"

static Node *box_value(Arena *arena, const char *member, int side) {
  return node_literal(arena, &type_index, format(arena, "pcc_box.%s[%d]", member, side));
}

/* A box may reach one column past the row's last, where the statements after the loop run. */
static Node *holds_column(Arena *arena, int side, Node *column) {
  Node *end =
      index_operation(arena, OP_ADD, box_value(arena, "first", side), box_value(arena, "count", side));
  return node_join(arena, OP_AND, index_operation(arena, OP_LE, box_value(arena, "first", side), column),
                   index_operation(arena, OP_LT, column, end));
}

static Node *row_length(Pattern *pattern, const Loop *loop) {
  Arena *arena = pattern->unit->arena;
  Algebra *algebra = &pattern->algebra;
  const Symbol *row = pattern->loops.items[0]->counter;
  int64_t growth = 0;
  poly_is_constant(poly_coefficient(algebra, loop->slack, row), &growth);
  Node *slack =
      invariant_node(pattern, poly_substitute(algebra, loop->slack, row, poly_constant(algebra, 0)));
  if (growth != 0)
    slack = index_operation(
        arena, OP_ADD, slack,
        index_operation(arena, OP_MUL, index_constant(arena, growth), box_value(arena, "first", 0)));
  return node_call(arena, &type_index, "pragmacc_trips", slack, index_constant(arena, loop->pace));
}

static void confine_to_ends(Pattern *pattern, const Loop *inner) {
  Arena *arena = pattern->unit->arena;
  Nodes statements = node_statements(arena, KID(inner->parent->node, LOOP_BODY));
  int position = INDEX_OF(statements, inner->node);
  FOR_EACH(statement, statements) {
    if (statement_index == position || statement_is_repeatable(pattern, statement)) continue;
    Node *column = statement_index < position ? index_constant(arena, 0) : row_length(pattern, inner);
    *statement = *NODE(arena, NODE_IF, NULL, holds_column(arena, inner->depth - 1, column),
                       node_detach(arena, statement), NULL);
  }
}

static CountedLoop within_row(Pattern *pattern, Loop *loop) {
  Arena *arena = pattern->unit->arena;
  CountedLoop counted = restrict_to_box(pattern, loop, loop->depth - 1);
  if (loop->depth > 1)
    counted.count = index_minimum(arena, counted.count,
                                  index_operation(arena, OP_SUB, row_length(pattern, loop),
                                                  box_value(arena, "first", loop->depth - 1)));
  return counted;
}

/* Sets up row `row` of the box in `block`, and returns its body and step. */
static Node *trailing_row(Pattern *pattern, const Loop *inner, int row, Node *block) {
  Arena *arena = pattern->unit->arena;
  Nodes statements = node_statements(arena, KID(inner->parent->node, LOOP_BODY));
  Node *setup = NODE(arena, NODE_SEQUENCE, NULL);
  for (int i = 0; statements.items[i] != inner->node; i++)
    if (statement_is_repeatable(pattern, statements.items[i])) PUSH(arena, setup->kids, statements.items[i]);
  if (KID(inner->node, LOOP_INIT)) PUSH(arena, setup->kids, KID(inner->node, LOOP_INIT));
  advance_counters(arena, inner,
                   index_operation(arena, OP_SUB, box_value(arena, "first", inner->depth - 1),
                                   index_constant(arena, (int64_t)row * pattern->plan.lag)),
                   setup);
  Node *code = NODE(arena, NODE_SEQUENCE, NULL, setup,
                    NODE(arena, NODE_BLOCK, NULL, KID(inner->node, LOOP_BODY), KID(inner->node, LOOP_STEP)));
  Table renamed = {0};
  declare_stepped(arena, inner->parent, index_constant(arena, row), &renamed, block);
  declare_own_scratch(arena, code, &renamed, block);
  code = node_clone(arena, code, &renamed);
  PUSH(arena, block->kids, KID(code, 0));
  return KID(code, 1);
}

static Node *interleaved_rows(Pattern *pattern, const Loop *inner) {
  Arena *arena = pattern->unit->arena;
  Node *block =
      NODE(arena, NODE_BLOCK, NULL, restrict_to_box(pattern, inner->parent, inner->depth - 2).setup);
  Node *body = NODE(arena, NODE_BLOCK, NULL);
  for (int row = 0; row < pattern->plan.interleaved_rows; row++)
    PUSH(arena, body->kids, trailing_row(pattern, inner, row, block));
  Var *left = declare_new(arena, block, "left", &type_index, box_value(arena, "count", inner->depth - 1));
  PUSH(arena, block->kids, count_down(arena, left, 1, NULL, body));
  return node_copy(arena, block);
}

/* A stored value takes a few iterations to be readable at full speed. Integer chains are short as they are.
 */
static void choose_interleaving(Pattern *pattern, const Loop *inner) {
  enum { MOST_ROWS = 8, OPERATIONS = 240, STORE_DISTANCE = 3 };
  bool is_floating = false;
  FOR_EACH(array, pattern->arrays)
    is_floating |= array->kind == ARRAY_MEMORY && array->is_written && array->element &&
                   type_is_floating(array->element);
  if (inner->has_inner_loop || inner->is_independent || !is_floating || !loop_is_rectangular(inner) ||
      node_contains_kind(inner->node, NODE_CONTINUE) || pattern->plan.environment.orders_errno)
    return;
  int rows = OPERATIONS / inner->operations;
  pattern->plan.interleaved_rows = rows < 2 ? 0 : rows > MOST_ROWS ? MOST_ROWS : rows;
  pattern->plan.lag = inner->skew + STORE_DISTANCE;
}

void confine_wavefront(Pattern *pattern, void (*rebuild)(Pattern *pattern, CountedLoop counted)) {
  Arena *arena = pattern->unit->arena;
  VEC(CountedLoop) counted = {0};
  FOR_EACH(loop, pattern->wavefront) {
    if (loop_index > 0) confine_to_ends(pattern, loop);
    PUSH(arena, counted, within_row(pattern, loop));
  }
  track_last_values(pattern);
  FOR_EACH(loop, counted) rebuild(pattern, loop);
}

void plan_wavefront(Pattern *pattern) {
  Arena *arena = pattern->unit->arena;
  Loop *inner = LAST(pattern->wavefront);
  choose_interleaving(pattern, inner);
  Node *together = pattern->plan.interleaved_rows ? interleaved_rows(pattern, inner) : NULL;
  confine_wavefront(pattern, rebuild_loop);
  if (!together) return;
  Node *rows = inner->parent->node,
       *is_together = node_literal(arena, &type_int, "pcc_box.part == PRAGMACC_INTERLEAVED");
  *rows = *NODE(arena, NODE_IF, NULL, is_together, together, node_detach(arena, rows));
}
