/* Runs a loop in which one iteration, the pivot, has all the dependences: first those before it, then the
 * pivot alone, and then the rest. */
#include "loops.h"

/* The original loop can no longer take over. */
static void run_later_range(pragmacc_launch *range) {
  pragmacc_box box = {{0}, {0}, 0, 0, PRAGMACC_ALL_PARTS};
  pragmacc_status_log log;
  pragmacc_kernel_call call;
  if (pragmacc_run(range) == PRAGMACC_RAN) return;
  box.first[0] = range->first;
  __builtin_memcpy(box.count, range->trips, sizeof range->trips);
  pragmacc_open_log(&log, range->site->flags);
  pragmacc_prepare_call(&call, &log, range->site, range->environment);
  pragmacc_call_leaf(&call, &box, range->result);
  if (log.what) pragmacc_deliver_status(log.last);
}

int pragmacc_run_around_pivot(pragmacc_launch *launch) {
  pragmacc_int trips = launch->trips[0], ends[3];
  pragmacc_launch range = *launch;
  void *later = __builtin_alloca_with_align((unsigned long)launch->site->partial_size + 1, 512);
  int i;
  if (launch->pivot < 0 || launch->pivot >= trips) return pragmacc_run(launch);
  ends[0] = launch->pivot;
  ends[1] = launch->pivot + 1;
  ends[2] = trips;
  for (i = 0; i < 3; range.first = ends[i++]) {
    pragmacc_int work_each = pragmacc_whole_work(launch->work) / trips;
    if ((range.trips[0] = ends[i] - range.first) == 0) continue;
    range.work = (double)(work_each * range.trips[0]);
    range.result = range.first ? later : launch->result;
    if (range.first)
      run_later_range(&range);
    else if (pragmacc_run(&range) != PRAGMACC_RAN)
      return PRAGMACC_DECLINED;
    if (range.first && launch->site->combine) launch->site->combine(launch->result, later);
  }
  return PRAGMACC_RAN;
}
