/* Splits a rank's block into its interior, which runs while the halos are on their way, and the slices around
 * that. */
#include "mpi.h"

/* An interior of less work than this hides no message. */
#define LEAST_WORK 20000

/* It must touch nothing that is coming, and write nothing that is going. */
static int is_clear(const pragmacc_rank_step *step, const pragmacc_exchange *exchange,
                    const pragmacc_subdomain *box) {
  const pragmacc_offload_region *region;
  pragmacc_offload_region own;
  int is_apart = 1;
  PRAGMACC_EACH(region, step->offload.regions) {
    pragmacc_set bytes = {0, 0, 0};
    if (!is_apart || !pragmacc_narrow_region(region, box, &own)) continue;
    if (pragmacc_set_meets(&exchange->incoming, own.hull) ||
        pragmacc_set_meets(&exchange->outgoing, own.hull))
      pragmacc_add_region(&bytes, &own);
    is_apart = !pragmacc_sets_meet(&exchange->incoming, &bytes) &&
               !((own.flags & PRAGMACC_WRITTEN) && pragmacc_sets_meet(&exchange->outgoing, &bytes));
    pragmacc_free_set(&bytes);
  }
  return is_apart;
}

static pragmacc_subdomain with_span(const pragmacc_rank_step *step, pragmacc_subdomain box, int axis,
                                    pragmacc_range span) {
  box.spans[axis] = span;
  box.is_last = step->own.is_last && box.spans[0].high == step->own.spans[0].high;
  return box;
}

static int is_cut(const pragmacc_rank_step *step, int axis) {
  return pragmacc_length(step->own.spans[axis]) < step->offload.parts.items[step->own.part].trips[axis];
}

/* Returns 0 if nothing is left. */
static int shrink(const pragmacc_rank_step *step, pragmacc_int margin, pragmacc_subdomain *box) {
  int axis, has_shrunk = 0;
  PRAGMACC_EACH_AXIS(axis) {
    pragmacc_range span = step->own.spans[axis];
    pragmacc_int unit = axis == 0 && step->block ? step->block : 1;
    if (!is_cut(step, axis)) continue;
    *box = with_span(
        step, *box, axis,
        pragmacc_between(span.low + margin * unit, (pragmacc_divide_up(span.high, unit) - margin) * unit));
    if (pragmacc_length(box->spans[axis]) == 0) return 0;
    has_shrunk = 1;
  }
  return has_shrunk;
}

/* A side at the edge of the grid usually needs no margin. */
static int find_interior(const pragmacc_rank_step *step, const pragmacc_exchange *exchange,
                         pragmacc_subdomain *box) {
  pragmacc_int margin;
  int side;
  for (margin = 1; !is_clear(step, exchange, box); margin *= 2)
    if (!shrink(step, margin, box)) return 0;
  for (side = 0; side < 2 * PRAGMACC_AXES; side++) {
    pragmacc_range own = step->own.spans[side / 2], span = box->spans[side / 2];
    pragmacc_subdomain wider =
        with_span(step, *box, side / 2,
                  side % 2 ? pragmacc_between(span.low, own.high) : pragmacc_between(own.low, span.high));
    if (pragmacc_length(wider.spans[side / 2]) > pragmacc_length(span) && is_clear(step, exchange, &wider))
      *box = wider;
  }
  return 1;
}

static void add_slice(pragmacc_rank_step *step, const pragmacc_subdomain *rest, int axis,
                      pragmacc_range span) {
  if (pragmacc_length(span) > 0) step->boxes[step->box_count++] = with_span(step, *rest, axis, span);
}

/* A worker translates its row tables before it runs any box. */
static int tables_are_coming(const pragmacc_rank_step *step, const pragmacc_exchange *exchange) {
  const pragmacc_offload_region *region;
  PRAGMACC_EACH(region, step->offload.regions)
    if (region->leads_to && pragmacc_set_meets(&exchange->incoming, step->hulls[step->joins[region->view]]))
      return 1;
  return 0;
}

void pragmacc_split_block(pragmacc_rank_step *step, const pragmacc_exchange *exchange) {
  pragmacc_subdomain rest = step->own, interior = step->own;
  int axis;
  if (pragmacc_length(rest.spans[0]) == 0) return;
  step->has_interior = (step->offload.launch.work / pragmacc_rank_count() >= LEAST_WORK ||
                        pragmacc_get_settings()->is_forced) &&
                       !tables_are_coming(step, exchange) && find_interior(step, exchange, &interior);
  step->boxes[step->box_count++] = step->has_interior ? interior : rest;
  for (axis = 0; axis < PRAGMACC_AXES && step->has_interior; axis++) {
    add_slice(step, &rest, axis, pragmacc_between(rest.spans[axis].low, interior.spans[axis].low));
    add_slice(step, &rest, axis, pragmacc_between(interior.spans[axis].high, rest.spans[axis].high));
    rest.spans[axis] = interior.spans[axis];
  }
}
