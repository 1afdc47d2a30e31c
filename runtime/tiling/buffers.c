/* Runs all sweeps of a scope tile by tile, with its temporaries in a small buffer for each thread. A sweep
 * that only writes temporaries also computes the margin that later sweeps read, so tiles share nothing. */
#include "tiling.h"

#include <stdlib.h>

enum { BUFFER_ALIGNMENT = 64, STREAM_BYTES = 1 << 13, TILES_PER_THREAD = 2, MARGINS_PER_TILE = 8 };

/* Where an access of a temporary finds its data. Addresses are those of a tile at position 0. */
typedef struct {
  const pragmacc_access *access;
  const pragmacc_sweep *sweep;
  pragmacc_range bytes;
  pragmacc_int shift;
  int cluster, is_copied_in;
} buffered_access;

typedef struct {
  pragmacc_int before[PRAGMACC_AXES], after[PRAGMACC_AXES];
} sweep_margin;

typedef struct pragmacc_buffer_plan {
  const pragmacc_queue *queue;
  pragmacc_band band;
  sweep_margin *margins;     /* for each sweep */
  sweep_margin *needs;       /* for each region: the widest margin of the later sweeps that read it */
  char *is_read;             /* for each region: whether there is such a sweep */
  buffered_access *buffered; /* in the order of the sweeps */
  buffered_access **by_address;
  pragmacc_int count, bytes, tiles;
  int can_cut[PRAGMACC_AXES];
  pragmacc_int widest[PRAGMACC_AXES], longest_step[PRAGMACC_AXES];
  char *buffers;
} buffer_plan;

static int cluster_of(const buffer_plan *plan, const pragmacc_access *access) {
  return plan->queue->regions.items[access->region].cluster;
}

static int is_buffered(const buffer_plan *plan, const pragmacc_access *access) {
  return plan->queue->clusters.items[cluster_of(plan, access)].is_buffered;
}

static int find_buffered_accesses(buffer_plan *plan) {
  const pragmacc_queue *queue = plan->queue;
  pragmacc_cluster *clusters = queue->clusters.items;
  const pragmacc_sweep *sweep;
  const pragmacc_access *access;
  PRAGMACC_EACH(access, queue->accesses)
    if (access->footprint.is_written) clusters[cluster_of(plan, access)].is_buffered = 1;
  PRAGMACC_EACH(access, queue->accesses)
    if (!(access->flags & PRAGMACC_TEMPORARY)) clusters[cluster_of(plan, access)].is_buffered = 0;
  PRAGMACC_EACH(sweep, queue->sweeps) {
    PRAGMACC_EACH_ACCESS(access, queue, sweep) {
      if (!is_buffered(plan, access)) continue;
      plan->buffered[plan->count] =
          (buffered_access){.access = access, .sweep = sweep, .cluster = cluster_of(plan, access)};
      plan->by_address[plan->count] = &plan->buffered[plan->count];
      plan->count++;
    }
  }
  return plan->count > 0;
}

static void widen_margin(sweep_margin *margin, int axis, pragmacc_int before, pragmacc_int after) {
  margin->before[axis] = pragmacc_max(margin->before[axis], before);
  margin->after[axis] = pragmacc_max(margin->after[axis], after);
}

/* A tile from p to q holds the iterations of a sweep from p - before to q + after. */
static void find_margin(buffer_plan *plan, const pragmacc_sweep *sweep, sweep_margin *margin) {
  const pragmacc_access *access;
  const pragmacc_link *link;
  int axis;
  PRAGMACC_EACH_AXIS(axis) {
    margin->before[axis] = sweep->place[axis];
    margin->after[axis] = -sweep->place[axis];
  }
  PRAGMACC_EACH_ACCESS(access, plan->queue, sweep)
    if (access->footprint.is_written && is_buffered(plan, access))
      PRAGMACC_EACH_LINK(link, plan->queue, access->region)
        if (plan->is_read[link->earlier])
          PRAGMACC_EACH_AXIS(axis)
            widen_margin(margin, axis, plan->needs[link->earlier].before[axis] + link->distance.most[axis],
                         plan->needs[link->earlier].after[axis] - link->distance.least[axis]);
}

static void find_margins(buffer_plan *plan) {
  const pragmacc_queue *queue = plan->queue;
  const pragmacc_access *access;
  pragmacc_int s;
  int axis;
  for (s = queue->sweeps.count - 1; s >= 0; s--) {
    const sweep_margin *margin = &plan->margins[s];
    find_margin(plan, &queue->sweeps.items[s], &plan->margins[s]);
    PRAGMACC_EACH_ACCESS(access, queue, &queue->sweeps.items[s]) {
      if (access->footprint.is_written || !is_buffered(plan, access)) continue;
      if (!plan->is_read[access->region]) plan->needs[access->region] = *margin;
      plan->is_read[access->region] = 1;
      PRAGMACC_EACH_AXIS(axis)
        widen_margin(&plan->needs[access->region], axis, margin->before[axis], margin->after[axis]);
    }
  }
}

/* An axis can be cut only if tiles share no data that are stored in the program's arrays. So a sweep that has
 * a dependence through such data may have no margin, and both ends of the dependence must lie at one
 * position. */
static void check_stored_access(buffer_plan *plan, const pragmacc_sweep *sweep, const pragmacc_access *access,
                                int axis, int has_margin) {
  const pragmacc_queue *queue = plan->queue;
  const pragmacc_link *link;
  if (queue->regions.items[access->region].first_link &&
      queue->regions.items[access->region].place[axis] != sweep->place[axis])
    plan->can_cut[axis] = 0;
  PRAGMACC_EACH_LINK(link, queue, access->region) {
    pragmacc_int gap = sweep->place[axis] - queue->regions.items[link->earlier].place[axis];
    int is_alone = link->earlier == access->region && queue->entries.items[sweep->entry].block;
    if (has_margin || (!is_alone && (link->distance.least[axis] != gap || link->distance.most[axis] != gap)))
      plan->can_cut[axis] = 0;
  }
}

static void check_axis(buffer_plan *plan, int axis) {
  const pragmacc_queue *queue = plan->queue;
  const pragmacc_sweep *sweep;
  const pragmacc_access *access;
  plan->can_cut[axis] = axis < queue->axes;
  PRAGMACC_EACH(sweep, queue->sweeps) {
    const sweep_margin *margin = &plan->margins[sweep - queue->sweeps.items];
    pragmacc_int width = margin->before[axis] + margin->after[axis];
    plan->widest[axis] = pragmacc_max(plan->widest[axis], width);
    if (width > 0 && queue->entries.items[sweep->entry].block) plan->can_cut[axis] = 0;
    PRAGMACC_EACH_ACCESS(access, queue, sweep) {
      pragmacc_int step = pragmacc_step_on(&access->footprint, axis);
      if (!is_buffered(plan, access)) check_stored_access(plan, sweep, access, axis, width > 0);
      plan->longest_step[axis] = pragmacc_max(plan->longest_step[axis], labs(step));
    }
  }
  if (2 * plan->widest[axis] >= pragmacc_length(plan->band.positions[axis])) plan->can_cut[axis] = 0;
}

/* Accesses that share a buffer must move alike from tile to tile. */
static void check_steps(buffer_plan *plan) {
  const pragmacc_region *region;
  int axis;
  PRAGMACC_EACH(region, plan->queue->regions)
    if (region > plan->queue->regions.items && region[-1].cluster == region->cluster &&
        is_buffered(plan, region->access))
      PRAGMACC_EACH_AXIS(axis)
        if (pragmacc_step_on(&region[-1].access->footprint, axis) !=
            pragmacc_step_on(&region->access->footprint, axis))
          plan->can_cut[axis] = 0;
}

static int is_cut(const buffer_plan *plan, pragmacc_int axis) {
  return axis != PRAGMACC_NO_AXIS && plan->band.slabs[axis] > 1;
}

/* The iterations of a sweep, on an axis that is cut, in the tile whose corner is at these positions. */
static pragmacc_range span_in_tile(const buffer_plan *plan, const pragmacc_sweep *sweep,
                                   const pragmacc_int *corner, pragmacc_int axis) {
  const sweep_margin *margin = &plan->margins[sweep - plan->queue->sweeps.items];
  return pragmacc_between(corner[axis] - margin->before[axis],
                          corner[axis] + plan->band.block[axis] + margin->after[axis]);
}

static pragmacc_range bytes_in_tile(const buffer_plan *plan, const buffered_access *item,
                                    const pragmacc_int *corner) {
  pragmacc_footprint part = item->access->footprint;
  pragmacc_term *term;
  PRAGMACC_EACH_TERM(term, &part)
    if (is_cut(plan, term->axis))
      pragmacc_bound_term(term, span_in_tile(plan, item->sweep, corner, term->axis));
  return pragmacc_hull(&part);
}

static int by_cluster_and_address(const void *left, const void *right) {
  const buffered_access *a = *(buffered_access *const *)left, *b = *(buffered_access *const *)right;
  if (a->cluster != b->cluster) return a->cluster - b->cluster;
  return (a->bytes.low > b->bytes.low) - (a->bytes.low < b->bytes.low);
}

/* Accesses that overlap in a tile lie in one stretch of the buffer, as they do in the array. */
static void lay_out(buffer_plan *plan) {
  static const pragmacc_int origin[PRAGMACC_AXES] = {0, 0, 0};
  pragmacc_int i, end = 0, shift = 0;
  int cluster = -1;
  for (i = 0; i < plan->count; i++) plan->buffered[i].bytes = bytes_in_tile(plan, &plan->buffered[i], origin);
  qsort((void *)plan->by_address, (size_t)plan->count, sizeof *plan->by_address, by_cluster_and_address);
  plan->bytes = 0;
  for (i = 0; i < plan->count; i++) {
    buffered_access *item = plan->by_address[i];
    if (item->cluster != cluster || item->bytes.low >= end) {
      cluster = item->cluster;
      shift = (plan->bytes - item->bytes.low + 2L * BUFFER_ALIGNMENT) & -(pragmacc_int)BUFFER_ALIGNMENT;
      end = item->bytes.high;
    }
    end = pragmacc_max(end, item->bytes.high);
    item->shift = shift;
    plan->bytes = (end + shift + BUFFER_ALIGNMENT) & -(pragmacc_int)BUFFER_ALIGNMENT;
  }
}

/* From the outer axis inwards, tiles shrink until the buffer fits the cache and every thread has some. */
static void choose_tiles(buffer_plan *plan, const pragmacc_group *group) {
  const pragmacc_settings *settings = pragmacc_get_settings();
  pragmacc_band *band = &plan->band;
  pragmacc_int room = settings->inner_cache / 4, wanted = (pragmacc_int)TILES_PER_THREAD * band->threads;
  int axis;
  PRAGMACC_EACH_AXIS(axis) band->slabs[axis] = 1;
  plan->tiles = 1;
  lay_out(plan);
  PRAGMACC_EACH_AXIS(axis) {
    pragmacc_int extent = band->positions[axis].high - band->positions[axis].low, block = extent;
    if (!plan->can_cut[axis]) continue;
    if (plan->bytes > room) block = (pragmacc_int)((double)block * (double)room / (double)plan->bytes);
    block = pragmacc_max(block, MARGINS_PER_TILE * plan->widest[axis]);
    block = pragmacc_max(block, pragmacc_divide_up(STREAM_BYTES, pragmacc_max(plan->longest_step[axis], 1)));
    if (band->threads > 1 && plan->tiles < wanted)
      block = pragmacc_min(block, pragmacc_divide_up(extent * plan->tiles, wanted));
    if (settings->is_forced) block = pragmacc_max(2 + axis, extent / 16);
    if (group->tile[axis] > 0) block = group->tile[axis];
    band->slabs[axis] = pragmacc_divide_up(extent, block);
    band->block[axis] = pragmacc_divide_up(extent, band->slabs[axis]);
    plan->tiles *= band->slabs[axis];
    lay_out(plan);
  }
}

static int is_filled_earlier(const pragmacc_queue *queue, const buffered_access *item) {
  const pragmacc_link *link;
  PRAGMACC_EACH_LINK(link, queue, item->access->region) {
    const pragmacc_region *other = &queue->regions.items[link->earlier];
    if (other->filled_by && other->filled_by != item->sweep &&
        pragmacc_covers(&other->access->footprint, &item->access->footprint))
      return 1;
  }
  return 0;
}

/* A read that no earlier sweep is sure to supply may see a value from before the scope, which must be copied
 * into the buffer. Returns 0 if such bytes cannot be read. */
static int find_copies(buffer_plan *plan) {
  buffered_access *item;
  for (item = plan->buffered; item < plan->buffered + plan->count; item++) {
    const pragmacc_access *access = item->access;
    pragmacc_region *region = &plan->queue->regions.items[access->region];
    if ((access->flags & PRAGMACC_FILLS) && !region->filled_by) region->filled_by = item->sweep;
    item->is_copied_in = !access->footprint.is_written && !(access->flags & PRAGMACC_READS_OWN) &&
                         !is_filled_earlier(plan->queue, item);
    if (item->is_copied_in && !pragmacc_is_readable(access->hull.low, access->hull.high)) return 0;
  }
  return 1;
}

static pragmacc_int shift_in_tile(const buffer_plan *plan, const buffered_access *item,
                                  const pragmacc_int *corner, const char *buffer) {
  pragmacc_int shift = (pragmacc_int)buffer + item->shift;
  int axis;
  PRAGMACC_EACH_AXIS(axis)
    if (is_cut(plan, axis)) shift -= corner[axis] * pragmacc_step_on(&item->access->footprint, axis);
  return shift;
}

static void copy_into_tile(const buffer_plan *plan, const pragmacc_int *corner, const char *buffer) {
  const buffered_access *item;
  for (item = plan->buffered; item < plan->buffered + plan->count; item++) {
    pragmacc_range bytes;
    if (!item->is_copied_in) continue;
    bytes = pragmacc_common(bytes_in_tile(plan, item, corner), item->access->hull);
    if (bytes.low < bytes.high)
      pragmacc_copy_unwatched(bytes.low, bytes.high, shift_in_tile(plan, item, corner, buffer));
  }
}

static void run_buffered_tile(const buffer_plan *plan, const pragmacc_int *corner, const char *buffer) {
  const pragmacc_queue *queue = plan->queue;
  const buffered_access *item = plan->buffered;
  const pragmacc_sweep *sweep;
  int axis;
  copy_into_tile(plan, corner, buffer);
  PRAGMACC_EACH(sweep, queue->sweeps) {
    pragmacc_int shifts[PRAGMACC_MOST_SHIFTS] = {0};
    pragmacc_range ranges[PRAGMACC_AXES];
    for (; item < plan->buffered + plan->count && item->sweep == sweep; item++)
      shifts[item->access->shift] = shift_in_tile(plan, item, corner, buffer);
    PRAGMACC_EACH_AXIS(axis)
      ranges[axis] = is_cut(plan, axis) ? span_in_tile(plan, sweep, corner, axis)
                                        : pragmacc_between(0, sweep->trips[axis]);
    pragmacc_run_sweep(queue, sweep, ranges, shifts);
  }
}

static void run_numbered_tile(void *state, pragmacc_int tile, int thread) {
  const buffer_plan *plan = state;
  const pragmacc_band *band = &plan->band;
  pragmacc_int corner[PRAGMACC_AXES];
  int axis;
  for (axis = PRAGMACC_AXES - 1; axis >= 0; tile /= band->slabs[axis--])
    corner[axis] = band->positions[axis].low + tile % band->slabs[axis] * band->block[axis];
  run_buffered_tile(plan, corner, plan->buffers + thread * plan->bytes);
}

/* Buffers must be much smaller than the arrays, and leave no threads idle. */
static int is_worth_it(const buffer_plan *plan) {
  const pragmacc_settings *settings = pragmacc_get_settings();
  if (settings->is_forced) return plan->tiles > 1;
  return plan->tiles >= plan->band.threads && plan->bytes <= 2 * settings->outer_cache;
}

static int fill_plan(buffer_plan *plan, const pragmacc_group *group) {
  pragmacc_queue *queue = group->queue;
  int axis;
  if (!find_buffered_accesses(plan) || !find_copies(plan)) return 0;
  pragmacc_start_band(queue, &plan->band, queue->sweeps.items);
  while (plan->band.end < queue->sweeps.items + queue->sweeps.count)
    pragmacc_include_sweep(queue, &plan->band);
  plan->band.threads = pragmacc_thread_count(plan->band.work, group->threads);
  find_margins(plan);
  PRAGMACC_EACH_AXIS(axis) check_axis(plan, axis);
  check_steps(plan);
  choose_tiles(plan, group);
  return is_worth_it(plan);
}

buffer_plan *pragmacc_plan_buffers(const pragmacc_group *group) {
  const pragmacc_queue *queue = group->queue;
  size_t sweeps = (size_t)queue->sweeps.count, accesses = (size_t)queue->accesses.count;
  buffer_plan *plan = calloc(1, sizeof *plan + (sweeps + accesses) * sizeof *plan->margins +
                                    accesses * (sizeof *plan->buffered + sizeof *plan->by_address + 1));
  if (!plan) return NULL;
  plan->queue = queue;
  plan->margins = (sweep_margin *)(plan + 1);
  plan->needs = plan->margins + sweeps;
  plan->buffered = (buffered_access *)(plan->needs + accesses);
  plan->by_address = (buffered_access **)(plan->buffered + accesses);
  plan->is_read = (char *)(plan->by_address + accesses);
  if (fill_plan(plan, group)) return plan;
  free(plan);
  return NULL;
}

int pragmacc_run_buffered(buffer_plan *plan) {
  int threads = (int)pragmacc_min(plan->band.threads, plan->tiles);
  char *memory = malloc((size_t)(threads * plan->bytes + BUFFER_ALIGNMENT));
  if (!memory) return 0;
  plan->buffers = memory + (-(pragmacc_int)memory & (BUFFER_ALIGNMENT - 1));
  threads = pragmacc_run_chunks(threads, &plan->queue->context, plan->tiles, 1, run_numbered_tile, plan);
  free(memory);
  return threads;
}
