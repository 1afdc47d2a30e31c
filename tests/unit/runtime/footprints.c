/* Footprints against the bytes that they stand for. */
#include "runtime/tiling/tiling.h"
#include "tests/unit/fixture.h"

#include <stdbool.h>

enum { ROUNDS = 3000, SPACE = 4096, AXES = 2 };

/* For each byte, the first and last iteration on each axis that may touch it. */
typedef struct {
  bool is_touched[SPACE];
  pragmacc_int first[SPACE][AXES], last[SPACE][AXES];
} Touches;

static Touches earlier, later;

static int random_between(int low, int high) { return low + random_below(high - low + 1); }

static void touch(Touches *touches, pragmacc_int byte, const pragmacc_int *x) {
  if (byte < 0 || byte >= SPACE) cr_assert_fail("the space is too small");
  for (int axis = 0; axis < AXES; axis++) {
    bool is_new = !touches->is_touched[byte];
    if (is_new || x[axis] < touches->first[byte][axis]) touches->first[byte][axis] = x[axis];
    if (is_new || x[axis] > touches->last[byte][axis]) touches->last[byte][axis] = x[axis];
  }
  touches->is_touched[byte] = true;
}

static void visit_terms(Touches *touches, const pragmacc_footprint *footprint, int next, pragmacc_int address,
                        const pragmacc_int *x) {
  if (next == footprint->rank) {
    for (int byte = 0; byte < footprint->size; byte++) touch(touches, address + byte, x);
    return;
  }
  const pragmacc_term *term = &footprint->terms[next];
  bool follows = term->axis != PRAGMACC_NO_AXIS;
  pragmacc_int low = follows ? term->near_low : term->low, high = follows ? term->near_high : term->high;
  if (follows) address += term->step * x[term->axis];
  for (pragmacc_int i = low; i <= high; i++)
    visit_terms(touches, footprint, next + 1, address + i * term->stride, x);
}

static void find_touches(Touches *touches, const pragmacc_footprint *footprint) {
  pragmacc_int x[AXES];
  for (int byte = 0; byte < SPACE; byte++) touches->is_touched[byte] = false;
  for (x[0] = 0; x[0] < footprint->trips[0]; x[0]++)
    for (x[1] = 0; x[1] < footprint->trips[1]; x[1]++) visit_terms(touches, footprint, 0, footprint->base, x);
}

static void add_term(pragmacc_footprint *footprint, int axis, int stride, int pace, int low, int high) {
  pragmacc_int travel = axis == PRAGMACC_NO_AXIS ? 0 : pace * (footprint->trips[axis] - 1);
  footprint->terms[footprint->rank++] = (pragmacc_term){
      stride, low + pragmacc_min(travel, 0), high + pragmacc_max(travel, 0), axis, pace * stride, low, high};
}

static pragmacc_footprint lone_element(pragmacc_int base, int size) {
  return (pragmacc_footprint){base, size, .trips = {random_between(1, 6), random_between(1, 6), 1}};
}

/* Most follow the strides and paces of the round, since others give no distance. */
static pragmacc_footprint any_footprint(const int *strides, const int *paces) {
  pragmacc_footprint footprint = lone_element(SPACE / 2 + random_between(-20, 20), random_between(1, 4));
  for (int d = 0; d < 3; d++) {
    int low = random_between(-2, 2), axis = d < AXES && random_below(6) ? d : PRAGMACC_NO_AXIS;
    int stride = random_below(8) ? strides[d] : random_between(1, 30);
    if (random_below(d < AXES ? 10 : 2))
      add_term(&footprint, axis, stride, paces[d], low, low + random_below(3));
  }
  return footprint;
}

/* Rows of 16 elements, which it does not leave. */
static pragmacc_footprint any_stencil(void) {
  pragmacc_footprint footprint = lone_element(0, 4);
  for (int axis = 0; axis < AXES; axis++) {
    int low = random_below(6);
    add_term(&footprint, axis, axis ? 4 : 64, 1, low, low + random_below(4));
  }
  return footprint;
}

static bool true_distance(const pragmacc_footprint *a, const pragmacc_footprint *b,
                          pragmacc_distance *found) {
  bool meet = false;
  find_touches(&earlier, a);
  find_touches(&later, b);
  for (int byte = 0; byte < SPACE; byte++) {
    if (!earlier.is_touched[byte] || !later.is_touched[byte]) continue;
    for (int axis = 0; axis < AXES; axis++) {
      pragmacc_int least = earlier.first[byte][axis] - later.last[byte][axis],
                   most = earlier.last[byte][axis] - later.first[byte][axis];
      if (!meet || least < found->least[axis]) found->least[axis] = least;
      if (!meet || most > found->most[axis]) found->most[axis] = most;
    }
    meet = true;
  }
  return meet;
}

static bool truly_covers(const pragmacc_footprint *outer, const pragmacc_footprint *inner) {
  find_touches(&earlier, outer);
  find_touches(&later, inner);
  for (int byte = 0; byte < SPACE; byte++)
    if (later.is_touched[byte] && !earlier.is_touched[byte]) return false;
  return true;
}

static void any_pair(pragmacc_footprint *a, pragmacc_footprint *b) {
  int strides[] = {random_between(10, 50), random_between(1, 6), random_between(1, 40)}, paces[3];
  for (int d = 0; d < 3; d++) {
    paces[d] = random_between(1, 2) * (random_below(4) ? 1 : -1);
    if (random_below(6) == 0) strides[d] = -strides[d];
  }
  *a = any_footprint(strides, paces);
  *b = any_footprint(strides, paces);
}

Test(footprints, distances_include_every_meeting) {
  int meetings = 0;
  for (int round = 0; round < ROUNDS; round++) {
    pragmacc_footprint a, b;
    pragmacc_distance truth, found;
    any_pair(&a, &b);
    if (!true_distance(&a, &b, &truth)) continue;
    meetings++;
    cr_assert(pragmacc_find_distance(&a, &b, &found), "round %d", round);
    for (int axis = 0; axis < AXES; axis++)
      cr_assert(found.least[axis] <= truth.least[axis] && found.most[axis] >= truth.most[axis], "round %d",
                round);
  }
  cr_assert_gt(meetings, ROUNDS / 4);
}

Test(footprints, distances_of_stencils_are_exact) {
  for (int round = 0; round < ROUNDS; round++) {
    pragmacc_footprint a = any_stencil(), b = any_stencil();
    pragmacc_distance truth, found;
    bool meet = true_distance(&a, &b, &truth);
    cr_assert_eq(pragmacc_find_distance(&a, &b, &found), meet, "round %d", round);
    for (int axis = 0; meet && axis < AXES; axis++)
      cr_assert(found.least[axis] == truth.least[axis] && found.most[axis] == truth.most[axis], "round %d",
                round);
  }
}

Test(footprints, the_hull_runs_from_the_first_byte_to_the_last) {
  for (int round = 0; round < ROUNDS; round++) {
    pragmacc_footprint a, b;
    int low = 0, high = SPACE;
    any_pair(&a, &b);
    find_touches(&earlier, &a);
    while (!earlier.is_touched[low]) low++;
    while (!earlier.is_touched[high - 1]) high--;
    cr_assert(pragmacc_hull(&a).low == low && pragmacc_hull(&a).high == high, "round %d", round);
  }
}

static void forget_axes(pragmacc_footprint *footprint) {
  footprint->trips[0] = footprint->trips[1] = 1;
  for (int d = 0; d < footprint->rank; d++) footprint->terms[d].axis = PRAGMACC_NO_AXIS;
}

Test(footprints, what_is_said_to_be_covered_is) {
  int coverings = 0;
  for (int round = 0; round < 10 * ROUNDS; round++) {
    pragmacc_footprint outer, inner;
    any_pair(&outer, &inner);
    forget_axes(&outer);
    if (!pragmacc_covers(&outer, &inner)) continue;
    coverings++;
    cr_assert(truly_covers(&outer, &inner), "round %d", round);
  }
  cr_assert_gt(coverings, 100);
}

Test(footprints, covering_of_boxes_is_exact) {
  for (int round = 0; round < ROUNDS; round++) {
    pragmacc_footprint outer = any_stencil(), inner = any_stencil();
    cr_assert_eq(pragmacc_covers(&outer, &inner), truly_covers(&outer, &inner), "round %d", round);
  }
}
