/* Runs a loop's tests for error paths before its kernel, which then needs neither those tests nor an undo. */
#include "loops.h"

#include <stddef.h>

/* A thread looks for the others' findings after each. */
enum { CHUNKS_PER_THREAD = 16 };

typedef struct {
  const pragmacc_launch *launch;
  int chunks, catches;
  int stops;
} lookahead_run;

static void call_lookahead(const void *argument, const pragmacc_box *box, void *passes) {
  const pragmacc_launch *launch = argument;
  *(int *)passes = !launch->loop->pcc_lookaheads.items[0](launch->environment, *box);
}

static void look_at_chunk(void *state, pragmacc_int chunk, int thread) {
  lookahead_run *run = state;
  pragmacc_int trips = run->launch->trips[0];
  pragmacc_box box = {{0}, {0}, 0, 0, PRAGMACC_ALL_PARTS};
  int passes = 0;
  (void)thread;
  box.first[0] = pragmacc_even_start(trips, chunk, run->chunks, 0);
  box.count[0] = pragmacc_even_start(trips, chunk + 1, run->chunks, 0) - box.first[0];
  if (box.count[0] == 0 || __atomic_load_n(&run->stops, __ATOMIC_RELAXED)) return;
  if (run->catches)
    pragmacc_call_caught(call_lookahead, run->launch, &box, &passes);
  else
    call_lookahead(run->launch, &box, &passes);
  if (!passes) __atomic_store_n(&run->stops, 1, __ATOMIC_RELAXED);
}

/* Its arithmetic must leave no trace. It catches faults if it may pass an error path. */
static int look_ahead(pragmacc_launch *launch, int threads, int catches) {
  pragmacc_status before = pragmacc_get_status(launch->site->flags);
  lookahead_run run = {launch, threads > 1 ? threads * CHUNKS_PER_THREAD : 1, catches, 0};
  pragmacc_context context;
  if (!pragmacc_get_context(&context)) return pragmacc_fall_back(launch->site, NULL);
  if (catches) pragmacc_start_catching();
  pragmacc_run_chunks(threads, &context, run.chunks, 0, look_at_chunk, &run);
  if (catches) pragmacc_end_catching();
  pragmacc_reset_status(before, launch->site->flags);
  return run.stops ? pragmacc_fall_back(launch->site, NULL) : pragmacc_next_phase(launch);
}

/* In order, it reads only what the original loop does, unless the kernel has further error paths. */
int pragmacc_look_ahead(pragmacc_launch *launch) {
  int is_partial = launch->stop && launch->stop->kind == PRAGMACC_STOP_MAY_BE_END;
  if (is_partial && !(pragmacc_may_run_ahead(launch) && pragmacc_can_catch_faults()))
    return pragmacc_next_phase(launch);
  return look_ahead(launch, 1, is_partial);
}

int pragmacc_look_ahead_in_parallel(pragmacc_launch *launch) {
  int threads = (int)pragmacc_min(pragmacc_launch_threads(launch->site, launch), launch->trips[0]);
  return threads > 1 && pragmacc_can_catch_faults() ? look_ahead(launch, threads, 1)
                                                    : look_ahead(launch, 1, 0);
}
