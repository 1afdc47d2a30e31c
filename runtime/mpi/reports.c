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

void pragmacc_send_report(void) {
  pragmacc_status_log *log = pragmacc_must_allocate(1, sizeof *log);
  *log = take_log();
  pragmacc_send_results(log, sizeof *log);
}

pragmacc_status pragmacc_gather_reports(const pragmacc_site *site) {
  int ranks = pragmacc_rank_count(), rank;
  pragmacc_status_log *logs = pragmacc_must_allocate(ranks, sizeof *logs), all;
  for (rank = 1; rank < ranks; rank++) {
    pragmacc_add_command(rank, PRAGMACC_REPORT, 0);
    pragmacc_expect_results(rank, pragmacc_bytes_at(&logs[rank], sizeof *logs));
  }
  pragmacc_finish_commands();
  logs[PRAGMACC_HOST] = take_log();
  pragmacc_open_log(&all, site->flags);
  for (rank = 0; rank < ranks; rank++)
    if (logs[rank].what) pragmacc_log_status(&all, logs[rank].last, &logs[rank].position);
  free(logs);
  return all.last;
}
