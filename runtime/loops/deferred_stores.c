/* Keeps a kernel's stores away from the program's memory until the launch is known to count. Beyond an error
 * path they could hit anything. The kernel works on a copy with the array's layout, and marks each byte that
 * it writes.
 */
#include "loops.h"

#include <string.h>

enum { COPY_ALIGNMENT = 128 };

/* The rows that share one copy, as the members of an array of structs do. */
typedef struct {
  const pragmacc_array *array; /* of the first */
  pragmacc_int first, low, high;
  int is_read, threads;
  pragmacc_deferral deferral;
  pragmacc_int bytes;
} deferred_region;

static int joins_region(const deferred_region *region, const pragmacc_array *array) {
  return array == region->array ||
         (array->base == region->array->base && !array->levels && !region->array->levels);
}

/* Its `first` is -1 if the row is not deferred. */
static deferred_region region_of(const pragmacc_saved *saved, pragmacc_int row) {
  const pragmacc_undo_row *rows = saved->stop->loop->pcc_undos.items;
  deferred_region region = {
      &saved->stop->arrays[rows[row].array], -1, PRAGMACC_NOWHERE, 0, 0, saved->threads};
  pragmacc_int i;
  for (i = 0; i < saved->stop->loop->pcc_undos.count && rows[row].undo == PRAGMACC_UNDO_DEFERRED; i++) {
    const pragmacc_array *array = &saved->stop->arrays[rows[i].array];
    if (rows[i].undo != PRAGMACC_UNDO_DEFERRED || !joins_region(&region, array)) continue;
    if (region.first < 0) region.first = i;
    if (array->low == array->high) continue;
    region.low = pragmacc_min(region.low, array->low);
    region.high = pragmacc_max(region.high, array->high);
    region.is_read |= !rows[i].is_only_output || saved->stop->kind == PRAGMACC_STOP_IS_LOST_UPDATE;
  }
  region.low = pragmacc_min(region.low, region.high);
  return region;
}

static int visit_region(deferred_region *region, pragmacc_visitor *visit) {
  return region->array->levels ? pragmacc_visit_spans(region->array, visit, region)
                               : visit(region, region->low, region->high);
}

static pragmacc_int room_of_region(const deferred_region *region) {
  return ((region->high - region->low) / COPY_ALIGNMENT + 2) * COPY_ALIGNMENT;
}

static int probe_span(void *state, pragmacc_int low, pragmacc_int high) {
  deferred_region *region = state;
  region->bytes += high - low;
  return !(region->array->flags & PRAGMACC_UNSURE) || pragmacc_is_readable(low, high);
}

int pragmacc_measure_deferrals(pragmacc_saved *saved) {
  pragmacc_int row;
  for (row = 0; row < saved->stop->loop->pcc_undos.count; row++) {
    deferred_region region = region_of(saved, row);
    if (region.first != row) continue;
    if (!visit_region(&region, probe_span)) return 0;
    saved->deferred_bytes += region.bytes;
    saved->deferred_room += 2 * room_of_region(&region);
  }
  return 1;
}

static void open_slice(const void *state, pragmacc_int low, pragmacc_int high) {
  const deferred_region *region = state;
  if (region->is_read) pragmacc_copy_unwatched(low, high, region->deferral.copy);
  memset(PRAGMACC_POINTER(low + region->deferral.marks), 0, (size_t)(high - low));
}

static int open_span(void *state, pragmacc_int low, pragmacc_int high) {
  pragmacc_in_slices(((deferred_region *)state)->threads, low, high, open_slice, state);
  return 1;
}

void pragmacc_open_deferrals(const pragmacc_saved *saved, pragmacc_int room) {
  pragmacc_deferral *deferrals = saved->stop->deferrals;
  pragmacc_int row;
  for (row = 0; row < saved->stop->loop->pcc_undos.count; row++) {
    deferred_region region = region_of(saved, row);
    if (region.first >= 0 && region.first < row) deferrals[row] = deferrals[region.first];
    if (region.first != row) continue;
    region.deferral.copy = (room - region.low + COPY_ALIGNMENT - 1) & -(pragmacc_int)COPY_ALIGNMENT;
    region.deferral.marks = region.deferral.copy + room_of_region(&region);
    room += 2 * room_of_region(&region);
    deferrals[row] = region.deferral;
    visit_region(&region, open_span);
  }
}

static pragmacc_int next_mark(pragmacc_int marks, pragmacc_int low, pragmacc_int high, int value) {
  const char *found = __builtin_memchr(PRAGMACC_POINTER(low + marks), value, (size_t)(high - low));
  return found ? (pragmacc_int)found - marks : high;
}

static void commit_slice(const void *state, pragmacc_int low, pragmacc_int high) {
  pragmacc_deferral deferral = ((const deferred_region *)state)->deferral;
  while ((low = next_mark(deferral.marks, low, high, 1)) < high) {
    pragmacc_int end = next_mark(deferral.marks, low, high, 0);
    memcpy(PRAGMACC_POINTER(low), PRAGMACC_POINTER(low + deferral.copy), (size_t)(end - low));
    low = end;
  }
}

static int commit_span(void *state, pragmacc_int low, pragmacc_int high) {
  pragmacc_in_slices(((deferred_region *)state)->threads, low, high, commit_slice, state);
  return 1;
}

void pragmacc_commit_deferrals(const pragmacc_saved *saved) {
  pragmacc_int row;
  for (row = 0; row < saved->stop->loop->pcc_undos.count; row++) {
    deferred_region region = region_of(saved, row);
    if (region.first != row) continue;
    region.deferral = saved->stop->deferrals[row];
    visit_region(&region, commit_span);
  }
}
