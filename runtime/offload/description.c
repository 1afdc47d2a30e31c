/* Reads from a loop's tables all that one launch of it touches. */
#include "offload.h"

#include <stdlib.h>
#include <string.h>

/* Beyond this many runs, short ones are not worth a range each. */
enum { MANY_RUNS = 4096, SHORT_RUN = 64 };

static pragmacc_offload_region *add_region(pragmacc_offload *offload, int flags, int view, int part) {
  pragmacc_offload_region *region = PRAGMACC_APPEND(offload->regions);
  *region = (pragmacc_offload_region){.flags = flags, .view = view, .part = part};
  return region;
}

static int gather_row(void *rows, pragmacc_int low, pragmacc_int high) {
  pragmacc_gather(rows, pragmacc_between(low, high));
  return 1;
}

/* Whether a row's span has no gaps. */
static int has_dense_rows(const pragmacc_array *array) {
  const pragmacc_dimension *last = &array->dimensions[array->rank - 1];
  return array->rank > 1 && last->level == array->levels && last[-1].level < last->level &&
         labs(last->stride) == array->size;
}

static int has_short_runs(const pragmacc_footprint *footprint) {
  pragmacc_int runs = pragmacc_count_runs(footprint, 0);
  return runs > MANY_RUNS && pragmacc_volume(footprint) < (double)runs * SHORT_RUN;
}

/* The pointer that the row tables give for these subscripts, which count from each dimension's lowest. It is
 * 0 for a row that is not there. */
static pragmacc_int row_at(const pragmacc_array *array, const pragmacc_int *subscripts) {
  pragmacc_int address = array->base;
  int level, d = 0;
  for (level = 0; level < array->levels && address; level++) {
    for (address += array->offsets[level]; d < array->rank && array->dimensions[d].level == level; d++)
      address += array->dimensions[d].stride * (array->dimensions[d].low + subscripts[d]);
    memcpy(&address, PRAGMACC_POINTER(address), sizeof address);
  }
  return address;
}

static int are_evenly_spaced(const pragmacc_array *array, const pragmacc_array *flat, int d,
                             pragmacc_int *subscripts, pragmacc_int expected) {
  if (d == array->rank || array->dimensions[d].level == array->levels)
    return expected && row_at(array, subscripts) == expected;
  for (subscripts[d] = 0; subscripts[d] <= array->dimensions[d].high - array->dimensions[d].low;
       subscripts[d]++)
    if (!are_evenly_spaced(array, flat, d + 1, subscripts,
                           expected + subscripts[d] * flat->dimensions[d].stride))
      return 0;
  return 1;
}

/* Rows that lie at a uniform stride are a flat array, which can be cut like any other. */
static void flatten_even_rows(pragmacc_array *array) {
  pragmacc_int subscripts[PRAGMACC_MAX_DIMENSIONS] = {0}, first = row_at(array, subscripts);
  pragmacc_array flat = *array;
  int d;
  flat.base = first;
  flat.offsets[0] = array->offsets[array->levels];
  flat.levels = 0;
  for (d = 0; d < array->rank; d++) {
    pragmacc_dimension *own = &flat.dimensions[d];
    own->level = 0;
    if (array->dimensions[d].level == array->levels) continue;
    subscripts[d] = own->low < own->high;
    own->stride = subscripts[d] ? row_at(array, subscripts) - first : 0;
    subscripts[d] = 0;
    flat.base -= pragmacc_product(own->stride, own->low);
  }
  flat.flags = 0;
  if (pragmacc_has_sane_size(&flat) && are_evenly_spaced(array, &flat, 0, subscripts, first) &&
      pragmacc_measure(&flat) && pragmacc_is_readable(flat.low, flat.high))
    *array = flat;
}

static void describe_region(pragmacc_offload *offload, pragmacc_offload_region *region, pragmacc_array *whole,
                            const pragmacc_array *near) {
  if (whole->levels > 0) {
    offload->table_stamp = 0;
    if (offload->is_unknown |= !pragmacc_visit_spans(whole, gather_row, &region->rows)) return;
    flatten_even_rows(whole);
  }
  if (whole->levels > 0) {
    pragmacc_sort_set(&region->rows);
    region->hull = pragmacc_set_hull(&region->rows);
    if (!has_dense_rows(whole)) region->flags &= ~PRAGMACC_FILLS;
    return;
  }
  pragmacc_free_set(&region->rows);
  pragmacc_make_footprint(&region->footprint, whole, near);
  memcpy(region->footprint.trips, offload->parts.items[region->part].trips, sizeof region->footprint.trips);
  region->hull = pragmacc_hull(&region->footprint);
  if (whole->rank > PRAGMACC_FOOTPRINT_RANK || has_short_runs(&region->footprint))
    region->flags &= ~PRAGMACC_FILLS;
}

static void add_footprint(pragmacc_offload *offload, const pragmacc_footprint_row *row) {
  pragmacc_offload_region *region;
  pragmacc_array whole, near;
  pragmacc_describe_footprint(&offload->launch, row, &whole, &near);
  whole.size += offload->launch.values[row->padding];
  offload->views = (int)pragmacc_max(offload->views, row->view + 1);
  if (pragmacc_touches_nothing(&whole) || whole.size <= 0) return;
  if (offload->is_unknown |= !pragmacc_has_sane_size(&whole)) return;
  region = add_region(offload, row->offload_flags, row->view, (int)offload->parts.count - 1);
  region->leads_to = row->leads_to;
  region->inspected = row->inspected;
  describe_region(offload, region, &whole, &near);
  if (pragmacc_length(region->hull) > 0) return;
  pragmacc_free_set(&region->rows);
  offload->regions.count--;
}

static void add_plain_region(pragmacc_offload *offload, pragmacc_window original, int flags, int view) {
  pragmacc_footprint footprint = {.base = original.low, .size = original.bytes};
  pragmacc_offload_region *region;
  if (original.bytes <= 0) return;
  region = add_region(offload, flags, view, PRAGMACC_EVERY_PART);
  region->footprint = footprint;
  region->hull = pragmacc_hull(&footprint);
}

/* The private arrays have the first views. */
static void add_privates(pragmacc_offload *offload) {
  int i;
  for (i = 0; i < offload->launch.private_count; i++) {
    const pragmacc_private *item = &offload->launch.privates[i];
    pragmacc_window original = pragmacc_original_of(item);
    if (item->flags & PRAGMACC_COPY_IN) add_plain_region(offload, original, 0, i);
    if ((item->flags & PRAGMACC_IN_PLACE_ON_GPU) && offload->target == PRAGMACC_ON_CUDA)
      add_plain_region(offload, original, PRAGMACC_WRITTEN, i);
    else if (item->merge || (item->flags & PRAGMACC_MARKS))
      add_plain_region(offload, original, PRAGMACC_WRITTEN | PRAGMACC_RESULT, i);
    else if (!(item->flags & PRAGMACC_DISCARD))
      add_plain_region(offload, original, PRAGMACC_WRITTEN | PRAGMACC_LAST_ONLY, i);
  }
  offload->views = (int)pragmacc_max(offload->views, offload->launch.private_count);
}

static void set_size(pragmacc_part_size *size, const pragmacc_part_row *row, const pragmacc_int *values) {
  int axis;
  size->cut = row->cut;
  PRAGMACC_EACH_AXIS(axis) size->trips[axis] = values[row->trips[axis]];
}

void pragmacc_describe_offload(pragmacc_offload *offload) {
  const pragmacc_loop *loop = offload->launch.loop;
  const pragmacc_footprint_row *footprint = loop->pcc_footprints.items;
  const pragmacc_part_row *row;
  int i;
  offload->table_stamp = -1;
  PRAGMACC_EACH(row, loop->pcc_parts) {
    set_size(PRAGMACC_APPEND(offload->parts), row, offload->launch.values);
    for (i = 0; i < row->footprints; i++, footprint++)
      if (!(footprint->flags & PRAGMACC_VARIABLE)) add_footprint(offload, footprint);
  }
  PRAGMACC_EACH(row, loop->pcc_grids) set_size(PRAGMACC_APPEND(offload->grids), row, offload->launch.values);
  add_privates(offload);
}

void pragmacc_free_description(pragmacc_offload *offload) {
  pragmacc_offload_region *region;
  PRAGMACC_EACH(region, offload->regions) pragmacc_free_set(&region->rows);
  free(offload->regions.items);
  free(offload->parts.items);
  free(offload->grids.items);
}
