#include "engine/passes.h"

#include "analysis/analysis.h"
#include "analysis/deferred/resizes.h"
#include "analysis/deferred/rows.h"
#include "analysis/effects/effects.h"
#include "analysis/effects/environment.h"
#include "analysis/extend/extend.h"
#include "analysis/graph/graph.h"
#include "engine/remedies.h"
#include "ir/group.h"
#include "ir/nests.h"
#include "ir/walk.h"
#include "plan/plan.h"
#include "plan/tasks/graphs.h"
#include "poly/poly.h"
#include "pragmas/pragmas.h"

/* Only a call site in the user's text can evaluate the ends of a section. */
static void check_sections(Pattern *pattern) {
  FOR_EACH(array, pattern->arrays)
    if (array_needs_ends(array))
      pattern_keep(pattern, array->accesses.items[0]->node->at, "the part of '%s' that it %s is not known",
                   array->name, array->reduction ? "reduces" : "uses");
}

static void analyse(void *solver, Pattern *pattern) {
  if (!pattern_is_fast(pattern) || !analyse_accesses(pattern)) return;
  poly_check(solver, pattern);
  if (!pattern_is_decided(pattern)) analyse_guards(pattern);
  if (pattern_is_fast(pattern)) check_environment(pattern);
  if (pattern->directive->extends) check_sections(pattern);
}

/* A bare `amt reduce` also reduces an array that iterations turn out to meet in, if they only accumulate. */
static void analyse_with_retries(Solver *solver, Pattern *pattern) {
  analyse(solver, pattern);
  const Array *conflict = pattern->conflict;
  if (!pattern->directive->infers_reductions || pattern->outcome != OUTCOME_REFUSED || !conflict ||
      conflict->kind != ARRAY_MEMORY || strings_contain(pattern->contested, conflict->name))
    return;
  Pattern *again = pattern_afresh(pattern);
  again->contested = pattern->contested;
  PUSH(pattern->unit->arena, again->contested, conflict->name);
  *pattern = *again;
  analyse_with_retries(solver, pattern);
}

static Patterns analysed_nests(Solver *solver, Pattern *pattern) {
  Patterns nests = pattern_nests(pattern);
  FOR_EACH(nest, nests) analyse(solver, nest);
  return nests;
}

/* The pattern's own loop stays as it is, and the nests inside it run in parallel one by one. */
static void hand_over(Pattern *pattern, Patterns nests, const char *remark) {
  FOR_EACH(nest, nests) PUSH(pattern->unit->arena, pattern->nests, nest);
  pattern->remark = remark;
}

static bool starts_with_levels(const Pattern *region) {
  const Token *named = region->directive->vertical_counter;
  Nodes steps = node_operands(
      region->unit->arena, region->site->kind == NODE_LOOP ? KID(region->site, LOOP_STEP) : NULL, OP_COMMA);
  Step step;
  FOR_EACH(part, steps)
    if (named && node_is_step(part, &step) && same(step.var->name, named->text)) return true;
  return !named;
}

/* A GPU's thread or a rank holds some columns of a level, not a plane of its own. */
static bool needs_shared_planes(const Pattern *region) {
  if (region->directive->target < TARGET_CUDA) return false;
  Nodes all = nodes_under(region->unit->arena, region->site);
  FOR_EACH(node, all)
    if (node->kind == NODE_DECLARE && node->var->is_on_heap) return true;
  return false;
}

static void settle_region(Solver *solver, Pattern *region) {
  if (!starts_with_levels(region)) {
    const Token *named = region->directive->vertical_counter;
    if (region->loops.count > 0 && !region->vertical) {
      region->outcome = OUTCOME_KEPT;
      pattern_refuse(region, named->at, "'%s' is not the counter of a loop in this nest", named->text);
    }
    return;
  }
  Patterns nests = analysed_nests(solver, region);
  bool needs_nests =
      !pattern_is_fast(region) || region->has_conditional_dependence || needs_shared_planes(region);
  FOR_EACH(nest, nests) needs_nests |= nest->outcome == OUTCOME_REFUSED;
  if (needs_nests && nests.count > 0) {
    hand_over(region, nests, "levels in order");
  } else if (region->outcome == OUTCOME_REFUSED) {
    region->outcome = OUTCOME_PROVEN;
    pattern_keep(region, region->problem->at,
                 "its levels depend on each other, and it has no horizontal nest of its own");
  }
}

/* A loop that is refused as a sweep may be no sweep at all, but the work of one point. */
static bool holds_work_of_a_point(const Pattern *stencil, Patterns nests) {
  bool only_reduces = pattern_is_fast(stencil) && stencil->reductions.count > 0;
  FOR_EACH(nest, nests)
    if (stencil->outcome != OUTCOME_REFUSED && nest->outcome == OUTCOME_REFUSED && nest->loops.count > 0 &&
        (only_reduces || !nest->loops.items[0]->is_spatial || !pattern_writes_array(nest)))
      return true;
  return false;
}

/* A stencil's loop is a time loop if its counter picks none of the elements that it writes. */
static void settle_stencil(Solver *solver, Pattern *stencil) {
  bool is_spatial = stencil->loops.count > 0 && stencil->loops.items[0]->is_spatial;
  if (is_spatial || (pattern_is_fast(stencil) && stencil->private_groups.count == 0)) return;
  Patterns nests = analysed_nests(solver, stencil);
  stencil->resists_assumption |= nests.count == 0 && stencil->loops.count > 1;
  if (holds_work_of_a_point(stencil, nests)) return;
  if (nests.count > 0) {
    hand_over(stencil, nests, "time loop, sweep by sweep");
  } else if (stencil->outcome == OUTCOME_REFUSED && stencil->loops.count > 1) {
    stencil->outcome = OUTCOME_PROVEN;
    pattern_keep(stencil, stencil->directive->at,
                 "it is a time loop whose sweeps are annotated themselves or lie in other functions; "
                 "annotate the sweeps");
  }
}

static bool runs_in_parallel(const Pattern *pattern) {
  return pattern->nests.count > 0 || (pattern_is_fast(pattern) && !pattern->has_conditional_dependence);
}

/* `amt dp` admits dependences, so only output and hidden state can refuse it. */
static void try_wavefront(Solver *solver, Pattern *dp) {
  *dp = *pattern_afresh(dp);
  dp->seeks_wavefront = true;
  analyse(solver, dp);
  bool has_stream = false;
  FOR_EACH(array, dp->arrays) has_stream |= array->kind == ARRAY_STREAM;
  if (dp->outcome != OUTCOME_REFUSED || has_stream) return;
  Location at = dp->problem->at;
  dp->outcome = OUTCOME_PROVEN;
  pattern_keep(dp, at, "it has no wavefront: a scalar carries a value from one row to the next");
}

static bool hand_over_rows(Pattern *dp, Patterns nests) {
  Patterns fast = {0};
  FOR_EACH(nest, nests)
    if (runs_in_parallel(nest)) PUSH(dp->unit->arena, fast, nest);
  if (fast.count > 0) hand_over(dp, fast, "steps in order");
  return fast.count > 0;
}

/* Rows that are parallel vectorise, so they come first. The sweeps of a time loop are wavefronts of their
 * own. */
static void settle_dp(Solver *solver, Pattern *dp) {
  if (runs_in_parallel(dp) || dp->loops.count == 0) return;
  bool is_time_loop = !dp->loops.items[0]->is_spatial && LAST(dp->loops)->depth > 2;
  Patterns nests = analysed_nests(solver, dp);
  bool are_parallel = true;
  FOR_EACH(nest, nests) are_parallel &= runs_in_parallel(nest);
  if (are_parallel && hand_over_rows(dp, nests)) return;
  if (!is_time_loop) try_wavefront(solver, dp);
  if (!is_time_loop && dp->outcome != OUTCOME_KEPT) return;
  FOR_EACH(nest, nests) settle_dp(solver, nest);
  if (!hand_over_rows(dp, nests) && is_time_loop) try_wavefront(solver, dp);
}

static void settle(Solver *solver, Pattern *pattern) {
  const Directive *directive = pattern->directive;
  if (directive->kind == DIRECTIVE_PIPELINE && pattern_is_fast(pattern))
    pattern->remark = "a scope for groups";
  bool is_recursion = directive->kind == DIRECTIVE_RECURSION && pattern->site;
  if (!pattern->loop && !is_recursion) return;
  if (!unit_can_edit(pattern->unit, pattern->site->begin.file)) {
    pattern_keep(pattern, directive->at, "its file comes in by -include or through a system header");
    return;
  }
  if (is_recursion) {
    struct Recursion *recursion = analyse_recursion(pattern);
    if (recursion) describe_environment(pattern, pattern->site->owner->body);
    if (recursion) plan_recursion(pattern, recursion);
    return;
  }
  analyse_with_retries(solver, pattern);
  if (directive->kind == DIRECTIVE_VERTICAL_REGION) settle_region(solver, pattern);
  if (directive->kind == DIRECTIVE_STENCIL) settle_stencil(solver, pattern);
  if (directive->kind == DIRECTIVE_DP) settle_dp(solver, pattern);
}

static void report_outcome(const Pattern *pattern) {
  Unit *unit = pattern->unit;
  FOR_EACH(nest, pattern->nests) report_outcome(nest);
  FOR_EACH(section, pattern->unused_reductions)
    report(&unit->diagnostics, SEVERITY_WARNING, section.at, "the loop does not accumulate into '%s'",
           section.path);
  if (pattern->remark || pattern_is_fast(pattern)) return;
  Diagnostic *diagnostic = pattern_diagnostic(pattern);
  if (pattern->outcome == OUTCOME_KEPT) {
    diagnostic->message =
        format(unit->arena, "'%s' %s: %s", pattern->directive->title,
               pattern->directive->extends ? "runs on one thread" : "has no effect", diagnostic->message);
    if (unit->options.strict) diagnostic->severity = SEVERITY_ERROR;
  }
  bool shows_pragma = diagnostic->at.file == pattern->directive->at.file &&
                      physical_line(diagnostic->at) == physical_line(pattern->directive->at);
  FOR_EACH(note, diagnostic->notes)
    shows_pragma |=
        note->at.offset == pattern->directive->end.offset || note->at.offset == pattern->directive->at.offset;
  if (!shows_pragma) diagnostic_note(unit->arena, diagnostic, pattern->directive->at, "the pragma is here");
  PUSH(unit->arena, unit->diagnostics.all, diagnostic);
}

static bool is_inside(const Pattern *inner, const Pattern *outer) {
  FOR_EACH(nest, outer->nests)
    if (is_inside(inner, nest)) return true;
  return (pattern_runs_itself(outer) || outer->recursion) && outer->site->owner == inner->site->owner &&
         node_contains(outer->site, inner->site);
}

static void mark_nested(Pattern *pattern, Patterns earlier) {
  FOR_EACH(nest, pattern->nests) mark_nested(nest, earlier);
  FOR_EACH(outer, earlier)
    if (pattern_runs_itself(pattern) && is_inside(pattern, outer))
      pattern->remark = "serial, inside an iteration of another pattern";
}

static void plan(void *solver, Pattern *pattern) {
  FOR_EACH(nest, pattern->nests) plan(solver, nest);
  if (!pattern_runs_itself(pattern)) return;
  plan_pattern(pattern);
  poly_bound_footprints(solver, pattern);
  if (pattern->unit->options.verify && pattern->directive->kind == DIRECTIVE_VERTICAL_REGION)
    check_subscripts_at_run_time(pattern->unit->arena, pattern->plan.body);
}

/* Patterns copied their loops when those still held the regions as written. */
static void lower_regions(Arena *arena, Patterns patterns) {
  lower_extend_regions(arena, patterns);
  FOR_EACH(region, patterns)
    FOR_EACH(pattern, patterns)
      if (region->widening_scope && pattern->loop && node_contains(pattern->site, region->site))
        pattern_copy_loop_again(pattern);
}

static void bound(void *solver, Pattern *pattern) { poly_bound(solver, pattern); }

/* A task's code holds the calls of its patterns and groups, so those come first. */
static void add_batches(Solver *solver, Unit *unit, Patterns *patterns) {
  FOR_EACH(pattern, *patterns)
    if (pattern->graph) analyse_graph(pattern, (Bounder){bound, solver});
  if (diagnostics_have_errors(&unit->diagnostics)) return;
  Patterns batches = plan_graphs(unit, *patterns);
  FOR_EACH(pattern, *patterns)
    if (pattern->graph || pattern->task) report_outcome(pattern);
  FOR_EACH(batch, batches) PUSH(unit->arena, *patterns, batch);
}

Patterns plan_unit(Unit *unit, Edits *edits) {
  refuse_pitch_dependent_uses(unit);
  refuse_moved_elements(unit);
  if (unit->deferrals.is_used && diagnostics_have_errors(&unit->diagnostics)) return (Patterns){0};
  summarise_effects(unit);
  Patterns patterns = pragmas_lower(unit, edits), groups = {0};
  survey_environment(unit);
  Solver *solver = solver_new();
  lower_regions(unit->arena, patterns);
  FOR_EACH(pattern, patterns) {
    settle(solver, pattern);
    refuse_resizes(pattern);
    suggest_remedies(pattern);
    if (!pattern->graph && !pattern->task) report_outcome(pattern);
    mark_nested(pattern, (Patterns){patterns.items, pattern_index, pattern_index});
  }
  if (!diagnostics_have_errors(&unit->diagnostics))
    groups = plan_groups(unit, patterns, (Analyser){analyse, plan, solver});
  FOR_EACH(pattern, patterns) plan(solver, pattern);
  FOR_EACH(group, groups) {
    if (unit->options.verify && group->group) check_subscripts_at_run_time(unit->arena, group->group->body);
    PUSH(unit->arena, patterns, group);
  }
  if (!diagnostics_have_errors(&unit->diagnostics)) add_batches(solver, unit, &patterns);
  if (!diagnostics_have_errors(&unit->diagnostics)) plan_placement(unit, patterns);
  solver_free(solver);
  pragmas_check_tuned_names(unit, patterns);
  return patterns;
}

Pattern *try_pragma(Unit *unit, Node *loop, const char *text) {
  Pattern *pattern = pragmas_lower_trial(unit, loop, text);
  if (!pattern) return NULL;
  survey_environment(unit);
  Solver *solver = solver_new();
  lower_regions(unit->arena, (Patterns){&pattern, 1, 1});
  settle(solver, pattern);
  refuse_resizes(pattern);
  solver_free(solver);
  return pattern;
}
