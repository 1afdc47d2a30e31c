/* Recovers dimensions from a polynomial in the pitches: a[(k*ny + j)*nx + i] is a[k][j][i] with the strides
 * nx*ny, nx and 1. Any decomposition is exact, because a guard checks that each subscript stays within the
 * next stride; the rules here only choose one for which that guard passes. */
#include "analysis/passes.h"
#include "ir/quota.h"
#include "poly/poly.h"

/* The offsets of one array that count in the same unit at the same level. */
typedef struct {
  Nest *nest;
  Algebra *algebra;
  Array *array;
  int level;
  int64_t unit;
  Polys rest;      /* for each access, what no dimension has taken yet */
  VEC(int) sweeps; /* the accesses that may show a fixed stride */
} Family;

static int64_t gcd(int64_t a, int64_t b) { return b ? gcd(b, a % b) : llabs(a); }

static int64_t content(Poly *poly, int64_t so_far) {
  FOR_EACH_TERM(term, poly) so_far = gcd(so_far, term->coefficient);
  return so_far;
}

static Poly *divided(Algebra *algebra, Poly *poly, int64_t divisor) {
  return poly_divide(algebra, poly, poly_constant(algebra, divisor), &(Poly *){NULL});
}

static Poly *primitive(Algebra *algebra, Poly *poly) {
  return divided(algebra, poly, content(poly, 0) * (poly->terms[0].coefficient < 0 ? -1 : 1));
}

static Poly *unknown_index(Algebra *algebra, const Access *access) {
  return poly_symbol(
      algebra, symbol_new(algebra, (Symbol){SYMBOL_UNKNOWN, .depth = access->loop ? access->loop->depth : 1,
                                            .from_data = true}));
}

/* c / n * n + c % n is c. */
static Poly *recombined(Algebra *algebra, Poly *index) {
  Symbols symbols = poly_symbols(algebra->arena, poly_is_affine(index) ? NULL : index);
  FOR_EACH(remainder, symbols)
    FOR_EACH(quotient, symbols) {
      if (remainder->kind != SYMBOL_REMAINDER || quotient->kind != SYMBOL_QUOTIENT ||
          remainder->a != quotient->a || remainder->b != quotient->b)
        continue;
      Poly *whole = poly_substitute(
          algebra, index, remainder,
          poly_sub(algebra, quotient->a, poly_mul(algebra, quotient->b, poly_symbol(algebra, quotient))));
      if (whole && !poly_depends_on(whole, quotient)) return recombined(algebra, whole);
    }
  return index;
}

static bool divides_by_constant(const Symbol *symbol, int64_t *divisor) {
  return (symbol->kind == SYMBOL_QUOTIENT || symbol->kind == SYMBOL_FLOOR) &&
         poly_is_constant(symbol->b, divisor);
}

static Poly *remainder_of(Algebra *algebra, Symbol *quotient) {
  return poly_sub(algebra, quotient->a, poly_mul(algebra, quotient->b, poly_symbol(algebra, quotient)));
}

/* (y + z) % 2 is known as y + z - 2 * ((y + z) / 2), which must not add 1 to the pitches of y and z. So while
 * the strides are sought, a symbol stands for it, with the quotient as its root. */
static Poly *with_remainders_folded(Algebra *algebra, Poly *index) {
  FOR_EACH_OF(symbol, poly_symbols(algebra->arena, poly_is_affine(index) ? NULL : index)) {
    int64_t divisor, factor;
    if (symbol->depth == 0 || !divides_by_constant(symbol, &divisor) || !poly_is_affine(symbol->a) ||
        !poly_is_constant(poly_coefficient(algebra, index, symbol), &factor) || factor != -divisor)
      continue;
    Symbol *folded =
        symbol_intern(algebra, (Symbol){SYMBOL_REMAINDER, .a = symbol->a, .b = symbol->b, .root = symbol});
    if (folded->root)
      index = poly_add(algebra, poly_sub(algebra, index, remainder_of(algebra, symbol)),
                       poly_symbol(algebra, folded));
  }
  return index;
}

static Poly *with_remainders_unfolded(Algebra *algebra, Poly *index) {
  FOR_EACH_OF(symbol, poly_symbols(algebra->arena, index))
    if (symbol->kind == SYMBOL_REMAINDER && symbol->root)
      index = poly_substitute(algebra, index, symbol, remainder_of(algebra, symbol->root));
  return index;
}

/* Between iteration numbers and the user's own counters. A start such as nx - 1 must not pass for a row. */
static Poly *recounted(Algebra *algebra, Poly *index, const Loop *loop, bool to_users) {
  if (!loop) return index;
  if (!to_users) index = recounted(algebra, index, loop->parent, to_users);
  if (loop->start && poly_linearised(algebra, loop->start) == loop->start) {
    Poly *counter = poly_symbol(algebra, loop->counter);
    index = poly_substitute(
        algebra, index, loop->counter,
        to_users ? poly_scale(algebra, poly_sub(algebra, counter, loop->start), loop->direction)
                 : poly_add(algebra, loop->start, poly_scale(algebra, counter, loop->direction)));
  }
  return to_users ? recounted(algebra, index, loop->parent, to_users) : index;
}

static void add_dimension(Family *family, Poly *stride, Polys indices) {
  Algebra *algebra = family->algebra;
  int64_t common = 0;
  FOR_EACH(index, indices) common = content(index, common);
  if (common == 0) return;
  if (poly_is_constant(stride, &(int64_t){0})) common = 1;
  Poly *bytes = poly_scale(algebra, poly_scale(algebra, stride, common), family->unit);
  if (!bytes || family->array->dimensions.count == MAX_DIMENSIONS) {
    verdict_keep(family->nest->verdict, first_use(family->array), "'%s' has more than %d dimensions",
                 family->array->name, MAX_DIMENSIONS);
    return;
  }
  PUSH(algebra->arena, family->array->dimensions,
       NEW(algebra->arena, Dimension, .level = family->level, .stride = bytes));
  FOR_EACH(access, family->array->accesses) {
    Poly *index =
        recounted(algebra, divided(algebra, indices.items[access_index], common), access->loop, false);
    index = with_remainders_unfolded(algebra, index);
    PUSH(algebra->arena, access->index, poly_is_affine(index) ? index : unknown_index(algebra, access));
  }
}

static int invariant_degree(const Term *term) {
  int degree = 0;
  for (int i = 0; i < term_degree(term); i++) degree += term->factors[i]->depth == 0;
  return degree;
}

/* Counters and sizes are taken to be positive. Terms that belong to dimensions further in do not count. */
static bool looks_negative(Poly *remainder, Poly *stride) {
  bool has_negative = false;
  FOR_EACH_TERM(term, remainder) {
    if (invariant_degree(term) < term_degree(&stride->terms[0]) - 1) continue;
    if (term->coefficient > 0 && term_degree(term) >= term_degree(&stride->terms[0])) return false;
    has_negative |= term->coefficient < 0;
  }
  return has_negative;
}

/* Division reads j*nx + nx - 1 as row j + 1, column -1; it is the last column of row j. */
static void take_stride(Family *family, Poly *stride) {
  Algebra *algebra = family->algebra;
  Polys indices = {0};
  FOR_EACH(whole, family->rest) {
    Poly *remainder, *quotient = poly_divide(algebra, whole, stride, &remainder);
    if (quotient && quotient->count > 0 && looks_negative(remainder, stride)) {
      quotient = poly_plus(algebra, quotient, -1);
      remainder = poly_add(algebra, remainder, stride);
    }
    bool is_exact = quotient && remainder;
    PUSH(algebra->arena, indices, is_exact ? quotient : poly_constant(algebra, 0));
    if (is_exact) family->rest.items[whole_index] = remainder;
  }
  add_dimension(family, stride, indices);
}

static bool is_better_stride(Poly *stride, int uses, Poly *best, int best_uses) {
  if (!best) return true;
  int lead = term_degree(&stride->terms[0]) - term_degree(&best->terms[0]);
  if (lead != 0) return lead > 0;
  return uses != best_uses ? uses > best_uses : stride->count < best->count;
}

/* c % 10 is known as c - 10 * (c / 10), which must not take 10 off the pitch that multiplies c / 10. */
static Poly *pitch_of(Algebra *algebra, Poly *index, const Symbol *symbol) {
  Poly *factor = poly_coefficient(algebra, index, symbol);
  if (!divides_by_constant(symbol, &(int64_t){0})) return factor;
  FOR_EACH_OF(counter, poly_symbols(algebra->arena, symbol->a))
    if (counter->depth == symbol->depth && poly_equals(poly_coefficient(algebra, symbol->a, counter), 1))
      return poly_add(algebra, factor,
                      poly_mul(algebra, symbol->b, poly_coefficient(algebra, index, counter)));
  return factor;
}

/* The invariants that multiply a varying symbol, once for each use. */
static Polys varying_strides(const Family *family) {
  Polys found = {0};
  FOR_EACH(index, family->rest) {
    FOR_EACH_OF(symbol, poly_symbols(family->algebra->arena, poly_is_affine(index) ? NULL : index)) {
      Poly *factor = symbol->depth > 0 ? pitch_of(family->algebra, index, symbol) : NULL;
      if (factor && factor->depth == 0 && !poly_is_constant(factor, &(int64_t){0}) && found.count < 256)
        PUSH(family->algebra->arena, found, primitive(family->algebra, factor));
    }
  }
  return found;
}

/* The greatest of them. */
static Poly *varying_stride(const Family *family) {
  Polys found = varying_strides(family);
  Poly *best = NULL;
  int best_uses = 0;
  FOR_EACH(stride, found) {
    int uses = 0;
    FOR_EACH(other, found) uses += other == stride;
    if (!is_better_stride(stride, uses, best, best_uses)) continue;
    best = stride;
    best_uses = uses;
  }
  return best;
}

/* In a[c][k][j][i], no loop of the nest may step c or k. The array's type still tells them apart, so all its
 * pitches down to the last that a loop steps are dimensions. */
static void take_declared_pitches(Family *family) {
  Polys stepped = varying_strides(family);
  int lowest = MAX_DIMENSIONS;
  FOR_EACH(pitch, family->array->pitches)
    if (pitch.rank < lowest && CONTAINS(stepped, primitive(family->algebra, pitch.elements)))
      lowest = pitch.rank;
  for (int rank = MAX_DIMENSIONS - 1; rank >= lowest; rank--)
    FOR_EACH(pitch, family->array->pitches)
      if (pitch.rank == rank) take_stride(family, primitive(family->algebra, pitch.elements));
}

/* Terms that are invariant, and no part of any loop's bounds. */
static Poly *displacement(const Family *family, Poly *index) {
  Poly *sum = poly_constant(family->algebra, 0);
  FOR_EACH_TERM(term, index) {
    Poly *part = poly_term(family->algebra, *term);
    bool is_bound = false;
    FOR_EACH(loop, family->nest->loops)
      is_bound |= term_degree(term) == 1 &&
                  (has_factor(loop->bound, term->factors[0]) || has_factor(loop->start, term->factors[0]));
    if (term->factors[0] && part->depth == 0 && !is_bound) sum = poly_add(family->algebra, sum, part);
  }
  return sum;
}

/* The k of a[i*n + k] stands where other accesses have a counter: it picks a column, and is no stride. */
static bool is_fixed_column(const Family *family, Poly *index) {
  if (index->depth > 0 || poly_linearised(family->algebra, index) != index) return false;
  return ANY(other, family->rest, other->depth > 0);
}

/* In a[k*plane + ...] beside a[(k-1)*plane + ...], no loop of the nest steps by `plane`, yet it is a
 * stride. */
static Poly *fixed_stride(const Family *family) {
  Algebra *algebra = family->algebra;
  Poly *first = displacement(family, family->rest.items[family->sweeps.items[0]]);
  FOR_EACH(sweep, family->sweeps) {
    Poly *gap = poly_sub(algebra, displacement(family, family->rest.items[sweep]), first);
    if (!gap || gap->count == 0) continue;
    for (int i = 0; gap->count > 1 && i < term_degree(&gap->terms[0]); i++) {
      Poly *factor = poly_symbol(algebra, gap->terms[0].factors[i]), *remainder;
      if (poly_divide(algebra, gap, factor, &remainder) && remainder->count == 0) return factor;
    }
    return primitive(algebra, gap);
  }
  return NULL;
}

static void take_fixed_strides(Family *family) {
  Algebra *algebra = family->algebra;
  FOR_EACH(index, family->rest)
    if (!is_fixed_column(family, index)) PUSH(algebra->arena, family->sweeps, index_index);
  Poly *common = displacement(family, family->rest.items[family->sweeps.items[0]]);
  if (!ALL(index, family->rest, poly_sub(algebra, index, common))) return;
  for (int i = 0; i < family->rest.count; i++)
    family->rest.items[i] = poly_sub(algebra, family->rest.items[i], common);
  for (int tries = 0; tries < 4 && fixed_stride(family); tries++) take_stride(family, fixed_stride(family));
  FOR_EACH(access, family->array->accesses) {
    Poly *index = poly_add(algebra, family->rest.items[access_index], common);
    family->rest.items[access_index] = index ? index : unknown_index(algebra, access);
  }
}

static void split_family(Nest *nest, Array *array, Offset kind) {
  Algebra *algebra = nest->algebra;
  Family family = {nest, algebra, array, kind.level, kind.stride};
  FOR_EACH(access, array->accesses) {
    Poly *index = poly_constant(algebra, 0);
    FOR_EACH(offset, access->offsets)
      if (offset.level == kind.level && offset.stride == kind.stride)
        index = recounted(algebra, with_remainders_folded(algebra, recombined(algebra, offset.index)),
                          access->loop, true);
    PUSH(algebra->arena, family.rest, index ? index : unknown_index(algebra, access));
  }
  int before = array->dimensions.count;
  take_declared_pitches(&family);
  for (int tries = 0; tries < MAX_DIMENSIONS && varying_stride(&family); tries++)
    take_stride(&family, varying_stride(&family));
  if (array->dimensions.count > before && array->is_written) take_fixed_strides(&family);
  add_dimension(&family, poly_constant(algebra, 1), family.rest);
}

static int outer_first(const void *left, const void *right) {
  const Offset *a = left, *b = right;
  return a->level != b->level ? a->level - b->level : (a->stride < b->stride) - (a->stride > b->stride);
}

/* What multiplies the access's varying symbols, other than constants. */
static Poly *shape_of(Algebra *algebra, const Access *access) {
  Poly *shape = poly_constant(algebra, 0);
  FOR_EACH(offset, access->offsets) {
    Poly *index = recombined(algebra, offset.index);
    FOR_EACH_OF(symbol, poly_symbols(algebra->arena, poly_is_affine(index) ? NULL : index)) {
      Poly *factor = symbol->depth > 0 ? poly_coefficient(algebra, index, symbol) : NULL;
      if (factor && !poly_is_constant(factor, &(int64_t){0}))
        shape = poly_add(algebra, shape, primitive(algebra, factor));
    }
  }
  return shape;
}

/* The ranges of a[c] and a[j*nx + i] would add up to twice the array. One that is only read needs no common
 * shape, so the accesses of other shapes become an array of their own. */
static void split_off_other_shapes(Nest *nest, Array *array) {
  if (array->kind != ARRAY_MEMORY || array->is_written || array->scans || array->level > 0) return;
  Poly *shape = shape_of(nest->algebra, array->accesses.items[0]);
  Accesses own = {0}, others = {0};
  FOR_EACH(access, array->accesses) {
    Accesses *side = shape_of(nest->algebra, access) == shape ? &own : &others;
    PUSH(nest->unit->arena, *side, access);
  }
  if (others.count == 0) return;
  Array *rest = arena_copy(nest->unit->arena, array, sizeof *array);
  array->accesses = own;
  rest->accesses = others;
  FOR_EACH(access, others) access->array = rest;
  PUSH(nest->unit->arena, nest->arrays, rest);
}

/* The last block of a loop that is tiled by hand is shorter than the others, but none is longer. */
static bool may_outrun(const Nest *nest, const Access *access, const Loop *loop, int64_t trips) {
  Algebra *algebra = nest->algebra;
  return !poly_is_constant(loop->bound, &(int64_t){0}) &&
         may_hold(nest, cond_and(algebra, access->when,
                                 cond_at_most(algebra, poly_constant(algebra, trips),
                                              poly_symbol(algebra, loop->counter))));
}

/* In a[k*1000 + i] with i outermost, only a guard on the pitch can keep the iterations apart. With k
 * outermost and rows of unknown length, an array that is also read would be taken for scratch. */
static bool hides_rows(Nest *nest, const Array *array) {
  const Loop *own = nest->loops.items[0];
  int64_t slope, other;
  if (array->kind != ARRAY_MEMORY || !array->is_written || poly_is_constant(own->bound, &other)) return false;
  bool is_read = ANY(access, array->accesses, !access->is_write);
  FOR_EACH(access, array->accesses)
    FOR_EACH(index, access->index) {
      if (!access->is_write || index->from_data ||
          !poly_is_constant(poly_coefficient(nest->algebra, index, own->counter), &slope) || slope == 0)
        continue;
      for (const Loop *loop = access->loop; loop != own; loop = loop->parent)
        if (poly_is_constant(poly_coefficient(nest->algebra, index, loop->counter), &other) &&
            (llabs(other) / 8 >= llabs(slope) ||
             (is_read && other != 0 && llabs(slope) / 8 >= llabs(other) &&
              may_outrun(nest, access, loop, llabs(slope) / llabs(other)))))
          return true;
    }
  return false;
}

void delinearise(Nest *nest, Array *array) {
  split_off_other_shapes(nest, array);
  Offsets kinds = {0};
  FOR_EACH(access, array->accesses)
    FOR_EACH(offset, access->offsets) {
      bool is_new = true;
      FOR_EACH(kind, kinds) is_new &= outer_first(&kind, &offset) != 0;
      if (is_new) PUSH(nest->unit->arena, kinds, offset);
    }
  if (kinds.count > 1) qsort(kinds.items, (size_t)kinds.count, sizeof(Offset), outer_first);
  FOR_EACH(kind, kinds) split_family(nest, array, kind);
  bool is_temporary = array->name && strings_contain(nest->temporaries, array->name);
  if (is_temporary || hides_rows(nest, array) ||
      (nest->seeks_wavefront && array->kind == ARRAY_MEMORY && array->is_written))
    array_split_constant_pitches(nest->algebra, array);
}
