/* Variables that are static in the loop or in a function that it calls. Generated code cannot name them, so
 * it takes its own: a copy of a table that nothing changes, and an automatic variable for a work array. */
#include "analysis/analysis.h"
#include "analysis/passes.h"
#include "ir/identity.h"
#include "ir/liveness.h"
#include "ir/walk.h"

static bool is_static_declaration(const Node *node) {
  return node->kind == NODE_DECLARE && node->var->storage == STORAGE_STATIC_LOCAL && !node->var->is_external;
}

static bool decays(const Node *node, const Var *var) {
  return node && node->kind == NODE_CAST && type_is_array(KID(node, 0)->type) &&
         node_storage(KID(node, 0)) == var;
}

static bool is_address_used(const Node *node, const Var *var) {
  if (!node) return false;
  FOR_EACH(kid, node->kids)
    if ((decays(kid, var) && !(node->kind == NODE_INDEX && kid_index == 0)) || is_address_used(kid, var))
      return true;
  return node->kind == NODE_ADDRESS && node_storage(KID(node, 0)) == var;
}

static bool is_stored_to(Nodes all, const Var *var) {
  FOR_EACH(node, all)
    if (node_target(node) && node_storage(node_target(node)) == var) return true;
  return false;
}

/* Takes the statics' declarations out of the tree, and gives it `renamed` variables in their place. */
static Node *without_statics(Arena *arena, Node *root, Table *renamed) {
  Nodes all = nodes_under(arena, root);
  FOR_EACH(node, all) {
    Var *replacement = table_find_pointer(renamed, node->var);
    if (replacement && node->kind == NODE_DECLARE)
      *node = *NODE(arena, NODE_SEQUENCE, NULL);
    else if (replacement)
      node->var = replacement;
  }
  return root;
}

static Var *automatic_twin(Arena *arena, const Var *var, const Function *owner) {
  Var *twin = arena_copy(arena, var, sizeof *twin);
  twin->storage = STORAGE_AUTOMATIC;
  twin->owner = owner;
  twin->is_thread_local = false;
  return twin;
}

/* Whether the statements alone show that a scalar is set before it is read, which needs no trial. */
static bool is_dead_on_entry(const Pattern *pattern, const Var *var) {
  Arena *arena = pattern->unit->arena;
  if (!type_is_scalar(var->type) || var->address_taken) return false;
  Function scope = {0};
  Var *twin = automatic_twin(arena, var, &scope);
  Table twins = {0};
  table_put_pointer(arena, &twins, var, twin);
  Node *entry = NEW(arena, Node, .kind = NODE_SEQUENCE, .owner = &scope);
  Node *body = var->owner == pattern->site->owner ? KID(pattern->loop, LOOP_BODY) : var->owner->body;
  scope.body = NODE(arena, NODE_BLOCK, NULL, entry, without_statics(arena, node_copy(arena, body), &twins));
  return !is_live_after(twin, entry);
}

/* A loop that calls the function with arguments of which nothing is known. */
static Node *loop_of_calls(Arena *arena, const Pattern *pattern, const Function *function) {
  Node *callee =
      NEW(arena, Node, .kind = NODE_FUNCTION, .type = function->type, .function = (Function *)function);
  Node *call = NODE(arena, NODE_CALL, function->type->base, callee);
  FOR_EACH(parameter, function->parameters)
    PUSH(arena, call->kids, node_var(arena, automatic_twin(arena, parameter, pattern->site->owner)));
  Var *turn = var_new(arena, "turn", &type_int);
  return NODE(arena, NODE_LOOP, NULL, node_declare(arena, turn, node_integer(arena, &type_int, 0)),
              node_binary(arena, OP_LT, &type_int, node_var(arena, turn), node_integer(arena, &type_int, 2)),
              node_assign(arena, OP_ADD, node_var(arena, turn), node_integer(arena, &type_int, 1)), call);
}

/* Calls from outside the loop share the variable, and no guard precedes them, so its function is analysed
 * alone, with each changing static as a variable from outside. */
static Pattern *trial_of(const Pattern *pattern, const Var *var, Table *twins) {
  Arena *arena = pattern->unit->arena;
  Directive *directive = NEW(arena, Directive, .kind = DIRECTIVE_MAP, .title = pattern->directive->title,
                             .at = pattern->directive->at, .end = pattern->directive->end);
  Pattern *trial = NEW(arena, Pattern, .unit = pattern->unit, .directive = directive, .site = pattern->site,
                       .algebra = {.arena = arena});
  trial->loop = var->owner == pattern->site->owner ? node_copy(arena, pattern->loop)
                                                   : loop_of_calls(arena, pattern, var->owner);
  if (!inline_calls(trial)) return NULL;
  Nodes all = nodes_under(arena, trial->loop);
  FOR_EACH(node, all)
    if (is_static_declaration(node) && !node->var->is_const && !table_find_pointer(twins, node->var))
      table_put_pointer(arena, twins, node->var, automatic_twin(arena, node->var, pattern->site->owner));
  without_statics(arena, trial->loop, twins);
  return trial;
}

/* With no guard, a store through a pointer could change a bound between the writes and the reads. */
static bool may_change_own_bounds(const Pattern *trial) {
  bool stores_integers = false, loads_bounds = false;
  FOR_EACH(array, trial->arrays) {
    if (array->kind != ARRAY_MEMORY || array->scans) continue;
    stores_integers |= array->is_written && !array->var && !type_is_floating(array->element);
    loads_bounds |=
        array->gave_values || (array->is_only_guarded && array->var && type_is_integer(array->var->type));
  }
  return stores_integers && loads_bounds;
}

/* Returns NULL unless the trial shows every use of the variable. */
static Pattern *analysed_trial(const Pattern *pattern, const Var *var, Table *twins) {
  Pattern *trial = trial_of(pattern, var, twins);
  if (!trial || !table_find_pointer(twins, var)) return NULL;
  bool is_returned = var->owner != pattern->site->owner && type_holds_pointer(var->owner->type->base);
  if (is_address_used(pattern->loop, var) && is_returned) return NULL;
  return analyse_accesses(trial) && pattern_is_fast(trial) ? trial : NULL;
}

static bool is_written_in(const Pattern *trial, const Var *var) {
  FOR_EACH(array, trial->arrays)
    if (array->var == var && array->is_written) return true;
  return false;
}

/* Returns whether it is a work variable. One that turns out to be a table is marked const instead. */
static bool classify_static(Pattern *pattern, Nodes all, const Node *declaration) {
  Var *var = declaration->var;
  bool has_values = KID(declaration, 0) != NULL;
  var->is_const = has_values && !is_address_used(pattern->loop, var) && !is_stored_to(all, var);
  if (var->is_const) return false;
  if (is_dead_on_entry(pattern, var)) return true;
  Table twins = {0};
  Pattern *trial = analysed_trial(pattern, var, &twins);
  const Var *twin = table_find_pointer(&twins, var);
  var->is_const = has_values && trial && !is_stored_to(all, var) && !is_written_in(trial, twin);
  if (var->is_const) return false;
  if (trial && !may_change_own_bounds(trial))
    PUSH(pattern->unit->arena, pattern->work_variables, (WorkVariable){twin, trial});
  else
    pattern_keep(pattern, var->at, "'%s' is static, and it cannot be shown that it is only scratch",
                 var->name);
  return true;
}

static void check_copy(Pattern *pattern, const Node *declaration) {
  const Var *var = declaration->var;
  if (node_contains_kind(KID(declaration, 0), NODE_VAR))
    pattern_keep(pattern, declaration->at, "the static '%s' is initialised from another variable", var->name);
  else if (address_is_observed(pattern->unit->arena, pattern->loop, var, pattern->site))
    pattern_keep(pattern, declaration->at,
                 "the address of the static '%s' is compared or handed on, and generated code would have "
                 "another; move it to file scope",
                 var->name);
}

void localise_statics(Pattern *pattern) {
  Arena *arena = pattern->unit->arena;
  Nodes all = nodes_under(arena, pattern->loop);
  FOR_EACH(node, all)
    if (is_static_declaration(node)) check_copy(pattern, node);
  if (function_name_is_observed(arena, pattern->loop, pattern->site))
    pattern_keep(pattern, pattern->loop->at,
                 "the address of '__func__' is compared or handed on, and generated code would have another");
  Node *declarations = NODE(arena, NODE_BLOCK, NULL);
  Table twins = {0};
  FOR_EACH(node, all) {
    if (!is_static_declaration(node) || node->var->is_const || table_find_pointer(&twins, node->var) ||
        !classify_static(pattern, all, node))
      continue;
    Var *twin = automatic_twin(arena, node->var, node->var->owner);
    table_put_pointer(arena, &twins, node->var, twin);
    PUSH(arena, declarations->kids, node_declare(arena, twin, NULL));
  }
  if (declarations->kids.count > 0) {
    PUSH(arena, declarations->kids, without_statics(arena, KID(pattern->loop, LOOP_BODY), &twins));
    KID(pattern->loop, LOOP_BODY) = declarations;
  }
}
