#include "plan/normal/normal.h"

#include "analysis/analysis.h"
#include "plan/cost.h"
#include "plan/nest/choose.h"

void add_precondition(Nest *nest, Node *test) {
  nest->precondition = node_join(nest->unit->arena, OP_AND, nest->precondition, test);
}

Node *start_value(const Node *loop, Var **counter) {
  Node *init = KID(loop, LOOP_INIT) ? node_sole_statement(KID(loop, LOOP_INIT)) : NULL;
  bool assigns = init && init->kind == NODE_ASSIGN && init->op == OP_NONE;
  *counter = assigns ? KID(init, 0)->var : init && init->kind == NODE_DECLARE ? init->var : NULL;
  return *counter && type_is_integer((*counter)->type) ? KID(init, assigns) : NULL;
}

static Nest *asked_again(const Nest *question, const Nest *source) {
  Arena *arena = question->unit->arena;
  Nest *nest = arena_copy(arena, question, sizeof *question);
  nest->algebra = NEW(arena, Algebra, arena);
  nest->verdict = arena_copy(arena, question->verdict, sizeof *question->verdict);
  nest->loop = node_copy(arena, source->loop);
  nest->precondition = node_copy(arena, source->precondition);
  nest->is_respelled = true;
  nest->recurrence = source->recurrence;
  nest->outlives_stops = source->outlives_stops;
  PUSH_ALL(arena, nest->inlined, source->inlined);
  PUSH_ALL(arena, nest->work_variables, source->work_variables);
  return nest;
}

static bool runs(const Nest *nest) {
  return verdict_is_fast(nest->verdict) && (!nest->seeks_wavefront || nest->seeks_tiles ||
                                            wavefront_schedule(nest, &(const Dependence *){0}).count > 0);
}

static const Nest *better_of(const Nest *old, Nest *question) {
  const Nest *nest = analyse_nest(question);
  bool is_as_sure = (!nest->has_conditional_dependence || old->has_conditional_dependence) &&
                    (!why_irregular(nest) || why_irregular(old));
  return runs(nest) && is_as_sure && (!nest->entry || nest->entry->depth == 0) ? nest : old;
}

/* Analysis has taken reductions out of its tree, and added to the header of a loop that steps two variables.
 */
static bool can_be_analysed_again(const Nest *nest) {
  return nest->loops.count > 1 && nest->reductions.count == 0 && nest->loops.items[0]->stepped.count == 1 &&
         knows_all_memory(nest) && !why_irregular(nest) && nest->verdict->outcome != OUTCOME_REFUSED;
}

static const Nest *respelled(const Nest *question, const Nest *nest, bool (*step)(Nest *copy)) {
  Nest *copy = can_be_analysed_again(nest) ? nest_copy(nest, &(Table){0}) : NULL;
  return copy && step(copy) ? better_of(nest, asked_again(question, copy)) : nest;
}

static bool works_in_place(const Nest *nest) {
  return ANY(overlap, nest->guards.overlaps, overlap.may_coincide);
}

/* A caller who passes one array twice must not lose the fast path by it. */
static const Nest *with_recovered_loops(const Nest *question, const Nest *nest) {
  Nest *recovered = asked_again(question, question);
  const Nest *nested = recover_loops(recovered) ? better_of(nest, recovered) : nest;
  return works_in_place(nest) && !works_in_place(nested) ? nest : nested;
}

static const Nest *without_blocks(const Nest *question, const Nest *nest) {
  int depth = blocked_depth(nest);
  const Nest *plain = depth > 0 ? respelled(question, nest, remove_block_loops) : nest;
  return plain != nest && is_better_without_blocks(plain, depth) ? plain : nest;
}

static bool carries_scalar_along(const Loop *loop) {
  return loop->carries_scalar && loop->parent && !loop->has_inner_loop && !loop_stays_short(loop);
}

/* The analysed tree has lost its reductions, so the source's tree is reordered instead. */
static const Nest *reordered_with_reductions(const Nest *question, const Nest *nest) {
  Nest *again = asked_again(question, question);
  return !nest->is_respelled && order_like(again, nest) ? better_of(nest, again) : nest;
}

static const Nest *in_stride_order(const Nest *question, const Nest *nest) {
  if (nest->seeks_tiles || !drawn_choice(nest, "order", 2, 1) || !wants_other_order(nest)) return nest;
  return nest->reductions.count > 0 ? reordered_with_reductions(question, nest)
                                    : respelled(question, nest, order_by_stride);
}

/* A floating sum's tree follows the loops, and a region has orders of its own. */
const Nest *in_normal_form(const Nest *question, const Nest *nest) {
  if (nest->directive->kind == DIRECTIVE_VERTICAL_REGION || serial_reductions(nest).count > 0 ||
      !(verdict_is_fast(nest->verdict) || nest->seeks_wavefront) ||
      ANY(reduction, nest->reductions, reduction_depends_on_order(reduction)))
    return nest;
  nest = without_blocks(question, with_recovered_loops(question, nest));
  if (has_helper_loops(nest)) nest = respelled(question, nest, lift_helper_loops);
  if (has_pointer_loops(nest)) nest = respelled(question, nest, count_pointer_loops);
  if (has_inductions(nest)) nest = respelled(question, nest, close_inductions);
  for (const Nest *before = NULL; nest != before && ANY(loop, nest->loops, carries_scalar_along(loop));)
    nest = respelled(question, before = nest, restore_elements);
  if (has_dead_scratch(nest)) nest = respelled(question, nest, declare_scratch_inside);
  for (int level = 0; level < BOX_SIDES && has_outer_scratch(nest); level++)
    nest = respelled(question, nest, sink_scratch);
  if (has_sums_in_aggregates(nest)) nest = respelled(question, nest, replace_aggregates);
  if (!nest->seeks_wavefront && has_outer_window(nest)) nest = respelled(question, nest, gather_windows);
  nest = in_stride_order(question, nest);
  return has_sums_in_elements(nest) ? respelled(question, nest, sum_in_scalars) : nest;
}
