/* What the iterations of an offload launch, or some of them, touch. */
#include "offload.h"

#include <string.h>

/* A gap this small costs less to copy than to leave out. */
enum { SMALL_GAP = 128 };

int pragmacc_narrow_region(const pragmacc_offload_region *region, const pragmacc_subdomain *subdomain,
                           pragmacc_offload_region *own) {
  int axes = subdomain->part == PRAGMACC_EVERY_PART ? 1 : PRAGMACC_AXES, axis;
  if ((region->flags & PRAGMACC_RESULT) || ((region->flags & PRAGMACC_LAST_ONLY) && !subdomain->is_last) ||
      (subdomain->part != PRAGMACC_EVERY_PART && region->part != subdomain->part &&
       region->part != PRAGMACC_EVERY_PART))
    return 0;
  *own = *region;
  for (axis = 0; axis < axes; axis++) {
    pragmacc_range span = subdomain->spans[axis];
    int is_whole = axis > 0 && span.low == 0 && span.high == own->footprint.trips[axis];
    if (!is_whole && !pragmacc_slice(&own->footprint, axis, span)) return 0;
  }
  if (!own->rows.count) own->hull = pragmacc_hull(&own->footprint);
  return pragmacc_length(own->hull) > 0;
}

int pragmacc_is_exact(const pragmacc_offload_region *region) {
  return (region->flags & PRAGMACC_WRITTEN) && (region->flags & PRAGMACC_FILLS);
}

void pragmacc_add_region(pragmacc_set *set, const pragmacc_offload_region *region) {
  if (region->rows.count)
    pragmacc_add_set(set, &region->rows);
  else
    pragmacc_add_footprint(set, &region->footprint, pragmacc_is_exact(region) ? 0 : SMALL_GAP);
}

pragmacc_subdomain pragmacc_whole_domain(const pragmacc_offload *offload, int part) {
  pragmacc_subdomain all = {.part = part, .is_last = 1};
  int axis;
  PRAGMACC_EACH_AXIS(axis)
    all.spans[axis].high = offload->parts.items[part == PRAGMACC_EVERY_PART ? 0 : part].trips[axis];
  return all;
}

void pragmacc_view_hulls(const pragmacc_offload *offload, const pragmacc_subdomain *subdomain,
                         pragmacc_range *hulls) {
  const pragmacc_offload_region *region;
  pragmacc_offload_region own;
  memset(hulls, 0, (size_t)offload->views * sizeof *hulls);
  PRAGMACC_EACH(region, offload->regions)
    if (pragmacc_narrow_region(region, subdomain, &own))
      hulls[own.view] = pragmacc_around(hulls[own.view], own.hull);
}

/* A device that has the gaps between its rows may own them too, and then each later step costs its directory
 * one range. So a write that comes again asks for its gaps, if they are the lesser part. */
static int asks_for_gaps(const pragmacc_writes *writes, const pragmacc_offload_region *own) {
  return 2 * pragmacc_volume(&own->footprint) > (double)pragmacc_length(own->hull) &&
         pragmacc_was_written_twice(writes, own);
}

/* What the subdomain fills before it reads it is not needed: a recurrence along the levels needs only the
 * level before its first. */
static void add_needed(const pragmacc_offload *offload, const pragmacc_subdomain *subdomain,
                       const pragmacc_offload_region *read, pragmacc_set *needed) {
  pragmacc_set bytes = {0, 0, 0}, filled = {0, 0, 0};
  const pragmacc_offload_region *region;
  pragmacc_offload_region own;
  pragmacc_add_region(&bytes, read);
  PRAGMACC_EACH(region, offload->regions)
    if ((read->flags & PRAGMACC_FOLLOWS_WRITE) && region->part == read->part && region->view == read->view &&
        pragmacc_is_exact(region) && pragmacc_narrow_region(region, subdomain, &own))
      pragmacc_add_region(&filled, &own);
  pragmacc_remove_set(&bytes, &filled);
  pragmacc_add_set(needed, &bytes);
  pragmacc_free_set(&bytes);
  pragmacc_free_set(&filled);
}

pragmacc_needs pragmacc_needs_of(const pragmacc_offload *offload, const pragmacc_subdomain *subdomain,
                                 const pragmacc_set *current, const pragmacc_writes *writes) {
  pragmacc_needs needs = {0};
  const pragmacc_offload_region *region;
  pragmacc_offload_region own;
  PRAGMACC_EACH(region, offload->regions) {
    int is_write = region->flags & PRAGMACC_WRITTEN, takes_hull;
    if (!pragmacc_narrow_region(region, subdomain, &own)) continue;
    takes_hull = writes && !own.rows.count &&
                 (pragmacc_set_holds(current, own.hull) || (is_write && asks_for_gaps(writes, &own)));
    if (takes_hull) {
      pragmacc_add_range(&needs.needed, own.hull);
      if (is_write) pragmacc_add_range(&needs.owned, own.hull);
      continue;
    }
    if (is_write) pragmacc_add_region(&needs.owned, &own);
    if (!pragmacc_is_exact(&own) && !(own.flags & PRAGMACC_READS_OWN))
      add_needed(offload, subdomain, &own, &needs.needed);
  }
  return needs;
}

void pragmacc_free_needs(pragmacc_needs *needs) {
  pragmacc_free_set(&needs->needed);
  pragmacc_free_set(&needs->owned);
}
