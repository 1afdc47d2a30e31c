/* What the iterations of an offload launch, or a slab of them, touch. */
#include "offload.h"

/* A gap this small costs less to copy than to leave out. */
enum { SMALL_GAP = 128 };

int pragmacc_region_of_slab(const pragmacc_offload_region *region, const pragmacc_slab *slab,
                            pragmacc_offload_region *own) {
  if ((region->flags & PRAGMACC_RESULT) || ((region->flags & PRAGMACC_LAST_ONLY) && !slab->is_last) ||
      (slab->part != PRAGMACC_EVERY_PART && region->part != slab->part &&
       region->part != PRAGMACC_EVERY_PART))
    return 0;
  *own = *region;
  return pragmacc_slice(&own->footprint, slab->axis, slab->span);
}

pragmacc_range pragmacc_region_hull(const pragmacc_offload_region *region) {
  return region->rows.count ? pragmacc_set_hull(&region->rows) : pragmacc_hull(&region->footprint);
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

pragmacc_slab pragmacc_whole_slab(const pragmacc_offload *offload) {
  return (pragmacc_slab){.part = PRAGMACC_EVERY_PART, .span = {0, offload->launch.trips[0]}, .is_last = 1};
}

pragmacc_range *pragmacc_view_hulls(const pragmacc_offload *offload, const pragmacc_slab *slab) {
  pragmacc_range *hulls = pragmacc_must_allocate(offload->views + 1, sizeof *hulls);
  const pragmacc_offload_region *region;
  pragmacc_offload_region own;
  PRAGMACC_EACH(region, offload->regions)
    if (pragmacc_region_of_slab(region, slab, &own))
      hulls[own.view] = pragmacc_around(hulls[own.view], pragmacc_region_hull(&own));
  return hulls;
}

/* A place that has the gaps between its rows may own them too, and then each later step costs the directory
 * one range. So a write that comes again asks for its gaps, if they are the lesser part. */
static int owns_hull(const pragmacc_offload_region *whole, const pragmacc_offload_region *own, int place) {
  pragmacc_range hull = pragmacc_region_hull(own);
  if (own->rows.count) return 0;
  return pragmacc_is_current(place, hull) ||
         (2 * pragmacc_volume(&own->footprint) > (double)pragmacc_length(hull) &&
          pragmacc_was_written_twice(whole));
}

/* What the slab fills before it reads it is not needed: a recurrence along the levels needs only the level
 * before its first. */
static void add_needed(const pragmacc_offload *offload, const pragmacc_slab *slab,
                       const pragmacc_offload_region *read, pragmacc_set *needed) {
  pragmacc_set bytes = {0, 0, 0}, filled = {0, 0, 0};
  const pragmacc_offload_region *region;
  pragmacc_offload_region own;
  pragmacc_add_region(&bytes, read);
  PRAGMACC_EACH(region, offload->regions)
    if ((read->flags & PRAGMACC_FOLLOWS_WRITE) && region->part == read->part && region->view == read->view &&
        pragmacc_is_exact(region) && pragmacc_region_of_slab(region, slab, &own))
      pragmacc_add_region(&filled, &own);
  pragmacc_remove_set(&bytes, &filled);
  pragmacc_add_set(needed, &bytes);
  pragmacc_free_set(&bytes);
  pragmacc_free_set(&filled);
}

pragmacc_needs pragmacc_needs_of(const pragmacc_offload *offload, const pragmacc_slab *slab, int place,
                                 int is_tight) {
  pragmacc_needs needs = {0};
  const pragmacc_offload_region *region;
  pragmacc_offload_region own;
  PRAGMACC_EACH(region, offload->regions) {
    int is_write = region->flags & PRAGMACC_WRITTEN;
    if (!pragmacc_region_of_slab(region, slab, &own)) continue;
    if (is_write && !is_tight && owns_hull(region, &own, place)) {
      pragmacc_add_range(&needs.needed, pragmacc_region_hull(&own));
      pragmacc_add_range(&needs.owned, pragmacc_region_hull(&own));
      continue;
    }
    if (is_write) pragmacc_add_region(&needs.owned, &own);
    if (!pragmacc_is_exact(&own) && !(own.flags & PRAGMACC_READS_OWN) &&
        !pragmacc_is_current(place, pragmacc_region_hull(&own)))
      add_needed(offload, slab, &own, &needs.needed);
  }
  return needs;
}

void pragmacc_free_needs(pragmacc_needs *needs) {
  pragmacc_free_set(&needs->needed);
  pragmacc_free_set(&needs->owned);
}
