/* Variables that are static in the loop or in a function that it calls. Generated code cannot name them, so
 * it takes its own: a copy of a table that nothing changes, and an automatic variable for a work array. */
#include "analysis/passes.h"
#include "ir/identity.h"
#include "ir/liveness.h"

static bool is_static_declaration(const Node *node) {
  return node->kind == NODE_DECLARE && node->var->storage == STORAGE_STATIC_LOCAL && !node->var->is_external;
}

/* Takes the statics' declarations out of the tree, and gives it `renamed` variables in their place. */
static Node *without_statics(Arena *arena, Node *root, Table *renamed) {
  FOR_EACH_OF(node, nodes_under(arena, root)) {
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
static bool is_dead_on_entry(const Nest *nest, const Var *var) {
  Arena *arena = nest->unit->arena;
  if (!type_is_scalar(var->type) || var->address_taken) return false;
  Function scope = {0};
  Var *twin = automatic_twin(arena, var, &scope);
  Table twins = {0};
  table_put_pointer(arena, &twins, var, twin);
  Node *entry = NEW(arena, Node, .kind = NODE_SEQUENCE, .owner = &scope);
  Node *body = var->owner == nest->site->owner ? KID(nest->loop, LOOP_BODY) : var->owner->body;
  scope.body = NODE(arena, NODE_BLOCK, NULL, entry, without_statics(arena, node_copy(arena, body), &twins));
  return !is_live_after(twin, entry);
}

/* A loop that calls the function with arguments of which nothing is known. */
static Node *loop_of_calls(Arena *arena, const Nest *nest, const Function *function) {
  Node *callee =
      NEW(arena, Node, .kind = NODE_FUNCTION, .type = function->type, .function = (Function *)function);
  Node *call = NODE(arena, NODE_CALL, function->type->base, callee);
  FOR_EACH(parameter, function->parameters)
    PUSH(arena, call->kids, node_var(arena, automatic_twin(arena, parameter, nest->site->owner)));
  return node_counted_loop(arena, var_new(arena, "turn", &type_index), node_integer(arena, &type_index, 2),
                           call);
}

/* Calls from outside the loop share the variable, and no guard precedes them, so its function is analysed
 * alone, with each changing static as a variable from outside. */
static Nest *trial_of(const Nest *nest, const Var *var, Table *twins) {
  Arena *arena = nest->unit->arena;
  Nest *trial = nest_new(nest->unit, trial_directive(arena, nest->directive), nest->site, NULL);
  trial->loop =
      var->owner == nest->site->owner ? node_copy(arena, nest->loop) : loop_of_calls(arena, nest, var->owner);
  if (!inline_calls(trial)) return NULL;
  FOR_EACH_OF(node, nodes_under(arena, trial->loop))
    if (is_static_declaration(node) && !node->var->is_const && !table_find_pointer(twins, node->var))
      table_put_pointer(arena, twins, node->var, automatic_twin(arena, node->var, nest->site->owner));
  without_statics(arena, trial->loop, twins);
  return trial;
}

/* With no guard, a store through a pointer could change a bound between the writes and the reads. */
static bool may_change_own_bounds(const Nest *trial) {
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
static Nest *analysed_trial(const Nest *nest, const Var *var, Table *twins) {
  Nest *trial = trial_of(nest, var, twins);
  if (!trial || !table_find_pointer(twins, var)) return NULL;
  bool is_returned = var->owner != nest->site->owner && type_holds_pointer(var->owner->type->base);
  if (takes_address(nest->loop, var) && is_returned) return NULL;
  return analyse_accesses(trial) && verdict_is_fast(trial->verdict) ? trial : NULL;
}

static bool is_written_in(const Nest *trial, const Var *var) {
  return ANY(array, trial->arrays, array->var == var && array->is_written);
}

/* Returns whether it is a work variable. One that turns out to be a table is marked const instead. */
static bool classify_static(Nest *nest, const Node *declaration) {
  Var *var = declaration->var;
  bool has_values = KID(declaration, 0) != NULL;
  var->is_const = has_values && !takes_address(nest->loop, var) && !stores_to(nest->loop, var);
  if (var->is_const) return false;
  if (is_dead_on_entry(nest, var)) return true;
  Table twins = {0};
  Nest *trial = analysed_trial(nest, var, &twins);
  const Var *twin = table_find_pointer(&twins, var);
  var->is_const = has_values && trial && !stores_to(nest->loop, var) && !is_written_in(trial, twin);
  if (var->is_const) return false;
  if (trial && !may_change_own_bounds(trial))
    PUSH(nest->unit->arena, nest->work_variables, (WorkVariable){twin, trial});
  else
    verdict_keep(nest->verdict, var->at, "'%s' is static, and it cannot be shown that it is only scratch",
                 var->name);
  return true;
}

static void check_copy(Nest *nest, const Node *declaration) {
  const Var *var = declaration->var;
  if (node_contains_kind(KID(declaration, 0), NODE_VAR))
    verdict_keep(nest->verdict, declaration->at, "the static '%s' is initialised from another variable",
                 var->name);
  else if (address_is_observed(nest->unit->arena, nest->loop, var, nest->site))
    verdict_keep(nest->verdict, declaration->at,
                 "the address of the static '%s' is compared or handed on, and generated code would have "
                 "another; move it to file scope",
                 var->name);
}

void localise_statics(Nest *nest) {
  Arena *arena = nest->unit->arena;
  Nodes all = nodes_under(arena, nest->loop);
  FOR_EACH(node, all)
    if (is_static_declaration(node)) check_copy(nest, node);
  if (function_name_is_observed(arena, nest->loop, nest->site))
    verdict_keep(nest->verdict, nest->loop->at,
                 "the address of '__func__' is compared or handed on, and generated code would have another");
  Node *declarations = NODE(arena, NODE_BLOCK, NULL);
  Table twins = {0};
  FOR_EACH(node, all) {
    if (!is_static_declaration(node) || node->var->is_const || table_find_pointer(&twins, node->var) ||
        !classify_static(nest, node))
      continue;
    Var *twin = automatic_twin(arena, node->var, node->var->owner);
    table_put_pointer(arena, &twins, node->var, twin);
    PUSH(arena, declarations->kids, node_declare(arena, twin, NULL));
  }
  if (declarations->kids.count > 0) {
    PUSH(arena, declarations->kids, without_statics(arena, KID(nest->loop, LOOP_BODY), &twins));
    KID(nest->loop, LOOP_BODY) = declarations;
  }
}
