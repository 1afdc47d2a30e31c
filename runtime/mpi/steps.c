/* One part of an offload launch on all ranks: who runs which slab, what each lacks for it, and what it can
 * run while that is on its way. */
#include "mpi.h"

#include <stdlib.h>

/* A loop with this fraction of the largest one's work, or less, may be one at a boundary. */
#define BOUNDARY_FRACTION 0.125

static double largest_work;

/* The region that says best where the step's data lie. */
static const pragmacc_offload_region *leading_region(const pragmacc_offload_step *step) {
  const pragmacc_offload_region *region, *best = NULL;
  PRAGMACC_EACH(region, step->offload->regions) {
    if (region->part != step->part || (region->flags & PRAGMACC_RESULT)) continue;
    if (!best || (region->flags & PRAGMACC_WRITTEN) > (best->flags & PRAGMACC_WRITTEN)) best = region;
  }
  return best;
}

/* Rank 0 has the lowest addresses, whichever way the loop runs. */
static int runs_backwards(const pragmacc_offload_step *step) {
  const pragmacc_offload_region *region = leading_region(step);
  return region && pragmacc_step_on(&region->footprint, step->axis) < 0;
}

/* Divides the iterations evenly, or gives all to the rank `only` unless that is -1. */
static void assign_slabs(pragmacc_offload_step *step, int only) {
  pragmacc_int trips = step->trips;
  pragmacc_int unit = step->block ? step->block : 1, units = pragmacc_divide_up(trips, unit);
  int ranks = pragmacc_rank_count(), is_reversed = runs_backwards(step), rank;
  for (rank = 0; rank < ranks; rank++) {
    pragmacc_slab *slab = &step->slabs[rank];
    int position = is_reversed ? ranks - 1 - rank : rank;
    slab->part = step->part;
    slab->axis = step->axis;
    slab->span = only >= 0 ? pragmacc_between(0, rank == only ? trips : 0)
                           : pragmacc_between(units * position / ranks * unit,
                                              pragmacc_min(units * (position + 1) / ranks * unit, trips));
    slab->is_last = pragmacc_length(slab->span) > 0 && slab->span.high == trips;
  }
}

static double lacking_bytes(const pragmacc_offload_step *step) {
  const pragmacc_offload_region *region;
  pragmacc_offload_region own;
  double bytes = 0;
  int rank;
  for (rank = 0; rank < pragmacc_rank_count(); rank++)
    PRAGMACC_EACH(region, step->offload->regions) {
      pragmacc_range hull;
      if (!pragmacc_region_of_slab(region, &step->slabs[rank], &own)) continue;
      hull = pragmacc_region_hull(&own);
      bytes += pragmacc_volume(&own.footprint) *
               (1 - (double)pragmacc_bytes_current(rank, hull) / (double)pragmacc_length(hull));
    }
  return bytes;
}

/* A boundary loop over a face across the slabs is best left to the one rank that holds the face. */
static void prefer_holder(pragmacc_offload_step *step, const pragmacc_offload_region *leader) {
  double if_even = lacking_bytes(step);
  assign_slabs(step, pragmacc_holder_of(pragmacc_region_hull(leader).low));
  if (!(lacking_bytes(step) < if_even)) assign_slabs(step, -1);
}

pragmacc_offload_step pragmacc_distribute(pragmacc_offload *offload, int part, pragmacc_int block) {
  const pragmacc_int *trips = offload->parts.items[part].trips;
  pragmacc_offload_step step = {offload, part, .axis = offload->parts.items[part].cut, .block = block};
  const pragmacc_offload_region *leader = leading_region(&step);
  while (!block && step.axis < PRAGMACC_AXES - 1 && trips[step.axis] < pragmacc_rank_count() &&
         trips[step.axis + 1] > trips[step.axis])
    step.axis++;
  step.trips = trips[step.axis];
  step.slabs = pragmacc_must_allocate(pragmacc_rank_count(), sizeof *step.slabs);
  if (offload->launch.work > largest_work || pragmacc_bytes_not_on_host(PRAGMACC_EVERYTHING) == 0)
    largest_work = offload->launch.work;
  assign_slabs(&step, -1);
  if (leader && (!offload->site->name || offload->launch.work < BOUNDARY_FRACTION * largest_work))
    prefer_holder(&step, leader);
  return step;
}

/* Returns 0 if two ranks would own the same byte. */
static int make_claims(const pragmacc_offload_step *step, int is_tight, pragmacc_needs *claims,
                       pragmacc_set *written) {
  int rank;
  written->count = 0;
  for (rank = 0; rank < pragmacc_rank_count(); rank++) {
    pragmacc_free_needs(&claims[rank]);
    claims[rank] = pragmacc_needs_of(step->offload, &step->slabs[rank], rank, is_tight);
    if (pragmacc_sets_meet(&claims[rank].owned, written)) return 0;
    pragmacc_add_set(written, &claims[rank].owned);
  }
  return 1;
}

void pragmacc_command_memory(const pragmacc_offload_step *step, int rank, const pragmacc_slab *slab) {
  pragmacc_range *hulls;
  int view;
  if (rank == PRAGMACC_HOST) return;
  hulls = pragmacc_view_hulls(step->offload, slab);
  for (view = 0; view < step->offload->views; view++)
    if (pragmacc_length(hulls[view]) > 0)
      *(pragmacc_range *)pragmacc_add_command(rank, PRAGMACC_MAP, sizeof *hulls) = hulls[view];
  free(hulls);
}

int pragmacc_slab_meets(const pragmacc_offload_step *step, const pragmacc_slab *slab, int flags,
                        const pragmacc_set *bytes) {
  const pragmacc_offload_region *region;
  pragmacc_offload_region own;
  PRAGMACC_EACH(region, step->offload->regions)
    if ((region->flags & flags) == flags && pragmacc_region_of_slab(region, slab, &own) &&
        pragmacc_set_meets(bytes, pragmacc_region_hull(&own)))
      return 1;
  return 0;
}

/* The iterations that can run during the transfers, since they touch nothing that is received and write
 * nothing that is sent. With scratch memory there are none: the last iteration must follow all others' copies
 * of it. */
static pragmacc_range find_interior(const pragmacc_offload_step *step, int rank) {
  pragmacc_set incoming = {0, 0, 0}, outgoing = {0, 0, 0};
  pragmacc_slab inner = step->slabs[rank];
  pragmacc_range whole = inner.span;
  pragmacc_int unit = step->block ? step->block : 1, margin = 0;
  if (step->offload->launch.private_count > 0) return pragmacc_between(whole.low, whole.low);
  pragmacc_commanded_bytes(rank, PRAGMACC_RECEIVE, &incoming);
  pragmacc_commanded_bytes(rank, PRAGMACC_SEND, &outgoing);
  while (pragmacc_slab_meets(step, &inner, 0, &incoming) ||
         pragmacc_slab_meets(step, &inner, PRAGMACC_WRITTEN, &outgoing)) {
    margin = margin ? 2 * margin : unit;
    inner.span = pragmacc_between(whole.low + margin, pragmacc_divide_up(whole.high, unit) * unit - margin);
  }
  pragmacc_free_set(&incoming);
  pragmacc_free_set(&outgoing);
  return pragmacc_length(inner.span) > 0 ? inner.span : pragmacc_between(whole.low, whole.low);
}

static void command_slab(const pragmacc_offload_step *step, int rank) {
  pragmacc_range whole = step->slabs[rank].span, interior;
  if (pragmacc_length(whole) == 0) return;
  interior = find_interior(step, rank);
  pragmacc_command_memory(step, rank, &step->slabs[rank]);
  pragmacc_command_run(step, rank, interior);
  pragmacc_add_command(rank, PRAGMACC_WAIT, 0);
  pragmacc_command_run(step, rank, pragmacc_between(whole.low, interior.low));
  pragmacc_command_run(step, rank, pragmacc_between(interior.high, whole.high));
}

/* Rank 0's commands are written first, so that it waits for results only after its own slab. */
void pragmacc_run_step(pragmacc_offload_step *step) {
  int ranks = pragmacc_rank_count(), rank;
  pragmacc_needs *claims = pragmacc_must_allocate(ranks, sizeof *claims);
  pragmacc_set written = {0, 0, 0};
  if (!make_claims(step, 0, claims, &written) && !make_claims(step, 1, claims, &written)) {
    assign_slabs(step, PRAGMACC_HOST);
    make_claims(step, 0, claims, &written);
  }
  for (rank = 0; rank < ranks; rank++) pragmacc_want(rank, &claims[rank].needed);
  for (rank = 0; rank < ranks; rank++) pragmacc_note_arrival(rank, &claims[rank].needed);
  pragmacc_outdate(&written);
  for (rank = 0; rank < ranks; rank++) {
    pragmacc_note_arrival(rank, &claims[rank].owned);
    command_slab(step, rank);
    pragmacc_free_needs(&claims[rank]);
  }
  pragmacc_free_set(&written);
  free(claims);
  free(step->slabs);
  pragmacc_complete_copies();
  pragmacc_dispatch();
}
