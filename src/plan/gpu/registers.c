/* A thread that walks a column keeps its vertical neighbours in registers: a read of the element that the
 * iteration before has written or read takes that value. */
#include "plan/gpu/gpu.h"

typedef struct {
  Nest *nest;
  Loop *loop;
  Node *before, *after; /* the loop, and each iteration's body */
  Var *has_previous;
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

static void keep_value(Rotation *rotation, const Access *source, Accesses readers) {
  Arena *arena = rotation->nest->unit->arena;
  Type *type = source->node->type;
  Var *previous = declare_new(arena, rotation->before, "previous", type, int_constant(arena, 0));
  Var *latest = declare_new(arena, rotation->before, "latest", type, int_constant(arena, 0));
  Node *value = source->is_write ? assignment_to(rotation, source) : source->node;
  *value = *assign_to(arena, latest, node_detach(arena, value));
  FOR_EACH(read, readers)
    *read->node = *NODE(arena, NODE_CONDITIONAL, type, node_var(arena, rotation->has_previous),
                        node_var(arena, previous), node_detach(arena, read->node));
  PUSH(arena, rotation->after->kids, assign_to(arena, previous, node_var(arena, latest)));
  rotation->count++;
}

static void carry_array(Rotation *rotation, const Array *array) {
  FOR_EACH(source, array->accesses) {
    Accesses readers = {0};
    if (!is_source(rotation, array, source)) continue;
    FOR_EACH(read, array->accesses)
      if (!read->is_write && is_plain(rotation, read) &&
          access_trails(rotation->nest->algebra, read, source) &&
          type_equal(read->node->type, source->node->type))
        PUSH(rotation->nest->unit->arena, readers, read);
    if (readers.count > 0) keep_value(rotation, source, readers);
  }
}

static int carry_in_loop(Nest *nest, Loop *loop) {
  Arena *arena = nest->unit->arena;
  Node *node = loop->node;
  Rotation rotation = {nest, loop, BLOCK(arena), BLOCK(arena, KID(node, LOOP_BODY))};
  rotation.has_previous =
      declare_new(arena, rotation.before, "has_previous", &type_int, int_constant(arena, 0));
  FOR_EACH(array, nest->arrays)
    if (array->kind == ARRAY_MEMORY && !array->scans && !array->is_loose && !array->has_mixed_sizes)
      carry_array(&rotation, array);
  if (rotation.count == 0) return 0;
  PUSH(arena, rotation.after->kids, assign_to(arena, rotation.has_previous, int_constant(arena, 1)));
  KID(node, LOOP_BODY) = rotation.after;
  PUSH(arena, rotation.before->kids, node_detach(arena, node));
  *node = *rotation.before;
  return rotation.count;
}

int carry_neighbours(Nest *nest, const Loop *point) {
  int count = 0;
  FOR_EACH(loop, nest->loops)
    if (!loop->has_inner_loop && loop != point && loop_encloses(point, loop) &&
        !node_contains_kind(loop->node, NODE_CONTINUE) && !node_contains_kind(loop->node, NODE_GOTO))
      count += carry_in_loop(nest, loop);
  return count;
}
