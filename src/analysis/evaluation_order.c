/* C leaves the order of most operands to the compiler, and a compiler may choose another once calls are
 * inlined or the expression is taken apart. So a loop is kept if a call in one operand changes what another
 * operand uses. */
#include "analysis/passes.h"

typedef struct {
  Nest *nest;
  Arena *arena;
  Table accesses; /* of each node */
} Checker;

/* An access by an operand. */
typedef struct {
  const Access *access;
  bool is_inlined;
} OperandAccess;

typedef VEC(OperandAccess) OperandAccesses;

static Nodes inlined_arguments(Arena *arena, const Node *call) {
  Nodes arguments = {0};
  FOR_EACH(kid, call->kids) {
    if (kid->kind != NODE_DECLARE || !kid->var->is_parameter) break;
    PUSH(arena, arguments, KID(kid, 0));
  }
  return arguments;
}

static Nodes unordered_operands(Arena *arena, const Node *node) {
  if (node->kind == NODE_VALUE_BLOCK && node->function) return inlined_arguments(arena, node);
  if (is_plain_assignment(node) && KID(node, 0)->kind == NODE_VAR) return (Nodes){0};
  return node->has_open_order || operands_are_unordered(node) ? node->kids : (Nodes){0};
}

/* Generated code has this node as the source does, so the compiler orders two calls below it as before. */
static bool keeps_form(const Node *node) {
  return node->kind == NODE_CALL || node->kind == NODE_INITIALIZER || node->kind == NODE_BINARY;
}

/* The outermost calls, inlined or not, that change state. */
static void find_changes(Arena *arena, Node *node, Nodes *changes) {
  if (!node) return;
  bool is_call =
      node->kind == NODE_VALUE_BLOCK || (node->kind == NODE_CALL && !call_keeps_to(node, EFFECTS_OF_PURE));
  if (!is_call)
    FOR_EACH(kid, node->kids) find_changes(arena, kid, changes);
  else if (node_changes_state(arena, node))
    PUSH(arena, *changes, node);
}

static void find_accesses(const Checker *checker, Node *node, bool is_inlined, OperandAccesses *found) {
  if (!node) return;
  const Accesses *own = table_find_pointer(&checker->accesses, node);
  if (own)
    FOR_EACH(access, *own) PUSH(checker->arena, *found, (OperandAccess){access, is_inlined});
  FOR_EACH(kid, node->kids) find_accesses(checker, kid, is_inlined || node->kind == NODE_VALUE_BLOCK, found);
}

/* Each lgamma sets signgam, which few programs read. */
static bool is_unread_sign(const Checker *checker, const Node *parent, const Var *var) {
  const Unit *unit = checker->nest->unit;
  return var && var == unit->signgam && !unit->names_signgam && !parent->function;
}

static bool are_one_object(const Array *a, const Array *b) {
  return a == b || a == b->scans || (a->root == b->root && (a->is_loose || b->is_loose));
}

static bool is_direct_call(OperandAccess use) { return use.access->through_pointer && !use.is_inlined; }

/* Two pointers may lead to one array at run time. The written one is marked, and the guard rules that out. */
static bool shares_memory(const Checker *checker, const Node *parent, Node *change, Node *other) {
  OperandAccesses writes = {0}, uses = {0};
  bool is_shared = false;
  find_accesses(checker, change, false, &writes);
  find_accesses(checker, other, false, &uses);
  FOR_EACH(write, writes) {
    Array *array = write.access->array;
    if (!write.access->is_write || write.access->is_reduction || is_unread_sign(checker, parent, array->var))
      continue;
    FOR_EACH(use, uses) {
      bool comes_last = use.access->is_write && parent->kind == NODE_ASSIGN && use.access->node == other;
      if (comes_last || (keeps_form(parent) && is_direct_call(write) && is_direct_call(use))) continue;
      is_shared |= are_one_object(array, use.access->array);
      array->is_written_unordered |= use.access->array->kind == ARRAY_MEMORY;
    }
  }
  return is_shared;
}

static Vars outer_variables(Arena *arena, Node *code) {
  Vars declared = declared_variables(arena, code), outer = {0};
  FOR_EACH_OF(var, mentioned_variables(arena, code))
    if (!CONTAINS(declared, var)) PUSH(arena, outer, var);
  return outer;
}

static bool shares_scalar(const Checker *checker, const Node *parent, Node *change, Node *other) {
  return ANY(var, outer_variables(checker->arena, change),
             type_is_scalar(var->type) && !var->is_partial && !is_unread_sign(checker, parent, var) &&
                 node_assigns(change, var) && node_mentions(other, var));
}

static bool may_lead_to_state(const Var *var) {
  return !var->is_const &&
         (!type_is_scalar(var->type) || var->type->kind == TYPE_POINTER || var->address_taken);
}

static bool has_inlined_change(Arena *arena, Node *operand) {
  Nodes changes = {0};
  find_changes(arena, operand, &changes);
  return ANY(change, changes, change->kind == NODE_VALUE_BLOCK);
}

/* Under assume(independent), analysis does not know what a change touches, and goes by the names in it. */
static bool shares_name(const Checker *checker, const Node *parent, Node *change, Node *other) {
  const Nest *nest = checker->nest;
  Arena *arena = checker->arena;
  if (!nest->unknown_access && !ANY(call, nest->opaque_calls, node_contains(change, call))) return false;
  bool is_safe =
      parent->kind == NODE_ASSIGN || parent->kind == NODE_INDEX
          ? !node_changes_state(arena, other) && (parent->op == OP_NONE || change->kind == NODE_CALL)
          : keeps_form(parent) && change->kind == NODE_CALL && !has_inlined_change(arena, other);
  return !is_safe &&
         ANY(var, outer_variables(arena, change), may_lead_to_state(var) && node_mentions(other, var));
}

static void keep_for_order(Nest *nest, const Node *change) {
  Diagnostic *problem =
      verdict_keep(nest->verdict, change->at,
                   "this call changes what another operand uses, and C leaves their order open");
  diagnostic_note(nest->unit->arena, problem, change->at, "give the call a statement of its own");
}

static void check_operands(const Checker *checker, const Node *parent) {
  Nodes operands = unordered_operands(checker->arena, parent);
  if (operands.count < 2) return;
  FOR_EACH(operand, operands) {
    Nodes changes = {0};
    find_changes(checker->arena, operand, &changes);
    FOR_EACH(change, changes)
      if (ANY(other, operands,
              other && other != operand &&
                  (shares_memory(checker, parent, change, other) ||
                   shares_scalar(checker, parent, change, other) ||
                   shares_name(checker, parent, change, other)))) {
        keep_for_order(checker->nest, change);
        return;
      }
  }
}

static void index_accesses(Checker *checker, const Array *array) {
  FOR_EACH(access, array->accesses) {
    Accesses *own = table_find_pointer(&checker->accesses, access->node);
    if (!own)
      table_put_pointer(checker->arena, &checker->accesses, access->node,
                        own = NEW(checker->arena, Accesses, 0));
    PUSH(checker->arena, *own, access);
  }
}

void check_evaluation_order(Nest *nest) {
  Checker checker = {nest, nest->unit->arena};
  Nodes changes = {0};
  find_changes(checker.arena, nest->loop, &changes);
  if (changes.count == 0) return;
  FOR_EACH(array, nest->arrays)
    if (array->kind != ARRAY_STREAM && array->kind != ARRAY_VALUES) index_accesses(&checker, array);
  FOR_EACH_OF(node, nodes_under(checker.arena, nest->loop)) check_operands(&checker, node);
}
