/* Turns rank 0's pointers into a worker's: those in the environment, and those in row tables. Each moves with
 * the view that it leads to. */
#include "mpi.h"

#include <stdlib.h>
#include <string.h>

/* Joined views share a mapping, whose addresses a worker must be able to reserve. */
#define WIDEST_GAP (1L << 33)

static pragmacc_int pointer_at(const void *environment, const pragmacc_pointer_row *row) {
  pragmacc_int value;
  memcpy(&value, (const char *)environment + row->offset, sizeof value);
  return value;
}

static int first_joined(const int *joins, int item) {
  while (joins[item] != item) item = joins[item];
  return item;
}

static void join(int *joins, int a, int b) {
  a = first_joined(joins, a);
  b = first_joined(joins, b);
  joins[a > b ? a : b] = a > b ? b : a;
}

/* One table under two names has one copy, whose entries can move by only one shift. Returns whether it has
 * joined any. */
static int join_rows_of_shared_tables(const pragmacc_offload *offload, int *joins) {
  const pragmacc_offload_region *one, *other;
  PRAGMACC_EACH(one, offload->regions)
    PRAGMACC_EACH(other, offload->regions) {
      if (!one->leads_to || !other->leads_to || !pragmacc_ranges_meet(one->hull, other->hull) ||
          first_joined(joins, one->view) != first_joined(joins, other->view) ||
          first_joined(joins, one->leads_to - 1) == first_joined(joins, other->leads_to - 1))
        continue;
      join(joins, one->leads_to - 1, other->leads_to - 1);
      return 1;
    }
  return 0;
}

/* A row table is copied, so nothing that is joined with it may be written. */
static int can_share_mapping(const pragmacc_offload *offload, const int *joins, int view) {
  const pragmacc_offload_region *region;
  pragmacc_range hull = {0, 0};
  pragmacc_int bytes = 0;
  int is_written = 0, has_table = 0;
  PRAGMACC_EACH(region, offload->regions) {
    if (joins[region->view] != view || (region->flags & PRAGMACC_RESULT)) continue;
    hull = pragmacc_around(hull, region->hull);
    bytes += pragmacc_length(region->hull);
    is_written |= region->flags & PRAGMACC_WRITTEN;
    has_table |= region->leads_to;
  }
  return pragmacc_length(hull) <= bytes + WIDEST_GAP && !(is_written && has_table);
}

int pragmacc_join_views(const pragmacc_offload *offload, int *joins) {
  const pragmacc_launch *launch = &offload->launch;
  const pragmacc_pointer_row *pointers = launch->loop->pcc_pointers.items;
  const pragmacc_root_row *root;
  int views = offload->views, count = views + (int)launch->loop->pcc_pointers.count, i;
  for (i = 0; i < count; i++) joins[i] = i;
  for (i = views; i < count; i++) {
    pragmacc_int address = pointer_at(launch->environment, &pointers[i - views]);
    join(joins, i, views + (int)pointers[i - views].set);
    PRAGMACC_EACH(root, launch->loop->pcc_roots)
      if (address && launch->values[root->address] == address && root->view < views)
        join(joins, i, root->view);
  }
  while (join_rows_of_shared_tables(offload, joins)) continue;
  for (i = 0; i < count; i++) joins[i] = first_joined(joins, i);
  for (i = views; i < count; i++)
    if (joins[i] >= views) joins[i] = -1;
  for (i = 0; i < views; i++)
    if (joins[i] == i && !can_share_mapping(offload, joins, i)) return 0;
  return 1;
}

static void find_shifts(pragmacc_step_run *run) {
  const pragmacc_rank_step *step = run->step;
  const pragmacc_offload_region *region;
  int views = step->offload.views, view;
  for (view = 0; view < views; view++) pragmacc_map_hull(step->hulls[view], step->is_dense);
  PRAGMACC_EACH(region, step->offload.regions) {
    pragmacc_range hull = step->hulls[view = step->joins[region->view]];
    if (region->leads_to && pragmacc_rank() > 0 && !run->tables[view] && pragmacc_length(hull) > 0)
      run->tables[view] = pragmacc_must_allocate(pragmacc_length(hull) + PRAGMACC_SMALLEST_PAGE, 1);
  }
  for (view = 0; view < views; view++) {
    pragmacc_range hull = step->hulls[view];
    if (step->joins[view] != view)
      run->shifts[view] = run->shifts[step->joins[view]];
    else if (run->tables[view])
      run->shifts[view] =
          ((pragmacc_int)run->tables[view] - hull.low + PRAGMACC_SMALLEST_PAGE - 1) & -PRAGMACC_SMALLEST_PAGE;
    else
      run->shifts[view] = pragmacc_shift_of(hull);
  }
}

/* A stand-in for each of rank 0's privates, which has only its hull. */
static void make_privates(pragmacc_step_run *run) {
  const pragmacc_private_row *row = run->launch.loop->pcc_privates.items;
  int count = run->launch.private_count, i;
  pragmacc_private *privates = pragmacc_must_allocate(count, sizeof *privates + sizeof(pragmacc_array));
  pragmacc_array *arrays = (pragmacc_array *)(privates + count);
  for (i = 0; i < count; i++, row++) {
    pragmacc_original original = run->step->originals[i];
    while (i > 0 && (row->flags & PRAGMACC_JOINS)) row++;
    pragmacc_describe_bytes(&arrays[i], original.low + run->shifts[i], original.bytes, 0);
    pragmacc_measure(&arrays[i]);
    privates[i] = (pragmacc_private){&arrays[i], 1, (int)original.flags, row->fill, row->merge};
  }
  run->launch.privates = privates;
}

void pragmacc_relocate(pragmacc_step_run *run, const void *environment) {
  const pragmacc_rank_step *step = run->step;
  const pragmacc_pointer_row *row;
  const int *join = step->joins + step->offload.views;
  pragmacc_int bytes = step->offload.remote->environment_size;
  char *moved = memcpy(pragmacc_must_have(malloc((size_t)bytes)), environment, (size_t)bytes);
  find_shifts(run);
  PRAGMACC_EACH(row, run->launch.loop->pcc_pointers) {
    pragmacc_int address = pointer_at(moved, row);
    if (address && *join >= 0) address += run->shifts[*join];
    memcpy(moved + row->offset, &address, sizeof address);
    join++;
  }
  run->launch.environment = moved;
  if (run->launch.private_count > 0) make_privates(run);
}

/* Copies the region from the mapping, and adds `shift` to each pointer in it. */
static void copy_entries(const pragmacc_footprint *footprint, int rank, pragmacc_int address,
                         pragmacc_int from, pragmacc_int to, pragmacc_int shift) {
  const pragmacc_term *term = &footprint->terms[rank > 0 ? rank - 1 : 0];
  pragmacc_int i, pointer;
  for (i = term->low; rank > 0 && i <= term->high; i++)
    copy_entries(footprint, rank - 1, address + i * term->stride, from, to, shift);
  if (rank > 0) return;
  memcpy(PRAGMACC_POINTER(address + to), PRAGMACC_POINTER(address + from), (size_t)footprint->size);
  if (!shift) return;
  memcpy(&pointer, PRAGMACC_POINTER(address + from), sizeof pointer);
  pointer += pointer ? shift : 0;
  memcpy(PRAGMACC_POINTER(address + to), &pointer, sizeof pointer);
}

void pragmacc_translate_tables(const pragmacc_step_run *run) {
  const pragmacc_rank_step *step = run->step;
  const pragmacc_offload_region *region;
  pragmacc_offload_region own;
  PRAGMACC_EACH(region, step->offload.regions) {
    int view = step->joins[region->view];
    if (!run->tables[view] || !pragmacc_narrow_region(region, &step->own, &own)) continue;
    copy_entries(&own.footprint, (int)own.footprint.rank, own.footprint.base,
                 pragmacc_shift_of(step->hulls[view]), run->shifts[view],
                 own.leads_to ? run->shifts[own.leads_to - 1] : 0);
  }
}

/* A GPU must not take a later use of a copy's memory for what it has seen. */
void pragmacc_end_relocation(pragmacc_step_run *run) {
  int view;
  for (view = 0; view < run->step->offload.views; view++) {
    pragmacc_range copy = pragmacc_bytes_at(run->tables[view],
                                            pragmacc_length(run->step->hulls[view]) + PRAGMACC_SMALLEST_PAGE);
    pragmacc_set bytes = pragmacc_set_of(&copy);
    if (run->tables[view] && pragmacc_own_gpu()) pragmacc_own_gpu()->take(&bytes);
    free(run->tables[view]);
  }
  free(run->launch.environment);
  free((void *)run->launch.privates);
}
