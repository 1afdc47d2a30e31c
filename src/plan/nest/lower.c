/* Carries out a schedule for the processor. */
#include "plan/nest/lowering.h"

Lowering start_lowering(Launch *launch, Schedule schedule) {
  Lowering lowering = {launch, launch->nest->unit->arena};
  lowering.nest = nest_copy(launch->nest, &lowering.copies);
  FOR_EACH(transform, schedule) {
    transform.loop = COPY_OF(&lowering, transform.loop);
    transform.other = COPY_OF(&lowering, transform.other);
    PUSH(lowering.arena, lowering.schedule, transform);
  }
  lowering.band = schedule_band(lowering.arena, lowering.schedule);
  return lowering;
}

/* NULL if the loop stays as it is written. */
static Rebuilder *rebuilder_of(const Lowering *lowering, const Loop *loop) {
  Schedule schedule = lowering->schedule;
  if (schedule_find(schedule, TRANSFORM_STRIP_MINE, loop) && serial_reductions(lowering->nest).count > 0)
    return log_runs_of_terms;
  if (schedule_find(schedule, TRANSFORM_RUNS, loop)) return split_at_gaps;
  if (schedule_find(schedule, TRANSFORM_SPLIT, loop)) return peel_edges;
  if (schedule_find(schedule, TRANSFORM_PIVOT, loop)) return split_at_pivot;
  if (schedule_find(schedule, TRANSFORM_JAM, loop)) return jam_rows;
  if (schedule_find(schedule, TRANSFORM_CHAINS, loop)) return jam_chains;
  bool is_cut =
      schedule_find(schedule, TRANSFORM_THREADS, loop) || schedule_find(schedule, TRANSFORM_CUT, loop);
  return is_cut || schedule_find(schedule, TRANSFORM_STRIP_MINE, loop) ? rebuild_loop : NULL;
}

/* All headers are read before the first loop changes, and inner loops change first. */
static void lower_in_order(Lowering *lowering) {
  VEC(CountedLoop) counted = {0};
  Node *body = KID(lowering->nest->loop, LOOP_BODY);
  redirect_private_memory(lowering);
  FOR_EACH(loop, lowering->nest->loops)
    if (rebuilder_of(lowering, loop)) PUSH(lowering->arena, counted, counted_loop(lowering, loop));
  track_last_values(lowering->nest);
  for (int i = counted.count - 1; i >= 0; i--)
    rebuilder_of(lowering, counted.items[i].loop)(lowering, counted.items[i]);
  log_single_terms(lowering, body);
  select_parts(lowering);
}

static CountedLoop last_iteration(Arena *arena, CountedLoop counted) {
  Var *count = declare_new(arena, counted.setup, "count", &type_index, counted.count);
  Node *skipped = CALL(arena, INTRINSIC_MAX, node_add_term(arena, node_var(arena, count), -1, NULL),
                       index_constant(arena, 0));
  advance_counters(arena, counted.loop, skipped, counted.setup);
  counted.count = CALL(arena, INTRINSIC_MIN, node_var(arena, count), index_constant(arena, 1));
  return counted;
}

Node *lower_last_point(Launch *launch, const Loop *point) {
  Lowering lowering = start_lowering(launch, launch->schedule);
  VEC(CountedLoop) counted = {0};
  redirect_private_memory(&lowering);
  for (Loop *loop = lowering.nest->loops.items[point->id]; loop; loop = loop->parent)
    PUSH(lowering.arena, counted, last_iteration(lowering.arena, counted_loop(&lowering, loop)));
  track_last_values(lowering.nest);
  FOR_EACH(loop, counted) rebuild_loop(&lowering, loop);
  return node_copy(lowering.arena, lowering.nest->loop);
}

Node *lower_for_processor(Launch *launch) {
  Lowering lowering = start_lowering(launch, launch->schedule);
  redirect_temporaries(&lowering);
  contain_later_iterations(&lowering);
  watch_reads(&lowering);
  defer_stores(&lowering);
  if (launch->nest->seeks_wavefront)
    lower_wavefront(&lowering);
  else if (schedule_has_lanes(launch->schedule))
    lower_lanes(&lowering);
  else
    lower_in_order(&lowering);
  if (launch->nest->recurrence) replay_recurrence(lowering.nest);
  if (launch->nest->unit->environment.fuses) fuse_products(lowering.arena, lowering.nest->loop);
  return lowering.nest->loop;
}
