/* An array that is declared outside the loop whose iterations use it as scratch moves into that loop. */
#include "plan/normal/normal.h"

bool has_outer_scratch(const Nest *nest) {
  return verdict_is_fast(nest->verdict) && ANY(array, nest->arrays, array->is_scratch_inside);
}

static int count_uses(Arena *arena, Node *code, const Var *var) {
  int uses = 0;
  FOR_EACH_OF(node, nodes_under(arena, code)) uses += node->kind == NODE_VAR && node->var == var;
  return uses;
}

static bool sink(const Nest *nest, const Array *array) {
  Arena *arena = nest->unit->arena;
  const Loop *loop = array->accesses.items[0]->loop;
  while (loop->depth > array->declared_depth + 1) loop = loop->parent;
  Node **body = &KID(loop->node, LOOP_BODY);
  Node *declaration =
      FIND(node, nodes_under(arena, nest->loop), node->kind == NODE_DECLARE && node->var == array->var);
  if (!declaration || KID(declaration, 0) || node_has_effects(arena, KID(declaration, 1)) ||
      node_mentions_any(KID(declaration, 1), changed_variables(arena, loop->parent->node)) ||
      count_uses(arena, nest->loop, array->var) != count_uses(arena, *body, array->var) ||
      !ALL(other, nest->arrays, other->var != array->var || other == array))
    return false;
  *body = BLOCK(arena, node_detach(arena, declaration), *body);
  *declaration = *SEQUENCE(arena);
  return true;
}

bool sink_scratch(Nest *copy) {
  bool has_changed = false;
  FOR_EACH(array, copy->arrays) has_changed |= array->is_scratch_inside && sink(copy, array);
  return has_changed;
}
