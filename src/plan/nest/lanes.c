/* Finds the statements that a schedule's lanes run, and puts their code in the tree. */
#include "plan/nest/lanes.h"

/* `for k { scalars; for j body }` becomes the program `for k { scalars; body }` of each j. */
static bool exchange_depth(const Nest *nest, Lanes *layout) {
  Arena *arena = nest->unit->arena;
  Nodes statements = node_statements(arena, KID(layout->depth->node, LOOP_BODY));
  Node *body = BLOCK(arena);
  FOR_EACH(statement, statements) {
    bool is_last = statement_index == statements.count - 1;
    if (is_last ? statement != layout->loop->node : !statement_is_repeatable(nest, statement)) return false;
    PUSH(arena, body->kids, is_last ? KID(statement, LOOP_BODY) : statement);
  }
  layout->exchanged = node_detach(arena, layout->depth->node);
  KID(layout->exchanged, LOOP_BODY) = body;
  return true;
}

/* Scalars that come before the product are computed again wherever they are needed. */
static bool distribute_row(const Nest *nest, Lanes *layout, const Loop *product) {
  Arena *arena = nest->unit->arena;
  Nodes statements = node_statements(arena, KID(layout->rows->node, LOOP_BODY));
  int position = INDEX_OF(statements, product->node);
  FOR_EACH(statement, statements) {
    bool is_scalar = statement_is_repeatable(nest, statement);
    if (is_scalar ? statement_index > position : !statement_leaves_no_scalar(nest, statement)) return false;
    if (is_scalar) PUSH(arena, layout->program->kids, statement);
    if (statement_index < position) PUSH(arena, layout->before, statement);
    if (statement_index > position || is_scalar) PUSH(arena, layout->after, statement);
  }
  return position >= 0;
}

static bool lay_out_product(const Nest *nest, Lanes *layout, const Transform *jam, const Transform *pack) {
  Arena *arena = nest->unit->arena;
  bool is_exchanged = layout->loop->parent == pack->loop;
  layout->rows = layout->innermost = jam->loop;
  layout->height = jam->amount;
  layout->depth = pack->loop;
  layout->program = BLOCK(arena);
  if (!distribute_row(nest, layout, is_exchanged ? layout->depth : layout->loop) ||
      (is_exchanged && !exchange_depth(nest, layout)))
    return false;
  PUSH(arena, layout->program->kids, is_exchanged ? layout->exchanged : KID(layout->loop->node, LOOP_BODY));
  return true;
}

Lanes *lanes_of(const Nest *nest, Schedule schedule) {
  const Transform *lanes = schedule_find(schedule, TRANSFORM_LANES, NULL),
                  *moved = schedule_find(schedule, TRANSFORM_INTERCHANGE, NULL),
                  *pack = schedule_find(schedule, TRANSFORM_PACK, NULL);
  Loop *loop = lanes ? lanes->loop : moved->loop, *innermost = moved ? moved->other : loop;
  Lanes *layout =
      NEW(nest->unit->arena, Lanes, loop, innermost, KID(innermost->node, LOOP_BODY), .is_plain = !lanes);
  if (!lanes) return layout;
  layout->width = lanes->amount;
  if ((pack && !lay_out_product(nest, layout, schedule_find(schedule, TRANSFORM_JAM, NULL), pack)) ||
      !assign_roles(nest, layout))
    return NULL;
  layout->is_fixed = schedule_find(schedule, TRANSFORM_REGISTERS, loop) && layout->scratch.count == 0;
  return pack && !layout->is_fixed ? NULL : layout;
}

/* The lanes leave their own place, and go inside the innermost of the independent loops. */
static void move_lanes_inwards(Arena *arena, const Lanes *layout, Node *code) {
  Node *lanes = layout->loop->node, *innermost = layout->innermost->node;
  if (layout->rows || lanes == innermost) {
    *innermost = *code;
    return;
  }
  KID(innermost, LOOP_BODY) = code;
  innermost->hint = HINT_NONE;
  *lanes = *BLOCK(arena, KID(lanes, LOOP_BODY));
}

static Node *as_innermost_loop(Arena *arena, const Lanes *layout, CountedLoop lanes) {
  Node *block = BLOCK(arena, lanes.setup);
  Var *left = declare_new(arena, block, "left", &type_index, lanes.count);
  PUSH(arena, block->kids, count_down(arena, left, 1, KID(layout->loop->node, LOOP_STEP), layout->program));
  LAST(block->kids)->hint = layout->innermost->node->hint;
  return block;
}

void lower_lanes(Lowering *lowering) {
  Arena *arena = lowering->arena;
  const Lanes *layout = lanes_of(lowering->nest, lowering->schedule);
  CountedLoop lanes = counted_loop(lowering, layout->loop), rows = {0};
  if (layout->rows) rows = counted_loop(lowering, layout->rows);
  move_lanes_inwards(arena, layout,
                     layout->is_plain ? as_innermost_loop(arena, layout, lanes)
                                      : write_lanes(lowering, layout, lanes, rows));
  FOR_EACH(loop, lowering->band)
    if (loop != layout->loop && loop != layout->rows) rebuild_loop(lowering, counted_loop(lowering, loop));
}
