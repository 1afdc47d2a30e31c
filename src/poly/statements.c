/* Dependences between statements, and whether a new order of their instances preserves them. An instance is
 * known by its time in the source's order, so all statements share one space. */
#include "poly/model.h"

#include <isl/space.h>

isl_map *map_over(Checker *checker, Cond *when, Polys from, Polys to) {
  Model model = {checker};
  model_add_cond(&model, when);
  FOR_EACH(value, from) model_add_poly(&model, value);
  FOR_EACH(value, to) model_add_poly(&model, value);
  model_open(&model);
  isl_map *map = model_relation(&model, model_cond(&model, when, FIRST, MAY), from, to, FIRST);
  model_close(&model);
  return map;
}

Polys source_time(const Nest *nest, const Statement *statement) {
  Arena *arena = nest->unit->arena;
  Polys time = {0};
  int deepest = 0, depth = statement->loop ? statement->loop->depth : 0;
  FOR_EACH(loop, nest->loops) deepest = loop->depth > deepest ? loop->depth : deepest;
  for (int i = 0; i <= 2 * deepest; i++) PUSH(arena, time, poly_constant(nest->algebra, 0));
  time.items[2L * depth] = poly_constant(nest->algebra, statement->order);
  for (const Loop *loop = statement->loop; loop; loop = loop->parent) {
    time.items[2L * loop->depth - 2] = poly_constant(nest->algebra, loop->order);
    time.items[2L * loop->depth - 1] = poly_symbol(nest->algebra, loop->counter);
  }
  return time;
}

/* Either may be NULL for nothing so far; `failed` tells that from an error of isl. */
static void add_map(isl_map **all, isl_map *more, bool *failed) {
  *all = *all ? isl_map_union(*all, more) : more;
  *failed |= !*all;
}

typedef enum { ANY_TOUCH, WRITES, CACHED_READS } TouchFilter;

/* From instances to the elements of one memory that they touch; NULL if none does. */
static isl_map *touched(Checker *checker, Statements statements, const void *memory, TouchFilter filter,
                        bool *failed) {
  isl_map *all = NULL;
  FOR_EACH(statement, statements)
    FOR_EACH(touch, statement->touches)
      if (touch.memory == memory &&
          (filter == WRITES ? touch.is_write : filter == ANY_TOUCH || touch.is_cached))
        add_map(&all, map_over(checker, statement->when, source_time(checker->nest, statement), touch.index),
                failed);
  return all ? isl_map_coalesce(all) : NULL;
}

/* From each instance of `first` to the later ones of `second` that touch the same element. Keeps both. */
static isl_map *followers(isl_map *first, isl_map *second) {
  isl_map *pairs = isl_map_apply_range(isl_map_copy(first), isl_map_reverse(isl_map_copy(second)));
  return isl_map_intersect(pairs, isl_map_lex_lt(isl_space_domain(isl_map_get_space(first))));
}

/* Whether an element is read into a copy, then written, and then read again. */
static bool spoils_copy(Checker *checker, Statements statements, const void *memory, isl_map *writes) {
  bool failed = false;
  isl_map *reads = touched(checker, statements, memory, CACHED_READS, &failed);
  if (!reads) return failed;
  isl_set *between =
      isl_set_intersect(isl_map_range(followers(reads, writes)), isl_map_domain(followers(writes, reads)));
  failed |= !is_empty(between);
  isl_set_free(between);
  isl_map_free(reads);
  return failed;
}

static isl_map *find_dependences(Checker *checker, Statements statements, bool *failed) {
  VEC(const void *) written = {0};
  isl_map *all = NULL;
  FOR_EACH(statement, statements)
    FOR_EACH(touch, statement->touches)
      if (touch.is_write) PUSH_UNIQUE(checker->arena, written, touch.memory);
  FOR_EACH(memory, written) {
    isl_map *writes = touched(checker, statements, memory, WRITES, failed),
            *uses = touched(checker, statements, memory, ANY_TOUCH, failed);
    *failed |= spoils_copy(checker, statements, memory, writes);
    add_map(&all, isl_map_union(followers(writes, uses), followers(uses, writes)), failed);
    isl_map_free(writes);
    isl_map_free(uses);
  }
  return all;
}

/* Takes the map. */
static isl_set *distances_in_time(Checker *checker, Statements statements, isl_map *dependences) {
  isl_map *times = NULL;
  bool failed = false;
  FOR_EACH(statement, statements) {
    Polys old = source_time(checker->nest, statement);
    add_map(&times, map_over(checker, statement->when, old, statement->time), &failed);
  }
  if (failed) times = isl_map_free(times);
  dependences = isl_map_apply_domain(dependences, isl_map_copy(times));
  return without_excluded_values(checker, isl_map_deltas(isl_map_apply_range(dependences, times)));
}

bool has_distance(isl_set *distances, int axis, int sign) {
  isl_set *part = (sign > 0 ? isl_set_lower_bound_si : isl_set_upper_bound_si)(
      isl_set_copy(distances), isl_dim_set, (unsigned)axis, sign);
  bool is_found = !is_empty(part);
  isl_set_free(part);
  return is_found;
}

OrderCheck check_order_of(const Nest *nest, Statements statements, const AxisKind *kinds) {
  Checker checker = checker_of(nest);
  bool failed = false;
  isl_set *all = distances_in_time(&checker, statements, find_dependences(&checker, statements, &failed));
  isl_set *open = isl_set_copy(all);
  OrderCheck check = {0};
  for (int axis = 0; !failed && axis < statements.items[0]->time.count; axis++) {
    start_query(&checker);
    failed = has_distance(open, axis, -1);
    check.carries |= (uint64_t)has_distance(open, axis, 1) << axis;
    check.crosses |= (uint64_t)(has_distance(all, axis, 1) || has_distance(all, axis, -1)) << axis;
    if (kinds[axis] == AXIS_ORDERED) open = isl_set_fix_si(open, isl_dim_set, (unsigned)axis, 0);
  }
  check.is_legal = !failed;
  isl_set_free(all);
  isl_set_free(open);
  checker_release(&checker);
  return check;
}

bool may_hold(const Nest *nest, Cond *cond) {
  Checker checker = checker_of(nest);
  isl_set *points = isl_map_range(map_over(&checker, cond, (Polys){0}, (Polys){0}));
  bool holds = !is_empty(points);
  isl_set_free(points);
  checker_release(&checker);
  return holds;
}
