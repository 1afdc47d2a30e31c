/* A thread that walks a column keeps its vertical neighbours in registers: a read of the element that the
 * iteration before has written or read takes that value. The first iteration is peeled, and loads them all.
 */
#include "plan/gpu/gpu.h"

typedef struct {
  Node *read;
  Var *previous;
} Reuse;

typedef struct {
  Nest *nest;
  Loop *loop;
  Node *before, *after; /* the loop, and each iteration's body */
  VEC(Reuse) reuses;
  int count;
} Rotation;

static bool is_plain(const Rotation *rotation, const Access *access) {
  const Node *node = access->node;
  return access->loop == rotation->loop && node->access == access && is_plain_element(access) &&
         !access->is_reduction && type_is_scalar(node->type) &&
         !node_has_effects(rotation->nest->unit->arena, access->node);
}

static Node *assignment_to(const Rotation *rotation, const Access *write) {
  return FIND(node, nodes_under(rotation->nest->unit->arena, rotation->loop->node),
              node->kind == NODE_ASSIGN && KID(node, 0) == write->node);
}

/* The array's one write, or any read if it never changes. */
static bool is_source(const Rotation *rotation, const Array *array, const Access *access) {
  if (!is_plain(rotation, access) || !access_is_unconditional(rotation->nest->algebra, access)) return false;
  if (!access->is_write) return !array_may_change(rotation->nest, array);
  FOR_EACH(other, array->accesses)
    if (other->is_write && other != access && loop_encloses(rotation->loop, other->loop)) return false;
  FOR_EACH(overlap, rotation->nest->guards.overlaps)
    if (overlap.may_coincide && overlap.other->is_written &&
        (overlap.written == array || overlap.other == array))
      return false;
  return assignment_to(rotation, access) != NULL;
}

/* Returns the variable in which the next iteration finds the value. */
static Var *keep_value(Rotation *rotation, const Access *source) {
  Arena *arena = rotation->nest->unit->arena;
  Type *type = source->node->type;
  Var *previous = declare_new(arena, rotation->before, "previous", type, int_constant(arena, 0));
  Var *latest = declare_new(arena, rotation->before, "latest", type, int_constant(arena, 0));
  Node *value = source->is_write ? assignment_to(rotation, source) : source->node,
       *inner = node_detach(arena, value);
  *value = *assign_to(arena, latest, inner);
  for (Reuse *reuse = rotation->reuses.items; reuse < rotation->reuses.items + rotation->reuses.count;
       reuse++)
    if (reuse->read == value) reuse->read = inner;
  PUSH(arena, rotation->after->kids, assign_to(arena, previous, node_var(arena, latest)));
  rotation->count++;
  return previous;
}

static void carry_array(Rotation *rotation, const Array *array) {
  Arena *arena = rotation->nest->unit->arena;
  Accesses sources = {0};
  int first = rotation->reuses.count;
  FOR_EACH(read, array->accesses) {
    Access *source =
        read->is_write || !is_plain(rotation, read)
            ? NULL
            : FIND(each, array->accesses,
                   is_source(rotation, array, each) && access_trails(rotation->nest->algebra, read, each) &&
                       type_equal(read->node->type, each->node->type));
    if (!source) continue;
    PUSH(arena, sources, source);
    PUSH(arena, rotation->reuses, (Reuse){read->node});
  }
  FOR_EACH(source, sources) {
    Reuse *reuses = rotation->reuses.items + first;
    int earliest = INDEX_OF(sources, source);
    reuses[source_index].previous =
        earliest < source_index ? reuses[earliest].previous : keep_value(rotation, source);
  }
}

/* for (start; test;) { first; step; for (; test; step) others; break; } */
static void peel_first(Arena *arena, Node *loop, Node *first, Node *others) {
  Node *rest = node_detach(arena, loop);
  KID(rest, LOOP_INIT) = NULL;
  KID(rest, LOOP_TEST) = node_copy(arena, KID(loop, LOOP_TEST));
  KID(rest, LOOP_BODY) = others;
  KID(loop, LOOP_BODY) =
      BLOCK(arena, first, node_copy(arena, KID(loop, LOOP_STEP)), rest, NODE(arena, NODE_BREAK, NULL));
  KID(loop, LOOP_STEP) = NULL;
}

static int carry_in_loop(Nest *nest, Loop *loop) {
  Arena *arena = nest->unit->arena;
  Node *node = loop->node;
  Rotation rotation = {nest, loop, BLOCK(arena), BLOCK(arena, KID(node, LOOP_BODY))};
  FOR_EACH(array, nest->arrays)
    if (array->kind == ARRAY_MEMORY && !array->scans && !array->is_loose && !array->has_mixed_sizes)
      carry_array(&rotation, array);
  if (rotation.count == 0) return 0;
  Node *first = node_copy(arena, rotation.after);
  FOR_EACH(reuse, rotation.reuses) replace_node(reuse.read, node_var(arena, reuse.previous));
  peel_first(arena, node, first, rotation.after);
  PUSH(arena, rotation.before->kids, node_detach(arena, node));
  *node = *rotation.before;
  return rotation.count;
}

/* The loop of another kernel's part has left the tree. */
static bool can_peel(const Loop *loop) {
  const Node *node = loop->node;
  return !loop->has_inner_loop && node->kind == NODE_LOOP && KID(node, LOOP_TEST) && KID(node, LOOP_STEP) &&
         !node_contains_kind(node, NODE_CONTINUE) && !node_contains_kind(node, NODE_GOTO) &&
         !node_contains_kind(node, NODE_LABEL);
}

int carry_neighbours(Nest *nest, const Loop *point) {
  int count = 0;
  FOR_EACH(loop, nest->loops)
    if (loop != point && loop_encloses(point, loop) && can_peel(loop)) count += carry_in_loop(nest, loop);
  return count;
}

Node *test_for_distinct_arrays(Launch *launch) {
  Arena *arena = launch->nest->unit->arena;
  Node *test = NULL;
  FOR_EACH(overlap, launch->nest->guards.overlaps) {
    if (!overlap.may_coincide) continue;
    if (overlap.written->level > 0 || overlap.written->inspection || overlap.other->inspection) return NULL;
    Node *differ =
        node_binary(arena, OP_NE, &type_int,
                    as_pointer_to(arena, &type_char, invariant_value(launch, overlap.written->root)),
                    as_pointer_to(arena, &type_char, invariant_value(launch, overlap.other->root)));
    test = test ? node_binary(arena, OP_AND, &type_int, test, differ) : differ;
  }
  return test;
}
