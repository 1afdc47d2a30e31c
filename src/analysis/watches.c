/* Reads whose positions are checked as they are used. A kernel that is about to read what the loop writes
 * stops, as on an error path. That needs no extent, and spares an inspector that would repeat much of the
 * loop's work at every launch. */
#include "analysis/passes.h"

/* A gap between written arrays is found for one size of element. */
static bool is_checkable(const Access *access, const Access *first) {
  const Node *node = access->node;
  return node->type->size == first->node->type->size && !access->through_pointer &&
         !(node->field && node->field->bit_width >= 0) && access->loop &&
         ANY(index, access->index, index->depth > 0);
}

static bool can_save(Nest *nest, Array *written) {
  return written->level == 0 && !written->is_only_guarded && !written->is_discarded &&
         !(written->reduction && !written->reduction->is_array) && !array_needs_ends(written) &&
         can_measure(nest, written);
}

bool may_watch(Nest *nest, const Array *array) {
  return !array->is_written && !array->is_private && !array->is_probed &&
         ALL(access, array->accesses, is_checkable(access, array->accesses.items[0])) &&
         !nest->seeks_wavefront && !nest->is_fusion && !nest->directive->extends && !nest->allocates &&
         !nest->unknown_access && nest->opaque_calls.count == 0 &&
         ALL(written, nest->arrays,
             written->kind != ARRAY_MEMORY || written->scans || !written->is_written ||
                 can_save(nest, written));
}

static bool moves_stores(const Nest *nest, const Loop *loop) {
  return ANY(array, nest->arrays,
             array->kind == ARRAY_MEMORY &&
                 ANY(access, array->accesses, access->is_write && access_varies_with(access, loop)));
}

bool is_read_often(const Nest *nest, const Array *array) {
  FOR_EACH(access, array->accesses)
    for (const Loop *loop = access->loop; loop; loop = loop->parent)
      if (!moves_stores(nest, loop)) return true;
  return false;
}

static bool gathers_into_sum(Arena *arena, const Access *access) {
  return access->loop && access->loop->parent && access->loop->carries_floating &&
         ANY(index, access->index,
             ANY(symbol, poly_symbols(arena, index),
                 symbol->kind == SYMBOL_LOAD && symbol->depth == access->loop->depth));
}

bool has_costly_scan(const Nest *nest, const Array *array) {
  return array->is_bounded && array->level == 0 && !array->var && !array->is_written && !array->is_probed &&
         !array->is_private && !unit_has_remote_target(nest->unit) && is_read_often(nest, array) &&
         ALL(access, array->accesses, gathers_into_sum(nest->unit->arena, access));
}

void watch(Nest *nest, Array *array) {
  array->is_bounded = false;
  PUSH(nest->unit->arena, nest->guards.watched, array);
}
