/* What the iterations of an errand, or a slab of them, touch. */
#include "remote.h"

#include <stdlib.h>

/* A gap this small costs less to copy than to leave out. */
enum { SMALL_GAP = 128 };

int pragmacc_reach_of_slab(const pragmacc_reach *reach, const pragmacc_slab *slab, pragmacc_reach *own) {
  if ((reach->flags & PRAGMACC_RESULT) || ((reach->flags & PRAGMACC_LAST_ONLY) && !slab->is_last) ||
      (slab->part != PRAGMACC_EVERY_PART && reach->part != slab->part && reach->part != PRAGMACC_EVERY_PART))
    return 0;
  *own = *reach;
  return pragmacc_slice(&own->footprint, slab->axis, slab->span);
}

pragmacc_range pragmacc_reach_hull(const pragmacc_reach *reach) {
  return reach->rows.count ? pragmacc_set_hull(&reach->rows) : pragmacc_hull(&reach->footprint);
}

int pragmacc_is_exact(const pragmacc_reach *reach) {
  return (reach->flags & PRAGMACC_WRITTEN) && (reach->flags & PRAGMACC_FILLS);
}

void pragmacc_add_reach(pragmacc_set *set, const pragmacc_reach *reach) {
  if (reach->rows.count)
    pragmacc_add_set(set, &reach->rows);
  else
    pragmacc_add_footprint(set, &reach->footprint, pragmacc_is_exact(reach) ? 0 : SMALL_GAP);
}

pragmacc_slab pragmacc_whole_slab(const pragmacc_errand *errand) {
  pragmacc_slab slab = {PRAGMACC_EVERY_PART, 0, {0, 0}, 1};
  slab.span.high = errand->launch.trips[0];
  return slab;
}

pragmacc_range *pragmacc_view_hulls(const pragmacc_errand *errand, const pragmacc_slab *slab) {
  pragmacc_range *hulls = pragmacc_must_have(calloc((size_t)errand->views + 1, sizeof *hulls));
  const pragmacc_reach *reach;
  pragmacc_reach own;
  PRAGMACC_EACH(reach, errand->reaches)
    if (pragmacc_reach_of_slab(reach, slab, &own))
      hulls[own.view] = pragmacc_around(hulls[own.view], pragmacc_reach_hull(&own));
  return hulls;
}

/* A place that has the gaps between its rows may own them too, and then each later step costs the directory
 * one range. So a write that comes again asks for its gaps, if they are the lesser part. */
static int owns_hull(const pragmacc_reach *whole, const pragmacc_reach *own, int place) {
  pragmacc_range hull = pragmacc_reach_hull(own);
  if (own->rows.count) return 0;
  return pragmacc_is_current(place, hull) ||
         (2 * pragmacc_volume(&own->footprint) > (double)pragmacc_length(hull) &&
          pragmacc_was_written_twice(whole));
}

/* A recurrence along the levels needs only the level before its first. */
static void add_needed(const pragmacc_errand *errand, const pragmacc_slab *slab, const pragmacc_reach *read,
                       pragmacc_set *needed) {
  pragmacc_set bytes = {0, 0, 0}, filled = {0, 0, 0};
  const pragmacc_reach *reach;
  pragmacc_reach own;
  pragmacc_add_reach(&bytes, read);
  PRAGMACC_EACH(reach, errand->reaches)
    if ((read->flags & PRAGMACC_FOLLOWS_WRITE) && reach->part == read->part && reach->view == read->view &&
        pragmacc_is_exact(reach) && pragmacc_reach_of_slab(reach, slab, &own))
      pragmacc_add_reach(&filled, &own);
  pragmacc_remove_set(&bytes, &filled);
  pragmacc_add_set(needed, &bytes);
  pragmacc_free_set(&bytes);
  pragmacc_free_set(&filled);
}

void pragmacc_add_needs(const pragmacc_errand *errand, const pragmacc_slab *slab, int place, int is_tight,
                        pragmacc_set *needed, pragmacc_set *owned) {
  const pragmacc_reach *reach;
  pragmacc_reach own;
  PRAGMACC_EACH(reach, errand->reaches) {
    int is_write = reach->flags & PRAGMACC_WRITTEN;
    if (!pragmacc_reach_of_slab(reach, slab, &own)) continue;
    if (is_write && !is_tight && owns_hull(reach, &own, place)) {
      pragmacc_add_range(needed, pragmacc_reach_hull(&own));
      pragmacc_add_range(owned, pragmacc_reach_hull(&own));
      continue;
    }
    if (is_write) pragmacc_add_reach(owned, &own);
    if (!pragmacc_is_exact(&own) && !(own.flags & PRAGMACC_READS_OWN) &&
        !pragmacc_is_current(place, pragmacc_reach_hull(&own)))
      add_needed(errand, slab, &own, needed);
  }
}
