/* Runs one loop on the processor. */
#ifndef PRAGMACC_LOOPS_H
#define PRAGMACC_LOOPS_H

#include "../guards/guards.h"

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
  PRAGMACC_UNDOABLE = 8,    /* the guarded arrays hold all that the loop writes */
  PRAGMACC_REPEATABLE = 16, /* and the original loop can run without those stores being undone */
  PRAGMACC_NUMBERS = 64,    /* it holds floating values */
  PRAGMACC_JOINS = 32       /* it shares one copy with the array in the row before */
};

/* Phases. The last of each loop is one of the first three. */
int pragmacc_run(pragmacc_launch *launch);
int pragmacc_run_wave(pragmacc_launch *launch);
int pragmacc_run_strips(pragmacc_launch *launch);
int pragmacc_add_privates(pragmacc_launch *launch);
/* Runs the later phases, notes what they have written, and puts back what was there before. */
int pragmacc_verify(pragmacc_launch *launch);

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

/* Counters that different threads write lie in different cache lines. */
enum { PRAGMACC_COUNTERS_APART = 8 };

/* run.c */
int pragmacc_launch_threads(const pragmacc_site *site, const pragmacc_launch *launch);
pragmacc_int pragmacc_ordered_block(const pragmacc_launch *launch);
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
  char *saved; /* see pragmacc_save_arrays */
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

/* strays.c */
/* Merges or drops the updates outside a chunk's section, and frees them. */
void pragmacc_finish_strays(pragmacc_window *section, int merges);
/* A copy of what the loop will change in place, if a lost update would need that undone; else NULL. */
char *pragmacc_save_arrays(const pragmacc_launch *launch);
/* After a lost update: prepares for the original loop, or ends the program if that cannot be done. */
void pragmacc_take_back(const pragmacc_site *site, const pragmacc_private *item, const char *saved);

#endif
