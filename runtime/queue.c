/* Launches wait here until something needs their results, and then run together. */
#include "backlog.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
  SHORT_QUEUE = 48,
  MOST_SWEEPS = 1024,
  MOST_USES = 8192,
  MOST_POOL_BYTES = 1 << 22,
  POOL_ALIGNMENT = 16
};

/* Less work than this is not worth waiting for, and finding dependences may cost this share of it. */
#define WORK_WORTH_QUEUEING 24000.0
#define PLANNING_SHARE 0.05
#define WORK_TO_HIDE_A_USE 25000.0
#define LEAST_BUDGET 1e5
#define FORCED_BUDGET 1e9

int pragmacc_grow(void *items, pragmacc_int *capacity, pragmacc_int count, pragmacc_int item_size) {
  void *old, *grown;
  memcpy((void *)&old, items, sizeof old);
  if (!(grown = realloc(old, (size_t)((2 * count + 8) * item_size)))) return 0;
  memcpy(items, (void *)&grown, sizeof grown);
  *capacity = 2 * count + 8;
  return 1;
}

static double total_work(const pragmacc_backlog *backlog) {
  const pragmacc_sweep *sweep;
  double work = 0;
  PRAGMACC_EACH(sweep, backlog->sweeps) work += sweep->work;
  return work;
}

static double planning_budget(const pragmacc_queue *queue) {
  double work = total_work(queue->backlog);
  if (pragmacc_get_settings()->is_forced) return FORCED_BUDGET;
  return LEAST_BUDGET + PLANNING_SHARE * work / pragmacc_band_threads(queue, work);
}

static double touched_bytes(const pragmacc_backlog *backlog) {
  const pragmacc_table *table;
  double bytes = 0;
  int i;
  for (i = 0; i < backlog->touched.count; i++)
    bytes += (double)(backlog->touched.ranges[i].high - backlog->touched.ranges[i].low);
  PRAGMACC_EACH(table, backlog->tables) {
    double own = 1;
    for (i = 0; i < table->rows.rank; i++)
      own *= (double)(table->rows.dimensions[i].high - table->rows.dimensions[i].low + 1);
    bytes += own;
  }
  return bytes;
}

/* The bytes for each thread beyond which tiles pay: most of its caches, or well over them if the sweeps are
 * too short to hide the planning. Temporaries gain sooner, as their buffers stay in the inner cache. */
static double tiling_threshold(const pragmacc_backlog *backlog, double work_per_thread) {
  const pragmacc_settings *settings = pragmacc_get_settings();
  int planning_shows = (double)backlog->uses.count * WORK_TO_HIDE_A_USE > work_per_thread;
  if (backlog->writes_temporaries) return (double)settings->inner_cache;
  return (double)settings->outer_cache * (planning_shows ? 2 : 0.75);
}

static int is_worth_tiling(const pragmacc_queue *queue) {
  double work = total_work(queue->backlog), threads = pragmacc_band_threads(queue, work);
  if (pragmacc_get_settings()->is_forced || queue->time_tile > 0 || queue->tile[0] > 0) return 1;
  return touched_bytes(queue->backlog) > threads * tiling_threshold(queue->backlog, work / threads);
}

static int run_tiled(pragmacc_queue *queue, int is_last) {
  pragmacc_backlog *backlog = queue->backlog;
  pragmacc_sweep *sweep;
  pragmacc_band band;
  int threads = 0, axis, rows_are_settled = backlog->sweeps.count > 1 && pragmacc_settle_tables(backlog);
  PRAGMACC_EACH_AXIS(axis) queue->tile[axis] = pragmacc_min(queue->tile[axis], PRAGMACC_LARGEST);
  pragmacc_assign_axes(backlog);
  backlog->is_linked = rows_are_settled && pragmacc_link_shapes(backlog, planning_budget(queue));
  if (backlog->is_linked) pragmacc_place_sweeps(backlog);
  if (backlog->is_linked && is_last && (threads = pragmacc_run_buffered(queue))) return threads;
  for (sweep = backlog->sweeps.items; sweep < backlog->sweeps.items + backlog->sweeps.count;
       sweep = band.end) {
    pragmacc_choose_band(queue, &band, sweep);
    threads = (int)pragmacc_max(threads, pragmacc_run_band(backlog, &band));
  }
  return threads;
}

static void finish_entry(const pragmacc_backlog *backlog, const pragmacc_entry *entry) {
  pragmacc_int number = entry - backlog->entries.items;
  pragmacc_position start = pragmacc_position_beside(number, 0), end = pragmacc_position_beside(number, 1);
  pragmacc_status earlier = {0, 0};
  pragmacc_visit visit;
  char *partials = backlog->pool.items + entry->partials;
  if ((earlier.error = entry->earlier_errno)) pragmacc_log_status(backlog->log, earlier, &start);
  if (!entry->block && !entry->finish) return;
  pragmacc_start_visit(&visit, backlog->log->what, backlog->log->first);
  if (entry->block) pragmacc_combine_all(entry->site, partials, entry->blocks, entry->site->partial_size);
  if (entry->finish) entry->finish(backlog->pool.items + entry->environment, partials);
  pragmacc_log_status(backlog->log, pragmacc_end_visit(&visit), &end);
}

/* Returns how often the first annotated loop among them was called. */
static long finish_entries(pragmacc_backlog *backlog) {
  const pragmacc_entry *entry;
  const char *name = NULL;
  long calls = 0;
  PRAGMACC_EACH(entry, backlog->entries) {
    finish_entry(backlog, entry);
    if (!entry->site || !entry->site->name || !pragmacc_get_settings()->profile) continue;
    if (!name) name = entry->site->name;
    calls += strcmp(name, entry->site->name) == 0;
  }
  return calls;
}

static void drop_draft(pragmacc_backlog *backlog) {
  backlog->sweeps.count = backlog->settled_sweeps;
  backlog->uses.count = backlog->settled_uses;
  backlog->results.count = backlog->settled_results;
}

static void empty_backlog(pragmacc_backlog *backlog) {
  backlog->entries.count = backlog->tables.count = backlog->known_arrays.count = backlog->pool.count = 0;
  backlog->settled_sweeps = backlog->settled_uses = backlog->settled_results = 0;
  backlog->touched.count = backlog->written.count = 0;
  backlog->writes_integers = backlog->writes_pointers = backlog->writes_temporaries = 0;
  backlog->status_what = backlog->bands = 0;
  drop_draft(backlog);
}

static int run_sweeps(pragmacc_queue *queue, int is_last) {
  if (queue->backlog->sweeps.count == 0) return 0;
  return is_worth_tiling(queue) ? run_tiled(queue, is_last) : pragmacc_run_in_order(queue);
}

/* The group's own code may set errno by calling libm while entries wait. Such an error comes after the
 * entries so far, and before the next. */
static int take_errno(void) {
  pragmacc_status cleared = {0, 0};
  int error = pragmacc_get_status(PRAGMACC_SETS_ERRNO).error;
  pragmacc_deliver_status(cleared);
  return error;
}

static void drain(pragmacc_queue *queue, int is_last) {
  pragmacc_backlog *backlog = queue->backlog;
  PRAGMACC_PARK(ticket, backlog->status_what & PRAGMACC_KEEPS_FLAGS);
  double start = pragmacc_get_settings()->profile ? pragmacc_now() : 0;
  int threads, later_errno = take_errno();
  pragmacc_status_log log;
  long calls;
  pragmacc_open_log(backlog->log = &log, backlog->status_what);
  threads = run_sweeps(queue, is_last);
  calls = finish_entries(backlog);
  if (later_errno) log.last.error = later_errno;
  pragmacc_deliver_status(log.last);
  backlog->log = NULL;
  if (calls > 0) pragmacc_record(queue->site, pragmacc_now() - start, threads, calls, 0);
  empty_backlog(backlog);
  queue->is_waiting = 0;
  queue->steps = 0;
}

void pragmacc_drain(pragmacc_queue *queue) { drain(queue, 0); }

/* One backlog outlives its group: fresh memory for each would cost more in page faults than the planning. */
static pragmacc_backlog *swap_spare(pragmacc_backlog *backlog) {
  static pragmacc_backlog *spare;
  return __atomic_exchange_n(&spare, backlog, __ATOMIC_ACQ_REL);
}

static pragmacc_backlog *open_backlog(void) {
  pragmacc_backlog *spare = swap_spare(NULL);
  return spare ? spare : calloc(1, sizeof *spare);
}

void pragmacc_close_backlog(pragmacc_queue *queue) {
  pragmacc_backlog *backlog = queue->backlog;
  if (queue->is_waiting) drain(queue, 1);
  empty_backlog(backlog);
  if (!(backlog = swap_spare(backlog))) return;
  free(backlog->entries.items);
  free(backlog->sweeps.items);
  free(backlog->uses.items);
  free(backlog->results.items);
  free(backlog->tables.items);
  free(backlog->known_arrays.items);
  free(backlog->pool.items);
  free(backlog->shapes.items);
  free(backlog->links.items);
  free(backlog->clusters.items);
  free(backlog);
}

static int meets_result(const pragmacc_backlog *backlog, pragmacc_range range) {
  pragmacc_int i;
  for (i = 0; i < backlog->settled_results; i++)
    if (pragmacc_ranges_meet(backlog->results.items[i], range)) return 1;
  return 0;
}

static int meets_use(pragmacc_backlog *backlog, pragmacc_range range, int is_write) {
  const pragmacc_use *use;
  pragmacc_table *table;
  const pragmacc_hulls *hulls = is_write ? &backlog->touched : &backlog->written;
  int i = 0;
  PRAGMACC_EACH(table, backlog->tables) {
    if (is_write && pragmacc_ranges_meet(pragmacc_table_entries(table), range)) return 1;
    if ((is_write || (table->rows.flags & PRAGMACC_WRITTEN)) && pragmacc_table_meets(table, range)) return 1;
  }
  while (i < hulls->count && !pragmacc_ranges_meet(hulls->ranges[i], range)) i++;
  if (i < hulls->count)
    PRAGMACC_EACH(use, backlog->uses)
      if ((is_write || use->footprint.is_written) && pragmacc_ranges_meet(use->hull, range)) return 1;
  return 0;
}

static pragmacc_range bytes_at(const void *address, pragmacc_int size) {
  pragmacc_range range;
  range.low = (pragmacc_int)address;
  range.high = range.low + size;
  return range;
}

void pragmacc_wait_for(pragmacc_queue *queue, const void *address, pragmacc_int size, int is_write) {
  if (meets_result(queue->backlog, bytes_at(address, size)) ||
      meets_use(queue->backlog, bytes_at(address, size), is_write))
    drain(queue, 0);
}

void pragmacc_wait_for_tables(pragmacc_queue *queue) {
  if (queue && queue->is_waiting && queue->backlog->writes_pointers) drain(queue, 0);
}

void pragmacc_wait_for_indices(pragmacc_queue *queue) {
  if (queue && queue->is_waiting && queue->backlog->writes_integers) drain(queue, 0);
}

/* A range joins the hull that it lies closest to, if it touches one or if there is no room for another. */
static void add_hull(pragmacc_hulls *hulls, pragmacc_range range) {
  pragmacc_range *hull, *closest = NULL;
  pragmacc_int least_gap = 0;
  for (hull = hulls->ranges; hull < hulls->ranges + hulls->count; hull++) {
    pragmacc_int gap = pragmacc_max(hull->low - range.high, range.low - hull->high);
    if (closest && gap >= least_gap) continue;
    closest = hull;
    least_gap = gap;
  }
  if (!closest || (least_gap > (range.high - range.low) / 2 && hulls->count < PRAGMACC_HULLS))
    *(closest = &hulls->ranges[hulls->count++]) = range;
  closest->low = pragmacc_min(closest->low, range.low);
  closest->high = pragmacc_max(closest->high, range.high);
}

static pragmacc_int take_room(pragmacc_backlog *backlog, pragmacc_int bytes) {
  pragmacc_int offset = backlog->pool.count;
  bytes = (bytes / POOL_ALIGNMENT + 1) * POOL_ALIGNMENT;
  if (!PRAGMACC_RESERVE(backlog->pool, bytes)) return -1;
  backlog->pool.count += bytes;
  return offset;
}

static pragmacc_entry *add_entry(pragmacc_backlog *backlog, const void *environment, pragmacc_int size,
                                 pragmacc_int partial_bytes, pragmacc_finisher *finish) {
  pragmacc_entry entry = {0, 0, 0, 0, 0, 0, 0, 0, 0};
  entry.finish = finish;
  entry.environment = take_room(backlog, size);
  entry.partials = take_room(backlog, partial_bytes);
  if (entry.environment < 0 || entry.partials < 0 || !PRAGMACC_RESERVE(backlog->entries, 1)) return NULL;
  memcpy(backlog->pool.items + entry.environment, environment, (size_t)size);
  backlog->entries.items[backlog->entries.count] = entry;
  return &backlog->entries.items[backlog->entries.count++];
}

/* A long queue would itself push small data out of the cache. */
static int is_full(const pragmacc_queue *queue) {
  const pragmacc_backlog *backlog = queue->backlog;
  if (backlog->entries.count == SHORT_QUEUE && !is_worth_tiling(queue)) return 1;
  return backlog->sweeps.count >= MOST_SWEEPS || backlog->uses.count >= MOST_USES ||
         backlog->pool.count >= MOST_POOL_BYTES;
}

int pragmacc_start_entry(pragmacc_queue *queue, double work) {
  pragmacc_backlog *backlog = queue->backlog;
  PRAGMACC_PARK(ticket, queue->is_waiting && (backlog->status_what & PRAGMACC_KEEPS_FLAGS));
  if (queue->is_waiting && is_full(queue)) drain(queue, 0);
  if (!queue->is_waiting) {
    if (work < WORK_WORTH_QUEUEING && !pragmacc_get_settings()->is_forced) return 0;
    if (!backlog && !(backlog = queue->backlog = open_backlog())) return 0;
    if (!pragmacc_get_context(&backlog->context)) return 0;
    backlog->tables.count = 0;
  }
  backlog->draft_has_failed = backlog->draft_must_wait = 0;
  return 1;
}

void pragmacc_add_sweep(pragmacc_queue *queue, double work, pragmacc_int outer, pragmacc_int middle,
                        pragmacc_int inner) {
  pragmacc_backlog *backlog = queue->backlog;
  pragmacc_sweep *sweep;
  if (backlog->draft_has_failed || (backlog->draft_has_failed = !PRAGMACC_RESERVE(backlog->sweeps, 1)))
    return;
  sweep = memset(&backlog->sweeps.items[backlog->sweeps.count], 0, sizeof *sweep);
  sweep->entry = (int)backlog->entries.count;
  sweep->part = (int)(backlog->sweeps.count++ - backlog->settled_sweeps);
  sweep->first_use = sweep->end_use = (int)backlog->uses.count;
  sweep->work = work;
  sweep->loop_trips[0] = outer;
  sweep->loop_trips[1] = middle;
  sweep->loop_trips[2] = inner;
}

static void note_write(pragmacc_backlog *backlog, int flags) {
  backlog->writes_integers |= !(flags & PRAGMACC_FLOATING_DATA);
  backlog->writes_temporaries |= !!(flags & PRAGMACC_TEMPORARY);
  backlog->writes_pointers |= !(flags & (PRAGMACC_FLOATING_DATA | PRAGMACC_NO_POINTERS));
}

static int use_meets_result(const pragmacc_backlog *backlog, const pragmacc_use *use) {
  pragmacc_int i;
  if (use->table < 0) return meets_result(backlog, use->hull);
  for (i = 0; i < backlog->settled_results; i++)
    if (pragmacc_table_meets(&backlog->tables.items[use->table], backlog->results.items[i])) return 1;
  return 0;
}

void pragmacc_add_use(pragmacc_queue *queue, pragmacc_array *whole, pragmacc_array *near, int flags,
                      int shift) {
  pragmacc_backlog *backlog = queue->backlog;
  int is_written = (flags & PRAGMACC_WRITTEN) != 0;
  pragmacc_use *use;
  if (backlog->draft_has_failed || pragmacc_touches_nothing(whole)) return;
  backlog->draft_has_failed = !PRAGMACC_RESERVE(backlog->uses, 1) || !pragmacc_has_sane_size(whole);
  if (backlog->draft_has_failed) return;
  use = &backlog->uses.items[backlog->uses.count];
  use->table = whole->levels > 0 ? pragmacc_flatten(backlog, whole, near, is_written) : -1;
  if ((backlog->draft_has_failed = whole->levels > 0 && use->table < 0)) return;
  pragmacc_make_footprint(&use->footprint, whole, near);
  use->footprint.is_written = is_written;
  use->hull = pragmacc_hull(&use->footprint);
  use->flags = flags;
  use->shift = shift;
  if (use->table < 0) add_hull(&backlog->touched, use->hull);
  if (use->table < 0 && is_written) add_hull(&backlog->written, use->hull);
  if (is_written) note_write(backlog, flags);
  backlog->draft_must_wait |= use_meets_result(backlog, use);
  backlog->sweeps.items[backlog->sweeps.count - 1].end_use = (int)++backlog->uses.count;
}

void pragmacc_add_result(pragmacc_queue *queue, const void *address, pragmacc_int size, int flags) {
  pragmacc_backlog *backlog = queue->backlog;
  pragmacc_range *result;
  if (!(flags & PRAGMACC_VARIABLE)) note_write(backlog, flags);
  PRAGMACC_EACH(result, backlog->results)
    if (result->low == (pragmacc_int)address && result->high == result->low + size) return;
  if (PRAGMACC_RESERVE(backlog->results, 1))
    backlog->results.items[backlog->results.count++] = bytes_at(address, size);
  else
    backlog->draft_has_failed = 1;
}

void pragmacc_add_result_array(pragmacc_queue *queue, pragmacc_array *array, int flags) {
  if (pragmacc_measure(array))
    pragmacc_add_result(queue, PRAGMACC_POINTER(array->low), array->high - array->low, flags);
  else
    queue->backlog->draft_has_failed = 1;
}

/* Code that reads or writes errno waits for an entry that may set it, as for any result. */
static void add_errno_result(pragmacc_queue *queue, int what) {
  if (what & PRAGMACC_SETS_ERRNO) pragmacc_add_result(queue, &errno, sizeof errno, PRAGMACC_VARIABLE);
}

static void settle_draft(pragmacc_queue *queue, pragmacc_entry *entry, int what) {
  pragmacc_backlog *backlog = queue->backlog;
  if (what & PRAGMACC_SETS_ERRNO) entry->earlier_errno = take_errno();
  backlog->status_what |= what;
  backlog->settled_sweeps = backlog->sweeps.count;
  backlog->settled_uses = backlog->uses.count;
  backlog->settled_results = backlog->results.count;
  queue->is_waiting = 1;
}

static int abandon_draft(pragmacc_queue *queue) {
  drop_draft(queue->backlog);
  pragmacc_pause(queue);
  return 0;
}

/* A loop that needs a new stack for the caller runs at once, while it can still fall back. */
int pragmacc_end_entry(pragmacc_queue *queue, pragmacc_site *site, const pragmacc_launch *launch,
                       pragmacc_int environment_size, pragmacc_finisher *finish) {
  pragmacc_backlog *backlog = queue->backlog;
  pragmacc_int block = site->partial_size ? pragmacc_ordered_block(launch) : 0;
  pragmacc_int blocks = block ? pragmacc_divide_up(launch->trips[0], block) : 0;
  pragmacc_context context;
  pragmacc_entry *entry;
  pragmacc_size_stacks(&context, site, launch);
  add_errno_result(queue, site->flags);
  entry =
      backlog->draft_has_failed || backlog->draft_must_wait || context.moves_caller
          ? NULL
          : add_entry(backlog, launch->environment, environment_size, blocks * site->partial_size, finish);
  if (!entry) return abandon_draft(queue);
  entry->site = site;
  entry->leaf = pragmacc_best_leaf(site);
  entry->block = block;
  entry->blocks = blocks;
  backlog->context.is_deep |= context.is_deep;
  backlog->context.is_alone |= context.is_alone;
  settle_draft(queue, entry, site->flags & PRAGMACC_ALL_STATUS);
  return 1;
}

void pragmacc_postpone(pragmacc_queue *queue, pragmacc_finisher *statement, void *environment,
                       pragmacc_int size) {
  int ticket = pragmacc_park_status(0);
  pragmacc_entry *entry;
  add_errno_result(queue, PRAGMACC_SETS_ERRNO);
  entry = !queue->backlog->draft_has_failed && queue->backlog->pool.count < MOST_POOL_BYTES
              ? add_entry(queue->backlog, environment, size, 0, statement)
              : NULL;
  if (entry) settle_draft(queue, entry, PRAGMACC_SETS_ERRNO);
  pragmacc_restore_status(&ticket);
  if (entry) return;
  abandon_draft(queue);
  statement(environment, NULL);
}
