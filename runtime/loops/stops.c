/* A kernel stops where its loop would take an error path, or read what it writes. All that the launch has
 * written is then dropped or put back, and the original loop runs: it meets the first error, and reports it
 * once. A fault of a thread that runs ahead stops the kernel too.
 *
 * A path after which the program goes on may be the loop's ordinary end, with bounds that reach far beyond
 * its arrays. Threads therefore take such a loop only once one thread has run the same bounds to their end.
 */
#include "loops.h"

#include <string.h>

enum { COMPLETED_LAUNCHES = 1024 };

static unsigned long key_of(const pragmacc_launch *launch) {
  return pragmacc_hash_launch(launch, launch->values) | 1UL << 63;
}

int pragmacc_may_run_ahead(const pragmacc_launch *launch) {
  const unsigned long *completed = pragmacc_kept.completed;
  return !launch->stop || launch->stop->kind != PRAGMACC_STOP_MAY_BE_END ||
         (completed && completed[key_of(launch) % COMPLETED_LAUNCHES] == key_of(launch));
}

static void note_completion(const pragmacc_launch *launch) {
  pragmacc_memo *memo = pragmacc_known_memo(launch->site);
  if (memo) memo->is_cold = 1;
  if (!pragmacc_kept.completed)
    pragmacc_kept.completed = pragmacc_keep(COMPLETED_LAUNCHES * sizeof(unsigned long));
  if (pragmacc_kept.completed) pragmacc_kept.completed[key_of(launch) % COMPLETED_LAUNCHES] = key_of(launch);
}

pragmacc_gap pragmacc_find_gap(const pragmacc_stop *stop, pragmacc_int address, pragmacc_int size) {
  pragmacc_int low = 0, high = PRAGMACC_LARGEST;
  const pragmacc_undo_row *row;
  pragmacc_gap gap;
  PRAGMACC_EACH(row, stop->loop->pcc_undos) {
    const pragmacc_array *array = &stop->arrays[row->array];
    if (pragmacc_touches_nothing(array)) continue;
    if (array->high <= address)
      low = pragmacc_max(low, array->high);
    else
      high = pragmacc_min(high, array->low);
  }
  gap.first = (unsigned long)low;
  gap.count = address <= high - size ? (unsigned long)(high - size - low + 1) : 0;
  return gap;
}

static void stop_at_fault(const void *argument, const pragmacc_box *box, void *partial) {
  const pragmacc_launch *launch = argument;
  if (!pragmacc_call_caught(pragmacc_best_leaf(launch->site), launch->environment, box, partial))
    __atomic_store_n(&launch->stop->has_stopped, 1, __ATOMIC_RELAXED);
}

/* One thread goes in order, and so passes no error path. */
static int run_kernel(pragmacc_launch *launch) {
  int outcome;
  if (pragmacc_launch_threads(launch->site, launch) == 1) return pragmacc_next_phase(launch);
  if (!pragmacc_can_catch_faults()) {
    launch->threads = 1;
    return pragmacc_next_phase(launch);
  }
  launch->catcher = stop_at_fault;
  launch->has_stopped = &launch->stop->has_stopped;
  pragmacc_start_catching();
  outcome = pragmacc_next_phase(launch);
  pragmacc_end_catching();
  return outcome;
}

static int run_with_copies(pragmacc_launch *launch, int is_in_order) {
  pragmacc_stop *stop = launch->stop;
  pragmacc_status before = pragmacc_get_status(launch->site->flags);
  pragmacc_saved saved = {stop, is_in_order};
  pragmacc_deferral *deferrals =
      __builtin_alloca((size_t)(launch->loop->pcc_undos.count + 1) * sizeof *deferrals);
  int outcome;
  saved.threads = pragmacc_launch_threads(launch->site, launch);
  if (!pragmacc_measure_undo(&saved)) return pragmacc_fall_back(launch->site, NULL);
  if (!pragmacc_is_worth_preparing(launch, saved.bytes / 4 + saved.deferred_bytes / 2))
    return PRAGMACC_DECLINED;
  if (!pragmacc_save_for_undo(&saved, deferrals)) return pragmacc_fall_back(launch->site, NULL);
  outcome = run_kernel(launch);
  pragmacc_finish_undo(&saved, pragmacc_is_void(launch) || outcome != PRAGMACC_RAN);
  if (pragmacc_is_void(launch)) pragmacc_reset_status(before, launch->site->flags);
  if (stop->has_stopped && outcome == PRAGMACC_RAN) outcome = pragmacc_take_back_work(launch);
  if (is_in_order && outcome == PRAGMACC_RAN) note_completion(launch);
  return outcome;
}

/* PRAGMACC_FORCE wants threads in every launch, so the run in order is then only a rehearsal. */
static int rehearse(pragmacc_launch launch) {
  void *before = __builtin_alloca((size_t)launch.environment_size);
  int outcome;
  memcpy(before, launch.environment, (size_t)launch.environment_size);
  launch.threads = PRAGMACC_REFERENCE_RUN;
  launch.stop->is_rehearsal = 1;
  outcome = run_with_copies(&launch, 1);
  launch.stop->is_rehearsal = 0;
  memcpy(launch.environment, before, (size_t)launch.environment_size);
  return outcome;
}

static void describe_arrays(const pragmacc_launch *launch, pragmacc_array *arrays) {
  int i;
  pragmacc_describe_guarded(launch->loop, launch->values, arrays);
  for (i = 0; i < launch->loop->guarded; i++) pragmacc_measure(&arrays[i]);
  launch->stop->loop = launch->loop;
  launch->stop->arrays = arrays;
}

int pragmacc_has_true_bounds(pragmacc_launch launch) {
  pragmacc_array *arrays = PRAGMACC_GUARDED_ARRAYS(launch.loop);
  if (pragmacc_may_run_ahead(&launch)) return 1;
  describe_arrays(&launch, arrays);
  while (*launch.phase++ != pragmacc_undo_if_stopped) continue;
  return rehearse(launch) == PRAGMACC_RAN;
}

int pragmacc_undo_if_stopped(pragmacc_launch *launch) {
  pragmacc_array *arrays = PRAGMACC_GUARDED_ARRAYS(launch->loop);
  describe_arrays(launch, arrays);
  if (pragmacc_may_run_ahead(launch)) return run_with_copies(launch, 0);
  if (pragmacc_get_settings()->is_forced)
    return rehearse(*launch) == PRAGMACC_RAN ? run_with_copies(launch, 0) : PRAGMACC_DECLINED;
  launch->threads = 1;
  return run_with_copies(launch, 1);
}
