/* The launch queue of a group, and the tiling of the loops that wait in it.
 *
 * A launch in the queue is an *entry*, and each of its loop nests is a *sweep* over up to three axes. A
 * *footprint* says which bytes iteration x of a sweep touches in one array. Comparing footprints gives the
 * dependence distances, and from those each sweep gets two skews on each axis, `ahead` and `behind`. If
 * iteration y of one sweep depends on iteration x of another, then y + ahead >= x + ahead and
 * y + behind <= x + behind, each with the skew of its own sweep. For example, step t of a three-point stencil
 * has ahead = t and behind = -t. So no dependence leads from a later tile to an earlier one if tiles are cut
 * at values of x + ahead and run upwards, or at values of x + behind and run downwards.
 *
 * A periodic boundary ties the two ends of an axis together, which no small skew can allow for. The few
 * iterations that have such a dependence, and all that depend on them, are a band's *rim*. It runs after the
 * *interior*. */
#ifndef PRAGMACC_TILING_H
#define PRAGMACC_TILING_H

#include "../loops/loops.h"

/* Groups. Their loops wait in a queue, and run together once something needs what they touch. */

/* A stage's leave to run its original loop some more times, without a call of the runtime. */
typedef struct {
  const pragmacc_site *site;
  double work; /* the most that it holds for */
  int left, granted;
} pragmacc_pass;

enum { PRAGMACC_PASSES = 4 };

typedef struct pragmacc_group {
  pragmacc_site *site;                                  /* for the profile */
  pragmacc_int threads, time_tile, tile[PRAGMACC_AXES]; /* the user's, or 0 */
  pragmacc_int steps;
  int is_waiting;
  struct pragmacc_queue *queue;
  struct pragmacc_tuning *tuning;    /* NULL without --tuned-params */
  pragmacc_int block[PRAGMACC_AXES]; /* the user's, or 0 */
  double lost_seconds;               /* the time lost so far by not offloading */
  const char *first_name;            /* of the loop whose offloads count as the group's calls */
  /* The present stretch: see stretches.c. */
  const pragmacc_site *first; /* NULL if there is none */
  int is_queueing, has_tiled;
  double work, queued_work, short_work;
  /* Scopes with temporaries: see scopes.c. */
  int scope_policy, waiting_scopes, is_between_scopes;
  pragmacc_write_log *writes; /* NULL unless it has an inspected loop */
  pragmacc_pass passes[PRAGMACC_PASSES];
} pragmacc_group;

/* Of a footprint, beside PRAGMACC_WRITTEN. */
enum {
  PRAGMACC_FLOATS = 8,
  PRAGMACC_VARIABLE = 16,
  PRAGMACC_TEMPORARY = 32,
  PRAGMACC_FILLS = 64,      /* it writes all that is described */
  PRAGMACC_READS_OWN = 128, /* only what its iteration has written */
  PRAGMACC_NO_POINTERS = 256,
  PRAGMACC_FOLLOWS_WRITE = 512, /* what the part fills of this array, it reads only afterwards */
  PRAGMACC_RESULT = 1024        /* the finisher touches it, and not the sweep */
};

/* The phase that puts a launch in its group's queue. If it cannot, nothing waits, and the launch goes on. */
int pragmacc_enqueue(pragmacc_launch *launch);
/* pragmacc_choose for a loop that can wait; and for one that stands for all levels of a vertical region,
 * whose levels are queued one by one if it gives 0. */
int pragmacc_choose_for_stage(pragmacc_group *group, pragmacc_site *site, double work);
int pragmacc_choose_for_region(pragmacc_group *group, pragmacc_site *site, double work);
PRAGMACC_INLINE pragmacc_pass *pragmacc_pass_of(pragmacc_group *group, const pragmacc_site *site) {
  return &group->passes[(unsigned)__atomic_load_n(&site->number, __ATOMIC_RELAXED) % PRAGMACC_PASSES];
}
PRAGMACC_INLINE int pragmacc_uses_pass(pragmacc_group *group, const pragmacc_site *site, double work) {
  pragmacc_pass *pass = group && !group->first ? pragmacc_pass_of(group, site) : 0;
  return pass && pass->left > 0 && pass->site == site && work <= pass->work && pragmacc_is_ordinary_run() &&
         pass->left--;
}
#define PRAGMACC_LAUNCH_STAGE(id, work)                                                                      \
  PRAGMACC_LAUNCH_AS(id, work,                                                                               \
                     pragmacc_uses_pass(pcc_group, PRAGMACC_SITE(id), work)                                  \
                         ? 0                                                                                 \
                         : pragmacc_choose_for_stage(pcc_group, PRAGMACC_SITE(id), work))
#define PRAGMACC_LAUNCH_REGION(id, work)                                                                     \
  PRAGMACC_LAUNCH_AS(id, work, pragmacc_choose_for_region(pcc_group, PRAGMACC_SITE(id), work))

/* Starts to describe an entry. If it returns 0, nothing waits, and the caller runs it. `launch` is NULL for a
 * statement. */
int pragmacc_start_entry(pragmacc_group *group, const pragmacc_launch *launch);
/* Ends an entry that is only a statement. */
void pragmacc_postpone(pragmacc_group *group, pragmacc_finisher *statement, void *environment,
                       pragmacc_int size);
/* Memory that the finisher reads or writes. */
void pragmacc_add_result(pragmacc_group *group, const void *address, pragmacc_int size, int flags);

void pragmacc_drain(pragmacc_group *group);
void pragmacc_close_queue(pragmacc_group *group);
void pragmacc_wait_for(pragmacc_group *group, const void *address, pragmacc_int size, int is_write);
/* Before a guard walks row tables, and before it scans an index array. */
void pragmacc_wait_for_tables(pragmacc_group *group);
void pragmacc_wait_for_indices(pragmacc_group *group);
PRAGMACC_INLINE int pragmacc_is_waiting(const pragmacc_group *group) { return group && group->is_waiting; }

/* While loops wait, even a small one joins them. */
#define PRAGMACC_IS_SMALL(limit) (!pragmacc_is_waiting(pcc_group) && pragmacc_is_small(pcc_work, limit))

/* The phase that keeps the group's log of writes. */
int pragmacc_log_stores(pragmacc_launch *launch);

/* The log, if no loop that it has missed can still be waiting. */
PRAGMACC_INLINE pragmacc_write_log *pragmacc_complete_writes(const pragmacc_group *group) {
  return group && !group->is_waiting ? group->writes : 0;
}

/* Before code that may write anywhere. */
PRAGMACC_INLINE void pragmacc_lose_track(pragmacc_group *group) {
  if (group && group->writes) group->writes->epoch = 0;
}

/* Runs the loops that wait in the queue. Data may stay on a device. */
PRAGMACC_INLINE void pragmacc_run_waiting(pragmacc_group *group) {
  if (pragmacc_is_waiting(group)) pragmacc_drain(group);
}

/* The same, before the user's own code runs. */
PRAGMACC_INLINE void pragmacc_pause(pragmacc_group *group) {
  pragmacc_run_waiting(group);
  pragmacc_lose_track(group);
}

PRAGMACC_INLINE void pragmacc_flush(pragmacc_group *group) {
  pragmacc_pause(group);
  pragmacc_need(PRAGMACC_HOST_CALLS);
  group->lost_seconds = 0;
}

PRAGMACC_INLINE void pragmacc_recall(pragmacc_group *group) {
  pragmacc_pause(group);
  pragmacc_need(PRAGMACC_HOST_RUNS);
}

/* Every access between the loops of a group goes through this. */
PRAGMACC_INLINE void *pragmacc_await(pragmacc_group *group, const void *object, pragmacc_int offset,
                                     pragmacc_int size, int is_write) {
  pragmacc_int address = (pragmacc_int)object + offset;
  if (pragmacc_is_waiting(group)) pragmacc_wait_for(group, (const char *)object + offset, size, is_write);
  if (is_write && group && group->writes)
    pragmacc_add_to_cover(&group->writes->written, address, address + size);
  pragmacc_claim((const char *)object + offset, size, is_write ? PRAGMACC_HOST_WRITES : PRAGMACC_HOST_READS);
  return (void *)object;
}

PRAGMACC_INLINE void pragmacc_end_step(pragmacc_group *group) {
  if (++group->steps >= group->time_tile && group->time_tile > 0) pragmacc_pause(group);
}

PRAGMACC_INLINE void pragmacc_close(pragmacc_group *group) {
  if (group->queue || group->first) pragmacc_close_queue(group);
  pragmacc_need(PRAGMACC_GROUP_ENDS);
}

/* Around a scope with temporaries that lies inside a group. */
void pragmacc_start_temporaries(pragmacc_group *group);
void pragmacc_end_temporaries(pragmacc_group *group, int may_tile_in_time);

/* In a group's code. The arguments of a stage are its environment. If it gives 0, the original loop must run,
 * and nothing waits; an optional stage leaves that to those which it stands for. */
#define PRAGMACC_GROUP(name)                                                                                 \
  static pragmacc_site pcc_site = {name, "group", {0}, PRAGMACC_EXACT};                                      \
  pcc_group = &(pragmacc_group) { &pcc_site }
#define PRAGMACC_LOG_WRITES (pcc_group->writes = &(pragmacc_write_log){0})
#define PRAGMACC_OPTIONAL_STAGE(id, ...)                                                                     \
  pragmacc_loop##id(&(struct pragmacc_environment##id){__VA_ARGS__}, pcc_group)
#define PRAGMACC_STAGE(id, ...) (PRAGMACC_OPTIONAL_STAGE(id, __VA_ARGS__) || (pragmacc_pause(pcc_group), 0))

/* ---- Generated code needs nothing below this line. ---- */

enum { PRAGMACC_FOOTPRINT_RANK = 6, PRAGMACC_NO_AXIS = -1 };

/* One subscript's contribution to an address. Over all iterations it lies between stride * low and
 * stride * high. If it follows an axis, then in iteration x it also lies between step * x + stride * near_low
 * and step * x + stride * near_high. */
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

PRAGMACC_INLINE pragmacc_range pragmacc_between(pragmacc_int low, pragmacc_int high) {
  return (pragmacc_range){low, high};
}

PRAGMACC_INLINE pragmacc_range pragmacc_bytes_at(const void *address, pragmacc_int size) {
  return pragmacc_between((pragmacc_int)address, (pragmacc_int)address + size);
}

PRAGMACC_INLINE pragmacc_int pragmacc_length(pragmacc_range range) {
  return pragmacc_max(range.high - range.low, 0);
}

PRAGMACC_INLINE pragmacc_range pragmacc_common(pragmacc_range a, pragmacc_range b) {
  return pragmacc_between(pragmacc_max(a.low, b.low), pragmacc_min(a.high, b.high));
}

PRAGMACC_INLINE int pragmacc_ranges_meet(pragmacc_range a, pragmacc_range b) {
  return a.low < b.high && b.low < a.high;
}

/* From an iteration of one sweep back to those of an earlier one that it depends on. */
typedef struct {
  pragmacc_int least[PRAGMACC_AXES], most[PRAGMACC_AXES];
} pragmacc_distance;

typedef struct {
  pragmacc_footprint footprint;
  pragmacc_range hull;
  int flags, shift; /* as given to pragmacc_add_access */
  int table;        /* the row table that it is reached through, or -1 */
  int region;
} pragmacc_access;

typedef struct {
  pragmacc_int low, bytes, is_discarded;
} pragmacc_scratch;

typedef struct {
  pragmacc_site *site; /* NULL for a postponed statement */
  pragmacc_leaf *leaf;
  pragmacc_finisher *finish;
  pragmacc_int environment, scratch, partials; /* offsets in the pool */
  pragmacc_int scratch_count, scratch_bytes;
  pragmacc_int block, blocks; /* outer iterations for each partial result, and how many there are */
  int earlier_errno;          /* what the group's own code has set since the entry before, or 0 */
  pragmacc_int ticks;         /* of all threads, if there is a profile */
} pragmacc_entry;

typedef struct {
  int entry, part, first_access, end_access;
  pragmacc_int loop_trips[PRAGMACC_AXES];
  double work;
  /* The rest is by axis. An iteration on an axis is `scale` iterations of its loop. */
  int loops[PRAGMACC_AXES], is_reversed[PRAGMACC_AXES], is_placed;
  pragmacc_int trips[PRAGMACC_AXES], scale;
  pragmacc_int place[PRAGMACC_AXES]; /* x + place is about the same for iterations that share data */
  pragmacc_int ahead[PRAGMACC_AXES], behind[PRAGMACC_AXES];
  pragmacc_range interior[PRAGMACC_AXES];
  double rim_work;
} pragmacc_sweep;

/* A footprint that any number of accesses share. */
typedef struct {
  const pragmacc_access *access;
  const pragmacc_sweep *filled_by; /* the first sweep that is sure to write all of it */
  int first_link, cluster, is_placed;
  pragmacc_range users[PRAGMACC_AXES]; /* the iterations that may touch any of it */
  int band, skewed_band; /* the last, from 1, in which a sweep used it, and in which a sweep's interior did */
  pragmacc_int place[PRAGMACC_AXES], ahead[PRAGMACC_AXES], behind[PRAGMACC_AXES]; /* the extremes there */
  pragmacc_range interior[PRAGMACC_AXES]; /* that all its sweeps there share */
} pragmacc_region;

typedef struct {
  int earlier, next; /* a region, and a link; link 0 ends the list */
  pragmacc_distance distance;
  pragmacc_range sinks[PRAGMACC_AXES]; /* the later iterations that may have this dependence */
} pragmacc_link;

/* Regions whose hulls overlap, directly or through others: about one array. */
typedef struct {
  double bytes;
  int band;
  int is_buffered; /* it is written, and all accesses to it are to temporaries */
} pragmacc_cluster;

/* All that the accesses reach through one table of row pointers. */
typedef struct {
  pragmacc_array rows;
  int is_measured, is_absorbed;
} pragmacc_table;

enum { PRAGMACC_HULLS = 16 };

/* A few ranges that cover many. */
typedef struct {
  pragmacc_range ranges[PRAGMACC_HULLS];
  int count;
} pragmacc_hulls;

/* Sweeps that go through the data together. Everything is by axis, and positions are x + place. */
typedef struct {
  pragmacc_sweep *first, *end;
  pragmacc_range positions[PRAGMACC_AXES];
  pragmacc_int width[PRAGMACC_AXES]; /* the most that `ahead` exceeds `behind` */
  pragmacc_int skew[PRAGMACC_AXES];  /* the most that it exceeds `place` */
  pragmacc_int slabs[PRAGMACC_AXES], block[PRAGMACC_AXES];
  double bytes, work, rim_work;
  int threads, is_uneven;
} pragmacc_band;

/* A launch that has been described. The counts are those of the queue just after it. */
typedef struct {
  pragmacc_loop *loop;
  pragmacc_int site_number, entry, sweeps, accesses, first_value, value_count;
  double work, points;
} pragmacc_recorded_launch;

/* What a plan depends on besides the sweeps. It is compared as bytes. */
typedef struct {
  pragmacc_int launches, threads, time_tile, tile[PRAGMACC_AXES], may_buffer;
} pragmacc_plan_key;

struct pragmacc_queue {
  PRAGMACC_LIST(pragmacc_entry) entries;
  PRAGMACC_LIST(pragmacc_sweep) sweeps;
  PRAGMACC_LIST(pragmacc_access) accesses;
  PRAGMACC_LIST(pragmacc_range) results; /* what finishing the entries reads and writes */
  PRAGMACC_LIST(pragmacc_table) tables;
  PRAGMACC_LIST(char) pool;
  PRAGMACC_LIST(pragmacc_region) regions;
  PRAGMACC_LIST(pragmacc_link) links;
  PRAGMACC_LIST(pragmacc_cluster) clusters;
  pragmacc_hulls touched, written; /* by the flat accesses */
  int writes_integers, writes_pointers, writes_temporaries;

  /* The entry being described, whose sweeps, accesses and results come after these counts. */
  pragmacc_int committed_sweeps, committed_accesses, committed_results;
  int draft_has_failed, draft_must_wait;

  /* See replay.c. While it has a plan, the launches so far are the first of those recorded. */
  PRAGMACC_LIST(pragmacc_recorded_launch) records;
  PRAGMACC_LIST(pragmacc_int) values;
  PRAGMACC_LIST(pragmacc_band) plan;
  struct pragmacc_buffer_plan *buffer_plan; /* one block of memory, or NULL */
  pragmacc_plan_key key;
  pragmacc_int replayed, has_plan;

  double guard_seconds; /* of the entries, if there is a profile */
  int axes, bands;
  int is_linked; /* else every sweep may depend on every other */
  pragmacc_context context;
  int status_what;          /* what the entries change of the program's status */
  pragmacc_status_log *log; /* while they run */
};

typedef struct pragmacc_queue pragmacc_queue;

/* queue.c */

int pragmacc_is_worth_tiling(const pragmacc_group *group);
/* Returns the program's errno, and clears it. */
int pragmacc_take_errno(void);

/* replay.c */

/* An empty queue in place of `own`, which may be NULL. NULL if there is no memory. */
pragmacc_queue *pragmacc_open_queue(pragmacc_queue *own, const pragmacc_launch *launch);
void pragmacc_return_queue(pragmacc_queue *queue);
/* NULL if the launch must be described. */
const pragmacc_recorded_launch *pragmacc_find_record(const pragmacc_launch *launch);
/* Once its entry is in the queue. */
void pragmacc_record_launch(const pragmacc_launch *launch);
void pragmacc_stop_replay(pragmacc_group *group);

/* entries.c */

int pragmacc_queue_is_full(const pragmacc_group *group);
void pragmacc_describe_sweeps(const pragmacc_launch *launch, int entry);
void pragmacc_add_sweep(pragmacc_group *group, int entry, int part, double work, const pragmacc_int *trips);
void pragmacc_add_access(pragmacc_group *group, pragmacc_array *whole, const pragmacc_array *near, int flags,
                         int shift);
/* Returns 0 as pragmacc_start_entry does. */
int pragmacc_end_entry(pragmacc_group *group, const pragmacc_launch *launch, pragmacc_finisher *finish);

/* footprints.c */

/* `whole` is what a sweep touches, and `near` the same dimensions as they follow its loops. */
void pragmacc_describe_footprint(const pragmacc_launch *launch, const pragmacc_footprint_row *row,
                                 pragmacc_array *whole, pragmacc_array *near);
/* Its terms follow the loops of a box, until pragmacc_assign_axes turns those into axes. */
void pragmacc_make_footprint(pragmacc_footprint *footprint, const pragmacc_array *whole,
                             const pragmacc_array *near);
pragmacc_range pragmacc_hull(const pragmacc_footprint *footprint);
double pragmacc_volume(const pragmacc_footprint *footprint);
/* The bytes by which it moves with each iteration on the axis. */
pragmacc_int pragmacc_step_on(const pragmacc_footprint *footprint, int axis);
/* Sets the term's bounds to those of some iterations on its axis, which need not all exist. */
void pragmacc_bound_term(pragmacc_term *term, pragmacc_range iterations);
/* The iterations on the axis in which it is not empty. */
pragmacc_range pragmacc_users(const pragmacc_footprint *footprint, int axis);
/* Returns 0 if the two share no byte. */
int pragmacc_find_distance(const pragmacc_footprint *earlier, const pragmacc_footprint *later,
                           pragmacc_distance *distance);
/* Whether `outer`, if it touches all that its terms allow, touches all that `inner` may. */
int pragmacc_covers(const pragmacc_footprint *outer, const pragmacc_footprint *inner);

/* row_tables.c. Rows get addresses in a space of their own, where they lie as in a flat array. */
/* Returns the table, or -1 if it cannot be given such addresses. */
int pragmacc_flatten(pragmacc_queue *queue, pragmacc_array *array, int is_written);
int pragmacc_table_meets(pragmacc_table *table, pragmacc_range range);
/* The pointers that its measurement depends on, which no access need have read. */
pragmacc_range pragmacc_table_entries(const pragmacc_table *table);
/* Returns whether different addresses in all accesses are now different memory. */
int pragmacc_separate_tables(pragmacc_queue *queue);

/* axes.c, links.c */
void pragmacc_assign_axes(pragmacc_queue *queue);
/* Returns 0 if there is no memory, or if it would take more than `budget` operations. */
int pragmacc_link_regions(pragmacc_queue *queue, double budget);
void pragmacc_place_sweeps(pragmacc_queue *queue);

/* bands.c */
void pragmacc_start_band(pragmacc_queue *queue, pragmacc_band *band, pragmacc_sweep *first);
void pragmacc_include_sweep(pragmacc_queue *queue, pragmacc_band *band);
/* The next band, from `first` on. */
void pragmacc_choose_band(const pragmacc_group *group, pragmacc_band *band, pragmacc_sweep *first);

/* rims.c */
/* Finds the interior of the band's last sweep. */
void pragmacc_find_interior(const pragmacc_queue *queue, const pragmacc_band *band, pragmacc_sweep *sweep);
void pragmacc_run_rim(const pragmacc_queue *queue, const pragmacc_band *band, const pragmacc_sweep *sweep);

/* scopes.c */
int pragmacc_leaves_scopes_waiting(const pragmacc_group *group);
/* Once the queue has run, in so many bands; 0 if it used buffers. */
void pragmacc_judge_scopes(pragmacc_group *group, pragmacc_int bands);

/* scratch.c */
void pragmacc_describe_scratch(const pragmacc_launch *launch, pragmacc_int trips);
/* The room that one box needs for its copies. */
pragmacc_int pragmacc_scratch_bytes(const pragmacc_launch *launch);
void pragmacc_note_scratch(const pragmacc_launch *launch, pragmacc_scratch *scratch);
void pragmacc_open_scratch(const pragmacc_scratch *scratch, int count, int is_last, pragmacc_int room,
                           pragmacc_window *windows);

/* stretches.c */
void pragmacc_end_stretch(pragmacc_group *group);

/* tiles.c */
void pragmacc_run_box(const pragmacc_queue *queue, const pragmacc_sweep *sweep, pragmacc_box *box);
/* Iterations from low to before high on each axis, which are first cut to those that the sweep has. */
void pragmacc_run_sweep(const pragmacc_queue *queue, const pragmacc_sweep *sweep,
                        const pragmacc_range *ranges, const pragmacc_int *shifts);
/* Returns the threads that worked. */
int pragmacc_run_band(const pragmacc_queue *queue, const pragmacc_band *band);

/* buffers.c. A plan that runs all sweeps with their temporaries in buffers; NULL if there is none. */
struct pragmacc_buffer_plan *pragmacc_plan_buffers(const pragmacc_group *group);
/* Returns the threads that worked, or 0 if there is no memory. */
int pragmacc_run_buffered(struct pragmacc_buffer_plan *plan);

#define PRAGMACC_EACH_ACCESS(access, queue, sweep)                                                           \
  for ((access) = (queue)->accesses.items + (sweep)->first_access;                                           \
       (access) < (queue)->accesses.items + (sweep)->end_access; (access)++)
#define PRAGMACC_EACH_TERM(term, footprint)                                                                  \
  for ((term) = (footprint)->terms; (term) < (footprint)->terms + (footprint)->rank; (term)++)
#define PRAGMACC_EACH_LINK(link, queue, region)                                                              \
  for ((link) = (queue)->links.items + (queue)->regions.items[region].first_link;                            \
       (link) > (queue)->links.items; (link) = (queue)->links.items + (link)->next)

#endif
