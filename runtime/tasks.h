/* Tasks on a team of threads that steal from each other. */
#ifndef PRAGMACC_TASKS_H
#define PRAGMACC_TASKS_H

#include "threads.h"

/* One thread's queue. It takes its own newest task, and the oldest of another. Before a team is started, a
 * zeroed runner serves one thread alone. */
typedef struct pragmacc_runner {
  pragmacc_task *oldest, *newest;
  int is_locked, queued;
  struct pragmacc_crew *crew; /* NULL while it is alone */
  void *owner;                /* for the use of its tasks; a team's runners take the first one's */
  pragmacc_int *alarm;        /* zeroed when a task is stolen, if not NULL */
  pragmacc_int stack_top;
  int has_worked;
  char apart[128]; /* from the next one's cache lines */
} pragmacc_runner;

/* tasks.c */
void pragmacc_push_task(pragmacc_runner *runner, pragmacc_task *task);
/* Runs this and other tasks until `task` is done. */
void pragmacc_await_task(pragmacc_runner *runner, const pragmacc_task *task);
/* Runs `task`, all that `first` has queued, and all that those push. Returns the threads that ran any, or 0
 * if it could not start and has run nothing. */
int pragmacc_run_tasks(pragmacc_runner *first, pragmacc_task *task, int threads);
/* The bytes of stack that its tasks have taken. */
pragmacc_int pragmacc_stack_used(const pragmacc_runner *runner);

/* What a task's stack holds beyond several times the caller's. */
#define PRAGMACC_TASK_STACK (4L << 20)

#endif
