/* Teams of threads, and what their members take over from the thread that starts them. */
#ifndef PRAGMACC_THREADS_H
#define PRAGMACC_THREADS_H

#include "../report/report.h"

/* From a constructor of a file that has OpenMP directives of its own. */
void pragmacc_share_openmp_threads(void);
#define PRAGMACC_SHARE_OPENMP_THREADS(name)                                                                  \
  static __attribute__((__constructor__)) void name(void) { pragmacc_share_openmp_threads(); }

/* ---- Generated code needs nothing below this line. ---- */

/* team.c */
/* What the members of a team need of the thread that starts it. */
typedef struct {
  pragmacc_floating_mode mode;
  int is_deep;             /* the workers need as much stack as the caller has, */
  pragmacc_int more_stack; /* and this much more */
  int moves_caller;        /* so does the caller itself */
  int is_alone;            /* no other thread can stand in for the caller */
} pragmacc_context;

typedef void pragmacc_worker(void *state, int thread, int team);
/* For work that needs little stack. Returns what pragmacc_get_floating_mode does. */
int pragmacc_get_context(pragmacc_context *context);
/* The threads that a loop started here may use. */
int pragmacc_available_threads(void);
/* Whether the process has no threads but this one and those that wait for its teams. */
int pragmacc_is_alone(void);
/* `wanted` is the user's number, or 0. */
int pragmacc_thread_count(double work, pragmacc_int wanted);
/* Returns how many threads there were, which may be fewer than were asked for. It is 0, and nothing has run,
 * only if the caller was to move and got no stack. */
int pragmacc_run_team(int threads, const pragmacc_context *context, pragmacc_worker *work, void *state);
/* The same for members that never wait for each other, so that one thread may stand for several. */
int pragmacc_run_loose_team(int threads, const pragmacc_context *context, pragmacc_worker *work, void *state);

/* What each member of a team is told. */
typedef struct {
  pragmacc_floating_mode mode;
  pragmacc_worker *work;
  void *state;
  int starter; /* the thread that started it, if there is a trace */
  int is_loose;
} pragmacc_team;

/* A thread's place in a graph's team. The team's threads are lent through it, so that a program with no graph
 * holds none of that code. */
typedef struct pragmacc_team_slot {
  int (*borrow)(pragmacc_team *team, int threads);
  int team;
} pragmacc_team_slot;

/* What a thread is doing for a team or a graph. All is zero elsewhere. */
typedef struct {
  pragmacc_team_slot *slot; /* in a graph's team, whose idle threads its patterns borrow */
  int team;                 /* the size of the innermost team that it is a member of */
  pragmacc_site *task;
  int limit;   /* the most threads for a pattern, or 0 */
  int workers; /* the most that a pattern of this task has had */
} pragmacc_thread_context;

extern PRAGMACC_THREAD_LOCAL pragmacc_thread_context pragmacc_this_thread;
/* Does one member's part. */
void pragmacc_join_team(const pragmacc_team *team, int thread, int size);

/* chunks.c */
typedef void pragmacc_chunk_runner(void *state, pragmacc_int chunk, int thread);
/* Runs each chunk once, on a loose team. Unless `is_balanced`, no member takes another's. Returns what
 * pragmacc_run_team does. */
int pragmacc_run_chunks(int threads, const pragmacc_context *context, pragmacc_int chunks, int is_balanced,
                        pragmacc_chunk_runner *run, void *state);

/* pool.c */
/* Runs the team on the calling thread and on as many others as can be had. Returns how many there were. */
int pragmacc_run_on_pool(int threads, const pragmacc_team *team);
/* With the calling thread. */
int pragmacc_pool_size(void);

/* keeping.c */
/* All that a thread keeps is reached from here. */
typedef struct {
  struct pragmacc_kept_block *blocks;
  struct pragmacc_memo **memos; /* by a site's number */
  struct pragmacc_chunk_range *ranges;
  unsigned long draws; /* of random choices */
  int memo_count, range_count, loops;
  /* Launches whose aftermath is being timed: see launch/choices.c. */
  struct pragmacc_memo *followed[2];
  void *spare;              /* see loops/borrowing.c */
  pragmacc_int *undo_room;  /* see loops/undo.c */
  unsigned long *completed; /* see loops/stops.c */
  int openmp_team;          /* the size of the last */
} pragmacc_kept_memory;

extern PRAGMACC_THREAD_LOCAL pragmacc_kept_memory pragmacc_kept;
/* Zeroed memory that lasts until it is freed or the thread ends; NULL if there is none. */
void *pragmacc_keep(pragmacc_int bytes);
void pragmacc_free_kept(void *memory);
void pragmacc_free_all_kept(void *unused);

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
/* Larger arrays may not fit a worker's own stack. */
enum { PRAGMACC_SMALL_ARRAYS = 1 << 16 };
pragmacc_int pragmacc_callers_stack(void);
void pragmacc_size_stacks(pragmacc_context *context, const pragmacc_site *site, pragmacc_int array_bytes);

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
