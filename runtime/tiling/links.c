/* The dependences between sweeps. Each step of a time loop repeats the same few footprints, so they are
 * compared once, as regions. */
#include "tiling.h"

#include <stdlib.h>
#include <string.h>

enum { OPERATIONS_PER_LINK = 400 };

static int compare_footprints(const pragmacc_access *a, const pragmacc_access *b) {
  if (a->hull.low != b->hull.low) return a->hull.low < b->hull.low ? -1 : 1;
  return memcmp(
      &a->footprint, &b->footprint,
      (size_t)((const char *)(a->footprint.terms + a->footprint.rank) - (const char *)&a->footprint));
}

static int compare_regions(const void *left, const void *right) {
  return compare_footprints(((const pragmacc_region *)left)->access,
                            ((const pragmacc_region *)right)->access);
}

/* Accesses with equal footprints get one region. The regions are sorted by their first bytes. */
static void find_regions(pragmacc_queue *queue) {
  pragmacc_region *regions = queue->regions.items;
  pragmacc_int i, count = 0;
  memset(regions, 0, (size_t)queue->accesses.count * sizeof *regions);
  for (i = 0; i < queue->accesses.count; i++) regions[i].access = &queue->accesses.items[i];
  qsort(regions, (size_t)queue->accesses.count, sizeof *regions, compare_regions);
  for (i = 0; i < queue->accesses.count; i++) {
    pragmacc_access *access = (pragmacc_access *)regions[i].access;
    if (count == 0 || compare_footprints(regions[count - 1].access, access) != 0)
      regions[count++].access = access;
    access->region = (int)count - 1;
  }
  queue->regions.count = count;
}

static void find_clusters(pragmacc_queue *queue) {
  pragmacc_cluster *cluster = NULL;
  pragmacc_region *region;
  pragmacc_int end = 0;
  int axis;
  PRAGMACC_EACH(region, queue->regions) {
    double bytes = pragmacc_volume(&region->access->footprint);
    PRAGMACC_EACH_AXIS(axis) region->users[axis] = pragmacc_users(&region->access->footprint, axis);
    if (!cluster || region->access->hull.low >= end) {
      cluster = &queue->clusters.items[queue->clusters.count++];
      *cluster = (pragmacc_cluster){0};
      end = region->access->hull.high;
    }
    end = pragmacc_max(end, region->access->hull.high);
    if (bytes > cluster->bytes) cluster->bytes = bytes;
    region->cluster = (int)queue->clusters.count - 1;
  }
}

static void add_link(pragmacc_queue *queue, int earlier, int later, const pragmacc_distance *distance) {
  pragmacc_region *sink = &queue->regions.items[later];
  pragmacc_link *link = &queue->links.items[queue->links.count];
  int axis;
  *link = (pragmacc_link){earlier, sink->first_link, *distance};
  sink->first_link = (int)queue->links.count++;
  PRAGMACC_EACH_AXIS(axis) {
    pragmacc_range sources = queue->regions.items[earlier].users[axis];
    link->sinks[axis] =
        pragmacc_common(sink->users[axis], pragmacc_between(sources.low - distance->most[axis],
                                                            sources.high - distance->least[axis]));
  }
}

static int link_pair(pragmacc_queue *queue, int first, int second) {
  const pragmacc_footprint *a = &queue->regions.items[first].access->footprint,
                           *b = &queue->regions.items[second].access->footprint;
  pragmacc_distance forth, back;
  int axis;
  if (!(a->is_written || b->is_written) || !pragmacc_find_distance(a, b, &forth)) return 1;
  if (!PRAGMACC_RESERVE(queue->links, 2)) return 0;
  PRAGMACC_EACH_AXIS(axis) {
    back.least[axis] = -forth.most[axis];
    back.most[axis] = -forth.least[axis];
  }
  add_link(queue, first, second, &forth);
  if (first != second) add_link(queue, second, first, &back);
  return 1;
}

int pragmacc_link_regions(pragmacc_queue *queue, double budget) {
  const pragmacc_region *regions;
  int first, second;
  queue->regions.count = queue->clusters.count = queue->links.count = 0;
  if (!PRAGMACC_RESERVE(queue->regions, queue->accesses.count + 1) ||
      !PRAGMACC_RESERVE(queue->clusters, queue->accesses.count + 1) || !PRAGMACC_RESERVE(queue->links, 1))
    return 0;
  queue->links.count = 1;
  find_regions(queue);
  find_clusters(queue);
  regions = queue->regions.items;
  for (first = 0; first < queue->regions.count; first++)
    for (second = first;
         second < queue->regions.count && regions[second].access->hull.low < regions[first].access->hull.high;
         second++)
      if ((budget -= OPERATIONS_PER_LINK) < 0 || !link_pair(queue, first, second)) return 0;
  return 1;
}

static void mark_placed(pragmacc_queue *queue, pragmacc_sweep *sweep) {
  const pragmacc_access *access;
  sweep->is_placed = 1;
  PRAGMACC_EACH_ACCESS(access, queue, sweep) {
    pragmacc_region *region = &queue->regions.items[access->region];
    if (!region->is_placed) memcpy(region->place, sweep->place, sizeof region->place);
    region->is_placed = 1;
  }
}

/* On each axis, places the sweep in the middle of its narrowest range of distances so far. A link that
 * concerns only a few of its iterations may come from the other end of a periodic axis, so it counts as the
 * widest. */
static void place_by_link(pragmacc_sweep *sweep, const pragmacc_region *other, const pragmacc_link *link,
                          pragmacc_int *narrowest) {
  int axis;
  PRAGMACC_EACH_AXIS(axis) {
    pragmacc_int width = link->distance.most[axis] - link->distance.least[axis];
    pragmacc_int rank =
        2 * pragmacc_length(link->sinks[axis]) < sweep->trips[axis] ? PRAGMACC_LARGEST : width;
    if (narrowest[axis] >= 0 && rank >= narrowest[axis]) continue;
    narrowest[axis] = rank;
    sweep->place[axis] = other->place[axis] + link->distance.least[axis] + width / 2;
  }
}

/* Returns whether it depends on a region that has its place; unless it `takes_any`, with most of its
 * iterations. */
static int place_by_links(const pragmacc_queue *queue, pragmacc_sweep *sweep, int takes_any) {
  pragmacc_int narrowest[PRAGMACC_AXES] = {-1, -1, -1};
  const pragmacc_access *access;
  const pragmacc_link *link;
  PRAGMACC_EACH_ACCESS(access, queue, sweep)
    PRAGMACC_EACH_LINK(link, queue, access->region) {
      const pragmacc_region *other = &queue->regions.items[link->earlier];
      if (other->is_placed) place_by_link(sweep, other, link, narrowest);
    }
  return narrowest[0] >= 0 && (takes_any || narrowest[0] < PRAGMACC_LARGEST);
}

/* The largest sweep that is left starts at 0, and those that are linked to it follow. */
void pragmacc_place_sweeps(pragmacc_queue *queue) {
  int takes_any = 0;
  for (;;) {
    pragmacc_sweep *sweep, *largest = NULL;
    int has_spread = 0;
    PRAGMACC_EACH(sweep, queue->sweeps) {
      if (sweep->is_placed) continue;
      if (place_by_links(queue, sweep, takes_any)) {
        mark_placed(queue, sweep);
        has_spread = 1;
        takes_any = 0;
      } else if (!largest || sweep->work > largest->work) {
        largest = sweep;
      }
    }
    if (!largest) return;
    if (!has_spread && takes_any) mark_placed(queue, largest);
    takes_any = !has_spread && !takes_any;
  }
}
