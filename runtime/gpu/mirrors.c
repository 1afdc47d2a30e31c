/* A mirror is one allocation on the device that stands for a range of the host's memory. All regions of a
 * view lie in one mirror, so mirrors grow and merge as loops touch more. */
#include "gpu.h"

#include <stddef.h>

enum { MOST_MIRRORS = 256 };

typedef struct {
  pragmacc_range used; /* meets that of no other */
  pragmacc_range room;
  void *memory;
} mirror;

typedef PRAGMACC_LIST(mirror) list_of_mirrors;
static list_of_mirrors mirrors, set_aside;

static pragmacc_int shift_of(const mirror *each) { return (pragmacc_int)each->memory - each->room.low; }

void pragmacc_copy_mirrored(const pragmacc_set *bytes, int direction) {
  double start = pragmacc_get_settings()->profile ? pragmacc_now() : 0;
  const mirror *each;
  if (bytes->count == 0) return;
  PRAGMACC_EACH(each, mirrors) {
    pragmacc_set own = pragmacc_part_within(bytes, each->used);
    if (own.count > 0 && direction == PRAGMACC_TO_HOST)
      pragmacc_device_must("cannot fetch results from the GPU",
                           pragmacc_download(&own, shift_of(each), pragmacc_gpu_writes()));
    else if (own.count > 0)
      pragmacc_device_did("cannot copy to the GPU",
                          pragmacc_upload(&own, shift_of(each), pragmacc_gpu_writes()));
    pragmacc_free_set(&own);
  }
  pragmacc_trace("transfer", direction == PRAGMACC_TO_HOST ? "from the GPU" : "to the GPU", start,
                 pragmacc_set_bytes(bytes));
}

/* Launches that wait have its address. */
static void drop(mirror *each) {
  pragmacc_submit_launches();
  pragmacc_device_free(each->memory);
  *each = mirrors.items[--mirrors.count];
  pragmacc_gpu_placement++;
}

static int is_idle(const mirror *each) { return !pragmacc_set_meets(pragmacc_current_on_gpu(), each->used); }

static mirror *find_mirror(pragmacc_range hull) {
  mirror *each;
  PRAGMACC_EACH(each, mirrors)
    if (pragmacc_holds(each->used, hull)) return each;
  return NULL;
}

static int serves_any(const mirror *each, const pragmacc_range *hulls, int count) {
  while (count-- > 0)
    if (pragmacc_length(hulls[count]) > 0 && pragmacc_holds(each->used, hulls[count])) return 1;
  return 0;
}

static void evict_others(const pragmacc_range *hulls, int count, int only_idle) {
  pragmacc_int i;
  for (i = mirrors.count - 1; i >= 0; i--) {
    mirror *each = &mirrors.items[i];
    if (serves_any(each, hulls, count) || (only_idle && !is_idle(each))) continue;
    pragmacc_retire(each->used);
    drop(each);
  }
}

void pragmacc_evict_mirrors(const pragmacc_range *hulls, int count) {
  evict_others(hulls, count, 0);
  while (set_aside.count > 0) pragmacc_device_free(set_aside.items[--set_aside.count].memory);
}

int pragmacc_set_mirrors_aside(const pragmacc_range *hulls, int count) {
  pragmacc_int i;
  int view;
  for (i = mirrors.count - 1; i >= 0; i--) {
    mirror *each = &mirrors.items[i];
    int meets = 0, must_grow = 0;
    for (view = 0; view < count; view++) {
      if (pragmacc_length(hulls[view]) == 0 || !pragmacc_ranges_meet(each->used, hulls[view])) continue;
      meets = 1;
      must_grow |= !pragmacc_holds(each->used, hulls[view]);
    }
    if (meets && !pragmacc_set_holds(pragmacc_current_on_host(), each->used)) return 0;
    if (!must_grow) continue;
    pragmacc_retire(each->used);
    *PRAGMACC_APPEND(set_aside) = *each;
    *each = mirrors.items[--mirrors.count];
    pragmacc_gpu_placement++;
  }
  return 1;
}

/* Aligned as on the host. A copy of a whole struct also touches the padding after its last member. */
static int allocate(mirror *fresh) {
  fresh->room.low &= -(pragmacc_int)PRAGMACC_DEVICE_ALIGNMENT;
  fresh->room.high = pragmacc_divide_up(fresh->room.high, PRAGMACC_WIDEST_SCALAR) * PRAGMACC_WIDEST_SCALAR;
  return (fresh->memory = pragmacc_device_allocate(pragmacc_length(fresh->room))) != NULL;
}

static void absorb(const mirror *fresh, mirror *old) {
  pragmacc_range held =
      pragmacc_common(pragmacc_hull_of_overlapping(pragmacc_current_on_gpu(), old->used), old->used);
  if (pragmacc_length(held) > 0)
    pragmacc_device_must("cannot copy on the GPU",
                         pragmacc_device()->copy(held.low + shift_of(fresh), 0, held.low + shift_of(old), 0,
                                                 pragmacc_length(held), 1, PRAGMACC_ON_DEVICE,
                                                 pragmacc_stream()));
  drop(old);
}

/* A mirror that grows gets as much room again on that side, so that a sweep level by level copies little. */
static int extend_mirrors(pragmacc_range hull, int is_tight) {
  pragmacc_range before = {0, 0};
  mirror fresh, *each, *only = NULL;
  pragmacc_int i;
  PRAGMACC_EACH(each, mirrors)
    if (pragmacc_ranges_meet(each->used, hull)) {
      only = pragmacc_length(before) ? NULL : each;
      before = pragmacc_around(before, each->used);
    }
  fresh.room = fresh.used = pragmacc_around(before, hull);
  if (only && pragmacc_holds(only->room, fresh.used)) {
    only->used = fresh.used;
    return 1;
  }
  if (!is_tight && hull.low < before.low)
    fresh.room.low = pragmacc_min(hull.low, 2 * before.low - before.high);
  if (!is_tight && hull.high > before.high)
    fresh.room.high = pragmacc_max(hull.high, 2 * before.high - before.low);
  if (!allocate(&fresh)) return 0;
  for (i = mirrors.count - 1; i >= 0; i--)
    if (pragmacc_ranges_meet(mirrors.items[i].used, hull)) absorb(&fresh, &mirrors.items[i]);
  *PRAGMACC_APPEND(mirrors) = fresh;
  return 1;
}

/* Hulls that meet need one mirror, and it is allocated once. */
static pragmacc_range joined_hull(const pragmacc_range *hulls, int count, pragmacc_range hull) {
  int i;
  for (i = 0; i < count; i++)
    if (pragmacc_ranges_meet(hulls[i], hull) && !pragmacc_holds(hull, hulls[i]))
      return joined_hull(hulls, count, pragmacc_around(hull, hulls[i]));
  return hull;
}

static int cover(const pragmacc_range *hulls, int count, int is_tight) {
  int i;
  for (i = 0; i < count; i++)
    if (pragmacc_length(hulls[i]) > 0 && !find_mirror(hulls[i]) &&
        !extend_mirrors(joined_hull(hulls, count, hulls[i]), is_tight))
      return 0;
  return 1;
}

/* Each attempt evicts more: nothing, then mirrors with no current data, then all others, and at last all. */
static int make_room(const pragmacc_range *hulls, int count) {
  if (mirrors.count > MOST_MIRRORS) evict_others(hulls, count, 1);
  if (cover(hulls, count, 0)) return 1;
  evict_others(hulls, count, 1);
  if (cover(hulls, count, 1)) return 1;
  evict_others(hulls, count, 0);
  if (cover(hulls, count, 1)) return 1;
  evict_others(NULL, 0, 0);
  pragmacc_release_idle_blocks();
  return cover(hulls, count, 1);
}

int pragmacc_mirror_all(const pragmacc_range *hulls, int count, int only_adds, pragmacc_int *shifts) {
  int i;
  if (!(only_adds ? cover(hulls, count, 1) : make_room(hulls, count))) return 0;
  for (i = 0; i < count; i++) shifts[i] = pragmacc_length(hulls[i]) > 0 ? shift_of(find_mirror(hulls[i])) : 0;
  return 1;
}

void pragmacc_adopt_mirror(pragmacc_range former, pragmacc_range range, void *memory) {
  pragmacc_int low = range.low - range.low % PRAGMACC_DEVICE_ALIGNMENT, i;
  for (i = mirrors.count - 1; i >= 0; i--) {
    mirror *each = &mirrors.items[i];
    if (pragmacc_ranges_meet(each->used, range)) pragmacc_retire(each->used);
    if (pragmacc_ranges_meet(each->used, range) ||
        (pragmacc_ranges_meet(each->used, former) && is_idle(each)))
      drop(each);
  }
  *PRAGMACC_APPEND(mirrors) =
      (mirror){range, {low, low + pragmacc_length(range) + PRAGMACC_DEVICE_ALIGNMENT}, memory};
}
