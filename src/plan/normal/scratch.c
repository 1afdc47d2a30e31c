/* An array that is declared outside the loop whose iterations use it as scratch moves into that loop. */
#include "ir/liveness.h"
#include "plan/cost.h"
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
  remove_statement(KID(loop->parent->node, LOOP_BODY), declaration);
  *declaration = *SEQUENCE(arena);
  return true;
}

bool sink_scratch(Nest *copy) {
  bool has_changed = false;
  FOR_EACH(array, copy->arrays) has_changed |= array->is_scratch_inside && sink(copy, array);
  return has_changed;
}

/* Only the loop names it, so no pointer from outside leads to it. */
static bool is_dead_scratch(const Nest *nest, Arrays group) {
  const Array *array = group.items[0];
  const Var *var = array->var;
  return var && var->type->size > 0 && var->type->size <= LARGEST_OWN_SCRATCH && !var->is_aligned &&
         array->is_discarded && !ANY(member, group, member->needs_guard) && !array->needs_copy_in &&
         !is_live_after(var, nest->site) &&
         !leaves_pointer_behind(nest->unit->arena, nest->loop, nest->site) &&
         ALL(other, nest->arrays, other->var != var || CONTAINS(group, other));
}

bool has_dead_scratch(const Nest *nest) {
  return verdict_is_fast(nest->verdict) && ANY(group, nest->private_groups, is_dead_scratch(nest, group));
}

bool declare_scratch_inside(Nest *copy) {
  Arena *arena = copy->unit->arena;
  const Loop *loop = copy->wavefront.count > 0 ? LAST(copy->wavefront) : copy->loops.items[0];
  Node **body = &KID(loop->node, LOOP_BODY);
  bool has_changed = false;
  FOR_EACH(group, copy->private_groups) {
    const Var *var = group.items[0]->var;
    if (!is_dead_scratch(copy, group) || count_uses(arena, copy->loop, var) != count_uses(arena, *body, var))
      continue;
    Var *own = var_new(arena, var->name, var->type);
    node_rename(*body, var, own);
    *body = BLOCK(arena, node_declare(arena, own, NULL), *body);
    has_changed = true;
  }
  return has_changed;
}
