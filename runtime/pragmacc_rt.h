/* What generated code needs of the runtime. It is C89 with GNU extensions and includes nothing, because it
 * comes before the user's own feature macros. */
#ifndef PRAGMACC_RT_H
#define PRAGMACC_RT_H

typedef long pragmacc_int;

/* Under -ffast-math clang fuses despite any pragma, unless the wrapper has told it not to. */
#if defined(__clang__) && defined(__FAST_MATH__) && defined(__AVX2__) && !defined(__PRAGMACC__)
#define PRAGMACC_UNFUSED __attribute__((__target__("no-fma")))
#else
#define PRAGMACC_UNFUSED
#endif

#ifndef PRAGMACC_INLINE /* under gcov these must stay out of the user's functions */
#define PRAGMACC_INLINE static __inline__ __attribute__((__always_inline__, __unused__)) PRAGMACC_UNFUSED
#endif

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

/* For b > 0. */
PRAGMACC_INLINE pragmacc_int pragmacc_floor(pragmacc_int a, pragmacc_int b) { return a / b - (a % b < 0); }
PRAGMACC_INLINE pragmacc_int pragmacc_trips(pragmacc_int slack, pragmacc_int pace) {
  return slack < 0 ? 0 : slack / pace + 1;
}
/* The original loop may never divide where a guard does. */
PRAGMACC_INLINE pragmacc_int pragmacc_quotient(pragmacc_int a, pragmacc_int b) { return b ? a / b : 0; }
PRAGMACC_INLINE pragmacc_int pragmacc_remainder(pragmacc_int a, pragmacc_int b) { return b ? a % b : 0; }

/* Data may be away, on a GPU or on other ranks. Code on the host first says what it needs of them. */

enum {
  PRAGMACC_HOST_READS,
  PRAGMACC_HOST_WRITES,
  PRAGMACC_HOST_CALLS,        /* code that may touch all but what is resident */
  PRAGMACC_GROUP_ENDS,        /* the same, and temporaries are of no more use */
  PRAGMACC_TEMPORARIES_START, /* of a scope inside a group */
  PRAGMACC_TEMPORARIES_END,
  PRAGMACC_HOST_RUNS /* an annotated loop that may touch anything */
};

typedef void pragmacc_fetcher(pragmacc_int address, pragmacc_int bytes, int need);
/* NULL while nothing is away. */
extern pragmacc_fetcher *pragmacc_away;

PRAGMACC_INLINE void pragmacc_claim(const void *address, pragmacc_int bytes, int need) {
  pragmacc_fetcher *fetch = __atomic_load_n(&pragmacc_away, __ATOMIC_ACQUIRE);
  if (__builtin_expect(fetch != 0, 0)) fetch((pragmacc_int)address, bytes, need);
}

PRAGMACC_INLINE void pragmacc_need(int need) { pragmacc_claim(0, 0, need); }

/* Loads what the original loop may never load: zeros if the memory cannot be read. */
void pragmacc_peek(void *value, pragmacc_int address, pragmacc_int size);

PRAGMACC_INLINE void pragmacc_load(void *value, pragmacc_int address, pragmacc_int size, int is_readable) {
  pragmacc_int peeked;
  pragmacc_claim((const void *)address, size, PRAGMACC_HOST_READS);
  if (!is_readable) pragmacc_peek(&peeked, address, size);
  __builtin_memcpy(value, is_readable ? (const void *)address : &peeked, (unsigned long)size);
}

/* The memory that a loop touches in one array. */

#define PRAGMACC_MAX_DIMENSIONS 12

enum {
  PRAGMACC_WRITTEN = 1,    /* different subscripts must be different elements */
  PRAGMACC_UNSURE = 2,     /* the loop may not touch all that is described, so it may not be readable */
  PRAGMACC_TRUST_ROWS = 4, /* its rows are known to be apart */
  PRAGMACC_PROBED = 8      /* all of it must be readable */
};

typedef struct {
  pragmacc_int stride, low, high;
  int level;      /* row pointers followed before it */
  int loop, pace; /* see pragmacc_follow_loop */
} pragmacc_dimension;

typedef struct {
  pragmacc_int base, size;
  pragmacc_int low, high; /* all its bytes lie from low to before high, once it is measured */
  int flags, rank, levels;
  int rows_ascend;
  pragmacc_int offsets[PRAGMACC_MAX_DIMENSIONS + 1]; /* bytes added at each level */
  pragmacc_dimension dimensions[PRAGMACC_MAX_DIMENSIONS];
} pragmacc_array;

PRAGMACC_INLINE void pragmacc_describe(pragmacc_array *array, pragmacc_int base, pragmacc_int offset,
                                       pragmacc_int size, int flags) {
  array->base = base;
  array->size = size;
  array->flags = flags;
  array->rank = array->levels = 0;
  array->offsets[0] = offset;
}

PRAGMACC_INLINE void pragmacc_follow_rows(pragmacc_array *array, pragmacc_int offset) {
  array->offsets[++array->levels] = offset;
}

PRAGMACC_INLINE void pragmacc_add_dimension(pragmacc_array *array, pragmacc_int stride) {
  pragmacc_dimension *dimension = &array->dimensions[array->rank++];
  dimension->stride = stride;
  dimension->level = array->levels;
  dimension->loop = dimension->pace = 0;
  dimension->low = 4 * PRAGMACC_SATURATED;
  dimension->high = -4 * PRAGMACC_SATURATED;
}

PRAGMACC_INLINE void pragmacc_touch(pragmacc_array *array, pragmacc_int low, pragmacc_int high) {
  pragmacc_dimension *dimension = &array->dimensions[array->rank - 1];
  if (low < dimension->low) dimension->low = low;
  if (high > dimension->high) dimension->high = high;
}

typedef struct {
  short written, other, may_coincide;
} pragmacc_pair;

/* These return 0 if the check fails. */
int pragmacc_measure(pragmacc_array *array);
int pragmacc_are_apart(pragmacc_array *arrays, int count, const pragmacc_pair *pairs, int pair_count);
/* Sets low and high to the least and greatest of the array's integers. */
int pragmacc_scan(pragmacc_array *array, int is_signed);
/* Whether no integer of a one-dimensional array is less than the one before it. */
int pragmacc_ascends(const pragmacc_array *array, int is_signed);

/* Running a loop. */

/* A share's own copy of scratch memory or of a reduced section. */
typedef struct pragmacc_window {
  pragmacc_int shift;      /* from an address in the original to the copy */
  pragmacc_int marks;      /* and to the byte that says it was written */
  pragmacc_int low, bytes; /* the original */
  int *has_strayed;        /* if the original is on another rank: set in place of an update outside it */
  /* The runtime's, for such updates on the host. A leaf works on a copy of `self`. */
  struct pragmacc_window *self;
  const struct pragmacc_private *item;
  struct pragmacc_stray_block *strays;
  int has_lost_update;
} pragmacc_window;

enum { PRAGMACC_AXES = 3, PRAGMACC_ALL_PARTS = -1, PRAGMACC_INTERLEAVED = 1, PRAGMACC_MOST_SHIFTS = 32 };

/* Ranges of iterations of the outer loops of one part. With all parts, only the loops that the launch counts
 * are cut. */
typedef struct {
  pragmacc_int first[PRAGMACC_AXES], count[PRAGMACC_AXES];
  const pragmacc_window *windows;
  const pragmacc_int *shifts; /* from the uses of temporaries to their buffers; NULL if they have none */
  int part;
} pragmacc_box;

typedef void pragmacc_leaf(const void *environment, const pragmacc_box *box, void *partial);

enum {
  PRAGMACC_COPY_IN = 1,
  PRAGMACC_MARKS = 2,
  PRAGMACC_DISCARD = 4,
  PRAGMACC_UNDOABLE = 8,   /* the guarded arrays hold all that the loop writes */
  PRAGMACC_REPEATABLE = 16 /* and the original loop can run without those stores being undone */
};

typedef void pragmacc_filler(void *copy, pragmacc_int bytes);

typedef struct pragmacc_private {
  const pragmacc_array *arrays;
  int count, flags;
  /* For a reduced section. */
  pragmacc_filler *fill;
  void (*merge)(void *original, const void *copy, pragmacc_int bytes);
  const pragmacc_array *guarded; /* all that the loop's guards have measured */
  int guarded_count;
} pragmacc_private;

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
  PRAGMACC_READS_UNSEEN = 1024 /* it calls a pure function that may read any thread-local variable */
};

/* A section of their own tells these variables from the program's. */
#define PRAGMACC_THREAD_LOCAL __thread __attribute__((__section__("pragmacc_thread_locals")))

/* The program's errno, and its status flags if it reads them, are put aside while the runtime works.
 * Restoring them adds what the loops have done to them, and may be repeated. */
int pragmacc_park_status(int keeps_flags);
void pragmacc_restore_status(const int *ticket);
#define PRAGMACC_PARK(name, keeps_flags)                                                                     \
  const int name __attribute__((__cleanup__(pragmacc_restore_status))) = pragmacc_park_status(keeps_flags)
#define PRAGMACC_RESUME()                                                                                    \
  __extension__({                                                                                            \
    const int pragmacc_everything = PRAGMACC_SETS_ERRNO | PRAGMACC_KEEPS_FLAGS;                              \
    pragmacc_restore_status(&pragmacc_everything);                                                           \
  })
/* Around invariant calls, which the original loop may never make. The status must be parked. */
void pragmacc_start_trial(void);
int pragmacc_trial_changed_status(void);

/* From a constructor of a file that has OpenMP directives of its own. */
void pragmacc_share_openmp_threads(void);
#define PRAGMACC_SHARE_OPENMP_THREADS(name)                                                                  \
  static __attribute__((__constructor__)) void name(void) { pragmacc_share_openmp_threads(); }

typedef struct {
  const char *name;         /* NULL for a loop that has no pragma */
  pragmacc_leaf *leaves[3]; /* baseline, AVX2, AVX-512; the later ones may be absent */
  void (*combine)(void *left, const void *right);
  pragmacc_int partial_size;
  int flags;
  int has_warned;
  void *profile_row;
  int variant; /* its id in the profile */
  struct pragmacc_variants *variants;
  struct pragmacc_twin *twins;
  const char *kind; /* for the trace and the tuner: group, recursion, task or kernel; NULL for a loop */
} pragmacc_site;

enum { PRAGMACC_ON_CPU = 1, PRAGMACC_ON_SERIAL, PRAGMACC_ON_CUDA, PRAGMACC_ON_MPI };

typedef struct {
  const void *environment;
  void *result;
  pragmacc_int trips[2];      /* the second is 1 if boxes do not cut that loop */
  double work;                /* roughly, operations */
  double points;              /* innermost iterations in each outer one */
  pragmacc_int stack_bytes;   /* that an iteration declares */
  pragmacc_int threads, tile; /* the user's, or 0 */
  const pragmacc_private *privates;
  int private_count;
  int target;                        /* a variant's PRAGMACC_ON_..., or 0 for the site's own */
  pragmacc_int block[PRAGMACC_AXES]; /* the user's, or 0 */
} pragmacc_launch;

/* Nonzero once it is known that nothing asks for small loops to be run by the runtime. */
extern int pragmacc_skips_small_loops;

/* Both return whether the loop has run. If not, the original loop must. */
int pragmacc_run(pragmacc_site *site, const pragmacc_launch *launch);
int pragmacc_fall_back(pragmacc_site *site);

/* The loops of a wavefront. Each iteration of the first starts `skew` iterations of the second later; for the
 * last two loops that is `lag`. */
typedef struct {
  pragmacc_int trips[PRAGMACC_AXES]; /* the most */
  int depth, skew, lag, interleaved_rows;
} pragmacc_wave;

int pragmacc_run_wave(pragmacc_site *site, const pragmacc_launch *launch, const pragmacc_wave *wave);

/* Memory for one call of a leaf, on a cache line; NULL if there is none, or for no bytes. */
void *pragmacc_borrow(pragmacc_int bytes);
void pragmacc_give_back(void *memory);
/* How many copies of a column's scratch suit the cache, up to `most`. */
pragmacc_int pragmacc_lanes_for(pragmacc_int bytes, pragmacc_int most);
PRAGMACC_INLINE pragmacc_int pragmacc_room(pragmacc_int bytes) { return (bytes / 16 + 1) * 16; }

void pragmacc_lock(void);
void pragmacc_unlock(void);

/* The window for an element of a reduced array outside its section, or NULL if the update is to be left out.
 */
const pragmacc_window *pragmacc_stray(const pragmacc_window *window, const void *element, pragmacc_int size);

PRAGMACC_INLINE int pragmacc_is_small(double work, double limit) {
  return work < limit && __atomic_load_n(&pragmacc_skips_small_loops, __ATOMIC_RELAXED) &&
         !__atomic_load_n(&pragmacc_away, __ATOMIC_ACQUIRE);
}

PRAGMACC_INLINE void *pragmacc_own(const void *address, pragmacc_int shift) {
  return (char *)address + shift;
}

PRAGMACC_INLINE void *pragmacc_mark(const void *address, const pragmacc_window *window, pragmacc_int size) {
  __builtin_memset(pragmacc_own(address, window->marks), 1, (unsigned long)size);
  return pragmacc_own(address, window->shift);
}

PRAGMACC_INLINE int pragmacc_is_inside(const void *address, const pragmacc_window *window) {
  return (unsigned long)((pragmacc_int)address - window->low) < (unsigned long)window->bytes;
}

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
  int earlier_errno,
      left_errno; /* what its frame has set since the last step, and what it sets; or negative */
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

/* Groups. Their loops wait in a queue, and run together once something needs what they touch. */

typedef struct pragmacc_queue {
  pragmacc_site *site;                                  /* for the profile */
  pragmacc_int threads, time_tile, tile[PRAGMACC_AXES]; /* the user's, or 0 */
  pragmacc_int steps;
  int is_waiting;
  struct pragmacc_backlog *backlog;
  struct pragmacc_tuning *tuning;    /* NULL without --tuned-params */
  pragmacc_int block[PRAGMACC_AXES]; /* the user's, or 0 */
  double lost_seconds;               /* by staying on the host */
  const char *first_name;            /* of the loop whose calls the profile counts elsewhere */
} pragmacc_queue;

/* Hands a launch's results to the program, or runs a postponed statement. */
typedef void pragmacc_finisher(void *environment, const void *partial);

/* Of a use or a result, beside PRAGMACC_WRITTEN. */
enum {
  PRAGMACC_FLOATING_DATA = 8,
  PRAGMACC_VARIABLE = 16,
  PRAGMACC_TEMPORARY = 32,
  PRAGMACC_FILLS = 64,      /* it writes all that is described */
  PRAGMACC_READS_OWN = 128, /* only what its iteration has written */
  PRAGMACC_NO_POINTERS = 256,
  PRAGMACC_FOLLOWS_WRITE = 512 /* what the part fills of this array, it reads only afterwards */
};

/* The last dimension is then counted from `pace` times the iteration of a loop of the box. */
PRAGMACC_INLINE void pragmacc_follow_loop(pragmacc_array *array, int loop, int pace) {
  array->dimensions[array->rank - 1].loop = loop;
  array->dimensions[array->rank - 1].pace = pace;
}

/* An entry is described between these two. If either returns 0, nothing waits, and the caller runs it. */
int pragmacc_start_entry(pragmacc_queue *queue, double work);
int pragmacc_end_entry(pragmacc_queue *queue, pragmacc_site *site, const pragmacc_launch *launch,
                       pragmacc_int environment_size, pragmacc_finisher *finish);
/* Ends an entry that is only a statement. */
void pragmacc_postpone(pragmacc_queue *queue, pragmacc_finisher *statement, void *environment,
                       pragmacc_int size);
void pragmacc_add_sweep(pragmacc_queue *queue, double work, pragmacc_int outer, pragmacc_int middle,
                        pragmacc_int inner);
/* `whole` is what the sweep touches, and `near` the same dimensions as they follow its loops. */
void pragmacc_add_use(pragmacc_queue *queue, pragmacc_array *whole, pragmacc_array *near, int flags,
                      int shift);
/* Memory that the finisher reads or writes. */
void pragmacc_add_result(pragmacc_queue *queue, const void *address, pragmacc_int size, int flags);
void pragmacc_add_result_array(pragmacc_queue *queue, pragmacc_array *array, int flags);

void pragmacc_drain(pragmacc_queue *queue);
void pragmacc_close_backlog(pragmacc_queue *queue);
void pragmacc_wait_for(pragmacc_queue *queue, const void *address, pragmacc_int size, int is_write);
/* Before a guard walks row tables, and before it scans an index array. */
void pragmacc_wait_for_tables(pragmacc_queue *queue);
void pragmacc_wait_for_indices(pragmacc_queue *queue);
/* Once a loop waits, the guards on its row tables are remembered, and these two answer from memory. */
void pragmacc_remember_arrays(pragmacc_queue *queue, const pragmacc_site *site, const pragmacc_array *arrays,
                              int count);
int pragmacc_measure_once(const pragmacc_queue *queue, pragmacc_array *array);
int pragmacc_were_apart(const pragmacc_queue *queue, const pragmacc_site *site, const pragmacc_array *arrays,
                        int count);

/* Runs what waits. Data may stay away. */
PRAGMACC_INLINE void pragmacc_pause(pragmacc_queue *queue) {
  if (queue && queue->is_waiting) pragmacc_drain(queue);
}

PRAGMACC_INLINE void pragmacc_flush(pragmacc_queue *queue) {
  pragmacc_pause(queue);
  pragmacc_need(PRAGMACC_HOST_CALLS);
  queue->lost_seconds = 0;
}

PRAGMACC_INLINE void pragmacc_recall(pragmacc_queue *queue) {
  pragmacc_pause(queue);
  pragmacc_need(PRAGMACC_HOST_RUNS);
}

/* Every access between the loops of a group goes through this. */
PRAGMACC_INLINE void *pragmacc_await(pragmacc_queue *queue, const void *object, pragmacc_int offset,
                                     pragmacc_int size, int is_write) {
  if (queue && queue->is_waiting) pragmacc_wait_for(queue, (const char *)object + offset, size, is_write);
  pragmacc_claim((const char *)object + offset, size, is_write ? PRAGMACC_HOST_WRITES : PRAGMACC_HOST_READS);
  return (void *)object;
}

PRAGMACC_INLINE void pragmacc_end_step(pragmacc_queue *queue) {
  if (++queue->steps >= queue->time_tile && queue->time_tile > 0) pragmacc_pause(queue);
}

PRAGMACC_INLINE void pragmacc_close(pragmacc_queue *queue) {
  if (queue->backlog) pragmacc_close_backlog(queue);
  pragmacc_need(PRAGMACC_GROUP_ENDS);
}

/* Around a scope with temporaries that lies inside a group. Its loops wait only with each other. */
PRAGMACC_INLINE void pragmacc_start_temporaries(pragmacc_queue *queue) {
  pragmacc_pause(queue);
  pragmacc_need(PRAGMACC_TEMPORARIES_START);
}

PRAGMACC_INLINE void pragmacc_end_temporaries(pragmacc_queue *queue) {
  if (queue->backlog) pragmacc_close_backlog(queue);
  queue->backlog = 0;
  pragmacc_need(PRAGMACC_TEMPORARIES_END);
}

/* Errands: launches that may run on a GPU or on other ranks. */

typedef struct {
  pragmacc_site *site;
  int target; /* where it runs unless it is told otherwise */
  const struct pragmacc_kernels *kernels;
  const struct pragmacc_network *network;
  void (*relocate)(void *environment); /* turns its pointers into those of another rank */
  pragmacc_int environment_size;
  int orders_addresses; /* so the distances between those pointers must stay as they are */
} pragmacc_remote;

/* From an early constructor. */
void pragmacc_offer(const pragmacc_remote *remote);

/* An errand is described between these two. The first returns NULL if there is no need to. The second returns
 * whether the loop has run; if not, all that it touches is on the host. */
struct pragmacc_errand *pragmacc_start_errand(const pragmacc_remote *remote, pragmacc_site *site,
                                              const pragmacc_launch *launch, pragmacc_queue *queue);
int pragmacc_run_errand(struct pragmacc_errand *errand, const pragmacc_wave *wave);
/* `cut` is the loop that ranks share. */
void pragmacc_add_part(struct pragmacc_errand *errand, int cut, pragmacc_int outer, pragmacc_int middle,
                       pragmacc_int inner);
/* As pragmacc_add_use. `near` is NULL for the target of a result. A view is what one shift leads to. */
void pragmacc_add_errand_use(struct pragmacc_errand *errand, const pragmacc_array *whole,
                             const pragmacc_array *near, int flags, int view);
/* The loops of the next kernel. */
void pragmacc_add_grid(struct pragmacc_errand *errand, pragmacc_int outer, pragmacc_int middle,
                       pragmacc_int inner);

/* Where another rank keeps rank 0's byte. */
PRAGMACC_INLINE void *pragmacc_turned(const void *address) {
  return address ? (void *)((pragmacc_int)address ^ 1L << 46) : 0;
}

/* The wrapper links them if it can, and a rewritten file if it is told to. */
#if defined(__PRAGMACC__)
#define PRAGMACC_LINKED __attribute__((__weak__))
#else
#define PRAGMACC_LINKED
#endif
#if defined(__PRAGMACC__) || defined(PRAGMACC_CUDA)
#define PRAGMACC_IF_CUDA(kernels) (&(kernels))
#else
#define PRAGMACC_IF_CUDA(kernels) 0
#endif
#if defined(__PRAGMACC__) || defined(PRAGMACC_MPI)
#define PRAGMACC_IF_MPI(network) (&(network))
#else
#define PRAGMACC_IF_MPI(network) 0
#endif

/* Resident scopes. */

typedef struct {
  int is_open;
  void *frame; /* PRAGMACC_FRAME_WORDS of the stack, which a longjmp out of the scope passes */
} pragmacc_scope;

enum { PRAGMACC_FRAME_WORDS = 4 };

void pragmacc_reside(pragmacc_scope *scope, const void *address, pragmacc_int bytes, int is_temporary);
/* The deferred array of this size array stays resident whatever size it takes. */
void pragmacc_reside_as_resized(pragmacc_scope *scope, const void *sizes);
/* Until the scope is left, nothing is resident. */
pragmacc_scope pragmacc_suspend_residence(void);
void pragmacc_leave_scope(pragmacc_scope *scope);
/* For good: some annotated code runs that cannot say what it needs. */
void pragmacc_end_residence(void);
/* Drops what is elsewhere of these bytes: the host has written them, or their life has ended. */
void pragmacc_discard(const void *address, pragmacc_int bytes);

/* Plain code that may run in a scope says which bytes it is about to use. With PRAGMACC_USE_PINS they stay on
 * the host through the loops that it calls, until pragmacc_unpin gets an earlier pragmacc_next_pin(). */

enum { PRAGMACC_USE_READS, PRAGMACC_USE_WRITES, PRAGMACC_USE_PINS };

extern int pragmacc_has_resident;

PRAGMACC_INLINE int pragmacc_is_residing(void) {
  return __builtin_expect(__atomic_load_n(&pragmacc_has_resident, __ATOMIC_RELAXED), 0) != 0;
}

PRAGMACC_INLINE int pragmacc_is_away(void) {
  return pragmacc_is_residing() && __atomic_load_n(&pragmacc_away, __ATOMIC_ACQUIRE);
}

/* A step and a count follow for each of `rank` loops. A negative count has no known end. */
void pragmacc_host_uses(int use, pragmacc_int address, pragmacc_int size, int rank, ...);
void pragmacc_host_uses_all(int use);
pragmacc_int pragmacc_string_bytes(pragmacc_int address);
pragmacc_int pragmacc_block_bytes(pragmacc_int address);
pragmacc_int pragmacc_host_integer(pragmacc_int address, pragmacc_int size, int is_signed, int is_readable);
pragmacc_int pragmacc_count_pins(void);
void pragmacc_release_pins(pragmacc_int first);

PRAGMACC_INLINE pragmacc_int pragmacc_one_more(pragmacc_int count) { return count < 0 ? count : count + 1; }
PRAGMACC_INLINE pragmacc_int pragmacc_next_pin(void) {
  return pragmacc_is_residing() ? pragmacc_count_pins() : 0;
}
PRAGMACC_INLINE void pragmacc_unpin(pragmacc_int first) {
  if (pragmacc_is_residing()) pragmacc_release_pins(first);
}

#define PRAGMACC_WHOLE(array) &(array), (pragmacc_int)sizeof(array)
#define PRAGMACC_SCOPE(name) pragmacc_scope name __attribute__((__cleanup__(pragmacc_leave_scope)))
/* The array has a variable length so that it lies below every frame that an earlier setjmp has saved. */
#define PRAGMACC_RESIDENT_SCOPE(name)                                                                        \
  __extension__ void *name##_frame[PRAGMACC_FRAME_WORDS + pragmacc_is_residing()];                           \
  __extension__ PRAGMACC_SCOPE(name) = {0, name##_frame}
#define PRAGMACC_AT_HOME(name) PRAGMACC_SCOPE(name) = pragmacc_suspend_residence()
#define PRAGMACC_NO_RESIDENCE(name)                                                                          \
  static __attribute__((__constructor__)) void name(void) { pragmacc_end_residence(); }

/* Variants. */

/* A key that is not set is 0. */
typedef struct {
  int id, target, vector_size, unroll;
  pragmacc_int threads, time_tile, tile[PRAGMACC_AXES], block[PRAGMACC_AXES];
} pragmacc_variant;

/* The leaves for one vector size and unrolling. */
typedef struct {
  int vector_size, unroll;
  pragmacc_leaf *leaves[3];
} pragmacc_form;

enum { PRAGMACC_SIZE_CLASSES = 10 };

/* Those of one site. What follows the counts starts zeroed. */
typedef struct pragmacc_variants {
  const char *name;
  const pragmacc_variant *all; /* by rising id */
  int count;
  const pragmacc_form *forms;
  int form_count, chosen;
  struct pragmacc_contest *contests[PRAGMACC_SIZE_CLASSES];
} pragmacc_variants;

/* The variant for one call. */
typedef struct {
  pragmacc_site *site;             /* stands in for the site, also in the profile */
  const pragmacc_variant *variant; /* NULL if the site has none */
  int index;
  struct pragmacc_contest *contest; /* set while the call is timed */
  double start, work;
} pragmacc_pick;

/* From a constructor, so that a bad crt.ini stops the program before it does anything. */
void pragmacc_offer_variants(pragmacc_variants *variants, pragmacc_site *site);
/* `work` lets calls of different sizes be compared; 0 if it is unknown. `settings` gets the variant's keys,
 * and those that were handed down. */
pragmacc_pick pragmacc_pick_variant(pragmacc_site *site, double work, pragmacc_variant *settings);
/* Picks, and changes the launch to suit. */
pragmacc_pick pragmacc_vary(pragmacc_site *site, pragmacc_launch *launch, pragmacc_queue *queue);
/* After the call. Returns `has_run`. */
int pragmacc_end_pick(pragmacc_pick *pick, int has_run);
/* Loops that this thread starts take these settings from now on. Returns the earlier ones, or NULL. */
const pragmacc_variant *pragmacc_hand_down(const pragmacc_variant *variant);

/* A name that has variants in a group. The list ends with NULL. */
typedef struct {
  pragmacc_variants *variants;
  const pragmacc_variant *variant;
} pragmacc_member;

typedef struct pragmacc_tuning {
  pragmacc_site *site;
  pragmacc_member *members;
  pragmacc_variant clauses, all, shared; /* the pragmas' keys, every member's, and those for every loop */
  pragmacc_pick trial;
  const pragmacc_site *first; /* the loop that started this stretch of steps */
  pragmacc_int steps_left;
} pragmacc_tuning;

void pragmacc_start_tuning(pragmacc_queue *queue, pragmacc_tuning *tuning, pragmacc_member *members);

/* Task graphs. A batch is a run of neighbouring tasks: each is described, and then all run. */

enum { PRAGMACC_MOST_JOBS = 64, PRAGMACC_FEW_SPANS = 32 };
/* How a task uses memory. What is needed is read in order to describe it. */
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

/* Foreign kernels. kernels/glue.h describes the glue's parameters. */

typedef const char *pragmacc_glue(int variant, void *const *data, const pragmacc_int *axes, const char *types,
                                  void (*share)(void (*)(void *, int, int), void *, long));

typedef struct {
  pragmacc_site site;
  const char *title;
  pragmacc_glue *glue; /* NULL if it was not linked in */
  const int *in_glue;  /* each variant's number there, or -1 for the C body */
  int body;            /* a variant that is the C body, if there is one */
} pragmacc_foreign_kernel;

/* Returns 0 if the C body is to run. The caller ends the turn. */
int pragmacc_call_kernel(pragmacc_foreign_kernel *kernel, pragmacc_turn *turn, pragmacc_int threads,
                         void *const *data, const pragmacc_int *axes, const char *types);

#define PRAGMACC_IS(value, type) __builtin_types_compatible_p(__typeof__(value), type)
#define PRAGMACC_TYPE_CODE(x)                                                                                \
  __extension__(PRAGMACC_IS(x, _Bool)             ? '?'                                                      \
                : PRAGMACC_IS(x, float)           ? 'f'                                                      \
                : PRAGMACC_IS(x, double)          ? 'd'                                                      \
                : PRAGMACC_IS(x, long double)     ? 'g'                                                      \
                : PRAGMACC_IS(x, float _Complex)  ? 'F'                                                      \
                : PRAGMACC_IS(x, double _Complex) ? 'D'                                                      \
                : __builtin_classify_type(x) == __builtin_classify_type("")                                  \
                    ? 'P'                                                                                    \
                    : (PRAGMACC_IS_UNSIGNED(x) ? "BH I   L" : "bh i   l")[(sizeof(x) - 1) % 8])
#define PRAGMACC_IS_UNSIGNED(x)                                                                              \
  (PRAGMACC_IS(x, char)                                                                                      \
       ? (char)-1 > 0                                                                                        \
       : PRAGMACC_IS(x, unsigned char) || PRAGMACC_IS(x, unsigned short) || PRAGMACC_IS(x, unsigned) ||      \
             PRAGMACC_IS(x, unsigned long) || PRAGMACC_IS(x, unsigned long long))

/* The planes of `extend` regions. Nothing can run in place of one, so a lack of memory ends the program. */

void *pragmacc_plane(pragmacc_int count, pragmacc_int size) __attribute__((__malloc__));
void pragmacc_free_plane(void *plane);
PRAGMACC_INLINE void pragmacc_release_plane(void *variable) {
  void *plane;
  __builtin_memcpy(&plane, variable, sizeof plane);
  pragmacc_free_plane(plane);
}
#define PRAGMACC_OWNS_PLANE __attribute__((__cleanup__(pragmacc_release_plane)))

/* --verify */

enum { PRAGMACC_BYTES, PRAGMACC_SIGNED, PRAGMACC_UNSIGNED, PRAGMACC_FLOATING, PRAGMACC_COMPLEX };
enum { PRAGMACC_AGAINST_TREE = 1 };
/* As a launch's threads: one, and no entry in the profile. */
enum { PRAGMACC_REFERENCE_RUN = -0x7fffffff };

struct pragmacc_check *pragmacc_start_check(int ignores_zero_signs, const char *place);
void pragmacc_watch(struct pragmacc_check *check, const pragmacc_array *array, const char *name, int kind,
                    pragmacc_int element_size, int is_against_tree);
/* Notes what a run has written, and puts back what was there before. */
void pragmacc_undo(struct pragmacc_check *check, pragmacc_int is_fast_run);
/* After the original loop; a difference ends the program. */
void pragmacc_finish_check(struct pragmacc_check *check);
/* Returns the index, or ends the program if it is out of range. */
pragmacc_int pragmacc_subscript(pragmacc_int index, pragmacc_int extent, const char *place);
/* Both return 0. */
int pragmacc_drop_check(struct pragmacc_check *check);
int pragmacc_skip_check(pragmacc_site *site, const char *failed_guard);

#define PRAGMACC_AS_ANALYSED 1

/* A loop's variables are captured whether or not they have been set. */
#if defined(__clang__)
#define PRAGMACC_QUIET _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wuninitialized\"")
#else
#define PRAGMACC_QUIET                                                                                       \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wuninitialized\"")                       \
      _Pragma("GCC diagnostic ignored \"-Wmaybe-uninitialized\"")
#endif
#define PRAGMACC_LOUD _Pragma("GCC diagnostic pop")

/* Vector code. A kernel is inlined into one leaf for each instruction set. Its bits must not depend on which
 * copy of a loop an iteration falls into, so the compiler may neither fuse nor reorder its operations. */

#if !defined(__x86_64__) || defined(__FMA__) || defined(__FMA4__) || defined(__AVX512F__)
#define PRAGMACC_HAS_FMA 1
#else
#define PRAGMACC_HAS_FMA 0
#endif
#if defined(__FAST_MATH__) || (defined(__GCC_IEC_559) && __GCC_IEC_559 == 0)
#define PRAGMACC_REORDERS 1
#else
#define PRAGMACC_REORDERS 0
#endif
/* Whether the original loop surely gives the kernel's bits. */
#define PRAGMACC_ROUNDS_AS_WRITTEN (!PRAGMACC_HAS_FMA && !PRAGMACC_REORDERS)

#if defined(__clang__)
#define PRAGMACC_IVDEP
#define PRAGMACC_LANES _Pragma("clang loop unroll(disable)")
#define PRAGMACC_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define PRAGMACC_IVDEP _Pragma("GCC ivdep")
#define PRAGMACC_LANES
#define PRAGMACC_INDEPENDENT PRAGMACC_IVDEP
#endif

#if PRAGMACC_REORDERS
#define PRAGMACC_IN_ORDER                                                                                    \
  "fp-contract=off", "no-unsafe-math-optimizations", "no-associative-math", "no-reciprocal-math",            \
      "signed-zeros"
#else
#define PRAGMACC_IN_ORDER "fp-contract=off"
#endif

/* The loop distribution of gcc 12 can reorder dependent stores. */
#if defined(__clang__) || !defined(__OPTIMIZE__)
#define PRAGMACC_OPTIONS(...) PRAGMACC_UNFUSED
#else
#define PRAGMACC_OPTIONS(...)                                                                                \
  __attribute__((__optimize__("no-split-paths", "no-tree-loop-distribution", PRAGMACC_IN_ORDER, __VA_ARGS__)))
#endif
/* For a function that is no kernel, but has several versions. */
#if defined(__clang__) || !defined(__OPTIMIZE__) || PRAGMACC_ROUNDS_AS_WRITTEN
#define PRAGMACC_SAME_BITS(...) PRAGMACC_UNFUSED
#else
#define PRAGMACC_SAME_BITS(...) __attribute__((__optimize__(PRAGMACC_IN_ORDER, __VA_ARGS__)))
#endif

/* Options that only some flags call for. The vector versions of libm round differently from the scalar ones.
 * gcc fuses alternating sums even with contraction off. A callee's bits may change when it is inlined. */
#define PRAGMACC_NO_OPTION "fp-contract=off"
#ifdef __FAST_MATH__
#define PRAGMACC_SCALAR_LIBM "no-tree-vectorize"
#else
#define PRAGMACC_SCALAR_LIBM "tree-vectorize"
#endif
#if defined(__x86_64__) && PRAGMACC_HAS_FMA
#define PRAGMACC_ALTERNATES "no-tree-vectorize"
#else
#define PRAGMACC_ALTERNATES PRAGMACC_NO_OPTION
#endif
#if PRAGMACC_ROUNDS_AS_WRITTEN
#define PRAGMACC_WHOLE_CALLEES PRAGMACC_NO_OPTION
#else
#define PRAGMACC_WHOLE_CALLEES "no-inline"
#endif

/* clang takes these at the start of a block. PRAGMACC_COMPARABLE does the same for the rest of a file. */
#if defined(__clang__) && PRAGMACC_REORDERS
#define PRAGMACC_AS_WRITTEN _Pragma("float_control(precise, on)") _Pragma("clang fp contract(off)")
#elif defined(__clang__) && __clang_major__ >= 11
#define PRAGMACC_AS_WRITTEN _Pragma("clang fp contract(off) reassociate(off)")
#elif defined(__clang__)
#define PRAGMACC_AS_WRITTEN _Pragma("clang fp contract(off)")
#else
#define PRAGMACC_AS_WRITTEN
#endif
#if defined(__clang__) && __clang_major__ >= 12 && !PRAGMACC_REORDERS
#define PRAGMACC_EXACT_FLAGS _Pragma("clang fp exceptions(strict)")
#else
#define PRAGMACC_EXACT_FLAGS
#endif
#if defined(__clang__) || !defined(__OPTIMIZE__) || PRAGMACC_ROUNDS_AS_WRITTEN
#define PRAGMACC_COMPARABLE PRAGMACC_AS_WRITTEN
#elif PRAGMACC_REORDERS
#define PRAGMACC_COMPARABLE                                                                                  \
  _Pragma("GCC optimize(\"fp-contract=off,no-unsafe-math-optimizations,no-associative-math\")")              \
      _Pragma("GCC optimize(\"no-reciprocal-math,signed-zeros,no-tree-vectorize\")")
#else
#define PRAGMACC_COMPARABLE _Pragma("GCC optimize(\"fp-contract=off,no-tree-vectorize\")")
#endif

#define PRAGMACC_LEAF(name, kernel, attributes)                                                              \
  static attributes void name(const void *environment, const pragmacc_box *box, void *partial) {             \
    kernel(environment, box, partial);                                                                       \
  }
#define PRAGMACC_BASELINE(kernel, options) PRAGMACC_LEAF(kernel##_baseline, kernel, options)

#if defined(__x86_64__) && defined(__OPTIMIZE__) && !defined(__AVX2__)
#define PRAGMACC_AVX2(kernel, options)                                                                       \
  PRAGMACC_LEAF(kernel##_avx2, kernel, options __attribute__((__target__("avx2"))))
#define PRAGMACC_AVX512(kernel, options)                                                                     \
  PRAGMACC_LEAF(kernel##_avx512, kernel,                                                                     \
                options __attribute__((__target__("avx512f,avx512vl,avx512dq,avx512bw"))))
#define PRAGMACC_IF_WIDER(leaf) leaf
#else
#define PRAGMACC_AVX2(kernel, options)
#define PRAGMACC_AVX512(kernel, options)
#define PRAGMACC_IF_WIDER(leaf) 0
#endif

/* The leaves of variants. clang takes a vector size for each loop, and gcc a width for the function. */
#define PRAGMACC_SAY(text) _Pragma(#text)
#define PRAGMACC_ANY_WIDTH ""
#if defined(__clang__)
#define PRAGMACC_UNROLL(times) PRAGMACC_SAY(clang loop unroll_count(times))
#define PRAGMACC_INTERLEAVE(times) PRAGMACC_SAY(clang loop interleave_count(times))
#define PRAGMACC_VECTOR_SIZE(lanes) PRAGMACC_SAY(clang loop vectorize_width(lanes))
#define PRAGMACC_WIDTH(bits) ""
#else
#define PRAGMACC_UNROLL(times) PRAGMACC_SAY(GCC unroll times)
#define PRAGMACC_INTERLEAVE(times) PRAGMACC_UNROLL(times)
#define PRAGMACC_VECTOR_SIZE(lanes)
#define PRAGMACC_WIDTH(bits) ",prefer-vector-width=" #bits
#endif

#if defined(__x86_64__) && defined(__OPTIMIZE__) && !defined(__AVX2__)
#define PRAGMACC_FORMED_BASE(name, kernel, options, width) PRAGMACC_LEAF(name, kernel, options)
#define PRAGMACC_FORMED_AVX2(name, kernel, options, width)                                                   \
  PRAGMACC_LEAF(name, kernel, options __attribute__((__target__("avx2" width))))
#define PRAGMACC_FORMED_AVX512(name, kernel, options, width)                                                 \
  PRAGMACC_LEAF(name, kernel, options __attribute__((__target__("avx512f,avx512vl,avx512dq,avx512bw" width))))
#else
#if defined(__AVX2__)
#define PRAGMACC_FORMED_BASE(name, kernel, options, width)                                                   \
  PRAGMACC_LEAF(name, kernel, options __attribute__((__target__("avx2" width))))
#else
#define PRAGMACC_FORMED_BASE(name, kernel, options, width) PRAGMACC_LEAF(name, kernel, options)
#endif
#define PRAGMACC_FORMED_AVX2(name, kernel, options, width)
#define PRAGMACC_FORMED_AVX512(name, kernel, options, width)
#endif

/* fmin and fmax, in a form that vectorises. */
#define PRAGMACC_EXTREMUM(name, type, op)                                                                    \
  PRAGMACC_INLINE type pragmacc_##name(type a, type b) { return ((a op b) | (b != b)) ? a : b; }
PRAGMACC_EXTREMUM(fmin, double, <)
PRAGMACC_EXTREMUM(fmax, double, >)
PRAGMACC_EXTREMUM(fminf, float, <)
PRAGMACC_EXTREMUM(fmaxf, float, >)

/* The zero that changes no sum: -0, but +0 when rounding downward. */
PRAGMACC_INLINE double pragmacc_neutral_zero(void) {
  volatile double one = 1, zero = one - one;
  return -zero;
}

/* Identities of minima and maxima. Under -ffinite-math-only they must be finite. */
#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#define PRAGMACC_HUGE(size) ((size) == 4 ? __FLT_MAX__ : (size) == 8 ? __DBL_MAX__ : __LDBL_MAX__)
#define PRAGMACC_NOTHING(otherwise) (otherwise)
#else
#define PRAGMACC_HUGE(size) __builtin_inf()
#define PRAGMACC_NOTHING(otherwise) __builtin_nan("")
#endif

#endif
