/* Chooses the arrays whose extents an inspector finds. poly has chosen those that it tests for conflicts. */
#include "analysis/passes.h"
#include "ir/slice/slice.h"

bool is_measurable(const Array *array) {
  return array->is_bounded || array->inspection || (array->var && array->var->type->size > 0) ||
         (array_section(array) && array->level == 0);
}

bool can_measure(Nest *nest, Array *array) {
  return is_measurable(array) || try_inspection(nest, array, INSPECT_EXTENT);
}

static bool is_picked_by_data(const Array *array) {
  return array->kind == ARRAY_MEMORY && !array->scans && array->level == 0 && !array_section(array) &&
         ANY(access, array->accesses, ANY(index, access->index, index->from_data));
}

/* An inspector that reads floating data must run at every launch, so it is not asked for more than it must.
 */
void inspect_if_cheap(Nest *nest, Array *array) {
  if (array->inspection || !try_inspection(nest, array, INSPECT_EXTENT) || !slice_of(nest)->reads_floats)
    return;
  array->inspection = INSPECT_NOTHING;
  nest->guards.inspected.count--;
}

/* Different subscripts are different elements only while a guard checks the pitches. Along one row they are
 * in any case. */
static bool stays_in_one_row(const Array *array, const Loop *loop) {
  const Access *first = FIND(access, array->accesses, loop_encloses(loop, access->loop));
  return ALL(access, array->accesses,
             !loop_encloses(loop, access->loop) ||
                 ALL(index, access->index,
                     index_index == access->index.count - 1 ||
                         (index->depth < loop->depth && index == first->index.items[index_index])));
}

void settle_inspections(Nest *nest) {
  FOR_EACH(array, nest->arrays)
    if (array->reduction && array->reduction->is_serial && array->reduction->is_array &&
        is_picked_by_data(array))
      inspect_if_cheap(nest, array);
  /* Its result is kept from launch to launch, which that of a scan is not. */
  FOR_EACH(array, nest->arrays)
    if (nest->guards.inspected.count > 0 && array->is_bounded && is_picked_by_data(array) &&
        (!array->is_written || array->dimensions.count == 1) && !array->is_probed)
      inspect_if_cheap(nest, array);
  FOR_EACH(array, nest->guards.inspected) {
    array->is_bounded &= array->level > 0;
    array->halves[0] = array->halves[1] = NULL;
    FOR_EACH(loop, nest->loops) {
      if (!loop->parent || !array->is_written || array->reduction || stays_in_one_row(array, loop)) continue;
      loop->is_independent = loop->owns_scratch = false;
      loop->has_unknown_call = true;
    }
  }
}
