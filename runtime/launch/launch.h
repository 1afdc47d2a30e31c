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
  unsigned short cut; /* the loop that ranks share */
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
  pragmacc_slot padding; /* bytes after each element that move with it */
} pragmacc_footprint_row;

typedef void pragmacc_filler(void *copy, pragmacc_int bytes);
typedef void pragmacc_merger(void *original, const void *copy, pragmacc_int bytes);

/* An array of which each chunk needs a copy. The functions are those of a reduced section. */
typedef struct {
  int array, flags;
  pragmacc_filler *fill;
  pragmacc_merger *merge;
} pragmacc_private_row;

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
  int guarded; /* the first so many arrays are measured */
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
  PRAGMACC_TABLE(pragmacc_comparison_row) pcc_comparisons;
} pragmacc_loop;

typedef struct pragmacc_launch {
  /* From generated code, in this order. */
  pragmacc_loop *loop;
  void *environment; /* the user's variables */
  pragmacc_int environment_size;
  struct pragmacc_group *group; /* NULL if the loop is called from the user's own text */
  double work;                  /* roughly, operations */
  const pragmacc_int *values;
  pragmacc_int trips[2];    /* the second is 1 if boxes do not cut that loop */
  double points;            /* innermost iterations in each outer one, for a reduction */
  int ticket;               /* from pragmacc_park_status */
  pragmacc_int stack_bytes; /* that an iteration declares */
  pragmacc_int threads, tile, block[PRAGMACC_AXES]; /* the user's, or 0 */
  const struct pragmacc_wave *wave;
  const struct pragmacc_verification *verification;
  /* From the phases. */
  const pragmacc_phase_row *phase;
  pragmacc_site *site; /* the loop's, or the one that stands in for it in a variant */
  int target;          /* a variant's PRAGMACC_ON_..., or 0 for the site's own */
  void *result;
  struct pragmacc_array *arrays; /* that the guards have measured */
  const struct pragmacc_private *privates;
  const struct pragmacc_copier *copier;
  int private_count;
  pragmacc_int merged_bytes, reduced_bytes; /* what each chunk needs for copies, and the reduced sections */
} pragmacc_launch;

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
  static PRAGMACC_ENTRY_HEAD(id) __attribute__((__unused__));
#define PRAGMACC_ENTRY_HEAD(id)                                                                              \
  int pragmacc_loop##id(struct pragmacc_environment##id *pcc_env, struct pragmacc_group *pcc_group)
#define PRAGMACC_ENTRY(id) static __inline__ PRAGMACC_ENTRY_HEAD(id)
#define PRAGMACC_LARGE_ENTRY(id) static __attribute__((__noinline__)) PRAGMACC_ENTRY_HEAD(id)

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

/* A variable that the loop sets, if its address is known. Another thread may read one at file scope that the
 * original loop leaves alone, so that is written only if it changes. */
#define PRAGMACC_FETCH(value, address)                                                                       \
  if (address) __builtin_memcpy(&(value), address, sizeof(value))
#define PRAGMACC_DELIVER(value, address)                                                                     \
  if (address) __builtin_memcpy(address, &(value), sizeof(value))
#define PRAGMACC_DELIVER_CHANGE(value, address)                                                              \
  if (__builtin_memcmp(address, &(value), sizeof(value))) PRAGMACC_DELIVER(value, address)

/* An entry that only tests for a small loop is inlined, and leaves the rest to this function. */
#define PRAGMACC_PREPARE(id)                                                                                 \
  static __attribute__((__noinline__)) int pragmacc_launch##id(                                              \
      struct pragmacc_environment##id *pcc_env, struct pragmacc_group *pcc_group, double pcc_work)
#define PRAGMACC_LAUNCH(id, work) pragmacc_launch##id(pcc_env, pcc_group, work)
#define PRAGMACC_START(id, ...)                                                                              \
  pragmacc_start(&(pragmacc_launch){&pragmacc_site##id, pcc_env, sizeof *pcc_env, pcc_group, pcc_work,       \
                                    pcc_values, __VA_ARGS__})
#define PRAGMACC_SITE(id) ((pragmacc_site *)&pragmacc_site##id)
#define PRAGMACC_FALL_BACK(id, failed_guard) pragmacc_fall_back(PRAGMACC_SITE(id), failed_guard)

PRAGMACC_INLINE int pragmacc_is_small(double work, double limit) {
  return work < limit && __atomic_load_n(&pragmacc_skips_small_loops, __ATOMIC_RELAXED) &&
         !__atomic_load_n(&pragmacc_host_fetcher, __ATOMIC_ACQUIRE);
}

/* ---- Generated code needs nothing below this line. ---- */

/* A phase calls this to go on. */
PRAGMACC_INLINE int pragmacc_next_phase(pragmacc_launch *launch) { return (*launch->phase++)(launch); }

#endif
