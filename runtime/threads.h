/* What the files that start, place and synchronise threads share. */
#ifndef PRAGMACC_THREADS_H
#define PRAGMACC_THREADS_H

#include "internal.h"

/* waiting.c */
/* Something that happens again and again. It starts zeroed. */
typedef struct {
  unsigned count;
  int sleepers;
} pragmacc_event;

typedef struct {
  int arrivals;
  pragmacc_event passed;
} pragmacc_barrier_state;

/* The rounds of pragmacc_back_off before it sleeps. */
enum { PRAGMACC_YIELDS = 2000 };

/* Returns once the event's count is no longer `seen`. */
void pragmacc_await_event(pragmacc_event *event, unsigned seen);
void pragmacc_signal_event(pragmacc_event *event);
/* One round of a wait for which there is no event. `attempts` starts at 0. */
void pragmacc_back_off(int *attempts);
void pragmacc_spin_lock(int *is_locked);

/* team.c */
/* A team while it runs. */
typedef struct {
  const pragmacc_floating_mode *mode;
  pragmacc_worker *work;
  void *state;
  int starter; /* the thread that started it, if there is a trace */
  pragmacc_barrier_state barrier;
} pragmacc_team;

/* A thread's place in a graph's team. The team's threads are lent through it, so that a program with no graph
 * holds none of that code. */
typedef struct pragmacc_seat {
  int (*borrow)(pragmacc_team *team, int threads, int is_loose);
  int team;
} pragmacc_seat;

/* What a thread is doing for a team or a graph. All is zero elsewhere. */
typedef struct {
  pragmacc_seat *seat;             /* in a graph's team, whose idle threads its patterns borrow */
  pragmacc_barrier_state *barrier; /* of the innermost team that it is a member of */
  int team;                        /* and its size */
  pragmacc_site *task;
  int limit;   /* the most threads for a pattern, or 0 */
  int workers; /* the most that a pattern of this task has had */
} pragmacc_duty;

extern PRAGMACC_THREAD_LOCAL pragmacc_duty pragmacc_own_duty;
/* A pragmacc_worker that does one member's part of the pragmacc_team `state`. */
void pragmacc_join_team(void *state, int thread, int size);

/* pool.c */
/* Runs `work` on the calling thread and on as many others as can be had. Returns how many there were. */
int pragmacc_run_on_pool(int threads, pragmacc_worker *work, void *state);

/* workers.c */
/* A bit for each signal, from bit 0 for signal 1. Either pointer may be NULL. */
void pragmacc_swap_signal_mask(const unsigned long *mask, unsigned long *old);
/* The system refuses a thread, or the runtime does, to leave the program its address space. */
enum { PRAGMACC_STARTED, PRAGMACC_REFUSED, PRAGMACC_NOT_WANTED };
/* Starts the thread that is member `number` of its teams. */
int pragmacc_start_worker(unsigned long *thread, int number, void *(*serve)(void *), void *argument);

/* thread_locals.c */
/* Whether the site's code may give other results on any thread but the one that reaches it. */
int pragmacc_is_bound_to_caller(const pragmacc_site *site);

/* stacks.c */
/* Under `ulimit -v` or `-d`, the bytes that the runtime may hold on to between loops. */
pragmacc_int pragmacc_spare_address_space(void);

/* Work that runs on stacks of its own. */
typedef struct {
  pragmacc_worker *work;
  void *state;
  void **stacks; /* for each member; the first is NULL if the caller stays on its own */
  pragmacc_int callers_bytes;
  unsigned long signal_mask;
} pragmacc_deep_work;

/* Returns for how many of the members it has found a stack. */
int pragmacc_take_stacks(pragmacc_deep_work *deep, const pragmacc_context *context, int threads);
void pragmacc_return_stacks(const pragmacc_deep_work *deep, int threads);
void pragmacc_call_on_stack(void *top, void (*function)(void *), void *argument);
/* A pragmacc_worker whose state is a pragmacc_deep_work. */
void pragmacc_work_on_stack(void *state, int thread, int team);

#endif
