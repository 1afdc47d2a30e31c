/* What the calls of a recursive function write beyond their own variables. Any two of them may meet, so a
 * place that is the same in every call is a dependence, and any other place is a doubt. */
#include "analysis/passes.h"
#include "ir/print.h"
#include "ir/recursion.h"

/* A function, as one call reaches it. */
typedef struct {
  Arena *arena;
  Nodes all;
  Vars own;     /* parameters that point to variables of this call of the recursive function */
  Vars fixed;   /* parameters that have one value in all its calls */
  Vars tracing; /* pointers whose values are being traced */
} Activation;

/* What must hold for a node to be reached. */
typedef enum { ALWAYS, FOR_SOME_CALLS, FOR_SOME_DATA, FOR_SOME_RUNS } Reach;

typedef struct {
  Node *target;
  Reach reach;
  bool is_update;
} FixedWrite;

typedef struct {
  Verdict *verdict;
  Recursion *recursion;
  Arena *arena;
  Table visited;
  VEC(FixedWrite) fixed_writes;
} Sharing;

static bool points_to_own(Activation *scope, const Node *pointer);

static bool is_own(Activation *scope, const Node *lvalue) {
  switch (lvalue->kind) {
  case NODE_VAR: return lvalue->var->storage == STORAGE_AUTOMATIC;
  case NODE_MEMBER:
  case NODE_UNARY: return is_own(scope, KID(lvalue, 0));
  case NODE_INDEX:
  case NODE_CAST: return points_to_own(scope, KID(lvalue, 0));
  default: return lvalue->kind == NODE_COMPOUND;
  }
}

static bool holds_only_own(Activation *scope, Var *var) {
  if (CONTAINS(scope->tracing, var)) return true;
  if (var->storage != STORAGE_AUTOMATIC || var->address_taken ||
      (var->is_parameter && !CONTAINS(scope->own, var)))
    return false;
  bool holds = true;
  PUSH(scope->arena, scope->tracing, var);
  FOR_EACH(node, scope->all)
    if (holds && value_given(node, var)) holds = points_to_own(scope, value_given(node, var));
  scope->tracing.count--;
  return holds;
}

static bool points_to_own(Activation *scope, const Node *pointer) {
  if (pointer->type->kind != TYPE_POINTER) return false;
  if (node_addressed(pointer)) return is_own(scope, node_addressed(pointer));
  switch (pointer->kind) {
  case NODE_VAR: return holds_only_own(scope, pointer->var);
  case NODE_CAST:
  case NODE_INCREMENT: return points_to_own(scope, KID(pointer, 0));
  case NODE_BINARY: return points_to_own(scope, KID(pointer, pointer->op == OP_COMMA));
  case NODE_CONDITIONAL:
    return points_to_own(scope, KID(pointer, 1)) && points_to_own(scope, KID(pointer, 2));
  default: return false;
  }
}

static bool is_fixed(const Activation *scope, const Node *node) {
  if (!node) return true;
  if (node->kind == NODE_CALL || node->kind == NODE_UNSUPPORTED || node_target(node)) return false;
  if (node->var) return node->var->storage != STORAGE_AUTOMATIC || CONTAINS(scope->fixed, node->var);
  return ALL(kid, node->kids, is_fixed(scope, kid));
}

static bool is_unchanged(const Function *function, const Var *parameter) {
  return !parameter->address_taken && !node_assigns(function->body, parameter);
}

static void doubt_write(Sharing *sharing, const Node *target) {
  verdict_doubt(sharing->verdict, target->at,
                format(sharing->arena, "it writes '%s', which another call may use",
                       node_text(sharing->arena, target)));
}

static void note_write(Sharing *sharing, Activation *scope, Node *target, Reach reach, bool is_update) {
  if (is_own(scope, target)) return;
  sharing->recursion->is_pure = false;
  PUSH(sharing->arena, sharing->recursion->stores, target);
  if (is_fixed(scope, target))
    PUSH(sharing->arena, sharing->fixed_writes, (FixedWrite){target, reach, is_update});
  else
    doubt_write(sharing, target);
}

static void note_write_through(Sharing *sharing, Activation *scope, Node *pointer, Reach reach) {
  while (pointer->kind == NODE_CAST && KID(pointer, 0)->type->kind == TYPE_POINTER) pointer = KID(pointer, 0);
  if (pointer->type->kind == TYPE_POINTER)
    note_write(sharing, scope, node_deref(sharing->arena, pointer), reach, false);
}

static void note_stream(Sharing *sharing, const Node *call, Reach reach) {
  const Function *callee = node_callee(call);
  const char *what =
      call_effects(call) & EFFECT_INPUT_OUTPUT ? "does input or output" : "changes hidden state";
  if (reach >= FOR_SOME_DATA) {
    verdict_keep(sharing->verdict, call->at, "'%s' %s, in an order that must not change", callee->name, what);
    return;
  }
  Diagnostic *error = verdict_refuse(sharing->verdict, call->at,
                                     "the calls of '%s' are not independent: '%s' %s in one of them",
                                     sharing->recursion->function->name, callee->name, what);
  diagnostic_note(sharing->arena, error, call->at, "and in another, so their order matters");
}

static void note_opaque(Sharing *sharing, const Node *call) {
  const Function *callee = node_callee(call);
  sharing->recursion->is_pure = false;
  sharing->recursion->has_unseen_stores |= !callee || !callee->library ||
                                           !(callee->effects & EFFECT_ALLOCATES) ||
                                           argument_use(call, 1).extent == EXTENT_ELEMENT;
  verdict_doubt(sharing->verdict, call->at, why_opaque(sharing->arena, callee));
}

static void visit(Sharing *sharing, Activation *scope, Node *node, Reach reach);

static void enter_callee(Sharing *sharing, Activation *caller, const Node *call, Reach reach) {
  Arena *arena = sharing->arena;
  Function *callee = node_callee(call);
  Activation scope = {arena};
  Text key = {.arena = arena};
  text_add(&key, "%s %d ", callee->name, reach);
  FOR_EACH(parameter, callee->parameters) {
    const Node *argument = parameter_index + 1 < call->kids.count ? KID(call, parameter_index + 1) : NULL;
    if (argument && points_to_own(caller, argument)) PUSH(arena, scope.own, parameter);
    if (argument && is_fixed(caller, argument) && is_unchanged(callee, parameter))
      PUSH(arena, scope.fixed, parameter);
    text_add(&key, "%d%d", CONTAINS(scope.own, parameter), CONTAINS(scope.fixed, parameter));
  }
  if (table_find_name(&sharing->visited, key.data)) return;
  table_put_name(arena, &sharing->visited, key.data, callee);
  PUSH_UNIQUE(arena, sharing->recursion->reached, callee);
  scope.all = nodes_under(arena, callee->body);
  visit(sharing, &scope, callee->body, reach);
}

static void note_call(Sharing *sharing, Activation *scope, Node *call, Reach reach) {
  const Function *callee = node_callee(call);
  Effects effects = call_effects(call);
  if (callee == sharing->recursion->function) return;
  if (callee && callee->is_noreturn) {
    verdict_doubt(sharing->verdict, call->at,
                  starts_with(callee->name, "__assert")
                      ? "'assert' may end the program while other calls run (-DNDEBUG removes it)"
                      : format(sharing->arena, "'%s' ends the program while other calls run", callee->name));
  } else if (has_known_body(callee)) {
    enter_callee(sharing, scope, call, reach);
  } else if (effects & (EFFECT_INPUT_OUTPUT | EFFECT_HIDDEN_STATE)) {
    note_stream(sharing, call, reach);
  } else if (call_keeps_to(call, EFFECTS_OF_MATH | EFFECTS_ON_ARGUMENTS)) {
    for (int i = 1; i < call->kids.count; i++)
      if (argument_use(call, i).access == ARGUMENT_WRITTEN)
        note_write_through(sharing, scope, KID(call, i), reach);
  } else if (effects & EFFECT_SETS_SIGNGAM) {
    verdict_keep(sharing->verdict, call->at, "'%s' sets 'signgam', which all calls share", callee->name);
  } else if (!call_keeps_to(call, EFFECTS_OF_PURE)) {
    note_opaque(sharing, call);
  }
}

static bool looks_at_data(const Node *test) {
  if (!test) return false;
  return ANY(kid, test->kids, looks_at_data(kid)) || test->kind == NODE_INDEX ||
         (test->type && type_is_floating(test->type));
}

/* A test that comes out the same in every call, such as a debugging switch, may turn its branch off. */
static Reach reach_of_kid(const Activation *scope, const Node *node, int kid, Reach outer) {
  Reach reach = node->kind == NODE_LOOP ? FOR_SOME_CALLS : ALWAYS;
  if (is_branching(node) && kid > 0)
    reach = is_fixed(scope, KID(node, 0)) ? FOR_SOME_RUNS
            : looks_at_data(KID(node, 0)) ? FOR_SOME_DATA
                                          : FOR_SOME_CALLS;
  return reach > outer ? reach : outer;
}

static bool always_ends_program(const Node *node) {
  static const NodeKind jumps[] = {NODE_RETURN, NODE_GOTO, NODE_BREAK, NODE_CONTINUE};
  if (node->kind != NODE_BLOCK || !is_error_path(node)) return false;
  for (int i = 0; i < COUNT_OF(jumps); i++)
    if (node_contains_kind(node, jumps[i])) return false;
  return true;
}

/* On a path that ends the program, only that end matters. */
static void visit(Sharing *sharing, Activation *scope, Node *node, Reach reach) {
  if (!node) return;
  bool ends_program = always_ends_program(node) && !has_self_call(sharing->recursion, node);
  FOR_EACH(kid, node->kids)
    if (!ends_program || is_error_path(NODE(sharing->arena, NODE_BLOCK, NULL, kid)))
      visit(sharing, scope, kid, reach_of_kid(scope, node, kid_index, reach));
  if (node_target(node)) note_write(sharing, scope, node_target(node), reach, node->op != OP_NONE);
  if (node->kind == NODE_CALL) note_call(sharing, scope, node, reach);
  if (node->kind != NODE_UNSUPPORTED) return;
  sharing->recursion->is_pure = false;
  sharing->recursion->has_unseen_stores = true;
  verdict_doubt(sharing->verdict, node->at, format(sharing->arena, "pragmacc cannot analyse %s", node->text));
}

static const Node *find_read(const Node *node, const Node *place) {
  if (!node) return NULL;
  if (node_equal(node, place)) return node;
  bool only_writes = is_plain_assignment(node) && node_equal(KID(node, 0), place);
  FOR_EACH(kid, node->kids) {
    const Node *read = only_writes && kid_index == 0 ? NULL : find_read(kid, place);
    if (read) return read;
  }
  return NULL;
}

/* A place that is only written, and only under a condition, may be the business of a single call. */
static void judge_fixed_write(Sharing *sharing, FixedWrite write) {
  const char *place = node_text(sharing->arena, write.target);
  const Node *read = write.is_update ? write.target : NULL;
  FOR_EACH(function, sharing->recursion->reached)
    if (!read) read = find_read(function->body, write.target);
  if (!read && write.reach != ALWAYS) {
    doubt_write(sharing, write.target);
  } else if (write.reach == FOR_SOME_RUNS) {
    verdict_keep(sharing->verdict, write.target->at, "it may write '%s', which all its calls share", place);
  } else {
    Diagnostic *error = verdict_refuse(sharing->verdict, write.target->at,
                                       "the calls of '%s' are not independent: one writes '%s'",
                                       sharing->recursion->function->name, place);
    diagnostic_note(sharing->arena, error, (read ? read : write.target)->at, "and another %s '%s' here",
                    read ? "reads" : "writes", place);
  }
}

static bool is_passed_on(const Recursion *recursion, Nodes all, int index) {
  const Var *parameter = recursion->function->parameters.items[index];
  return !ANY(node, all,
              is_self_call(recursion, node) &&
                  node_without_implicit_casts(KID(node, index + 1))->var != parameter) &&
         is_unchanged(recursion->function, parameter);
}

void find_sharing(Construct *construct, Recursion *recursion) {
  Sharing sharing = {construct->verdict, recursion, construct->unit->arena};
  Function *function = recursion->function;
  Activation scope = {sharing.arena, nodes_under(sharing.arena, function->body)};
  FOR_EACH(parameter, function->parameters)
    if (is_passed_on(recursion, scope.all, parameter_index)) PUSH(sharing.arena, scope.fixed, parameter);
  recursion->is_pure = true;
  PUSH(sharing.arena, recursion->reached, function);
  visit(&sharing, &scope, function->body, ALWAYS);
  FOR_EACH(write, sharing.fixed_writes) judge_fixed_write(&sharing, write);
}
