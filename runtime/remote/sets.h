/* Sets of bytes of the host's address space. */
#ifndef PRAGMACC_SETS_H
#define PRAGMACC_SETS_H

#include "../backlog.h"

/* Ranges that ascend and do not touch. A zeroed one is empty. */
typedef PRAGMACC_LIST(pragmacc_range) pragmacc_set;

PRAGMACC_INLINE pragmacc_range pragmacc_between(pragmacc_int low, pragmacc_int high) {
  pragmacc_range range;
  range.low = low;
  range.high = high;
  return range;
}

PRAGMACC_INLINE pragmacc_int pragmacc_length(pragmacc_range range) {
  return pragmacc_max(range.high - range.low, 0);
}

PRAGMACC_INLINE pragmacc_range pragmacc_common(pragmacc_range a, pragmacc_range b) {
  return pragmacc_between(pragmacc_max(a.low, b.low), pragmacc_min(a.high, b.high));
}

PRAGMACC_INLINE pragmacc_range pragmacc_around(pragmacc_range a, pragmacc_range b) {
  if (a.low >= a.high || b.low >= b.high) return a.low < a.high ? a : b;
  return pragmacc_between(pragmacc_min(a.low, b.low), pragmacc_max(a.high, b.high));
}

PRAGMACC_INLINE int pragmacc_holds(pragmacc_range outer, pragmacc_range inner) {
  return inner.low >= inner.high || (outer.low <= inner.low && inner.high <= outer.high);
}

#define PRAGMACC_EVERYTHING pragmacc_between(0, PRAGMACC_SATURATED)

/* Where the only current copy of some data may be elsewhere, nothing can run in the runtime's place. */
void pragmacc_give_up(const char *what, const char *why) __attribute__((__noreturn__));
void *pragmacc_must_have(void *memory);
/* Evaluates to the new item. */
#define PRAGMACC_APPEND(list)                                                                                \
  (pragmacc_must_have(PRAGMACC_RESERVE(list, 1) ? &(list) : 0), &(list).items[(list).count++])

void pragmacc_free_set(pragmacc_set *set);
pragmacc_range pragmacc_set_hull(const pragmacc_set *set);
pragmacc_int pragmacc_bytes_within(const pragmacc_set *set, pragmacc_range range);
PRAGMACC_INLINE pragmacc_int pragmacc_set_bytes(const pragmacc_set *set) {
  return pragmacc_bytes_within(set, PRAGMACC_EVERYTHING);
}
/* The hull of its ranges that meet this one. */
pragmacc_range pragmacc_hull_of_meeting(const pragmacc_set *set, pragmacc_range range);
int pragmacc_set_meets(const pragmacc_set *set, pragmacc_range range);
int pragmacc_set_holds(const pragmacc_set *set, pragmacc_range range);
int pragmacc_sets_meet(const pragmacc_set *a, const pragmacc_set *b);
void pragmacc_add_range(pragmacc_set *set, pragmacc_range range);
void pragmacc_remove_range(pragmacc_set *set, pragmacc_range range);
void pragmacc_add_set(pragmacc_set *set, const pragmacc_set *other);
void pragmacc_remove_set(pragmacc_set *set, const pragmacc_set *other);
/* Both return a new set. */
pragmacc_set pragmacc_intersection(const pragmacc_set *a, const pragmacc_set *b);
pragmacc_set pragmacc_part_within(const pragmacc_set *set, pragmacc_range range);

/* Ranges may be gathered in any order; they are a set again once they are sorted. */
void pragmacc_gather(pragmacc_set *set, pragmacc_range range);
void pragmacc_sort_set(pragmacc_set *set);

/* covers.c */
/* What the iterations from `span.low` to before `span.high` on one axis touch. Returns 0 if that is nothing.
 */
int pragmacc_slice(pragmacc_footprint *footprint, int axis, pragmacc_range span);
/* Adds its bytes, and gaps of up to `gap` bytes between them. */
void pragmacc_add_footprint(pragmacc_set *set, const pragmacc_footprint *footprint, pragmacc_int gap);
/* How many ranges that gives. */
pragmacc_int pragmacc_count_runs(const pragmacc_footprint *footprint, pragmacc_int gap);

#endif
