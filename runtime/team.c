/* Threads, with the caller's floating-point mode. In a task they are borrowed from its graph. */
#include "graphs.h"

#include <omp.h>

/* Less than this does not pay for waking a thread. */
enum { WORK_PER_THREAD = 12000, MOST_THREADS = 4096 };

__thread pragmacc_duty pragmacc_own_duty;

static int threads_within_reach(pragmacc_int wanted) {
  if (pragmacc_own_duty.seat)
    return (int)pragmacc_min(wanted > 0 ? wanted : MOST_THREADS, pragmacc_own_duty.seat->team);
  if (wanted > 0) return pragmacc_may_start_threads() ? (int)pragmacc_min(wanted, MOST_THREADS) : 1;
  return pragmacc_available_threads();
}

int pragmacc_thread_count(double work, pragmacc_int wanted) {
  int is_forced = pragmacc_get_settings()->is_forced, available;
  if (work < 2.0 * WORK_PER_THREAD && !is_forced && wanted < 2) return 1;
  available = threads_within_reach(wanted);
  if (pragmacc_own_duty.limit && available > pragmacc_own_duty.limit) available = pragmacc_own_duty.limit;
  if (is_forced || wanted > 0 || work >= (double)available * WORK_PER_THREAD) return available;
  return (int)(work / WORK_PER_THREAD);
}

void pragmacc_work_in_mode(const pragmacc_floating_mode *mode, pragmacc_worker *work, void *state, int thread,
                           int team) {
  pragmacc_floating_mode own;
  int differs;
  pragmacc_get_floating_mode(&own);
  differs = own.control[0] != mode->control[0] || own.control[1] != mode->control[1];
  if (differs) pragmacc_set_floating_mode(mode);
  work(state, thread, team);
  if (differs) pragmacc_set_floating_mode(&own);
}

static int start_team(int threads, const pragmacc_floating_mode *mode, pragmacc_worker *work, void *state) {
  int team = 1, starter = pragmacc_get_settings()->trace_path ? pragmacc_thread_id() : 0;
#pragma omp parallel num_threads(threads)
  {
    double start = starter ? pragmacc_now() : 0;
    if (omp_get_thread_num() == 0) team = omp_get_num_threads();
    pragmacc_work_in_mode(mode, work, state, omp_get_thread_num(), omp_get_num_threads());
    if (starter) pragmacc_trace_share(starter, start);
  }
  return team;
}

static int run_any_team(int threads, const pragmacc_floating_mode *mode, pragmacc_worker *work, void *state,
                        int is_loose) {
  int workers;
  if (threads < 2) {
    work(state, 0, 1);
    return 1;
  }
  workers = pragmacc_own_duty.seat ? pragmacc_own_duty.seat->borrow(threads, mode, work, state, is_loose)
                                   : start_team(threads, mode, work, state);
  if (workers > pragmacc_own_duty.workers) pragmacc_own_duty.workers = workers;
  return workers;
}

int pragmacc_run_team(int threads, const pragmacc_floating_mode *mode, pragmacc_worker *work, void *state) {
  return run_any_team(threads, mode, work, state, 0);
}

int pragmacc_run_loose_team(int threads, const pragmacc_floating_mode *mode, pragmacc_worker *work,
                            void *state) {
  return run_any_team(threads, mode, work, state, 1);
}

void pragmacc_barrier(void) {
  if (pragmacc_own_duty.loan) {
    pragmacc_own_duty.seat->barrier(pragmacc_own_duty.loan);
  } else {
#pragma omp barrier
  }
}
