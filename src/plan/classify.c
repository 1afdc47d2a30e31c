/* Decides what each pragma's loop is: one parallel nest, a loop in order around parallel nests, or a
 * wavefront. Each reading is a question to analysis, and the construct takes the answer that stands. */
#include "analysis/analysis.h"
#include "analysis/effects/effects.h"
#include "ir/openmp.h"
#include "ir/recursion.h"
#include "ir/walk.h"
#include "plan/cost.h"
#include "plan/nest/choose.h"
#include "plan/normal/normal.h"
#include "plan/plan.h"
#include "pragmas/pragmas.h"

static Nest *question_for(const Construct *construct) {
  Unit *unit = construct->unit;
  Nest *nest = nest_new(unit, construct->directive, construct->site, node_copy(unit->arena, construct->loop));
  nest->is_inner = construct->is_inner;
  nest->discarded = construct->discarded;
  nest->temporaries = construct->stage.temporaries;
  nest->is_fusion = construct->stage.fuses.count > 0;
  return nest;
}

static void adopt(Construct *construct, const Nest *nest) {
  construct->nest = nest;
  *construct->verdict = *nest->verdict;
}

static bool is_refused(const Construct *construct) { return construct->verdict->outcome == OUTCOME_REFUSED; }

/* A refusal of one reading does not show that the pragma is false. */
static void keep_instead(Construct *construct, Location at, const char *reason) {
  construct->verdict = verdict_new(construct->unit, construct->directive);
  verdict_keep(construct->verdict, at, "%s", reason);
}

void analyse_as_parallel(Construct *construct) {
  Nest *nest = question_for(construct);
  *nest->verdict = *construct->verdict;
  adopt(construct, analyse_nest(nest));
}

/* Answers the question, for the normal form of its loop if it has another. */
static const Nest *answer(Nest *nest) {
  Arena *arena = nest->unit->arena;
  Nest *question = arena_copy(arena, nest, sizeof *nest);
  question->loop = node_copy(arena, nest->loop);
  question->verdict = arena_copy(arena, nest->verdict, sizeof *nest->verdict);
  return in_normal_form(question, analyse_nest(nest));
}

static void analyse_in_normal_form(Construct *construct) {
  Nest *nest = question_for(construct);
  *nest->verdict = *construct->verdict;
  adopt(construct, answer(nest));
}

/* A bare `amt reduce` also reduces an array that iterations turn out to conflict in, if they only accumulate.
 */
static void infer_more_reductions(Construct *construct) {
  const Array *conflict = construct->verdict->conflict;
  if (!conflict || conflict->kind != ARRAY_MEMORY ||
      strings_contain(construct->nest->conflicting, conflict->name))
    return;
  Nest *again = question_for(construct);
  again->conflicting = construct->nest->conflicting;
  PUSH(construct->unit->arena, again->conflicting, conflict->name);
  const Nest *nest = analyse_nest(again);
  if (!is_refused(construct) && nest->reductions.count == construct->nest->reductions.count) return;
  adopt(construct, nest);
  infer_more_reductions(construct);
}

static Constructs analysed_inner_loops(Construct *construct) {
  Constructs inner = pragmas_inner_loops(construct);
  FOR_EACH(each, inner) analyse_in_normal_form(each);
  return inner;
}

/* The construct's own loop stays as it is, and the nests inside it run in parallel one by one. */
static void delegate(Construct *construct, Constructs inner, const char *remark) {
  construct->delegates = inner;
  construct->remark = remark;
}

static bool runs_in_parallel(const Construct *construct) {
  return construct->delegates.count > 0 ||
         (verdict_is_fast(construct->verdict) && !construct->nest->has_conditional_dependence);
}

static bool starts_with_levels(const Construct *region) {
  const Token *named = region->directive->vertical_counter;
  Nodes steps = node_operands(
      region->unit->arena, region->site->kind == NODE_LOOP ? KID(region->site, LOOP_STEP) : NULL, OP_COMMA);
  Step step;
  return ANY(part, steps, named && node_is_step(part, &step) && same(step.var->name, named->text)) || !named;
}

/* A GPU's thread or a rank holds some columns of a level, not a plane of its own. */
static bool needs_shared_planes(const Construct *region) {
  if (region->directive->target < TARGET_CUDA) return false;
  return ANY(node, nodes_under(region->unit->arena, region->site),
             node->kind == NODE_DECLARE && node->var->is_on_heap);
}

static void check_vertical_counter(Construct *region) {
  const Token *named = region->directive->vertical_counter;
  if (region->nest->loops.count == 0 || region->nest->vertical) return;
  region->verdict = verdict_new(region->unit, region->directive);
  verdict_refuse(region->verdict, named->at, "'%s' is not the counter of a loop in this nest", named->text);
}

static void classify_region(Construct *region) {
  Constructs inner = analysed_inner_loops(region);
  bool needs_order = !runs_in_parallel(region) || needs_shared_planes(region);
  FOR_EACH(each, inner) needs_order |= is_refused(each);
  if (needs_order && inner.count > 0)
    delegate(region, inner, "levels in order");
  else if (is_refused(region))
    keep_instead(region, region->verdict->problem->at,
                 "its levels depend on each other, and it has no horizontal nest of its own");
}

static bool is_spatial(const Nest *nest) { return nest->loops.count > 0 && nest->loops.items[0]->is_spatial; }

/* `t % 2` and `t & 1` only alternate between buffers. */
static bool moves_with(const Node *node, Vars moving) {
  int64_t period;
  if (!node || (node->kind == NODE_BINARY && (node->op == OP_MOD || node->op == OP_BIT_AND) &&
                node_constant(KID(node, 1), &period)))
    return false;
  return (node->var && CONTAINS(moving, node->var)) || ANY(kid, node->kids, moves_with(kid, moving));
}

/* From the text alone, for a loop that analysis has given up on or has split into rows and columns. */
static bool counter_picks_a_store(Arena *arena, Node *loop) {
  if (!node_is_for(loop)) return false;
  Vars moving = assigned_variables(arena, KID(loop, LOOP_STEP));
  FOR_EACH_OF(node, nodes_under(arena, KID(loop, LOOP_BODY))) {
    const Node *target = node->kind == NODE_DECLARE ? node : node_target(node);
    if (target && !target->var && moves_with(target, moving)) return true;
    if (target && target->var && moves_with(node, moving)) PUSH_UNIQUE(arena, moving, target->var);
  }
  return false;
}

/* A loop that is refused as a sweep may be no sweep at all, but the work of one point. */
static bool holds_work_of_a_point(const Construct *stencil, Constructs inner, bool may_be_spatial) {
  bool only_reduces = verdict_is_fast(stencil->verdict) && stencil->nest->reductions.count > 0;
  return ANY(
      each, inner,
      !is_refused(stencil) && is_refused(each) && each->nest->loops.count > 0 &&
          (may_be_spatial || only_reduces || !is_spatial(each->nest) || !nest_writes_array(each->nest)));
}

/* A stencil's loop is a time loop if its counter picks none of the elements that it writes. */
static void classify_stencil(Construct *stencil) {
  const Nest *nest = stencil->nest;
  bool may_be_spatial = counter_picks_a_store(stencil->unit->arena, nest->loop);
  if (is_spatial(nest)) return;
  if (verdict_is_fast(stencil->verdict) && (nest->private_groups.count == 0 || may_be_spatial)) return;
  Constructs inner = analysed_inner_loops(stencil);
  stencil->verdict->resists_assumption |= inner.count == 0 && nest->loops.count > 1;
  if (holds_work_of_a_point(stencil, inner, may_be_spatial)) return;
  if (inner.count > 0)
    delegate(stencil, inner, "time loop, sweep by sweep");
  else if (is_refused(stencil) && nest->loops.count > 1)
    keep_instead(stencil, stencil->directive->at,
                 "it is a time loop whose sweeps are annotated themselves or lie in other functions; "
                 "annotate the sweeps");
}

static void require_skew(Construct *dp) {
  const Dependence *blame = NULL;
  if (wavefront_schedule(dp->nest, &blame).count > 0) return;
  if (!blame || !blame->sink) {
    verdict_keep(dp->verdict, dp->loop->at, "it has no wavefront: its dependences are not known");
    return;
  }
  Diagnostic *problem = verdict_keep(dp->verdict, blame->sink->node->at,
                                     "it has no wavefront: '%s' may be an element that an earlier row uses "
                                     "any number of columns to the right",
                                     access_text(dp->unit->arena, blame->sink));
  diagnostic_note(dp->unit->arena, problem, blame->source->node->at, "that row uses it here, as '%s'",
                  access_text(dp->unit->arena, blame->source));
}

/* Rows hand in their partial results in order, which is the serial loop's for all but a floating sum. */
static bool reduces_exactly(const Nest *nest) {
  return !nest->unit->environment.reads_flags &&
         !environment_of(nest->unit, nest->loop, nest->loops).speculates &&
         !ANY(reduction, nest->reductions, reduction->is_array || reduction_depends_on_order(reduction));
}

/* A scalar that goes from row to row may be a running maximum or a count. */
static const Nest *with_reductions(const Construct *dp, const Nest *without) {
  Nest *question = question_for(dp);
  Directive *directive = arena_copy(dp->unit->arena, dp->directive, sizeof *directive);
  directive->infers_reductions = question->seeks_wavefront = true;
  question->directive = directive;
  const Nest *nest = answer(question);
  return verdict_is_fast(nest->verdict) && reduces_exactly(nest) ? nest : without;
}

/* `amt dp` admits dependences, so only output and hidden state can refuse it. */
static void try_wavefront(Construct *dp) {
  Nest *nest = question_for(dp);
  nest->seeks_wavefront = true;
  const Nest *plain = answer(nest);
  adopt(dp, verdict_is_fast(plain->verdict) ? plain : with_reductions(dp, plain));
  bool has_stream = ANY(array, nest->arrays, array->kind == ARRAY_STREAM);
  if (verdict_is_fast(dp->verdict))
    require_skew(dp);
  else if (is_refused(dp) && !has_stream)
    keep_instead(dp, dp->verdict->problem->at,
                 "it has no wavefront: a scalar carries a value from one row to the next");
}

/* A GPU and other ranks take the parallel nests inside instead. */
static bool try_tiles(Construct *dp) {
  if (unit_has_remote_target(dp->unit) || !may_be_dense(dp->nest)) return false;
  Construct trial = *dp;
  Nest *nest = question_for(dp);
  nest->seeks_wavefront = nest->seeks_tiles = true;
  trial.nest = answer(nest);
  if (!verdict_is_fast(trial.nest->verdict) || !has_tiling(&trial)) return false;
  adopt(dp, trial.nest);
  return true;
}

/* Only the processor's kernels replay one. */
static bool try_recurrence(Construct *dp) {
  if (unit_has_remote_target(dp->unit) || !find_recurrence(dp->unit->arena, dp->nest->loop)) return false;
  Nest *question = question_for(dp);
  question->seeks_recurrence = true;
  const Nest *nest = answer(question);
  if (!verdict_is_fast(nest->verdict) || nest->has_conditional_dependence) return false;
  adopt(dp, nest);
  return true;
}

static bool is_short(const Nest *nest) { return ALL(loop, nest->loops, loop_stays_short(loop)); }

/* A loop over a few components is no row. */
static bool delegate_to_rows(Construct *dp, Constructs inner) {
  Constructs fast = {0};
  FOR_EACH(each, inner)
    if (runs_in_parallel(each) && (!is_short(each->nest) || is_short(dp->nest)))
      PUSH(dp->unit->arena, fast, each);
  if (fast.count > 0) delegate(dp, fast, "steps in order");
  return fast.count > 0;
}

static int long_depth(const Nest *nest) {
  int deepest = 0;
  FOR_EACH(loop, nest->loops) {
    int depth = 0;
    for (const Loop *outer = loop; outer; outer = outer->parent) depth += !loop_stays_short(outer);
    if (depth > deepest) deepest = depth;
  }
  return deepest;
}

/* A serial loop is of no weight beside a parallel nest that is deeper, as a norm is in Gram-Schmidt. */
static bool are_mostly_parallel(Constructs inner) {
  return ALL(each, inner,
             runs_in_parallel(each) ||
                 (each->nest->loops.count > 0 && ANY(other, inner,
                                                     runs_in_parallel(other) && long_depth(other->nest) > 1 &&
                                                         long_depth(other->nest) > long_depth(each->nest))));
}

/* The user's own `omp for` inside says which loops are the rows. */
static bool shares_rows_already(const Construct *dp) {
  Unit *unit = dp->unit;
  return unit->has_openmp && !dp->worksharing && !verdict_is_fast(dp->verdict) &&
         ANY(pragma, unit->pragmas,
             pragma_lies_in(pragma, dp->site) && openmp_is(unit->arena, pragma, "for"));
}

/* Rows that are parallel vectorise, so they come first. The sweeps of a time loop are wavefronts of their
 * own. */
static void classify_dp(Construct *dp) {
  if (shares_rows_already(dp) && delegate_to_rows(dp, analysed_inner_loops(dp))) return;
  if (runs_in_parallel(dp) || dp->nest->loops.count == 0 || try_recurrence(dp) || try_tiles(dp)) return;
  bool is_time_loop = !is_spatial(dp->nest) && LAST(dp->nest->loops)->depth > 2;
  Constructs inner = analysed_inner_loops(dp);
  if (are_mostly_parallel(inner) && delegate_to_rows(dp, inner)) return;
  if (!is_time_loop) try_wavefront(dp);
  if (!is_time_loop && dp->verdict->outcome != OUTCOME_KEPT) return;
  FOR_EACH(each, inner) classify_dp(each);
  if (!delegate_to_rows(dp, inner) && is_time_loop) try_wavefront(dp);
}

static void classify_recursion(Construct *construct) {
  Recursion *recursion = analyse_recursion(construct);
  if (!recursion) return;
  recursion->environment = environment_of(construct->unit, construct->site->owner->body, (Loops){0});
  plan_recursion(construct, recursion);
}

static void classify_loop(Construct *construct) {
  DirectiveKind kind = construct->directive->kind;
  analyse_in_normal_form(construct);
  if (construct->directive->infers_reductions) infer_more_reductions(construct);
  if (kind == DIRECTIVE_VERTICAL_REGION)
    (starts_with_levels(construct) ? classify_region : check_vertical_counter)(construct);
  if (kind == DIRECTIVE_STENCIL) classify_stencil(construct);
  if (kind == DIRECTIVE_DP) classify_dp(construct);
}

void classify(Construct *construct) {
  const Directive *directive = construct->directive;
  if (directive->kind == DIRECTIVE_PIPELINE && verdict_is_fast(construct->verdict))
    construct->remark = "a scope for groups";
  if (!construct->loop && !(directive->kind == DIRECTIVE_RECURSION && construct->site)) return;
  if (!construct_is_imported(construct) && !unit_can_edit(construct->unit, construct->site->begin.file))
    verdict_keep(construct->verdict, directive->at,
                 "its file comes in by -include or through a system header");
  else
    (construct->loop ? classify_loop : classify_recursion)(construct);
}

bool lies_in_iteration(const Construct *inner, Constructs others) {
  return ANY(outer, others,
             lies_in_iteration(inner, outer->delegates) ||
                 ((construct_runs_itself(outer) || outer->recursion) &&
                  outer->site->owner == inner->site->owner && node_contains(outer->site, inner->site)));
}

void mark_nested(Construct *construct, Constructs earlier) {
  FOR_EACH(each, construct->delegates) mark_nested(each, earlier);
  if (construct_runs_itself(construct) && lies_in_iteration(construct, earlier))
    construct->remark = "serial, inside an iteration of another pattern";
}
