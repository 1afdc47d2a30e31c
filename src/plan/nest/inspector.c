/* Lowers a nest's slice to the code that inspects one part of its iterations. */
#include "ir/liveness.h"
#include "ir/slice/slice.h"
#include "plan/cost.h"
#include "plan/nest/choose.h"
#include "plan/nest/lowering.h"

static bool is_note(const Node *node) {
  return node_is_intrinsic_call(node, INTRINSIC_WIDEN) || node_is_intrinsic_call(node, INTRINSIC_SHADOW);
}

static bool is_load(const Node *node) { return node_is_intrinsic_call(node, INTRINSIC_NOTE_LOAD); }

/* In one loop, the order of the loads and stores of scratch is what its inspection is about. */
static bool has_one_use(const Array *array, const Loop *loop) {
  return array->inspection != INSPECT_SCRATCH ||
         !ANY(a, array->accesses,
              ANY(b, array->accesses, a->loop == loop && b->loop == loop && a->is_write != b->is_write));
}

/* One note then stands for all iterations: the access stays where it is, or walks along a row. */
static bool covers_range(const Nest *nest, const Loop *loop, const Node *note) {
  int64_t step;
  if (!note->access || !access_step(nest->algebra, note->access, loop, &step)) return false;
  if (is_load(note) || note->access->through_pointer) return step == 0;
  return has_one_use(note->access->array, loop) &&
         (step == 0 || step == note->access->node->type->size ||
          (step > 0 && note->access->array->inspection == INSPECT_EXTENT));
}

static bool branches(const Node *node) {
  return (node->kind >= NODE_IF && node->kind != NODE_LABEL) || node->kind == NODE_CONDITIONAL ||
         node->op == OP_AND || node->op == OP_OR;
}

static bool can_collapse(const Nest *nest, const Slice *slice, Node *node, const Loop *loop) {
  Arena *arena = nest->unit->arena;
  Node *iteration = BLOCK(arena, KID(node, LOOP_BODY), KID(node, LOOP_STEP));
  return loop && loop->parent && is_countable(loop) && node->form != LOOP_DO &&
         ALL(part, nodes_under(arena, iteration),
             !branches(part) && (!(is_note(part) || is_load(part)) || covers_range(nest, loop, part))) &&
         ALL(part, nodes_under(arena, iteration), !node_target(part) || node_target(part)->var) &&
         !ANY(var, assigned_variables(arena, iteration), is_read_later(var, node, slice->loop));
}

/* Only the first iteration runs, and its notes reach as far as the last one's would. */
static void collapse(const Nest *nest, Node *node, const Loop *loop) {
  Arena *arena = nest->unit->arena;
  Loop sliced = *loop;
  sliced.node = node;
  CountedLoop counted = count_iterations(arena, &sliced);
  Node *block = BLOCK(arena, counted.setup);
  Var *more = declare_new(arena, block, "more", &type_index, node_add_term(arena, counted.count, -1, NULL));
  FOR_EACH_OF(note, nodes_under(arena, KID(node, LOOP_BODY))) {
    int64_t step;
    if (is_note(note) && access_step(nest->algebra, note->access, loop, &step) && step != 0)
      KID(note, 3) = node_add_term(arena, KID(note, 3), step, node_var(arena, more));
  }
  PUSH(arena, block->kids,
       if_then(arena, compare(arena, OP_GE, node_var(arena, more), index_constant(arena, 0)),
               KID(node, LOOP_BODY)));
  *node = *block;
}

/* Every iteration makes the notes that the first does, as the passes over a work array do for each column. */
static bool repeats_notes(const Nest *nest, const Slice *slice, Node *node) {
  Arena *arena = nest->unit->arena;
  Node *body = KID(node, LOOP_BODY), *header = BLOCK(arena);
  if (KID(node, LOOP_TEST)) PUSH(arena, header->kids, KID(node, LOOP_TEST));
  if (KID(node, LOOP_STEP)) PUSH(arena, header->kids, KID(node, LOOP_STEP));
  Node *iteration = BLOCK(arena, body, header);
  Vars declared = declared_variables(arena, body);
  return !ANY(part, nodes_under(arena, header), is_note(part)) &&
         ALL(part, nodes_under(arena, iteration), !node_target(part) || node_target(part)->var) &&
         ALL(var, assigned_variables(arena, iteration),
             CONTAINS(declared, var) || (!var->address_taken && !is_read_first(arena, var, body) &&
                                         (node == slice->loop || !is_read_later(var, node, slice->loop))));
}

static void shorten(const Nest *nest, const Slice *slice, Node *node) {
  Arena *arena = nest->unit->arena;
  const Loop *loop = table_find_pointer(&slice->sources, node);
  if (can_collapse(nest, slice, node, loop))
    collapse(nest, node, loop);
  else if (node != slice->loop && repeats_notes(nest, slice, node))
    KID(node, LOOP_BODY) = BLOCK(arena, KID(node, LOOP_BODY), NODE(arena, NODE_BREAK, NULL));
}

/* Each loop that the slice keeps is taken to be as long as it is in the nest, and to outweigh those around
 * it.
 */
static int depth_of_notes(const Node *node, int *notes) {
  int own = node && (node_is_intrinsic_call(node, INTRINSIC_SHADOW) || is_load(node)), depth = -1;
  *notes = own;
  for (int i = 0; node && i < node->kids.count; i++) {
    int below, deepest = depth_of_notes(KID(node, i), &below);
    if (below > 0 && deepest >= depth) *notes = below + (deepest > depth ? own : *notes);
    if (below > 0 && deepest > depth) depth = deepest;
  }
  return (depth < 0 ? 0 : depth) + (node && node->kind == NODE_LOOP);
}

/* In runs of the original loop. */
static int inspection_cost(const Nest *nest, const Slice *slice) {
  int notes, depth = depth_of_notes(slice->loop, &notes), operations = 0;
  if (ANY(loop, nest->loops, loop->depth > depth && !loop_stays_short(loop))) return 0;
  FOR_EACH(loop, nest->loops) operations += loop->depth >= depth ? loop->operations : 0;
  return OPERATIONS_PER_NOTE * notes / (operations > 0 ? operations : 1);
}

static Vars inputs_of(const Launch *launch, Node *code) {
  Vars inputs = {0};
  FOR_EACH(capture, launch->nest->captures)
    if (capture->is_read && !capture->var->is_size && node_mentions(code, capture->var))
      PUSH(launch->nest->unit->arena, inputs, capture->var);
  FOR_EACH(hoist, launch->hoisted)
    if (node_mentions(code, hoist.var)) PUSH(launch->nest->unit->arena, inputs, hoist.var);
  return inputs;
}

Node *over_iterations(const Nest *nest, Node *loop, Node *first, Node *count) {
  Arena *arena = nest->unit->arena;
  Loop own = *nest->loops.items[0];
  own.node = loop;
  if (nest->unit->environment.fuses) fuse_products(arena, loop);
  Node *block = KID(loop, LOOP_INIT) ? BLOCK(arena, KID(loop, LOOP_INIT)) : BLOCK(arena);
  advance_counters(arena, &own, first, block);
  Var *left = declare_new(arena, block, "left", &type_index, count);
  PUSH(arena, block->kids, count_down(arena, left, 1, KID(loop, LOOP_STEP), KID(loop, LOOP_BODY)));
  return block;
}

Inspector *lower_inspector(const Launch *launch) {
  const Nest *nest = launch->nest;
  Arena *arena = nest->unit->arena;
  const Slice *slice = slice_of(nest);
  if (!slice) internal_error("a nest has lost its slice");
  bool is_uniform = repeats_notes(nest, slice, slice->loop) &&
                    !ANY(array, nest->guards.inspected, array->inspection == INSPECT_DISJOINT);
  FOR_EACH_OF(node, nodes_under(arena, slice->loop))
    if (node->kind == NODE_LOOP) shorten(nest, slice, node);
  KID(slice->loop, LOOP_BODY) =
      BLOCK(arena, node_intrinsic(arena, INTRINSIC_NEXT_ITERATION, 0), KID(slice->loop, LOOP_BODY));
  Node *code = over_iterations(nest, slice->loop, node_intrinsic(arena, INTRINSIC_PART_FIRST, 0),
                               node_intrinsic(arena, INTRINSIC_PART_COUNT, 0));
  return NEW(arena, Inspector, code, inputs_of(launch, code), is_uniform ? 0 : inspection_cost(nest, slice),
             slice->guesses, ALL(array, nest->guards.inspected, array->inspection == INSPECT_EXTENT),
             is_uniform);
}
