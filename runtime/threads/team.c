/* Teams of threads, in the caller's context. In a task they are borrowed from its graph. */
#include "threads.h"

#include <errno.h>
#include <omp.h>

/* Less than this does not pay for waking a thread. */
enum { WORK_PER_THREAD = 12000, MOST_THREADS = 4096 };

PRAGMACC_THREAD_LOCAL pragmacc_thread_context pragmacc_this_thread;
static int shares_openmp_threads, processor_quota;

void pragmacc_share_openmp_threads(void) { shares_openmp_threads = 1; }

/* LLVM's OpenMP library sets itself up in the first calls, and looks for files that need not exist. */
static int most_threads(void) {
  int saved, most;
  if (pragmacc_is_forked() || pragmacc_get_settings()->is_serial || pragmacc_this_thread.team ||
      pragmacc_this_thread.slot)
    return 1;
  saved = errno;
  (void)omp_get_max_threads();
  most = omp_in_parallel() ? 1 : omp_get_thread_limit();
  errno = saved;
  return (int)pragmacc_min(most, MOST_THREADS);
}

/* OpenMP's default is the size of the affinity mask. A number that the user has chosen is left alone. */
static int default_threads(void) {
  int threads = omp_get_max_threads(), quota = __atomic_load_n(&processor_quota, __ATOMIC_RELAXED);
  if (threads < 2 || pragmacc_get_settings()->counts_threads) return threads;
  if (!quota) {
    int saved = errno;
    quota = (int)pragmacc_min(pragmacc_processor_quota(""), MOST_THREADS);
    __atomic_store_n(&processor_quota, quota, __ATOMIC_RELAXED);
    errno = saved;
  }
  return threads > quota && threads == omp_get_num_procs() ? quota : threads;
}

int pragmacc_available_threads(void) {
  int most = most_threads();
  return most > 1 ? (int)pragmacc_min(most, default_threads()) : 1;
}

static int threads_within_reach(pragmacc_int wanted) {
  if (pragmacc_this_thread.slot)
    return (int)pragmacc_min(wanted > 0 ? wanted : MOST_THREADS, pragmacc_this_thread.slot->team);
  return wanted > 0 ? (int)pragmacc_min(wanted, most_threads()) : pragmacc_available_threads();
}

int pragmacc_thread_count(double work, pragmacc_int wanted) {
  int is_forced = pragmacc_get_settings()->is_forced, available;
  if (work < 2.0 * WORK_PER_THREAD && !is_forced && wanted < 2) return 1;
  available = threads_within_reach(wanted);
  if (pragmacc_this_thread.limit && available > pragmacc_this_thread.limit)
    available = pragmacc_this_thread.limit;
  if (is_forced || wanted > 0 || work >= (double)available * WORK_PER_THREAD) return available;
  return (int)((pragmacc_int)work / WORK_PER_THREAD);
}

int pragmacc_get_context(pragmacc_context *context) {
  context->is_deep = context->moves_caller = context->is_alone = 0;
  context->more_stack = 0;
  return pragmacc_get_floating_mode(&context->mode);
}

void pragmacc_join_team(const pragmacc_team *team, int thread, int size) {
  pragmacc_floating_mode own;
  int outer_size = pragmacc_this_thread.team, differs;
  double start = team->starter ? pragmacc_now() : 0;
  pragmacc_this_thread.team = size;
  pragmacc_get_floating_mode(&own);
  differs = own.control[0] != team->mode.control[0] || own.control[1] != team->mode.control[1];
  if (differs) pragmacc_set_floating_mode(&team->mode);
  team->work(team->state, thread, size);
  if (differs) pragmacc_set_floating_mode(&own);
  pragmacc_this_thread.team = outer_size;
  if (team->starter) pragmacc_trace_member(team->starter, start);
}

/* A program with parallel regions of its own has those threads anyway. They would spin beside a second team,
 * and the code that its loops call may ask OpenMP which thread it is on. */
static int run_on_openmp_threads(int threads, const pragmacc_team *team) {
  int size = 1;
#pragma omp parallel num_threads(threads)
  {
    if (omp_get_thread_num() == 0) size = omp_get_num_threads();
    pragmacc_join_team(team, omp_get_thread_num(), omp_get_num_threads());
  }
  return pragmacc_kept.openmp_team = size;
}

int pragmacc_is_alone(void) {
  pragmacc_int own =
      shares_openmp_threads ? pragmacc_max(pragmacc_kept.openmp_team, 1) : pragmacc_pool_size();
  return !pragmacc_this_thread.team && !omp_in_parallel() &&
         pragmacc_number_in_file("", "/proc/self/status", "Threads:", PRAGMACC_LARGEST) <= own;
}

static int start_team(int threads, const pragmacc_floating_mode *mode, pragmacc_worker *work, void *state,
                      int is_loose) {
  pragmacc_team team;
  int workers;
  if (threads < 2) {
    work(state, 0, 1);
    return 1;
  }
  team.mode = *mode;
  team.is_loose = is_loose;
  team.work = work;
  team.state = state;
  team.starter = pragmacc_get_settings()->trace_path ? pragmacc_thread_id() : 0;
  workers = pragmacc_this_thread.slot ? pragmacc_this_thread.slot->borrow(&team, threads)
            : shares_openmp_threads   ? run_on_openmp_threads(threads, &team)
                                      : pragmacc_run_on_pool(threads, &team);
  if (workers > pragmacc_this_thread.workers) pragmacc_this_thread.workers = workers;
  return workers;
}

/* The team is no larger than the number of stacks that can be had. */
static int start_deep_team(int threads, const pragmacc_context *context, pragmacc_worker *work, void *state,
                           int is_loose) {
  pragmacc_deep_work deep;
  int workers;
  deep.work = work;
  deep.state = state;
  deep.stacks = (void **)__builtin_alloca((unsigned long)threads * sizeof *deep.stacks);
  if (!(threads = pragmacc_take_stacks(&deep, context, threads))) return 0;
  workers = start_team(threads, &context->mode, pragmacc_work_on_stack, &deep, is_loose);
  pragmacc_return_stacks(&deep, threads);
  return workers;
}

static int run_any_team(int threads, const pragmacc_context *context, pragmacc_worker *work, void *state,
                        int is_loose) {
  if (context->is_alone) threads = 1;
  if (context->moves_caller || (context->is_deep && threads > 1))
    return start_deep_team((int)pragmacc_max(threads, 1), context, work, state, is_loose);
  return start_team(threads, &context->mode, work, state, is_loose);
}

int pragmacc_run_team(int threads, const pragmacc_context *context, pragmacc_worker *work, void *state) {
  return run_any_team(threads, context, work, state, 0);
}

int pragmacc_run_loose_team(int threads, const pragmacc_context *context, pragmacc_worker *work,
                            void *state) {
  return run_any_team(threads, context, work, state, 1);
}
