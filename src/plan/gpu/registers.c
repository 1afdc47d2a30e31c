/* A thread that walks a column keeps its vertical neighbours in registers: a read of the element that the
 * iteration before has written or read takes that value. */
#include "ir/walk.h"
#include "plan/offload/offload.h"

typedef struct {
  Pattern *pattern;
  Loop *loop;
  Node *before, *after; /* the loop, and each iteration's body */
  Var *has_previous;
  int count;
} Carrier;

static bool is_plain(const Carrier *carrier, const Access *access) {
  const Node *node = access->node;
  return access->loop == carrier->loop && node->access == access && node->kind == NODE_INDEX &&
         !access->is_partial && !access->through_pointer && !access->is_reduction &&
         type_is_scalar(node->type) && !node_has_effects(carrier->pattern->unit->arena, access->node);
}

static Node *assignment_to(const Carrier *carrier, const Access *write) {
  Nodes all = nodes_under(carrier->pattern->unit->arena, carrier->loop->node);
  FOR_EACH(node, all)
    if (node->kind == NODE_ASSIGN && KID(node, 0) == write->node) return node;
  return NULL;
}

/* The array's one write, or any read if it never changes. */
static bool is_source(const Carrier *carrier, const Array *array, const Access *access) {
  if (!is_plain(carrier, access) || !access_is_unconditional(&carrier->pattern->algebra, access))
    return false;
  if (!access->is_write) return !array_may_change(carrier->pattern, array);
  FOR_EACH(other, array->accesses)
    if (other->is_write && other != access && loop_encloses(carrier->loop, other->loop)) return false;
  FOR_EACH(overlap, carrier->pattern->guards.overlaps)
    if (overlap.may_coincide && overlap.other->is_written &&
        (overlap.written == array || overlap.other == array))
      return false;
  return assignment_to(carrier, access) != NULL;
}

static void keep_value(Carrier *carrier, const Access *source, Accesses readers) {
  Arena *arena = carrier->pattern->unit->arena;
  Type *type = source->node->type;
  Var *previous = declare_new(arena, carrier->before, "previous", type, node_integer(arena, &type_int, 0));
  Var *latest = declare_new(arena, carrier->before, "latest", type, node_integer(arena, &type_int, 0));
  Node *value = source->is_write ? assignment_to(carrier, source) : source->node;
  *value = *node_assign(arena, OP_NONE, node_var(arena, latest), node_detach(arena, value));
  FOR_EACH(read, readers)
    *read->node = *NODE(arena, NODE_CONDITIONAL, type, node_var(arena, carrier->has_previous),
                        node_var(arena, previous), node_detach(arena, read->node));
  PUSH(arena, carrier->after->kids,
       node_assign(arena, OP_NONE, node_var(arena, previous), node_var(arena, latest)));
  carrier->count++;
}

static void carry_array(Carrier *carrier, const Array *array) {
  FOR_EACH(source, array->accesses) {
    Accesses readers = {0};
    if (!is_source(carrier, array, source)) continue;
    FOR_EACH(read, array->accesses)
      if (!read->is_write && is_plain(carrier, read) &&
          access_trails(&carrier->pattern->algebra, read, source) &&
          type_equal(read->node->type, source->node->type))
        PUSH(carrier->pattern->unit->arena, readers, read);
    if (readers.count > 0) keep_value(carrier, source, readers);
  }
}

static int carry_in_loop(Pattern *pattern, Loop *loop) {
  Arena *arena = pattern->unit->arena;
  Node *node = loop->node;
  Carrier carrier = {pattern, loop, NODE(arena, NODE_BLOCK, NULL),
                     NODE(arena, NODE_BLOCK, NULL, KID(node, LOOP_BODY))};
  carrier.has_previous =
      declare_new(arena, carrier.before, "has_previous", &type_int, node_integer(arena, &type_int, 0));
  FOR_EACH(array, pattern->arrays)
    if (array->kind == ARRAY_MEMORY && !array->scans && !array->is_loose && !array->has_mixed_sizes)
      carry_array(&carrier, array);
  if (carrier.count == 0) return 0;
  PUSH(arena, carrier.after->kids,
       node_assign(arena, OP_NONE, node_var(arena, carrier.has_previous), node_integer(arena, &type_int, 1)));
  KID(node, LOOP_BODY) = carrier.after;
  PUSH(arena, carrier.before->kids, node_detach(arena, node));
  *node = *carrier.before;
  return carrier.count;
}

/* Forwarding has made copies of accesses that analysis does not know. */
int carry_neighbours(Pattern *pattern, const Kernel *kernel) {
  int count = 0;
  FOR_EACH(loop, pattern->loops)
    if (!pattern->plan.forwards && !loop->has_inner_loop && loop != LAST(kernel->loops) &&
        loop_encloses(LAST(kernel->loops), loop) && !node_contains_kind(loop->node, NODE_CONTINUE) &&
        !node_contains_kind(loop->node, NODE_GOTO))
      count += carry_in_loop(pattern, loop);
  return count;
}
