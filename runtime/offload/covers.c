/* From footprints to sets of bytes. */
#include "offload.h"

#include <stdlib.h>

/* Equal runs of bytes, repeated by each step in turn. */
typedef struct {
  pragmacc_range first;
  int rank;
  pragmacc_int strides[PRAGMACC_FOOTPRINT_RANK], counts[PRAGMACC_FOOTPRINT_RANK]; /* by rising stride */
} lattice;

int pragmacc_slice(pragmacc_footprint *footprint, int axis, pragmacc_range span) {
  pragmacc_term *term;
  if (span.low >= span.high) return 0;
  PRAGMACC_EACH_TERM(term, footprint) {
    pragmacc_term own = *term;
    if (term->axis != axis) continue;
    pragmacc_bound_term(&own, span);
    term->low = pragmacc_max(term->low, own.low);
    term->high = pragmacc_min(term->high, own.high);
    if (term->low > term->high) return 0;
  }
  return 1;
}

static void add_step(lattice *runs, pragmacc_int stride, pragmacc_int count) {
  int at;
  for (at = runs->rank++; at > 0 && runs->strides[at - 1] > stride; at--) {
    runs->strides[at] = runs->strides[at - 1];
    runs->counts[at] = runs->counts[at - 1];
  }
  runs->strides[at] = stride;
  runs->counts[at] = count;
}

static lattice lattice_of(const pragmacc_footprint *footprint, pragmacc_int gap) {
  lattice all, runs;
  const pragmacc_term *term;
  int i;
  all.rank = runs.rank = 0;
  PRAGMACC_EACH_TERM(term, footprint)
    if (term->low < term->high) add_step(&all, labs(term->stride), term->high - term->low + 1);
  runs.first = pragmacc_bytes_at(PRAGMACC_POINTER(pragmacc_hull(footprint).low), footprint->size);
  for (i = 0; i < all.rank; i++)
    if (runs.rank == 0 && all.strides[i] <= pragmacc_length(runs.first) + gap)
      runs.first.high += all.strides[i] * (all.counts[i] - 1);
    else
      add_step(&runs, all.strides[i], all.counts[i]);
  return runs;
}

static void gather_runs(pragmacc_set *set, const lattice *runs, int rank, pragmacc_int offset) {
  pragmacc_int i;
  if (rank == 0) pragmacc_gather(set, pragmacc_between(runs->first.low + offset, runs->first.high + offset));
  for (i = 0; rank > 0 && i < runs->counts[rank - 1]; i++)
    gather_runs(set, runs, rank - 1, offset + i * runs->strides[rank - 1]);
}

void pragmacc_add_footprint(pragmacc_set *set, const pragmacc_footprint *footprint, pragmacc_int gap) {
  lattice runs = lattice_of(footprint, gap);
  pragmacc_set own = {0, 0, 0};
  gather_runs(&own, &runs, runs.rank, 0);
  pragmacc_sort_set(&own);
  pragmacc_add_set(set, &own);
  pragmacc_free_set(&own);
}

pragmacc_int pragmacc_count_runs(const pragmacc_footprint *footprint, pragmacc_int gap) {
  lattice runs = lattice_of(footprint, gap);
  pragmacc_int count = 1;
  while (runs.rank > 0) count = pragmacc_product(count, runs.counts[--runs.rank]);
  return count;
}
