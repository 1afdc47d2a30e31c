/* The slice of a nest that decides whether it takes an error path. It runs in the serial order before the
 * kernel does, so it loads only what the original loop would. */
#include "ir/effects.h"
#include "ir/library.h"
#include "ir/liveness.h"
#include "ir/slice/slicer.h"

static bool may_be_one_array(const Nest *nest, const Array *a, const Array *b) {
  return a == b || ANY(pair, nest->guards.overlaps,
                       pair.may_coincide &&
                           ((pair.written == a && pair.other == b) || (pair.written == b && pair.other == a)));
}

static bool comes_before(Algebra *algebra, const Access *load, const Access *store) {
  for (const Loop *loop = load->loop; loop && loop->parent; loop = loop->parent)
    if (loop_encloses(loop, store->loop) && !accesses_share_iteration(algebra, store, load, loop)) return false;
  return load->order < store->order;
}

/* The guards have shown that no other iteration writes it. */
bool loads_first_value(const Nest *nest, const Access *load) {
  const Array *array = load->array;
  return !array->is_private && !array->reduction && !CONTAINS(nest->guards.watched, (Array *)array) &&
         ALL(other, nest->arrays,
             !may_be_one_array(nest, array, other) ||
                 ALL(store, other->accesses, !store->is_write || comes_before(nest->algebra, load, store)));
}

/* A compiler may round floating arithmetic in the slice otherwise than in the loop, by fusing it. */
static bool computes(const Node *node) {
  if (node->kind == NODE_CALL) return node_callee(node) && !is_math_function(node_callee(node)->name, "fabs");
  return (node->kind == NODE_BINARY || node_target(node)) && node->op != OP_NONE && node->op != OP_COMMA &&
         type_is_floating(node->type);
}

/* One thread runs it, so it must not repeat the nest's work. */
static bool only_looks(Arena *arena, const Slice *slice) {
  FOR_EACH_OF(node, nodes_under(arena, slice->loop)) {
    const Loop *loop = table_find_pointer(&slice->sources, node);
    if (computes(node) || (node->kind == NODE_LOOP && !loop)) return false;
    if (loop && loop->parent &&
        ANY(var, assigned_variables(arena, KID(node, LOOP_BODY)), is_read_first(arena, var, KID(node, LOOP_BODY))))
      return false;
  }
  return true;
}

static bool affects_next_iteration(Arena *arena, Node *loop, Node *statement) {
  return node_contains_kind(statement, NODE_LABEL) ||
         ANY(var, assigned_variables(arena, statement),
             is_read_first(arena, var, KID(loop, LOOP_BODY)) || node_mentions(KID(loop, LOOP_TEST), var) ||
                 node_mentions(KID(loop, LOOP_STEP), var));
}

static void drop_after_stops(Arena *arena, Node *loop, Nodes stops) {
  Node *body = KID(loop, LOOP_BODY);
  while (body->kind == NODE_BLOCK && !ANY(stop, stops, node_contains(LAST(body->kids), stop)) &&
         !affects_next_iteration(arena, loop, LAST(body->kids)))
    body->kids.count--;
}

Node *lookahead_of(const Nest *nest, Nodes stops) {
  Arena *arena = nest->unit->arena;
  Table copies = {0};
  if (!may_slice(nest) || stops.count == 0) return NULL;
  Nest *copy = nest_copy(nest, &copies);
  Slicer slicer = {copy, arena};
  FOR_EACH(array, copy->arrays) array->inspection = INSPECT_NOTHING;
  FOR_EACH(stop, stops) PUSH(arena, slicer.stops, table_find_pointer(&copies, stop));
  drop_after_stops(arena, copy->loop, slicer.stops);
  map_accesses(&slicer);
  const Slice *slice = build_slice(slicer);
  return slice && only_looks(arena, slice) ? slice->loop : NULL;
}
