/* Reads from a loop's tables all that one launch of it touches. */
#include "offload.h"

#include <stdlib.h>

/* Beyond this many runs, short ones are not worth a range each. */
enum { MANY_RUNS = 4096, SHORT_RUN = 64 };

static pragmacc_offload_region *add_region(pragmacc_offload *offload, int flags, int view, int part) {
  pragmacc_offload_region *region = PRAGMACC_APPEND(offload->regions);
  *region = (pragmacc_offload_region){.flags = flags, .view = view, .part = part};
  offload->views = (int)pragmacc_max(offload->views, view + 1);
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

static void add_footprint(pragmacc_offload *offload, const pragmacc_footprint_row *row) {
  pragmacc_offload_region *region;
  pragmacc_array whole, near;
  pragmacc_describe_footprint(&offload->launch, row, &whole, &near);
  whole.size += offload->launch.values[row->padding];
  if (pragmacc_touches_nothing(&whole)) return;
  if (offload->is_unknown |= !pragmacc_has_sane_size(&whole)) return;
  region = add_region(offload, row->offload_flags, row->view, (int)offload->parts.count - 1);
  if (whole.levels == 0) {
    pragmacc_make_footprint(&region->footprint, &whole, &near);
    if (whole.rank > PRAGMACC_FOOTPRINT_RANK || has_short_runs(&region->footprint))
      region->flags &= ~PRAGMACC_FILLS;
    return;
  }
  offload->is_unknown |= !pragmacc_visit_spans(&whole, gather_row, &region->rows);
  pragmacc_sort_set(&region->rows);
  if (!has_dense_rows(&whole)) region->flags &= ~PRAGMACC_FILLS;
  if (region->rows.count == 0) offload->regions.count--;
}

static void add_plain_region(pragmacc_offload *offload, pragmacc_window original, int flags, int view) {
  pragmacc_footprint footprint = {.base = original.low, .size = original.bytes};
  if (original.bytes > 0) add_region(offload, flags, view, PRAGMACC_EVERY_PART)->footprint = footprint;
}

/* The private arrays have the first views. */
static void add_privates(pragmacc_offload *offload) {
  int i;
  for (i = 0; i < offload->launch.private_count; i++) {
    const pragmacc_private *item = &offload->launch.privates[i];
    pragmacc_window original = pragmacc_original_of(item);
    if (item->flags & PRAGMACC_COPY_IN) add_plain_region(offload, original, 0, i);
    if (item->merge || (item->flags & PRAGMACC_MARKS))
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
