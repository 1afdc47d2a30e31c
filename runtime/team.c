/* Threads, with the caller's floating-point mode. */
#include "internal.h"

#include <omp.h>

/* Less than this does not pay for waking a thread. */
enum { WORK_PER_THREAD = 12000, MOST_THREADS = 4096 };

int pragmacc_thread_count(double work, pragmacc_int wanted) {
  int is_forced = pragmacc_get_settings()->is_forced, available;
  if (work < 2.0 * WORK_PER_THREAD && !is_forced && wanted < 2) return 1;
  if (wanted > 0) return pragmacc_may_start_threads() ? (int)pragmacc_min(wanted, MOST_THREADS) : 1;
  available = pragmacc_available_threads();
  return is_forced || work >= (double)available * WORK_PER_THREAD ? available : (int)(work / WORK_PER_THREAD);
}

int pragmacc_run_team(int threads, const pragmacc_floating_mode *mode, pragmacc_worker *work, void *state) {
  int team = 1, starter;
  if (threads < 2) {
    work(state, 0, 1);
    return 1;
  }
  starter = pragmacc_get_settings()->trace_path ? pragmacc_thread_id() : 0;
#pragma omp parallel num_threads(threads)
  {
    pragmacc_floating_mode own;
    double start = starter ? pragmacc_now() : 0;
    int differs;
    pragmacc_get_floating_mode(&own);
    differs = own.control[0] != mode->control[0] || own.control[1] != mode->control[1];
    if (differs) pragmacc_set_floating_mode(mode);
    if (omp_get_thread_num() == 0) team = omp_get_num_threads();
    work(state, omp_get_thread_num(), omp_get_num_threads());
    if (differs) pragmacc_set_floating_mode(&own);
    if (starter) pragmacc_trace_share(starter, start);
  }
  return team;
}

void pragmacc_barrier(void) {
#pragma omp barrier
}
