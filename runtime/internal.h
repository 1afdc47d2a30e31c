/* What the runtime's files share. Like them it is C89 with GNU extensions, and needs only libc and OpenMP. */
#ifndef PRAGMACC_INTERNAL_H
#define PRAGMACC_INTERNAL_H

#include "pragmacc_rt.h"

#define PRAGMACC_POINTER(address) ((char *)(address)) /* NOLINT(performance-no-int-to-ptr) */

#define PRAGMACC_SMALLEST_PAGE 4096L

PRAGMACC_INLINE pragmacc_int pragmacc_divide_up(pragmacc_int a, pragmacc_int b) { return (a + b - 1) / b; }

PRAGMACC_INLINE pragmacc_int pragmacc_gcd(pragmacc_int a, pragmacc_int b) {
  while (b) {
    pragmacc_int rest = a % b;
    a = b;
    b = rest;
  }
  return a < 0 ? -a : a;
}

/* settings.c */
typedef struct {
  int is_forced, is_serial;
  int waits_passively;                   /* OMP_WAIT_POLICY forbids spinning */
  int target;                            /* the one that PRAGMACC_TARGET names, or 0 */
  int vector_level;                      /* the last of a site's leaves that this processor can run */
  int profile;                           /* whether runs are timed and recorded, for either of these: */
  const char *profile_path, *trace_path; /* or NULL */
  pragmacc_int inner_cache, outer_cache; /* the bytes that one thread can count on, at level 2 and beyond */
  pragmacc_int memory_bytes;
} pragmacc_settings;

const pragmacc_settings *pragmacc_get_settings(void);
/* Before the program starts: it holds this target, which can run unless there is a reason. */
void pragmacc_note_target(int target, const char *why_not);
const char *pragmacc_target_name(int target);
int pragmacc_is_forked(void);

/* floating.c */
typedef struct {
  unsigned long control[2];
} pragmacc_floating_mode;

/* Returns 0 if the mode cannot be handed on: an exception traps, and vector code may raise more of them. */
int pragmacc_get_floating_mode(pragmacc_floating_mode *mode);
void pragmacc_set_floating_mode(const pragmacc_floating_mode *mode);
/* Whether the compiler fuses products against a kernel's pragmas. The second needs a processor with AVX-512.
 */
int pragmacc_kernels_are_fused(void);
int pragmacc_avx512_kernels_are_fused(void);
/* The exceptions that have been raised, in the processor's own bits. */
unsigned pragmacc_get_floating_flags(void);
void pragmacc_set_floating_flags(unsigned flags);
int pragmacc_rounds_to_nearest(void);
int pragmacc_keeps_subnormals(void);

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
/* `wanted` is the user's number, or 0. */
int pragmacc_thread_count(double work, pragmacc_int wanted);
/* Returns how many threads there were, which may be fewer than were asked for. It is 0, and nothing has run,
 * only if the caller was to move and got no stack. */
int pragmacc_run_team(int threads, const pragmacc_context *context, pragmacc_worker *work, void *state);
/* The same for members that never wait for each other, so that one thread may stand for several. */
int pragmacc_run_loose_team(int threads, const pragmacc_context *context, pragmacc_worker *work, void *state);

/* waiting.c. Only for a team of two or more. */
void pragmacc_barrier(void);

/* stacks.c */
pragmacc_int pragmacc_callers_stack(void);
void pragmacc_size_stacks(pragmacc_context *context, const pragmacc_site *site,
                          const pragmacc_launch *launch);

/* run.c */
int pragmacc_launch_threads(const pragmacc_site *site, const pragmacc_launch *launch);
pragmacc_leaf *pragmacc_best_leaf(const pragmacc_site *site);
pragmacc_int pragmacc_ordered_block(const pragmacc_launch *launch);
/* Leaves the result in the first. */
void pragmacc_combine_all(const pragmacc_site *site, char *partials, pragmacc_int count, pragmacc_int pitch);

/* profile.c */
double pragmacc_now(void);
void pragmacc_record(pragmacc_site *site, double seconds, int threads, long calls, int fell_back);
void pragmacc_record_remote(const pragmacc_site *site, int target, double seconds, int threads, long calls,
                            pragmacc_int bytes);
void pragmacc_write_profile(void);
/* Libraries that were loaded apart each have a runtime. The first to finish starts a file, and tells the
 * others through this variable. */
int pragmacc_is_first_writer(const char *variable);
/* `file` is NULL if it could not be opened. */
void pragmacc_close_report(void *file, const char *variable, const char *path);

/* trace.c */
/* Adds a span on this thread from `start` until now, if there is a trace. `category` is a word such
 * as "transfer"; `bytes` may be 0. */
void pragmacc_trace(const char *category, const char *name, double start, pragmacc_int bytes);
void pragmacc_trace_site(const char *category, const pragmacc_site *site, double start);
/* One thread's part in a team that `starter` started. It takes the name of the site's span around it. */
void pragmacc_trace_share(int starter, double start);
int pragmacc_thread_id(void);
void pragmacc_write_trace(void);

/* crt.c */
void pragmacc_read_crt(void);

/* memory.c */
int pragmacc_is_readable(pragmacc_int low, pragmacc_int high);
/* Copies readable bytes, not all of which the original loop may read, to `shift` bytes further on. */
void pragmacc_copy_unwatched(pragmacc_int low, pragmacc_int high, pragmacc_int shift);

/* arrays.c */
/* Called for each contiguous span of an array, in the order of its subscripts; returns whether to go on. */
typedef int pragmacc_visitor(void *state, pragmacc_int low, pragmacc_int high);
int pragmacc_visit_spans(const pragmacc_array *array, pragmacc_visitor *visit, void *state);

int pragmacc_touches_nothing(const pragmacc_array *array);
/* Whether its offsets are far from overflowing. */
int pragmacc_has_sane_size(const pragmacc_array *array);

/* privates.c */
typedef struct {
  pragmacc_window *windows; /* one for each private: those of each share, then those of each thread */
  pragmacc_int shares;
  char *saved; /* see pragmacc_save_arrays */
} pragmacc_copies;

pragmacc_window pragmacc_original_of(const pragmacc_private *item);
/* The memory that each share needs, and the size of the reduced sections. */
pragmacc_int pragmacc_merged_bytes(const pragmacc_launch *launch);
pragmacc_int pragmacc_reduced_bytes(const pragmacc_launch *launch);
int pragmacc_make_copies(const pragmacc_launch *launch, pragmacc_int shares, int threads,
                         pragmacc_copies *copies);
pragmacc_window *pragmacc_open_copies(const pragmacc_launch *launch, const pragmacc_copies *copies,
                                      pragmacc_int share, int thread);
/* Also frees them. Returns 0, with nothing merged, if the original loop must run instead. */
int pragmacc_merge_copies(const pragmacc_site *site, const pragmacc_launch *launch, pragmacc_copies *copies);
void pragmacc_merge_window(const pragmacc_private *item, const pragmacc_window *window);

/* strays.c */
/* Merges or drops the updates outside a share's section, and frees them. */
void pragmacc_finish_strays(pragmacc_window *section, int merges);
/* A copy of what the loop will change in place, if a lost update would need that undone; else NULL. */
char *pragmacc_save_arrays(const pragmacc_launch *launch);
/* After a lost update: prepares for the original loop, or ends the program if that cannot be done. */
void pragmacc_take_back(const pragmacc_site *site, const pragmacc_private *item, const char *saved);

#endif
