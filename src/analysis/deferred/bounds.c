/* Whether a use surely leaves its row. As for a dependence, "surely" means in every run whose sizes are not
 * trivial: `rows * n` elements are more than a row of `n`, though not if `rows` is 1. */
#include "analysis/deferred/tracer.h"

enum { SMALLEST_SIZE = 2, MOST_LOOPS = 12 };

static Poly *formula_poly(Tracer *tracer, const Formula *formula, Poly *value) {
  if (!formula || formula->kind == FORMULA_CHOICE) return NULL;
  if (formula->kind == FORMULA_VALUE) return value;
  if (formula->kind == FORMULA_OPERAND)
    return formula->is_known ? poly_constant(&tracer->algebra, formula->number) : NULL;
  return traced_arithmetic(tracer, formula->op, formula_poly(tracer, formula->kids[0], value),
                           formula_poly(tracer, formula->kids[1], value));
}

Poly *traced_extent(Tracer *tracer, const DeferredArray *array, int dimension) {
  return formula_poly(tracer, array->extents.items[dimension], traced_sizes(tracer, array).parts[dimension]);
}

static Poly *row_bytes(Tracer *tracer, const DeferredArray *array) {
  if (array->element_size <= 0) return NULL;
  return poly_scale(&tracer->algebra, traced_extent(tracer, array, array->levels - 1), array->element_size);
}

static bool has_only_positive_terms(Poly *poly) {
  FOR_EACH_TERM(term, poly)
    if (term->coefficient < 0 && term_degree(term) > 0) return false;
  return true;
}

/* Whether one of the array's sizes grows with it. */
static bool is_size(Tracer *tracer, const DeferredArray *array, const Symbol *symbol) {
  TracedValue sizes = traced_sizes(tracer, array);
  for (int d = 0; d < array->levels; d++)
    if (has_factor(sizes.parts[d], symbol) && has_only_positive_terms(sizes.parts[d]) &&
        !poly_equals(traced_extent(tracer, array, d), 1))
      return true;
  return false;
}

static bool is_positive(Tracer *tracer, const DeferredArray *array, Poly *poly) {
  Algebra *algebra = &tracer->algebra;
  FOR_EACH_OF(symbol, poly_symbols(tracer->arena, poly)) {
    if (!poly || !is_size(tracer, array, symbol)) return false;
    poly = poly_substitute(algebra, poly, symbol,
                           poly_plus(algebra, poly_symbol(algebra, symbol), SMALLEST_SIZE));
  }
  return poly && has_only_positive_terms(poly) && poly_constant_term(poly) > 0;
}

/* A first or last iteration of each of the outer loops. */
typedef struct {
  const DeferredArray *array;
  Poly *excess, *trips[MOST_LOOPS];
  bool follows_counter[MOST_LOOPS];
} Corner;

static bool exceeds_from(Tracer *tracer, const Corner *corner, int depth);

static bool exceeds_at(Tracer *tracer, Corner corner, int depth, Poly *number) {
  const Symbol *counter = tracer->loops.items[depth].counter;
  if (!number) return false;
  corner.excess = poly_substitute(&tracer->algebra, corner.excess, counter, number);
  for (int inner = depth + 1; inner < tracer->loops.count; inner++) {
    if (!has_factor(corner.trips[inner], counter)) continue;
    corner.trips[inner] = poly_substitute(&tracer->algebra, corner.trips[inner], counter, number);
    corner.follows_counter[inner] = true;
  }
  return exceeds_from(tracer, &corner, depth + 1);
}

static bool depends_on_loop(const Tracer *tracer, const Corner *corner, int depth) {
  const Symbol *counter = tracer->loops.items[depth].counter;
  for (int inner = depth + 1; inner < tracer->loops.count; inner++)
    if (has_factor(corner->trips[inner], counter)) return true;
  return has_factor(corner->excess, counter);
}

/* A counter that is in doubt stays a symbol, which is no size. */
static bool exceeds_from(Tracer *tracer, const Corner *corner, int depth) {
  if (depth == tracer->loops.count) return is_positive(tracer, corner->array, corner->excess);
  const TracedLoop *loop = &tracer->loops.items[depth];
  Poly *trips = corner->trips[depth];
  if (corner->follows_counter[depth] && !is_positive(tracer, corner->array, trips)) return false;
  if (depth < tracer->doubts.loops || !depends_on_loop(tracer, corner, depth) ||
      (loop->sources & tracer->doubts.tested))
    return exceeds_from(tracer, corner, depth + 1);
  return exceeds_at(tracer, *corner, depth, poly_constant(&tracer->algebra, 0)) ||
         exceeds_at(tracer, *corner, depth, poly_plus(&tracer->algebra, trips, -1));
}

/* Whether it is positive in some iteration that surely runs. */
static bool exceeds(Tracer *tracer, const DeferredArray *array, Poly *excess) {
  if (!excess || tracer->loops.count > MOST_LOOPS) return false;
  Corner corner = {array, excess};
  FOR_EACH(loop, tracer->loops) corner.trips[loop_index] = loop.trips;
  return exceeds_from(tracer, &corner, 0);
}

static bool leaves(Tracer *tracer, const DeferredArray *array, Poly *first, Poly *count, Poly *extent) {
  Algebra *algebra = &tracer->algebra;
  return exceeds(tracer, array, poly_scale(algebra, first, -1)) ||
         exceeds(tracer, array, poly_sub(algebra, poly_add(algebra, first, count), extent));
}

/* The deferred dimension whose extent these bytes pass, or 0. */
static int dimension_left(Tracer *tracer, TracedValue pointer, Poly *bytes) {
  const DeferredArray *array = pointer.array;
  int last = array->levels - 1;
  for (int d = 1; d < last; d++)
    if (formula_is_deferred(array->extents.items[d]) &&
        leaves(tracer, array, pointer.parts[d], poly_constant(&tracer->algebra, 1),
               traced_extent(tracer, array, d)))
      return d;
  return leaves(tracer, array, pointer.parts[last], bytes, row_bytes(tracer, array)) ? last : 0;
}

static void refuse(Tracer *tracer, const Node *node, TracedValue pointer, const char *message,
                   const char *advice) {
  Unit *unit = tracer->unit;
  FOR_EACH(earlier, unit->diagnostics.all)
    if (earlier->at.file == node->at.file && earlier->at.offset == node->at.offset) return;
  Diagnostic *error = report(&unit->diagnostics, SEVERITY_ERROR, node->at, "%s", message);
  if (pointer.taken.file &&
      (pointer.taken.file != node->at.file || physical_line(pointer.taken) != physical_line(node->at)))
    diagnostic_note(unit->arena, error, pointer.taken, "the pointer is taken here");
  for (const JumpScope *scope = tracer->scope; scope->node; scope = scope->outer)
    if (scope->node->kind == NODE_CALL)
      diagnostic_note(unit->arena, error, scope->node->at, "it is reached through this call");
  diagnostic_note(unit->arena, error, pointer.array->at, "%s", advice);
}

static bool is_checked(Tracer *tracer, TracedValue pointer, Sources others) {
  return pointer.array && !pointer.is_in_size_array && tracer->state.is_reached && tracer->rehearsals == 0 &&
         !((pointer.sources | others | traced_sizes(tracer, pointer.array).sources) & tracer->doubts.tested);
}

void check_reach(Tracer *tracer, const Node *node, TracedValue pointer, TracedValue bytes) {
  if (!is_checked(tracer, pointer, bytes.sources) || poly_equals(bytes.parts[0], 0)) return;
  Arena *arena = tracer->arena;
  const char *name = pointer.array->name, *what = node->kind == NODE_CALL ? "call" : "access";
  int dimension = pointer.is_ended ? 0 : dimension_left(tracer, pointer, bytes.parts[0]);
  if (pointer.is_ended)
    refuse(tracer, node, pointer,
           format(arena, "this %s uses a pointer into '%s' from before a resize that changed its pitch", what,
                  name),
           "take the pointer again after the resize");
  else if (dimension > 0)
    refuse(tracer, node, pointer,
           format(arena,
                  "this %s leaves its row of '%s', so what it reaches would depend on the deferred pitch",
                  what, name),
           format(arena, "%s, within the extent that 'dace_read_size(%s, %d)' gives",
                  node->kind == NODE_CALL ? "make one call for each row"
                                          : "give each dimension its own subscript",
                  name, dimension));
}

/* Whether an argument is this many bytes, or as many scalars as they hold. */
static bool is_given(Tracer *tracer, TracedValues arguments, Poly *bytes, int64_t scalar) {
  return ANY(each, arguments,
             bytes && !each.array &&
                 (each.parts[0] == bytes || poly_scale(&tracer->algebra, each.parts[0], scalar) == bytes));
}

static int64_t scalar_size(const DeferredArray *array) {
  const Type *type = array->var->type->base;
  while (type_is_array(type)) type = type->base;
  return type->size;
}

/* The first element with the length of the whole array, and not with that of a row, can mean nothing else. */
void check_whole_array_argument(Tracer *tracer, const Node *call, TracedValues arguments) {
  Sources sources = 0;
  FOR_EACH(each, arguments) sources |= each.sources;
  FOR_EACH(pointer, arguments) {
    if (!is_checked(tracer, pointer, sources) || steps_over_rows(pointer)) continue;
    const DeferredArray *array = pointer.array;
    Poly *row = row_bytes(tracer, array), *whole = row;
    bool is_first = true;
    for (int d = 0; d < array->levels; d++) is_first &= poly_equals(pointer.parts[d], 0);
    for (int d = 0; d < array->levels - 1; d++)
      whole = poly_mul(&tracer->algebra, whole, traced_extent(tracer, array, d));
    if (is_first && is_given(tracer, arguments, whole, scalar_size(array)) &&
        !is_given(tracer, arguments, row, scalar_size(array)))
      check_reach(tracer, call, pointer, (TracedValue){.parts = {whole}});
  }
}

/* `j` against `k` may be one row that was read twice; `j` against 0 or `j + 1` is not. */
static bool are_in_different_rows(Tracer *tracer, TracedValue left, TracedValue right) {
  Algebra *algebra = &tracer->algebra;
  for (int d = 0; d < left.array->levels - 1; d++) {
    Poly *rows = poly_sub(algebra, left.parts[d], right.parts[d]);
    bool is_in_doubt = !rows || poly_equals(rows, 0);
    for (int i = 0; i < tracer->doubts.loops; i++)
      is_in_doubt |= has_factor(rows, tracer->loops.items[i].counter);
    if (!is_in_doubt &&
        (has_only_positive_terms(rows) || has_only_positive_terms(poly_scale(algebra, rows, -1))))
      return true;
  }
  return false;
}

/* The order of two pointers that are within their rows is the same at any pitch. */
static bool may_be_past_row(Tracer *tracer, TracedValue pointer) {
  Poly *offset = pointer.parts[pointer.array->levels - 1];
  return (tracer->is_in_loop_test && has_factor(offset, LAST(tracer->loops).counter)) ||
         dimension_left(tracer, pointer, poly_constant(&tracer->algebra, 1)) > 0;
}

/* `p < &A[j][n]` holds for all of row j and those before it, at any pitch. */
static bool order_needs_pitch(Tracer *tracer, const Node *node, TracedValue left, TracedValue right) {
  return may_be_past_row(tracer, left) || (node->op != OP_LT && may_be_past_row(tracer, right));
}

Poly *check_distance(Tracer *tracer, const Node *node, TracedValue left, TracedValue right) {
  const DeferredArray *array = left.array;
  if (!array || array != right.array || left.is_in_size_array || right.is_in_size_array) return NULL;
  int last = array->levels - 1;
  bool share_row = !left.is_ended && !right.is_ended;
  for (int d = 0; d < last; d++) share_row &= left.parts[d] && left.parts[d] == right.parts[d];
  if (share_row) return poly_sub(&tracer->algebra, left.parts[last], right.parts[last]);
  if (is_checked(tracer, left, right.sources) && are_in_different_rows(tracer, left, right) &&
      (node->op == OP_SUB || order_needs_pitch(tracer, node, left, right)))
    refuse(tracer, node, left,
           format(tracer->arena,
                  "this %s of pointers into different rows of '%s' would depend on the deferred pitch",
                  node->op == OP_SUB ? "difference" : "comparison", array->name),
           format(tracer->arena,
                  "compute with subscripts instead; a row's length follows from 'dace_read_size(%s, %d)'",
                  array->name, last));
  return NULL;
}
