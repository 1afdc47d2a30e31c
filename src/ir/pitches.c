/* Pitches that are constants, which delinearisation leaves in the subscript because isl can take them as they
 * are. */
#include "ir/nest.h"
#include "ir/quota.h"

enum { SHORTEST_PITCH = 8 };

/* Within a row, a loop that takes long steps goes over blocks, which neighbours and other subscripts cross.
 */
static bool may_count_rows(const Symbol *symbol, int position) {
  return symbol && symbol->depth > 0 &&
         (position == 0 || symbol->kind != SYMBOL_COUNTER || symbol->loop->direction != 0 ||
          !symbol->loop->has_inner_loop);
}

/* In a[j*1000 + i], 1000 is a pitch. */
static int64_t constant_pitch(const Array *array, int position) {
  int64_t pitch = 0;
  FOR_EACH(access, array->accesses)
    FOR_EACH_TERM(term, access->index.items[position])
      if (may_count_rows(term->factors[0], position) && llabs(term->coefficient) > pitch)
        pitch = llabs(term->coefficient);
  return pitch >= SHORTEST_PITCH && pitch < INT32_MAX ? pitch : 0;
}

/* Counters start at 0, so the constant is the first row and column, unless a parameter adds to the column. */
static void split_subscript(Algebra *algebra, Access *access, int position, int64_t pitch) {
  Poly *index = access->index.items[position], *column;
  int64_t constant = poly_constant_term(index), margin = 0;
  Poly *row =
      poly_divide(algebra, poly_plus(algebra, index, -constant), poly_constant(algebra, pitch), &column);
  FOR_EACH_TERM(term, column)
    if (term->factors[0]->kind != SYMBOL_COUNTER) margin = pitch / 2;
  int64_t rows = (constant + margin) / pitch - ((constant + margin) % pitch < 0);
  PUSH(algebra->arena, access->index, NULL);
  for (int i = access->index.count - 1; i > position; i--)
    access->index.items[i] = access->index.items[i - 1];
  access->index.items[position] = poly_plus(algebra, row, rows);
  access->index.items[position + 1] = poly_plus(algebra, column, constant - rows * pitch);
}

void array_split_constant_pitches(Algebra *algebra, Array *array) {
  for (int d = 0; d < array->dimensions.count && array->dimensions.count < MAX_DIMENSIONS; d++) {
    const Dimension *old = array->dimensions.items[d];
    int64_t pitch = old->level == array->level ? constant_pitch(array, d) : 0;
    Poly *stride = pitch ? poly_scale(algebra, old->stride, pitch) : NULL;
    if (!stride) continue;
    FOR_EACH(access, array->accesses) split_subscript(algebra, access, d, pitch);
    PUSH(algebra->arena, array->dimensions, NULL);
    for (int i = array->dimensions.count - 1; i > d; i--)
      array->dimensions.items[i] = array->dimensions.items[i - 1];
    array->dimensions.items[d] = NEW(algebra->arena, Dimension, .level = old->level, .stride = stride);
  }
}
