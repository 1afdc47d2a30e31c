#include "launch.h"

#include <stdio.h>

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
  return outcome >= PRAGMACC_RAN;
}

int pragmacc_decline(pragmacc_launch *launch) {
  (void)launch;
  return PRAGMACC_DECLINED;
}

int pragmacc_fall_back(pragmacc_site *site, const char *failed_guard) {
  if (failed_guard && !__atomic_exchange_n(&site->has_warned, 1, __ATOMIC_RELAXED))
    fprintf(stderr, "pragmacc: %s runs its original loop, because this guard failed: %s\n", site->name,
            failed_guard);
  if (site->flags & PRAGMACC_OPTIONAL) return PRAGMACC_DECLINED;
  pragmacc_need(PRAGMACC_HOST_RUNS);
  if (pragmacc_get_settings()->profile) pragmacc_record(site, 0, 1, 1, 1);
  return PRAGMACC_DECLINED;
}
