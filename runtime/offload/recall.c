/* Descriptions of launches, kept by the values that they follow from. The steps of a time loop repeat those,
 * so each launch is described once, and its backend can keep a plan with the description. */
#include "offload.h"

#include <stdlib.h>
#include <string.h>

/* A launch may lie in any of a few neighbouring slots. */
enum { SLOTS = 1024, WAYS = 4 };

static pragmacc_offload *slots[SLOTS + WAYS];
static pragmacc_int descriptions;

static size_t value_bytes(const pragmacc_launch *launch) {
  return (size_t)launch->value_count * sizeof *launch->values;
}

static pragmacc_offload **first_slot(const pragmacc_launch *launch, const pragmacc_int *values) {
  return &slots[pragmacc_hash_launch(launch, values) % SLOTS];
}

static pragmacc_int inspection_of(const pragmacc_launch *launch) {
  return launch->inspection ? launch->inspection->version : 0;
}

static int describes(const pragmacc_offload *offload, const pragmacc_launch *launch, int target) {
  const pragmacc_launch *own = &offload->launch;
  return own->site == launch->site && own->loop == launch->loop && offload->target == target &&
         own->value_count == launch->value_count && own->threads == launch->threads &&
         offload->inspection == inspection_of(launch) &&
         memcmp(own->block, launch->block, sizeof own->block) == 0 &&
         memcmp(offload->values, launch->values, value_bytes(launch)) == 0;
}

static void free_offload(pragmacc_offload *offload) {
  if (offload->plan) offload->planner->free_plan(offload);
  pragmacc_free_description(offload);
  free(offload);
}

static pragmacc_offload *take_known(const pragmacc_launch *launch, int target) {
  pragmacc_offload **slot = first_slot(launch, launch->values), **end = slot + WAYS, *found = NULL;
  pragmacc_lock_placement();
  for (; slot < end && !found; slot++)
    if (*slot && describes(*slot, launch, target)) {
      found = *slot;
      *slot = NULL;
    }
  pragmacc_unlock_placement();
  return found;
}

static pragmacc_offload *describe(const pragmacc_launch *launch, int target) {
  pragmacc_offload *offload =
      pragmacc_must_allocate(1, (pragmacc_int)(sizeof *offload + value_bytes(launch)));
  offload->launch = *launch;
  offload->site = launch->site;
  offload->remote = launch->loop->remote;
  offload->target = target;
  offload->values = memcpy(offload + 1, launch->values, value_bytes(launch));
  offload->inspection = inspection_of(launch);
  offload->serial = __atomic_add_fetch(&descriptions, 1, __ATOMIC_RELAXED);
  pragmacc_describe_offload(offload);
  offload->share = pragmacc_whole_domain(offload, PRAGMACC_EVERY_PART);
  return offload;
}

static int has_same_regions(const pragmacc_offload *a, const pragmacc_offload *b) {
  pragmacc_int i;
  if (a->regions.count != b->regions.count || a->is_unknown || b->is_unknown) return 0;
  for (i = 0; i < a->regions.count; i++) {
    const pragmacc_offload_region *one = &a->regions.items[i], *other = &b->regions.items[i];
    if (one->flags != other->flags || one->view != other->view ||
        !pragmacc_sets_are_equal(&one->rows, &other->rows) ||
        memcmp(&one->footprint, &other->footprint, sizeof one->footprint) != 0)
      return 0;
  }
  return 1;
}

static pragmacc_int count_table_bytes(const pragmacc_offload *offload) {
  const pragmacc_offload_region *region;
  pragmacc_int bytes = 0;
  PRAGMACC_EACH(region, offload->regions) bytes += region->leads_to ? pragmacc_length(region->hull) : 0;
  return bytes;
}

static pragmacc_int watch_tables(const pragmacc_offload *offload) {
  const pragmacc_offload_region *region;
  pragmacc_int stamp = pragmacc_watch(0, 0);
  PRAGMACC_EACH(region, offload->regions)
    if (region->leads_to && !pragmacc_watch(region->hull.low, pragmacc_length(region->hull))) return 0;
  return stamp;
}

/* Row tables may change under the same values, so they are walked again unless they are known not to have. */
pragmacc_offload *pragmacc_recall_offload(const pragmacc_launch *launch, int target) {
  pragmacc_offload *known = take_known(launch, target), *fresh;
  if (known) known->launch = *launch;
  if (known) known->table_bytes = 0;
  if (known && (known->table_stamp < 0 || pragmacc_is_unchanged(known->table_stamp))) return known;
  fresh = describe(launch, target);
  if (known) {
    int is_same = has_same_regions(known, fresh);
    pragmacc_lock_placement();
    free_offload(is_same ? fresh : known);
    pragmacc_unlock_placement();
    if (is_same) fresh = known;
  }
  if (fresh->table_stamp >= 0) fresh->table_stamp = watch_tables(fresh);
  fresh->table_bytes = count_table_bytes(fresh);
  return fresh;
}

/* It takes the place of the newest, so launches that never repeat leave the others alone. */
void pragmacc_remember_offload(pragmacc_offload *offload) {
  pragmacc_offload **first = first_slot(&offload->launch, offload->values), **slot, **newest = first;
  for (slot = first; slot < first + WAYS && *newest; slot++)
    if (!*slot || (*slot)->serial > (*newest)->serial) newest = slot;
  if (*newest) free_offload(*newest);
  *newest = offload;
}
