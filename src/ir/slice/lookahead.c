/* The slice of a nest that decides whether it takes an error path. It runs before the kernel does, and stores
 * nothing. */
#include "ir/effects.h"
#include "ir/library.h"
#include "ir/liveness.h"
#include "ir/slice/slicer.h"

/* `assume(independent)` says nothing about the accesses of one iteration. */
static bool may_be_one_array(const Nest *nest, const Array *a, const Array *b) {
  return a == b || nest->directive->assumes_independent ||
         ANY(pair, nest->guards.overlaps,
             pair.may_coincide &&
                 ((pair.written == a && pair.other == b) || (pair.written == b && pair.other == a)));
}

static bool comes_before(const Nest *nest, const Access *load, const Access *store) {
  for (const Loop *loop = load->loop; loop && loop->parent; loop = loop->parent)
    if (loop_encloses(loop, store->loop) &&
        ((store->array != load->array && nest->directive->assumes_independent) ||
         !accesses_share_iteration(nest->algebra, store, load, loop)))
      return false;
  return load->order < store->order;
}

/* The only store that may come before the load in its iteration; the load itself if there are several. */
static const Access *earlier_store(const Nest *nest, const Access *load) {
  const Access *found = NULL;
  FOR_EACH(array, nest->arrays)
    FOR_EACH(store, array->accesses)
      if (array->kind == ARRAY_MEMORY && store->is_write && may_be_one_array(nest, load->array, array) &&
          !comes_before(nest, load, store))
        found = found ? load : store;
  return found;
}

/* The guards have shown that no other iteration writes it. */
bool loads_first_value(const Nest *nest, const Access *load) {
  const Array *array = load->array;
  return !array->is_private && !array->reduction && !CONTAINS(nest->guards.watched, (Array *)array) &&
         !earlier_store(nest, load);
}

/* A variable can take its node's place. */
static bool is_replaceable(const Nest *nest, const Access *access) {
  Node *node = access->node;
  return !access->through_pointer && !access->is_partial && type_is_scalar(node->type) &&
         !(node->field && node->field->bit_width >= 0) && !node_has_effects(nest->unit->arena, node) &&
         ALL(array, nest->arrays,
             array->scans || ALL(other, array->accesses,
                                 other == access || other->node != node ||
                                     (access->is_write && !other->is_write && array == access->array)));
}

static bool takes_stored_value(const Nest *nest, const Access *store, const Access *load) {
  return !load->is_write && access_plainly_covers(store, load) && earlier_store(nest, load) == store &&
         is_replaceable(nest, load) && type_equal(store->node->type, load->node->type);
}

/* `to[i] = e` becomes `stored = e`, and a later `to[i]` that variable. */
static void forward_store(const Nest *nest, const Access *store) {
  Arena *arena = nest->unit->arena;
  Node *assignment = store->store;
  Var *stored = var_new(arena, "stored", store->node->type);
  if (!ANY(load, store->array->accesses, takes_stored_value(nest, store, load))) return;
  FOR_EACH(load, store->array->accesses)
    if (takes_stored_value(nest, store, load)) *load->node = *node_var(arena, stored);
  KID(assignment, 0) = node_var(arena, stored);
  if (assignment->op != OP_NONE)
    *assignment = *node_binary(arena, OP_COMMA, assignment->type,
                               node_assign(arena, OP_NONE, node_var(arena, stored), store->node),
                               node_detach(arena, assignment));
  KID(nest->loop, LOOP_BODY) =
      NODE(arena, NODE_BLOCK, NULL, node_declare(arena, stored, NULL), KID(nest->loop, LOOP_BODY));
}

static void forward_stores(const Nest *nest) {
  FOR_EACH(array, nest->arrays)
    FOR_EACH(store, array->accesses)
      if (array->kind == ARRAY_MEMORY && !array->reduction && store->is_write && store->store &&
          node_target(store->store) == store->node && is_replaceable(nest, store))
        forward_store(nest, store);
}

static bool has_floating_arithmetic(Arena *arena, Node *code) {
  return ANY(node, nodes_under(arena, code),
             (node->kind == NODE_BINARY || node_target(node)) && node->op != OP_NONE &&
                 node->op != OP_COMMA && type_is_floating(KID(node, node->kids.count - 1)->type) &&
                 !operator_compares(node->op) && node->op != OP_AND && node->op != OP_OR);
}

/* It must not repeat the nest's work. */
static bool is_cheap(Arena *arena, const Slice *slice) {
  FOR_EACH_OF(node, nodes_under(arena, slice->loop)) {
    const Loop *loop = table_find_pointer(&slice->sources, node);
    Node *body = node->kind == NODE_LOOP && node != slice->loop ? KID(node, LOOP_BODY) : NULL;
    if (node->kind == NODE_CALL && node_callee(node) && !is_math_function(node_callee(node)->name, "fabs"))
      return false;
    if (body && (!loop || ANY(var, assigned_variables(arena, body), is_read_first(arena, var, body)) ||
                 has_floating_arithmetic(arena, body)))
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
  forward_stores(copy);
  map_accesses(&slicer);
  const Slice *slice = build_slice(slicer);
  return slice && is_cheap(arena, slice) ? slice->loop : NULL;
}

static bool is_copy_of_hanging_loop(const Nest *nest, const Node *node) {
  return node->kind == NODE_LOOP &&
         ANY(loop, nest->loops,
             loop->node->at.file == node->at.file && loop->node->at.offset == node->at.offset &&
                 loop_may_hang(nest, loop));
}

bool lookahead_is_contained(const Nest *nest, Node *lookahead) {
  return lookahead &&
         !ANY(node, nodes_under(nest->unit->arena, KID(lookahead, LOOP_BODY)),
              is_copy_of_hanging_loop(nest, node) || (node->kind == NODE_GOTO && node->at.file) ||
                  (node_target(node) && node_target(node)->kind != NODE_VAR));
}

Node *full_lookahead(const Nest *nest) {
  Node *lookahead = lookahead_of(nest, nest_stops(nest));
  return nest->outlives_stops || lookahead_is_contained(nest, lookahead) ? lookahead : NULL;
}
