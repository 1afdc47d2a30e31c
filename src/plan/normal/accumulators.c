/* Scalar replacement. An element that an iteration sets, and that its inner loops then update, is held in a
 * scalar and stored once. Lanes can keep that in registers. */
#include "plan/cost.h"
#include "plan/normal/normal.h"

static bool are_different_elements(Algebra *algebra, const Access *a, const Access *b) {
  int64_t distance;
  return !a->array->has_mixed_sizes && !have_same_subscripts(a, b) &&
         ALL(index, a->index,
             index == b->index.items[index_index] ||
                 (index_index == a->index.count - 1 &&
                  poly_equals(LAST(a->array->dimensions)->stride, a->array->element_size) &&
                  poly_is_constant(poly_sub(algebra, index, b->index.items[index_index]), &distance)));
}

/* The accesses to its element, if it is the first of them and every other goes to a neighbour; else none. */
static Accesses uses_of(const Nest *nest, const Access *first) {
  Accesses uses = {0};
  FOR_EACH(access, first->array->accesses) {
    if (have_same_subscripts(access, first))
      PUSH(nest->unit->arena, uses, access);
    else if (!are_different_elements(nest->algebra, access, first))
      return (Accesses){0};
  }
  return uses.items[0] == first ? uses : (Accesses){0};
}

/* All uses are spelled alike, and mean one element throughout an iteration of the loop. */
static bool is_one_element(const Nest *nest, Accesses uses, const Loop *point, Node *element) {
  Arena *arena = nest->unit->arena;
  return type_is_scalar(element->type) && element->kind == NODE_INDEX && !node_has_effects(arena, element) &&
         !node_mentions_any(element, assigned_variables(arena, KID(point->node, LOOP_BODY))) &&
         ALL(access, uses,
             loop_encloses(point, access->loop) && node_equal(access->node, element) &&
                 ALL(index, access->index, !index->from_data)) &&
         ALL(node, nodes_under(arena, point->node),
             !node_equal(node, element) || ANY(access, uses, access->node == node));
}

static bool is_updated_often(Accesses uses, const Loop *point) {
  return ANY(
      access, uses,
      access->is_write && access->loop && access->loop != point && loop_encloses(point, access->loop) &&
          (window_points(point, access->loop) == 0 || window_points(point, access->loop) > UNROLLED_LOOP));
}

static bool starts_sum(const Nest *nest, const Access *first) {
  Arena *arena = nest->unit->arena;
  const Loop *point = first->loop;
  if (!is_shared_data(first->array) || !point || !point->bound || !first->store ||
      first->store->op != OP_NONE || first->store->kind != NODE_ASSIGN)
    return false;
  Accesses uses = uses_of(nest, first);
  Node *body = KID(point->node, LOOP_BODY);
  return is_updated_often(uses, point) && !node_contains_kind(body, NODE_CONTINUE) &&
         !node_contains_kind(body, NODE_GOTO) &&
         ANY(statement, node_statements(arena, body),
             statement->kind == NODE_ASSIGN && CONTAINS(sure_parts(arena, statement), first->store)) &&
         ALL(access, first->array->accesses, loop_encloses(point, access->loop)) &&
         is_one_element(nest, uses, point, first->node);
}

/* The guards may allow another array to be this one. That stays right if it is only read before the sum
 * starts. Two sums in one element are no way of working in place, so the guards will part those. */
static bool can_be_scalar(const Nest *nest, const Access *first) {
  const Array *array = first->array;
  if (!starts_sum(nest, first)) return false;
  FOR_EACH(overlap, nest->guards.overlaps) {
    const Array *other = overlap.written == array ? overlap.other
                         : overlap.other == array ? overlap.written
                                                  : NULL;
    if (other && overlap.may_coincide && !starts_sum(nest, other->accesses.items[0]) &&
        !ALL(access, other->accesses, access->order < first->order))
      return false;
  }
  return true;
}

bool has_sums_in_elements(const Nest *nest) {
  return verdict_is_fast(nest->verdict) && !nest->seeks_wavefront &&
         ANY(array, nest->arrays, ANY(access, array->accesses, can_be_scalar(nest, access)));
}

/* The innermost block that holds all its uses, where the variables of its subscripts are known. */
static Node *block_around(Arena *arena, Accesses uses, Node *body) {
  Node *block = NULL;
  FOR_EACH_OF(node, nodes_under(arena, body))
    if ((is_statement_list(node) || node->kind == NODE_VALUE_BLOCK) &&
        ALL(access, uses, node_contains(node, access->node)))
      block = node;
  return block;
}

static void hold_in_scalar(Nest *nest, Accesses uses) {
  Arena *arena = nest->unit->arena;
  const Access *first = uses.items[0];
  Var *sum = var_new(arena, "sum", first->node->type);
  Node **body = &KID(first->loop->node, LOOP_BODY), *block = block_around(arena, uses, *body);
  PUSH(arena, block->kids, node_assign(arena, OP_NONE, node_copy(arena, first->node), node_var(arena, sum)));
  LAST(block->kids)->at = first->store->at;
  LAST(block->kids)->is_delayed_store = true;
  FOR_EACH(access, uses) replace_node(access->node, node_var(arena, sum));
  *body = BLOCK(arena, node_declare(arena, sum, NULL), *body);
}

bool sum_in_scalars(Nest *copy) {
  VEC(Accesses) sums = {0};
  FOR_EACH(array, copy->arrays)
    FOR_EACH(access, array->accesses)
      if (can_be_scalar(copy, access)) PUSH(copy->unit->arena, sums, uses_of(copy, access));
  FOR_EACH(uses, sums) hold_in_scalar(copy, uses);
  return true;
}
