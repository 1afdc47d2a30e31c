/* Unroll-and-jam for a loop that must run in order, as a search for the nearest of several points does. Each
 * iteration first computes a floating sum, which waits for one addition after another. The sums of a few
 * iterations run side by side, and the statements that use them follow in their own order. */
#include "analysis/effects/effects.h"
#include "ir/liveness.h"
#include "plan/cost.h"
#include "plan/nest/choose.h"
#include "plan/nest/lowering.h"

/* The statements of an iteration before and after its inner loop. */
typedef struct {
  Node *before, *after;
} Sides;

static Sides sides_of(Arena *arena, const Loop *inner) {
  Nodes all = node_statements(arena, KID(inner->parent->node, LOOP_BODY));
  int place = INDEX_OF(all, inner->node);
  return (Sides){node_new(arena, NODE_SEQUENCE, NULL, all.items, place),
                 node_new(arena, NODE_SEQUENCE, NULL, all.items + place + 1, all.count - place - 1)};
}

static bool changes_only_scalars(const Nest *nest, Node *node) {
  if (node->reduction || node->label || node->kind == NODE_CONTINUE || node->kind == NODE_UNSUPPORTED)
    return false;
  if (node->kind == NODE_CALL) return call_keeps_to(node, EFFECTS_OF_PURE);
  if (!node_target(node) && node->kind != NODE_DECLARE) return true;
  const Var *var = node_target(node) ? node_target(node)->var : node->var;
  const Capture *capture = var ? find_capture(nest->captures, var) : NULL;
  return var && !var_is_in_memory(var) && !var->is_partial && !(capture && capture->by_address);
}

/* Each iteration can have a copy of it. */
static bool is_own(const Nest *nest, const Loop *loop, const Var *var) {
  Arena *arena = nest->unit->arena;
  Node *body = KID(loop->node, LOOP_BODY);
  const Capture *capture = find_capture(nest->captures, var);
  return CONTAINS(declared_variables(arena, body), (Var *)var) ||
         !((capture && capture->is_set) || node_mentions(header_of(arena, loop->node), var) ||
           is_read_first(arena, var, body) || is_read_later(var, loop->node, nest->loop));
}

/* Nothing passes from one iteration to the next one's sum, or from a sum to a later iteration. */
static bool sums_may_start_early(const Nest *nest, const Loop *inner) {
  Arena *arena = nest->unit->arena;
  const Loop *loop = inner->parent;
  Sides sides = sides_of(arena, inner);
  Node *sum = SEQUENCE(arena, sides.before, inner->node);
  Vars own = changed_variables(arena, sum);
  return ALL(node, nodes_under(arena, loop->node), changes_only_scalars(nest, node)) &&
         !find_exit(KID(loop->node, LOOP_BODY)) && ALL(var, own, is_own(nest, loop, var)) &&
         ALL(var, changed_variables(arena, sides.after), CONTAINS(own, var) || !node_mentions(sum, var));
}

static bool has_plain_header(Arena *arena, const Loop *loop) {
  return is_countable(loop) && loop_has_constant_steps(arena, loop) &&
         !node_has_effects(arena, KID(loop->node, LOOP_TEST));
}

bool wants_chains(const Launch *launch, const Loop *inner) {
  const Nest *nest = launch->nest;
  Arena *arena = nest->unit->arena;
  const Loop *loop = inner->parent;
  if (!loop || inner->has_inner_loop || !inner->carries_floating || loop_stays_short(inner) ||
      launch->environment.orders_errno || kernel_may_stop(nest) || nest->recurrence ||
      !has_plain_header(arena, loop) || !has_plain_header(arena, inner) || inner->bound->depth >= loop->depth)
    return false;
  return inner->operations <= MOST_CHAIN_OPERATIONS && loop->operations <= MOST_CHAIN_OPERATIONS &&
         ALL(other, nest->loops, other == inner || other->parent != loop) &&
         CONTAINS(node_statements(arena, KID(loop->node, LOOP_BODY)), inner->node) &&
         sums_may_start_early(nest, inner);
}

/* The parts of one iteration, in a copy with variables of its own. */
enum { PART_BEFORE, PART_SETUP, PART_COUNT, PART_STEP, PART_TERM, PART_AFTER };

static Node *copy_of_iteration(Arena *arena, Loop *inner, int ahead, Node *block) {
  Sides sides = sides_of(arena, inner);
  CountedLoop counted = count_iterations(arena, inner);
  Vars declared = declared_variables(arena, KID(inner->parent->node, LOOP_BODY));
  Table renamed = {0};
  declare_stepped(arena, inner->parent, index_constant(arena, ahead), &renamed, block);
  FOR_EACH_OF(var, assigned_variables(arena, SEQUENCE(arena, sides.before, inner->node)))
    if (!CONTAINS(declared, var))
      table_put_pointer(arena, &renamed, var, declare_new(arena, block, var->name, var->type, NULL));
  Node *parts = SEQUENCE(arena, sides.before, counted.setup, counted.count, KID(inner->node, LOOP_STEP),
                         BLOCK(arena, KID(inner->node, LOOP_BODY)), sides.after);
  return node_clone(arena, parts, &renamed);
}

static Node *then(Arena *arena, Node *first, Node *second) {
  return first ? node_binary(arena, OP_COMMA, &type_void, first, second) : second;
}

static Node *jammed_iterations(Arena *arena, Loop *inner, int count) {
  Node *block = BLOCK(arena), *terms = BLOCK(arena), *uses = SEQUENCE(arena), *steps = NULL, *trips = NULL;
  for (int ahead = 0; ahead < count; ahead++) {
    Node *copy = copy_of_iteration(arena, inner, ahead, block);
    PUSH(arena, block->kids, KID(copy, PART_BEFORE));
    PUSH(arena, block->kids, KID(copy, PART_SETUP));
    PUSH(arena, terms->kids, KID(copy, PART_TERM));
    PUSH(arena, uses->kids, KID(copy, PART_AFTER));
    steps = then(arena, steps, KID(copy, PART_STEP));
    trips = KID(copy, PART_COUNT);
  }
  Node *sums = count_down(arena, declare_new(arena, block, "left", &type_index, trips), 1, steps, terms);
  sums->at = inner->node->at;
  sums->hint = inner->node->hint;
  PUSH(arena, block->kids, sums);
  PUSH(arena, block->kids, uses);
  return block;
}

void jam_chains(Lowering *lowering, CountedLoop counted) {
  Arena *arena = lowering->arena;
  const Transform *chains = schedule_find(lowering->schedule, TRANSFORM_CHAINS, counted.loop);
  Node *node = counted.loop->node, *block = BLOCK(arena, counted.setup), *steps = NULL;
  for (int i = 0; i < chains->amount; i++) steps = then(arena, steps, KID(node, LOOP_STEP));
  Var *left = declare_new(arena, block, "left", &type_index, counted.count);
  PUSH(arena, block->kids,
       count_down(arena, left, chains->amount, steps,
                  jammed_iterations(arena, chains->other, chains->amount)));
  PUSH(arena, block->kids, count_down(arena, left, 1, KID(node, LOOP_STEP), KID(node, LOOP_BODY)));
  *node = *block;
}
