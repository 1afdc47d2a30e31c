/* Work stealing. OpenMP's own tasks cannot be queued before there is a team, and do not
 * tell when one is stolen. */
#include "tasks.h"

#include <stdlib.h>

/* A task needs more stack than the call that it stands for. */
enum { STACK_MARGIN = 4 };

typedef struct pragmacc_crew {
  pragmacc_runner *first, *others;
  pragmacc_task *task;
  int threads, is_over;
  int awaits_thief; /* under PRAGMACC_FORCE, so that even a tiny run is a parallel one */
  char apart[128];
  pragmacc_int unfinished;
} pragmacc_crew;

static pragmacc_runner *runner_at(const pragmacc_crew *crew, int thread) {
  return thread ? &crew->others[thread - 1] : crew->first;
}

static void unlock_queue(pragmacc_runner *runner, int change) {
  __atomic_store_n(&runner->queued, runner->queued + change, __ATOMIC_RELAXED);
  __atomic_store_n(&runner->is_locked, 0, __ATOMIC_RELEASE);
}

void pragmacc_push_task(pragmacc_runner *runner, pragmacc_task *task) {
  if (runner->crew) __atomic_add_fetch(&runner->crew->unfinished, 1, __ATOMIC_RELAXED);
  task->is_done = 0;
  task->newer = NULL;
  pragmacc_spin_lock(&runner->is_locked);
  task->older = runner->newest;
  *(task->older ? &task->older->newer : &runner->oldest) = task;
  runner->newest = task;
  unlock_queue(runner, 1);
}

static pragmacc_task *take_task(pragmacc_runner *runner, int is_theft) {
  pragmacc_task *task;
  if (!__atomic_load_n(&runner->queued, __ATOMIC_RELAXED)) return NULL;
  pragmacc_spin_lock(&runner->is_locked);
  task = is_theft ? runner->oldest : runner->newest;
  if (task) {
    *(task->older ? &task->older->newer : &runner->oldest) = task->newer;
    *(task->newer ? &task->newer->older : &runner->newest) = task->older;
  }
  unlock_queue(runner, task ? -1 : 0);
  return task;
}

/* Each thief starts its round at another victim. */
static pragmacc_task *steal_task(const pragmacc_runner *thief) {
  pragmacc_crew *crew = thief->crew;
  int i, own = thief == crew->first ? 0 : (int)(thief - crew->others) + 1;
  for (i = 1; i < crew->threads; i++) {
    pragmacc_runner *victim = runner_at(crew, (own + i) % crew->threads);
    pragmacc_task *task = take_task(victim, 1);
    pragmacc_int *alarm;
    if (!task) continue;
    if ((alarm = __atomic_load_n(&victim->alarm, __ATOMIC_RELAXED)))
      __atomic_store_n(alarm, 0, __ATOMIC_RELAXED);
    if (__atomic_load_n(&crew->awaits_thief, __ATOMIC_RELAXED))
      __atomic_store_n(&crew->awaits_thief, 0, __ATOMIC_RELAXED);
    return task;
  }
  return NULL;
}

pragmacc_int pragmacc_stack_used(const pragmacc_runner *runner) {
  return runner->stack_top - (pragmacc_int)__builtin_frame_address(0);
}

/* A stolen task runs on top of the one that waits, so a deep thread steals no more. */
static void help(pragmacc_runner *runner, int *attempts) {
  pragmacc_crew *crew = runner->crew;
  int holds_back =
      crew && __atomic_load_n(&crew->awaits_thief, __ATOMIC_RELAXED) && *attempts < 2 * PRAGMACC_YIELDS;
  pragmacc_task *task = holds_back ? NULL : take_task(runner, 0);
  if (!task && crew && pragmacc_stack_used(runner) < PRAGMACC_TASK_STACK / 2) task = steal_task(runner);
  if (!task) {
    *attempts += holds_back && *attempts >= PRAGMACC_YIELDS;
    pragmacc_back_off(attempts);
    return;
  }
  *attempts = 0;
  runner->has_worked = 1;
  task->run(task, runner);
  __atomic_store_n(&task->is_done, 1, __ATOMIC_RELEASE);
  if (crew) __atomic_sub_fetch(&crew->unfinished, 1, __ATOMIC_RELEASE);
}

void pragmacc_await_task(pragmacc_runner *runner, const pragmacc_task *task) {
  int attempts = 0;
  while (!__atomic_load_n(&task->is_done, __ATOMIC_ACQUIRE)) help(runner, &attempts);
}

static void join_crew(void *state, int thread, int team) {
  pragmacc_crew *crew = state;
  pragmacc_runner *runner = runner_at(crew, thread);
  int attempts = 0;
  if (team == 1) crew->awaits_thief = 0;
  runner->stack_top = (pragmacc_int)__builtin_frame_address(0);
  if (thread == 0) {
    crew->task->run(crew->task, runner);
    while (__atomic_load_n(&crew->unfinished, __ATOMIC_ACQUIRE)) help(runner, &attempts);
    __atomic_store_n(&crew->is_over, 1, __ATOMIC_RELEASE);
  } else {
    while (!__atomic_load_n(&crew->is_over, __ATOMIC_ACQUIRE)) help(runner, &attempts);
  }
}

int pragmacc_run_tasks(pragmacc_runner *first, pragmacc_task *task, int threads) {
  pragmacc_crew crew = {.first = first, .task = task, .threads = threads, .unfinished = first->queued};
  pragmacc_int own_stack = first->stack_top;
  pragmacc_context context;
  int i, workers;
  crew.awaits_thief = pragmacc_get_settings()->is_forced;
  if (!(crew.others = calloc((size_t)threads, sizeof *crew.others))) return 0;
  for (i = 0; i < threads; i++) {
    runner_at(&crew, i)->crew = &crew;
    runner_at(&crew, i)->owner = first->owner;
  }
  pragmacc_get_context(&context);
  context.is_deep = context.moves_caller = 1;
  context.more_stack = (STACK_MARGIN - 1) * pragmacc_callers_stack() + STACK_MARGIN * PRAGMACC_TASK_STACK;
  workers = pragmacc_run_team(threads, &context, join_crew, &crew) > 0;
  first->crew = NULL;
  first->stack_top = own_stack;
  for (i = 1; i < threads; i++) workers += runner_at(&crew, i)->has_worked;
  free(crew.others);
  return workers;
}
