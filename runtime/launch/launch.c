#include "launch.h"

#include <stdio.h>
#include <stdlib.h>

int pragmacc_start(pragmacc_launch *launch) {
  pragmacc_loop *loop = launch->loop;
  int outcome;
  launch->site = &loop->site;
  launch->phase = loop->pcc_phases.items;
  launch->result = __builtin_alloca_with_align((size_t)loop->site.partial_size + 1, 512);
  outcome = pragmacc_next_phase(launch);
  if (outcome == PRAGMACC_RAN && loop->finish) {
    /* Folding the results into the user's variables is the program's own arithmetic. */
    launch->ticket &= PRAGMACC_ALL_STATUS;
    if (launch->ticket) pragmacc_restore_status(&launch->ticket);
    loop->finish(launch->environment, launch->result);
  }
  if (outcome >= PRAGMACC_RAN) pragmacc_end(&loop->site);
  return outcome >= PRAGMACC_RAN;
}

static int is_recorded(const pragmacc_launch *launch) {
  return pragmacc_get_settings()->profile && launch->threads != PRAGMACC_REFERENCE_RUN;
}

double pragmacc_start_work(const pragmacc_launch *launch) {
  pragmacc_memo *memo = pragmacc_known_memo(&launch->loop->site);
  if (memo && memo->is_running && launch->first == 0) memo->work_start = pragmacc_ticks();
  return is_recorded(launch) ? pragmacc_now() : 0;
}

int pragmacc_end_work(const pragmacc_launch *launch, double start, int threads) {
  pragmacc_memo *memo = pragmacc_known_memo(&launch->loop->site);
  if (memo) memo->workers = threads;
  if (!is_recorded(launch)) return PRAGMACC_RAN;
  pragmacc_record(launch->site, pragmacc_now() - start, threads, launch->first == 0, 0);
  if (memo && launch->first == 0) pragmacc_record_guards(launch->site, start - memo->arrival);
  return PRAGMACC_RAN;
}

int pragmacc_take_back_work(const pragmacc_launch *launch) {
  if (is_recorded(launch)) pragmacc_record(launch->site, 0, 1, -1, 0);
  return pragmacc_fall_back(launch->site, NULL);
}

void pragmacc_leave_to_original(const pragmacc_launch *launch) {
  pragmacc_memo *memo = pragmacc_known_memo(&launch->loop->site);
  if (memo) memo->is_original = 1;
  pragmacc_need(PRAGMACC_HOST_RUNS);
}

int pragmacc_decline(pragmacc_launch *launch) {
  (void)launch;
  return PRAGMACC_DECLINED;
}

int pragmacc_fall_back(pragmacc_site *site, const char *failed_guard) {
  pragmacc_memo *memo = pragmacc_known_memo(site);
  if (memo) memo->is_original = memo->has_failed = 1;
  if (failed_guard && !__atomic_exchange_n(&site->has_warned, 1, __ATOMIC_RELAXED))
    fprintf(stderr, "pragmacc: %s runs its original loop, because this guard failed: %s\n", site->name,
            failed_guard);
  if (site->flags & PRAGMACC_OPTIONAL) return PRAGMACC_DECLINED;
  pragmacc_need(PRAGMACC_HOST_RUNS);
  if (!pragmacc_get_settings()->profile) return PRAGMACC_DECLINED;
  pragmacc_record(site, 0, 1, 1, 1);
  if (memo) {
    double arrival = memo->arrival;
    pragmacc_record_guards(site, (memo->arrival = pragmacc_now()) - arrival);
  }
  return PRAGMACC_DECLINED;
}

int pragmacc_stop_region(const char *name, const char *failed_guard) {
  fprintf(stderr, "pragmacc: error: the 'extend' region %s cannot run, because this guard failed: %s\n", name,
          failed_guard);
  exit(1);
}
