/* Launches wait here until something needs their results, and then run together. */
#include "tiling.h"

#include <stdlib.h>
#include <string.h>

/* Finding dependences may cost this fraction of the work. */
#define PLANNING_FRACTION 0.05
#define WORK_TO_HIDE_AN_ACCESS 25000.0
#define LEAST_BUDGET 1e5
#define FORCED_BUDGET 1e9

static double total_work(const pragmacc_queue *queue) {
  const pragmacc_sweep *sweep;
  double work = 0;
  PRAGMACC_EACH(sweep, queue->sweeps) work += sweep->work;
  return work;
}

static double planning_budget(const pragmacc_group *group) {
  double work = total_work(group->queue);
  if (pragmacc_get_settings()->is_forced) return FORCED_BUDGET;
  return LEAST_BUDGET + PLANNING_FRACTION * work / pragmacc_thread_count(work, group->threads);
}

static double touched_bytes(const pragmacc_queue *queue) {
  const pragmacc_table *table;
  double bytes = 0;
  int i;
  for (i = 0; i < queue->touched.count; i++) bytes += (double)pragmacc_length(queue->touched.ranges[i]);
  PRAGMACC_EACH(table, queue->tables) {
    double own = 1;
    for (i = 0; i < table->rows.rank; i++)
      own *= (double)(table->rows.dimensions[i].high - table->rows.dimensions[i].low + 1);
    bytes += own;
  }
  return bytes;
}

/* The bytes for each thread beyond which tiles pay: most of its caches, or well over them if the sweeps are
 * too short to hide the planning. Temporaries gain sooner, as their buffers stay in the inner cache. */
static double tiling_threshold(const pragmacc_group *group, double work_per_thread) {
  const pragmacc_queue *queue = group->queue;
  const pragmacc_settings *settings = pragmacc_get_settings();
  int planning_shows = (double)queue->accesses.count * WORK_TO_HIDE_AN_ACCESS > work_per_thread;
  if (queue->writes_temporaries && group->waiting_scopes <= 1) return (double)settings->inner_cache;
  return (double)settings->outer_cache * (planning_shows ? 2 : 0.75);
}

int pragmacc_is_worth_tiling(const pragmacc_group *group) {
  double work = total_work(group->queue), threads = pragmacc_thread_count(work, group->threads);
  if (pragmacc_get_settings()->is_tested || group->time_tile > 0 || group->tile[0] > 0) return 1;
  return touched_bytes(group->queue) > threads * tiling_threshold(group, work / threads);
}

static void link_sweeps(pragmacc_group *group) {
  pragmacc_queue *queue = group->queue;
  int are_separate =
      queue->sweeps.count > 1 && pragmacc_is_worth_tiling(group) && pragmacc_separate_tables(queue);
  pragmacc_assign_axes(queue);
  queue->is_linked = are_separate && pragmacc_link_regions(queue, planning_budget(group));
  if (queue->is_linked) pragmacc_place_sweeps(queue);
  free(queue->buffer_plan);
  queue->buffer_plan = queue->is_linked && queue->key.may_buffer ? pragmacc_plan_buffers(group) : NULL;
  queue->plan.count = 0;
}

/* Bands are chosen as they are reached, unless the plan has them. Sweeps that are not linked run one by one.
 */
static int run_bands(pragmacc_group *group) {
  pragmacc_queue *queue = group->queue;
  pragmacc_sweep *sweep = queue->sweeps.items;
  pragmacc_band band;
  pragmacc_int index, threads = 0;
  for (index = 0; sweep < queue->sweeps.items + queue->sweeps.count; index++, sweep = band.end) {
    if (index < queue->plan.count)
      band = queue->plan.items[index];
    else
      pragmacc_choose_band(group, &band, sweep);
    if (index == queue->plan.count && (queue->has_plan = queue->has_plan && PRAGMACC_RESERVE(queue->plan, 1)))
      queue->plan.items[queue->plan.count++] = band;
    group->has_tiled |= band.end[-1].entry > sweep->entry;
    threads = pragmacc_max(threads, pragmacc_run_band(queue, &band));
  }
  return (int)threads;
}

static pragmacc_plan_key plan_key(pragmacc_group *group, int is_last) {
  pragmacc_plan_key key;
  int axis;
  key.launches = group->queue->replayed;
  key.threads = pragmacc_thread_count((double)PRAGMACC_LARGEST, group->threads);
  key.time_tile = group->time_tile;
  PRAGMACC_EACH_AXIS(axis)
    key.tile[axis] = group->tile[axis] = pragmacc_min(group->tile[axis], PRAGMACC_LARGEST);
  key.may_buffer =
      (is_last || group->is_between_scopes) && group->waiting_scopes <= 1 && group->queue->writes_temporaries;
  return key;
}

/* A plan for row tables is not kept, since they may change. */
static int run_sweeps(pragmacc_group *group, int is_last) {
  pragmacc_queue *queue = group->queue;
  pragmacc_plan_key key = plan_key(group, is_last);
  int threads;
  if (!queue->has_plan || memcmp(&key, &queue->key, sizeof key) != 0) {
    pragmacc_stop_replay(group);
    queue->key = key;
    link_sweeps(group);
    queue->has_plan = queue->tables.count == 0 && queue->records.count == queue->replayed;
  }
  threads = queue->buffer_plan ? pragmacc_run_buffered(queue->buffer_plan) : 0;
  group->has_tiled |= threads > 0;
  if (queue->buffer_plan && !threads) queue->has_plan = 0;
  if (!threads) threads = run_bands(group);
  pragmacc_judge_scopes(group, queue->plan.count);
  return threads;
}

static void finish_entry(const pragmacc_queue *queue, const pragmacc_entry *entry) {
  pragmacc_int number = entry - queue->entries.items;
  pragmacc_position start = pragmacc_position_beside(number, 0), end = pragmacc_position_beside(number, 1);
  pragmacc_visit visit;
  char *partials = queue->pool.items + entry->partials;
  if (entry->earlier_errno)
    pragmacc_log_status(queue->log, (pragmacc_status){entry->earlier_errno, 0}, &start);
  if (!entry->block && !entry->finish) return;
  pragmacc_start_visit(&visit, queue->log->what, queue->log->first);
  if (entry->block) pragmacc_combine_all(entry->site, partials, entry->blocks, entry->site->partial_size);
  if (entry->finish) entry->finish(queue->pool.items + entry->environment, partials);
  pragmacc_log_status(queue->log, pragmacc_end_visit(&visit), &end);
}

/* Returns how often the first annotated loop among them was called. */
static long finish_entries(pragmacc_queue *queue) {
  const pragmacc_entry *entry;
  const char *name = NULL;
  long calls = 0;
  PRAGMACC_EACH(entry, queue->entries) {
    finish_entry(queue, entry);
    if (!entry->site || !entry->site->name || !pragmacc_get_settings()->profile) continue;
    if (!name) name = entry->site->name;
    calls += strcmp(name, entry->site->name) == 0;
  }
  return calls;
}

/* The time is shared out among the loops as the threads have spent it. */
static void record_entries(pragmacc_group *group, double seconds, int threads, long calls) {
  const pragmacc_entry *entry;
  double ticks = 1;
  pragmacc_record(group->site, seconds, threads, calls, 0);
  pragmacc_record_guards(group->site, group->queue->guard_seconds);
  PRAGMACC_EACH(entry, group->queue->entries) ticks += (double)entry->ticks;
  PRAGMACC_EACH(entry, group->queue->entries)
    if (entry->site)
      pragmacc_record_part(group->site, entry->site->name, seconds * (double)entry->ticks / ticks);
}

static void empty_queue(pragmacc_queue *queue) {
  queue->entries.count = queue->tables.count = queue->pool.count = 0;
  queue->committed_sweeps = queue->committed_accesses = queue->committed_results = 0;
  queue->touched.count = queue->written.count = 0;
  queue->writes_integers = queue->writes_pointers = queue->writes_temporaries = 0;
  queue->status_what = queue->bands = 0;
  queue->guard_seconds = 0;
  queue->sweeps.count = queue->accesses.count = queue->results.count = 0;
}

/* The group's own code may set errno by calling libm while entries wait. Such an error comes after the
 * entries so far, and before the next. */
int pragmacc_take_errno(void) {
  pragmacc_status cleared = {0, 0};
  int error = pragmacc_get_status(PRAGMACC_SETS_ERRNO).error;
  pragmacc_deliver_status(cleared);
  return error;
}

static void drain(pragmacc_group *group, int is_last) {
  pragmacc_queue *queue = group->queue;
  PRAGMACC_PARK(ticket, queue->status_what & PRAGMACC_KEEPS_FLAGS);
  double start = pragmacc_get_settings()->profile ? pragmacc_now() : 0;
  int threads = 0, later_errno = pragmacc_take_errno();
  pragmacc_status_log log;
  long calls;
  pragmacc_open_log(queue->log = &log, queue->status_what);
  if (queue->sweeps.count > 0) threads = run_sweeps(group, is_last);
  calls = finish_entries(queue);
  if (later_errno) log.last.error = later_errno;
  pragmacc_deliver_status(log.last);
  queue->log = NULL;
  if (calls > 0) record_entries(group, pragmacc_now() - start, threads, calls);
  empty_queue(queue);
  group->is_waiting = 0;
  group->steps = 0;
}

void pragmacc_drain(pragmacc_group *group) { drain(group, 0); }

void pragmacc_close_queue(pragmacc_group *group) {
  pragmacc_queue *queue = group->queue;
  if (group->is_waiting) drain(group, 1);
  if (group->first) pragmacc_end_stretch(group);
  if (!queue) return;
  empty_queue(queue);
  pragmacc_return_queue(queue);
}

/* Whether the group's own access to these bytes must wait for the entries. */
static int conflicts(pragmacc_queue *queue, pragmacc_range range, int is_write) {
  const pragmacc_access *access;
  pragmacc_table *table;
  const pragmacc_hulls *hulls = is_write ? &queue->touched : &queue->written;
  int i;
  for (i = 0; i < queue->committed_results; i++)
    if (pragmacc_ranges_meet(queue->results.items[i], range)) return 1;
  PRAGMACC_EACH(table, queue->tables) {
    if (is_write && pragmacc_ranges_meet(pragmacc_table_entries(table), range)) return 1;
    if ((is_write || (table->rows.flags & PRAGMACC_WRITTEN)) && pragmacc_table_meets(table, range)) return 1;
  }
  i = 0;
  while (i < hulls->count && !pragmacc_ranges_meet(hulls->ranges[i], range)) i++;
  if (i < hulls->count)
    PRAGMACC_EACH(access, queue->accesses)
      if ((is_write || access->footprint.is_written) && pragmacc_ranges_meet(access->hull, range)) return 1;
  return 0;
}

void pragmacc_wait_for(pragmacc_group *group, const void *address, pragmacc_int size, int is_write) {
  if (conflicts(group->queue, pragmacc_bytes_at(address, size), is_write)) drain(group, 0);
}

void pragmacc_wait_for_tables(pragmacc_group *group) {
  if (pragmacc_is_waiting(group) && group->queue->writes_pointers) drain(group, 0);
}

void pragmacc_wait_for_indices(pragmacc_group *group) {
  if (pragmacc_is_waiting(group) && group->queue->writes_integers) drain(group, 0);
}
