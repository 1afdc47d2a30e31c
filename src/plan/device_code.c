/* Turns a copy of a tree into code for the device: accesses go through their views, and what C allows but
 * CUDA C++ does not is spelled otherwise. */
#include "ir/walk.h"
#include "plan/remote.h"

static Node *shift_of_view(Pattern *pattern, int view) {
  Arena *arena = pattern->unit->arena;
  return node_literal(
      arena, &type_index,
      format(arena, view < window_count(pattern) ? "pcc_window_%d.shift" : "pcc_views[%d]", view));
}

bool view_may_change(const Pattern *pattern, const Array *array) {
  FOR_EACH(other, pattern->arrays)
    if (other->kind == ARRAY_MEMORY && other->root == array->root && other->level == array->level &&
        (array_may_change(pattern, other) || other->is_private))
      return true;
  return false;
}

static void redirect(Pattern *pattern, Node *node, bool is_value) {
  Arena *arena = pattern->unit->arena;
  const Access *access = node->access;
  int view = view_of(pattern->remote, access->array);
  if (access->is_reduction || (view < window_count(pattern) && pattern->remote->local_privates >> view & 1))
    return;
  Node *own = node_detach(arena, node), *shift = shift_of_view(pattern, view);
  bool only_reads = is_value && !view_may_change(pattern, access->array) &&
                    (own->type->kind == TYPE_INTEGER || own->type->kind == TYPE_FLOATING);
  if (access->through_pointer)
    *node = *node_call(arena, own->type, "pragmacc_at", own, shift);
  else if (only_reads)
    *node = *node_call(arena, own->type, "pragmacc_read", node_address(arena, own), shift);
  else
    *node = *node_deref(arena, node_call(arena, type_pointer_to(arena, own->type), "pragmacc_at",
                                         node_address(arena, own), shift));
}

static void redirect_below(Pattern *pattern, Node *node, bool is_value) {
  if (!node) return;
  FOR_EACH(kid, node->kids)
    redirect_below(pattern, kid,
                   node->kind != NODE_ADDRESS && node->kind != NODE_MEMBER && kid != node_target(node));
  if (node->access) redirect(pattern, node, is_value);
}

static Node *atomic_update(Arena *arena, const Node *accumulation, Node *cell, Node *value) {
  static const char *const names[] = {
      [OP_ADD] = "add", [OP_SUB] = "subtract", [OP_BIT_AND] = "and", [OP_BIT_OR] = "or", [OP_BIT_XOR] = "xor",
      [OP_LT] = "min",  [OP_LE] = "min",       [OP_GT] = "max",      [OP_GE] = "max"};
  const char *name = names[accumulation->op != OP_NONE ? accumulation->op : accumulation->reduction->op];
  return node_call(arena, &type_void, format(arena, "pragmacc_atomic_%s", name), cell, value);
}

void redirect_to_views(Pattern *pattern, Node *body) {
  Arena *arena = pattern->unit->arena;
  redirect_below(pattern, body, true);
  Nodes all = nodes_under(arena, body);
  FOR_EACH(array, pattern->plan.sections) {
    int window = pattern->private_groups.count + array_index;
    FOR_EACH(node, all)
      if (node->kind == NODE_ASSIGN && node->reduction == array->reduction)
        redirect_accumulation(arena, node, window,
                              pattern->remote->atomic_privates >> window & 1 ? atomic_update : NULL);
  }
}

/* C++ lets no jump pass an initialiser. */
static void initialise_apart(Arena *arena, Node *declaration) {
  Var *var = declaration->var;
  Node *value = KID(declaration, 0);
  if (!value || type_is_array(var->type) || value->kind == NODE_INITIALIZER) return;
  *declaration = *NODE(arena, NODE_SEQUENCE, NULL, node_declare(arena, var, NULL),
                       node_assign(arena, OP_NONE, node_var(arena, var), value));
}

void adapt_to_device(Arena *arena, Node *code) {
  bool jumps = node_contains_kind(code, NODE_LABEL) || node_contains_kind(code, NODE_CASE);
  Nodes all = nodes_under(arena, code);
  FOR_EACH(node, all) {
    node->hint = HINT_NONE;
    if (node->kind == NODE_FUNCTION && node->function->effect != EFFECT_UNKNOWN)
      *node = *node_literal(arena, &type_void, library_name_on_gpu(arena, node->function));
    if (node->kind == NODE_DECLARE && jumps) initialise_apart(arena, node);
  }
}
