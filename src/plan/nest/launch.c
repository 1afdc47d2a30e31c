/* Makes a fast loop's launch: prepares a copy of its nest, chooses a schedule, finds the footprints, and
 * lowers. */
#include "analysis/effects/effects.h"
#include "analysis/extend/extend.h"
#include "ir/offload.h"
#include "plan/cost.h"
#include "plan/dense/dense.h"
#include "plan/nest/choose.h"
#include "plan/nest/lowering.h"
#include "plan/offload/offload.h"
#include "plan/plan.h"

/* The result must be all that the loop leaves behind, and the first member of its partial results. */
static Operator search_of(const Nest *nest) {
  const Reduction *only = nest->reductions.count == 1 ? nest->reductions.items[0] : NULL;
  if (!only || only->kind != REDUCE_LOGICAL || only->is_array || !only->is_set || !knows_all_memory(nest) ||
      why_irregular(nest) ||
      ANY(array, nest->arrays, array->kind == ARRAY_MEMORY && array->is_written && !array->reduction) ||
      ANY(capture, nest->captures, capture->is_set))
    return OP_NONE;
  bool leaves_status = nest->unit->environment.reads_flags ||
                       ANY(node, nodes_under(nest->unit->arena, nest->loop),
                           node->kind == NODE_CALL && !node->is_speculative && sets_errno(nest->unit, node));
  return leaves_status ? OP_NONE : only->op;
}

static Launch *launch_new(const Construct *construct) {
  Arena *arena = construct->unit->arena;
  Nest *nest = nest_copy(construct->nest, &(Table){0});
  Launch *launch =
      NEW(arena, Launch, construct, nest, .is_serial = construct->directive->target == TARGET_SERIAL,
          .is_guessed = has_guessed_work(nest), .search = search_of(nest),
          .is_untimed =
              nest->directive->threads || nest->unit->options.verify || construct->stage.is_only_remote);
  nest->temporaries = construct->stage.temporaries;
  FOR_EACH(reduction, nest->reductions) launch->is_ordered |= reduction_depends_on_order(reduction);
  launch->is_uneven = launch->is_guessed || ANY(loop, nest->loops, loop->bound->depth > 0);
  FOR_EACH(array, nest->arrays)
    if (array->reduction && array->reduction->is_array && !array->reduction->is_serial && !array->scans)
      PUSH(arena, launch->sections, array);
  return launch;
}

static void prepare_nest(Launch *launch) {
  Nest *nest = launch->nest;
  bool hoists_status = false;
  plan_stops(launch);
  add_vector_hints(launch);
  FOR_EACH(use, nest->invariant_uses)
    hoists_status |= use.node->kind == NODE_CALL && changes_status(nest->unit, use.node);
  widen_subscripts(nest);
  hoist_invariants(launch);
  launch->environment = environment_of(nest->unit, nest->loop, nest->loops);
  launch->environment.hoists_status = hoists_status;
  compare_quietly(nest);
  if (unit_has_remote_target(nest->unit)) start_offload(launch);
  launch->forwards = nest->is_fusion && forward_temporaries(nest);
}

static bool is_plain_scratch(Arrays group) {
  const Array *array = group.items[0];
  return group.count == 1 && array->level == 0 && !array->needs_copy_in && !array->needs_marks &&
         !array_needs_ends(array);
}

static const char *why_alone(const Launch *launch) {
  const Nest *nest = launch->nest;
  if (!launch->construct->stage.is_queued) return "it is in no group";
  if (nest->unit->options.verify) return "--verify compares loop by loop";
  if (launch->is_serial) return "its target is serial";
  if (launch->environment.speculates) return "it may have to run again, to leave errno and flags right";
  if (why_irregular(nest)) return why_irregular(nest);
  if (nest->recurrence) return "each thread replays a recurrence from its start";
  if (launch->tiling) return "it is a dense nest, which has tiles of its own";
  if (ANY(array, nest->arrays, array->is_unscanned)) return "finding what it gathers would cost too much";
  if (nest->seeks_wavefront) return "it is a wavefront";
  if (launch->search) return "it is a search, which may stop early";
  if (launch->sections.count > 0 || !ALL(group, nest->private_groups, is_plain_scratch(group)))
    return "each thread needs its own copy of an array, filled or merged";
  if (!knows_all_memory(nest)) return "not all that it touches is known";
  if (nest->unseen_call && launch->construct->stage.follows_tables)
    return "a function in another file may read what the loops before it write";
  return NULL;
}

/* A queue and an offload both need parts and their footprints. */
static void plan_footprints(Launch *launch) {
  Nest *nest = launch->nest;
  launch->why_alone = why_alone(launch);
  bool may_offload = launch->offload && knows_all_memory(nest) && !why_on_host(nest);
  if (launch->why_alone && !may_offload) return;
  launch->parts = choose_parts(launch);
  FOR_EACH(part, launch->parts)
    launch->schedule = with_part(nest->unit->arena, launch->schedule, part, TRANSFORM_CUT);
  bool are_few = trace_footprints(launch);
  if (may_offload) launch->offload->is_described = are_few;
  if (!launch->why_alone && !(launch->can_wait = are_few)) launch->why_alone = "it touches too many arrays";
}

static void require_bounded_footprints(Launch *launch) {
  bool are_needed = launch->can_wait || launch_is_offloaded(launch);
  const Footprint *open = are_needed ? bound_footprints(launch) : NULL;
  if (!open) return;
  launch->can_wait = false;
  launch->why_alone = format(launch->nest->unit->arena,
                             "the part of '%s' that it uses is not known in advance", open->whole->name);
  if (launch->offload)
    keep_on_host(launch->offload, (Wait){open->whole->accesses.items[0]->node->at, launch->why_alone});
}

static Launch *plan_launch(const Construct *construct) {
  Unit *unit = construct->unit;
  Launch *launch = launch_new(construct);
  prepare_nest(launch);
  if (launch->nest->guards.inspected.count > 0) launch->inspector = lower_inspector(launch);
  choose_undos(launch);
  if ((launch->nest->seeks_tiles || !launch->nest->seeks_wavefront) && !why_irregular(launch->nest) &&
      !launch->nest->recurrence)
    launch->tiling = find_tiling(launch->nest, &launch->environment);
  launch->schedule = choose_order(launch);
  launch->band = schedule_band(unit->arena, launch->schedule);
  if (schedule_has_lanes(launch->schedule)) launch->nest->temporaries.count = 0;
  launch->vectors.has_vector_loop |= launch->tiling || schedule_has_lanes(launch->schedule);
  plan_footprints(launch);
  launch->schedule = choose_inner_loops(launch, launch->schedule);
  launch->vectors.has_vector_loop |= schedule_find(launch->schedule, TRANSFORM_PIVOT, NULL) != NULL;
  choose_logs(launch);
  if (launch->offload) plan_offload(launch);
  launch->body = launch->nest->seeks_tiles ? NULL : lower_for_processor(launch);
  if (launch->tiling) launch->body = lower_tiling(launch, launch->body);
  launch->body = with_vector_roots(launch, launch->body);
  launch->vectors.is_shielded =
      launch->vectors.alternates && !launch->tiling && shield_products(unit->arena, launch->body);
  require_bounded_footprints(launch);
  launch->unaliased = find_unaliased(launch);
  launch->vector_loops = find_vector_loops(launch);
  launch->widest_leaf = widest_leaf(launch);
  launch->point_weight = weight_of_point(launch->nest);
  launch->small_work = small_work(launch);
  launch->least_share = least_share(launch);
  launch->short_sum_work = short_sum_work(launch);
  if (unit->options.verify && construct->directive->kind == DIRECTIVE_VERTICAL_REGION)
    check_subscripts_at_run_time(unit->arena, launch->body);
  return launch;
}

bool has_tiling(const Construct *construct) {
  Launch *launch = launch_new(construct);
  prepare_nest(launch);
  return find_tiling(launch->nest, &launch->environment);
}

void plan_launches(Construct *construct) {
  FOR_EACH(delegate, construct->delegates) plan_launches(delegate);
  if (construct_runs_itself(construct)) construct->launch = plan_launch(construct);
}
