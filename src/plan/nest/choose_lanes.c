/* Chooses an outer loop to run in lanes: the one with unit stride if the inner loops have none, or any whose
 * inner loop waits on its own results. */
#include "plan/cost.h"
#include "plan/nest/choose.h"
#include "plan/nest/lanes.h"

static Schedule with(const Nest *nest, Schedule schedule, Transform transform) {
  return schedule_with(nest->unit->arena, schedule, transform);
}

/* Each lane gets its own copy of the private arrays. */
static Schedule with_scratch(const Nest *nest, Schedule schedule, Loop *loop) {
  return nest->private_groups.count > 0 ? with(nest, schedule, (Transform){TRANSFORM_EXPAND, loop})
                                        : schedule;
}

/* Lanes compute their counters from the first one's, and run in any order. */
static bool can_be_lanes(const Nest *nest, Loop *loop) {
  Schedule alone = with(nest, with_scratch(nest, (Schedule){0}, loop), (Transform){TRANSFORM_LANES, loop});
  return loop_has_constant_steps(nest->unit->arena, loop) && (loop->depth == 1 || is_countable(loop)) &&
         is_legal(nest, with(nest, alone, (Transform){TRANSFORM_VECTORISE, loop}));
}

static bool is_whole_body(const Loop *loop) {
  return !loop->parent || node_sole_statement(KID(loop->parent->node, LOOP_BODY)) == loop->node;
}

/* Other statements may stand beside it, if they take nothing from it. */
static Loop *next_candidate(const Nest *nest, const Loop *outer) {
  Loop *loop = only_inner_loop(nest, outer);
  return loop && (is_whole_body(loop) ||
                  (!nest_leaves_values(nest) && loop->has_inner_loop &&
                   CONTAINS(node_statements(nest->unit->arena, KID(outer->node, LOOP_BODY)), loop->node) &&
                   statement_leaves_no_scalar(nest, loop->node) && is_countable(loop) &&
                   (loop->is_independent || loop->owns_scratch) &&
                   stride_merit(nest, loop) > stride_merit(nest, outer)))
             ? loop
             : NULL;
}

/* The nested loops from the outermost that can be lanes. */
static Loops candidate_loops(const Nest *nest) {
  Loops loops = {0};
  for (Loop *loop = nest->loops.items[0]; loop && can_be_lanes(nest, loop); loop = next_candidate(nest, loop))
    PUSH(nest->unit->arena, loops, loop);
  return loops;
}
static bool has_long_loop_inside(const Nest *nest, const Loop *outer) {
  return ANY(loop, nest->loops,
             loop != outer && loop_encloses(outer, loop) && fixed_trips(loop, INT64_MAX) > UNROLLED_LOOP);
}

/* Short loops that add up a window around each point, and together are too long for a compiler to unroll. */
static bool sums_window(const Nest *nest, const Loop *point) {
  return has_only_short_strides(nest, point) && stride_merit(nest, point) > 0 &&
         ANY(loop, nest->loops,
             !loop->has_inner_loop && (loop->carries_scalar || !loop->is_independent) &&
                 loop_encloses(point, loop) && window_points(point, loop) > UNROLLED_LOOP);
}

static bool is_feasible(const Nest *nest, Schedule schedule) {
  return is_legal(nest, schedule) && lanes_of(nest, schedule);
}

static bool may_move_inwards(const Nest *nest, Loops loops, int position) {
  for (int i = position; i < loops.count && position < loops.count - 1; i++)
    if (!loop_has_own_header(nest, loops.items[i]) || (i > position && !is_whole_body(loops.items[i])))
      return false;
  return true;
}

static Loop *best_by_stride(const Nest *nest, Loops loops) {
  Loop *best = LAST(loops);
  FOR_EACH(loop, loops)
    if (stride_merit(nest, loop) > stride_merit(nest, best) && may_move_inwards(nest, loops, loop_index))
      best = loop;
  int drawn = drawn_choice(nest, "lanes", loops.count, INDEX_OF(loops, best));
  return may_move_inwards(nest, loops, drawn) ? loops.items[drawn] : best;
}

static Schedule in_lanes(const Nest *nest, Schedule schedule, Loop *loop, int width) {
  return with(nest, with_scratch(nest, schedule, loop), (Transform){TRANSFORM_LANES, loop, .amount = width});
}

static Schedule in_registers(const Nest *nest, Schedule schedule, Loop *loop) {
  int width = has_only_short_strides(nest, loop) ? REGISTER_LANES : INTERLEAVED_LANES;
  return with(nest, in_lanes(nest, schedule, loop, width), (Transform){TRANSFORM_REGISTERS, loop});
}

/* Returns the schedule as it is if nothing would pay. */
static Schedule for_stride_or_latency(const Nest *nest, Schedule schedule, Loops loops) {
  Loop *last = LAST(loops), *best = best_by_stride(nest, loops);
  Schedule moved =
      best == last ? schedule : with(nest, schedule, (Transform){TRANSFORM_INTERCHANGE, best, last});
  if (best == last && sums_window(nest, last)) return in_registers(nest, schedule, last);
  if (!has_long_loop_inside(nest, last))
    return best == last || nest->private_groups.count > 0 ? schedule : moved;
  if (drawn_choice(nest, "streams", 2,
                   stride_merit(nest, best) > 0 && stride_merit(nest, best) > stride_merit(nest, NULL)))
    return in_lanes(nest, moved, best, STREAMING_LANES);
  return drawn_choice(nest, "waits", 2, waits_on_itself(nest)) ? in_registers(nest, schedule, last)
                                                               : schedule;
}

/* The box's last point then runs apart from the lanes, and leaves the values that are read afterwards. */
static bool can_leave_values(const Nest *nest, Schedule schedule, const Loop *point) {
  return !nest_leaves_values(nest) || (schedule_find(schedule, TRANSFORM_LANES, NULL) &&
                                       loop_is_rectangular(point) && last_point_leaves_all(nest, point));
}

/* Partial results belong to the order of the iterations. */
Schedule choose_lanes(const Launch *launch, Schedule schedule) {
  const Nest *nest = launch->nest;
  if (nest->reductions.count > 0 || !knows_all_memory(nest) || nest->loops.count < 2) return schedule;
  Loops loops = candidate_loops(nest);
  Schedule chosen = loops.count > 0 ? for_stride_or_latency(nest, schedule, loops) : schedule;
  return chosen.count > schedule.count && can_leave_values(nest, chosen, LAST(loops)) &&
                 is_feasible(nest, chosen)
             ? chosen
             : schedule;
}
