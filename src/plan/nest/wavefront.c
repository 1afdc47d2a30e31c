/* The schedules of wavefronts. Rectangles of skewed columns depend only on those above them and to their
 * left. One row waits on its own results from point to point, so several run together to keep the processor
 * busy. */
#include "ir/walk.h"
#include "plan/cost.h"
#include "plan/nest/choose.h"

static bool add_least_skew(const Nest *nest, Schedule *schedule, Loop *loop, const Dependence **blame) {
  Arena *arena = nest->unit->arena;
  for (int skew = 0; skew <= LARGEST_SKEW; skew++) {
    Schedule skewed =
        skew ? schedule_with(arena, *schedule, (Transform){TRANSFORM_SKEW, loop, .amount = skew}) : *schedule;
    Schedule tiled = schedule_with(arena, skewed, (Transform){TRANSFORM_TILE, loop});
    if ((*blame = violated_dependence(nest, tiled))) continue;
    *schedule = tiled;
    return true;
  }
  return false;
}

Schedule wavefront_schedule(const Nest *nest, const Dependence **blame) {
  Schedule schedule = {0};
  FOR_EACH(loop, nest->wavefront)
    if (loop_index > 0 && !add_least_skew(nest, &schedule, loop, blame)) break;
  return schedule;
}

/* Integer chains are short as they are. Partial results and errors must come in the order of the rows. */
static bool waits_along_rows(const Launch *launch, const Loop *inner) {
  const Nest *nest = launch->nest;
  bool is_floating = ANY(array, nest->arrays,
                         array->kind == ARRAY_MEMORY && array->is_written && array->element &&
                             type_is_floating(array->element));
  return drawn_choice(nest, "together", 2,
                      is_floating && (!inner->is_independent || inner->carries_scalar)) &&
         loop_is_rectangular(inner) && nest->reductions.count == 0 && !launch->environment.orders_errno &&
         ALL(loop, nest->loops, loop == inner || !loop_encloses(inner, loop) || loop_stays_short(loop));
}

/* A short body is copied for each row. A long one is not: the processor overlaps the iterations of a loop
 * across the rows just as well. */
Schedule interleave_rows(const Launch *launch, Schedule schedule) {
  const Nest *nest = launch->nest;
  Loop *inner = LAST(schedule).loop;
  if (try_pivot(launch, &schedule, inner) || !waits_along_rows(launch, inner)) return schedule;
  int skew = schedule_skew(schedule, inner), copies = INTERLEAVED_OPERATIONS / (inner->operations + 1);
  Transform jam = {TRANSFORM_JAM, inner->parent, inner,
                   copies > MOST_INTERLEAVED_ROWS ? MOST_INTERLEAVED_ROWS : copies, skew + STORE_DISTANCE};
  Transform diagonals = {TRANSFORM_DIAGONALS, inner->parent, inner, MOST_INTERLEAVED_ROWS, skew + 1};
  bool is_short = !inner->has_inner_loop && !node_contains_kind(inner->node, NODE_CONTINUE) &&
                  copies >= FEWEST_INTERLEAVED_ROWS && drawn_choice(nest, "copies", 2, 1);
  try_transform(nest, &schedule, is_short ? jam : diagonals);
  return schedule;
}
