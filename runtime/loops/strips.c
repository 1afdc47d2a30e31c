/* Runs a dense nest whose rows depend on those above, as in a factorisation. Threads take strips of rows in
 * order, and each strip's tiler stays behind that of the strip above. */
#include "loops.h"

#include <stdlib.h>

/* Heights are multiples of every tile's. A lower strip packs its columns too often; a higher one leaves
 * threads idle at the end. */
enum { UNIT = 6, LOWEST_STRIP = 24, HIGHEST_STRIP = 120, STRIPS_PER_THREAD = 8 };

typedef struct {
  pragmacc_kernel_call call;
  pragmacc_int rows, height, strips, claimed, pitch;
  pragmacc_int *progress;
  char *partials;
} strip_plan;

static void run_strips(void *state, int thread, int team) {
  strip_plan *plan = state;
  pragmacc_box box = {{0}, {0}, 0, 0, PRAGMACC_ALL_PARTS};
  pragmacc_int strip;
  (void)thread, (void)team;
  while ((strip = __atomic_fetch_add(&plan->claimed, 1, __ATOMIC_RELAXED)) < plan->strips) {
    box.first[0] = strip * plan->height;
    box.count[0] = pragmacc_min(plan->height, plan->rows - box.first[0]);
    box.shifts = plan->strips > 1 ? plan->progress + (strip + 1) * PRAGMACC_COUNTERS_APART : NULL;
    pragmacc_call_leaf(&plan->call, &box, plan->partials + strip * plan->pitch);
  }
}

static pragmacc_int strip_height(const pragmacc_launch *launch, int threads) {
  pragmacc_int share = launch->trips[0] / threads / STRIPS_PER_THREAD / UNIT * UNIT;
  if (launch->tile > 0) return pragmacc_min(launch->tile, launch->trips[0]);
  if (threads == 1) return launch->trips[0];
  return pragmacc_get_settings()->is_tested ? UNIT + threads
                                            : pragmacc_min(pragmacc_max(share, LOWEST_STRIP), HIGHEST_STRIP);
}

int pragmacc_run_strips(pragmacc_launch *launch) {
  pragmacc_site *site = launch->site;
  double start = pragmacc_start_work(launch);
  int threads = pragmacc_launch_threads(site, launch);
  pragmacc_status_log log;
  pragmacc_context context;
  strip_plan plan;
  plan.rows = launch->trips[0];
  plan.height = strip_height(launch, threads);
  plan.strips = pragmacc_divide_up(plan.rows, plan.height);
  plan.pitch = site->partial_size;
  plan.claimed = 0;
  if (!pragmacc_get_context(&context) ||
      !(plan.progress = calloc((size_t)plan.strips + 1,
                               PRAGMACC_COUNTERS_APART * sizeof *plan.progress + (size_t)plan.pitch)))
    return pragmacc_fall_back(site, NULL);
  plan.progress[0] = PRAGMACC_SATURATED;
  plan.partials = (char *)(plan.progress + (plan.strips + 1) * PRAGMACC_COUNTERS_APART);
  pragmacc_open_log(&log, site->flags);
  pragmacc_prepare_call(&plan.call, &log, site, launch->environment);
  pragmacc_size_stacks(&context, site, launch->stack_bytes);
  threads = pragmacc_run_loose_team((int)pragmacc_min(threads, plan.strips), &context, run_strips, &plan);
  if (threads && plan.pitch) {
    pragmacc_combine_all(site, plan.partials, plan.strips, plan.pitch);
    __builtin_memcpy(launch->result, plan.partials, (size_t)plan.pitch);
  }
  free(plan.progress);
  if (!threads) return pragmacc_fall_back(site, NULL);
  if (log.what) pragmacc_deliver_status(log.last);
  return pragmacc_end_work(launch, start, threads);
}
