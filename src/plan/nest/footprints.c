/* Says for each part what an iteration touches, relative to where it stands. The runtime compares these by
 * address. A subscript is taken to follow the loop that it seems to; isl then finds the true range of the
 * rest, so a wrong guess only gives a wide footprint. */
#include "ir/offload.h"
#include "plan/cost.h"
#include "plan/nest/choose.h"
#include "plan/nest/lowering.h"

enum { MOST_FOOTPRINTS = 256, MOST_SHIFTS = 32 };

typedef struct {
  const Launch *launch;
  Nest *nest;
  Arena *arena;
  Algebra *algebra;
  Part *part;
  Table excluded; /* nodes */
} FootprintTracer;

static int64_t slope(Poly *poly, const Symbol *counter) {
  int64_t sum = 0;
  FOR_EACH_TERM(term, poly) {
    const Symbol *symbol = term_degree(term) == 1 ? term->factors[0] : NULL;
    int64_t own = symbol == counter;
    if (!symbol || symbol->depth == 0 || llabs(term->coefficient) > INT16_MAX) continue;
    if (symbol->kind == SYMBOL_SELECT || symbol->kind == SYMBOL_REMAINDER || symbol->kind == SYMBOL_WRAP)
      own = slope(symbol->a, counter);
    if (symbol->kind == SYMBOL_SELECT && own == 0) own = slope(symbol->b, counter);
    sum += term->coefficient * own;
  }
  return llabs(sum) > INT16_MAX ? 0 : sum;
}

/* With dimensions that are not measured yet, and no accesses. */
static Array *empty_twin(Arena *arena, const Array *array) {
  Array *twin = arena_copy(arena, array, sizeof *array);
  twin->accesses = (Accesses){0};
  twin->dimensions.items = NULL;
  twin->dimensions.count = twin->dimensions.capacity = 0;
  twin->bounds_are_known = twin->is_bounded = false;
  FOR_EACH(dimension, array->dimensions)
    PUSH(arena, twin->dimensions,
         NEW(arena, Dimension, .level = dimension->level, .stride = dimension->stride));
  return twin;
}

static Access *copy_access(Arena *arena, const Access *access) {
  Access *copy = arena_copy(arena, access, sizeof *access);
  copy->index = (Polys){0};
  PUSH_ALL(arena, copy->index, access->index);
  return copy;
}

static bool is_hoisted(const Launch *launch, const Access *access) {
  return ANY(hoist, launch->hoisted, access->node->var == hoist.var);
}

static int followed_loop(const Part *part, Poly *index) {
  FOR_EACH(loop, part->loops)
    if (slope(index, loop->counter) != 0) return loop_index;
  return -1;
}

/* What lies between a[(k*ny + j)*nx] and a[((k-1)*ny + j)*nx] is not touched. */
static Poly *neighbourhood(Algebra *algebra, Poly *index) {
  Poly *sum = poly_floor(algebra, poly_constant(algebra, poly_constant_term(index) + 2L * NEAR), 4L * NEAR);
  FOR_EACH_TERM(term, index)
    if (term->factors[0] && poly_term(algebra, *term)->depth == 0)
      sum = poly_add(algebra, sum, poly_term(algebra, *term));
  return sum;
}

/* Accesses share a footprint if they differ only by small offsets from the same loops. */
static const char *footprint_key(const FootprintTracer *tracer, const Access *access) {
  Text key = {.arena = tracer->arena};
  text_add(&key, "%d %d", access->is_write, access->is_reduction);
  FOR_EACH(index, access->index) {
    int side = followed_loop(tracer->part, index);
    /* A buffer holds all the bytes between those of one footprint. */
    bool is_plane = index_index < access->index.count - 2 && is_temporary(tracer->nest, access->array);
    if (side >= 0)
      text_add(&key, " %d*%lld", side, (long long)slope(index, tracer->part->loops.items[side]->counter));
    text_add(&key, " %p",
             (const void *)(index->depth == 0 || is_plane ? index : neighbourhood(tracer->algebra, index)));
  }
  return key.data;
}

static void add_to_footprint(const FootprintTracer *tracer, Footprint *footprint, Access *access) {
  Access *relative = copy_access(tracer->arena, access);
  FOR_EACH(index, access->index) {
    int side = followed_loop(tracer->part, index);
    if (side < 0) continue;
    Symbol *counter = tracer->part->loops.items[side]->counter;
    Dimension *dimension = footprint->near->dimensions.items[index_index];
    dimension->side = side;
    dimension->step = slope(index, counter);
    Poly *moved = poly_scale(tracer->algebra, poly_symbol(tracer->algebra, counter), dimension->step);
    relative->index.items[index_index] = poly_sub(tracer->algebra, index, moved);
  }
  PUSH(tracer->arena, footprint->whole->accesses, access);
  PUSH(tracer->arena, footprint->near->accesses, relative);
}

/* Its two values meet where its test changes, as those of a minimum do. */
static bool is_clamp(Algebra *algebra, const Symbol *select) {
  Poly *gap = poly_sub(algebra, select->a, select->b), *test = select->cond->poly;
  return gap && test &&
         (poly_is_constant(poly_sub(algebra, gap, test), &(int64_t){0}) ||
          poly_is_constant(poly_add(algebra, gap, test), &(int64_t){0}));
}

/* What tells the iterations that reach across the array, as a periodic neighbour does, from the others. */
static Cond *wrap_test(const FootprintTracer *tracer, Poly *index) {
  FOR_EACH_OF(symbol, poly_symbols(tracer->arena, index)) {
    if (symbol->from_data || symbol->depth == 0) continue;
    if (symbol->kind == SYMBOL_REMAINDER) return cond_at_most(tracer->algebra, symbol->b, symbol->a);
    if (symbol->kind == SYMBOL_SELECT && !is_clamp(tracer->algebra, symbol)) return symbol->cond;
    Cond *inner = symbol->kind == SYMBOL_WRAP ? wrap_test(tracer, symbol->a) : NULL;
    if (inner) return inner;
  }
  return NULL;
}

/* One footprint for both kinds of iteration would leave tiles no axis to cut, and give every rank the whole
 * array. A temporary's access must have only one. */
static Cond *wrap_across_slabs(const FootprintTracer *tracer, const Access *access) {
  const Nest *nest = tracer->nest;
  if (access->is_write || is_temporary(nest, access->array)) return NULL;
  FOR_EACH(index, access->index) {
    int side = followed_loop(tracer->part, index);
    bool may_be_cut =
        side == 0 ||
        (side == 1 && (nest->directive->kind == DIRECTIVE_VERTICAL_REGION || tracer->part->loops.count > 2));
    Cond *wraps = may_be_cut ? wrap_test(tracer, index) : NULL;
    if (wraps) return wraps;
  }
  return NULL;
}

static bool reduces_elements(const Array *array) { return array->reduction && array->reduction->is_array; }

/* Adds the access, as far as it happens when `only_if` holds. */
static void trace_access(const FootprintTracer *tracer, Table *footprints, const Footprint *blank,
                         const Access *whole, Cond *only_if) {
  Arena *arena = tracer->arena;
  Access *access = copy_access(arena, whole);
  const char *key = format(arena, "%s %p", footprint_key(tracer, access), (void *)only_if);
  Footprint *footprint = table_find_name(footprints, key);
  if (!footprint) {
    footprint = NEW(arena, Footprint, empty_twin(arena, blank->whole), empty_twin(arena, blank->whole),
                    .is_write = access->is_write,
                    .is_result = access->is_reduction && !reduces_elements(blank->array), .shift = -1,
                    .array = blank->array);
    table_put_name(arena, footprints, key, footprint);
    PUSH(arena, tracer->part->footprints, footprint);
  }
  if (only_if) access->when = cond_and(tracer->algebra, access->when, only_if);
  add_to_footprint(tracer, footprint, access);
}

static void trace_array(const FootprintTracer *tracer, const Array *original) {
  Array *array = empty_twin(tracer->arena, original);
  Table footprints = {0};
  if (original->inspection) {
    array->dimensions.count = 0;
    PUSH(tracer->arena, tracer->part->footprints,
         NEW(tracer->arena, Footprint, array, array, original->is_written, .shift = -1, .array = original));
    return;
  }
  FOR_EACH(access, original->accesses)
    if (!table_find_pointer(&tracer->excluded, access->node) && !is_hoisted(tracer->launch, access))
      PUSH(tracer->arena, array->accesses, copy_access(tracer->arena, access));
  array_split_constant_pitches(tracer->algebra, array);
  FOR_EACH(access, array->accesses) {
    Footprint blank = {.whole = array, .array = original};
    Cond *wraps = wrap_across_slabs(tracer, access);
    trace_access(tracer, &footprints, &blank, access, wraps);
    if (wraps) trace_access(tracer, &footprints, &blank, access, cond_not(tracer->algebra, wraps));
  }
}

static bool reads_own_write(const Part *part, const Footprint *footprint, const Access *read) {
  return ANY(
      other, part->footprints,
      other->is_write && other->whole->root == footprint->whole->root &&
          other->whole->field == footprint->whole->field &&
          ANY(write, other->whole->accesses, !write->is_partial && access_plainly_covers(write, read)));
}

/* Of the elements that the array's one write fills, the read then sees none as they were. */
static bool follows_write(const FootprintTracer *tracer, const Footprint *footprint, const Access *read) {
  const Access *write = NULL;
  FOR_EACH(other, tracer->part->footprints) {
    if (!other->is_write || other->array != footprint->array) continue;
    if (write || other->whole->accesses.count > 1) return false;
    write = other->whole->accesses.items[0];
  }
  return write && access_fills_box(tracer->algebra, write) &&
         (access_plainly_covers(write, read) || access_trails(tracer->algebra, read, write));
}

static void judge_coverage(const FootprintTracer *tracer, Footprint *footprint) {
  Accesses accesses = footprint->whole->accesses;
  const Access *first = accesses.items[0];
  footprint->fills = footprint->is_write && access_fills_box(tracer->algebra, first);
  FOR_EACH(access, accesses) footprint->fills &= access == first || access_plainly_covers(first, access);
  footprint->reads_own = footprint->follows_write = !footprint->is_write;
  FOR_EACH(access, accesses) footprint->follows_write &= follows_write(tracer, footprint, access);
  FOR_EACH(access, accesses) footprint->reads_own &= reads_own_write(tracer->part, footprint, access);
}

/* Each access then touches exactly the element that its subscripts name. */
static bool has_plain_elements(const Array *array) {
  return !ANY(access, array->accesses,
              access->through_pointer || access->is_reduction || access->node->is_speculative) &&
         !array->is_loose && !array->has_mixed_sizes;
}

static bool is_in_one_part(const Launch *launch, const Node *node) {
  int holders = launch->parts.count;
  FOR_EACH(part, launch->parts)
    FOR_EACH(statement, part->excluded) holders -= node_contains(statement, node);
  return holders == 1;
}

/* Whether a buffer can stand for the temporary: each access is a plain element, and of no other array. */
static bool can_shift(const Launch *launch, const Array *array) {
  const Nest *nest = launch->nest;
  if (!is_temporary(nest, array) || array->level > 0 || array->is_loose || array->has_mixed_sizes ||
      array->reduction || array->gave_values)
    return false;
  FOR_EACH(access, array->accesses) {
    if (!is_plain_element(access) || !is_in_one_part(launch, access->node)) return false;
    FOR_EACH(other, nest->arrays)
      FOR_EACH(twin, other->accesses)
        if (twin->node == access->node && twin != access &&
            (other != array || twin->is_write == access->is_write) && !other->scans)
          return false;
  }
  return true;
}

static void trace_part(Launch *launch, Part *part) {
  Nest *nest = launch->nest;
  Arena *arena = nest->unit->arena;
  FootprintTracer tracer = {launch, nest, arena, nest->algebra, part};
  int shifts = 0;
  FOR_EACH(statement, part->excluded)
    FOR_EACH_OF(node, nodes_under(arena, statement)) table_put_pointer(arena, &tracer.excluded, node, node);
  FOR_EACH(array, nest->arrays) {
    if (!is_shared_data(array) || array->is_forwarded ||
        (reduces_elements(array) && !array->reduction->is_serial))
      continue;
    int first = part->footprints.count;
    trace_array(&tracer, array);
    bool is_shifted = !launch->why_alone && shifts + part->footprints.count - first <= MOST_SHIFTS &&
                      can_shift(launch, array);
    for (int i = first; i < part->footprints.count; i++) {
      if (is_shifted) part->footprints.items[i]->shift = shifts++;
      if (is_shifted || (launch->offload && has_plain_elements(array) && !array->inspection))
        judge_coverage(&tracer, part->footprints.items[i]);
    }
  }
  if (shifts > launch->shifts) launch->shifts = shifts;
}

bool trace_footprints(Launch *launch) {
  int count = 0;
  FOR_EACH(part, launch->parts) {
    trace_part(launch, part);
    count += part->footprints.count;
  }
  return count <= MOST_FOOTPRINTS;
}
