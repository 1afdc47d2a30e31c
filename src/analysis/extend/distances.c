/* How many levels, rows and columns lie between two accesses of one array. */
#include "analysis/extend/model.h"

/* The level is the last coordinate. FARTHEST keeps sums of offsets within an int. */
enum { COORDINATES = AXES + 1, FARTHEST = 1 << 16 };

static Symbol *coordinate(const Scope *scope, int which) {
  return which < AXES ? scope->axes[which] : scope->level;
}

static Poly *index_like(const Scope *scope, const GridTouch *touch, Offset kind) {
  FOR_EACH(offset, touch->offsets)
    if (offset.level == kind.level && offset.stride == kind.stride) return offset.index;
  return poly_constant(scope->algebra, 0);
}

static bool is_wider(Poly *stride, Poly *other) {
  if (stride->count == 0 || other->count == 0) return stride->count > 0;
  int lead = term_degree(&stride->terms[0]) - term_degree(&other->terms[0]);
  return lead != 0 ? lead > 0 : llabs(stride->terms[0].coefficient) > llabs(other->terms[0].coefficient);
}

/* Takes the nearest multiple of the stride out of the gap: a pitch less one is a row down, a column back. */
static int64_t take_steps(Algebra *algebra, Poly **gap, Poly *stride) {
  const Term *lead = &stride->terms[0];
  double ratio = 0;
  FOR_EACH_TERM(term, *gap)
    if (memcmp((const void *)term->factors, (const void *)lead->factors, sizeof lead->factors) == 0)
      ratio = (double)term->coefficient / (double)lead->coefficient;
  int64_t steps = (int64_t)(ratio + (ratio < 0 ? -0.5 : 0.5));
  *gap = poly_sub(algebra, *gap, poly_scale(algebra, stride, steps));
  return steps;
}

static bool is_horizontal_stride(Algebra *algebra, Poly *factor, Poly *const strides[COORDINATES]) {
  for (int axis = 0; axis < AXES; axis++)
    if (factor == strides[axis] || factor == poly_scale(algebra, strides[axis], -1)) return true;
  return false;
}

/* Drops what picks an unknown level from a flat subscript. NULL if something else varies in it. */
static Poly *without_levels(const Scope *scope, Poly *gap, Poly *strides[COORDINATES]) {
  Algebra *algebra = scope->algebra;
  FOR_EACH_OF(symbol, poly_symbols(scope->arena, gap)) {
    if (symbol->depth == 0) continue;
    Poly *factor = gap ? poly_coefficient(algebra, gap, symbol) : NULL;
    if (symbol->depth > LEVEL_DEPTH || !factor || is_horizontal_stride(algebra, factor, strides)) return NULL;
    gap = poly_substitute(algebra, gap, symbol, poly_constant(algebra, 0));
    if (strides[AXES]->count == 0 && factor->depth == 0) strides[AXES] = factor;
  }
  Poly *rest = gap;
  if (gap && strides[AXES]->count > 0 && !poly_is_constant(strides[AXES], &(int64_t){0}))
    poly_divide(algebra, gap, strides[AXES], &rest);
  return rest;
}

static void set_level(Distance *distance, int64_t level) {
  distance->meets &= distance->relation != LEVELS_FIXED || distance->level == level;
  distance->relation = LEVELS_FIXED;
  distance->level = level;
}

static void lose_level(Distance *distance) {
  if (distance->relation != LEVELS_FIXED) distance->relation = LEVELS_UNKNOWN;
}

/* A dimension that follows no axis: the level, or a component. */
static void compare_other(const Scope *scope, Poly *first, Poly *second, Poly *stride, Distance *distance) {
  int64_t gap, step;
  bool is_constant = poly_is_constant(poly_sub(scope->algebra, second, first), &gap);
  if (is_constant && poly_is_constant(stride, &step) && step != 0) {
    distance->meets &= gap % step == 0;
    set_level(distance, gap / step);
  } else if (is_constant && first->depth == 0) {
    distance->meets &= gap == 0;
  } else if (first != second && (first->depth == LEVEL_DEPTH || second->depth == LEVEL_DEPTH)) {
    lose_level(distance);
  }
}

static void compare_horizontal(const Scope *scope, Poly *gap, Poly *strides[COORDINATES],
                               Distance *distance) {
  bool knows_level = gap->depth == 0;
  if (!knows_level) lose_level(distance);
  if (!knows_level) gap = without_levels(scope, gap, strides);
  int left = 0;
  for (int i = 0; i < COORDINATES; i++) left += strides[i]->count > 0;
  int64_t limit = left > 1 ? NEAR : FARTHEST;
  for (; gap && left > 0; left--) {
    int widest = 0;
    for (int i = 1; i < COORDINATES; i++)
      if (is_wider(strides[i], strides[widest])) widest = i;
    int64_t steps = take_steps(scope->algebra, &gap, strides[widest]);
    if (widest < AXES) distance->offset[widest] = steps;
    if (widest == AXES && knows_level) set_level(distance, steps);
    distance->is_regular &= widest == AXES || llabs(steps) <= limit;
    strides[widest] = poly_constant(scope->algebra, 0);
  }
  int64_t rest;
  if (poly_is_constant(gap, &rest))
    distance->meets &= rest == 0;
  else
    *distance = (Distance){distance->meets, false, LEVELS_UNKNOWN};
}

static void compare_indices(const Scope *scope, Poly *first, Poly *second, Distance *distance) {
  Algebra *algebra = scope->algebra;
  Poly *strides[COORDINATES], *gap = poly_sub(algebra, second, first);
  bool is_regular = gap, is_horizontal = false;
  for (int i = 0; i < COORDINATES && is_regular; i++) {
    strides[i] = poly_coefficient(algebra, first, coordinate(scope, i));
    is_regular = strides[i] && strides[i]->depth == 0 &&
                 (i == AXES || strides[i] == poly_coefficient(algebra, second, coordinate(scope, i)));
    is_horizontal |= is_regular && i < AXES && strides[i]->count > 0;
  }
  if (!is_regular)
    distance->is_regular = false;
  else if (is_horizontal)
    compare_horizontal(scope, gap, strides, distance);
  else
    compare_other(scope, first, second, strides[AXES], distance);
}

static bool is_at_least(const Scope *scope, Poly *a, Poly *b, int64_t lead) {
  int64_t gap;
  return poly_is_constant(poly_sub(scope->algebra, a, b), &gap) && gap >= lead;
}

/* Whether no level of `first` is one of `second` plus `shift`, judged by the lower limits of `first`. */
static bool are_on_other_levels(const Scope *scope, const GridTouch *first, const GridTouch *second,
                                int64_t shift) {
  FOR_EACH(low, first->above) {
    if (ANY(high, second->below, is_at_least(scope, low, high, shift + 1))) return true;
    FOR_EACH(hole, second->holes)
      if (CONTAINS(first->below, low) && low == poly_plus(scope->algebra, hole, shift)) return true;
  }
  return false;
}

Distance distance_between(const Scope *scope, const GridTouch *first, const GridTouch *second) {
  Distance distance = {first->access->array == second->access->array, true, LEVELS_ALL};
  if (!distance.meets) return distance;
  FOR_EACH(offset, first->offsets)
    compare_indices(scope, offset.index, index_like(scope, second, offset), &distance);
  FOR_EACH(offset, second->offsets)
    if (poly_equals(index_like(scope, first, offset), 0))
      compare_indices(scope, poly_constant(scope->algebra, 0), offset.index, &distance);
  if (distance.relation == LEVELS_FIXED)
    distance.meets &= !are_on_other_levels(scope, first, second, distance.level) &&
                      !are_on_other_levels(scope, second, first, -distance.level);
  return distance;
}

Distance distance_from_point(const Scope *scope, const GridTouch *touch) {
  Algebra *algebra = scope->algebra;
  Distance distance = {true, true, LEVELS_ALL};
  FOR_EACH(offset, touch->offsets) {
    Poly *origin = offset.index;
    for (int i = 0; i < COORDINATES; i++)
      origin = poly_substitute(algebra, origin, coordinate(scope, i), poly_constant(algebra, 0));
    compare_indices(scope, poly_sub(algebra, offset.index, origin), offset.index, &distance);
  }
  return distance;
}

bool distance_is_horizontal(Distance distance) {
  return !distance.is_regular || distance.offset[0] || distance.offset[1];
}

bool may_meet_on_a_level(Distance distance) {
  return distance.meets && (distance.relation != LEVELS_FIXED || distance.level == 0);
}

int axes_followed(const Scope *scope, const GridTouch *touch) {
  const Plane *nest = touch->statement->nest;
  int count = 0;
  for (int axis = 0; axis < nest->depth; axis++) {
    bool follows = false;
    FOR_EACH(offset, touch->offsets)
      follows |= !offset.index || offset.index->from_data ||
                 poly_depends_on(offset.index, scope->axes[axis]) ||
                 poly_depends_on(offset.index, nest->loops[axis]->counter);
    count += follows;
  }
  return count;
}
