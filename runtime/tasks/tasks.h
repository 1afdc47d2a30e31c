/* Tasks on a team of threads that steal from each other, and the recursions and graphs that make them. */
#ifndef PRAGMACC_TASKS_H
#define PRAGMACC_TASKS_H

#include "../tuning/tuning.h"

/* Tasks and recursion. */

struct pragmacc_runner;

typedef struct pragmacc_task {
  void (*run)(struct pragmacc_task *task, struct pragmacc_runner *runner);
  struct pragmacc_task *older, *newer;
  int is_done;
} pragmacc_task;

/* Starts the record of a call, or of a statement that needs the results of calls. */
typedef struct pragmacc_step {
  pragmacc_task task;
  void (*finish)(struct pragmacc_step *step); /* run by pragmacc_wait, in order; may be NULL */
  pragmacc_int size;                          /* a call's argument that measures its work, if one does */
  struct pragmacc_step *next;
  void *block;
  /* What its frame has set since the last step, and what it sets; or negative. */
  int earlier_errno, left_errno;
} pragmacc_step;

/* The steps that one call has outstanding. It starts zeroed. */
typedef struct {
  pragmacc_step *first, *last;
  int count, lacks_memory;
} pragmacc_frame;

/* One thread's calls of one function. Past the limit, the runtime is asked. */
typedef struct {
  pragmacc_int calls, limit;
  pragmacc_int reserve; /* an outermost call asks if fewer than this are left */
} pragmacc_pulse;

/* A function's versions: as written, counting its calls, and making tasks of them. */
enum { PRAGMACC_PLAIN, PRAGMACC_POLLED, PRAGMACC_SPLIT };
enum { PRAGMACC_INNER_CALL = -0x7fffffff };

typedef struct {
  void (*run)(pragmacc_step *call, int version);
  pragmacc_pulse *(*pulse)(void);
  pragmacc_int work; /* operations in one call without its calls to itself; 0 if unknown */
  int has_size, was_long;
  pragmacc_int small_size; /* the largest that was seen to be quick */
  pragmacc_site site;
} pragmacc_recursion;

/* `threads` is the user's number, 0, or PRAGMACC_INNER_CALL. */
void pragmacc_recurse(pragmacc_recursion *recursion, pragmacc_step *call, pragmacc_int threads);
/* These three copy the bytes, which live until the frame is waited for. */
void pragmacc_spawn(pragmacc_frame *frame, pragmacc_step *call, pragmacc_int bytes);
void pragmacc_defer(pragmacc_frame *frame, pragmacc_step *step, pragmacc_int bytes);
void *pragmacc_snapshot(pragmacc_frame *frame, void *object, pragmacc_int bytes);
void pragmacc_wait(pragmacc_frame *frame);

PRAGMACC_INLINE int pragmacc_is_small_call(const pragmacc_recursion *recursion, pragmacc_int size) {
  return recursion->has_size && size <= __atomic_load_n(&recursion->small_size, __ATOMIC_RELAXED);
}

PRAGMACC_INLINE int pragmacc_must_ask(pragmacc_pulse *pulse) {
  return (int)__builtin_expect(++pulse->calls > __atomic_load_n(&pulse->limit, __ATOMIC_RELAXED), 0);
}

PRAGMACC_INLINE int pragmacc_has_credit(const pragmacc_pulse *pulse) {
  return __atomic_load_n(&pulse->limit, __ATOMIC_RELAXED) - pulse->calls > pulse->reserve;
}

/* An assignment that a struct with a const member allows too. */
#define PRAGMACC_PUT(target, value)                                                                          \
  __extension__({                                                                                            \
    __typeof__(target) pragmacc_value = value;                                                               \
    __builtin_memcpy(&(target), &pragmacc_value, sizeof pragmacc_value);                                     \
  })

/* Task graphs. A batch is a run of neighbouring tasks: each is described, and then all run. */

enum { PRAGMACC_MOST_JOBS = 64, PRAGMACC_FEW_SPANS = 32 };
/* How a task uses memory. It *needs* what must be read just to describe it, such as an index array. */
enum { PRAGMACC_READS, PRAGMACC_WRITES, PRAGMACC_NEEDS, PRAGMACC_USES };
/* Of a job: its memory is not known, or is known only if it does not write what it needs. */
enum { PRAGMACC_UNDESCRIBED = 1, PRAGMACC_DERIVED = 2 };

typedef struct {
  pragmacc_int low, high;
  int use;
} pragmacc_span;

typedef struct {
  pragmacc_site *site;
  void (*run)(const void *environment);
  unsigned long after; /* a bit for each earlier job that it waits for */
  int flags;
  pragmacc_int threads;         /* the most for its patterns, or 0 */
  int spans[PRAGMACC_USES + 1]; /* where those of each use start */
  int left_errno;               /* negative until it has changed errno */
  int is_done;
  double seconds;
} pragmacc_job;

typedef struct {
  pragmacc_site site;
  int is_first; /* of its graph's batches, so it counts the calls */
  int keeps_order;
  int short_runs; /* in a row, and the most memory that they used */
  pragmacc_int short_bytes;
} pragmacc_graph;

typedef struct {
  pragmacc_graph *graph;
  const void *environment;
  pragmacc_job *jobs;
  int finished, count, threads, workers;
  int span_count, span_room, described_spans, lacks_memory, first_errno, parked;
  unsigned raised_flags;
  pragmacc_int bytes;
  double start, seconds;
  pragmacc_pick pick;
  pragmacc_span *spans, few_spans[PRAGMACC_FEW_SPANS];
} pragmacc_batch;

void pragmacc_open_batch(pragmacc_batch *batch, pragmacc_graph *graph, const void *environment,
                         pragmacc_job *jobs, pragmacc_int threads);
/* These describe the next job. A need first runs the earlier jobs, if one of them writes there. */
void pragmacc_use_bytes(pragmacc_batch *batch, pragmacc_int address, pragmacc_int bytes, int use);
int pragmacc_use_array(pragmacc_batch *batch, const pragmacc_array *array, int use);
void pragmacc_add_job(pragmacc_batch *batch, pragmacc_site *site, void (*run)(const void *),
                      unsigned long after, int flags, pragmacc_int threads);
void pragmacc_run_pending(pragmacc_batch *batch);
void pragmacc_close_batch(pragmacc_batch *batch);

/* A task while it runs. */
typedef struct {
  pragmacc_site *site; /* NULL if it has not started */
  pragmacc_site *outer_task;
  int outer_limit, outer_workers;
  int is_silent; /* it has no row of its own */
  double start;
  pragmacc_pick pick;
  pragmacc_variant settings;
  const pragmacc_variant *outer_settings;
} pragmacc_turn;

int pragmacc_start_turn(pragmacc_turn *turn, pragmacc_site *site, pragmacc_int threads);
void pragmacc_end_turn(pragmacc_turn *turn);

/* ---- Generated code needs nothing below this line. ---- */

/* One thread's queue of tasks. The thread takes its own newest task, and the oldest of another. Before a team
 * is started, a zeroed runner serves one thread alone. */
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

#define PRAGMACC_JOB_BIT(index) (1UL << (index))

/* spans.c */
/* Whether a job that has not run writes any of these bytes. */
int pragmacc_is_pending(const pragmacc_batch *batch, pragmacc_int low, pragmacc_int high);
void pragmacc_add_span(pragmacc_batch *batch, pragmacc_int low, pragmacc_int high, int use);
int pragmacc_writes_own_needs(pragmacc_batch *batch, pragmacc_job *job);
/* Adds the edges that memory gives to the jobs that have not run. */
void pragmacc_link_jobs(pragmacc_batch *batch);

/* batches.c */
void pragmacc_run_job(pragmacc_batch *batch, int index);

/* graphs.c */
/* Runs all unfinished jobs on a team. Returns the threads that ran any, or 0 if it has run nothing. */
int pragmacc_run_graph(pragmacc_batch *batch);

#endif
