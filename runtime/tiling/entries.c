/* Adds launches and postponed statements to a queue, each with all that it touches. */
#include "tiling.h"

#include <errno.h>
#include <string.h>

enum { SHORT_QUEUE = 48, MOST_SWEEPS = 1024, MOST_ACCESSES = 8192, MOST_POOL_BYTES = 1 << 22 };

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

static pragmacc_entry *add_entry(pragmacc_queue *queue, const void *environment, pragmacc_int size,
                                 pragmacc_int partial_bytes, pragmacc_finisher *finish) {
  pragmacc_int start = queue->pool.count, bytes = pragmacc_room(size) + pragmacc_room(partial_bytes);
  if (!PRAGMACC_RESERVE(queue->pool, bytes) || !PRAGMACC_RESERVE(queue->entries, 1)) return NULL;
  memcpy(queue->pool.items + start, environment, (size_t)size);
  queue->pool.count += bytes;
  queue->entries.items[queue->entries.count] =
      (pragmacc_entry){.finish = finish, .environment = start, .partials = start + pragmacc_room(size)};
  return &queue->entries.items[queue->entries.count++];
}

/* A long queue would itself push small data out of the cache. */
int pragmacc_queue_is_full(const pragmacc_group *group) {
  const pragmacc_queue *queue = group->queue;
  if (queue->entries.count == SHORT_QUEUE && !pragmacc_is_worth_tiling(group)) return 1;
  return queue->sweeps.count >= MOST_SWEEPS || queue->accesses.count >= MOST_ACCESSES ||
         queue->pool.count >= MOST_POOL_BYTES;
}

int pragmacc_start_entry(pragmacc_group *group, const pragmacc_launch *launch) {
  pragmacc_queue *queue = group->queue;
  PRAGMACC_PARK(ticket, group->is_waiting && (queue->status_what & PRAGMACC_KEEPS_FLAGS));
  if (group->is_waiting && pragmacc_queue_is_full(group)) pragmacc_drain(group);
  if (!group->is_waiting) {
    if (!(queue = group->queue = pragmacc_open_queue(queue, launch))) return 0;
    if (!pragmacc_get_context(&queue->context)) return 0;
    queue->tables.count = 0;
  }
  queue->draft_has_failed = queue->draft_must_wait = 0;
  return 1;
}

void pragmacc_add_sweep(pragmacc_group *group, int entry, int part, double work, const pragmacc_int *trips) {
  pragmacc_queue *queue = group->queue;
  pragmacc_sweep *sweep;
  if (queue->draft_has_failed || (queue->draft_has_failed = !PRAGMACC_RESERVE(queue->sweeps, 1))) return;
  sweep = memset(&queue->sweeps.items[queue->sweeps.count++], 0, sizeof *sweep);
  sweep->entry = entry;
  sweep->part = part;
  sweep->first_access = sweep->end_access = (int)queue->accesses.count;
  sweep->work = work;
  memcpy(sweep->loop_trips, trips, sizeof sweep->loop_trips);
}

static void note_write(pragmacc_queue *queue, int flags) {
  queue->writes_integers |= !(flags & PRAGMACC_FLOATS);
  queue->writes_temporaries |= !!(flags & PRAGMACC_TEMPORARY);
  queue->writes_pointers |= !(flags & (PRAGMACC_FLOATS | PRAGMACC_NO_POINTERS));
}

static int access_meets_result(const pragmacc_queue *queue, const pragmacc_access *access) {
  const pragmacc_range *result;
  for (result = queue->results.items; result < queue->results.items + queue->committed_results; result++)
    if (access->table < 0 ? pragmacc_ranges_meet(*result, access->hull)
                          : pragmacc_table_meets(&queue->tables.items[access->table], *result))
      return 1;
  return 0;
}

static void note_access(pragmacc_queue *queue, const pragmacc_access *access) {
  if (access->table < 0) add_hull(&queue->touched, access->hull);
  if (access->table < 0 && access->footprint.is_written) add_hull(&queue->written, access->hull);
  if (access->footprint.is_written) note_write(queue, access->flags);
  queue->draft_must_wait |= access_meets_result(queue, access);
}

void pragmacc_add_access(pragmacc_group *group, pragmacc_array *whole, const pragmacc_array *near, int flags,
                         int shift) {
  pragmacc_queue *queue = group->queue;
  int is_written = (flags & PRAGMACC_WRITTEN) != 0;
  pragmacc_access *access;
  if (queue->draft_has_failed || pragmacc_touches_nothing(whole)) return;
  queue->draft_has_failed = !PRAGMACC_RESERVE(queue->accesses, 1) || !pragmacc_has_sane_size(whole);
  if (queue->draft_has_failed) return;
  access = &queue->accesses.items[queue->accesses.count];
  access->table = whole->levels > 0 ? pragmacc_flatten(queue, whole, is_written) : -1;
  if ((queue->draft_has_failed = whole->levels > 0 && access->table < 0)) return;
  pragmacc_make_footprint(&access->footprint, whole, near);
  access->footprint.is_written = is_written;
  access->hull = pragmacc_hull(&access->footprint);
  access->flags = flags;
  access->shift = shift;
  note_access(queue, access);
  queue->sweeps.items[queue->sweeps.count - 1].end_access = (int)++queue->accesses.count;
}

void pragmacc_add_result(pragmacc_group *group, const void *address, pragmacc_int size, int flags) {
  pragmacc_queue *queue = group->queue;
  pragmacc_range *result;
  if (!(flags & PRAGMACC_VARIABLE)) note_write(queue, flags);
  PRAGMACC_EACH(result, queue->results)
    if (result->low == (pragmacc_int)address && result->high == result->low + size) return;
  if (PRAGMACC_RESERVE(queue->results, 1))
    queue->results.items[queue->results.count++] = pragmacc_bytes_at(address, size);
  else
    queue->draft_has_failed = 1;
}

/* Code that reads or writes errno waits for an entry that may set it, as for any result. */
static void add_errno_result(pragmacc_group *group, int what) {
  if (what & PRAGMACC_SETS_ERRNO) pragmacc_add_result(group, &errno, sizeof errno, PRAGMACC_VARIABLE);
}

static void commit_draft(pragmacc_group *group, pragmacc_entry *entry, int what) {
  pragmacc_queue *queue = group->queue;
  if (what & PRAGMACC_SETS_ERRNO) entry->earlier_errno = pragmacc_take_errno();
  queue->status_what |= what;
  queue->committed_sweeps = queue->sweeps.count;
  queue->committed_accesses = queue->accesses.count;
  queue->committed_results = queue->results.count;
  group->is_waiting = 1;
}

static int abandon_draft(pragmacc_group *group) {
  pragmacc_queue *queue = group->queue;
  queue->sweeps.count = queue->committed_sweeps;
  queue->accesses.count = queue->committed_accesses;
  queue->results.count = queue->committed_results;
  pragmacc_pause(group);
  return 0;
}

/* A loop that needs a new stack for the caller runs at once, while it can still fall back. */
int pragmacc_end_entry(pragmacc_group *group, const pragmacc_launch *launch, pragmacc_finisher *finish) {
  pragmacc_site *site = launch->site;
  pragmacc_queue *queue = group->queue;
  pragmacc_int block = site->partial_size ? pragmacc_ordered_block(launch) : 0;
  pragmacc_int blocks = block ? pragmacc_divide_up(launch->trips[0], block) : 0;
  pragmacc_int scratch_bytes = pragmacc_scratch_bytes(launch),
               list_bytes = launch->private_count * pragmacc_room(sizeof(pragmacc_scratch));
  pragmacc_context context;
  pragmacc_entry *entry;
  pragmacc_size_stacks(&context, site, launch->stack_bytes + scratch_bytes);
  add_errno_result(group, site->flags);
  if (queue->draft_has_failed || queue->draft_must_wait || context.moves_caller) return abandon_draft(group);
  entry = add_entry(queue, launch->environment, launch->environment_size,
                    list_bytes + blocks * site->partial_size, finish);
  if (!entry) return abandon_draft(group);
  entry->site = site;
  entry->leaf = pragmacc_best_leaf(site);
  entry->block = block;
  entry->blocks = blocks;
  entry->scratch = entry->partials;
  entry->partials += list_bytes;
  entry->scratch_count = launch->private_count;
  entry->scratch_bytes = scratch_bytes;
  pragmacc_note_scratch(launch, (pragmacc_scratch *)(queue->pool.items + entry->scratch));
  queue->context.is_deep |= context.is_deep;
  queue->context.is_alone |= context.is_alone;
  commit_draft(group, entry, site->flags & PRAGMACC_ALL_STATUS);
  return 1;
}

void pragmacc_describe_sweeps(const pragmacc_launch *launch, int entry) {
  const pragmacc_loop *loop = launch->loop;
  const pragmacc_footprint_row *row = loop->pcc_footprints.items;
  const pragmacc_part_row *part;
  pragmacc_int trips[PRAGMACC_AXES];
  pragmacc_array whole, near;
  int i;
  PRAGMACC_EACH(part, loop->pcc_parts) {
    PRAGMACC_EACH_AXIS(i) trips[i] = launch->values[part->trips[i]];
    pragmacc_add_sweep(launch->group, entry, (int)(part - loop->pcc_parts.items),
                       launch->work / (double)loop->pcc_parts.count, trips);
    for (i = 0; i < part->footprints; i++, row++) {
      if (row->flags & PRAGMACC_RESULT) continue;
      pragmacc_describe_footprint(launch, row, &whole, &near);
      pragmacc_add_access(launch->group, &whole, &near, row->flags, row->shift);
    }
    pragmacc_describe_scratch(launch, trips[0]);
  }
}

static void describe_results(const pragmacc_launch *launch) {
  const pragmacc_footprint_row *row;
  pragmacc_array whole, near;
  PRAGMACC_EACH(row, launch->loop->pcc_footprints) {
    if (!(row->flags & PRAGMACC_RESULT)) continue;
    pragmacc_describe_footprint(launch, row, &whole, &near);
    if (pragmacc_measure(&whole))
      pragmacc_add_result(launch->group, PRAGMACC_POINTER(whole.low), whole.high - whole.low, row->flags);
    else
      launch->group->queue->draft_has_failed = 1;
  }
}

static void describe_launch(const pragmacc_launch *launch) {
  pragmacc_queue *queue = launch->group->queue;
  const pragmacc_recorded_launch *record = pragmacc_find_record(launch);
  if (record) {
    while (queue->accesses.count < record->accesses)
      note_access(queue, &queue->accesses.items[queue->accesses.count++]);
    queue->sweeps.count = record->sweeps;
  } else {
    pragmacc_describe_sweeps(launch, (int)queue->entries.count);
  }
  describe_results(launch);
}

int pragmacc_enqueue(pragmacc_launch *launch) {
  const pragmacc_loop *loop = launch->loop;
  if (!launch->group || !launch->group->is_queueing || launch->way > 0 ||
      !pragmacc_start_entry(launch->group, launch))
    return pragmacc_next_phase(launch);
  describe_launch(launch);
  if (!pragmacc_end_entry(launch->group, launch, loop->finish)) return pragmacc_next_phase(launch);
  pragmacc_record_launch(launch);
  if (pragmacc_get_settings()->profile && pragmacc_known_memo(&loop->site))
    launch->group->queue->guard_seconds += pragmacc_now() - pragmacc_known_memo(&loop->site)->arrival;
  return PRAGMACC_QUEUED;
}

void pragmacc_postpone(pragmacc_group *group, pragmacc_finisher *statement, void *environment,
                       pragmacc_int size) {
  int ticket = pragmacc_park_status(0);
  pragmacc_entry *entry = NULL;
  add_errno_result(group, PRAGMACC_SETS_ERRNO);
  if (!group->queue->draft_has_failed && group->queue->pool.count < MOST_POOL_BYTES)
    entry = add_entry(group->queue, environment, size, 0, statement);
  if (entry) commit_draft(group, entry, PRAGMACC_SETS_ERRNO);
  pragmacc_restore_status(&ticket);
  if (entry) return;
  abandon_draft(group);
  statement(environment, NULL);
}
