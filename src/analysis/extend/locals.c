/* A nest's grid-point variables: those that it declares, and scalars from outside that each point sets first.
 * A statement that replaces a scalar's value starts a new variable, so no read depends on a dead write. */
#include "analysis/extend/model.h"
#include "ir/liveness.h"

typedef struct {
  Arena *arena;
  Plane *nest;
  Table current; /* for each variable of the user's, its latest version */
  Vars own, borrowed, shared;
  bool has_calls;
} Namer;

bool surely_assigns(const Node *statement, TargetTest *test, const void *argument) {
  if (!statement) return false;
  switch (statement->kind) {
  case NODE_ASSIGN:
    return test(KID(statement, 0), argument) || surely_assigns(KID(statement, 1), test, argument);
  case NODE_LOOP: return surely_assigns(KID(statement, LOOP_INIT), test, argument);
  case NODE_IF:
    return surely_assigns(KID(statement, 1), test, argument) &&
           surely_assigns(KID(statement, 2), test, argument);
  default: break;
  }
  bool in_order = statement->kind == NODE_BLOCK || statement->kind == NODE_SEQUENCE ||
                  statement->kind == NODE_VALUE_BLOCK || statement->kind == NODE_CAST ||
                  statement->op == OP_COMMA;
  FOR_EACH(kid, statement->kids) {
    if (!in_order || node_contains_kind(kid, NODE_GOTO)) break;
    if (surely_assigns(kid, test, argument)) return true;
  }
  return false;
}

static bool is_variable(const Node *target, const void *var) { return target->var == var; }

bool may_read_first(const Node *statement, const Var *var) {
  if (!statement) return false;
  if (statement->kind == NODE_VAR) return statement->var == var;
  if (is_plain_assignment(statement) && KID(statement, 0)->var == var)
    return may_read_first(KID(statement, 1), var);
  FOR_EACH(kid, statement->kids) {
    if (may_read_first(kid, var)) return true;
    bool leads = statement->kind == NODE_BLOCK || statement->kind == NODE_SEQUENCE ||
                 statement->op == OP_COMMA || (statement->kind == NODE_LOOP && kid_index == LOOP_INIT);
    if (statement->kind != NODE_LOOP && node_contains_kind(kid, NODE_CASE))
      return node_mentions(statement, var);
    if (leads && surely_assigns(kid, is_variable, var)) return false;
  }
  return false;
}

static const Node *jump_out(const Node *node, const Node *statement, bool in_loop, bool in_switch,
                            Arena *arena) {
  if (!node) return NULL;
  if ((node->kind == NODE_CONTINUE && !in_loop) || (node->kind == NODE_BREAK && !in_loop && !in_switch))
    return node;
  Nodes all = nodes_under(arena, node->label ? (Node *)statement : NULL);
  int mentions = 0;
  FOR_EACH(other, all) mentions += other->label == node->label;
  if (node->label && mentions != node->label->uses + 1) return node;
  FOR_EACH(kid, node->kids) {
    const Node *jump = jump_out(kid, statement, in_loop || node->kind == NODE_LOOP,
                                in_switch || node->kind == NODE_SWITCH, arena);
    if (jump) return jump;
  }
  return NULL;
}

static void add_statement(Namer *namer, Node *node) {
  PUSH(namer->arena, namer->nest->statements,
       NEW(namer->arena, RegionStatement, .nest = namer->nest, .node = node));
}

static void add_local(Namer *namer, Var *var, bool is_declared) {
  PUSH(namer->arena, namer->nest->locals, NEW(namer->arena, Local, .var = var, .is_declared = is_declared));
}

static Var *new_version(Namer *namer, Var *var, bool is_declared) {
  Var *version = var_new(namer->arena, var->name, var->type);
  version->at = var->at;
  version->owner = namer->nest->region->construct->site->owner;
  if (!CONTAINS(namer->own, var)) PUSH_UNIQUE(namer->arena, namer->borrowed, var);
  table_put_pointer(namer->arena, &namer->current, var, version);
  add_local(namer, version, is_declared);
  return version;
}

/* A function or a pointer would go on using the original. */
static bool can_rename(const Namer *namer, const Var *var) {
  return var && type_is_scalar(var->type) && !var->type->is_volatile && !var->address_taken &&
         !CONTAINS(namer->shared, var) && (var->storage == STORAGE_AUTOMATIC || !namer->has_calls);
}

static void rename_variables(Namer *namer, Node *root) {
  FOR_EACH_OF(node, nodes_under(namer->arena, root)) {
    if (node->kind != NODE_VAR) continue;
    Var *version = table_find_pointer(&namer->current, node->var);
    if (!version && !CONTAINS(namer->own, node->var)) PUSH_UNIQUE(namer->arena, namer->shared, node->var);
    if (version) node->var = version;
  }
}

static void start_versions(Namer *namer, Node *statement) {
  Nodes all = nodes_under(namer->arena, statement);
  Vars replaced = {0};
  FOR_EACH(node, all) {
    Var *var = assigned_variable(node);
    if (node->kind == NODE_DECLARE && node != statement) PUSH(namer->arena, namer->shared, node->var);
    if (can_rename(namer, var) && surely_assigns(statement, is_variable, var) &&
        !may_read_first(statement, var))
      PUSH_UNIQUE(namer->arena, replaced, var);
  }
  FOR_EACH(var, replaced) new_version(namer, var, false);
}

static Node *as_declaration(Namer *namer, Node *assignment) {
  Var *var = KID(assignment, 0)->var;
  Node *value = KID(assignment, 1);
  rename_variables(namer, value);
  if (CONTAINS(namer->shared, var)) return assignment;
  Node *declaration = node_declare(namer->arena, new_version(namer, var, true), value);
  declaration->at = assignment->at;
  return declaration;
}

static void take_statement(Namer *namer, Node *node) {
  if (node->kind == NODE_DECLARE) {
    bool does_work = KID(node, 0) || KID(node, 1) || node->var->storage != STORAGE_AUTOMATIC;
    PUSH(namer->arena, namer->own, node->var);
    add_local(namer, node->var, does_work);
    if (!does_work) return;
  }
  if (is_plain_assignment(node) && can_rename(namer, KID(node, 0)->var)) {
    node = as_declaration(namer, node);
  } else {
    start_versions(namer, node);
    rename_variables(namer, node);
  }
  add_statement(namer, node);
}

/* Nothing would tell which later statements reach the variable through the pointer. */
static bool check_escapes(const Plane *nest, const Local *local) {
  FOR_EACH(statement, local->writers)
    FOR_EACH(holder, nest->locals) {
      if (holder->var->type->kind != TYPE_POINTER || !takes_address(statement->node, local->var) ||
          !(statement->node->var == holder->var || may_write(statement->node, holder->var)))
        continue;
      REFUSE(nest, statement->node->at, "under 'extend', '%s' cannot point to the grid-point variable '%s'",
             holder->var->name, local->var->name);
      return false;
    }
  return true;
}

/* The tree stays valid C with the nest's point-by-point meaning, for the probe. */
static bool rebuild_body(Arena *arena, Plane *nest) {
  Node *body = NODE(arena, NODE_BLOCK, NULL);
  FOR_EACH(local, nest->locals) {
    if (!local->is_declared) PUSH(arena, body->kids, node_declare(arena, local->var, NULL));
    FOR_EACH(statement, nest->statements) {
      if (!node_mentions(statement->node, local->var)) continue;
      if (local->users.count == 0 || may_write(statement->node, local->var))
        PUSH(arena, local->writers, statement);
      PUSH(arena, local->users, statement);
    }
    if (!check_escapes(nest, local)) return false;
  }
  FOR_EACH(statement, nest->statements) PUSH(arena, body->kids, statement->node);
  KID(nest->ranges[nest->depth - 1].loop, LOOP_BODY) = body;
  return true;
}

/* A scalar from outside ends with its value at the domain's last point. */
static void keep_last_values(Namer *namer) {
  FOR_EACH(var, namer->borrowed) {
    if (!is_live_after(var, namer->nest->node)) continue;
    Node *last = node_assign(namer->arena, OP_NONE, node_var(namer->arena, var),
                             node_var(namer->arena, table_find_pointer(&namer->current, var)));
    last->at = namer->nest->node->at;
    add_statement(namer, last);
  }
}

bool find_locals(Scope *scope, Plane *nest, Nodes body) {
  Namer namer = {scope->arena, nest};
  FOR_EACH_OF(node,
              nodes_under(scope->arena, node_new(scope->arena, NODE_BLOCK, NULL, body.items, body.count)))
    namer.has_calls |= node->kind == NODE_CALL && !(node_callee(node) && node_callee(node)->is_system);
  FOR_EACH(node, body) {
    const Node *jump = jump_out(node, node, false, false, scope->arena);
    if (jump) {
      REFUSE(nest, jump->at,
             "under 'extend', each statement runs over the whole plane, so none can jump past another; use "
             "an 'if'");
      return false;
    }
    take_statement(&namer, node);
  }
  keep_last_values(&namer);
  return rebuild_body(scope->arena, nest);
}
