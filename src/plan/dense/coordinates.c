/* Places every statement in the coordinates of the hot one: batch, row, column and depth. A statement outside
 * the hot one's loops goes with the element of the result that it uses. These are guesses; poly checks them.
 */
#include "plan/dense/dense.h"

/* 0 if it is not a constant. */
static int64_t slope(Algebra *algebra, Poly *poly, const Symbol *symbol) {
  int64_t factor = 0;
  return poly_is_constant(poly_coefficient(algebra, poly, symbol), &factor) ? factor : 0;
}

bool follows_symbol(Algebra *algebra, const Node *leaf, const Symbol *symbol) {
  return leaf->access && ANY(index, leaf->access->index, slope(algebra, index, symbol) != 0);
}

/* How many counters a subscript has if it can serve as the loop's position, else 0. */
static int counters_in_position(Algebra *algebra, Poly *index, const Loop *loop) {
  int counters = 0;
  if (index->depth != loop->depth || !slope(algebra, index, loop->counter)) return 0;
  FOR_EACH_OF(symbol, poly_symbols(algebra->arena, index)) {
    if (symbol->depth > 0 && llabs(slope(algebra, index, symbol)) != 1) return 0;
    counters += symbol->depth > 0;
  }
  return counters;
}

static bool has_own_range(const Loop *loop) {
  return loop->bound && loop->bound->depth == 0 && loop->start && loop->start->depth == 0;
}

/* In a triangle, `j` starts at `i`, and it is `j` that tiles must be rectangles in. The taps of a filter are
 * one already, and not so in the `i + tap` that it reads. */
Poly *position_of_loop(Tiler *tiler, const Statement *statement, const Loop *loop) {
  Algebra *algebra = tiler->algebra;
  Poly **position = &tiler->positions[loop->id];
  int fewest = has_own_range(loop) ? 2 : INT32_MAX;
  if (*position) return *position;
  *position = poly_symbol(algebra, loop->counter);
  if (is_affine_in_counters(tiler->arena, loop->start))
    *position = poly_add(algebra, *position, poly_scale(algebra, loop->start, loop->direction));
  FOR_EACH_OF(element, elements_in(tiler->arena, statement->code))
    FOR_EACH(index, element->access->index) {
      int counters = counters_in_position(algebra, index, loop);
      if (counters == 0 || counters >= fewest) continue;
      fewest = counters;
      *position = poly_scale(algebra, index, slope(algebra, index, loop->counter));
    }
  return *position;
}

static int64_t jump_of(Tiler *tiler, const Loop *inner, const Loop *outer) {
  return llabs(slope(tiler->algebra, position_of_loop(tiler, tiler->hot, inner), outer->counter));
}

bool jumps_with(Tiler *tiler, const Loop *inner, const Loop *outer) {
  return jump_of(tiler, inner, outer) > 1;
}

/* The blocks must not overlap, so that a position stands for one iteration of both loops. */
bool is_block_loop(Tiler *tiler, const Loop *loop) {
  Algebra *algebra = tiler->algebra;
  const Statement *hot = tiler->hot;
  const Loop *inner = hot->loop;
  while (inner != loop && !jumps_with(tiler, inner, loop)) inner = inner->parent;
  if (inner == loop) return false;
  Poly *counter = poly_symbol(algebra, inner->counter), *position = position_of_loop(tiler, hot, inner);
  Poly *back = poly_sub(algebra, counter, poly_sub(algebra, position, counter));
  Cond *overlaps = cond_at_most(algebra, poly_constant(algebra, jump_of(tiler, inner, loop)), counter);
  return ALL(leaf, nodes_under(tiler->arena, hot->code),
             !leaf->access || ALL(index, leaf->access->index,
                                  !poly_depends_on(poly_substitute(algebra, index, inner->counter, back),
                                                   loop->counter))) &&
         !may_hold(tiler->nest, cond_and(algebra, hot->when, overlaps));
}

/* What the loop's counter is, given the coordinate that it is the innermost part of; else NULL. */
static Poly *solve_for_counter(Algebra *algebra, Polys values, Symbols coordinates, const Loop *loop) {
  FOR_EACH(value, values) {
    int64_t sign = value && value->depth == loop->depth ? slope(algebra, value, loop->counter) : 0;
    if (llabs(sign) != 1) continue;
    Poly *rest = poly_substitute(algebra, value, loop->counter, poly_constant(algebra, 0));
    return poly_scale(algebra, poly_sub(algebra, poly_symbol(algebra, coordinates.items[value_index]), rest),
                      sign);
  }
  return NULL;
}

Poly *in_coordinates(const Tiler *tiler, const Statement *statement, Poly *poly) {
  for (const Loop *loop = statement->loop; loop && poly; loop = loop->parent) {
    if (CONTAINS(tiler->blocks, (Loop *)loop) && !poly_depends_on(poly, loop->counter)) continue;
    Poly *value = solve_for_counter(tiler->algebra, statement->place, tiler->place, loop);
    if (!value) value = solve_for_counter(tiler->algebra, statement->depth, tiler->depth, loop);
    poly = value ? poly_substitute(tiler->algebra, poly, loop->counter, value) : NULL;
  }
  return poly;
}

Node *code_in_coordinates(const Tiler *tiler, const Statement *statement) {
  Arena *arena = tiler->arena;
  Node *code = node_copy(arena, statement->code);
  FOR_EACH_OF(leaf, nodes_under(arena, code)) {
    if (!leaf->access) continue;
    Access *access = NEW(arena, Access, .array = leaf->access->array);
    FOR_EACH(index, leaf->access->index) PUSH(arena, access->index, in_coordinates(tiler, statement, index));
    FOR_EACH(offset, leaf->access->offsets) {
      offset.index = in_coordinates(tiler, statement, offset.index);
      PUSH(arena, access->offsets, offset);
    }
    if (!ALL(index, access->index, index) || !ALL(offset, access->offsets, offset.index)) return NULL;
    *leaf = *leaf_for(arena, leaf->type, access);
  }
  return code;
}

static Loops loops_of_place(const Tiler *tiler) {
  Loops loops = {0};
  PUSH_ALL(tiler->arena, loops, tiler->tiling.batch);
  PUSH(tiler->arena, loops, tiler->tiling.row);
  PUSH(tiler->arena, loops, tiler->tiling.column);
  return loops;
}

/* The element of the result that the statement uses; for a scalar, that which it is stored to next. */
static const Access *owner_of(const Tiler *tiler, const Statement *statement) {
  const Array *result = target_of(tiler->store)->access->array;
  if (target_of(statement)->var) {
    const Statement *next =
        FIND(other, tiler->tiling.statements,
             other->order > statement->order && array_of_leaf(target_of(other)) == result);
    return next && loop_encloses(next->loop, statement->loop) ? target_of(next)->access : NULL;
  }
  const Node *own =
      FIND(element, elements_in(tiler->arena, statement->code), element->access->array == result);
  return own ? own->access : NULL;
}

/* `pattern` is a subscript of the result in coordinates. If one of those is still open, it gets the value
 * that makes the subscript `index`. */
static void solve_for_coordinate(const Tiler *tiler, Polys place, Poly *pattern, Poly *index) {
  Algebra *algebra = tiler->algebra;
  int open = -1, count = 0;
  FOR_EACH(symbol, tiler->place)
    if (place.items[symbol_index]) {
      pattern = poly_substitute(algebra, pattern, symbol, place.items[symbol_index]);
    } else if (pattern && slope(algebra, pattern, symbol)) {
      open = symbol_index;
      count++;
    }
  int64_t sign = count == 1 && pattern ? slope(algebra, pattern, tiler->place.items[open]) : 0;
  if (llabs(sign) != 1) return;
  Poly *rest = poly_substitute(algebra, pattern, tiler->place.items[open], poly_constant(algebra, 0));
  place.items[open] = poly_scale(algebra, poly_sub(algebra, index, rest), sign);
}

/* Leaves NULL for a coordinate that it cannot find. */
static void find_place(Tiler *tiler, Statement *statement) {
  statement->place = (Polys){0};
  FOR_EACH_OF(loop, loops_of_place(tiler))
    PUSH(tiler->arena, statement->place,
         loop_encloses(loop, statement->loop) ? position_of_loop(tiler, tiler->hot, loop) : NULL);
  const Access *owner = ALL(known, statement->place, known) ? NULL : owner_of(tiler, statement);
  if (owner)
    FOR_EACH(index, target_of(tiler->store)->access->index)
      solve_for_coordinate(tiler, statement->place, in_coordinates(tiler, tiler->hot, index),
                           owner->index.items[index_index]);
}

static bool is_in_place(const Tiler *tiler, const Statement *statement, const Loop *loop) {
  return ANY(value, statement->place,
             value && value->depth == loop->depth && slope(tiler->algebra, value, loop->counter));
}

static void find_depth(Tiler *tiler, Statement *statement) {
  const Loop *own = statement->loop;
  statement->depth = (Polys){0};
  FOR_EACH(loop, tiler->tiling.depth)
    if (loop_encloses(loop, own))
      PUSH(tiler->arena, statement->depth, position_of_loop(tiler, tiler->hot, loop));
  if (statement->depth.count == 0 && !is_in_place(tiler, statement, own))
    PUSH(tiler->arena, statement->depth, position_of_loop(tiler, statement, own));
  statement->phase = statement->depth.count > 0 ? PHASE_DEPTH : PHASE_FIRST;
  statement->ends_depth = false;
}

/* The outermost loop around the statement that gives it no place, or NULL. */
static const Loop *depth_loop_of(const Tiler *tiler, const Statement *statement) {
  const Loop *found = NULL;
  for (const Loop *loop = statement->loop; loop; loop = loop->parent)
    if (!is_in_place(tiler, statement, loop) && !CONTAINS(tiler->blocks, (Loop *)loop)) found = loop;
  return found;
}

/* The nearest depth loop beside the statement, on that side of it; or NULL. */
static const Loop *neighbour_in_depth(const Tiler *tiler, const Statement *statement, bool is_before) {
  const Loop *found = NULL;
  FOR_EACH(other, tiler->tiling.statements) {
    const Loop *loop = other->phase == PHASE_DEPTH && !other->ends_depth ? depth_loop_of(tiler, other) : NULL;
    bool is_beside =
        loop && loop->parent && tiler->positions[loop->id] && !loop_encloses(loop, statement->loop) &&
        (loop == other->loop ? loop->parent == statement->loop : loop->parent == statement->loop->parent);
    if (is_beside && (other->order < statement->order) == is_before) found = loop;
  }
  return found;
}

/* In a factorisation, an element is finished as soon as its own steps end, since its neighbours need it. */
static void end_with_loop(const Tiler *tiler, Statement *statement, const Loop *loop) {
  Poly *trips = poly_plus(tiler->algebra, loop->bound, 1);
  if (loop->step != 1 || !is_affine_in_counters(tiler->arena, trips)) return;
  PUSH(tiler->arena, statement->depth,
       poly_substitute(tiler->algebra, tiler->positions[loop->id], loop->counter, trips));
  statement->phase = PHASE_DEPTH;
  statement->ends_depth = true;
}

static void choose_phase(const Tiler *tiler, Statement *statement, bool ends_early, bool splits_rows) {
  const Loop *before = neighbour_in_depth(tiler, statement, true);
  bool is_after =
      before || (!neighbour_in_depth(tiler, statement, false) && statement->order > tiler->hot->order);
  if (!LAST(statement->place) || (splits_rows && !loop_encloses(tiler->tiling.column, statement->loop))) {
    statement->phase = statement->order > tiler->hot->order ? PHASE_EPILOGUE : PHASE_PROLOGUE;
    LAST(statement->place) = poly_constant(tiler->algebra, 0);
    return;
  }
  statement->phase = is_after ? PHASE_LAST : PHASE_FIRST;
  if (before && ends_early) end_with_loop(tiler, statement, before);
}

bool place_statements(Tiler *tiler, bool ends_early, bool splits_rows) {
  Statements all = tiler->tiling.statements;
  find_place(tiler, tiler->hot);
  find_depth(tiler, tiler->hot);
  FOR_EACH(statement, all) {
    find_place(tiler, statement);
    find_depth(tiler, statement);
  }
  FOR_EACH(statement, all)
    if (statement->phase != PHASE_DEPTH ||
        (!LAST(statement->place) && !loop_encloses(tiler->tiling.depth.items[0], statement->loop)))
      choose_phase(tiler, statement, ends_early, splits_rows);
  return ALL(statement, all, ALL(value, statement->place, value) && ALL(value, statement->depth, value));
}
