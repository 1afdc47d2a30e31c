/* Which of a recursive function's variables are memory, and what its statements do to memory. */
#include "plan/tasks/recursion.h"

/* A larger variable is shared with its tasks, not copied. */
enum { LARGEST_SNAPSHOT = 16384 };

static bool is_automatic(const Var *var) { return var && var->storage == STORAGE_AUTOMATIC; }

static bool may_write(const Splitter *splitter, const Node *call) {
  return is_self_call(splitter->recursion, call) ? !splitter->recursion->is_pure
                                                 : !call_keeps_to(call, EFFECTS_OF_PURE);
}

bool calls_writer(Splitter *splitter, const Node *node) {
  if (!node) return false;
  if (ANY(kid, node->kids, calls_writer(splitter, kid))) return true;
  return node->kind == NODE_CALL && !is_self_call(splitter->recursion, node) && may_write(splitter, node);
}

static Node *without_pointer_casts(Node *node) {
  while (node->kind == NODE_CAST && KID(node, 0)->type->kind == TYPE_POINTER) node = KID(node, 0);
  return node;
}

/* Whether the callee has nowhere to leave the pointers that it is given. */
static bool only_borrows(Splitter *splitter, Node *call, bool is_discarded) {
  const Recursion *recursion = splitter->recursion;
  const Function *callee = node_callee(call);
  if (recursion->sees_addresses || (!is_discarded && type_holds_pointer(call->type))) return false;
  if (!may_write(splitter, call)) return true;
  for (int i = 1; i < call->kids.count; i++) {
    const Type *type = without_pointer_casts(KID(call, i))->type;
    if (type->kind == TYPE_POINTER ? type->base->kind == TYPE_VOID || type_holds_pointer(type->base)
                                   : type_holds_pointer(type))
      return false;
  }
  return recursion->is_pure || (callee && callee->library && !(callee->effects & EFFECT_UNSEEN));
}

static bool can_snapshot(Node *argument) {
  const Node *object = node_addressed(without_pointer_casts(argument));
  return object && is_automatic(object->var) && object->type->size <= LARGEST_SNAPSHOT &&
         !type_holds_pointer(object->type);
}

static void expose(Splitter *splitter, Node *node, bool is_lent);

static void expose_arguments(Splitter *splitter, Node *call, bool is_discarded) {
  bool borrows = only_borrows(splitter, call, is_discarded),
       is_task = is_self_call(splitter->recursion, call);
  FOR_EACH(argument, call->kids) {
    bool is_copied = borrows && is_task && splitter->recursion->is_pure && can_snapshot(argument);
    if (is_copied) PUSH(splitter->arena, splitter->borrowed, argument);
    expose(splitter, argument, is_task ? is_copied : borrows);
  }
}

/* `is_lent`: the node's value is used at once and not stored. */
static void expose(Splitter *splitter, Node *node, bool is_lent) {
  if (!node) return;
  if (node->kind == NODE_CALL) {
    expose_arguments(splitter, node, false);
    return;
  }
  Node *object = node_addressed(node);
  Var *var = object ? node_storage(object) : NULL;
  if (is_automatic(var) && !is_lent) PUSH_UNIQUE(splitter->arena, splitter->exposed, var);
  bool moves_pointer = node->kind == NODE_CAST || (node->kind == NODE_BINARY && node->op <= OP_SUB);
  FOR_EACH(kid, node->kids) {
    if (is_statement_list(node) && kid->kind == NODE_CALL)
      expose_arguments(splitter, kid, true);
    else
      expose(splitter, kid,
             kid_index == 0 &&
                 (node->kind == NODE_INDEX ? node_storage(node) != NULL : is_lent && moves_pointer));
  }
}

/* An address that is taken after the last call reaches no task. */
void find_exposed(Splitter *splitter, Node *body) {
  int count = body->kids.count;
  while (!node_contains_kind(body, NODE_GOTO) && !has_self_call(splitter->recursion, KID(body, count - 1)))
    count--;
  expose(splitter, node_new(splitter->arena, NODE_BLOCK, NULL, body->kids.items, count), false);
}

Var *plain_storage(const Splitter *splitter, const Node *lvalue) {
  Var *var = node_storage(lvalue);
  return is_automatic(var) && !CONTAINS(splitter->exposed, var) ? var : NULL;
}

static void scan(Splitter *splitter, Node *node, MemoryUse *use);

/* What is evaluated to find an lvalue. */
static void scan_address(Splitter *splitter, Node *lvalue, MemoryUse *use) {
  if (lvalue->kind == NODE_MEMBER)
    scan_address(splitter, KID(lvalue, 0), use);
  else if (lvalue->kind == NODE_INDEX)
    FOR_EACH(kid, lvalue->kids) scan(splitter, kid, use);
  else if (lvalue->kind != NODE_VAR)
    scan(splitter, lvalue, use);
}

static void scan(Splitter *splitter, Node *node, MemoryUse *use) {
  if (!node) return;
  Node *target = node_target(node);
  if (node_is_lvalue(node)) {
    const Var *var = node_storage(node);
    if (!plain_storage(splitter, node) && !(var && var->is_const)) PUSH(splitter->arena, use->reads, node);
    scan_address(splitter, node, use);
    return;
  }
  if (target && !plain_storage(splitter, target)) PUSH(splitter->arena, use->writes, target);
  if (node->kind == NODE_CALL) {
    use->calls_reader |= is_self_call(splitter->recursion, node) || !call_keeps_to(node, EFFECTS_OF_CONST);
    use->calls_writer |= may_write(splitter, node);
  }
  FOR_EACH(kid, node->kids) {
    if (kid && (kid == target || kid == node_addressed(node)))
      scan_address(splitter, kid, use);
    else
      scan(splitter, kid, use);
  }
}

MemoryUse memory_use(Splitter *splitter, Node *node) {
  MemoryUse use = {0};
  scan(splitter, node, &use);
  return use;
}

/* The member that holds it, also as an element of an array. */
static const Node *member_of(const Node *access) {
  while (access->kind == NODE_INDEX && node_addressed(KID(access, 0)))
    access = node_addressed(KID(access, 0));
  return access->kind == NODE_MEMBER ? access : NULL;
}

static bool is_in_union(const Node *access) {
  for (const Node *member = member_of(access); member; member = member_of(KID(member, 0)))
    if (member->field->record->is_union) return true;
  return false;
}

static bool may_alias(const Node *a, const Node *b) {
  if (node_storage(a) && node_storage(b)) return node_storage(a) == node_storage(b);
  if (!type_is_scalar(a->type) || !type_is_scalar(b->type) || is_in_union(a) || is_in_union(b)) return true;
  const Field *left = member_of(a) ? member_of(a)->field : NULL,
              *right = member_of(b) ? member_of(b)->field : NULL;
  if (left && right && left->record == right->record) return left == right;
  if (a->type->size == 1 || b->type->size == 1 || (type_is_floating(a->type) && type_is_floating(b->type)))
    return true;
  return a->type->kind == b->type->kind && a->type->size == b->type->size;
}

bool may_alias_any(const Node *access, Nodes others) { return ANY(other, others, may_alias(access, other)); }
