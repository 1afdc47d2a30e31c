/* Tells the C compiler which arrays are apart. Otherwise it loads each operand again after every store, which
 * a body that fills a small block of elements does dozens of times. */
#include "plan/nest/choose.h"
#include "plan/nest/lowering.h"

/* Every other access is known to miss it, once the guards have passed. */
static bool is_apart(const Nest *nest, const Array *array) {
  return !array->is_private && !array->reduction && !array->is_loose && !array->gave_rows &&
         !array->gave_root && !is_temporary(nest, array) &&
         !ANY(overlap, nest->guards.overlaps,
              overlap.may_coincide &&
                  (overlap.written->root == array->root || overlap.other->root == array->root));
}

static bool is_root_of(const Var *var, const Array *array) {
  const Symbol *root = array->root;
  return array->kind == ARRAY_MEMORY && !array->is_only_guarded &&
         (root->object ? root->object == var : root->node && root->node->var == var);
}

static int count_stores(const Nest *nest) {
  int stores = 0;
  FOR_EACH(array, nest->arrays)
    FOR_EACH(access, array->accesses) stores += array->kind == ARRAY_MEMORY && access->is_write;
  return stores;
}

/* Promises stand in for guards only between iterations. Dense tiles and devices reach arrays in ways of their
 * own. */
Vars find_unaliased(const Launch *launch) {
  const Nest *nest = launch->nest;
  Vars vars = {0};
  if (nest->directive->assumes_independent || nest->directive->assumes_noalias || !knows_all_memory(nest) ||
      launch->tiling || launch->offload || count_stores(nest) < 2)
    return vars;
  FOR_EACH(capture, nest->captures)
    if (!capture->is_written && ANY(array, nest->arrays, is_root_of(capture->var, array)) &&
        ALL(array, nest->arrays, !is_root_of(capture->var, array) || is_apart(nest, array)))
      PUSH(nest->unit->arena, vars, capture->var);
  return vars;
}
