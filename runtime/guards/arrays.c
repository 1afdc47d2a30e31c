/* Measures the memory that a loop touches in one array, and checks its layout. */
#include "guards.h"

typedef struct {
  const pragmacc_array *array;
  pragmacc_visitor *visit;
  void *state;
  pragmacc_int low[PRAGMACC_MAX_DIMENSIONS + 1],
      high[PRAGMACC_MAX_DIMENSIONS + 1]; /* of each level, from its base */
} span_walk;

static pragmacc_int magnitude(pragmacc_int value) { return value < 0 ? -value : value; }

void pragmacc_describe_bytes(pragmacc_array *array, pragmacc_int base, pragmacc_int size, int flags) {
  array->base = base;
  array->size = size;
  array->flags = flags;
  array->rank = array->levels = 0;
  array->offsets[0] = 0;
}

void pragmacc_add_dimension(pragmacc_array *array, pragmacc_int stride, pragmacc_int low, pragmacc_int high) {
  pragmacc_dimension *dimension = &array->dimensions[array->rank++];
  dimension->stride = stride;
  dimension->low = low;
  dimension->high = high;
  dimension->level = array->levels;
  dimension->loop = dimension->step = 0;
}

void pragmacc_describe(pragmacc_array *array, const pragmacc_array_row *row, const pragmacc_int *values) {
  int d, is_empty = !values[row->when];
  pragmacc_describe_bytes(array, values[row->base], values[row->size], row->flags);
  for (d = 0; d < row->rank; d++) {
    array->levels = row->dimensions[d].level;
    pragmacc_add_dimension(array, values[row->dimensions[d].stride],
                           is_empty ? PRAGMACC_NOWHERE : values[row->dimensions[d].low],
                           is_empty ? -PRAGMACC_NOWHERE : values[row->dimensions[d].high]);
  }
  array->levels = row->levels;
  for (d = 0; d <= row->levels; d++) array->offsets[d] = values[row->offsets[d]];
}

int pragmacc_touches_nothing(const pragmacc_array *array) {
  int d;
  for (d = 0; d < array->rank; d++)
    if (array->dimensions[d].low > array->dimensions[d].high) return 1;
  return 0;
}

/* The bytes that one level covers, from its base. */
static int level_span(const pragmacc_array *array, int level, pragmacc_int *low, pragmacc_int *high) {
  int d;
  *low = *high = array->offsets[level];
  for (d = 0; d < array->rank; d++) {
    const pragmacc_dimension *dimension = &array->dimensions[d];
    pragmacc_int first, last;
    if (dimension->level != level) continue;
    first = pragmacc_product(dimension->low, dimension->stride);
    last = pragmacc_product(dimension->high, dimension->stride);
    if (magnitude(first) == PRAGMACC_SATURATED || magnitude(last) == PRAGMACC_SATURATED) return 0;
    *low += first < last ? first : last;
    *high += first < last ? last : first;
  }
  *high += level == array->levels ? array->size : (pragmacc_int)sizeof(void *);
  return 1;
}

int pragmacc_has_sane_size(const pragmacc_array *array) {
  pragmacc_int low, high;
  int level;
  for (level = 0; level <= array->levels; level++)
    if (!level_span(array, level, &low, &high) || pragmacc_is_too_large(low) || pragmacc_is_too_large(high))
      return 0;
  return 1;
}

/* Each stride must pass over all that the smaller ones reach. A subscript with one value needs no room. */
static int subscripts_stay_in_pitch(const pragmacc_array *array, int level) {
  int d, e;
  for (d = 0; d < array->rank; d++) {
    const pragmacc_dimension *outer = &array->dimensions[d];
    pragmacc_int reach = level == array->levels ? array->size : (pragmacc_int)sizeof(void *);
    if (outer->level != level || outer->low == outer->high) continue;
    for (e = 0; e < array->rank; e++) {
      const pragmacc_dimension *inner = &array->dimensions[e];
      if (e != d && inner->level == level && magnitude(inner->stride) <= magnitude(outer->stride))
        reach += (inner->high - inner->low) * magnitude(inner->stride);
    }
    if (reach > magnitude(outer->stride)) return 0;
  }
  return 1;
}

static int walk_level(const span_walk *walk, int level, int next, pragmacc_int base);

/* Steps through the dimensions of one table, from `next` on. A null row is one that the loop does not use. */
static int walk_table(const span_walk *walk, int level, int next, pragmacc_int address) {
  const pragmacc_dimension *dimension = &walk->array->dimensions[next];
  pragmacc_int i;
  if (next == walk->array->rank || dimension->level != level) {
    __builtin_memcpy(&i, PRAGMACC_POINTER(address), sizeof i);
    return i == 0 ? !(walk->array->flags & PRAGMACC_PROBED) : walk_level(walk, level + 1, next, i);
  }
  for (i = dimension->low; i <= dimension->high; i++)
    if (!walk_table(walk, level, next + 1, address + i * dimension->stride)) return 0;
  return 1;
}

static int walk_level(const span_walk *walk, int level, int next, pragmacc_int base) {
  pragmacc_int low = (pragmacc_int)((unsigned long)base + (unsigned long)walk->low[level]);
  pragmacc_int high = (pragmacc_int)((unsigned long)base + (unsigned long)walk->high[level]);
  if (level == walk->array->levels) return walk->visit(walk->state, low, high);
  pragmacc_claim(PRAGMACC_POINTER(low), high - low, PRAGMACC_HOST_READS);
  if ((walk->array->flags & PRAGMACC_UNSURE) && !pragmacc_is_readable(low, high))
    return base == 0 && !(walk->array->flags & PRAGMACC_PROBED);
  return walk_table(walk, level, next, base + walk->array->offsets[level]);
}

int pragmacc_visit_spans(const pragmacc_array *array, pragmacc_visitor *visit, void *state) {
  span_walk walk = {0};
  int level;
  if (pragmacc_touches_nothing(array)) return 1;
  walk.array = array;
  walk.visit = visit;
  walk.state = state;
  for (level = 0; level <= array->levels; level++)
    if (!level_span(array, level, &walk.low[level], &walk.high[level])) return 0;
  return walk_level(&walk, 0, 0, array->base);
}

static int widen(void *state, pragmacc_int low, pragmacc_int high) {
  pragmacc_array *array = state;
  if (array->low == array->high) {
    array->low = low;
  } else if (low < array->high) {
    array->rows_ascend = 0;
    if (low < array->low) array->low = low;
    if (high < array->high) high = array->high;
  }
  array->high = high;
  return 1;
}

/* `state` holds the pages that were probed last, since short rows often share one. */
static int probe(void *state, pragmacc_int low, pragmacc_int high) {
  pragmacc_int *known = state;
  if (low >= known[0] && high <= known[1]) return 1;
  known[0] = low & -PRAGMACC_SMALLEST_PAGE;
  known[1] = ((high - 1) | (PRAGMACC_SMALLEST_PAGE - 1)) + 1;
  return pragmacc_is_readable(low, high);
}

int pragmacc_measure(pragmacc_array *array) {
  pragmacc_int readable[2] = {0, 0};
  int level;
  array->low = array->high = 0;
  array->rows_ascend = 1;
  if (pragmacc_touches_nothing(array)) return 1;
  if (array->levels == 0) {
    if (!level_span(array, 0, &array->low, &array->high)) return 0;
    array->low += array->base;
    array->high += array->base;
  } else if (!pragmacc_visit_spans(array, widen, array)) {
    return 0;
  }
  for (level = 0; (array->flags & PRAGMACC_WRITTEN) && level <= array->levels; level++)
    if (!subscripts_stay_in_pitch(array, level)) return 0;
  return !(array->flags & PRAGMACC_PROBED) || pragmacc_visit_spans(array, probe, readable);
}
