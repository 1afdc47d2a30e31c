/* A new step: rank 0 describes it to all ranks, and each plans its own block. */
#include "mpi.h"

#include <stdlib.h>
#include <string.h>

/* Its regions, parts, grids, originals and joins follow. Then come every rank's block, whether it uses its
 * GPU, and the hulls of the inspected arrays in its block. */
typedef struct {
  pragmacc_name remote;
  pragmacc_launch launch;
  pragmacc_int part, views, regions, parts, grids, inspected, block;
} step_head;

static pragmacc_int count_joins(const pragmacc_offload *offload) {
  return offload->views + offload->launch.loop->pcc_pointers.count;
}

/* The loops that all the part's kernels share with it, or 0 if its ranks must use their threads. The last
 * bits of libm must not depend on who computes them. */
static int axes_of_kernels(const pragmacc_offload *offload, int part) {
  const pragmacc_kernels *kernels = offload->remote->kernels;
  int axes = PRAGMACC_AXES, gpus = 0, i;
  for (i = 0; i < pragmacc_rank_count(); i++) gpus += pragmacc_rank_has_gpu(i);
  if (offload->target != PRAGMACC_ON_MPI_CUDA || !kernels || gpus == 0 || offload->launch.reduced_bytes > 0 ||
      (kernels->has_own_libm && gpus < pragmacc_rank_count()))
    return 0;
  for (i = 0; i < offload->grids.count; i++)
    if (kernels->parts[i].part == part) axes = (int)pragmacc_min(axes, kernels->parts[i].shared);
  return axes;
}

/* A GPU holds the whole hull of its block, so it gets a slab. */
static unsigned axes_to_cut(const pragmacc_offload *offload, int part, int kernel_axes) {
  int cut = offload->parts.items[part].cut;
  if (pragmacc_has_results(&offload->launch) || offload->launch.private_count || offload->launch.inspection)
    return 1;
  if (kernel_axes > 0) return cut < kernel_axes ? 1U << cut : 1;
  return (1U << PRAGMACC_AXES) - 1;
}

static int kernels_can_run(const pragmacc_offload *offload, const pragmacc_subdomain *blocks,
                           int kernel_axes) {
  const pragmacc_subdomain *block;
  int axis;
  for (block = blocks; block < blocks + pragmacc_rank_count(); block++)
    for (axis = kernel_axes; axis < PRAGMACC_AXES && pragmacc_length(block->spans[0]) > 0; axis++)
      if (axis == 0 || pragmacc_length(block->spans[axis]) < offload->parts.items[block->part].trips[axis])
        return 0;
  return 1;
}

static void add_inspected_hulls(const pragmacc_offload *offload, const pragmacc_subdomain *blocks) {
  const pragmacc_launch *launch = &offload->launch;
  int count = launch->inspection ? launch->inspection->inspector->count : 0, rank;
  pragmacc_range *hulls = PRAGMACC_ROOM_FOR(pragmacc_range, count);
  for (rank = 0; rank < pragmacc_rank_count() && count > 0; rank++) {
    pragmacc_range span = blocks[rank].spans[0];
    memset(hulls, 0, (size_t)count * sizeof *hulls);
    if (pragmacc_length(span) > 0 && !pragmacc_trace_iterations(launch->inspection, launch->environment,
                                                                span.low, pragmacc_length(span), hulls))
      memcpy(hulls, launch->inspection->hulls, (size_t)count * sizeof *hulls);
    pragmacc_add_to_event(hulls, count * (pragmacc_int)sizeof *hulls);
  }
}

static void add_blocks(const pragmacc_offload *offload, int part, pragmacc_int block, int *workers,
                       int *gpus) {
  int ranks = pragmacc_rank_count(), kernel_axes = axes_of_kernels(offload, part), rank, may_use_gpus;
  pragmacc_subdomain *blocks = pragmacc_must_allocate(ranks, sizeof *blocks);
  int *uses_gpu = pragmacc_must_allocate(ranks, sizeof *uses_gpu);
  pragmacc_cut_blocks(offload, part, pragmacc_max(block, 1), axes_to_cut(offload, part, kernel_axes),
                      pragmacc_rank_speeds(kernel_axes > 0), blocks);
  may_use_gpus = kernel_axes > 0 && kernels_can_run(offload, blocks, kernel_axes);
  for (rank = 0; rank < ranks; rank++) {
    if (pragmacc_length(blocks[rank].spans[0]) == 0) continue;
    *gpus += uses_gpu[rank] = may_use_gpus && pragmacc_rank_has_gpu(rank);
    ++*workers;
  }
  pragmacc_add_to_event(blocks, ranks * (pragmacc_int)sizeof *blocks);
  pragmacc_add_to_event(uses_gpu, ranks * (pragmacc_int)sizeof *uses_gpu);
  add_inspected_hulls(offload, blocks);
  free(uses_gpu);
  free(blocks);
}

void pragmacc_describe_step(const pragmacc_offload *offload, int part, int *workers, int *gpus) {
  const pragmacc_launch *launch = &offload->launch;
  step_head head = {{0, 0},
                    *launch,
                    part,
                    offload->views,
                    offload->regions.count,
                    offload->parts.count,
                    offload->grids.count,
                    launch->inspection ? launch->inspection->inspector->count : 0,
                    offload->site->flags & PRAGMACC_ORDERED ? pragmacc_ordered_block(launch) : 0};
  int *joins = PRAGMACC_ROOM_FOR(int, count_joins(offload)), i;
  pragmacc_the_network()->name_of((pragmacc_int)offload->remote, &head.remote);
  pragmacc_join_views(offload, joins);
  pragmacc_add_to_event(&head, sizeof head);
  pragmacc_add_to_event(offload->regions.items, head.regions * (pragmacc_int)sizeof *offload->regions.items);
  pragmacc_add_to_event(offload->parts.items, head.parts * (pragmacc_int)sizeof *offload->parts.items);
  pragmacc_add_to_event(offload->grids.items, head.grids * (pragmacc_int)sizeof *offload->grids.items);
  for (i = 0; i < launch->private_count; i++) {
    pragmacc_window window = pragmacc_original_of(&launch->privates[i]);
    pragmacc_original original = {window.low, window.bytes, launch->privates[i].flags};
    pragmacc_add_to_event(&original, sizeof original);
  }
  pragmacc_add_to_event(joins, count_joins(offload) * (pragmacc_int)sizeof *joins);
  add_blocks(offload, part, head.block, workers, gpus);
}

static void *read_copy(const pragmacc_int **cursor, pragmacc_int count, pragmacc_int size) {
  return memcpy(pragmacc_must_allocate(count + 1, size), pragmacc_read_event(cursor, count * size),
                (size_t)(count * size));
}

/* None of the launch's pointers holds on another rank, or for a later launch. */
static void read_launch(pragmacc_offload *offload, const step_head *head) {
  const pragmacc_launch *given = &head->launch;
  pragmacc_launch *launch = &offload->launch;
  offload->remote =
      (const pragmacc_remote *)PRAGMACC_POINTER(pragmacc_the_network()->address_of(head->remote));
  launch->site = offload->site = offload->remote->site;
  launch->loop = (pragmacc_loop *)offload->site;
  launch->work = given->work / (double)head->parts;
  launch->points = given->points;
  launch->stack_bytes = given->stack_bytes;
  launch->threads = given->threads;
  launch->private_count = given->private_count;
  launch->reduced_bytes = given->reduced_bytes;
  memcpy(launch->trips, given->trips, sizeof launch->trips);
  memcpy(launch->block, given->block, sizeof launch->block);
}

static pragmacc_rank_step *read_step(const pragmacc_int **cursor, const step_head *head) {
  pragmacc_rank_step *step = pragmacc_must_allocate(1, sizeof *step);
  pragmacc_offload *offload = &step->offload;
  read_launch(offload, head);
  offload->views = (int)head->views;
  offload->regions.items =
      read_copy(cursor, offload->regions.count = head->regions, sizeof *offload->regions.items);
  offload->parts.items = read_copy(cursor, offload->parts.count = head->parts, sizeof *offload->parts.items);
  offload->grids.items = read_copy(cursor, offload->grids.count = head->grids, sizeof *offload->grids.items);
  step->originals = read_copy(cursor, offload->launch.private_count, sizeof *step->originals);
  step->joins = read_copy(cursor, count_joins(offload), sizeof *step->joins);
  step->hulls = pragmacc_must_allocate(head->views + 1, sizeof *step->hulls);
  step->block = head->block;
  return step;
}

/* An inspected region is only what this rank's iterations touch of it. */
static void use_hulls(pragmacc_rank_step *step, const pragmacc_range *hulls) {
  pragmacc_offload_region *region;
  PRAGMACC_EACH(region, step->offload.regions) {
    if (!region->inspected) continue;
    region->hull = pragmacc_between(hulls[region->inspected - 1].low, hulls[region->inspected - 1].high);
    if (pragmacc_length(region->hull) == 0) region->hull = pragmacc_between(0, 0);
    region->footprint.base = region->hull.low;
    region->footprint.size = pragmacc_length(region->hull);
  }
}

static pragmacc_plan *plan_block(pragmacc_rank_step *step, const pragmacc_set *placed) {
  const pragmacc_set nothing = {0, 0, 0};
  pragmacc_free_needs(&step->needs);
  step->needs = pragmacc_needs_of(&step->offload, &step->own, NULL, NULL);
  return pragmacc_make_plan(&step->needs, placed, &nothing);
}

static void find_hulls(pragmacc_rank_step *step) {
  pragmacc_int bytes = pragmacc_set_bytes(&step->needs.needed) + pragmacc_set_bytes(&step->needs.owned),
               spanned = 0;
  int view;
  pragmacc_view_hulls(&step->offload, &step->own, step->hulls);
  for (view = 0; view < step->offload.views; view++) {
    pragmacc_range hull = step->hulls[view];
    step->hulls[view] = pragmacc_between(0, 0);
    step->hulls[step->joins[view]] = pragmacc_around(step->hulls[step->joins[view]], hull);
    spanned += pragmacc_length(hull);
  }
  step->is_dense = 8 * bytes >= 7 * spanned;
}

/* If two ranks would write the same bytes, rank 0 runs the whole step. */
static pragmacc_plan *plan_new_step(const pragmacc_int *cursor) {
  const step_head *head = pragmacc_read_event(&cursor, sizeof *head);
  pragmacc_int ranks = pragmacc_rank_count(), rank = pragmacc_rank();
  pragmacc_rank_step *step = read_step(&cursor, head);
  const pragmacc_subdomain *blocks = pragmacc_read_event(&cursor, ranks * (pragmacc_int)sizeof *blocks);
  const int *uses_gpu = pragmacc_read_event(&cursor, ranks * (pragmacc_int)sizeof *uses_gpu);
  const pragmacc_offload_region *region;
  pragmacc_set placed = {0, 0, 0};
  pragmacc_plan *plan;
  PRAGMACC_EACH(region, step->offload.regions)
    if (rank == 0 && !(region->flags & PRAGMACC_RESULT)) pragmacc_add_range(&placed, region->hull);
  use_hulls(step, (const pragmacc_range *)cursor + rank * head->inspected);
  step->own = blocks[rank];
  step->uses_gpu = uses_gpu[rank];
  if (!(plan = plan_block(step, &placed))) {
    memcpy(step->offload.regions.items, head + 1, (size_t)head->regions * sizeof *region);
    step->own = rank == 0 ? pragmacc_whole_domain(&step->offload, (int)head->part) : (pragmacc_subdomain){0};
    plan = plan_block(step, &placed);
  }
  pragmacc_free_set(&placed);
  find_hulls(step);
  pragmacc_split_block(plan->step = step, &plan->exchange);
  pragmacc_free_needs(&step->needs);
  return plan;
}

pragmacc_plan *pragmacc_plan_step(const pragmacc_event *event) {
  const pragmacc_int *cursor = (const pragmacc_int *)event;
  pragmacc_plan *plan = pragmacc_plan_of(event);
  pragmacc_read_event(&cursor, sizeof *event);
  pragmacc_read_event(&cursor, event->environment_bytes);
  return plan ? plan : plan_new_step(cursor);
}

void pragmacc_free_step(pragmacc_rank_step *step) {
  pragmacc_free_description(&step->offload);
  pragmacc_free_needs(&step->needs);
  free(step->originals);
  free(step->joins);
  free(step->hulls);
  free(step);
}
