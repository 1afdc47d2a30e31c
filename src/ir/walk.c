#include "ir/walk.h"

#include "base/text.h"

static void collect(Arena *arena, Node *node, Nodes *all) {
  if (!node) return;
  PUSH(arena, *all, node);
  FOR_EACH(kid, node->kids) collect(arena, kid, all);
}

Nodes nodes_under(Arena *arena, Node *root) {
  Nodes all = {0};
  collect(arena, root, &all);
  return all;
}

int node_count(const Node *root) {
  if (!root) return 0;
  int count = 1;
  FOR_EACH(kid, root->kids) count += node_count(kid);
  return count;
}

static bool any(const Node *node, bool (*test)(const Node *, const void *), const void *argument) {
  return node && (test(node, argument) || ANY(kid, node->kids, any(kid, test, argument)));
}

static bool has_kind(const Node *node, const void *kind) { return node->kind == *(const NodeKind *)kind; }
static bool is_node(const Node *node, const void *wanted) { return node == wanted; }
static bool names(const Node *node, const void *var) { return node->var == var; }
static bool assigns(const Node *node, const void *var) {
  return node_target(node) && node_target(node)->var == var;
}

bool node_contains_kind(const Node *root, NodeKind kind) { return any(root, has_kind, &kind); }
bool node_contains(const Node *root, const Node *wanted) { return any(root, is_node, wanted); }
bool node_mentions(const Node *root, const Var *var) { return any(root, names, var); }
bool node_mentions_any(const Node *root, Vars vars) { return ANY(var, vars, node_mentions(root, var)); }
bool node_assigns(const Node *root, const Var *var) { return any(root, assigns, var); }

enum { MAX_PAIRED = 64 };

/* Variables that two trees declare in the same place. */
typedef struct {
  const Var *left[MAX_PAIRED], *right[MAX_PAIRED];
  int count;
} Pairing;

static bool same_variable(const Node *a, const Node *b, Pairing *pairing) {
  if (a->kind == NODE_DECLARE && pairing->count < MAX_PAIRED) {
    pairing->left[pairing->count] = a->var;
    pairing->right[pairing->count++] = b->var;
    return type_equal(a->var->type, b->var->type);
  }
  for (int i = 0; i < pairing->count; i++)
    if (pairing->left[i] == a->var) return pairing->right[i] == b->var;
  return a->var == b->var;
}

static bool equal_under(const Node *a, const Node *b, Pairing *pairing) {
  if (!a || !b) return a == b;
  if (a->kind != b->kind || a->op != b->op || a->value != b->value || a->field != b->field ||
      a->function != b->function || a->kids.count != b->kids.count || !same_variable(a, b, pairing))
    return false;
  if (a->intrinsic != b->intrinsic) return false;
  if (a->kind == NODE_LITERAL && !same(a->text, b->text)) return false;
  if (a->label && !same(a->label->name, b->label->name)) return false;
  if ((a->kind == NODE_CAST || a->kind == NODE_INTEGER) && !type_equal(a->type, b->type)) return false;
  return ALL(kid, a->kids, equal_under(kid, KID(b, kid_index), pairing));
}

bool node_equal(const Node *a, const Node *b) {
  Pairing pairing;
  pairing.count = 0;
  return equal_under(a, b, &pairing);
}

bool node_runs_once(const Node *loop) {
  int64_t test;
  return loop->form == LOOP_DO && node_constant(KID(loop, LOOP_TEST), &test) && !test;
}

bool node_is_lvalue(const Node *node) {
  return node->kind == NODE_VAR || node->kind == NODE_INDEX || node->kind == NODE_MEMBER;
}

bool node_passes_pointer(const Node *call) {
  return ANY(kid, call->kids, kid_index > 0 && type_holds_pointer(kid->type));
}

bool operands_are_unordered(const Node *node) {
  return node->kind == NODE_CALL || node->kind == NODE_INITIALIZER || node->kind == NODE_ASSIGN ||
         node->kind == NODE_INDEX || (node->kind == NODE_BINARY && node->op < OP_AND);
}

Node *node_target(const Node *node) {
  return node->kind == NODE_ASSIGN || node->kind == NODE_INCREMENT ? KID(node, 0) : NULL;
}

static bool has_effects(Arena *arena, Node *root, bool counts_stops) {
  Vars declared = {0};
  FOR_EACH_OF(node, nodes_under(arena, root)) {
    if (node->kind == NODE_DECLARE) PUSH(arena, declared, node->var);
    if (node_target(node) && !CONTAINS(declared, node_storage(node_target(node)))) return true;
    if (node->kind == NODE_CALL && !call_keeps_to(node, EFFECTS_OF_PURE) &&
        (counts_stops || !node_is_intrinsic_call(node, INTRINSIC_STOP)))
      return true;
    if (node->kind == NODE_UNSUPPORTED) return true;
  }
  return false;
}

bool node_has_effects(Arena *arena, Node *root) { return has_effects(arena, root, true); }
bool node_changes_state(Arena *arena, Node *root) { return has_effects(arena, root, false); }

const Node *node_crossing_jump(Nodes all) {
  FOR_EACH(node, all) {
    int inside = 0;
    if (!node->label) continue;
    FOR_EACH(other, all) inside += other->label == node->label;
    if (inside != node->label->uses + 1) return node;
  }
  return NULL;
}

Var *node_storage(const Node *lvalue) {
  if (lvalue->kind == NODE_VAR) return lvalue->var;
  if (lvalue->kind == NODE_MEMBER || lvalue->kind == NODE_UNARY) return node_storage(KID(lvalue, 0));
  if (lvalue->kind != NODE_INDEX) return NULL;
  const Node *pointer = KID(lvalue, 0);
  return pointer->kind == NODE_CAST && type_is_array(KID(pointer, 0)->type) ? node_storage(KID(pointer, 0))
                                                                            : NULL;
}

Var *node_root(const Node *node) {
  switch (node->kind) {
  case NODE_VAR: return node->var;
  case NODE_INDEX:
  case NODE_MEMBER:
  case NODE_CAST:
  case NODE_ADDRESS:
  case NODE_BINARY: return node_root(KID(node, 0));
  default: return NULL;
  }
}

Function *node_callee(const Node *call) {
  return KID(call, 0)->kind == NODE_FUNCTION ? KID(call, 0)->function : NULL;
}

bool node_is_step(Node *node, Step *step) {
  if (!node_target(node) || !node_target(node)->var) return false;
  *step = (Step){node_target(node)->var, node->op, node->kind == NODE_ASSIGN ? KID(node, 1) : NULL};
  Node *sum = node->op == OP_NONE ? node_without_implicit_casts(KID(node, 1)) : NULL;
  if (sum && sum->kind == NODE_BINARY) {
    int side = sum->op == OP_ADD && node_without_implicit_casts(KID(sum, 1))->var == step->var;
    if (node_without_implicit_casts(KID(sum, side))->var == step->var)
      *step = (Step){step->var, sum->op, KID(sum, !side)};
  }
  return (step->op == OP_ADD || step->op == OP_SUB) && (!step->amount || type_is_integer(step->amount->type));
}

Node *node_without_casts(Node *node) {
  while (node->kind == NODE_CAST) node = KID(node, 0);
  return node;
}

Node *node_without_implicit_casts(Node *node) {
  while (node->kind == NODE_CAST && node->is_implicit) node = KID(node, 0);
  return node;
}

void node_rename(Node *root, const Var *old, Var *renamed) {
  if (!root) return;
  if (root->var == old) root->var = renamed;
  FOR_EACH(kid, root->kids) node_rename(kid, old, renamed);
}

Vars assigned_variables(Arena *arena, Node *code) {
  Vars assigned = {0};
  FOR_EACH_OF(node, nodes_under(arena, code))
    if (node_target(node) && node_target(node)->var) PUSH_UNIQUE(arena, assigned, node_target(node)->var);
  return assigned;
}

Vars mentioned_variables(Arena *arena, Node *code) {
  Vars mentioned = {0};
  FOR_EACH_OF(node, nodes_under(arena, code))
    if (node->var) PUSH_UNIQUE(arena, mentioned, node->var);
  return mentioned;
}

Vars declared_variables(Arena *arena, Node *code) {
  Vars declared = {0};
  FOR_EACH_OF(node, nodes_under(arena, code))
    if (node->kind == NODE_DECLARE) PUSH(arena, declared, node->var);
  return declared;
}

Nodes node_statements(Arena *arena, Node *statement) {
  Nodes statements = {0};
  bool is_block = statement->kind == NODE_BLOCK || statement->kind == NODE_SEQUENCE ||
                  (statement->kind == NODE_VALUE_BLOCK && statement->type->kind == TYPE_VOID &&
                   node_contains_kind(statement, NODE_LOOP));
  if (!is_block) PUSH(arena, statements, statement);
  for (int i = 0; is_block && i < statement->kids.count; i++)
    PUSH_ALL(arena, statements, node_statements(arena, KID(statement, i)));
  return statements;
}

Node *node_sole_statement(Node *statement) {
  while ((statement->kind == NODE_BLOCK || statement->kind == NODE_SEQUENCE) && statement->kids.count == 1)
    statement = KID(statement, 0);
  return statement;
}

bool node_constant(const Node *node, int64_t *value) {
  if (!node->type || !type_is_integer(node->type)) return false;
  if (node->kind == NODE_INTEGER) {
    *value = node->value;
  } else if (node->kind == NODE_UNARY && node->op == OP_NEGATE) {
    if (!node_constant(KID(node, 0), value) || __builtin_sub_overflow(0, *value, value)) return false;
  } else if (node->kind != NODE_CAST || !node_constant(KID(node, 0), value)) {
    return false;
  }
  return *value >= type_minimum(node->type) && *value <= type_maximum(node->type);
}

static void collect_operands(Arena *arena, Node *node, Operator op, Nodes *operands) {
  if (!node) return;
  if (node->kind == NODE_BINARY && node->op == op)
    FOR_EACH(kid, node->kids) collect_operands(arena, kid, op, operands);
  else
    PUSH(arena, *operands, node);
}

Nodes node_operands(Arena *arena, Node *node, Operator op) {
  Nodes operands = {0};
  collect_operands(arena, node, op, &operands);
  return operands;
}

static void rename_definitions(Arena *arena, const Node *node, Table *renamed) {
  if (!node) return;
  if (node->kind == NODE_DECLARE && node->var->storage == STORAGE_AUTOMATIC)
    table_put_pointer(arena, renamed, node->var, arena_copy(arena, node->var, sizeof(Var)));
  if (node->kind == NODE_LABEL)
    table_put_pointer(arena, renamed, node->label, arena_copy(arena, node->label, sizeof(Label)));
  FOR_EACH(kid, node->kids) rename_definitions(arena, kid, renamed);
}

static Node *copy_renamed(Arena *arena, const Node *node, const Table *renamed) {
  if (!node) return NULL;
  Node *copy = node_detach(arena, node);
  Var *var = table_find_pointer(renamed, node->var);
  Label *label = table_find_pointer(renamed, node->label);
  if (var) copy->var = var;
  if (label) copy->label = label;
  FOR_EACH(kid, node->kids) KID(copy, kid_index) = copy_renamed(arena, kid, renamed);
  return copy;
}

Node *node_clone(Arena *arena, const Node *root, Table *renamed) {
  rename_definitions(arena, root, renamed);
  return copy_renamed(arena, root, renamed);
}

Node *node_copy(Arena *arena, const Node *root) { return node_clone(arena, root, &(Table){0}); }

Node *node_detach(Arena *arena, const Node *node) {
  Node *copy = arena_copy(arena, node, sizeof *node);
  copy->kids = (Nodes){0};
  PUSH_ALL(arena, copy->kids, node->kids);
  return copy;
}

static int required_kids(NodeKind kind) {
  static const signed char counts[] = {
      [NODE_UNARY] = 1,       [NODE_INCREMENT] = 1,  [NODE_BINARY] = 2,   [NODE_ASSIGN] = 2,
      [NODE_CONDITIONAL] = 3, [NODE_CAST] = 1,       [NODE_INDEX] = 2,    [NODE_MEMBER] = 1,
      [NODE_ADDRESS] = 1,     [NODE_CALL] = 1,       [NODE_COMPOUND] = 1, [NODE_IF] = 2,
      [NODE_SWITCH] = 2,      [NODE_DESIGNATED] = 1, [NODE_RETURN] = 0};
  return counts[kind];
}

const char *node_problem(const Node *root) {
  if (!root) return NULL;
  if (root->kind < NODE_UNSUPPORTED && !root->type) return "an expression has no type";
  if ((root->kind == NODE_VAR || root->kind == NODE_DECLARE) != (root->var != NULL))
    return "a node has lost or gained a variable";
  if (root->kind == NODE_LOOP && (root->kids.count != 4 || !KID(root, LOOP_BODY)))
    return "a loop has no body";
  for (int i = 0; i < required_kids(root->kind); i++)
    if (i >= root->kids.count || !KID(root, i)) return "a node lacks an operand";
  if (root->kind == NODE_CALL && KID(root, 0)->kind == NODE_INTRINSIC &&
      !intrinsic_takes(KID(root, 0)->intrinsic, root->kids.count - 1))
    return "an intrinsic has the wrong number of arguments";
  FOR_EACH(kid, root->kids) {
    const char *problem = node_problem(kid);
    if (problem) return problem;
  }
  return NULL;
}
