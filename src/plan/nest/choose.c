/* The recipe for a nest on the processor. */
#include "plan/nest/choose.h"
#include "analysis/effects/effects.h"
#include "ir/walk.h"
#include "plan/cost.h"

bool try_transform(const Nest *nest, Schedule *schedule, Transform transform) {
  Schedule longer = schedule_with(nest->unit->arena, *schedule, transform);
  if (!is_legal(nest, longer)) return false;
  *schedule = longer;
  return true;
}

/* Partial results and private copies belong to whole iterations of the outer loop. */
static bool wants_cut_rows(const Launch *launch, const Loop *outer, const Loop *inner) {
  const Nest *nest = launch->nest;
  if (launch->is_ordered || window_count(launch) > 0 ||
      !can_start_anywhere(nest->unit->arena, outer, inner) ||
      node_sole_statement(KID(outer->node, LOOP_BODY)) != inner->node ||
      (launch->environment.orders_errno && !sets_errno_only_in(nest, inner)))
    return false;
  return drawn_choice(nest, "rows", 2,
                      fixed_trips(outer, 0) <= ENOUGH_ROWS && fixed_trips(inner, INT64_MAX) > SHORT_ROW);
}

Schedule outer_loop_alone(const Nest *nest) {
  Transform threads = {TRANSFORM_THREADS, nest->loops.items[0]};
  return schedule_with(nest->unit->arena, (Schedule){0}, threads);
}

/* Calls that may set errno to different values keep their order. */
Schedule choose_order(const Launch *launch) {
  const Nest *nest = launch->nest;
  if (nest->seeks_tiles) return (Schedule){0};
  if (nest->seeks_wavefront)
    return interleave_rows(launch, wavefront_schedule(nest, &(const Dependence *){0}));
  Schedule schedule = outer_loop_alone(nest);
  if (why_irregular(nest)) return schedule;
  if (!launch->tiling && nest->loops.count > 1 &&
      wants_cut_rows(launch, nest->loops.items[0], nest->loops.items[1]))
    try_transform(nest, &schedule, (Transform){TRANSFORM_THREADS, nest->loops.items[1]});
  return launch->environment.orders_errno || launch->forwards ? schedule : choose_lanes(launch, schedule);
}

static bool has_known_length(const Launch *launch, Schedule schedule, const Loop *loop) {
  return CONTAINS(launch->band, loop) || schedule_find(schedule, TRANSFORM_CUT, loop) || is_countable(loop);
}

static bool stays_whole(Schedule schedule, const Loop *loop) {
  return ALL(transform, schedule, transform.loop != loop || transform.kind == TRANSFORM_VECTORISE);
}

Schedule choose_inner_loops(const Launch *launch, Schedule schedule) {
  const Nest *nest = launch->nest;
  if (schedule_has_lanes(schedule) || nest->seeks_tiles) return schedule;
  FOR_EACH(loop, nest->loops)
    if (!loop->has_inner_loop && loop->node->hint != HINT_NONE &&
        !try_transform(nest, &schedule, (Transform){TRANSFORM_VECTORISE, loop}))
      loop->node->hint = HINT_NONE;
  FOR_EACH(loop, nest->loops) {
    if (!has_known_length(launch, schedule, loop) || nest->seeks_wavefront) continue;
    if (try_pivot(launch, &schedule, loop)) continue;
    if (wants_strip_mining(nest, loop))
      try_transform(nest, &schedule, (Transform){TRANSFORM_STRIP_MINE, loop, .amount = LANES});
    else if (follows_list(nest, loop) && launch->parts.count == 0)
      try_transform(nest, &schedule, (Transform){TRANSFORM_RUNS, loop});
    else if (has_edges(launch, loop))
      try_transform(nest, &schedule, (Transform){TRANSFORM_SPLIT, loop});
    else if (!why_irregular(nest) && wants_jam(launch, loop))
      try_transform(nest, &schedule, (Transform){TRANSFORM_JAM, loop, .amount = JAMMED_ROWS});
  }
  FOR_EACH(loop, nest->loops)
    if (!nest->seeks_wavefront && wants_chains(launch, loop) && stays_whole(schedule, loop) &&
        stays_whole(schedule, loop->parent))
      try_transform(nest, &schedule, (Transform){TRANSFORM_CHAINS, loop->parent, loop, JAMMED_CHAINS});
  return schedule;
}
