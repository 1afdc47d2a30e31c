/* Lets a loop start at any of its iterations. */
#include "plan/nest/choose.h"
#include "plan/nest/lowering.h"

static bool only_changes_stepped(Arena *arena, Node *part, const Loop *loop) {
  FOR_EACH_OF(node, nodes_under(arena, part)) {
    Var *changed = node_target(node) ? node_target(node)->var : node->var;
    if (node->kind == NODE_CALL ||
        ((node_target(node) || node->kind == NODE_DECLARE) && !CONTAINS(loop->stepped, changed)))
      return false;
  }
  return true;
}

bool can_start_anywhere(Arena *arena, const Loop *outer, const Loop *inner) {
  return inner->bound && inner->bound->depth == 0 &&
         only_changes_stepped(arena, KID(outer->node, LOOP_STEP), outer) &&
         only_changes_stepped(arena, KID(inner->node, LOOP_STEP), inner) &&
         only_changes_stepped(arena, KID(inner->node, LOOP_INIT), inner) &&
         !node_has_effects(arena, KID(inner->node, LOOP_TEST));
}

/* In unsigned arithmetic, since the product may overflow where the sum does not. */
static Node *advance(Arena *arena, Step step, Node *iterations) {
  bool is_pointer = step.var->type->kind == TYPE_POINTER;
  Type *wide = is_pointer ? &type_index : type_unsigned(8);
  Node *distance = node_convert(arena, wide, iterations);
  if (step.amount)
    distance =
        node_binary(arena, OP_MUL, wide, distance, node_convert(arena, wide, node_copy(arena, step.amount)));
  return node_assign(arena, step.op, node_var(arena, step.var), distance);
}

static Node *header_setup(Arena *arena, const Loop *loop) {
  Node *init = KID(loop->node, LOOP_INIT);
  return init ? SEQUENCE(arena, init) : SEQUENCE(arena);
}

void advance_counters(Arena *arena, const Loop *loop, Node *iterations, Node *block) {
  Nodes steps = node_operands(arena, KID(loop->node, LOOP_STEP), OP_COMMA);
  Step step;
  FOR_EACH(part, steps)
    if (node_is_step(part, &step) && CONTAINS(loop->stepped, step.var))
      PUSH(arena, block->kids, advance(arena, step, iterations));
}

Node *trips_within(Arena *arena, const Loop *loop, Node *bound) {
  return CALL(arena, INTRINSIC_TRIPS, bound, index_constant(arena, loop->step));
}

Node *whole_trips(Lowering *lowering, const Loop *loop) {
  return trips_within(lowering->arena, loop, invariant_node(lowering->launch, loop->bound));
}

Node *box_first(Arena *arena, int side) { return node_intrinsic(arena, INTRINSIC_BOX_FIRST, side); }

Node *box_count(Arena *arena, int side) { return node_intrinsic(arena, INTRINSIC_BOX_COUNT, side); }

Node *box_part(Arena *arena) { return node_intrinsic(arena, INTRINSIC_BOX_PART, 0); }

CountedLoop restrict_to_box(Lowering *lowering, Loop *loop, int side) {
  Arena *arena = lowering->arena;
  CountedLoop counted = {loop, header_setup(arena, loop), box_count(arena, side), box_first(arena, side)};
  advance_counters(arena, loop, counted.first, counted.setup);
  if (CONTAINS(lowering->band, loop)) return counted;
  Node *is_whole = compare(arena, OP_EQ, box_part(arena), node_intrinsic(arena, INTRINSIC_ALL_PARTS, 0));
  counted.count =
      NODE(arena, NODE_CONDITIONAL, &type_index, is_whole, whole_trips(lowering, loop), counted.count);
  return counted;
}

bool is_countable(const Loop *loop) {
  const Node *test = KID(loop->node, LOOP_TEST);
  return loop->bound && test->kind == NODE_BINARY && operator_compares(test->op) && test->op != OP_EQ &&
         !loop->distance;
}

CountedLoop count_iterations(Arena *arena, Loop *loop) {
  const Node *test = KID(loop->node, LOOP_TEST);
  int larger = test->op == OP_LT || test->op == OP_LE;
  Node *high = cast_to(arena, &type_index, node_copy(arena, KID(test, larger)));
  Node *low = cast_to(arena, &type_index, node_copy(arena, KID(test, !larger)));
  Node *bound = index_operation(arena, OP_SUB, high, low);
  if (test->op == OP_NE) bound = CALL(arena, INTRINSIC_ABS, bound);
  if (test->op != OP_LE && test->op != OP_GE) bound = node_add_term(arena, bound, -1, NULL);
  return (CountedLoop){loop, header_setup(arena, loop), trips_within(arena, loop, bound)};
}

CountedLoop counted_loop(Lowering *lowering, Loop *loop) {
  bool is_cut = CONTAINS(lowering->band, loop) || schedule_find(lowering->schedule, TRANSFORM_CUT, loop);
  return is_cut ? restrict_to_box(lowering, loop, loop->depth - 1) : count_iterations(lowering->arena, loop);
}

Node *stepped_loop(Arena *arena, Var *position, Node *count, const Node *header, Node *body) {
  Node *loop = counting_loop(arena, position, count, int_constant(arena, 1), body);
  if (KID(header, LOOP_STEP))
    KID(loop, LOOP_STEP) =
        node_binary(arena, OP_COMMA, &type_void, KID(loop, LOOP_STEP), KID(header, LOOP_STEP));
  loop->hint = header->hint;
  loop->at = header->at;
  return loop;
}
