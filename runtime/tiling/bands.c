/* Chooses how many sweeps go through the data together, and the slabs and blocks that they go in. */
#include "tiling.h"

enum {
  LONG_ROW = 512,       /* the unit-stride axis is not cut shorter for the caches, */
  SHORTEST_SLAB = 64,   /* or shorter than this for threads */
  WIDTHS_PER_AXIS = 8,  /* with wider wedges, too much work has too few threads */
  SLABS_PER_THREAD = 4, /* where iterations differ in cost */
  RIMS_PER_BAND = 8,    /* a rim gains nothing, so it must be a small part */
  FORCED_SWEEPS = 7
};

static pragmacc_int extent_of(const pragmacc_band *band, int axis) {
  return pragmacc_length(band->positions[axis]);
}

static int meets_interior(const pragmacc_sweep *sweep, const pragmacc_range *iterations) {
  int axis;
  PRAGMACC_EACH_AXIS(axis)
    if (pragmacc_length(pragmacc_common(sweep->interior[axis], iterations[axis])) == 0) return 0;
  return 1;
}

static void follow_links(const pragmacc_queue *queue, pragmacc_sweep *sweep) {
  const pragmacc_access *access;
  const pragmacc_link *link;
  int axis;
  PRAGMACC_EACH_ACCESS(access, queue, sweep)
    PRAGMACC_EACH_LINK(link, queue, access->region) {
      const pragmacc_region *earlier = &queue->regions.items[link->earlier];
      if (earlier->skewed_band == queue->bands && meets_interior(sweep, link->sinks))
        PRAGMACC_EACH_AXIS(axis) {
          sweep->ahead[axis] =
              pragmacc_max(sweep->ahead[axis], earlier->ahead[axis] + link->distance.most[axis]);
          sweep->behind[axis] =
              pragmacc_min(sweep->behind[axis], earlier->behind[axis] + link->distance.least[axis]);
        }
    }
}

static void mark_regions(pragmacc_queue *queue, pragmacc_band *band, const pragmacc_sweep *sweep) {
  const pragmacc_access *access;
  int axis;
  PRAGMACC_EACH_ACCESS(access, queue, sweep) {
    pragmacc_region *region = &queue->regions.items[access->region];
    pragmacc_cluster *cluster = &queue->clusters.items[region->cluster];
    int is_new = region->skewed_band != queue->bands, is_skewed = meets_interior(sweep, region->users);
    PRAGMACC_EACH_AXIS(axis) {
      region->interior[axis] = region->band == queue->bands
                                   ? pragmacc_common(region->interior[axis], sweep->interior[axis])
                                   : sweep->interior[axis];
      if (!is_skewed) continue;
      if (is_new || sweep->ahead[axis] > region->ahead[axis]) region->ahead[axis] = sweep->ahead[axis];
      if (is_new || sweep->behind[axis] < region->behind[axis]) region->behind[axis] = sweep->behind[axis];
    }
    if (is_skewed) region->skewed_band = queue->bands;
    if (cluster->band != queue->bands) band->bytes += cluster->bytes;
    region->band = cluster->band = queue->bands;
  }
}

void pragmacc_start_band(pragmacc_queue *queue, pragmacc_band *band, pragmacc_sweep *first) {
  int axis;
  *band = (pragmacc_band){.first = first, .end = first};
  PRAGMACC_EACH_AXIS(axis) band->positions[axis].low = band->positions[axis].high = first->place[axis];
  queue->bands++;
}

void pragmacc_include_sweep(pragmacc_queue *queue, pragmacc_band *band) {
  pragmacc_sweep *sweep = band->end++;
  int axis;
  PRAGMACC_EACH_AXIS(axis) sweep->ahead[axis] = sweep->behind[axis] = sweep->place[axis];
  pragmacc_find_interior(queue, band, sweep);
  if (queue->is_linked) follow_links(queue, sweep);
  if (queue->is_linked) mark_regions(queue, band, sweep);
  PRAGMACC_EACH_AXIS(axis) {
    pragmacc_range *positions = &band->positions[axis];
    positions->low = pragmacc_min(positions->low, sweep->place[axis]);
    positions->high = pragmacc_max(positions->high, sweep->place[axis] + sweep->trips[axis]);
    band->width[axis] = pragmacc_max(band->width[axis], sweep->ahead[axis] - sweep->behind[axis]);
    band->skew[axis] = pragmacc_max(band->skew[axis], sweep->ahead[axis] - sweep->place[axis]);
  }
  band->work += sweep->work;
  band->rim_work += sweep->rim_work;
  band->is_uneven |= (queue->entries.items[sweep->entry].site->flags & PRAGMACC_UNEVEN) != 0;
}

/* A slab must be at least as thick as a wedge is wide, so that the wedges at two cuts do not meet. */
static pragmacc_int most_slabs(const pragmacc_queue *queue, const pragmacc_band *band, int axis) {
  pragmacc_int extent = extent_of(band, axis), thinnest = pragmacc_max(band->width[axis], 1);
  if (pragmacc_get_settings()->is_forced) return pragmacc_max(extent / thinnest, 1);
  if (band->width[axis] * WIDTHS_PER_AXIS > extent) return 1;
  if (axis == queue->axes - 1 && (axis > 0 || !band->is_uneven))
    thinnest = pragmacc_max(thinnest, SHORTEST_SLAB);
  return pragmacc_max(extent / thinnest, 1);
}

/* The fraction of the axis in its thickest slab. */
static double slab_fraction(const pragmacc_band *band, int axis, pragmacc_int slabs) {
  return (double)pragmacc_divide_up(extent_of(band, axis), slabs) / (double)extent_of(band, axis);
}

/* Cuts one or two axes, and returns the time that the band then takes, relative to its time on one thread.
 * Cutting the unit-stride axis costs more, and so does each further axis with wedges. */
static double choose_slabs(const pragmacc_queue *queue, pragmacc_band *band) {
  pragmacc_int rounds = band->is_uneven && band->threads > 1 ? SLABS_PER_THREAD : 1;
  pragmacc_int wanted = band->threads * rounds, count[2];
  double best = 2;
  int outer, inner, axis;
  for (outer = 0; outer < queue->axes; outer++)
    for (inner = outer + 1; inner <= queue->axes; inner++) {
      pragmacc_int inner_limit = inner < queue->axes ? most_slabs(queue, band, inner) : 1;
      for (count[0] = pragmacc_min(wanted, most_slabs(queue, band, outer)); count[0] > 0; count[0]--) {
        double time = slab_fraction(band, outer, count[0]);
        count[1] = pragmacc_min(wanted / count[0], inner_limit);
        if (count[1] > 1)
          time *= slab_fraction(band, inner, count[1]) * (inner == queue->axes - 1 ? 1.25 : 1.05);
        if (outer > 0 && count[0] > 1) time *= outer == queue->axes - 1 ? 1.25 : 1.02;
        if (time >= best) continue;
        best = time;
        PRAGMACC_EACH_AXIS(axis) band->slabs[axis] = axis == outer ? count[0] : axis == inner ? count[1] : 1;
      }
    }
  return best;
}

static int is_narrow(const pragmacc_band *band, int axis) {
  return 2 * band->skew[axis] < extent_of(band, axis) - 1;
}

/* The first narrow axis is the front: the sweeps follow each other along it, so all that lies between the
 * first and the last must stay in the cache. Blocks on the later axes make that less. Returns its bytes. */
static double choose_blocks(const pragmacc_queue *queue, pragmacc_band *band) {
  const pragmacc_settings *settings = pragmacc_get_settings();
  double bytes = band->bytes, per_position;
  int front = 0, axis;
  PRAGMACC_EACH_AXIS(axis) band->block[axis] = PRAGMACC_SATURATED;
  while (front < queue->axes && !is_narrow(band, front)) front++;
  if (band->end - band->first == 1 || bytes < (double)band->threads * (double)settings->inner_cache / 2)
    return 0;
  if (front == queue->axes) return bytes / band->threads;
  bytes *= (double)(band->skew[front] + 1) / (double)extent_of(band, front);
  for (axis = front + 1; axis < queue->axes && bytes > (double)settings->outer_cache; axis++) {
    pragmacc_int extent = extent_of(band, axis);
    pragmacc_int least = pragmacc_max(4 * band->skew[axis], axis == queue->axes - 1 ? LONG_ROW : 4);
    pragmacc_int blocks =
        pragmacc_min((pragmacc_int)(bytes / (double)settings->outer_cache) + 1, extent / least);
    if (blocks < 2) continue;
    band->block[axis] = pragmacc_divide_up(extent + band->skew[axis], blocks);
    bytes /= (double)blocks;
  }
  per_position = bytes / (double)(band->skew[front] + 1);
  band->block[front] = (pragmacc_int)((double)settings->inner_cache / 4 / per_position) + 1;
  if (front == queue->axes - 2)
    band->block[front] += band->block[front] % 2; /* rows may be jammed in pairs */
  if (front == queue->axes - 1) band->block[front] = (band->block[front] / LONG_ROW + 1) * LONG_ROW;
  return bytes;
}

/* Chooses its threads, slabs and blocks. Returns whether the band keeps the threads about as busy as one
 * sweep would, and its data in the cache. */
static int plan_band(const pragmacc_group *group, pragmacc_band *band) {
  const pragmacc_queue *queue = group->queue;
  const pragmacc_settings *settings = pragmacc_get_settings();
  pragmacc_band unskewed;
  double bytes, time;
  int axis;
  band->threads = pragmacc_thread_count(band->work, group->threads);
  time = choose_slabs(queue, band);
  bytes = choose_blocks(queue, band);
  PRAGMACC_EACH_AXIS(axis) {
    if (settings->is_forced) band->block[axis] = pragmacc_max(3 + 2 * axis, extent_of(band, axis) / 16);
    if (group->tile[axis] > 0) band->block[axis] = group->tile[axis];
  }
  if (band->threads > 1 && time * band->threads > 1.3) {
    unskewed = *band;
    PRAGMACC_EACH_AXIS(axis) unskewed.width[axis] = 0;
    if (time > (settings->is_forced ? 2 : 1.3) * choose_slabs(queue, &unskewed) ||
        (time > 0.9 && choose_slabs(queue, &unskewed) < 0.9))
      return 0;
  }
  if (band->rim_work * (settings->is_forced ? 1.2 : RIMS_PER_BAND) > band->work) return 0;
  if (group->time_tile > 0) return 1;
  return settings->is_forced ? band->end - band->first <= FORCED_SWEEPS
                             : bytes <= (double)settings->outer_cache;
}

void pragmacc_choose_band(const pragmacc_group *group, pragmacc_band *band, pragmacc_sweep *first) {
  pragmacc_queue *queue = group->queue;
  pragmacc_start_band(queue, band, first);
  pragmacc_include_sweep(queue, band);
  plan_band(group, band);
  while (queue->is_linked && band->end < queue->sweeps.items + queue->sweeps.count) {
    pragmacc_band longer = *band;
    pragmacc_include_sweep(queue, &longer);
    if (!plan_band(group, &longer)) return;
    *band = longer;
  }
}
