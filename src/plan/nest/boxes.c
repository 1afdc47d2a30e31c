/* Lets a loop start at any of its iterations. */
#include "ir/walk.h"
#include "plan/nest/lowering.h"

/* An outer loop this long gives every thread enough rows, and an inner one this short is not worth cutting.
 */
enum { ENOUGH_ROWS = 512, SHORT_ROW = 16 };

static bool only_changes_stepped(Arena *arena, Node *part, const Loop *loop) {
  Nodes all = nodes_under(arena, part);
  FOR_EACH(node, all) {
    Var *changed = node_target(node) ? node_target(node)->var : node->var;
    if (node->kind == NODE_CALL ||
        ((node_target(node) || node->kind == NODE_DECLARE) && !CONTAINS(loop->stepped, changed)))
      return false;
  }
  return true;
}

bool can_start_anywhere(Arena *arena, const Loop *outer, const Loop *inner) {
  return inner->is_independent && !inner->carries_scalar && inner->slack->depth == 0 &&
         only_changes_stepped(arena, KID(outer->node, LOOP_STEP), outer) &&
         only_changes_stepped(arena, KID(inner->node, LOOP_STEP), inner) &&
         only_changes_stepped(arena, KID(inner->node, LOOP_INIT), inner) &&
         !node_has_effects(arena, KID(inner->node, LOOP_TEST));
}

static bool can_cut_rows(Pattern *pattern, const Loop *outer, const Loop *inner) {
  Arena *arena = pattern->unit->arena;
  int64_t slack;
  if (pattern->plan.is_ordered || pattern->private_groups.count > 0 || pattern->plan.sections.count > 0)
    return false;
  if (!can_start_anywhere(arena, outer, inner)) return false;
  if (poly_is_constant(outer->slack, &slack) && slack / outer->pace >= ENOUGH_ROWS) return false;
  if (poly_is_constant(inner->slack, &slack) && slack / inner->pace < SHORT_ROW) return false;
  return node_sole_statement(KID(outer->node, LOOP_BODY)) == inner->node;
}

Loops choose_band(Pattern *pattern) {
  Loops band = {0};
  PUSH(pattern->unit->arena, band, pattern->loops.items[0]);
  if (pattern->loops.count > 1 && can_cut_rows(pattern, pattern->loops.items[0], pattern->loops.items[1]))
    PUSH(pattern->unit->arena, band, pattern->loops.items[1]);
  return band;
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
  return init ? NODE(arena, NODE_SEQUENCE, NULL, init) : NODE(arena, NODE_SEQUENCE, NULL);
}

void advance_counters(Arena *arena, const Loop *loop, Node *iterations, Node *block) {
  Nodes steps = node_operands(arena, KID(loop->node, LOOP_STEP), OP_COMMA);
  Step step;
  FOR_EACH(part, steps)
    if (node_is_step(part, &step) && CONTAINS(loop->stepped, step.var))
      PUSH(arena, block->kids, advance(arena, step, iterations));
}

Node *whole_trips(Pattern *pattern, const Loop *loop) {
  return node_call(pattern->unit->arena, &type_index, "pragmacc_trips", invariant_node(pattern, loop->slack),
                   index_constant(pattern->unit->arena, loop->pace));
}

CountedLoop restrict_to_box(Pattern *pattern, Loop *loop, int side) {
  Arena *arena = pattern->unit->arena;
  CountedLoop counted = {loop, header_setup(arena, loop),
                         node_literal(arena, &type_index, format(arena, "pcc_box.count[%d]", side)),
                         node_literal(arena, &type_index, format(arena, "pcc_box.first[%d]", side))};
  advance_counters(arena, loop, counted.first, counted.setup);
  if (CONTAINS(pattern->plan.band, loop)) return counted;
  Node *is_whole = node_literal(arena, &type_int, "pcc_box.part == PRAGMACC_ALL_PARTS");
  counted.count =
      NODE(arena, NODE_CONDITIONAL, &type_index, is_whole, whole_trips(pattern, loop), counted.count);
  return counted;
}

CountedLoop count_iterations(Pattern *pattern, Loop *loop) {
  Arena *arena = pattern->unit->arena;
  const Node *test = KID(loop->node, LOOP_TEST);
  if (test->kind != NODE_BINARY || !operator_compares(test->op) || test->op == OP_EQ || loop->distance)
    return (CountedLoop){loop};
  int larger = test->op == OP_LT || test->op == OP_LE;
  Node *slack = node_binary(arena, OP_SUB, &type_index,
                            NODE(arena, NODE_CAST, &type_index, node_copy(arena, KID(test, larger))),
                            NODE(arena, NODE_CAST, &type_index, node_copy(arena, KID(test, !larger))));
  if (test->op == OP_NE) slack = node_call(arena, &type_index, "__builtin_labs", slack, NULL);
  if (test->op != OP_LE && test->op != OP_GE) slack = node_add_term(arena, slack, -1, NULL);
  return (CountedLoop){
      loop, header_setup(arena, loop),
      node_call(arena, &type_index, "pragmacc_trips", slack, node_integer(arena, &type_index, loop->pace))};
}
