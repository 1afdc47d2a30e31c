/* Deeper halos: several steps on one exchange. Going from the last step to the first, each rank widens its
 * slab to all the iterations whose results it reads later, and so computes its halos itself. These steps are
 * sure to write all that their footprints describe. */
#include "mpi.h"

#include <stdlib.h>

/* How many iterations at the start, or at the end, write none of the bytes. */
static pragmacc_int count_needless(const pragmacc_offload_step *step, const pragmacc_set *bytes, int at_end) {
  pragmacc_slab slab = step->slabs[0];
  pragmacc_int low = 0, high = step->trips;
  while (low < high) {
    pragmacc_int count = (low + high + 1) / 2;
    slab.span = at_end ? pragmacc_between(step->trips - count, step->trips) : pragmacc_between(0, count);
    if (pragmacc_slab_meets(step, &slab, PRAGMACC_WRITTEN, bytes))
      high = count - 1;
    else
      low = count;
  }
  return low;
}

/* Leaves in `needed` what must be current before the step. */
static pragmacc_slab widen(const pragmacc_offload_step *step, int rank, pragmacc_set *needed) {
  pragmacc_int first = count_needless(step, needed, 0), end = step->trips - count_needless(step, needed, 1);
  pragmacc_slab slab = step->slabs[rank];
  const pragmacc_offload_region *region;
  pragmacc_set written = {0, 0, 0}, read = {0, 0, 0};
  pragmacc_offload_region own;
  slab.span = pragmacc_around(slab.span, pragmacc_between(first, end));
  PRAGMACC_EACH(region, step->offload->regions)
    if (!(region->flags & PRAGMACC_READS_OWN) && pragmacc_region_of_slab(region, &slab, &own))
      pragmacc_add_region(own.flags & PRAGMACC_WRITTEN ? &written : &read, &own);
  pragmacc_remove_set(needed, &written);
  pragmacc_add_set(needed, &read);
  pragmacc_free_set(&written);
  pragmacc_free_set(&read);
  return slab;
}

/* Returns whether no rank does more than about twice an even part of the work. `wide` has a row for each
 * rank. */
static int widen_all(const pragmacc_offload_step *steps, int count, pragmacc_slab *wide,
                     pragmacc_set *needed) {
  int ranks = pragmacc_rank_count(), rank, i;
  for (rank = 0; rank < ranks; rank++, wide += count) {
    double done = 0, all = 0;
    for (i = count - 1; i >= 0; i--) {
      const pragmacc_offload *offload = steps[i].offload;
      double work = offload->launch.work / (double)offload->parts.count;
      wide[i] = widen(&steps[i], rank, &needed[rank]);
      all += work;
      done += work * (double)pragmacc_length(wide[i].span) / (double)pragmacc_max(steps[i].trips, 1);
    }
    if (done > (ranks > 2 ? 2.0 / ranks : 0.75) * all) return 0;
  }
  return 1;
}

/* What a rank computes beyond its own slab is outdated by the owner's write, and so never trusted. */
static void note_ownership(const pragmacc_offload_step *step) {
  int rank;
  for (rank = 0; rank < pragmacc_rank_count(); rank++) {
    pragmacc_needs needs = pragmacc_needs_of(step->offload, &step->slabs[rank], rank, 1);
    pragmacc_note_owner(rank, &needs.owned);
    pragmacc_free_needs(&needs);
  }
}

static void run_widened(pragmacc_offload_step *steps, int count, const pragmacc_slab *wide,
                        pragmacc_set *needed) {
  int ranks = pragmacc_rank_count(), rank, i;
  for (rank = 0; rank < ranks; rank++) pragmacc_want(rank, &needed[rank]);
  for (rank = 0; rank < ranks; rank++, wide += count) {
    pragmacc_note_arrival(rank, &needed[rank]);
    pragmacc_add_command(rank, PRAGMACC_WAIT, 0);
    for (i = 0; i < count; i++) {
      pragmacc_command_memory(&steps[i], rank, &wide[i]);
      pragmacc_command_run(&steps[i], rank, wide[i].span);
    }
  }
  for (i = 0; i < count; i++) {
    note_ownership(&steps[i]);
    free(steps[i].slabs);
  }
  pragmacc_complete_copies();
  pragmacc_dispatch();
}

void pragmacc_run_steps(pragmacc_offload_step *steps, int count) {
  int ranks = pragmacc_rank_count(), i;
  pragmacc_slab *wide = pragmacc_must_allocate((pragmacc_int)ranks * count, sizeof *wide);
  pragmacc_set *needed = pragmacc_must_allocate(ranks, sizeof *needed);
  if (count > 1 && widen_all(steps, count, wide, needed))
    run_widened(steps, count, wide, needed);
  else
    for (i = 0; i < count; i++) pragmacc_run_step(&steps[i]);
  for (i = 0; i < ranks; i++) pragmacc_free_set(&needed[i]);
  free(needed);
  free(wide);
}
