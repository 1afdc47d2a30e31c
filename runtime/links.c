/* The dependences between sweeps. Each step of a time loop repeats the same few footprints, so they are
 * compared once, as shapes. */
#include "backlog.h"

#include <stdlib.h>
#include <string.h>

enum { OPERATIONS_PER_LINK = 400 };

static int compare_footprints(const pragmacc_use *a, const pragmacc_use *b) {
  if (a->hull.low != b->hull.low) return a->hull.low < b->hull.low ? -1 : 1;
  return memcmp(
      &a->footprint, &b->footprint,
      (size_t)((const char *)(a->footprint.terms + a->footprint.rank) - (const char *)&a->footprint));
}

static int compare_shapes(const void *left, const void *right) {
  return compare_footprints(((const pragmacc_shape *)left)->use, ((const pragmacc_shape *)right)->use);
}

/* They end up in the order of their first bytes. */
static void find_shapes(pragmacc_backlog *backlog) {
  pragmacc_shape *shapes = backlog->shapes.items;
  pragmacc_int i, count = 0;
  memset(shapes, 0, (size_t)backlog->uses.count * sizeof *shapes);
  for (i = 0; i < backlog->uses.count; i++) shapes[i].use = &backlog->uses.items[i];
  qsort(shapes, (size_t)backlog->uses.count, sizeof *shapes, compare_shapes);
  for (i = 0; i < backlog->uses.count; i++) {
    pragmacc_use *use = (pragmacc_use *)shapes[i].use;
    if (count == 0 || compare_footprints(shapes[count - 1].use, use) != 0) shapes[count++].use = use;
    use->shape = (int)count - 1;
  }
  backlog->shapes.count = count;
}

static void find_clusters(pragmacc_backlog *backlog) {
  pragmacc_cluster *cluster = NULL;
  pragmacc_shape *shape;
  pragmacc_int end = 0;
  PRAGMACC_EACH(shape, backlog->shapes) {
    double bytes = pragmacc_volume(&shape->use->footprint);
    if (!cluster || shape->use->hull.low >= end) {
      cluster = &backlog->clusters.items[backlog->clusters.count++];
      cluster->bytes = cluster->band = 0;
      end = shape->use->hull.high;
    }
    end = pragmacc_max(end, shape->use->hull.high);
    if (bytes > cluster->bytes) cluster->bytes = bytes;
    shape->cluster = (int)backlog->clusters.count - 1;
  }
}

static void add_link(pragmacc_backlog *backlog, int earlier, int later, const pragmacc_distance *distance) {
  pragmacc_link *link = &backlog->links.items[backlog->links.count];
  link->earlier = earlier;
  link->distance = *distance;
  link->next = backlog->shapes.items[later].first_link;
  backlog->shapes.items[later].first_link = (int)backlog->links.count++;
}

static int link_pair(pragmacc_backlog *backlog, int first, int second) {
  const pragmacc_footprint *a = &backlog->shapes.items[first].use->footprint,
                           *b = &backlog->shapes.items[second].use->footprint;
  pragmacc_distance forth, back;
  int axis;
  if (!(a->is_written || b->is_written) || !pragmacc_find_distance(a, b, &forth)) return 1;
  if (!PRAGMACC_RESERVE(backlog->links, 2)) return 0;
  PRAGMACC_EACH_AXIS(axis) {
    back.least[axis] = -forth.most[axis];
    back.most[axis] = -forth.least[axis];
  }
  add_link(backlog, first, second, &forth);
  if (first != second) add_link(backlog, second, first, &back);
  return 1;
}

int pragmacc_link_shapes(pragmacc_backlog *backlog, double budget) {
  const pragmacc_shape *shapes;
  int first, second;
  backlog->shapes.count = backlog->clusters.count = backlog->links.count = 0;
  if (!PRAGMACC_RESERVE(backlog->shapes, backlog->uses.count + 1) ||
      !PRAGMACC_RESERVE(backlog->clusters, backlog->uses.count + 1) || !PRAGMACC_RESERVE(backlog->links, 1))
    return 0;
  backlog->links.count = 1;
  find_shapes(backlog);
  find_clusters(backlog);
  shapes = backlog->shapes.items;
  for (first = 0; first < backlog->shapes.count; first++)
    for (second = first;
         second < backlog->shapes.count && shapes[second].use->hull.low < shapes[first].use->hull.high;
         second++)
      if ((budget -= OPERATIONS_PER_LINK) < 0 || !link_pair(backlog, first, second)) return 0;
  return 1;
}

static void mark_placed(pragmacc_backlog *backlog, pragmacc_sweep *sweep) {
  const pragmacc_use *use;
  sweep->is_placed = 1;
  PRAGMACC_EACH_USE(use, backlog, sweep) {
    pragmacc_shape *shape = &backlog->shapes.items[use->shape];
    if (!shape->is_placed) memcpy(shape->place, sweep->place, sizeof shape->place);
    shape->is_placed = 1;
  }
}

/* On each axis, in the middle of the narrowest dependence so far. */
static void place_by_link(pragmacc_sweep *sweep, const pragmacc_shape *other,
                          const pragmacc_distance *distance, pragmacc_int *narrowest) {
  int axis;
  PRAGMACC_EACH_AXIS(axis) {
    pragmacc_int width = distance->most[axis] - distance->least[axis];
    if (narrowest[axis] >= 0 && width >= narrowest[axis]) continue;
    narrowest[axis] = width;
    sweep->place[axis] = other->place[axis] + distance->least[axis] + width / 2;
  }
}

/* Returns whether it depends on a shape that has its place. */
static int place_by_links(const pragmacc_backlog *backlog, pragmacc_sweep *sweep) {
  pragmacc_int narrowest[PRAGMACC_AXES] = {-1, -1, -1};
  const pragmacc_use *use;
  const pragmacc_link *link;
  PRAGMACC_EACH_USE(use, backlog, sweep)
    PRAGMACC_EACH_LINK(link, backlog, use->shape) {
      const pragmacc_shape *other = &backlog->shapes.items[link->earlier];
      if (other->is_placed) place_by_link(sweep, other, &link->distance, narrowest);
    }
  return narrowest[0] >= 0;
}

/* The largest sweep that is left starts at 0, and those that are linked to it follow. */
void pragmacc_place_sweeps(pragmacc_backlog *backlog) {
  for (;;) {
    pragmacc_sweep *sweep, *largest = NULL;
    int has_spread = 0;
    PRAGMACC_EACH(sweep, backlog->sweeps) {
      if (sweep->is_placed) continue;
      if (place_by_links(backlog, sweep)) {
        mark_placed(backlog, sweep);
        has_spread = 1;
      } else if (!largest || sweep->work > largest->work) {
        largest = sweep;
      }
    }
    if (!largest) return;
    if (!has_spread) mark_placed(backlog, largest);
  }
}
