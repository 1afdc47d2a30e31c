/* A loop's record, and one launch of it.
 *
 * The record holds constant tables that describe the loop. At each launch, generated code computes an array
 * of values, such as addresses, pitches and bounds, and the tables refer to these by their index, or *slot*.
 * The launch then passes through the loop's *phases*: its guards, perhaps a queue or a GPU, and at last the
 * threads. Each phase is a function that reads its own tables, so a program links only those it needs. */
#ifndef PRAGMACC_LAUNCH_H
#define PRAGMACC_LAUNCH_H

#include "../threads/threads.h"

/* Slots 0 and 1 hold those very numbers, so a slot that a row leaves out means 0. */
typedef unsigned short pragmacc_slot;

#define PRAGMACC_MAX_DIMENSIONS 12

/* The memory that a loop touches in one array, if the value of `when` is true. */
typedef struct {
  pragmacc_slot base, size, when;
  unsigned short flags, rank;
  struct {
    pragmacc_slot stride, low, high;
    unsigned short level; /* row pointers followed before it */
  } dimensions[PRAGMACC_MAX_DIMENSIONS];
  unsigned short levels;
  pragmacc_slot offsets[PRAGMACC_MAX_DIMENSIONS + 1]; /* bytes added at each level */
} pragmacc_array_row;

/* Two arrays that must not overlap. */
typedef struct {
  short written, other, may_coincide;
} pragmacc_pair_row;

/* An array that must be this large, and must hold the array `part` unless that is 0. */
typedef struct {
  pragmacc_slot least_bytes;
  unsigned short array, part;
} pragmacc_limit_row;

/* Under --verify, what each guard checks, in the order in which guards/guards.c checks them. */
typedef const char *pragmacc_failure_row;

/* Statements that run as one sweep. Its footprints follow those of the parts before it. */
typedef struct {
  unsigned short footprints;
  pragmacc_slot trips[PRAGMACC_AXES];
  unsigned short cut; /* the first loop that ranks had better share */
} pragmacc_part_row;

/* The loops of one kernel on a GPU. */
typedef pragmacc_part_row pragmacc_grid_row;

/* What one iteration touches of an array: subscripts that count from `step` times the iteration of `loop`. */
typedef struct {
  unsigned short array, flags;
  struct {
    pragmacc_slot low, high, step;
    unsigned short loop;
  } near[PRAGMACC_MAX_DIMENSIONS];
  unsigned short shift; /* of a temporary: which of a box's shifts leads to its buffer */
  unsigned short offload_flags, view;
  pragmacc_slot padding;    /* bytes after each element that move with it */
  unsigned short leads_to;  /* of a row table: one more than the view of its rows; else 0 */
  unsigned short inspected; /* one more than its number among the inspector's arrays, or 0 */
} pragmacc_footprint_row;

/* For other ranks, which have other addresses: a pointer in the environment, and an address from which a view
 * is reached. Pointers of one set may be compared or subtracted. */
typedef struct {
  unsigned offset, set;
} pragmacc_pointer_row;

typedef struct {
  unsigned short view;
  pragmacc_slot address;
} pragmacc_root_row;

typedef void pragmacc_filler(void *copy, pragmacc_int bytes);
typedef void pragmacc_merger(void *original, const void *copy, pragmacc_int bytes);

/* An array of which each chunk needs a copy. The functions are those of a reduced section. */
typedef struct {
  int array, flags;
  pragmacc_filler *fill;
  pragmacc_merger *merge;
} pragmacc_private_row;

/* Adds the terms in a log, from `from` to before `end`, to a reduction's totals. */
typedef void pragmacc_replayer(const void *environment, void *partial, const char *from, const char *end);

/* An `ordered` reduction. */
typedef struct {
  pragmacc_replayer *replay;
  int inspected; /* one more than its number among the inspector's arrays, or 0 */
} pragmacc_log_row;

/* An array that is put back if the kernel stops. */
typedef struct {
  short array;
  char undo;           /* PRAGMACC_UNDO_... */
  char is_only_output; /* its old values steer nothing in the loop, unless it overlaps another */
} pragmacc_undo_row;

/* Returns 1 if one of the box's iterations takes an error path. */
typedef int (*pragmacc_lookahead_row)(const void *environment, pragmacc_box box);

/* An array that the loop stores to, and that has no footprint: its row. */
typedef short pragmacc_store_row;

/* Memory that --verify compares. */
typedef struct {
  const char *name;
  int array, kind, element_size, is_against_tree;
} pragmacc_comparison_row;

/* What a phase has made of a launch. After the first two, the original loop must run. */
enum { PRAGMACC_DECLINED, PRAGMACC_UNDONE, PRAGMACC_RAN, PRAGMACC_QUEUED };

struct pragmacc_launch;
typedef int (*pragmacc_phase_row)(struct pragmacc_launch *launch);

/* Hands a launch's results to the program, or runs a postponed statement. */
typedef void pragmacc_finisher(void *environment, const void *partial);

#define PRAGMACC_TABLE(Row)                                                                                  \
  struct {                                                                                                   \
    const Row *items;                                                                                        \
    pragmacc_int count;                                                                                      \
  }
/* Initialises a table of the record. Its member has a prefix, since this is expanded among the user's macros.
 */
#define PRAGMACC_ROWS(kind, ...)                                                                             \
  .pcc_##kind##s = {(const pragmacc_##kind##_row[]){__VA_ARGS__},                                            \
                    sizeof((const pragmacc_##kind##_row[]){__VA_ARGS__}) / sizeof(pragmacc_##kind##_row)}

typedef struct {
  pragmacc_site site;
  int guarded;      /* the first so many arrays are measured */
  int guard_values; /* the guards read only the first so many values */
  pragmacc_finisher *finish;
  const struct pragmacc_remote *remote;
  PRAGMACC_TABLE(pragmacc_phase_row) pcc_phases;
  PRAGMACC_TABLE(pragmacc_array_row) pcc_arrays;
  PRAGMACC_TABLE(pragmacc_pair_row) pcc_pairs;
  PRAGMACC_TABLE(pragmacc_limit_row) pcc_limits;
  PRAGMACC_TABLE(pragmacc_failure_row) pcc_failures;
  PRAGMACC_TABLE(pragmacc_private_row) pcc_privates;
  PRAGMACC_TABLE(pragmacc_part_row) pcc_parts;
  PRAGMACC_TABLE(pragmacc_footprint_row) pcc_footprints;
  PRAGMACC_TABLE(pragmacc_grid_row) pcc_grids;
  PRAGMACC_TABLE(pragmacc_pointer_row) pcc_pointers;
  PRAGMACC_TABLE(pragmacc_root_row) pcc_roots;
  PRAGMACC_TABLE(pragmacc_comparison_row) pcc_comparisons;
  PRAGMACC_TABLE(pragmacc_log_row) pcc_logs;
  PRAGMACC_TABLE(pragmacc_undo_row) pcc_undos;
  PRAGMACC_TABLE(pragmacc_lookahead_row) pcc_lookaheads;
  PRAGMACC_TABLE(pragmacc_store_row) pcc_stores;
} pragmacc_loop;

typedef struct pragmacc_launch {
  /* From generated code, in this order. */
  pragmacc_loop *loop;
  void *environment; /* the user's variables */
  pragmacc_int environment_size;
  struct pragmacc_group *group; /* NULL if the loop is called from the user's own text */
  double work;                  /* roughly, operations */
  const pragmacc_int *values;
  int value_count;
  int way;                  /* from pragmacc_choose */
  pragmacc_int trips[2];    /* the second is 1 if boxes do not cut that loop */
  double points;            /* innermost iterations in each outer one, for a reduction */
  int ticket;               /* from pragmacc_park_status */
  pragmacc_int stack_bytes; /* that an iteration declares */
  pragmacc_int threads, tile, block[PRAGMACC_AXES]; /* the user's, or 0 */
  const struct pragmacc_wave *wave;
  const struct pragmacc_verification *verification;
  const struct pragmacc_inspection *inspection;
  struct pragmacc_stop *stop;
  pragmacc_int pivot;
  /* From the phases. */
  pragmacc_int first; /* of the iterations that are to run */
  const pragmacc_phase_row *phase;
  pragmacc_site *site; /* the loop's, or the one that stands in for it in a variant */
  int target;          /* a variant's PRAGMACC_ON_..., or 0 for the site's own */
  void *result;
  const struct pragmacc_private *privates;
  const struct pragmacc_copier *copier;
  /* While threads run ahead of an error path: what stands in for the leaf, and the stop's flag. Else NULL. */
  pragmacc_leaf *catcher;
  const int *has_stopped;
  int private_count;
  pragmacc_int merged_bytes, reduced_bytes; /* what each chunk needs for copies, and the reduced sections */
} pragmacc_launch;

/* How the next launch is to run: 0 for the original loop, or a number of threads, or PRAGMACC_AS_ESTIMATED.
 * If it starts a clock, that stops at the end of the launch, or of the original loop. */
int pragmacc_choose(pragmacc_site *site, double work);
void pragmacc_stop_clock(pragmacc_site *site);

PRAGMACC_INLINE void pragmacc_end(pragmacc_site *site) {
  if (__builtin_expect(__atomic_load_n(&site->clocks, __ATOMIC_RELAXED), 0)) pragmacc_stop_clock(site);
}

/* Takes the launch through its phases. Returns 0 if the original loop must run. */
int pragmacc_start(pragmacc_launch *launch);
/* The last phase of a loop that is never run on the host. */
int pragmacc_decline(pragmacc_launch *launch);
/* Counts a call that the original loop serves, and returns 0. --verify warns of `failed_guard`, or NULL. */
int pragmacc_fall_back(pragmacc_site *site, const char *failed_guard);

/* The parts of a loop's generated code. `id` ends the names that they define. */

/* The user's variables, and the function that runs the loop on them. */
#define PRAGMACC_ENVIRONMENT(id, ...)                                                                        \
  struct pragmacc_environment##id {                                                                          \
    __VA_ARGS__                                                                                              \
  };                                                                                                         \
  static pragmacc_loop pragmacc_site##id __attribute__((__unused__));                                        \
  PRAGMACC_INLINE pragmacc_site *pragmacc_site_of##id(void) { return PRAGMACC_SITE(id); }                    \
  static PRAGMACC_ENTRY_HEAD(id) __attribute__((__unused__));
#define PRAGMACC_ENTRY_HEAD(id)                                                                              \
  int pragmacc_loop##id(struct pragmacc_environment##id *pcc_env, struct pragmacc_group *pcc_group)
#define PRAGMACC_ENTRY(id) static __inline__ PRAGMACC_ENTRY_HEAD(id)

/* At a call site. */
#define PRAGMACC_CAPTURE(id, ...)                                                                            \
  __extension__ struct pragmacc_environment##id pragmacc_env##id = {__VA_ARGS__}
/* A vectoriser may copy such a value in code that has no place, where no pragma silences the warning. */
#define PRAGMACC_MAY_BE_UNSET(value)                                                                         \
  __extension__({                                                                                            \
    __typeof__(value) pragmacc_copy = value;                                                                 \
    __asm__("" : "+m"(pragmacc_copy));                                                                       \
    pragmacc_copy;                                                                                           \
  })
#define PRAGMACC_RUN(id) pragmacc_loop##id(&pragmacc_env##id, 0)
/* After the original loop. Under OpenMP's default(none) it could not name the record itself. */
#define PRAGMACC_END(id) pragmacc_end(pragmacc_site_of##id())

/* A variable that the loop sets, if its address is known. Another thread may read one at file scope that the
 * original loop leaves alone, so that is written only if it changes. */
#define PRAGMACC_FETCH(value, address)                                                                       \
  if (address) __builtin_memcpy(&(value), address, sizeof(value))
#define PRAGMACC_DELIVER(value, address)                                                                     \
  if (address) __builtin_memcpy(address, &(value), sizeof(value))
#define PRAGMACC_DELIVER_CHANGE(value, address)                                                              \
  if (__builtin_memcmp(address, &(value), sizeof(value))) PRAGMACC_DELIVER(value, address)

/* The entry is inlined. It estimates the work and chooses a way, and leaves the rest to this function. */
#define PRAGMACC_PREPARE(id)                                                                                 \
  static __attribute__((__noinline__)) int pragmacc_launch##id(struct pragmacc_environment##id *pcc_env,     \
                                                               struct pragmacc_group *pcc_group,             \
                                                               double pcc_work, int pcc_way)
#define PRAGMACC_LAUNCH(id, work) PRAGMACC_LAUNCH_AS(id, work, pragmacc_choose(PRAGMACC_SITE(id), work))
#define PRAGMACC_LAUNCH_AS(id, work, way)                                                                    \
  __extension__({                                                                                            \
    int pcc_way = way;                                                                                       \
    pcc_way &&pragmacc_launch##id(pcc_env, pcc_group, work, pcc_way);                                        \
  })
#define PRAGMACC_START(id, ...)                                                                              \
  pragmacc_start(&(pragmacc_launch){&pragmacc_site##id, pcc_env, sizeof *pcc_env, pcc_group, pcc_work,       \
                                    pcc_values, sizeof pcc_values / sizeof *pcc_values, pcc_way,             \
                                    __VA_ARGS__})
#define PRAGMACC_SITE(id) ((pragmacc_site *)&pragmacc_site##id)
#define PRAGMACC_FALL_BACK(id, failed_guard) pragmacc_fall_back(PRAGMACC_SITE(id), failed_guard)

/* A function that other files inline exports a table: its own address, a function that says whether its body
 * is the one that the table is named after, and then the addresses of all that the body names. */
#define PRAGMACC_EXPORT(table, ...)                                                                          \
  extern void *const table[];                                                                                \
  void *const table[] = {__VA_ARGS__}
#define PRAGMACC_IMPORT(table) extern void *const table[] __attribute__((__weak__))
#define PRAGMACC_ALIAS(name, target) static __typeof__(target) name __attribute__((__alias__(#target)))
#define PRAGMACC_WEAK_REFERENCE(name, target)                                                                \
  static __typeof__(target) name __attribute__((__weakref__(#target)))

/* A compiler takes it that two names have two addresses. */
PRAGMACC_INLINE int pragmacc_is_same(void *one, void *other) {
  __asm__("" : "+r"(one));
  return one == other;
}

PRAGMACC_INLINE int pragmacc_has_body(void *const *table) {
  return !pragmacc_is_same((void *)table, 0) && (__extension__(int (*)(void)) table[1])();
}

/* Ends the program, for a region that has no original to fall back to. */
int pragmacc_stop_region(const char *name, const char *failed_guard);

/* sharing.c. A loop under `omp for` runs as a loop over *shares* of its iterations, under the same directive.
 * A share of collapsed loops is several rectangular *pieces*. */

enum { PRAGMACC_COLLAPSED = 3 };

typedef struct {
  pragmacc_int start, limit, step;
} pragmacc_shared_loop;

typedef struct {
  pragmacc_int least; /* iterations that pay for a launch */
  int is_dynamic;
  pragmacc_int chunk;
  int depth;
  pragmacc_shared_loop loops[PRAGMACC_COLLAPSED];
  pragmacc_int total;
} pragmacc_sharing;

typedef struct {
  pragmacc_int pcc_first[PRAGMACC_COLLAPSED], pcc_limit[PRAGMACC_COLLAPSED];
  pragmacc_int at, end; /* what is left of the share */
} pragmacc_piece;

/* Returns 0 if the user's own loop should run. Every thread of the team gets the same answer. */
int pragmacc_start_sharing(pragmacc_sharing *sharing, const pragmacc_sharing *given);
pragmacc_int pragmacc_count_shares(const pragmacc_sharing *sharing);
void pragmacc_open_share(pragmacc_piece *piece, const pragmacc_sharing *sharing, pragmacc_int share);
int pragmacc_next_piece(pragmacc_piece *piece, const pragmacc_sharing *sharing);
void pragmacc_end_piece(pragmacc_site *site);

#define PRAGMACC_SHARE(...)                                                                                  \
  pragmacc_start_sharing(&pcc_sharing, __extension__ &(pragmacc_sharing){__VA_ARGS__})
#define PRAGMACC_EACH_PIECE()                                                                                \
  for (pragmacc_open_share(&pcc_piece, &pcc_sharing, pcc_share);                                             \
       pragmacc_next_piece(&pcc_piece, &pcc_sharing);)
#define PRAGMACC_FIRST(level) pcc_piece.pcc_first[level]
#define PRAGMACC_LIMIT(level) pcc_piece.pcc_limit[level]
#define PRAGMACC_END_PIECE(id) pragmacc_end_piece(pragmacc_site_of##id())

/* No test or profile wants to see every launch, and no data are on a device. */
PRAGMACC_INLINE int pragmacc_is_ordinary_run(void) {
  return __atomic_load_n(&pragmacc_skips_small_loops, __ATOMIC_RELAXED) &&
         !__atomic_load_n(&pragmacc_host_fetcher, __ATOMIC_ACQUIRE);
}

PRAGMACC_INLINE int pragmacc_is_small(double work, double limit) {
  return work < limit && pragmacc_is_ordinary_run();
}

/* ---- Generated code needs nothing below this line. ---- */

/* A phase calls this to go on. */
PRAGMACC_INLINE int pragmacc_next_phase(pragmacc_launch *launch) { return (*launch->phase++)(launch); }

/* Of its site and these values, which are its own or a copy. */
PRAGMACC_INLINE unsigned long pragmacc_hash_launch(const pragmacc_launch *launch,
                                                   const pragmacc_int *values) {
  unsigned long hash = (unsigned long)launch->site + (unsigned long)launch->trips[0];
  int i;
  for (i = 0; i < launch->value_count; i++) {
    hash = (hash + (unsigned long)values[i]) * 0x9e3779b97f4a7c15UL;
    hash ^= hash >> 32;
  }
  return hash;
}

/* As a launch's threads: one, and no entry in the profile. */
enum { PRAGMACC_REFERENCE_RUN = -0x7fffffff };
/* As its way: with the threads that its work calls for. */
enum { PRAGMACC_AS_ESTIMATED = -1 };

/* Around a last phase's work. The first returns the time if there is a profile, the second PRAGMACC_RAN. */
double pragmacc_start_work(const pragmacc_launch *launch);
int pragmacc_end_work(const pragmacc_launch *launch, double start, int threads);

/* Falls back after such work has been undone. The call then counts once. */
int pragmacc_take_back_work(const pragmacc_launch *launch);

/* Before a phase declines by choice, with no guard having failed. */
void pragmacc_leave_to_original(const pragmacc_launch *launch);

/* rivals.c */

enum { PRAGMACC_RIVALS = 5, PRAGMACC_SIZES = 16 };

/* Launches that were timed. A launch's weight is its work, scaled to its size. */
typedef struct {
  pragmacc_int ticks, weight, samples;
  pragmacc_int aftermath; /* the cost of what follows one; 0 if it is not known */
} pragmacc_timing;

/* What a thread has learnt of one site at one size. */
typedef struct {
  int way, skips;           /* of the next launches, and how many of them go untimed */
  int best, rival;          /* if `way` is not the best, it is this rival's trial */
  int most, workers;        /* the threads that it could have had, and those that the best way last had */
  pragmacc_int preparation; /* ticks that its last launch took to reach the kernel */
  int has_failed;           /* when its guards were last checked */
  int is_refreshing;        /* every launch of the best way is timed, before a trial */
  int is_costly;            /* preparing a launch takes about as long as the loop */
  pragmacc_int warm_up;     /* ticks of this way that do not count yet */
  pragmacc_timing of_best, of_rival;
  pragmacc_int trial_ticks, trial_weight, cost_at_trial;
  pragmacc_int waited[PRAGMACC_RIVALS]; /* ticks of the best way since the rival's last trial */
  pragmacc_int prices[PRAGMACC_RIVALS]; /* what its next trial may lose; 0 before its first */
  double queued_work;                   /* of a group: in its last stretch that was queued */
} pragmacc_choice;

typedef struct {
  int least, most;
  pragmacc_int scalar_ticks; /* what the original loop would take without vectors */
} pragmacc_ways;

void pragmacc_take_way(pragmacc_choice *choice, int way);
/* Starts or ends a trial, if it is time to. */
void pragmacc_review_choice(pragmacc_choice *choice, pragmacc_ways ways);
/* Returns the timing that counts it, or NULL during a warm-up. `is_cold` if it had costs that will not recur.
 */
pragmacc_timing *pragmacc_add_sample(pragmacc_choice *choice, pragmacc_int ticks, pragmacc_int weight,
                                     int is_cold);
void pragmacc_add_aftermath(pragmacc_timing *timing, pragmacc_int ticks, pragmacc_int weight);

/* choices.c */

typedef struct {
  pragmacc_timing *timing;
  pragmacc_int end, weight;
} pragmacc_followed_launch;

/* Enough for three buffers that take turns. */
enum { PRAGMACC_INSPECTIONS = 3 };

/* What a thread remembers of a site. */
typedef struct pragmacc_memo {
  char *verdicts; /* see guards/verdicts.c */
  unsigned latest_verdict;
  struct pragmacc_inspection *inspections[PRAGMACC_INSPECTIONS];
  unsigned inspections_made;
  int uninspected_launches;
  int has_no_device;   /* the loop could be offloaded, but there is nowhere to */
  unsigned host_sizes; /* a bit for each size at which that gains nothing */
  /* Launches of one size that stay on the host unasked: see offload/costs.c. */
  struct {
    int size, left, done;
    double gain; /* that each misses */
  } rest;
  /* The launch whose clock is running. `timed` is NULL if that is only for the profile. */
  int is_running, workers, is_original, has_failed, is_cold;
  pragmacc_choice *timed;
  pragmacc_int start, work_start, weight;
  double arrival;
  pragmacc_followed_launch followed[2];
  pragmacc_choice sizes[PRAGMACC_SIZES];
} pragmacc_memo;

PRAGMACC_INLINE pragmacc_memo *pragmacc_known_memo(const pragmacc_site *site) {
  int number = __atomic_load_n(&site->number, __ATOMIC_RELAXED);
  return number < pragmacc_kept.memo_count ? pragmacc_kept.memos[number] : 0;
}

/* These make one if need be, and return NULL if there is no memory. */
pragmacc_memo *pragmacc_memo_of(pragmacc_site *site);
pragmacc_choice *pragmacc_choice_for(pragmacc_site *site, double work);
/* In place of pragmacc_choose, for a launch that is not timed by itself. */
int pragmacc_follow_estimate(pragmacc_site *site);
/* Corrects the work of what is being timed. */
void pragmacc_reweigh(pragmacc_memo *memo, double work);
/* Forgets all timings. Every other way then waits as if its trial had lost `price` ticks. */
void pragmacc_prefer_original(pragmacc_choice *choice, pragmacc_int price);
/* Before a phase spends so many operations on guards or copies. If it returns 0, the phase declines, and the
 * original loop runs until it has earned that trial. */
int pragmacc_is_worth_preparing(const pragmacc_launch *launch, pragmacc_int operations);
/* Leaves this launch to the original loop, untimed. Returns 0 if that is not allowed. */
int pragmacc_put_off(const pragmacc_site *site, pragmacc_memo *memo, double work);
/* An index into the sizes of a memo. */
int pragmacc_size_class(double work);
/* As an integer, but without a conversion, which may raise a flag. */
pragmacc_int pragmacc_whole_work(double work);
/* On one thread. */
pragmacc_int pragmacc_expected_ticks(const pragmacc_launch *launch);

#endif
