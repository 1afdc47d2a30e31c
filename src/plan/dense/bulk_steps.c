/* The steps at which the register tile can run: its statements have an instance at every point of the tile,
 * no other statement has one, and none of them uses what the tile holds for another point. */
#include "plan/dense/dense.h"

enum { BOTH_SIDES = 1 << ROWS | 1 << COLUMNS };

Interval inner_range(const TileWriter *writer, int level) {
  const Loop *loop = writer->tiler->tiling.depth.items[level];
  Poly *position = writer->tiler->positions[loop->id];
  return (Interval){
      poly_substitute(writer->algebra, position, loop->counter, poly_constant(writer->algebra, 0)),
      poly_substitute(writer->algebra, position, loop->counter,
                      poly_floor(writer->algebra, loop->bound, loop->step))};
}

/* Any value of the interval, with `when` saying so. */
static Poly *any_of(const TileWriter *writer, Interval interval, Cond **when) {
  Algebra *algebra = writer->algebra;
  Poly *offset = poly_symbol(algebra, symbol_new(algebra, (Symbol){SYMBOL_COUNTER, .depth = 1}));
  Poly *value = poly_add(algebra, interval.first, offset);
  *when = cond_and(algebra, *when, cond_at_most(algebra, value, interval.last));
  return value;
}

static Points single(Arena *arena, Cond *when, Poly *value) {
  Points points = {when};
  PUSH(arena, points.values, value);
  return points;
}

static Points steps_from(const TileWriter *writer, Poly *first) {
  Cond *when = &cond_true;
  Poly *step = any_of(writer, (Interval){first, writer->tile[DEPTH].last}, &when);
  return single(writer->arena, when, step);
}

/* The steps at which the statement uses, other than as its own, an element that the tile writes. */
static void add_conflicts(const TileWriter *writer, const Statement *statement, Node *target,
                          PointsList *obstacles) {
  Algebra *algebra = writer->algebra;
  Cond *when = in_tile(writer, statement), *is_elsewhere = &cond_false;
  ElementUse written = touch_of(writer->tiler, target, own_place(writer));
  Polys there = {0};
  PUSH_ALL(writer->arena, there, written.index);
  for (int side = ROWS; side <= COLUMNS; side++) {
    Poly *other = any_of(writer, writer->tile[side], &when), *own = place_of(statement, side);
    FOR_EACH(index, there)
      there.items[index_index] = poly_substitute(algebra, index, symbol_of(writer->tiler, side), other);
    is_elsewhere =
        cond_or(algebra, is_elsewhere, cond_leaf(algebra, COND_NONZERO, poly_sub(algebra, other, own)));
  }
  FOR_EACH(touch, statement->touches) {
    if (touch.memory != written.memory) continue;
    bool is_own = !touch.is_cached &&
                  ALL(index, touch.index,
                      in_coordinates(writer->tiler, statement, index) == written.index.items[index_index]) &&
                  touch.array == written.array;
    Cond *meets = is_own ? cond_and(algebra, when, is_elsewhere) : when;
    FOR_EACH(index, touch.index)
      meets = cond_and(algebra, meets,
                       cond_leaf(algebra, COND_ZERO, poly_sub(algebra, index, there.items[index_index])));
    PUSH(writer->arena, *obstacles, single(writer->arena, meets, statement->depth.items[0]));
  }
}

/* With the steps come the tile's rows or columns, or both: those that `sides` has a bit for. */
static Points needed_points(const TileWriter *writer, unsigned sides) {
  Points points = steps_from(writer, writer->tile[DEPTH].first);
  for (int level = 1; level < writer->tiler->depth.count; level++)
    PUSH(writer->arena, points.values, any_of(writer, inner_range(writer, level), &points.when));
  for (int side = ROWS; side <= COLUMNS; side++)
    if (sides >> side & 1)
      PUSH(writer->arena, points.values, any_of(writer, writer->tile[side], &points.when));
  return points;
}

static Points given_points(const TileWriter *writer, const Statement *statement, Cond *when, unsigned sides) {
  Points points = {when};
  PUSH_ALL(writer->arena, points.values, statement->depth);
  for (int side = ROWS; side <= COLUMNS; side++)
    if (sides >> side & 1) PUSH(writer->arena, points.values, place_of(statement, side));
  return points;
}

static void add_cover(const TileWriter *writer, RunQuery *query, Points needed, Cond *when, unsigned sides) {
  PUSH(writer->arena, query->covers, (Cover){needed});
  PUSH(writer->arena, LAST(query->covers).given, given_points(writer, writer->tiler->hot, when, sides));
}

/* Under a mask the tile needs some point, all steps at those that it has, and operands that the box reads. */
static void add_masked_covers(const TileWriter *writer, RunQuery *query) {
  const Statement *hot = writer->tiler->hot;
  Cond *is_here = in_tile(writer, hot),
       *is_near = cond_and(writer->algebra, in_batch(writer, hot), in_box(writer, hot));
  Points own = needed_points(writer, 0);
  add_cover(writer, query, needed_points(writer, 0), is_here, 0);
  own.when = cond_and(writer->algebra, own.when, is_here);
  for (int side = ROWS; side <= COLUMNS; side++) {
    add_cover(writer, query, needed_points(writer, 1U << side), is_near, 1U << side);
    PUSH(writer->arena, own.values, place_of(hot, side));
  }
  add_cover(writer, query, own, in_batch(writer, hot), BOTH_SIDES);
}

Run find_bulk_steps(TileWriter *writer, Poly *start, Node *ceiling) {
  Arena *arena = writer->arena;
  const Tiler *tiler = writer->tiler;
  RunQuery query = {.candidates = steps_from(writer, writer->tile[DEPTH].first),
                    .at_start = single(arena, &cond_true, start),
                    .after_start = steps_from(writer, poly_plus(writer->algebra, start, 1)),
                    .context = writer->context,
                    .ceiling = ceiling};
  Cover whole = {needed_points(writer, BOTH_SIDES)};
  FOR_EACH(statement, tiler->tiling.statements) {
    if (statement->phase != PHASE_DEPTH) continue;
    if (!statement->is_bulk) {
      PUSH(arena, query.obstacles, single(arena, in_tile(writer, statement), statement->depth.items[0]));
      continue;
    }
    PUSH(arena, whole.given, given_points(writer, statement, in_batch(writer, statement), BOTH_SIDES));
    FOR_EACH(code, tiler->bulk.code)
      if (!KID(code, 0)->var) add_conflicts(writer, statement, KID(code, 0), &query.obstacles);
  }
  if (tiler->bulk.mask)
    add_masked_covers(writer, &query);
  else
    PUSH(arena, query.covers, whole);
  return find_run(tiler->nest, query);
}