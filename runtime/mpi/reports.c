/* What a loop has done to errno and the floating-point flags on each rank returns to the host after it. */
#include "mpi.h"

#include <stdlib.h>

/* This rank's, from the first slab of a loop until its report. */
static pragmacc_status_log own_log;

pragmacc_status_log *pragmacc_log_of_rank(const pragmacc_run_command *command, const pragmacc_site *site) {
  if (!own_log.what) {
    pragmacc_open_log(&own_log, site->flags);
    own_log.first = command->first_status;
  }
  return &own_log;
}

static pragmacc_status_log take_log(void) {
  pragmacc_status_log log = own_log;
  own_log.what = 0;
  return log;
}

void *pragmacc_send_report(void) {
  pragmacc_status_log *log = pragmacc_must_have(malloc(sizeof *log));
  pragmacc_range bytes = pragmacc_between((pragmacc_int)log, (pragmacc_int)(log + 1));
  *log = take_log();
  pragmacc_the_network()->send(PRAGMACC_HOST, PRAGMACC_RESULTS_TAG, &bytes.low, 1, 0);
  return log;
}

static void ask_for_report(int rank, pragmacc_status_log *log) {
  pragmacc_range bytes = pragmacc_between((pragmacc_int)log, (pragmacc_int)(log + 1));
  pragmacc_set one = {0, 1, 0};
  one.items = &bytes;
  pragmacc_add_command(rank, PRAGMACC_REPORT, 0);
  pragmacc_command_transfer(PRAGMACC_HOST, PRAGMACC_RECEIVE, rank, PRAGMACC_RESULTS_TAG, &one, 0);
}

pragmacc_status pragmacc_gather_reports(const pragmacc_site *site) {
  int ranks = pragmacc_rank_count(), rank;
  pragmacc_status_log *logs = pragmacc_must_have(calloc((size_t)ranks, sizeof *logs)), all;
  for (rank = 1; rank < ranks; rank++) ask_for_report(rank, &logs[rank]);
  pragmacc_finish_commands();
  logs[PRAGMACC_HOST] = take_log();
  pragmacc_open_log(&all, site->flags);
  for (rank = 0; rank < ranks; rank++)
    if (logs[rank].what) pragmacc_log_status(&all, logs[rank].last, &logs[rank].position);
  free(logs);
  return all.last;
}
