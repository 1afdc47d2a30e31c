/* What waits in a queue, and how it is cut into tiles.
 *
 * A launch that waits is an entry, and each nest of it a sweep over up to three axes. A footprint says which
 * bytes an iteration x of a sweep touches in one array. Comparing footprints gives the distances between
 * dependent iterations, and from those each sweep gets two offsets on each axis: x + ahead never falls along
 * a dependence, and x + behind never rises. Any cut at a value of either is then legal. */
#ifndef PRAGMACC_BACKLOG_H
#define PRAGMACC_BACKLOG_H

#include "status.h"

enum { PRAGMACC_FOOTPRINT_RANK = 6, PRAGMACC_NO_AXIS = -1 };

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

/* All iterations stay from stride * low to stride * high. One that follows an axis also keeps iteration x
 * from step * x + stride * near_low to step * x + stride * near_high. */
typedef struct {
  pragmacc_int stride, low, high;
  pragmacc_int axis, step, near_low, near_high;
} pragmacc_term;

/* Addresses are the base plus a value of each term. It has no padding, and is compared as bytes. */
typedef struct {
  pragmacc_int base, size, is_written, rank;
  pragmacc_int trips[PRAGMACC_AXES];
  pragmacc_term terms[PRAGMACC_FOOTPRINT_RANK];
} pragmacc_footprint;

typedef struct {
  pragmacc_int low, high; /* one past the last */
} pragmacc_range;

/* From an iteration of one sweep back to those of an earlier one that it depends on. */
typedef struct {
  pragmacc_int least[PRAGMACC_AXES], most[PRAGMACC_AXES];
} pragmacc_distance;

typedef struct {
  pragmacc_footprint footprint;
  pragmacc_range hull;
  int flags, shift; /* as given to pragmacc_add_use */
  int table;        /* the row table that it is reached through, or -1 */
  int shape;
} pragmacc_use;

typedef struct {
  pragmacc_site *site; /* NULL for a postponed statement */
  pragmacc_leaf *leaf;
  pragmacc_finisher *finish;
  pragmacc_int environment, partials; /* offsets in the pool */
  pragmacc_int block, blocks;         /* outer iterations for each partial result, and how many there are */
  int earlier_errno;                  /* what the group's own code has set since the entry before, or 0 */
  double work;
} pragmacc_entry;

typedef struct {
  int entry, part, first_use, end_use;
  pragmacc_int loop_trips[PRAGMACC_AXES];
  double work;
  /* The rest is by axis. An iteration on an axis is `scale` iterations of its loop. */
  int loops[PRAGMACC_AXES], is_reversed[PRAGMACC_AXES], is_placed;
  pragmacc_int trips[PRAGMACC_AXES], scale;
  pragmacc_int place[PRAGMACC_AXES]; /* x + place is about the same for iterations that share data */
  pragmacc_int ahead[PRAGMACC_AXES], behind[PRAGMACC_AXES];
} pragmacc_sweep;

/* A footprint that any number of uses share. */
typedef struct {
  const pragmacc_use *use;
  const pragmacc_sweep *filled_by; /* the first sweep that is sure to write all of it */
  int first_link, cluster, is_placed;
  int band; /* the last that used it, from 1; `ahead` and `behind` are the extremes there */
  pragmacc_int place[PRAGMACC_AXES], ahead[PRAGMACC_AXES], behind[PRAGMACC_AXES];
} pragmacc_shape;

typedef struct {
  int earlier, next; /* a shape, and a link; link 0 ends the list */
  pragmacc_distance distance;
} pragmacc_link;

/* Shapes whose hulls overlap, directly or through others: about one array. */
typedef struct {
  double bytes;
  int band;
} pragmacc_cluster;

/* All that the uses reach through one table of row pointers. */
typedef struct {
  pragmacc_array rows;
  int is_measured, is_absorbed;
} pragmacc_table;

/* As the guards of a waiting loop measured it. The first of a loop's arrays has its site. */
typedef struct {
  const pragmacc_site *site;
  pragmacc_array array;
} pragmacc_known_array;

enum { PRAGMACC_HULLS = 16 };

/* A few ranges that cover many. */
typedef struct {
  pragmacc_range ranges[PRAGMACC_HULLS];
  int count;
} pragmacc_hulls;

struct pragmacc_backlog {
  PRAGMACC_LIST(pragmacc_entry) entries;
  PRAGMACC_LIST(pragmacc_sweep) sweeps;
  PRAGMACC_LIST(pragmacc_use) uses;
  PRAGMACC_LIST(pragmacc_range) results; /* what finishing the entries reads and writes */
  PRAGMACC_LIST(pragmacc_table) tables;
  PRAGMACC_LIST(pragmacc_known_array) known_arrays;
  PRAGMACC_LIST(char) pool;
  PRAGMACC_LIST(pragmacc_shape) shapes;
  PRAGMACC_LIST(pragmacc_link) links;
  PRAGMACC_LIST(pragmacc_cluster) clusters;
  pragmacc_hulls touched, written; /* by the flat uses */
  int writes_integers, writes_pointers, writes_temporaries;

  /* The entry being described, whose sweeps, uses and results come after these counts. */
  pragmacc_int settled_sweeps, settled_uses, settled_results;
  int draft_has_failed, draft_must_wait;

  int axes, bands;
  int is_linked; /* else every sweep may depend on every other */
  pragmacc_context context;
  int status_what;          /* what the entries change of the program's status */
  pragmacc_status_log *log; /* while they run */
};

typedef struct pragmacc_backlog pragmacc_backlog;

/* Sweeps that go through the data together. Everything is by axis, and positions are x + place. */
typedef struct {
  pragmacc_sweep *first, *end;
  pragmacc_range positions[PRAGMACC_AXES];
  pragmacc_int width[PRAGMACC_AXES]; /* the most that `ahead` exceeds `behind` */
  pragmacc_int skew[PRAGMACC_AXES];  /* and `place` */
  pragmacc_int slabs[PRAGMACC_AXES], block[PRAGMACC_AXES];
  double bytes, work;
  int threads, is_uneven;
} pragmacc_band;

/* footprints.c */
/* Takes terms that follow the loops of a box, not axes. */
void pragmacc_make_footprint(pragmacc_footprint *footprint, const pragmacc_array *whole,
                             const pragmacc_array *near);
pragmacc_range pragmacc_hull(const pragmacc_footprint *footprint);
double pragmacc_volume(const pragmacc_footprint *footprint);
/* Returns 0 if the two share no byte. */
int pragmacc_find_distance(const pragmacc_footprint *earlier, const pragmacc_footprint *later,
                           pragmacc_distance *distance);
/* Whether `outer`, if it touches all that its terms allow, touches all that `inner` may. */
int pragmacc_covers(const pragmacc_footprint *outer, const pragmacc_footprint *inner);

PRAGMACC_INLINE int pragmacc_ranges_meet(pragmacc_range a, pragmacc_range b) {
  return a.low < b.high && b.low < a.high;
}

/* tables.c. Rows get addresses in a space of their own, where they lie as in a flat array. */
/* Returns the table, or -1 if it cannot be given such addresses. */
int pragmacc_flatten(pragmacc_backlog *backlog, pragmacc_array *whole, pragmacc_array *near, int is_written);
int pragmacc_table_meets(pragmacc_table *table, pragmacc_range range);
/* The pointers that its measurement depends on, which no use need have read. */
pragmacc_range pragmacc_table_entries(const pragmacc_table *table);
/* Returns whether different addresses in all uses are now different memory. */
int pragmacc_settle_tables(pragmacc_backlog *backlog);

/* axes.c, links.c */
void pragmacc_assign_axes(pragmacc_backlog *backlog);
/* Returns 0 if there is no memory, or if it would take more than `budget` operations. */
int pragmacc_link_shapes(pragmacc_backlog *backlog, double budget);
void pragmacc_place_sweeps(pragmacc_backlog *backlog);

/* bands.c */
void pragmacc_start_band(pragmacc_backlog *backlog, pragmacc_band *band, pragmacc_sweep *first);
void pragmacc_include_sweep(pragmacc_backlog *backlog, pragmacc_band *band);
int pragmacc_band_threads(const pragmacc_queue *queue, double work);
/* The next band, from `first` on. */
void pragmacc_choose_band(const pragmacc_queue *queue, pragmacc_band *band, pragmacc_sweep *first);

/* in_order.c. Returns the threads that worked. */
int pragmacc_run_in_order(const pragmacc_queue *queue);

/* tiles.c */
void pragmacc_run_box(const pragmacc_backlog *backlog, const pragmacc_sweep *sweep, pragmacc_box *box);
/* Iterations from low to before high on each axis, which are first cut to those that the sweep has. */
void pragmacc_run_sweep(const pragmacc_backlog *backlog, const pragmacc_sweep *sweep,
                        const pragmacc_range *ranges, const pragmacc_int *shifts);
/* Both return the threads that worked. The second, in buffers.c, runs all sweeps with their temporaries in
 * buffers, and returns 0 if that cannot be done. */
int pragmacc_run_band(const pragmacc_backlog *backlog, const pragmacc_band *band);
int pragmacc_run_buffered(const pragmacc_queue *queue);

#define PRAGMACC_EACH_AXIS(axis) for ((axis) = 0; (axis) < PRAGMACC_AXES; (axis)++)
#define PRAGMACC_EACH(item, list) for ((item) = (list).items; (item) < (list).items + (list).count; (item)++)
#define PRAGMACC_EACH_USE(use, backlog, sweep)                                                               \
  for ((use) = (backlog)->uses.items + (sweep)->first_use; (use) < (backlog)->uses.items + (sweep)->end_use; \
       (use)++)
#define PRAGMACC_EACH_TERM(term, footprint)                                                                  \
  for ((term) = (footprint)->terms; (term) < (footprint)->terms + (footprint)->rank; (term)++)
#define PRAGMACC_EACH_LINK(link, backlog, shape)                                                             \
  for ((link) = (backlog)->links.items + (backlog)->shapes.items[shape].first_link;                          \
       (link) > (backlog)->links.items; (link) = (backlog)->links.items + (link)->next)

#endif
