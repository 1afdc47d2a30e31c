/* Sets of bytes. An operation costs a search and the ranges that it meets, however large the rest of a set
 * is. */
#include "offload.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FEW_RANGES = 8 };

void pragmacc_give_up(const char *what, const char *why) {
  fprintf(stderr, "pragmacc: error: %s: %s\n", what, why);
  abort();
}

void *pragmacc_must_have(void *memory) {
  if (!memory) pragmacc_give_up("cannot keep track of data on the device or the ranks", "out of memory");
  return memory;
}

void *pragmacc_must_allocate(pragmacc_int count, pragmacc_int size) {
  return pragmacc_must_have(calloc((size_t)count, (size_t)size));
}

void pragmacc_free_set(pragmacc_set *set) {
  free(set->items);
  memset(set, 0, sizeof *set);
}

/* The first range that ends after the address. */
static pragmacc_int first_after(const pragmacc_set *set, pragmacc_int address) {
  pragmacc_int low = 0, high = set->count;
  while (low < high) {
    pragmacc_int middle = (low + high) / 2;
    if (set->items[middle].high > address)
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

pragmacc_set pragmacc_window_on(const pragmacc_set *set, pragmacc_range range) {
  pragmacc_set window = {0, 0, 0};
  pragmacc_int first = first_after(set, range.low), end = first_after(set, range.high);
  if (!set->items) return window;
  window.items = set->items + first;
  if (range.low < range.high)
    window.count = end + (end < set->count && set->items[end].low < range.high) - first;
  return window;
}

/* For ranges that ascend: `rest` moves up to the window. The search takes time in the logarithm of that
 * distance, so a pass over two long sets is linear. */
static pragmacc_set next_window(pragmacc_set *rest, pragmacc_range range) {
  pragmacc_set ahead = *rest, window;
  if (rest->count == 0) return ahead;
  ahead.count = 2;
  while (ahead.count < rest->count && ahead.items[ahead.count - 1].low < range.high) ahead.count *= 2;
  ahead.count = pragmacc_min(ahead.count, rest->count);
  window = pragmacc_window_on(&ahead, range);
  rest->count -= window.items - rest->items;
  rest->items = window.items;
  return window;
}

pragmacc_range pragmacc_set_hull(const pragmacc_set *set) {
  return set->count ? pragmacc_between(set->items[0].low, set->items[set->count - 1].high)
                    : pragmacc_between(0, 0);
}

pragmacc_int pragmacc_bytes_within(const pragmacc_set *set, pragmacc_range range) {
  pragmacc_set window = pragmacc_window_on(set, range);
  pragmacc_int i, bytes = 0;
  for (i = 0; i < window.count; i++) bytes += pragmacc_length(pragmacc_common(window.items[i], range));
  return bytes;
}

pragmacc_range pragmacc_hull_of_overlapping(const pragmacc_set *set, pragmacc_range range) {
  pragmacc_set window = pragmacc_window_on(set, range);
  return pragmacc_set_hull(&window);
}

int pragmacc_set_meets(const pragmacc_set *set, pragmacc_range range) {
  return pragmacc_window_on(set, range).count > 0;
}

int pragmacc_set_holds(const pragmacc_set *set, pragmacc_range range) {
  pragmacc_int at = first_after(set, range.low);
  return range.low >= range.high || (at < set->count && pragmacc_holds(set->items[at], range));
}

int pragmacc_sets_meet(const pragmacc_set *a, const pragmacc_set *b) {
  pragmacc_set own = pragmacc_window_on(a, pragmacc_set_hull(b));
  pragmacc_int i;
  for (i = 0; i < own.count; i++)
    if (pragmacc_set_meets(b, own.items[i])) return 1;
  return 0;
}

int pragmacc_is_subset(const pragmacc_set *part, const pragmacc_set *whole) {
  const pragmacc_range *range;
  PRAGMACC_EACH(range, *part)
    if (!pragmacc_set_holds(whole, *range)) return 0;
  return 1;
}

int pragmacc_sets_are_equal(const pragmacc_set *a, const pragmacc_set *b) {
  return a->count == b->count &&
         (a->count == 0 || memcmp(a->items, b->items, (size_t)a->count * sizeof *a->items) == 0);
}

void pragmacc_gather(pragmacc_set *set, pragmacc_range range) {
  pragmacc_range *last = set->count ? &set->items[set->count - 1] : NULL;
  if (range.low >= range.high) return;
  if (last && range.low <= last->high && range.high >= last->low)
    *last = pragmacc_around(*last, range);
  else
    *PRAGMACC_APPEND(*set) = range;
}

static int by_start(const void *a, const void *b) {
  pragmacc_int left = ((const pragmacc_range *)a)->low, right = ((const pragmacc_range *)b)->low;
  return (left > right) - (left < right);
}

void pragmacc_sort_set(pragmacc_set *set) {
  pragmacc_int i = 1, count = set->count;
  while (i < count && set->items[i - 1].high < set->items[i].low) i++;
  if (i >= count) return;
  qsort(set->items, (size_t)count, sizeof *set->items, by_start);
  for (set->count = 0, i = 0; i < count; i++) pragmacc_gather(set, set->items[i]);
}

/* Puts `ranges` in the place of a window, and frees them. */
static void splice(pragmacc_set *set, pragmacc_set window, pragmacc_set *ranges) {
  pragmacc_int first = set->items ? window.items - set->items : 0, rest = set->count - first - window.count;
  pragmacc_must_have(PRAGMACC_RESERVE(*set, ranges->count + 1) ? set : NULL);
  if (ranges->count != window.count)
    memmove(set->items + first + ranges->count, set->items + first + window.count,
            (size_t)rest * sizeof *set->items);
  if (ranges->count) memcpy(set->items + first, ranges->items, (size_t)ranges->count * sizeof *set->items);
  set->count = first + ranges->count + rest;
  pragmacc_free_set(ranges);
}

static void add_all(pragmacc_set *set, const pragmacc_range *ranges, pragmacc_int count) {
  pragmacc_set window =
      pragmacc_window_on(set, pragmacc_between(ranges[0].low - 1, ranges[count - 1].high + 1));
  pragmacc_set merged = {0, 0, 0};
  pragmacc_int own = 0, other = 0;
  while (own < window.count || other < count)
    pragmacc_gather(&merged,
                    other == count || (own < window.count && window.items[own].low < ranges[other].low)
                        ? window.items[own++]
                        : ranges[other++]);
  splice(set, window, &merged);
}

static void remove_all(pragmacc_set *set, const pragmacc_set *other) {
  pragmacc_set window = pragmacc_window_on(set, pragmacc_set_hull(other)), rest = {0, 0, 0};
  pragmacc_set later = *other;
  pragmacc_int i, j;
  for (i = 0; i < window.count; i++) {
    pragmacc_range left = window.items[i];
    pragmacc_set holes = next_window(&later, left);
    for (j = 0; j < holes.count; j++) {
      pragmacc_gather(&rest, pragmacc_between(left.low, holes.items[j].low));
      left.low = holes.items[j].high;
    }
    pragmacc_gather(&rest, left);
  }
  if (window.count > 0) splice(set, window, &rest);
}

void pragmacc_add_range(pragmacc_set *set, pragmacc_range range) {
  if (!pragmacc_set_holds(set, range)) add_all(set, &range, 1);
}

void pragmacc_remove_range(pragmacc_set *set, pragmacc_range range) {
  pragmacc_set one = pragmacc_set_of(&range);
  remove_all(set, &one);
}

void pragmacc_add_set(pragmacc_set *set, const pragmacc_set *other) {
  pragmacc_int i;
  if (other->count > FEW_RANGES)
    add_all(set, other->items, other->count);
  else
    for (i = 0; i < other->count; i++) pragmacc_add_range(set, other->items[i]);
}

void pragmacc_remove_set(pragmacc_set *set, const pragmacc_set *other) {
  pragmacc_int i;
  if (other->count > FEW_RANGES)
    remove_all(set, other);
  else
    for (i = 0; i < other->count; i++) pragmacc_remove_range(set, other->items[i]);
}

pragmacc_set pragmacc_part_within(const pragmacc_set *set, pragmacc_range range) {
  pragmacc_set part = {0, 0, 0}, window = pragmacc_window_on(set, range);
  if (window.count == 0) return part;
  part.items = pragmacc_must_allocate(window.count, sizeof *part.items);
  memcpy(part.items, window.items, (size_t)window.count * sizeof *part.items);
  part.count = part.capacity = window.count;
  part.items[0] = pragmacc_common(part.items[0], range);
  part.items[part.count - 1] = pragmacc_common(part.items[part.count - 1], range);
  return part;
}

pragmacc_set pragmacc_intersection(const pragmacc_set *a, const pragmacc_set *b) {
  const pragmacc_set *fewer = a->count < b->count ? a : b, *more = fewer == a ? b : a;
  pragmacc_set both = {0, 0, 0}, window = pragmacc_window_on(fewer, pragmacc_set_hull(more));
  pragmacc_set later = *more;
  pragmacc_int i, j;
  for (i = 0; i < window.count; i++) {
    pragmacc_set met = next_window(&later, window.items[i]);
    for (j = 0; j < met.count; j++) pragmacc_gather(&both, pragmacc_common(met.items[j], window.items[i]));
  }
  return both;
}

pragmacc_set pragmacc_copy_of_set(const pragmacc_set *set) {
  return pragmacc_part_within(set, PRAGMACC_EVERYTHING);
}

pragmacc_set pragmacc_difference(const pragmacc_set *set, const pragmacc_set *without) {
  pragmacc_set rest = pragmacc_copy_of_set(set);
  remove_all(&rest, without);
  return rest;
}
