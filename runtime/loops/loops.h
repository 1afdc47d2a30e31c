/* Runs one loop on the processor. */
#ifndef PRAGMACC_LOOPS_H
#define PRAGMACC_LOOPS_H

#include "../inspect/inspect.h"

/* A chunk's own copy of scratch memory or of a reduced section. */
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

/* Of a private array. */
enum {
  PRAGMACC_COPY_IN = 1,
  PRAGMACC_MARKS = 2,
  PRAGMACC_DISCARD = 4,
  PRAGMACC_UNDOABLE = 8,          /* the original loop can take over after a lost update */
  PRAGMACC_NUMBERS = 64,          /* it holds floating values */
  PRAGMACC_IN_PLACE_ON_GPU = 128, /* a GPU updates the section itself, and needs no copy */
  PRAGMACC_JOINS = 32             /* it shares one copy with the array in the row before */
};

/* Phases. The last of each loop is one of the first five. */
int pragmacc_run(pragmacc_launch *launch);
int pragmacc_run_wave(pragmacc_launch *launch);
int pragmacc_run_strips(pragmacc_launch *launch);
int pragmacc_run_in_turns(pragmacc_launch *launch);
int pragmacc_run_around_pivot(pragmacc_launch *launch);
int pragmacc_add_privates(pragmacc_launch *launch);
int pragmacc_look_ahead(pragmacc_launch *launch);
int pragmacc_look_ahead_in_parallel(pragmacc_launch *launch);
int pragmacc_undo_if_stopped(pragmacc_launch *launch);
/* Runs the later phases, notes what they have written, and puts back what was there before. */
int pragmacc_verify(pragmacc_launch *launch);

/* stops.c */
/* The last of these that can make a kernel stop. */
enum {
  PRAGMACC_STOP_ENDS_PROGRAM,
  PRAGMACC_STOP_IS_LOST_UPDATE, /* one outside a reduced section has hit another array */
  PRAGMACC_STOP_IS_CONFLICT,    /* it reads what it writes */
  PRAGMACC_STOP_MAY_BE_END      /* the program goes on after an error path */
};

/* How an array gets its values back. Bytes that the kernel has not written must be left alone: they may be
 * another thread's, or lie beyond the array's end. */
enum {
  PRAGMACC_UNDO_BY_NOT_MERGING, /* the kernel writes only copies of it */
  PRAGMACC_UNDO_SPANS,          /* all from the first to the last element, which the loop surely touches */
  PRAGMACC_UNDO_DEFERRED,       /* the kernel works on a copy, and marks the bytes that are to be stored */
  PRAGMACC_UNDO_IMPOSSIBLE
};

/* The shifts from a byte of an array to its copy, and to its mark. */
typedef struct {
  pragmacc_int copy, marks;
} pragmacc_deferral;

typedef struct pragmacc_stop {
  int kind;
  int has_stopped, is_rehearsal;
  const pragmacc_loop *loop;
  const pragmacc_array *arrays; /* its guarded ones, measured */
  pragmacc_deferral *deferrals; /* for each undo row; NULL if none is deferred */
} pragmacc_stop;

#define PRAGMACC_LOOKAHEAD(id)                                                                               \
  static PRAGMACC_UNCHECKED PRAGMACC_OPTIONS("O2") int pragmacc_lookahead##id(const void *pcc_environment,   \
                                                                              pragmacc_box pcc_box)
#define PRAGMACC_OPEN_ENVIRONMENT(id) const struct pragmacc_environment##id *pcc_env = pcc_environment
#define PRAGMACC_OPEN_DEFERRAL(row)                                                                          \
  const pragmacc_deferral pcc_deferral_##row __attribute__((__unused__)) = pcc_env->pcc_stop->deferrals[row]

/* These three return the element's place in the copy. */
PRAGMACC_INLINE void *pragmacc_deferred_load(const void *address, pragmacc_deferral deferral,
                                             pragmacc_int bytes) {
  (void)bytes;
  return (void *)((pragmacc_int)address + deferral.copy); /* NOLINT(performance-no-int-to-ptr) */
}

PRAGMACC_INLINE void *pragmacc_deferred_store(void *address, pragmacc_deferral deferral, pragmacc_int bytes) {
  __builtin_memset((char *)address + deferral.marks, 1, (unsigned long)bytes);
  return pragmacc_deferred_load(address, deferral, bytes);
}

/* For an element that several threads update. */
PRAGMACC_INLINE void *pragmacc_deferred_update(void *address, pragmacc_deferral deferral,
                                               pragmacc_int bytes) {
  char *mark = (char *)address + deferral.marks;
  if (!__atomic_load_n(mark, __ATOMIC_RELAXED))
    while (bytes-- > 0) __atomic_store_n(mark + bytes, 1, __ATOMIC_RELAXED);
  return pragmacc_deferred_load(address, deferral, bytes);
}

/* For an earlier phase: whether the loop's bounds are known not to reach beyond its arrays. It may run the
 * loop to find out, and undo that. */
int pragmacc_has_true_bounds(pragmacc_launch launch);

/* The addresses at which an element overlaps no array that the loop writes. */
typedef struct {
  unsigned long first, count;
} pragmacc_gap;

/* The one that holds this element; it is empty if there is none. */
pragmacc_gap pragmacc_find_gap(const pragmacc_stop *stop, pragmacc_int address, pragmacc_int size);

/* In place of an error path. The kernel ends with this label. */
#define PRAGMACC_STOP_KERNEL()                                                                               \
  __extension__({                                                                                            \
    __atomic_store_n(&pcc_env->pcc_stop->has_stopped, 1, __ATOMIC_RELAXED);                                  \
    goto pcc_stopped;                                                                                        \
  })

#define PRAGMACC_GOES_ON() (!__atomic_load_n(&pcc_env->pcc_stop->has_stopped, __ATOMIC_RELAXED))

#define PRAGMACC_OPEN_GAP(n) pragmacc_gap pcc_gap_##n = {0, 0}
#define PRAGMACC_WATCH(n, address)                                                                           \
  __extension__({                                                                                            \
    __auto_type pcc_at_##n = (address);                                                                      \
    if (__builtin_expect((unsigned long)pcc_at_##n - pcc_gap_##n.first >= pcc_gap_##n.count, 0) &&           \
        !(pcc_gap_##n = pragmacc_find_gap(pcc_env->pcc_stop, (pragmacc_int)pcc_at_##n, sizeof *pcc_at_##n))  \
             .count)                                                                                         \
      PRAGMACC_STOP_KERNEL();                                                                                \
    pcc_at_##n;                                                                                              \
  })

/* How many of the list's next entries, of `most`, count up by one. If those are too few for a vector, it
 * returns the negative of a number of entries to take as they are. */
PRAGMACC_INLINE pragmacc_int pragmacc_consecutive(const int *list, pragmacc_int most) {
  enum { SHORTEST = 8, BLOCK = 16, SKIPPED = 64, LONGEST = 2048 };
  unsigned first = (unsigned)list[0], differs = 0;
  pragmacc_int length = 0, i;
  most = pragmacc_min(pragmacc_min(most, LONGEST), __INT_MAX__ - (pragmacc_int)list[0]);
  if (most < SHORTEST) return -pragmacc_max(most, 1);
  if ((unsigned)list[SHORTEST - 1] != first + SHORTEST - 1)
    return (unsigned)list[1] == first + 1 ? -SHORTEST : -pragmacc_min(most, SKIPPED);
  for (; !differs && length + BLOCK <= most; length += differs ? 0 : BLOCK)
    for (i = 0; i < BLOCK; i++) differs |= (unsigned)list[length + i] ^ (first + (unsigned)(length + i));
  while (length < most && (unsigned)list[length] == first + (unsigned)length) length++;
  return length;
}

/* turns.c. A block's log of one `ordered` reduction. That of a scalar holds only terms. That of an array
 * holds *runs* of terms for neighbouring elements, or else single terms with their elements. */
typedef struct {
  char *at, *limit;    /* up to the limit, there is room for one more run */
  pragmacc_int shared; /* an update of these bytes must wait for the block's turn */
  unsigned long shared_bytes;
} pragmacc_terms;

typedef struct {
  void *last_element;
  pragmacc_int count;
} __attribute__((__aligned__(16))) pragmacc_run_head;

/* src/plan/nest/terms.c has the length of a run too. */
enum { PRAGMACC_RUN_TERMS = 256, PRAGMACC_RUN_BYTES = 32 * PRAGMACC_RUN_TERMS + 64 };

struct pragmacc_block_turn;
pragmacc_terms pragmacc_open_terms(const struct pragmacc_block_turn *turn, int log);
/* Waits for the block's turn, and empties the log. */
pragmacc_terms pragmacc_add_terms(struct pragmacc_block_turn *turn, int log, const char *end);
/* Of the block's `count` iterations, only the first so many may update what an earlier block does. */
pragmacc_int pragmacc_sharing_iterations(const struct pragmacc_block_turn *turn, pragmacc_int count);

#define PRAGMACC_SHARING_ITERATIONS pragmacc_sharing_iterations(PRAGMACC_TURN, pcc_box.count[0])
#define PRAGMACC_TURN ((struct pragmacc_block_turn *)pcc_box.row_state)
#define PRAGMACC_OPEN_LOG(log) pragmacc_terms pcc_log_##log = pragmacc_open_terms(PRAGMACC_TURN, log)
#define PRAGMACC_EMPTY_LOG(log) (pcc_log_##log = pragmacc_add_terms(PRAGMACC_TURN, log, pcc_log_##log.at))
#define PRAGMACC_MAKE_ROOM(log)                                                                              \
  (__builtin_expect(pcc_log_##log.at > pcc_log_##log.limit, 0) ? (void)PRAGMACC_EMPTY_LOG(log) : (void)0)
#define PRAGMACC_MUST_WAIT(log, element)                                                                     \
  __builtin_expect(                                                                                          \
      (unsigned long)(element) - (unsigned long)pcc_log_##log.shared < pcc_log_##log.shared_bytes, 0)
#define PRAGMACC_RUN_SIZE(count, Term) (sizeof(pragmacc_run_head) + ((count) * sizeof(Term) + 15) / 16 * 16)
#define PRAGMACC_SINGLE(Term)                                                                                \
  struct {                                                                                                   \
    void *pcc_element;                                                                                       \
    Term pcc_term;                                                                                           \
  }

/* These take `term` only for its type, if it is not stored. */
#define PRAGMACC_TERMS(log, is_of_array) (pcc_log_##log.at + (is_of_array) * sizeof(pragmacc_run_head))
#define PRAGMACC_END_TERMS(log, count, term) (pcc_log_##log.at += (count) * sizeof(term))
#define PRAGMACC_END_RUN(log, element, terms, term)                                                          \
  (((pragmacc_run_head *)pcc_log_##log.at)->last_element = (element),                                        \
   ((pragmacc_run_head *)pcc_log_##log.at)->count = (terms),                                                 \
   pcc_log_##log.at += PRAGMACC_RUN_SIZE(terms, term))
#define PRAGMACC_LOG_SINGLE(log, element, term)                                                              \
  __extension__({                                                                                            \
    PRAGMACC_SINGLE(__typeof__(term)) *pcc_single = (void *)pcc_log_##log.at;                                \
    pcc_single->pcc_element = (element);                                                                     \
    pcc_single->pcc_term = (term);                                                                           \
    pcc_log_##log.at += sizeof *pcc_single;                                                                  \
    PRAGMACC_MAKE_ROOM(log);                                                                                 \
  })

/* A pragmacc_replayer, and its three bodies. `op` is a compound assignment. */
#define PRAGMACC_REPLAYER(id, log)                                                                           \
  static PRAGMACC_OPTIONS("O3") void pragmacc_replay##id##_##log(                                            \
      const void *pcc_environment, void *pcc_partial, const char *pcc_from, const char *pcc_end)
#define PRAGMACC_REPLAY_TERMS(total, op, Term)                                                               \
  for (; pcc_from < pcc_end; pcc_from += sizeof(Term)) total op *(const Term *)pcc_from
#define PRAGMACC_REPLAY_SINGLES(Element, op, Term)                                                           \
  const PRAGMACC_SINGLE(Term) *pcc_single = (const void *)pcc_from;                                          \
  for (; (const char *)pcc_single < pcc_end; pcc_single++)                                                   \
  *(Element *)pcc_single->pcc_element op pcc_single->pcc_term
#define PRAGMACC_REPLAY_RUNS(Element, op, Term)                                                              \
  while (pcc_from < pcc_end) {                                                                               \
    const pragmacc_run_head *pcc_run = (const void *)pcc_from;                                               \
    const Term *__restrict pcc_terms = (const void *)(pcc_run + 1);                                          \
    pragmacc_int pcc_i, pcc_count = pcc_run->count;                                                          \
    Element *pcc_first = (Element *)pcc_run->last_element - (pcc_count - 1);                                 \
    for (pcc_i = 0; pcc_i < pcc_count; pcc_i++) pcc_first[pcc_i] op pcc_terms[pcc_i];                        \
    pcc_from += PRAGMACC_RUN_SIZE(pcc_count, Term);                                                          \
  }

/* The loops of a wavefront. Each iteration of the first starts `skew` iterations of the second later; for the
 * last two loops that is `lag`. */
typedef struct pragmacc_wave {
  pragmacc_int trips[PRAGMACC_AXES]; /* the most */
  int depth, skew, lag, interleaved_rows;
  int has_diagonals; /* its leaf takes up to that many rows, and any of their columns */
  int state_bytes;   /* that a piece of a row hands to the next */
  int reduces;
} pragmacc_wave;

/* Memory for one call of a leaf, on a cache line; NULL if there is none, or for no bytes. */
void *pragmacc_borrow(pragmacc_int bytes);
void pragmacc_give_back(void *memory);
/* How many copies of a column's scratch suit the cache, up to `most`. */
pragmacc_int pragmacc_lanes_for(pragmacc_int bytes, pragmacc_int most);
PRAGMACC_INLINE pragmacc_int pragmacc_room(pragmacc_int bytes) { return (bytes / 16 + 1) * 16; }

/* tiler.c. The axes of a dense nest are its rows, its columns and its depth. */

typedef struct {
  pragmacc_int low[3], high[3];
  pragmacc_int size[2], step_bytes[2];    /* of a tile, and of each step in its two panels */
  pragmacc_int cell_bytes, scratch_bytes; /* that each tile needs for scalars, and each row for arrays */
  int must_wait;
} pragmacc_tile_shape;

typedef struct {
  pragmacc_int start, end;
} pragmacc_filled_steps;

enum { PRAGMACC_BLOCK_TILES = 64, PRAGMACC_CELL_BYTES = 4608 };

typedef struct {
  pragmacc_int first[4], last[4]; /* of the tile, and then of its block of rows */
  int pays, starts_tile, ends_tile;
  char *memory; /* NULL if there are no panels */
  char *cells, *scratch;
  /* The runtime's. */
  pragmacc_tile_shape shape;
  char *row_memory, *cell_memory;
  pragmacc_int block[3], first_column, last_column, tile, tiles_so_far, row_panel_bytes;
  pragmacc_int panels, *progress;
  int is_in_rows, is_in_tiles, is_in_step, keeps_cells;
  pragmacc_filled_steps filled[PRAGMACC_BLOCK_TILES + 1];
  char own_cells[PRAGMACC_CELL_BYTES] __attribute__((__aligned__(64)));
} pragmacc_tiler;

/* A strip that must wait gets its counter in place of a box's shifts. */
#define PRAGMACC_OPEN_TILER(...)                                                                             \
  pragmacc_tiler pcc_tiler;                                                                                  \
  pragmacc_open_tiler(&pcc_tiler, &(pragmacc_tile_shape){__VA_ARGS__}, pcc_box.shifts)
void pragmacc_open_tiler(pragmacc_tiler *tiler, const pragmacc_tile_shape *shape,
                         const pragmacc_int *progress);
void pragmacc_close_tiler(pragmacc_tiler *tiler);
/* Each returns 0 after the last. The rows then start again. */
int pragmacc_next_rows(pragmacc_tiler *tiler);
int pragmacc_next_tile(pragmacc_tiler *tiler);
/* The step from which the caller must fill the tile's panel, to have all from `start` up to `end`. */
pragmacc_int pragmacc_fill_from(pragmacc_tiler *tiler, int side, pragmacc_int start, pragmacc_int end);

typedef unsigned __attribute__((__may_alias__)) pragmacc_float_bits;
typedef unsigned long __attribute__((__may_alias__)) pragmacc_double_bits;
#define PRAGMACC_DIFFER_AS(type, a, b)                                                                       \
  (*(const type *)(const void *)&(a) != *(const type *)(const void *)&(b))
#define PRAGMACC_BITS_DIFFER(a, b)                                                                           \
  (sizeof(a) == 4 ? PRAGMACC_DIFFER_AS(pragmacc_float_bits, a, b)                                            \
                  : PRAGMACC_DIFFER_AS(pragmacc_double_bits, a, b))

PRAGMACC_INLINE char *pragmacc_panel_at(const pragmacc_tiler *tiler, int side, pragmacc_int step) {
  return (side ? tiler->memory : tiler->row_memory + tiler->tile * tiler->row_panel_bytes) +
         (step - tiler->first[2]) * tiler->shape.step_bytes[side];
}

/* The window for an element of a reduced array outside its section, or NULL if the update is to be left out.
 */
const pragmacc_window *pragmacc_stray(const pragmacc_window *window, const void *element, pragmacc_int size);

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

/* The planes of `extend` regions. Nothing can run in place of one, so a lack of memory ends the program. */

void *pragmacc_plane(pragmacc_int count, pragmacc_int size) __attribute__((__malloc__));
PRAGMACC_INLINE void pragmacc_release_plane(void *variable) {
  void *plane;
  __builtin_memcpy(&plane, variable, sizeof plane);
  __builtin_free(plane);
}
#define PRAGMACC_OWNS_PLANE __attribute__((__cleanup__(pragmacc_release_plane)))

/* --verify */

enum { PRAGMACC_BYTES, PRAGMACC_SIGNED, PRAGMACC_UNSIGNED, PRAGMACC_FLOATING, PRAGMACC_COMPLEX };

typedef struct pragmacc_verification {
  struct pragmacc_check **check; /* gets what the fast code has written */
  const char *place;
  int ignores_zero_signs;
  int has_tree; /* some result is compared with the same tree on one thread */
} pragmacc_verification;

/* After the original loop, if there is a check. A difference ends the program. */
void pragmacc_finish_check(struct pragmacc_check **pending);
/* Returns the index, or ends the program if it is out of range. */
pragmacc_int pragmacc_subscript(pragmacc_int index, pragmacc_int extent, const char *place);

/* ---- Generated code needs nothing below this line. ---- */

/* A thread keeps no larger block for its next loop. Pages that stay untouched cost nothing. */
enum { PRAGMACC_MOST_BORROWED = 16 << 20 };

/* Counters that different threads write lie in different cache lines. */
enum { PRAGMACC_COUNTERS_APART = 8 };

/* run.c */
int pragmacc_launch_threads(const pragmacc_site *site, const pragmacc_launch *launch);
pragmacc_int pragmacc_ordered_block(const pragmacc_launch *launch);
/* Where one of so many equal parts starts, for a site with these flags. */
pragmacc_int pragmacc_even_start(pragmacc_int total, pragmacc_int part, pragmacc_int parts, int flags);
/* Leaves the result in the first. */
void pragmacc_combine_all(const pragmacc_site *site, char *partials, pragmacc_int count, pragmacc_int pitch);

/* leaves.c */

pragmacc_leaf *pragmacc_find_best_leaf(pragmacc_site *site);

PRAGMACC_INLINE pragmacc_leaf *pragmacc_best_leaf(pragmacc_site *site) {
  pragmacc_leaf *leaf = __atomic_load_n(&site->best_leaf, __ATOMIC_RELAXED);
  return leaf ? leaf : pragmacc_find_best_leaf(site);
}

/* A leaf and what it is called with, apart from its box. */
typedef struct {
  pragmacc_leaf *leaf;
  const void *environment;
  pragmacc_status_log *log;
  int flags;           /* its site's */
  pragmacc_int launch; /* its number in the log */
} pragmacc_kernel_call;

/* For a launch that has a log to itself. */
PRAGMACC_INLINE void pragmacc_prepare_call(pragmacc_kernel_call *call, pragmacc_status_log *log,
                                           pragmacc_site *site, const void *environment) {
  call->leaf = pragmacc_best_leaf(site);
  call->environment = environment;
  call->log = log;
  call->flags = site->flags;
  call->launch = 0;
}

/* The same for a launch that may stop. A catcher's environment is the launch. */
PRAGMACC_INLINE void pragmacc_prepare_launch(pragmacc_kernel_call *call, pragmacc_status_log *log,
                                             const pragmacc_launch *launch) {
  pragmacc_prepare_call(call, log, launch->site, launch->environment);
  if (!launch->catcher) return;
  call->leaf = launch->catcher;
  call->environment = launch;
}

void pragmacc_visit_leaf(const pragmacc_kernel_call *call, const pragmacc_box *box, void *partial);

/* For a box whose iterations follow each other in the serial loop. */
PRAGMACC_INLINE void pragmacc_call_leaf(const pragmacc_kernel_call *call, const pragmacc_box *box,
                                        void *partial) {
  if (call->flags & PRAGMACC_ALL_STATUS)
    pragmacc_visit_leaf(call, box, partial);
  else
    call->leaf(call->environment, box, partial);
}

/* For any box of loops that have these trip counts, where the order of errors matters. */
void pragmacc_call_leaf_by_rows(const pragmacc_kernel_call *call, const pragmacc_box *box,
                                const pragmacc_int *trips);

/* privates.c */

/* Arrays that share one copy in each chunk. */
typedef struct pragmacc_private {
  const pragmacc_array *arrays;
  int count, flags;
  /* For a reduced section. */
  pragmacc_filler *fill;
  pragmacc_merger *merge;
  const pragmacc_array *guarded; /* all that the loop's guards have measured */
  int guarded_count;
} pragmacc_private;
typedef struct {
  pragmacc_window *windows; /* one for each private: those of each chunk, then those of each thread */
  pragmacc_int chunks;
} pragmacc_copies;

pragmacc_window pragmacc_original_of(const pragmacc_private *item);
int pragmacc_make_copies(const pragmacc_launch *launch, pragmacc_int chunks, int threads,
                         pragmacc_copies *copies);
pragmacc_window *pragmacc_open_copies(const pragmacc_launch *launch, const pragmacc_copies *copies,
                                      pragmacc_int chunk, int thread);

/* How run.c reaches these functions, so that a loop with no private arrays needs none of them. `merge` also
 * frees the copies, and returns 0, with nothing merged, if the original loop must run instead. */
typedef struct pragmacc_copier {
  int (*make)(const pragmacc_launch *launch, pragmacc_int chunks, int threads, pragmacc_copies *copies);
  pragmacc_window *(*open)(const pragmacc_launch *launch, const pragmacc_copies *copies, pragmacc_int chunk,
                           int thread);
  int (*merge)(const pragmacc_launch *launch, pragmacc_copies *copies);
} pragmacc_copier;

void pragmacc_merge_window(const pragmacc_private *item, const pragmacc_window *window);

/* undo.c */
/* The copies of a launch's undo rows. */
typedef struct {
  pragmacc_stop *stop;
  int is_in_order; /* one thread runs the launch, so the original loop will write all of its outputs again */
  int threads;
  pragmacc_int bytes, deferred_bytes, deferred_room;
  pragmacc_int *room;
} pragmacc_saved;

/* These two return 0 if the launch could not be undone. The second needs a deferral for each row. */
int pragmacc_measure_undo(pragmacc_saved *saved);
int pragmacc_save_for_undo(pragmacc_saved *saved, pragmacc_deferral *deferrals);
void pragmacc_finish_undo(pragmacc_saved *saved, int undoes);

/* Of the bytes from low to before high, of which threads take slices. */
typedef void pragmacc_slice_action(const void *state, pragmacc_int low, pragmacc_int high);
void pragmacc_in_slices(int threads, pragmacc_int low, pragmacc_int high, pragmacc_slice_action *treat,
                        const void *state);

/* deferred_stores.c. The steps of those three for the deferred rows. */
int pragmacc_measure_deferrals(pragmacc_saved *saved);
void pragmacc_open_deferrals(const pragmacc_saved *saved, pragmacc_int room);
void pragmacc_commit_deferrals(const pragmacc_saved *saved);

/* faults.c */
/* Not if the calling thread blocks their signals. */
int pragmacc_can_catch_faults(void);
void pragmacc_start_catching(void);
void pragmacc_end_catching(void);
/* Between those two, on any thread. Returns 0 if the leaf has faulted. */
int pragmacc_call_caught(pragmacc_leaf *leaf, const void *environment, const pragmacc_box *box,
                         void *partial);

/* stops.c */
/* Whether threads may take the launch, as far as its error paths go. */
int pragmacc_may_run_ahead(const pragmacc_launch *launch);
/* Whether what the chunks have left in their copies is to be dropped. */
PRAGMACC_INLINE int pragmacc_is_void(const pragmacc_launch *launch) {
  return launch->stop &&
         (__atomic_load_n(&launch->stop->has_stopped, __ATOMIC_RELAXED) || launch->stop->is_rehearsal);
}

/* strays.c */
/* Merges or drops the updates outside a chunk's section, and frees them. */
void pragmacc_finish_strays(pragmacc_window *section, int merges);
/* After a lost update: has the launch undone. If that cannot be done, memory has run out, and it ends the
 * program. */
void pragmacc_abandon(const pragmacc_launch *launch, const pragmacc_private *item);

#endif
