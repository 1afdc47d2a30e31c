#include "analysis/deferred/deferred.h"
#include "analysis/effects/effects.h"
#include "analysis/extend/extend.h"
#include "analysis/graph/graph.h"
#include "engine/engine.h"
#include "engine/routines/routines.h"
#include "ir/walk.h"
#include "plan/openmp/openmp.h"
#include "plan/plan.h"
#include "plan/tasks/graphs.h"
#include "poly/poly.h"
#include "pragmas/pragmas.h"

static void link_other_files(Compilation *compilation) {
  compilation->exports = link_routines(compilation->unit);
}

static void check_deferred_arrays(Compilation *compilation) {
  refuse_pitch_dependent_uses(compilation->unit);
  refuse_moved_elements(compilation->unit);
}

static void find_effects(Compilation *compilation) { summarise_effects(compilation->unit); }

static void read_pragmas(Compilation *compilation) {
  compilation->constructs = pragmas_lower(compilation->unit, &compilation->edits);
  survey_environment(compilation->unit);
}

/* Constructs copied their loops when those still held the regions as written. */
static void expand_regions(Compilation *compilation) {
  lower_extend_regions(compilation->unit->arena, compilation->constructs);
  FOR_EACH(region, compilation->constructs)
    FOR_EACH(construct, compilation->constructs)
      if (region->widening_scope && construct->loop && node_contains(construct->site, region->site))
        pragmas_copy_loop_again(construct);
}

static void classify_constructs(Compilation *compilation) {
  Constructs all = compilation->constructs;
  FOR_EACH(construct, all) {
    classify(construct);
    refuse_resizes(construct);
    if (!construct_is_imported(construct)) suggest_remedies(construct);
    account_for_imports(construct);
  }
  plan_openmp(compilation->unit, all, &compilation->edits);
  FOR_EACH(construct, all) {
    if (!construct->graph && !construct->task && !construct_is_imported(construct)) report_outcome(construct);
    mark_nested(construct, (Constructs){all.items, construct_index, construct_index});
  }
}

static void append(Compilation *compilation, Constructs more) {
  PUSH_ALL(compilation->unit->arena, compilation->constructs, more);
}

static bool serves_group(const Construct *construct) {
  return construct->stage.is_queued || ANY(nest, construct->delegates, serves_group(nest));
}

static void form_groups(Compilation *compilation) {
  Constructs all = compilation->constructs, groups = plan_groups(compilation->unit, all);
  compilation->constructs = (Constructs){0};
  FOR_EACH(construct, all)
    if (!construct_is_imported(construct) || serves_group(construct))
      PUSH(compilation->unit->arena, compilation->constructs, construct);
  append(compilation, groups);
}

/* The stages that groups have made have their launches already. */
static void schedule_loops(Compilation *compilation) {
  FOR_EACH(construct, compilation->constructs)
    if (!construct->launch) plan_launches(construct);
  FOR_EACH(construct, compilation->constructs)
    if (construct->group) plan_write_log(compilation->unit, construct->group);
}

/* A task's code holds the calls of its loops and groups, so those come first. */
static void plan_task_graphs(Compilation *compilation) {
  FOR_EACH(construct, compilation->constructs)
    if (construct->graph) analyse_graph(construct);
  if (diagnostics_have_errors(&compilation->unit->diagnostics)) return;
  Constructs batches = plan_graphs(compilation->unit, compilation->constructs);
  FOR_EACH(construct, compilation->constructs)
    if (construct->graph || construct->task) report_outcome(construct);
  append(compilation, batches);
}

static void place_data(Compilation *compilation) {
  plan_placement(compilation->unit, compilation->constructs);
}

static void attach_variants(Compilation *compilation) {
  pragmas_check_tuned_names(compilation->unit, compilation->constructs);
}

typedef enum { ALWAYS, WITHOUT_ERRORS } Condition;

static void run_pass(Compilation *compilation, const char *name, void (*pass)(Compilation *), Dumper *dump,
                     Condition condition) {
  Unit *unit = compilation->unit;
  PUSH(unit->arena, compilation->passes, name);
  bool has_errors = diagnostics_have_errors(&unit->diagnostics);
  if (has_errors &&
      (condition == WITHOUT_ERRORS || (unit->deferrals.is_used && compilation->constructs.count == 0)))
    return;
  pass(compilation);
  verify_compilation(compilation, name);
  if (unit->options.dump && same(unit->options.dump, name)) dump(compilation, &compilation->dump);
}

Compilation run_passes(Unit *unit) {
  Compilation compilation = {unit, .dump = {unit->arena}}, *all = &compilation;
  unit->solver = solver_new(unit->arena);
  run_pass(all, "deferred", check_deferred_arrays, dump_functions, ALWAYS);
  run_pass(all, "routines", link_other_files, dump_routines, ALWAYS);
  run_pass(all, "effects", find_effects, dump_effects, ALWAYS);
  run_pass(all, "pragmas", read_pragmas, dump_constructs, ALWAYS);
  run_pass(all, "extend", expand_regions, dump_constructs, ALWAYS);
  run_pass(all, "classify", classify_constructs, dump_nests, ALWAYS);
  run_pass(all, "groups", form_groups, dump_groups, WITHOUT_ERRORS);
  run_pass(all, "schedule", schedule_loops, dump_launches, ALWAYS);
  run_pass(all, "tasks", plan_task_graphs, dump_findings, WITHOUT_ERRORS);
  run_pass(all, "placement", place_data, dump_findings, WITHOUT_ERRORS);
  run_pass(all, "variants", attach_variants, dump_findings, ALWAYS);
  append(all, compilation.exports);
  solver_free(unit->solver);
  unit->solver = NULL;
  if (unit->options.dump && !strings_contain(compilation.passes, unit->options.dump))
    report(&unit->diagnostics, SEVERITY_ERROR, (Location){0},
           "there is no pass '%s'; --dump takes one of: %s", unit->options.dump,
           join(unit->arena, compilation.passes, ", "));
  return compilation;
}

void try_sharing(Construct *trial) {
  Unit *unit = trial->unit;
  struct Solver *outer = unit->solver;
  unit->solver = solver_new(unit->arena);
  plan_openmp(unit, (Constructs){&trial, 1, 1}, NULL);
  solver_free(unit->solver);
  unit->solver = outer;
}

Construct *try_pragma(Unit *unit, Node *loop, const char *text) {
  Construct *construct = pragmas_lower_trial(unit, loop, text);
  if (!construct) return NULL;
  struct Solver *outer = unit->solver;
  unit->solver = solver_new(unit->arena);
  survey_environment(unit);
  expand_regions(&(Compilation){unit, {&construct, 1, 1}});
  classify(construct);
  refuse_resizes(construct);
  if (!construct->nest) construct->nest = nest_new(unit, construct->directive, loop, NULL);
  solver_free(unit->solver);
  unit->solver = outer;
  return construct;
}
