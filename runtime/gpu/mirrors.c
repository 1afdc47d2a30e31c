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
static list_of_mirrors mirrors;

static pragmacc_int shift_of(const mirror *each) { return (pragmacc_int)each->memory - each->room.low; }

/* How many ranges from the first have its length and are evenly spaced. */
static pragmacc_int count_rows(const pragmacc_range *first, const pragmacc_range *end) {
  const pragmacc_range *row = first + 1;
  while (row < end && pragmacc_length(*row) == pragmacc_length(*first) &&
         row->low - row[-1].low == first[1].low - first->low &&
         row->low - row[-1].low < PRAGMACC_WIDEST_PITCH)
    row++;
  return row - first;
}

static const char *copy_ranges(const pragmacc_set *bytes, pragmacc_int to, pragmacc_int from, int direction) {
  const char *error = NULL;
  pragmacc_int rows, done;
  for (done = 0; done < bytes->count && !error; done += rows) {
    const pragmacc_range *first = &bytes->items[done];
    pragmacc_int pitch;
    rows = count_rows(first, bytes->items + bytes->count);
    pitch = rows > 1 && done + 1 < bytes->count ? first[1].low - first->low : 0;
    error = pragmacc_device()->copy(first->low + to, pitch, first->low + from, pitch, pragmacc_length(*first),
                                    rows, direction);
  }
  return error;
}

void pragmacc_copy_mirrored(int from, int to, const pragmacc_set *bytes, pragmacc_int shift) {
  double start = pragmacc_get_settings()->profile ? pragmacc_now() : 0;
  const mirror *each;
  (void)from;
  PRAGMACC_EACH(each, mirrors) {
    pragmacc_set own = pragmacc_part_within(bytes, each->used);
    if (to == PRAGMACC_HOST)
      pragmacc_device_must("cannot fetch results from the GPU",
                           copy_ranges(&own, shift, shift_of(each), PRAGMACC_TO_HOST));
    else
      pragmacc_device_did("cannot copy to the GPU",
                          copy_ranges(&own, shift_of(each), shift, PRAGMACC_TO_DEVICE));
    pragmacc_free_set(&own);
  }
  pragmacc_trace("transfer", to == PRAGMACC_HOST ? "from the GPU" : "to the GPU", start,
                 pragmacc_set_bytes(bytes));
}

static void drop(mirror *each) {
  pragmacc_device_free(each->memory, pragmacc_length(each->room));
  *each = mirrors.items[--mirrors.count];
}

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
    if (serves_any(each, hulls, count) || (only_idle && pragmacc_bytes_current(PRAGMACC_GPU, each->used) > 0))
      continue;
    pragmacc_retire(each->used);
    drop(each);
  }
}

void pragmacc_evict_mirrors(void) { evict_others(NULL, 0, 0); }

/* Aligned as on the host. A copy of a whole struct also touches the padding after its last member. */
static int allocate(mirror *fresh) {
  fresh->room.low &= -(pragmacc_int)PRAGMACC_DEVICE_ALIGNMENT;
  fresh->room.high = pragmacc_divide_up(fresh->room.high, PRAGMACC_WIDEST_SCALAR) * PRAGMACC_WIDEST_SCALAR;
  return (fresh->memory = pragmacc_device_allocate(pragmacc_length(fresh->room))) != NULL;
}

static void absorb(const mirror *fresh, mirror *old) {
  pragmacc_range held = pragmacc_hull_current(PRAGMACC_GPU, old->used);
  pragmacc_set one = {&held, pragmacc_length(held) > 0, 0};
  pragmacc_device_must("cannot copy on the GPU",
                       copy_ranges(&one, shift_of(fresh), shift_of(old), PRAGMACC_ON_DEVICE));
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
static int make_room(const pragmacc_range *hulls, int count, int evicts) {
  if (mirrors.count > MOST_MIRRORS) evict_others(hulls, count, 1);
  if (!evicts && cover(hulls, count, 0)) return 1;
  if (!evicts) evict_others(hulls, count, 1);
  if (!evicts && cover(hulls, count, 1)) return 1;
  evict_others(hulls, count, 0);
  if (cover(hulls, count, 1)) return 1;
  pragmacc_evict_mirrors();
  return cover(hulls, count, 1);
}

int pragmacc_mirror_all(const pragmacc_range *hulls, int count, int evicts, pragmacc_int *shifts) {
  int i;
  if (!make_room(hulls, count, evicts)) return 0;
  for (i = 0; i < count; i++) shifts[i] = pragmacc_length(hulls[i]) > 0 ? shift_of(find_mirror(hulls[i])) : 0;
  return 1;
}

void pragmacc_adopt_mirror(pragmacc_range former, pragmacc_range range, void *memory) {
  pragmacc_int low = range.low - range.low % PRAGMACC_DEVICE_ALIGNMENT, i;
  for (i = mirrors.count - 1; i >= 0; i--) {
    mirror *each = &mirrors.items[i];
    if (pragmacc_ranges_meet(each->used, range)) pragmacc_retire(each->used);
    if (pragmacc_ranges_meet(each->used, range) ||
        (pragmacc_ranges_meet(each->used, former) && pragmacc_bytes_current(PRAGMACC_GPU, each->used) == 0))
      drop(each);
  }
  *PRAGMACC_APPEND(mirrors) =
      (mirror){range, {low, low + pragmacc_length(range) + PRAGMACC_DEVICE_ALIGNMENT}, memory};
}
