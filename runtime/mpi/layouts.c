/* How the latest large loop over an array was cut. Later loops are cut at the same elements, so each rank
 * computes the part of a field or a face that it holds. Whatever is made of the addresses here, the blocks
 * still cover each iteration once. */
#include "mpi.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_LAYOUTS = 256 };

typedef struct {
  pragmacc_range hull;
  pragmacc_int middle; /* the address of the middle iteration's element */
  pragmacc_int steps[PRAGMACC_AXES], trips[PRAGMACC_AXES];
  pragmacc_subdomain *blocks;
  pragmacc_cut_terms terms;
} array_layout;

typedef PRAGMACC_LIST(array_layout) list_of_layouts;
static list_of_layouts layouts;

/* The element of the first iteration. */
static pragmacc_int origin_of(const pragmacc_footprint *footprint) {
  pragmacc_int address = footprint->base;
  const pragmacc_term *term;
  PRAGMACC_EACH_TERM(term, footprint)
    address += term->stride * (term->axis == PRAGMACC_NO_AXIS ? (term->low + term->high) / 2
                                                              : (term->near_low + term->near_high) / 2);
  return address;
}

static void note_region(const pragmacc_offload_region *region, const pragmacc_subdomain *blocks,
                        pragmacc_cut_terms terms) {
  size_t bytes = (size_t)pragmacc_rank_count() * sizeof *blocks;
  array_layout fresh = {region->hull, origin_of(&region->footprint), .terms = terms};
  pragmacc_int i;
  int axis;
  PRAGMACC_EACH_AXIS(axis) {
    fresh.steps[axis] = pragmacc_step_on(&region->footprint, axis);
    fresh.trips[axis] = region->footprint.trips[axis];
    fresh.middle += fresh.steps[axis] * (fresh.trips[axis] / 2);
    if (!fresh.steps[axis] && fresh.trips[axis] > 1) return;
  }
  for (i = layouts.count - 1; i >= 0; i--)
    if (pragmacc_ranges_meet(layouts.items[i].hull, fresh.hull) || layouts.count == MOST_LAYOUTS) {
      free(layouts.items[i].blocks);
      layouts.items[i] = layouts.items[--layouts.count];
    }
  fresh.blocks = memcpy(pragmacc_must_have(malloc(bytes)), blocks, bytes);
  *PRAGMACC_APPEND(layouts) = fresh;
}

int pragmacc_is_field_like(const pragmacc_offload_region *region, const pragmacc_offload_region *leader) {
  return region->part == leader->part && !(region->flags & PRAGMACC_RESULT) &&
         pragmacc_length(region->hull) > pragmacc_length(leader->hull) / 2;
}

void pragmacc_note_layout(const pragmacc_offload *offload, const pragmacc_offload_region *leader,
                          const pragmacc_subdomain *blocks, pragmacc_cut_terms terms) {
  const pragmacc_offload_region *region;
  PRAGMACC_EACH(region, offload->regions)
    if (pragmacc_is_field_like(region, leader)) note_region(region, blocks, terms);
}

void pragmacc_forget_layouts(void) {
  while (layouts.count > 0) free(layouts.items[--layouts.count].blocks);
}

/* A face may lie just outside what the large loop has touched. */
static const array_layout *nearest_layout(pragmacc_range hull) {
  const array_layout *each, *best = NULL;
  pragmacc_int least = 0;
  PRAGMACC_EACH(each, layouts) {
    pragmacc_int gap = pragmacc_max(each->hull.low - hull.high, hull.low - each->hull.high);
    if (gap > pragmacc_length(each->hull) / 4 || (best && gap >= least)) continue;
    best = each;
    least = gap;
  }
  return best;
}

/* The iteration of the large loop that has this element, from its longest step to its shortest. */
static void find_position(const array_layout *layout, pragmacc_int address, pragmacc_int *position) {
  pragmacc_int rest = address - layout->middle;
  unsigned done = 0;
  int round, axis;
  PRAGMACC_EACH_AXIS(round) {
    int next = -1;
    pragmacc_int step, count;
    PRAGMACC_EACH_AXIS(axis)
      if (!(done >> axis & 1) && (next < 0 || labs(layout->steps[axis]) > labs(layout->steps[next])))
        next = axis;
    step = labs(layout->steps[next]);
    count = step ? pragmacc_floor(rest + step / 2, step) : 0;
    rest -= count * step;
    position[next] = layout->trips[next] / 2 + (layout->steps[next] < 0 ? -count : count);
    done |= 1U << next;
  }
}

/* Narrows the block to the iterations whose elements lie in the span of the large loop's axis. The first and
 * the last span have no outer end. */
static void narrow_block(const array_layout *layout, int axis, pragmacc_range span, pragmacc_int position,
                         const pragmacc_footprint *footprint, pragmacc_subdomain *block) {
  pragmacc_int low = span.low == 0 ? -PRAGMACC_SATURATED : span.low - position;
  pragmacc_int high = span.high == layout->trips[axis] ? PRAGMACC_SATURATED : span.high - position;
  int own;
  PRAGMACC_EACH_AXIS(own) {
    pragmacc_int step = pragmacc_step_on(footprint, own);
    pragmacc_range *narrowed = &block->spans[own];
    if (step == 0 || labs(step) != labs(layout->steps[axis]) || pragmacc_length(*narrowed) == 0) continue;
    *narrowed = pragmacc_common(*narrowed, step == layout->steps[axis] ? pragmacc_between(low, high)
                                                                       : pragmacc_between(1 - high, 1 - low));
    if (pragmacc_length(*narrowed) == 0) block->spans[0] = pragmacc_between(0, 0);
    return;
  }
  if (low > 0 || high <= 0) block->spans[0] = pragmacc_between(0, 0);
}

static int has_distinct_steps(const array_layout *layout) {
  int axis;
  PRAGMACC_EACH_AXIS(axis)
    if (layout->steps[axis] && labs(layout->steps[axis]) == labs(layout->steps[(axis + 1) % PRAGMACC_AXES]))
      return 0;
  return 1;
}

const pragmacc_cut_terms *pragmacc_follow_layout(const pragmacc_offload *offload,
                                                 const pragmacc_offload_region *region,
                                                 pragmacc_subdomain *blocks) {
  const array_layout *layout = nearest_layout(region->hull);
  pragmacc_int position[PRAGMACC_AXES];
  int rank, axis;
  if (!layout || !has_distinct_steps(layout) ||
      !pragmacc_set_meets(&pragmacc_holdings_now()->placed, layout->hull))
    return NULL;
  find_position(layout, origin_of(&region->footprint), position);
  for (rank = 0; rank < pragmacc_rank_count(); rank++) {
    const pragmacc_subdomain *held = &layout->blocks[rank];
    blocks[rank] = (pragmacc_subdomain){.part = region->part};
    if (pragmacc_length(held->spans[0]) == 0) continue;
    blocks[rank] = pragmacc_whole_domain(offload, region->part);
    PRAGMACC_EACH_AXIS(axis)
      narrow_block(layout, axis, held->spans[axis], position[axis], &region->footprint, &blocks[rank]);
  }
  return &layout->terms;
}
