#include "ir/liveness.h"
#include "ir/slice/slicer.h"

void map_accesses(Slicer *slicer) {
  FOR_EACH(array, slicer->nest->arrays)
    FOR_EACH(access, array->accesses) {
      if (array->kind > ARRAY_LOCAL || array->scans || array->is_only_guarded) continue;
      Table *table = access->through_pointer ? &slicer->by_argument : &slicer->by_lvalue;
      Accesses *all = table_find_pointer(table, access->node);
      if (!all) table_put_pointer(slicer->arena, table, access->node, all = NEW(slicer->arena, Accesses, 0));
      PUSH(slicer->arena, *all, access);
    }
}

Accesses accesses_at(const Table *table, const Node *node) {
  const Accesses *all = table_find_pointer(table, node);
  return all ? *all : (Accesses){0};
}

/* An invariant that the planner has hoisted keeps its access, but is a variable now. */
Var *own_storage(const Slicer *slicer, const Node *lvalue) {
  const Capture *capture = find_capture(slicer->nest->captures, lvalue->var);
  if (lvalue->kind == NODE_VAR) return capture && capture->by_address ? NULL : lvalue->var;
  Accesses accesses = accesses_at(&slicer->by_lvalue, lvalue);
  if (accesses.count == 0) return node_storage(lvalue);
  return accesses.items[0]->array->kind == ARRAY_LOCAL ? accesses.items[0]->array->var : NULL;
}

Var *variable_set_by(const Slicer *slicer, const Node *node) {
  if (node->kind == NODE_DECLARE) return KID(node, 0) ? node->var : NULL;
  return node_target(node) ? own_storage(slicer, node_target(node)) : NULL;
}

/* Only intrinsics that compute a value take the place of a call before lowering. What an inspector does
 * to errno never reaches the program. */
bool can_call(const Node *call) {
  if (KID(call, 0)->kind == NODE_INTRINSIC) return call->type->kind != TYPE_VOID;
  return is_library_math(node_callee(call)) && call_keeps_to(call, EFFECT_SETS_ERRNO);
}

bool is_soft(const Slicer *slicer, const Node *expression) {
  if (!expression) return false;
  if ((expression->type && type_is_floating(expression->type)) ||
      (expression->kind == NODE_CALL && !can_call(expression)))
    return true;
  const Var *var = node_is_lvalue(expression) ? own_storage(slicer, expression) : NULL;
  if (var ? var->is_partial || CONTAINS(slicer->soft, var)
          : ANY(access, accesses_at(&slicer->by_lvalue, expression), access->array->is_written))
    return true;
  return ANY(kid, expression->kids, is_soft(slicer, kid));
}

void find_soft_variables(Slicer *slicer) {
  Nodes all = nodes_under(slicer->arena, slicer->nest->loop);
  for (int known = -1; known < slicer->soft.count;) {
    known = slicer->soft.count;
    FOR_EACH(node, all) {
      Var *var = variable_set_by(slicer, node);
      if (var && !CONTAINS(slicer->soft, var) && is_soft(slicer, node))
        PUSH(slicer->arena, slicer->soft, var);
    }
  }
}

static bool leaves(const Node *node, bool by_break, bool by_continue) {
  if (!node) return false;
  if (node->kind == NODE_BREAK || node->kind == NODE_CASE) return by_break;
  if (node->kind == NODE_CONTINUE) return by_continue;
  bool is_loop = node->kind == NODE_LOOP;
  return ANY(kid, node->kids,
             leaves(kid, by_break && !is_loop && node->kind != NODE_SWITCH, by_continue && !is_loop));
}

bool has_jump(Arena *arena, Node *code, bool counts_continue) {
  return leaves(code, true, counts_continue) || node_crossing_jump(nodes_under(arena, code));
}

static bool is_inspected(const Slicer *slicer, const Node *node) {
  return ANY(access, accesses_at(&slicer->by_lvalue, node), access->array->inspection) ||
         ANY(access, accesses_at(&slicer->by_argument, node), access->array->inspection);
}

bool matters(const Slicer *slicer, Node *code) {
  if (!code) return false;
  Nodes all = nodes_under(slicer->arena, code);
  Vars changed = {0}, declared = {0};
  FOR_EACH(node, all) {
    Var *var = variable_set_by(slicer, node);
    if (is_inspected(slicer, node) || CONTAINS(slicer->stops, node)) return true;
    if (node->kind == NODE_DECLARE) PUSH(slicer->arena, declared, node->var);
    if (var && CONTAINS(slicer->needed, var) && !CONTAINS(declared, var))
      PUSH_UNIQUE(slicer->arena, changed, var);
  }
  return has_jump(slicer->arena, code, true) ||
         ANY(var, changed,
             !type_is_scalar(var->type) || var->address_taken || !node_contains(slicer->nest->loop, code) ||
                 is_read_later(var, code, slicer->nest->loop));
}
