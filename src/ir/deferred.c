#include "ir/deferred.h"

#include "ir/walk.h"

bool deferred_has_pitch(const DeferredArray *array) { return array->levels > 1; }

bool deferred_has_view(const DeferredArray *array) {
  return array->kind != DEFERRED_PARAMETER || deferred_has_pitch(array);
}

const char *deferred_extent_name(Arena *arena, const DeferredArray *array, int dimension) {
  return format(arena, "__%s_dim%d_size", array->name, dimension);
}

const char *deferred_record_name(Arena *arena, const DeferredArray *array) {
  return format(arena, "pragmacc_record__%s", array->name);
}

static Var *declared_before(const Node *node, Location at, const char *name) {
  if (!node) return NULL;
  if (node->kind == NODE_DECLARE)
    return same(node->var->name, name) && (node->at.file != at.file || node->at.offset <= at.offset)
               ? node->var
               : NULL;
  bool is_scope = node->kind == NODE_BLOCK || node->kind == NODE_LOOP || node->type;
  if (is_scope && (!node->begin.file || !span_holds((Span){node->begin, node->end.offset}, at))) return NULL;
  Var *last = NULL;
  FOR_EACH(kid, node->kids) {
    Var *var = declared_before(kid, at, name);
    if (var) last = var;
  }
  return last;
}

static Var *local_named(const Function *function, Location at, const char *name) {
  Var *var = function ? declared_before(function->body, at, name) : NULL;
  for (int i = 0; function && !var && i < function->parameters.count; i++)
    if (same(function->parameters.items[i]->name, name)) var = function->parameters.items[i];
  return var;
}

const DeferredArray *deferred_named(const Deferrals *deferrals, const Function *function, Location at,
                                    const char *name) {
  const Var *local = deferrals->is_used ? local_named(function, at, name) : NULL;
  return FIND(array, deferrals->arrays,
              local ? array->var == local
                    : array->kind <= DEFERRED_EXTERN_IN_BLOCK && same(array->name, name));
}

/* The first argument is `(&array, record)`. */
const DeferredArray *deferred_resized_by(const Deferrals *deferrals, const Node *node) {
  const Function *callee = node->kind == NODE_CALL ? node_callee(node) : NULL;
  if (!callee || !same(callee->name, RESIZE_FUNCTION)) return NULL;
  return FIND(array, deferrals->arrays, array->var && node_mentions(KID(node, 1), array->var));
}

Node *resize_value(const Node *resize, int dimension) {
  return KID(resize, resize->kids.count - MAX_DEFERRED_RANK + dimension);
}
