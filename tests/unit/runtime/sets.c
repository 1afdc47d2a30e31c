/* Sets of ranges and the bytes of footprints, against arrays of flags. */
#include "runtime/offload/offload.h"
#include "tests/unit/fixture.h"

#include <string.h>

enum { BYTES = 400, ROUNDS = 3000 };

typedef struct {
  pragmacc_set set;
  bool has[BYTES];
} Pair;

static pragmacc_range random_range(int longest) {
  int low = random_below(BYTES);
  return pragmacc_between(low, pragmacc_min(low + random_below(longest), BYTES));
}

static void mark(bool *has, pragmacc_range range, bool value) {
  for (pragmacc_int i = range.low; i < range.high; i++) has[i] = value;
}

static Pair random_pair(void) {
  Pair pair = {0};
  for (int i = random_below(30); i > 0; i--) {
    pragmacc_range range = random_range(12);
    pragmacc_gather(&pair.set, range);
    mark(pair.has, range, true);
  }
  pragmacc_sort_set(&pair.set);
  return pair;
}

static bool agrees(const pragmacc_set *set, const bool *has) {
  bool own[BYTES] = {0};
  for (pragmacc_int i = 0; i < set->count; i++) {
    if (pragmacc_length(set->items[i]) == 0 || (i > 0 && set->items[i - 1].high >= set->items[i].low))
      return false;
    mark(own, set->items[i], true);
  }
  return memcmp(own, has, sizeof own) == 0;
}

static bool answers_rightly(const Pair *pair, pragmacc_range range) {
  pragmacc_int bytes = 0;
  for (pragmacc_int i = range.low; i < range.high; i++) bytes += pair->has[i];
  return pragmacc_bytes_within(&pair->set, range) == bytes &&
         pragmacc_set_meets(&pair->set, range) == (bytes > 0) &&
         pragmacc_set_holds(&pair->set, range) == (bytes == pragmacc_length(range));
}

static bool intersects_rightly(const Pair *a, const Pair *b) {
  Pair both = {pragmacc_intersection(&a->set, &b->set)};
  for (int i = 0; i < BYTES; i++) both.has[i] = a->has[i] && b->has[i];
  bool is_right = agrees(&both.set, both.has) && pragmacc_sets_meet(&a->set, &b->set) == (both.set.count > 0);
  pragmacc_free_set(&both.set);
  return is_right;
}

static bool cuts_rightly(const Pair *pair, pragmacc_range range) {
  Pair part = {pragmacc_part_within(&pair->set, range)};
  for (pragmacc_int i = range.low; i < range.high; i++) part.has[i] = pair->has[i];
  bool is_right = agrees(&part.set, part.has);
  pragmacc_free_set(&part.set);
  return is_right;
}

Test(sets, edits_agree_with_flags) {
  Pair pair = {0};
  for (int round = 0; round < ROUNDS; round++) {
    Pair other = random_pair();
    pragmacc_range range = random_range(40);
    bool adds = random_below(2);
    cr_assert(answers_rightly(&pair, range) && intersects_rightly(&pair, &other) &&
              cuts_rightly(&pair, range));
    (adds ? pragmacc_add_set : pragmacc_remove_set)(&pair.set, &other.set);
    for (int i = 0; i < BYTES; i++) pair.has[i] = other.has[i] ? adds : pair.has[i];
    (adds ? pragmacc_remove_range : pragmacc_add_range)(&pair.set, range);
    mark(pair.has, range, !adds);
    cr_assert(agrees(&pair.set, pair.has));
    pragmacc_free_set(&other.set);
  }
  pragmacc_free_set(&pair.set);
}

static pragmacc_term random_term(int axis) {
  pragmacc_int stride = (1 + random_below(14)) * (random_below(2) ? 1L : -1L),
               pace = random_below(2) ? 1 : -2;
  pragmacc_int near = random_below(3) - 1, wide = random_below(2), last = 2 * pace;
  return (pragmacc_term){stride,
                         pragmacc_min(0, last) + near,
                         pragmacc_max(0, last) + near + wide,
                         axis,
                         pace * stride,
                         near,
                         near + wide};
}

/* All subscripts between those of the first and the last iteration. */
static void mark_slab(bool *has, const pragmacc_footprint *footprint, pragmacc_range span) {
  const pragmacc_term *cut = &footprint->terms[0], *other = &footprint->terms[1];
  pragmacc_int pace = cut->step == cut->stride ? 1 : -2, first = pace * span.low,
               last = pace * (span.high - 1);
  for (pragmacc_int j = pragmacc_min(first, last) + cut->near_low;
       j <= pragmacc_max(first, last) + cut->near_high; j++)
    for (pragmacc_int i = other->low; i <= other->high; i++) {
      pragmacc_int address = footprint->base + j * cut->stride + i * other->stride;
      mark(has, pragmacc_between(address, address + footprint->size), true);
    }
}

Test(sets, a_slab_has_exactly_its_bytes) {
  for (int round = 0; round < ROUNDS; round++) {
    pragmacc_footprint footprint = {BYTES / 2, 1 + random_below(4), .rank = 2,
                                    .terms = {random_term(0), random_term(1)}};
    int first = random_below(3);
    pragmacc_range span = pragmacc_between(first, first + 1 + random_below(3 - first));
    Pair exact = {0};
    pragmacc_set coarse = {0};
    mark_slab(exact.has, &footprint, span);
    cr_assert(pragmacc_slice(&footprint, 0, span));
    pragmacc_add_footprint(&exact.set, &footprint, 0);
    pragmacc_add_footprint(&coarse, &footprint, 9);
    cr_assert(agrees(&exact.set, exact.has));
    cr_assert(pragmacc_holds(pragmacc_set_hull(&exact.set), pragmacc_set_hull(&coarse)));
    pragmacc_remove_set(&exact.set, &coarse);
    cr_assert_eq(exact.set.count, 0);
    pragmacc_free_set(&exact.set);
    pragmacc_free_set(&coarse);
  }
}
