/* Parks the status of the program, and collects what its code changes of it on other threads. */
#include "core.h"

#include <errno.h>

/* In a ticket: the runtime was called in a trial, for instance to run the queue, and must not show in it. */
enum { SUSPENDS_TRIAL = 1 };

static PRAGMACC_THREAD_LOCAL struct {
  int what, is_on_trial;
  pragmacc_status status, of_trial;
} parked;

PRAGMACC_INLINE void save_status(pragmacc_status *status, int what) {
  if (what & PRAGMACC_SETS_ERRNO) status->error = errno;
  if (what & PRAGMACC_KEEPS_FLAGS) status->flags = pragmacc_get_floating_flags();
}

PRAGMACC_INLINE void load_status(pragmacc_status status, int what) {
  if (what & PRAGMACC_SETS_ERRNO) errno = status.error;
  if (what & PRAGMACC_KEEPS_FLAGS) pragmacc_set_floating_flags(status.flags);
}

/* Out of line also in a rewritten file, where arithmetic would otherwise move across them. */
__attribute__((__noinline__)) int pragmacc_park_status(int keeps_flags) {
  int ticket = (keeps_flags ? PRAGMACC_ALL_STATUS : PRAGMACC_SETS_ERRNO) & ~parked.what;
  if (__builtin_expect(parked.is_on_trial, 0)) {
    save_status(&parked.of_trial, parked.what);
    parked.is_on_trial = 0;
    ticket |= SUSPENDS_TRIAL;
  }
  parked.what |= ticket & PRAGMACC_ALL_STATUS;
  save_status(&parked.status, ticket);
  return ticket;
}

__attribute__((__noinline__)) void pragmacc_restore_status(const int *ticket) {
  int what = *ticket & parked.what;
  parked.what &= ~what;
  parked.is_on_trial = *ticket & SUSPENDS_TRIAL;
  if (__builtin_expect(parked.is_on_trial, 0)) load_status(parked.of_trial, parked.what);
  load_status(parked.status, what);
}

void pragmacc_start_trial(void) {
  load_status(parked.status, parked.what);
  errno = 0;
  parked.is_on_trial = 1;
}

int pragmacc_trial_changed_status(void) {
  parked.is_on_trial = 0;
  return errno != 0 ||
         ((parked.what & PRAGMACC_KEEPS_FLAGS) && (pragmacc_get_floating_flags() & ~parked.status.flags));
}

pragmacc_status pragmacc_get_status(int what) {
  pragmacc_status status = {0, 0};
  if (what & PRAGMACC_SETS_ERRNO)
    status.error = parked.what & PRAGMACC_SETS_ERRNO ? parked.status.error : errno;
  if (what & PRAGMACC_KEEPS_FLAGS)
    status.flags = parked.what & PRAGMACC_KEEPS_FLAGS ? parked.status.flags : pragmacc_get_floating_flags();
  return status;
}

void pragmacc_deliver_status(pragmacc_status report) {
  if (report.error != PRAGMACC_UNCHANGED)
    *(parked.what & PRAGMACC_SETS_ERRNO ? &parked.status.error : &errno) = report.error;
  if (parked.what & PRAGMACC_KEEPS_FLAGS)
    parked.status.flags |= report.flags;
  else if (report.flags)
    pragmacc_set_floating_flags(pragmacc_get_floating_flags() | report.flags);
}

void pragmacc_reset_status(pragmacc_status status, int what) {
  if (what & parked.what & PRAGMACC_SETS_ERRNO) parked.status.error = status.error;
  if (what & parked.what & PRAGMACC_KEEPS_FLAGS) parked.status.flags = status.flags;
  load_status(status, what & ~parked.what);
}

/* Any other value stays, for a callee that prints it. */
int pragmacc_neutral_errno(int error) { return error == EDOM || error == ERANGE ? 0 : error; }

void pragmacc_start_visit(pragmacc_visit *visit, int what, pragmacc_status first) {
  visit->what = what;
  visit->first_error = first.error;
  visit->outer_what = parked.what;
  visit->outer = parked.status;
  parked.what &= ~what;
  load_status(first, what);
}

pragmacc_status pragmacc_end_visit(const pragmacc_visit *visit) {
  pragmacc_status report = {PRAGMACC_UNCHANGED, 0};
  if ((visit->what & PRAGMACC_SETS_ERRNO) && errno != visit->first_error) report.error = errno;
  if (visit->what & PRAGMACC_KEEPS_FLAGS) report.flags = pragmacc_get_floating_flags();
  parked.what = visit->outer_what;
  parked.status = visit->outer;
  return report;
}

pragmacc_position pragmacc_position_beside(pragmacc_int launch, int is_after) {
  pragmacc_position position = {{0}};
  position.at[0] = launch;
  position.at[1] = is_after ? PRAGMACC_SATURATED : -1;
  return position;
}

void pragmacc_open_log(pragmacc_status_log *log, int what) {
  log->what = what & PRAGMACC_ALL_STATUS;
  log->is_locked = 0;
  log->first = pragmacc_get_status(log->what);
  log->first.error = pragmacc_neutral_errno(log->first.error);
  log->last.error = PRAGMACC_UNCHANGED;
  log->last.flags = 0;
}

static int comes_before(const pragmacc_position *a, const pragmacc_position *b) {
  int i = 0;
  while (i < PRAGMACC_AXES && a->at[i] == b->at[i]) i++;
  return a->at[i] < b->at[i];
}

void pragmacc_log_status(pragmacc_status_log *log, pragmacc_status report,
                         const pragmacc_position *position) {
  if (report.flags & ~log->first.flags & ~__atomic_load_n(&log->last.flags, __ATOMIC_RELAXED))
    __atomic_or_fetch(&log->last.flags, report.flags, __ATOMIC_RELAXED);
  if (report.error == PRAGMACC_UNCHANGED) return;
  pragmacc_spin_lock(&log->is_locked);
  if (log->last.error == PRAGMACC_UNCHANGED || !comes_before(position, &log->position)) {
    log->last.error = report.error;
    log->position = *position;
  }
  __atomic_store_n(&log->is_locked, 0, __ATOMIC_RELEASE);
}

int pragmacc_log_has_changes(const pragmacc_status_log *log) {
  return log->last.error != PRAGMACC_UNCHANGED || (log->last.flags & ~log->first.flags);
}

void pragmacc_set_domain_error(void) { errno = EDOM; }
