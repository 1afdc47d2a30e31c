/* Cuts a step's iterations into a block for each rank, along up to three axes, so that little moves between
 * them. Loops over the same data must agree on that, or whole arrays would move from one to the next. So the
 * choice rests on the halos of all loops so far, and data are cut into slabs once a loop that can be cut in
 * no other way keeps using them. */
#include "mpi.h"

#include <stdlib.h>
#include <string.h>

/* A loop with this fraction of the largest one's work, or less, may be one at a boundary. */
#define BOUNDARY_FRACTION 0.125
#define TOLERATED_WAIT 1.25 /* how much longer the slowest rank may take, if its data can then stay */
#define LEAST_HALO 0.125    /* so that shapes count before any halo is known */

enum {
  COST_OF_MOVING = 4,     /* a point, against computing one */
  COST_OF_SHORT_RUNS = 4, /* a face across the rows, against one along them */
  COST_OF_LEVELS = 64,    /* in a vertical region */
  CACHE_LINE = 64,
  HARMLESS_WASTE = 1 << 20
};

typedef struct {
  const pragmacc_offload_region *leader;
  pragmacc_int units[PRAGMACC_AXES], unit;
  int cut, grid[PRAGMACC_AXES];
  const double *speeds;
  pragmacc_subdomain *blocks;
} cutting;

/* The widest so far, by a dimension's place from the contiguous one. */
static pragmacc_int halos[PRAGMACC_FOOTPRINT_RANK];
static pragmacc_set slabbed;
static double largest_work;

/* The region that says best where the step's data lie. */
static const pragmacc_offload_region *leading_region(const pragmacc_offload *offload, int part) {
  const pragmacc_offload_region *region, *best = NULL;
  pragmacc_int best_merit = -1;
  PRAGMACC_EACH(region, offload->regions) {
    pragmacc_int merit = 2 * region->footprint.rank + (region->flags & PRAGMACC_WRITTEN ? 16 : 0);
    if (region->part != part || (region->flags & PRAGMACC_RESULT) || merit <= best_merit) continue;
    best = region;
    best_merit = merit;
  }
  return best;
}

static int place_of(const pragmacc_footprint *footprint, pragmacc_int stride) {
  const pragmacc_term *term;
  int place = 0;
  PRAGMACC_EACH_TERM(term, footprint) place += labs(term->stride) < labs(stride);
  return place % PRAGMACC_FOOTPRINT_RANK;
}

static int is_small(const pragmacc_offload *offload) {
  return !offload->site->name || offload->launch.work < BOUNDARY_FRACTION * largest_work;
}

static int has_one_axis(const pragmacc_offload *offload) {
  const pragmacc_int *trips = offload->parts.items[0].trips;
  return pragmacc_has_results(&offload->launch) ||
         (offload->parts.count == 1 && trips[1] <= 1 && trips[2] <= 1);
}

int pragmacc_learn_from_launch(const pragmacc_offload *offload, int is_frequent) {
  const pragmacc_offload_region *region;
  const pragmacc_term *term;
  int has_learnt = 0;
  if (offload->launch.work > largest_work || pragmacc_holdings_now()->placed.count == 0)
    largest_work = offload->launch.work;
  if (is_small(offload)) return 0;
  PRAGMACC_EACH(region, offload->regions) {
    if (is_frequent && has_one_axis(offload) && pragmacc_step_on(&region->footprint, 0) &&
        !pragmacc_set_holds(&slabbed, region->hull)) {
      pragmacc_add_range(&slabbed, region->hull);
      has_learnt = 1;
    }
    PRAGMACC_EACH_TERM(term, &region->footprint) {
      pragmacc_int *halo = &halos[place_of(&region->footprint, term->stride)];
      pragmacc_int width = pragmacc_min(term->near_high - term->near_low, 2);
      if (term->axis == PRAGMACC_NO_AXIS || width <= *halo) continue;
      *halo = width;
      has_learnt = 1;
    }
  }
  if (has_learnt) pragmacc_forget_layouts();
  return has_learnt;
}

/* A worker keeps whole pages, so short pieces of rows cost it memory. */
static int wastes_memory(const cutting *cuts, const int *grid, int axis) {
  double step = (double)labs(pragmacc_step_on(&cuts->leader->footprint, axis));
  double run = step * (double)cuts->units[axis] / grid[axis];
  double own = pragmacc_volume(&cuts->leader->footprint) / grid[0] / grid[1] / grid[2];
  double kept =
      run + PRAGMACC_SMALLEST_PAGE < run * grid[axis] ? run + PRAGMACC_SMALLEST_PAGE : run * grid[axis];
  return axis > 0 && run > 0 && kept > 1.25 * run && own * (kept / run - 1) > HARMLESS_WASTE;
}

/* As a share of all the work. */
static double cost_of_grid(const cutting *cuts, const int *grid) {
  double moved = 0, slowest = 1;
  int axis;
  PRAGMACC_EACH_AXIS(axis) {
    pragmacc_int step = cuts->leader ? pragmacc_step_on(&cuts->leader->footprint, axis) : 0;
    double units = (double)cuts->units[axis];
    double weight = LEAST_HALO + (step ? (double)halos[place_of(&cuts->leader->footprint, step)] : 0);
    if (grid[axis] == 1) continue;
    if (step && labs(step) < CACHE_LINE) weight *= COST_OF_SHORT_RUNS;
    if (axis < cuts->cut) weight *= COST_OF_LEVELS;
    if (cuts->leader && wastes_memory(cuts, grid, axis)) moved += 1;
    moved += weight * (grid[axis] - 1) / units;
    slowest *= (double)pragmacc_divide_up(cuts->units[axis], grid[axis]) * grid[axis] / units;
  }
  return COST_OF_MOVING * moved + slowest;
}

/* The cheapest of those that use the most ranks. */
static void choose_grid(cutting *cuts, unsigned axes) {
  int ranks = pragmacc_rank_count(), most[PRAGMACC_AXES], grid[PRAGMACC_AXES], used = 0, axis;
  double best = 0;
  PRAGMACC_EACH_AXIS(axis)
    most[axis] = axes >> axis & 1 ? (int)pragmacc_max(pragmacc_min(cuts->units[axis], ranks), 1) : 1;
  for (grid[0] = most[0]; grid[0] > 0; grid[0]--)
    for (grid[1] = (int)pragmacc_min(most[1], ranks / grid[0]); grid[1] > 0; grid[1]--) {
      int own = grid[0] * grid[1] * (grid[2] = (int)pragmacc_min(most[2], ranks / grid[0] / grid[1]));
      double cost = own >= used ? cost_of_grid(cuts, grid) : 0;
      if (own < used || (own == used && cost >= best)) continue;
      memcpy(cuts->grid, grid, sizeof grid);
      used = own;
      best = cost;
    }
}

static double speed_of(const cutting *cuts, int first, int count) {
  double sum = cuts->speeds ? 0 : count;
  while (cuts->speeds && count-- > 0) sum += cuts->speeds[first + count];
  return sum;
}

/* Shares the axis among groups of ranks, by their speeds. Rank 0 has the lowest addresses, whichever way the
 * loop runs. */
static void share_axis(const cutting *cuts, int axis, int first, int count, pragmacc_subdomain block) {
  pragmacc_int trips = block.spans[axis % PRAGMACC_AXES].high, unit = axis == 0 ? cuts->unit : 1, low = 0,
               high;
  double all = speed_of(cuts, first, count), so_far = 0;
  int each, group;
  if (axis == PRAGMACC_AXES) {
    cuts->blocks[first] = block;
    return;
  }
  for (each = count / cuts->grid[axis], group = 0; group < cuts->grid[axis]; group++, low = high) {
    pragmacc_int units = cuts->units[axis];
    int is_reversed = cuts->leader && pragmacc_step_on(&cuts->leader->footprint, axis) < 0;
    so_far += speed_of(cuts, first + group * each, each);
    high = group + 1 == cuts->grid[axis] ? units : (pragmacc_int)((double)units * so_far / all + 0.5);
    block.spans[axis] = pragmacc_between((is_reversed ? units - high : low) * unit,
                                         pragmacc_min((is_reversed ? units - low : high) * unit, trips));
    if (low < high || trips == 0) share_axis(cuts, axis + 1, first + group * each, each, block);
  }
}

/* The time of the slowest rank. It is huge if a block is cut along another axis than `axes`. */
static double longest_time(const cutting *cuts, const pragmacc_subdomain *blocks, unsigned axes) {
  double longest = 0;
  int rank, axis;
  for (rank = 0; rank < pragmacc_rank_count(); rank++) {
    double time = 1 / speed_of(cuts, rank, 1);
    PRAGMACC_EACH_AXIS(axis) {
      pragmacc_int count = pragmacc_length(blocks[rank].spans[axis]);
      time *= count < cuts->units[axis] && count > 0 && !(axes >> axis & 1) ? (double)PRAGMACC_SATURATED
                                                                            : (double)count;
    }
    if (time > longest) longest = time;
  }
  return longest;
}

/* Loops of nearly the same shape may each prefer another grid, so the first choice holds while it is good
 * enough. Slabs that a loop had to take do not bind those that have a choice. */
static void keep_earlier_cut(const pragmacc_offload *offload, const cutting *cuts, unsigned axes,
                             pragmacc_cut_terms own) {
  size_t bytes = (size_t)pragmacc_rank_count() * sizeof *cuts->blocks;
  pragmacc_subdomain *blocks = pragmacc_must_have(malloc(bytes));
  double limit = TOLERATED_WAIT * longest_time(cuts, cuts->blocks, axes);
  const pragmacc_offload_region *region;
  PRAGMACC_EACH(region, offload->regions) {
    const pragmacc_cut_terms *earlier =
        pragmacc_is_field_like(region, cuts->leader) ? pragmacc_follow_layout(offload, region, blocks) : NULL;
    if (!earlier || earlier->speeds != own.speeds || earlier->is_slabs > own.is_slabs ||
        longest_time(cuts, blocks, axes) > limit)
      continue;
    memcpy(cuts->blocks, blocks, bytes);
    break;
  }
  free(blocks);
}

static void cut_afresh(const pragmacc_offload *offload, int part, cutting *cuts, unsigned axes) {
  pragmacc_cut_terms terms = {cuts->speeds, (axes & (axes - 1)) == 0};
  choose_grid(cuts, axes);
  share_axis(cuts, 0, 0, cuts->grid[0] * cuts->grid[1] * cuts->grid[2], pragmacc_whole_domain(offload, part));
  if (!cuts->leader || is_small(offload)) return;
  if (!pragmacc_has_results(&offload->launch)) keep_earlier_cut(offload, cuts, axes, terms);
  pragmacc_note_layout(offload, cuts->leader, cuts->blocks, terms);
}

void pragmacc_cut_blocks(const pragmacc_offload *offload, int part, pragmacc_int unit, unsigned axes,
                         const double *speeds, pragmacc_subdomain *blocks) {
  const pragmacc_part_size *size = &offload->parts.items[part];
  cutting cuts = {leading_region(offload, part),
                  {pragmacc_divide_up(size->trips[0], unit), size->trips[1], size->trips[2]},
                  unit,
                  size->cut,
                  {1, 1, 1},
                  speeds,
                  blocks};
  int rank;
  for (rank = 0; rank < pragmacc_rank_count(); rank++) blocks[rank] = (pragmacc_subdomain){.part = part};
  if (cuts.leader && pragmacc_set_meets(&slabbed, cuts.leader->hull) && (axes >> size->cut & 1) &&
      cuts.units[size->cut] >= pragmacc_rank_count())
    axes = 1U << size->cut;
  if (!cuts.leader || !is_small(offload) || pragmacc_has_results(&offload->launch) ||
      !pragmacc_follow_layout(offload, cuts.leader, blocks))
    cut_afresh(offload, part, &cuts, axes);
  for (rank = 0; rank < pragmacc_rank_count(); rank++)
    blocks[rank].is_last =
        pragmacc_length(blocks[rank].spans[0]) > 0 && blocks[rank].spans[0].high == size->trips[0];
}
