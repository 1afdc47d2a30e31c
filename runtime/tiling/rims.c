/* The rim of a band. No iteration of the interior depends on one of the rim, so the rim can run last, sweep
 * by sweep. The unit-stride axis of a grid has none, since its rows should stay whole. */
#include "tiling.h"

#include <stdlib.h>

/* A dependence is far if it spans over a third of the axis, and rare if under a quarter has it. */
enum { FAR = 3, RARE = 4 };

static int rim_axes(const pragmacc_queue *queue) { return queue->axes > 1 ? queue->axes - 1 : 1; }

/* Gives up the nearer end. */
static void exclude(pragmacc_range *interior, pragmacc_range iterations) {
  iterations = pragmacc_common(*interior, iterations);
  if (iterations.low >= iterations.high) return;
  if (iterations.high - interior->low <= interior->high - iterations.low)
    interior->low = iterations.high;
  else
    interior->high = iterations.low;
}

static void follow_link(pragmacc_sweep *sweep, const pragmacc_region *earlier, const pragmacc_link *link,
                        int axis, pragmacc_int extent) {
  pragmacc_range *interior = &sweep->interior[axis], sinks = link->sinks[axis],
                 inner = earlier->interior[axis];
  pragmacc_int least = link->distance.least[axis], most = link->distance.most[axis];
  pragmacc_int gap = earlier->place[axis] - sweep->place[axis];
  if (inner.low > earlier->users[axis].low)
    exclude(interior, pragmacc_common(sinks, pragmacc_between(0, inner.low - least)));
  if (inner.high < earlier->users[axis].high)
    exclude(interior, pragmacc_common(sinks, pragmacc_between(inner.high - most, sweep->trips[axis])));
  if (FAR * pragmacc_max(labs(gap + least), labs(gap + most)) > extent &&
      RARE * pragmacc_length(sinks) <= extent)
    exclude(interior, sinks);
}

void pragmacc_find_interior(const pragmacc_queue *queue, const pragmacc_band *band, pragmacc_sweep *sweep) {
  const pragmacc_access *access;
  const pragmacc_link *link;
  double share = 1;
  int axis;
  PRAGMACC_EACH_AXIS(axis) sweep->interior[axis] = pragmacc_between(0, sweep->trips[axis]);
  for (axis = 0; queue->is_linked && axis < rim_axes(queue); axis++) {
    pragmacc_int extent = pragmacc_max(pragmacc_length(band->positions[axis]), sweep->trips[axis]);
    PRAGMACC_EACH_ACCESS(access, queue, sweep)
      PRAGMACC_EACH_LINK(link, queue, access->region)
        if (queue->regions.items[link->earlier].band == queue->bands)
          follow_link(sweep, &queue->regions.items[link->earlier], link, axis, extent);
    if (pragmacc_length(sweep->interior[axis]) < sweep->trips[axis])
      share *= (double)pragmacc_length(sweep->interior[axis]) / (double)sweep->trips[axis];
  }
  sweep->rim_work = sweep->work * (1 - share);
}

/* A rim is two boxes for each axis, and each of those is cut into slices. */
typedef struct {
  const pragmacc_queue *queue;
  const pragmacc_sweep *sweep;
  pragmacc_int slices;
} rim_plan;

static void run_slice(void *state, pragmacc_int number, int thread) {
  const rim_plan *rim = state;
  pragmacc_int box = number / rim->slices, slice = number % rim->slices, length;
  pragmacc_range ranges[PRAGMACC_AXES], *longest = ranges;
  int axis;
  (void)thread;
  PRAGMACC_EACH_AXIS(axis) {
    pragmacc_range interior = rim->sweep->interior[axis];
    ranges[axis] = axis < box / 2 ? interior : pragmacc_between(0, rim->sweep->trips[axis]);
    if (axis == box / 2 && box % 2) ranges[axis].low = interior.high;
    if (axis == box / 2 && !(box % 2)) ranges[axis].high = interior.low;
    if (axis < rim_axes(rim->queue) && pragmacc_length(ranges[axis]) > pragmacc_length(*longest))
      longest = &ranges[axis];
  }
  length = pragmacc_divide_up(pragmacc_length(*longest), rim->slices);
  *longest = pragmacc_common(
      *longest, pragmacc_between(longest->low + slice * length, longest->low + (slice + 1) * length));
  pragmacc_run_sweep(rim->queue, rim->sweep, ranges, 0);
}

void pragmacc_run_rim(const pragmacc_queue *queue, const pragmacc_band *band, const pragmacc_sweep *sweep) {
  rim_plan rim = {queue, sweep, 1};
  int axis, has_rim = 0, threads;
  PRAGMACC_EACH_AXIS(axis) has_rim |= pragmacc_length(sweep->interior[axis]) < sweep->trips[axis];
  if (!has_rim) return;
  threads = (int)pragmacc_min(pragmacc_thread_count(sweep->rim_work, 0), band->threads);
  rim.slices = pragmacc_divide_up(threads, 2);
  pragmacc_run_chunks(threads, &queue->context, 2L * rim_axes(queue) * rim.slices, 1, run_slice, &rim);
}
