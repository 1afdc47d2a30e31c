/* Wavefronts. Rectangles of skewed columns depend only on those above them and to their left. A kernel runs a
 * piece of a row, or the same columns of several rows, each trailing the one above: one row waits on its own
 * results from point to point, and several together keep the processor busy. */
#include "plan/cost.h"
#include "plan/nest/choose.h"
#include "plan/nest/lowering.h"

static bool add_least_skew(const Nest *nest, Schedule *schedule, Loop *loop, const Dependence **blame) {
  Arena *arena = nest->unit->arena;
  for (int skew = 0; skew <= LARGEST_SKEW; skew++) {
    Schedule skewed =
        skew ? schedule_with(arena, *schedule, (Transform){TRANSFORM_SKEW, loop, .amount = skew}) : *schedule;
    Schedule tiled = schedule_with(arena, skewed, (Transform){TRANSFORM_TILE, loop});
    if ((*blame = violated_dependence(nest, tiled))) continue;
    *schedule = tiled;
    return true;
  }
  return false;
}

Schedule wavefront_schedule(const Nest *nest, const Dependence **blame) {
  Schedule schedule = {0};
  FOR_EACH(loop, nest->wavefront)
    if (loop_index > 0 && !add_least_skew(nest, &schedule, loop, blame)) break;
  return schedule;
}

/* Integer chains are short as they are. */
Schedule interleave_rows(const Launch *launch, Schedule schedule) {
  const Nest *nest = launch->nest;
  Loop *inner = LAST(schedule).loop;
  bool is_floating = false;
  FOR_EACH(array, nest->arrays)
    is_floating |= array->kind == ARRAY_MEMORY && array->is_written && array->element &&
                   type_is_floating(array->element);
  if (inner->has_inner_loop || inner->is_independent || !is_floating || !loop_is_rectangular(inner) ||
      node_contains_kind(inner->node, NODE_CONTINUE) || launch->environment.orders_errno)
    return schedule;
  int rows = INTERLEAVED_OPERATIONS / inner->operations;
  if (rows > 1)
    try_transform(nest, &schedule,
                  (Transform){TRANSFORM_JAM, inner->parent, inner,
                              rows > MOST_INTERLEAVED_ROWS ? MOST_INTERLEAVED_ROWS : rows,
                              schedule_skew(schedule, inner) + STORE_DISTANCE});
  return schedule;
}

/* A box may reach one column past the row's last, where the statements after the loop run. */
static Node *holds_column(Arena *arena, int side, Node *column) {
  Node *first = box_first(arena, side), *end = index_operation(arena, OP_ADD, first, box_count(arena, side));
  return node_join(arena, OP_AND, compare(arena, OP_LE, first, column), compare(arena, OP_LT, column, end));
}

static Node *row_length(Lowering *lowering, const Loop *loop) {
  Arena *arena = lowering->arena;
  Algebra *algebra = lowering->nest->algebra;
  const Symbol *row = lowering->nest->loops.items[0]->counter;
  int64_t growth = 0;
  poly_is_constant(poly_coefficient(algebra, loop->bound, row), &growth);
  Node *bound =
      invariant_node(lowering->launch, poly_substitute(algebra, loop->bound, row, poly_constant(algebra, 0)));
  if (growth != 0)
    bound =
        index_operation(arena, OP_ADD, bound,
                        index_operation(arena, OP_MUL, index_constant(arena, growth), box_first(arena, 0)));
  return trips_within(arena, loop, bound);
}

static void confine_to_ends(Lowering *lowering, const Loop *inner) {
  Arena *arena = lowering->arena;
  Nodes statements = node_statements(arena, KID(inner->parent->node, LOOP_BODY));
  int position = INDEX_OF(statements, inner->node);
  FOR_EACH(statement, statements) {
    if (statement_index == position || statement_is_repeatable(lowering->nest, statement)) continue;
    Node *column = statement_index < position ? index_constant(arena, 0) : row_length(lowering, inner);
    *statement =
        *if_then(arena, holds_column(arena, inner->depth - 1, column), node_detach(arena, statement));
  }
}

static CountedLoop within_row(Lowering *lowering, Loop *loop) {
  CountedLoop counted = restrict_to_box(lowering, loop, loop->depth - 1);
  if (loop->depth == 1) return counted;
  Node *rest = index_operation(lowering->arena, OP_SUB, row_length(lowering, loop), counted.first);
  counted.count = CALL(lowering->arena, INTRINSIC_MIN, counted.count, rest);
  return counted;
}

/* Sets up row `row` of the box in `block`, and returns its body and step. */
static Node *trailing_row(Lowering *lowering, const Transform *jam, int row, Node *block) {
  Arena *arena = lowering->arena;
  const Loop *inner = jam->other;
  Nodes statements = node_statements(arena, KID(inner->parent->node, LOOP_BODY));
  Node *setup = SEQUENCE(arena);
  for (int i = 0; statements.items[i] != inner->node; i++)
    if (statement_is_repeatable(lowering->nest, statements.items[i]))
      PUSH(arena, setup->kids, statements.items[i]);
  if (KID(inner->node, LOOP_INIT)) PUSH(arena, setup->kids, KID(inner->node, LOOP_INIT));
  Node *lag = index_constant(arena, (int64_t)row * jam->lag);
  advance_counters(arena, inner, index_operation(arena, OP_SUB, box_first(arena, inner->depth - 1), lag),
                   setup);
  Node *code = SEQUENCE(arena, setup, BLOCK(arena, KID(inner->node, LOOP_BODY), KID(inner->node, LOOP_STEP)));
  Table renamed = {0};
  declare_stepped(arena, inner->parent, index_constant(arena, row), &renamed, block);
  declare_own_scratch(arena, code, &renamed, block);
  code = node_clone(arena, code, &renamed);
  PUSH(arena, block->kids, KID(code, 0));
  return KID(code, 1);
}

static Node *interleaved_rows(Lowering *lowering, const Transform *jam) {
  const Loop *inner = jam->other;
  Arena *arena = lowering->arena;
  Node *block = BLOCK(arena, restrict_to_box(lowering, inner->parent, inner->depth - 2).setup);
  Node *body = BLOCK(arena);
  for (int row = 0; row < jam->amount; row++)
    PUSH(arena, body->kids, trailing_row(lowering, jam, row, block));
  Var *left = declare_new(arena, block, "left", &type_index, box_count(arena, inner->depth - 1));
  PUSH(arena, block->kids, count_down(arena, left, 1, NULL, body));
  return node_copy(arena, block);
}

void confine_wavefront(Lowering *lowering) {
  VEC(CountedLoop) counted = {0};
  FOR_EACH(loop, lowering->band) {
    if (loop_index > 0) confine_to_ends(lowering, loop);
    PUSH(lowering->arena, counted, within_row(lowering, loop));
  }
  track_last_values(lowering->nest);
  FOR_EACH(loop, counted) rebuild_loop(lowering, loop);
}

void lower_wavefront(Lowering *lowering) {
  Arena *arena = lowering->arena;
  const Transform *jam = schedule_find(lowering->schedule, TRANSFORM_JAM, NULL);
  Node *together = jam ? interleaved_rows(lowering, jam) : NULL;
  confine_wavefront(lowering);
  if (!jam) return;
  Node *rows = jam->loop->node;
  Node *is_together = compare(arena, OP_EQ, box_part(arena), node_intrinsic(arena, INTRINSIC_INTERLEAVED, 0));
  *rows = *NODE(arena, NODE_IF, NULL, is_together, together, node_detach(arena, rows));
}
