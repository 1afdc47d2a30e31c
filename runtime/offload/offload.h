/* Loops that run on a GPU or on other ranks, and how long their data stay there.
 *
 * Data are known by their host addresses everywhere. Each *backend* keeps track of which bytes are current
 * where, so bytes move only when one side needs them and lacks them. */
#ifndef PRAGMACC_OFFLOAD_H
#define PRAGMACC_OFFLOAD_H

#include "../deferred/deferred.h"
#include "../tiling/tiling.h"

/* Offloads: launches that may run on a GPU or on other ranks. */

typedef struct pragmacc_remote {
  pragmacc_site *site;
  int target; /* where it runs unless it is told otherwise */
  const struct pragmacc_kernels *kernels;
  /* The backends are given by functions, so that a compiler drops one that is not used. */
  const struct pragmacc_backend *(*cuda)(void);
  const struct pragmacc_network *network;
  const struct pragmacc_backend *(*mpi)(void);
  pragmacc_int environment_size;
} pragmacc_remote;

/* From an early constructor. */
void pragmacc_offer(const pragmacc_remote *remote);

/* The phase that sends a launch to a GPU or to other ranks. If that does not pay, it brings all that the loop
 * touches to the host, and goes on. */
int pragmacc_try_offload(pragmacc_launch *launch);

/* The wrapper links them if it can, and a rewritten file if it is told to. */
#if defined(__PRAGMACC__)
#define PRAGMACC_LINKED __attribute__((__weak__))
#else
#define PRAGMACC_LINKED
#endif
#if defined(__PRAGMACC__) || defined(PRAGMACC_CUDA)
#define PRAGMACC_IF_CUDA(kernels) &(kernels), pragmacc_cuda_backend
#else
#define PRAGMACC_IF_CUDA(kernels) 0, 0
#endif
#if defined(__PRAGMACC__) || defined(PRAGMACC_MPI)
#define PRAGMACC_IF_MPI(network) &(network), pragmacc_mpi_backend
#else
#define PRAGMACC_IF_MPI(network) 0, 0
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
/* A residence that no scope ends. Bytes that are entered several times stay until as many exits. */
void pragmacc_enter(const void *address, pragmacc_int bytes);
void pragmacc_exit(const void *address, pragmacc_int bytes);
void pragmacc_enter_as_resized(const void *sizes);
void pragmacc_exit_as_resized(const void *sizes);
/* For good: some annotated code runs that cannot say what it needs. */
void pragmacc_end_residence(void);
/* Drops what is elsewhere of these bytes: the host has written them, or their life has ended. */
void pragmacc_discard(const void *address, pragmacc_int bytes);

/* Plain code that may run in a scope says which bytes it is about to use. With PRAGMACC_USE_PINS they stay on
 * the host through the loops that it calls, until pragmacc_unpin gets an earlier pragmacc_next_pin(). */

enum { PRAGMACC_USE_READS, PRAGMACC_USE_WRITES, PRAGMACC_USE_PINS };

PRAGMACC_INLINE int pragmacc_is_residing(void) {
  return __builtin_expect(__atomic_load_n(&pragmacc_has_resident, __ATOMIC_RELAXED), 0) != 0;
}

PRAGMACC_INLINE int pragmacc_has_device_data(void) {
  return pragmacc_is_residing() && __atomic_load_n(&pragmacc_host_fetcher, __ATOMIC_ACQUIRE);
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
#define PRAGMACC_ON_HOST(name) PRAGMACC_SCOPE(name) = pragmacc_suspend_residence()
#define PRAGMACC_NO_RESIDENCE(name)                                                                          \
  static __attribute__((__constructor__)) void name(void) { pragmacc_end_residence(); }

/* ---- Generated code needs nothing below this line. ---- */

/* sets.c: sets of bytes of the host's address space. */

/* Ranges that ascend and do not touch. A zeroed one is empty. */
typedef PRAGMACC_LIST(pragmacc_range) pragmacc_set;

PRAGMACC_INLINE pragmacc_range pragmacc_around(pragmacc_range a, pragmacc_range b) {
  if (a.low >= a.high || b.low >= b.high) return a.low < a.high ? a : b;
  return pragmacc_between(pragmacc_min(a.low, b.low), pragmacc_max(a.high, b.high));
}

PRAGMACC_INLINE int pragmacc_holds(pragmacc_range outer, pragmacc_range inner) {
  return inner.low >= inner.high || (outer.low <= inner.low && inner.high <= outer.high);
}

#define PRAGMACC_EVERYTHING pragmacc_between(0, PRAGMACC_SATURATED)

/* Ends the program. The original loop is no fallback while the only current copy of some data may be on a
 * device. */
void pragmacc_give_up(const char *what, const char *why) __attribute__((__noreturn__));
void *pragmacc_must_have(void *memory);
/* calloc, which ends the program if it fails. */
void *pragmacc_must_allocate(pragmacc_int count, pragmacc_int size);
/* Evaluates to the new item. */
#define PRAGMACC_APPEND(list)                                                                                \
  (pragmacc_must_have(PRAGMACC_RESERVE(list, 1) ? &(list) : 0), &(list).items[(list).count++])

void pragmacc_free_set(pragmacc_set *set);
/* Its ranges that meet this one. They stay the set's own. */
pragmacc_set pragmacc_window_on(const pragmacc_set *set, pragmacc_range range);
pragmacc_range pragmacc_set_hull(const pragmacc_set *set);
pragmacc_int pragmacc_bytes_within(const pragmacc_set *set, pragmacc_range range);
PRAGMACC_INLINE pragmacc_int pragmacc_set_bytes(const pragmacc_set *set) {
  return pragmacc_bytes_within(set, PRAGMACC_EVERYTHING);
}
/* The hull of its ranges that meet this one. */
pragmacc_range pragmacc_hull_of_overlapping(const pragmacc_set *set, pragmacc_range range);
int pragmacc_set_meets(const pragmacc_set *set, pragmacc_range range);
int pragmacc_set_holds(const pragmacc_set *set, pragmacc_range range);
int pragmacc_sets_meet(const pragmacc_set *a, const pragmacc_set *b);
int pragmacc_is_subset(const pragmacc_set *part, const pragmacc_set *whole);
int pragmacc_sets_are_equal(const pragmacc_set *a, const pragmacc_set *b);
void pragmacc_add_range(pragmacc_set *set, pragmacc_range range);
void pragmacc_remove_range(pragmacc_set *set, pragmacc_range range);
void pragmacc_add_set(pragmacc_set *set, const pragmacc_set *other);
void pragmacc_remove_set(pragmacc_set *set, const pragmacc_set *other);
/* These return a new set. */
pragmacc_set pragmacc_difference(const pragmacc_set *set, const pragmacc_set *without);
pragmacc_set pragmacc_copy_of_set(const pragmacc_set *set);
pragmacc_set pragmacc_intersection(const pragmacc_set *a, const pragmacc_set *b);
pragmacc_set pragmacc_part_within(const pragmacc_set *set, pragmacc_range range);

/* A set that borrows the range. */
PRAGMACC_INLINE pragmacc_set pragmacc_set_of(pragmacc_range *range) {
  return (pragmacc_set){range, range->low < range->high, 0};
}

/* Ranges may be gathered in any order; they are a set again once they are sorted. */
void pragmacc_gather(pragmacc_set *set, pragmacc_range range);
void pragmacc_sort_set(pragmacc_set *set);

/* covers.c */
/* Narrows the footprint to some iterations on one axis. Returns 0 if they touch nothing. */
int pragmacc_slice(pragmacc_footprint *footprint, int axis, pragmacc_range span);
/* Adds its bytes, and gaps of up to `gap` bytes between them. */
void pragmacc_add_footprint(pragmacc_set *set, const pragmacc_footprint *footprint, pragmacc_int gap);
/* How many ranges that gives. */
pragmacc_int pragmacc_count_runs(const pragmacc_footprint *footprint, pragmacc_int gap);

enum { PRAGMACC_EVERY_PART = -1 };

/* A flag of a region, beside those of a footprint: only the last iteration works on it, as it does on the
 * original of scratch memory. */
enum { PRAGMACC_LAST_ONLY = 2048 };

/* Memory that a launch touches. A kernel finds all regions of one *view* by adding the same shift to their
 * host addresses. */
typedef struct {
  pragmacc_footprint footprint;
  pragmacc_set rows; /* instead of the footprint, if row pointers lead to rows that are not evenly spaced */
  pragmacc_range hull;
  int flags, view, part;
  int leads_to, inspected; /* as in its row of the loop's record */
  /* For the cost model: the share of its hull that it touches, and the regions that travel with it. */
  double density;
  int sharers;
} pragmacc_offload_region;

typedef struct {
  pragmacc_int trips[PRAGMACC_AXES];
  int cut; /* the first loop that ranks had better share */
} pragmacc_part_size;

/* Some iterations of one part, or some of the outer loop of every part. */
typedef struct {
  pragmacc_range spans[PRAGMACC_AXES];
  int part;
  int is_last; /* it holds the last iteration of the outer loop */
} pragmacc_subdomain;

/* A launch with all that it touches. It is kept for later launches with the same values. */
typedef struct pragmacc_offload {
  pragmacc_launch launch; /* the latest */
  pragmacc_site *site;
  const pragmacc_remote *remote;
  pragmacc_floating_mode mode;
  int target, is_unknown, views;
  PRAGMACC_LIST(pragmacc_part_size) parts, grids;
  PRAGMACC_LIST(pragmacc_offload_region) regions;

  pragmacc_int *values;      /* a copy of the launch's */
  pragmacc_int inspection;   /* the version of the launch's, or 0 */
  pragmacc_int table_stamp;  /* from watching its row tables; -1 if it has none */
  pragmacc_int serial, runs; /* the first is no other's */
  int is_measured;           /* by the cost model, which then knows the bytes that it touches */
  double bytes;
  int vain_moves;           /* how often in a row it has had to move its data again */
  pragmacc_int table_bytes; /* of row tables that this launch has had to read again */
  const struct pragmacc_backend *planner;
  void *plan; /* the planner's, or NULL */

  /* What a GPU is to run, and what it gives back. */
  pragmacc_subdomain share;
  char *block_results; /* if not NULL, a partial result for each block goes here, and none to the launch */
  int error;           /* the last value that libm would have given errno, or 0 */
} pragmacc_offload;

/* What must be current where a subdomain runs, and what is current only there afterwards. */
typedef struct {
  pragmacc_set needed, owned;
} pragmacc_needs;

/* What the cost model knows of a target. */
typedef struct {
  double seconds;               /* that the launch takes once its data are there */
  double latency, byte_seconds; /* of a transfer */
} pragmacc_cost_estimate;

/* A target. Only `estimate` and `open` are called before it is open. */
typedef struct pragmacc_backend {
  double opening_seconds;
  pragmacc_cost_estimate (*estimate)(const pragmacc_offload *offload);
  /* Returns why it cannot run, or NULL. */
  const char *(*open)(const pragmacc_remote *remote);
  /* Whether the launch has run here before, with its data placed as they are now. */
  int (*is_planned)(const pragmacc_offload *offload);
  void (*free_plan)(pragmacc_offload *offload);
  /* Returns the threads that worked, or 0 if it has changed nothing. */
  int (*run)(pragmacc_offload *offload);
  /* Starts the launches that it has put off. With `waits`, all launches have ended when it returns. */
  void (*submit)(int waits);

  int (*is_on_host)(const pragmacc_set *bytes);
  pragmacc_int (*bytes_not_on_host)(pragmacc_range range);
  /* It holds all bytes that are current elsewhere. */
  const pragmacc_set *(*elsewhere)(void);
  /* The first makes the bytes current on the host. After the second they are current only there, whatever
   * the host holds. */
  void (*fetch)(const pragmacc_set *bytes);
  void (*take)(const pragmacc_set *bytes);
  /* As the functions of writes.c. */
  void (*forget_writes)(const pragmacc_set *bytes);
  void (*close_temporaries)(int is_over);

  /* A device that holds whole deferred arrays has these: its free bytes, and a resize there, which returns 0
   * if it has done nothing. */
  pragmacc_int (*room)(void);
  int (*resize)(const pragmacc_layout *old, pragmacc_layout *next, pragmacc_growth *growth);
  const struct pragmacc_gpu_of_rank *for_ranks;
} pragmacc_backend;

/* How a rank finds its GPU. A worker has left the program before CUDA's constructors have run. */
typedef struct pragmacc_gpu_of_rank {
  /* Gives a number for each of up to `most` devices, which is the same in every process. */
  int (*list)(const pragmacc_remote *remote, int is_worker, unsigned long *identities, int most);
  /* Returns the bytes that it copies in a second, or 0 if it cannot be used. */
  double (*open)(const pragmacc_remote *remote, int device);
} pragmacc_gpu_of_rank;

/* writes.c: only bytes that a loop has written may be stored in the host's memory. */

typedef struct {
  pragmacc_set sure, temporary;
  PRAGMACC_LIST(struct pragmacc_witness) witnesses;
  PRAGMACC_LIST(struct pragmacc_known_write) known;
  pragmacc_int version; /* changes with any of the above */
} pragmacc_writes;

/* The host must send some bytes afresh, and `take` gets those. Returns 0 if there is no memory. */
int pragmacc_note_writes(pragmacc_writes *writes, const pragmacc_offload *offload,
                         const pragmacc_subdomain *subdomain, void (*take)(const pragmacc_set *bytes));
int pragmacc_was_written_twice(const pragmacc_writes *writes, const pragmacc_offload_region *region);
/* Those of the bytes that a loop may have written, as a new set. */
pragmacc_set pragmacc_written_part(const pragmacc_writes *writes, const pragmacc_set *bytes);
int pragmacc_is_witnessed(const pragmacc_writes *writes, const pragmacc_set *bytes);
/* Copies the host's bytes to a buffer that is sent; and stores what loops have written of a buffer that has
 * come back. Threads may do so for different ranges at once. */
void pragmacc_pack(const pragmacc_writes *writes, pragmacc_range range, char *buffer);
void pragmacc_unpack(const pragmacc_writes *writes, pragmacc_range range, const char *buffer);
/* Returns whether there were any. */
int pragmacc_forget_writes(pragmacc_writes *writes, const pragmacc_set *bytes);
/* The elements of temporaries that were written are of no more use, if `is_over`. */
void pragmacc_close_temporaries(pragmacc_writes *writes, int is_over);

/* regions.c */
/* Narrows a copy of the region to the subdomain. Returns 0 if those iterations do not touch it. */
int pragmacc_narrow_region(const pragmacc_offload_region *region, const pragmacc_subdomain *subdomain,
                           pragmacc_offload_region *own);
/* Its bytes, with the small gaps between them unless it fills them all. */
void pragmacc_add_region(pragmacc_set *set, const pragmacc_offload_region *region);
int pragmacc_is_exact(const pragmacc_offload_region *region);
pragmacc_subdomain pragmacc_whole_domain(const pragmacc_offload *offload, int part);
/* Fills in the hull of each of the launch's views. */
void pragmacc_view_hulls(const pragmacc_offload *offload, const pragmacc_subdomain *subdomain,
                         pragmacc_range *hulls);
#define PRAGMACC_ROOM_FOR(Type, count) ((Type *)__builtin_alloca((unsigned long)((count) + 1) * sizeof(Type)))
/* A device that has the `current` bytes may own those between the ones that are written. Without `writes`,
 * the sets are tight. */
pragmacc_needs pragmacc_needs_of(const pragmacc_offload *offload, const pragmacc_subdomain *subdomain,
                                 const pragmacc_set *current, const pragmacc_writes *writes);
void pragmacc_free_needs(pragmacc_needs *needs);

/* placement.c */

PRAGMACC_INLINE pragmacc_range pragmacc_layout_range(const pragmacc_layout *layout) {
  return pragmacc_bytes_at(layout->base, layout->bytes);
}
void pragmacc_lock_placement(void);
void pragmacc_unlock_placement(void);
/* The holder's next unlock calls the handler first. Returns 0 if that was so already. */
typedef void pragmacc_handler(void);
int pragmacc_before_unlocking(pragmacc_handler *handler);
/* Returns 0 if another thread keeps the lock for a few seconds. */
int pragmacc_lock_placement_soon(void);
/* While a thread runs its chunks of an offload launch, loops inside that must not wait for the lock. Nor may
 * a signal handler that has interrupted its holder. The first returns the earlier setting. */
int pragmacc_set_running(int is_running);
int pragmacc_is_running(void);
/* Before an offload launch goes to a device, on this thread. Transfers then count towards `row`. */
void pragmacc_start_placing(const pragmacc_backend *backend, pragmacc_site *row);
void pragmacc_note_run(const pragmacc_offload *offload);
/* NULL until a launch has gone. */
const pragmacc_backend *pragmacc_current_backend(void);
/* Brings all data to the host, except for resident ones if `keeps_resident`. */
void pragmacc_release(int keeps_resident);
void pragmacc_fetch(pragmacc_range range, int is_write);
void pragmacc_fetch_set(const pragmacc_set *bytes, int is_write);
/* Forgets the range without bringing it to the host. */
void pragmacc_drop(pragmacc_range range);
pragmacc_int pragmacc_bytes_not_on_host(pragmacc_range range);
pragmacc_int pragmacc_bytes_only_on_host(pragmacc_range range);
/* Whether all that the launch may send can be read. */
int pragmacc_can_send(const pragmacc_offload *offload);
/* Counts bytes for the profile. */
void pragmacc_count_traffic(pragmacc_int bytes);
pragmacc_int pragmacc_take_traffic(void);

/* residence.c */
/* The bytes that stay on a device between launches, and those that return to the host all the same. */
const pragmacc_set *pragmacc_resident_set(void);
void pragmacc_add_pinned(pragmacc_set *bytes);
int pragmacc_is_suspended(void);
/* Until pragmacc_release_pins, these bytes return to the host whenever those that are not resident do. */
void pragmacc_pin(pragmacc_range range);
int pragmacc_is_resident_temporary(pragmacc_range range);

/* host_uses.c: a loop has gone to a device again. */
void pragmacc_forget_small_fetches(void);

/* costs.c */
/* Whether the launch is known to stay on the host, without a description. */
int pragmacc_stays_unasked(const pragmacc_launch *launch, pragmacc_memo *memo);
int pragmacc_pays(pragmacc_offload *offload, const pragmacc_backend *backend, int is_open);
double pragmacc_seconds_on_host(const pragmacc_offload *offload);

/* description.c. The first fills in the parts, grids and regions, and the second frees them. */
void pragmacc_describe_offload(pragmacc_offload *offload);
void pragmacc_free_description(pragmacc_offload *offload);

/* recall.c. The caller has the description to itself until it gives that back, under the lock. */
pragmacc_offload *pragmacc_recall_offload(const pragmacc_launch *launch, int target);
void pragmacc_remember_offload(pragmacc_offload *offload);

/* launches.c */
/* No more launches go to the target. Returns 1 with all data on the host and the lock held, as
 * pragmacc_stopper allows. */
int pragmacc_close_target(int target, int is_patient);

#endif
