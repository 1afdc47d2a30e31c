/* Scalar replacement. An element that an iteration sets, and that its inner loops then update, is held in a
 * scalar and stored once. Lanes can keep that in registers. */
#include "plan/cost.h"
#include "plan/normal/normal.h"

/* All uses of the array are spelled alike, and mean one element throughout an iteration of the loop. */
static bool is_one_element(const Nest *nest, const Array *array, const Loop *point, Node *element) {
  Arena *arena = nest->unit->arena;
  return type_is_scalar(element->type) && element->kind == NODE_INDEX && !node_has_effects(arena, element) &&
         !node_mentions_any(element, assigned_variables(arena, KID(point->node, LOOP_BODY))) &&
         ALL(access, array->accesses,
             loop_encloses(point, access->loop) && node_equal(access->node, element) &&
                 ALL(index, access->index,
                     !index->from_data && index == array->accesses.items[0]->index.items[index_index])) &&
         ALL(node, nodes_under(arena, point->node),
             !node_equal(node, element) || ANY(access, array->accesses, access->node == node));
}

static bool is_updated_often(const Array *array, const Loop *point) {
  return ANY(
      access, array->accesses,
      access->is_write && access->loop && access->loop != point && loop_encloses(point, access->loop) &&
          (window_points(point, access->loop) == 0 || window_points(point, access->loop) > UNROLLED_LOOP));
}

static bool starts_sum(const Nest *nest, const Array *array) {
  Arena *arena = nest->unit->arena;
  const Access *first = array->accesses.items[0];
  const Loop *point = first->loop;
  if (!is_shared_data(array) || !point || !point->bound || !first->store || first->store->op != OP_NONE ||
      first->store->kind != NODE_ASSIGN || !is_updated_often(array, point))
    return false;
  Node *body = KID(point->node, LOOP_BODY);
  return !node_contains_kind(body, NODE_CONTINUE) && !node_contains_kind(body, NODE_GOTO) &&
         ANY(statement, node_statements(arena, body),
             statement->kind == NODE_ASSIGN && CONTAINS(sure_parts(arena, statement), first->store)) &&
         is_one_element(nest, array, point, first->node);
}

/* The guards may allow another array to be this one. That stays right if it is only read before the sum
 * starts. Two sums in one element are no way of working in place, so the guards will part those. */
static bool can_be_scalar(const Nest *nest, const Array *array) {
  if (!starts_sum(nest, array)) return false;
  FOR_EACH(overlap, nest->guards.overlaps) {
    const Array *other = overlap.written == array ? overlap.other
                         : overlap.other == array ? overlap.written
                                                  : NULL;
    if (other && overlap.may_coincide && !starts_sum(nest, other) &&
        !ALL(access, other->accesses, access->order < array->accesses.items[0]->order))
      return false;
  }
  return true;
}

bool has_sums_in_elements(const Nest *nest) {
  return verdict_is_fast(nest->verdict) && !nest->seeks_wavefront &&
         ANY(array, nest->arrays, can_be_scalar(nest, array));
}

/* The innermost block that holds all its uses, where the variables of its subscripts are known. */
static Node *block_around(Arena *arena, const Array *array, Node *body) {
  Node *block = NULL;
  FOR_EACH_OF(node, nodes_under(arena, body))
    if ((is_statement_list(node) || node->kind == NODE_VALUE_BLOCK) &&
        ALL(access, array->accesses, node_contains(node, access->node)))
      block = node;
  return block;
}

static void hold_in_scalar(Nest *nest, const Array *array) {
  Arena *arena = nest->unit->arena;
  const Access *first = array->accesses.items[0];
  Var *sum = var_new(arena, "sum", first->node->type);
  Node **body = &KID(first->loop->node, LOOP_BODY), *block = block_around(arena, array, *body);
  PUSH(arena, block->kids, node_assign(arena, OP_NONE, node_copy(arena, first->node), node_var(arena, sum)));
  LAST(block->kids)->at = first->store->at;
  LAST(block->kids)->is_delayed_store = true;
  FOR_EACH(access, array->accesses) replace_node(access->node, node_var(arena, sum));
  *body = BLOCK(arena, node_declare(arena, sum, NULL), *body);
}

bool sum_in_scalars(Nest *copy) {
  Arrays sums = {0};
  FOR_EACH(array, copy->arrays)
    if (can_be_scalar(copy, array)) PUSH(copy->unit->arena, sums, array);
  FOR_EACH(array, sums) hold_in_scalar(copy, array);
  return true;
}
