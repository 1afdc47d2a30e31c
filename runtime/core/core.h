/* What every part of the runtime stands on: arithmetic that cannot overflow, sites, the settings, the
 * program's errno and floating-point state, and waiting. */
#ifndef PRAGMACC_CORE_H
#define PRAGMACC_CORE_H

#include "../compiler/compiler.h"

typedef long pragmacc_int;

/* Arithmetic of guards. Their inputs are at most PRAGMACC_LARGEST, so that sums cannot overflow. */

#define PRAGMACC_LARGEST (1L << 48)
#define PRAGMACC_SATURATED (1L << 56)

PRAGMACC_INLINE int pragmacc_is_too_large(pragmacc_int a) {
  return a > PRAGMACC_LARGEST || a < -PRAGMACC_LARGEST;
}

PRAGMACC_INLINE pragmacc_int pragmacc_product(pragmacc_int a, pragmacc_int b) {
  pragmacc_int product;
  if (!__builtin_mul_overflow(a, b, &product) && product < PRAGMACC_SATURATED &&
      product > -PRAGMACC_SATURATED)
    return product;
  return (a < 0) == (b < 0) ? PRAGMACC_SATURATED : -PRAGMACC_SATURATED;
}

PRAGMACC_INLINE pragmacc_int pragmacc_min(pragmacc_int a, pragmacc_int b) { return a < b ? a : b; }
PRAGMACC_INLINE pragmacc_int pragmacc_max(pragmacc_int a, pragmacc_int b) { return a > b ? a : b; }

/* For a value that is only compared with bounds. */
PRAGMACC_INLINE pragmacc_int pragmacc_saturated(unsigned long bits, int is_signed) {
  if (is_signed && (pragmacc_int)bits < 0) return pragmacc_max((pragmacc_int)bits, -PRAGMACC_SATURATED);
  return bits < (unsigned long)PRAGMACC_SATURATED ? (pragmacc_int)bits : PRAGMACC_SATURATED;
}

/* For b > 0. */
PRAGMACC_INLINE pragmacc_int pragmacc_floor(pragmacc_int a, pragmacc_int b) { return a / b - (a % b < 0); }
PRAGMACC_INLINE pragmacc_int pragmacc_trips(pragmacc_int bound, pragmacc_int step) {
  return bound < 0 ? 0 : bound / step + 1;
}
/* The original loop may never divide where a guard does. */
PRAGMACC_INLINE pragmacc_int pragmacc_quotient(pragmacc_int a, pragmacc_int b) { return b ? a / b : 0; }
PRAGMACC_INLINE pragmacc_int pragmacc_remainder(pragmacc_int a, pragmacc_int b) { return b ? a % b : 0; }

/* Data may be on a device, which is a GPU or another rank. Code on the host first says what it needs of them.
 */

enum {
  PRAGMACC_HOST_READS,
  PRAGMACC_HOST_WRITES,
  PRAGMACC_HOST_WATCHES,
  PRAGMACC_HOST_READS_CLOCK,
  PRAGMACC_HOST_CALLS,        /* code that may touch all but what is resident */
  PRAGMACC_GROUP_ENDS,        /* the same, and temporaries are of no more use */
  PRAGMACC_TEMPORARIES_START, /* of a scope inside a group */
  PRAGMACC_TEMPORARIES_END,
  PRAGMACC_HOST_RUNS /* an annotated loop that may touch anything */
};

typedef pragmacc_int pragmacc_fetcher(pragmacc_int address, pragmacc_int bytes, int need);
/* NULL while nothing is on a device. */
extern pragmacc_fetcher *pragmacc_host_fetcher;

PRAGMACC_INLINE void pragmacc_claim(const void *address, pragmacc_int bytes, int need) {
  pragmacc_fetcher *fetch = __atomic_load_n(&pragmacc_host_fetcher, __ATOMIC_ACQUIRE);
  if (__builtin_expect(fetch != 0, 0)) fetch((pragmacc_int)address, bytes, need);
}

PRAGMACC_INLINE void pragmacc_need(int need) { pragmacc_claim(0, 0, need); }

PRAGMACC_INLINE void pragmacc_before_clock(void) { pragmacc_need(PRAGMACC_HOST_READS_CLOCK); }

/* Loads what the original loop may never load: zeros if the memory cannot be read. */
void pragmacc_peek(void *value, pragmacc_int address, pragmacc_int size);

PRAGMACC_INLINE void pragmacc_load(void *value, pragmacc_int address, pragmacc_int size, int is_readable) {
  pragmacc_int peeked;
  pragmacc_claim((const void *)address, size, PRAGMACC_HOST_READS);
  if (!is_readable) pragmacc_peek(&peeked, address, size);
  __builtin_memcpy(value, is_readable ? (const void *)address : &peeked, (unsigned long)size);
}

enum { PRAGMACC_AXES = 3, PRAGMACC_ALL_PARTS = -1, PRAGMACC_INTERLEAVED = 1, PRAGMACC_MOST_SHIFTS = 32 };

/* Ranges of iterations of the outer loops of one part. With all parts, only the loops that the launch counts
 * are cut. */
typedef struct {
  pragmacc_int first[PRAGMACC_AXES], count[PRAGMACC_AXES];
  const struct pragmacc_window *windows;
  const pragmacc_int *shifts; /* from the uses of temporaries to their buffers; NULL if they have none */
  int part;
  char *row_state; /* in a wavefront, the scalars of its rows; with `ordered`, the block's turn */
} pragmacc_box;

typedef void pragmacc_leaf(const void *environment, const pragmacc_box *box, void *partial);

/* Of a site. */
enum {
  PRAGMACC_ORDERED = 1, /* partial results are combined in a tree that only the iteration space fixes */
  PRAGMACC_UNEVEN = 2,
  PRAGMACC_SERIAL = 4,
  PRAGMACC_OPTIONAL = 8,     /* other fast code follows if it declines */
  PRAGMACC_ONLY_REMOTE = 16, /* and is the better one on the host */
  PRAGMACC_DEEP = 32,        /* it may need any amount of stack */
  PRAGMACC_SETS_ERRNO = 64,
  PRAGMACC_ORDERS_ERRNO = 128, /* to different values, so the last in the serial order must win */
  PRAGMACC_KEEPS_FLAGS = 256,  /* the program reads the floating-point status flags */
  PRAGMACC_SPECULATES = 512, /* it may change these where the original loop does not, but writes no memory */
  PRAGMACC_READS_UNSEEN = 1024, /* it calls a pure function that may read any thread-local variable */
  PRAGMACC_LOGS = 2048,         /* its kernel logs terms, which is wasted work on one thread */
  PRAGMACC_EXACT = 4096,        /* the original loop gives the same bits, so timings may choose it */
  PRAGMACC_GUESSED = 8192,      /* its work may be far more than the estimate */
  PRAGMACC_UNTIMED = 16384,     /* the user has said how it runs */
  PRAGMACC_OFFLOADS = 32768,
  PRAGMACC_COARSE = 65536, /* each call of a leaf has a cost of its own, such as packing a panel */
  PRAGMACC_SEEKS_TRUE =
      131072, /* all it does is an || reduction, whose result is the first int of a partial */
  PRAGMACC_SEEKS_FALSE = 262144, /* the same for && */
  PRAGMACC_DESCENDS =
      524288, /* its first iterations go to the last thread, which other loops give those data */
  PRAGMACC_SEARCHES = PRAGMACC_SEEKS_TRUE | PRAGMACC_SEEKS_FALSE
};

#define PRAGMACC_EXACT_UNLESS_FUSED (PRAGMACC_ROUNDS_AS_WRITTEN * PRAGMACC_EXACT)

/* What the runtime knows of a loop, a group, a task or a kernel, and where it notes what it learns of it. */
typedef struct {
  const char *name; /* NULL for a loop that has no pragma */
  const char *kind; /* for the trace and the tuner: group, recursion, task or kernel; NULL for a loop */
  pragmacc_leaf *leaves[3]; /* baseline, AVX2, AVX-512; the later ones may be absent */
  int flags;
  void (*combine)(void *left, const void *right);
  pragmacc_int partial_size;
  int has_warned;
  int number;               /* from 1, once it has run */
  int clocks;               /* the threads that are timing it */
  pragmacc_leaf *best_leaf; /* once it is known */
  void *profile_row;
  int variant; /* its id in the profile */
  struct pragmacc_variants *variants;
  struct pragmacc_twin *twins;
} pragmacc_site;

enum { PRAGMACC_ON_CPU = 1, PRAGMACC_ON_SERIAL, PRAGMACC_ON_CUDA, PRAGMACC_ON_MPI, PRAGMACC_ON_MPI_CUDA };

/* The program's errno, and its status flags if it reads them, are put aside while the runtime works.
 * Restoring them adds what the loops have done to them, and may be repeated. */
int pragmacc_park_status(int keeps_flags);
void pragmacc_restore_status(const int *ticket);
#define PRAGMACC_PARK(name, keeps_flags)                                                                     \
  const int name __attribute__((__cleanup__(pragmacc_restore_status))) = pragmacc_park_status(keeps_flags)
/* Around invariant calls, which the original loop may never make. The status must be parked. */
void pragmacc_start_trial(void);
int pragmacc_trial_changed_status(void);

/* Nonzero once it is known that nothing asks for small loops to be run by the runtime. */
extern int pragmacc_skips_small_loops;

/* Whether kernels run two rows of a stencil together. */
extern int pragmacc_jam_pays;

void pragmacc_lock(void);
void pragmacc_unlock(void);

extern int pragmacc_has_resident;

/* ---- Generated code needs nothing below this line. ---- */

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

/* While bytes are on a device, every write to them is noticed, so what was learnt from them need not be
 * checked again. This claims them for reading, and returns a stamp for that, or 0. */
PRAGMACC_INLINE pragmacc_int pragmacc_watch(pragmacc_int address, pragmacc_int bytes) {
  pragmacc_fetcher *fetch = __atomic_load_n(&pragmacc_host_fetcher, __ATOMIC_ACQUIRE);
  return fetch ? fetch(address, bytes, PRAGMACC_HOST_WATCHES) : 0;
}

PRAGMACC_INLINE int pragmacc_is_unchanged(pragmacc_int stamp) {
  return stamp && stamp == pragmacc_watch(0, 0);
}

/* settings.c */
typedef struct {
  int is_ready, is_forced, is_serial;
  int is_tested;             /* forced, or with a seed: even tiny loops are queued and cut into many chunks */
  int counts_threads;        /* OMP_NUM_THREADS is set */
  unsigned long choice_seed; /* not 0 if choices are to be made at random */
  int waits_passively;       /* OMP_WAIT_POLICY forbids spinning */
  int target;                /* the one that PRAGMACC_TARGET names, or 0 */
  int vector_level;          /* the last of a site's leaves that this processor can run */
  int profile;               /* whether runs are timed and recorded, for either of these: */
  const char *profile_path, *trace_path; /* or NULL */
  pragmacc_int inner_cache, outer_cache; /* the bytes that one thread can count on, at level 2 and beyond */
  pragmacc_int memory_bytes;
} pragmacc_settings;

extern pragmacc_settings pragmacc_the_settings;
void pragmacc_read_settings(void);

PRAGMACC_INLINE const pragmacc_settings *pragmacc_get_settings(void) {
  if (__builtin_expect(!__atomic_load_n(&pragmacc_the_settings.is_ready, __ATOMIC_ACQUIRE), 0))
    pragmacc_read_settings();
  return &pragmacc_the_settings;
}

/* Before the program starts: it holds this target, which can run unless there is a reason. */
void pragmacc_note_target(int target, const char *why_not);
const char *pragmacc_target_name(int target);
int pragmacc_is_forked(void);
/* The bytes in PRAGMACC_MEMORY, or 0 if it is not set. A bad value ends the program. */
pragmacc_int pragmacc_users_memory(void);

/* floating.c */
typedef struct {
  unsigned control[2];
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

/* lists.c */

#define PRAGMACC_LIST(Type)                                                                                  \
  struct {                                                                                                   \
    Type *items;                                                                                             \
    pragmacc_int count, capacity;                                                                            \
  }
/* Room for `more` items beyond the count; 0 if there is no memory. */
#define PRAGMACC_RESERVE(list, more)                                                                         \
  ((list).count + (more) <= (list).capacity ||                                                               \
   pragmacc_grow(&(list).items, &(list).capacity, (list).count + (more), sizeof *(list).items))

int pragmacc_grow(void *items, pragmacc_int *capacity, pragmacc_int count, pragmacc_int item_size);

#define PRAGMACC_EACH_AXIS(axis) for ((axis) = 0; (axis) < PRAGMACC_AXES; (axis)++)
#define PRAGMACC_EACH(item, list) for ((item) = (list).items; (item) < (list).items + (list).count; (item)++)

/* memory.c */
int pragmacc_is_readable(pragmacc_int low, pragmacc_int high);
/* The same, and the widest readable range that is known to hold those bytes. */
int pragmacc_find_readable(pragmacc_int low, pragmacc_int high, pragmacc_int *start, pragmacc_int *end);
/* Writes only the bytes that differ from the copy: the others may be read-only, or another thread's. */
void pragmacc_restore_changes(pragmacc_int low, pragmacc_int high, const char *copy);
/* Copies readable bytes, not all of which the original loop may read, to `shift` bytes further on. */
void pragmacc_copy_unwatched(pragmacc_int low, pragmacc_int high, pragmacc_int shift);

/* system_files.c. Tests give a `root` other than "". */

/* The number after `key`, on the first line that has it. "max" and "unlimited" are no numbers. */
pragmacc_int pragmacc_number_in_file(const char *folder, const char *name, const char *key,
                                     pragmacc_int otherwise);
/* Over the program's cgroup and those above it. `controller` is as in /proc/self/cgroup. */
pragmacc_int pragmacc_least_of_cgroups(const char *root, const char *controller, const char *mount,
                                       pragmacc_int (*limit_in)(const char *folder));
/* The processors whose time the cgroups allow, rounded up. */
pragmacc_int pragmacc_processor_quota(const char *root);

/* ini.c. A parser's state starts with this. */
typedef struct pragmacc_ini {
  const char *expected; /* the problem with a line that is neither a header nor a setting */
  /* Returns 0 if the setting is wrong. The section is empty for [DEFAULT], and before any header. */
  int (*take)(struct pragmacc_ini *ini, const char *section, const char *key, char *value);
  /* If it is malformed: where, a format with at most one %s, and the word for that. */
  int line;
  const char *problem, *word;
} pragmacc_ini;

/* Closes the FILE, and returns why it cannot be read, or NULL. A zero byte follows the text. */
const char *pragmacc_read_ini(void *file, char **text, pragmacc_int *length);
/* Cuts the text up into its names and values. Returns 0 if it is malformed. */
int pragmacc_parse_ini(char *text, pragmacc_int length, pragmacc_ini *ini);
/* Notes the problem, and returns 0. */
int pragmacc_ini_fails(pragmacc_ini *ini, const char *problem, const char *word);
void pragmacc_report_ini(const char *path, const pragmacc_ini *ini);
char *pragmacc_trim(char *text);
/* In either case. */
int pragmacc_is_word(const char *text, const char *lower);

/* waiting.c */
/* A value whose changes other threads wait for. It starts zeroed. */
typedef struct {
  unsigned value;
  int sleepers;
} pragmacc_signal;

/* The rounds of pragmacc_back_off before it sleeps. */
enum { PRAGMACC_YIELDS = 600 };

/* A cheap clock whose ticks are about a nanosecond long. */
pragmacc_int pragmacc_ticks(void);
void pragmacc_await_change(pragmacc_signal *signal, unsigned seen);
void pragmacc_set_signal(pragmacc_signal *signal, unsigned value);
/* One round of a wait for which there is no signal. `attempts` starts at 0. */
void pragmacc_back_off(int *attempts);
void pragmacc_spin_lock(int *is_locked);

/* status.c. The program's errno and floating-point status flags, which each thread has its own of.
 *
 * While the runtime works, the caller's status is parked, so that system calls and timings cannot change it.
 * The program's code runs in visits, on any thread, and each visit reports what it has changed. A log
 * combines the reports in the order of the serial program, and hands the result to the caller. */

/* Wherever `what` is a parameter, it holds these flags of a site. */
#define PRAGMACC_ALL_STATUS (PRAGMACC_SETS_ERRNO | PRAGMACC_KEEPS_FLAGS)

enum { PRAGMACC_UNCHANGED = -1 };

typedef struct {
  int error; /* in a report, PRAGMACC_UNCHANGED if it was not set */
  unsigned flags;
} pragmacc_status;

/* One stretch of the program's code. */
typedef struct {
  int what, first_error;
  int outer_what;
  pragmacc_status outer;
} pragmacc_visit;

/* A launch's number in its queue, and then the iteration of each loop of a box. */
typedef struct {
  pragmacc_int at[1 + PRAGMACC_AXES];
} pragmacc_position;

typedef struct {
  int what, is_locked;
  pragmacc_status first, last; /* that each visit starts from, and all their reports together */
  pragmacc_position position;  /* of the last error */
} pragmacc_status_log;

/* The caller's, whether it is parked or not. */
pragmacc_status pragmacc_get_status(int what);
void pragmacc_deliver_status(pragmacc_status report);
/* Takes back what has been delivered since pragmacc_get_status gave this. */
void pragmacc_reset_status(pragmacc_status status, int what);
/* What errno starts as in a visit that may run out of order, so that any error of libm shows as a change. */
int pragmacc_neutral_errno(int error);

void pragmacc_start_visit(pragmacc_visit *visit, int what, pragmacc_status first);
pragmacc_status pragmacc_end_visit(const pragmacc_visit *visit);

void pragmacc_open_log(pragmacc_status_log *log, int what);
void pragmacc_log_status(pragmacc_status_log *log, pragmacc_status report, const pragmacc_position *position);
/* Before all of a launch's iterations, or after them. */
pragmacc_position pragmacc_position_beside(pragmacc_int launch, int is_after);
int pragmacc_log_has_changes(const pragmacc_status_log *log);

#endif
