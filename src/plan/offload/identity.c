/* What a loop could notice of being elsewhere. A rank has the program's code and constants at addresses of
 * its own, none of the state that the program has built, and rank 0's data at moved addresses. A GPU sees the
 * host's addresses of data, but has its own functions, constants and scratch arrays. */
#include "ir/walk.h"
#include "plan/offload/offload.h"

static bool is_pointer(const Node *node) { return node->type && node->type->kind == TYPE_POINTER; }

static bool is_null(Node *node) {
  int64_t value;
  return node_constant(node_without_casts(node), &value) && value == 0;
}

static bool relates_pointers(const Node *node) {
  return node->kind == NODE_BINARY && (operator_compares(node->op) || node->op == OP_SUB) &&
         is_pointer(KID(node, 0)) && is_pointer(KID(node, 1)) && !is_null(KID(node, 0)) &&
         !is_null(KID(node, 1));
}

/* By a cast, or through a union or a pointer of another type. */
static bool takes_address_for_number(Node *node) {
  if (node->kind == NODE_MEMBER)
    return KID(node, 0)->type->is_union && type_holds_pointer(KID(node, 0)->type);
  if (node->kind != NODE_CAST || node->type->kind == TYPE_BOOL || node->type->kind == TYPE_VOID) return false;
  const Type *from = KID(node, 0)->type;
  if (!is_pointer(node)) return from->kind == TYPE_POINTER && type_is_integer(node->type);
  if (from->kind != TYPE_POINTER) return type_is_integer(from) && !is_null(KID(node, 0));
  return type_holds_pointer(from->base) != type_holds_pointer(node->type->base);
}

static void add_callee(Arena *arena, Function *function, Functions *seen, Nodes *all) {
  if (!function || CONTAINS(*seen, function)) return;
  PUSH(arena, *seen, function);
  PUSH_ALL(arena, *all, nodes_under(arena, function->body));
}

/* Its own nodes come first. Those of the functions that were not inlined follow. */
static Nodes all_code(const Nest *nest) {
  Nodes all = nodes_under(nest->unit->arena, nest->loop);
  Functions seen = {0};
  FOR_EACH(reduction, nest->reductions) add_callee(nest->unit->arena, reduction->function, &seen, &all);
  FOR_EACH(node, all)
    if (node->kind == NODE_FUNCTION) add_callee(nest->unit->arena, node->function, &seen, &all);
  return all;
}

static bool leaves_pointer(const Nest *nest, const Node *node) {
  const Node *target = node_target(node);
  return target && type_holds_pointer(target->type) &&
         (!target->var || target->var->is_partial || find_capture(nest->captures, target->var));
}

bool observes_addresses(const Nest *nest) {
  return ANY(node, all_code(nest),
             relates_pointers(node) || takes_address_for_number(node) || leaves_pointer(nest, node));
}

/* The variables from which an address, or a value that holds one, may have come. */
static void add_sources(Arena *arena, const Node *node, Vars *sources) {
  if (node->kind == NODE_VAR) PUSH_UNIQUE(arena, *sources, node->var);
  FOR_EACH(kid, node->kids) {
    bool is_place = kid_index == 0 && (node->kind == NODE_ADDRESS || node->kind == NODE_MEMBER);
    if (kid && (is_place || !kid->type || type_is_array(kid->type) || type_holds_pointer(kid->type)))
      add_sources(arena, kid, sources);
  }
}

static const Var *set_of(const Table *sets, const Var *var) {
  for (const Var *next; (next = table_find_pointer(sets, var)) && next != var;) var = next;
  return var;
}

static bool passes_pointers(const Node *node) {
  const Type *type = node->kind == NODE_DECLARE  ? node->var->type
                     : node->kind == NODE_ASSIGN ? node->type
                                                 : NULL;
  return (type && type_holds_pointer(type)) ||
         (node->kind == NODE_CALL && node_callee(node) && !node_callee(node)->library);
}

Table find_pointer_sets(const Nest *nest) {
  Arena *arena = nest->unit->arena;
  Table sets = {0};
  Vars all = {0};
  if (!ANY(node, all_code(nest), relates_pointers(node))) return sets;
  FOR_EACH_OF(node, nodes_under(arena, nest->loop)) {
    Vars sources = {0};
    if (!relates_pointers(node) && !passes_pointers(node)) continue;
    if (node->kind == NODE_DECLARE) PUSH(arena, sources, node->var);
    add_sources(arena, node, &sources);
    FOR_EACH(var, sources) {
      PUSH(arena, all, var);
      table_put_pointer(arena, &sets, set_of(&sets, var), set_of(&sets, sources.items[0]));
    }
  }
  FOR_EACH(var, all) table_put_pointer(arena, &sets, var, set_of(&sets, var));
  return sets;
}

Wait identity_obstacle(const Nest *nest) {
  int own = node_count(nest->loop);
  Nodes all = all_code(nest);
  bool observes = observes_addresses(nest);
  FOR_EACH(node, all) {
    Location at = node->at.file ? node->at : nest->site->at;
    FOR_EACH(kid, node->kids)
      if (kid && kid->kind == NODE_FUNCTION && (node->kind != NODE_CALL || kid_index > 0))
        return (Wait){at, format(nest->unit->arena, "it uses the address of '%s'", kid->function->name)};
    if (observes && node->kind == NODE_LITERAL && node->type && type_is_array(node->type))
      return (Wait){at, "the address of a string may matter"};
    if (observes && node->var && node->var->storage != STORAGE_AUTOMATIC && !node->var->is_size &&
        (node->kind == NODE_DECLARE || node_index >= own))
      return (Wait){at, format(nest->unit->arena, "the address of '%s' may matter", node->var->name)};
  }
  return (Wait){0};
}

/* Numbers are formatted and parsed in the program's locale. */
static bool is_stateless(const Function *function) {
  return function->library && !(function->effects & ~(EFFECTS_OF_MATH | EFFECTS_ON_ARGUMENTS)) &&
         !strchr(function->library->signature, CODE_FORMAT) && !same(function->name, "atof");
}

static const char *unseen_state(Arena *arena, const Function *function) {
  if (!function || is_stateless(function) || has_known_body(function)) return NULL;
  return format(arena, "'%s' may read what only rank 0 has set", function->name);
}

/* Another file may define a constant, and set it in a constructor. */
static bool is_same_on_all_ranks(const Var *var) {
  return var->storage == STORAGE_AUTOMATIC || (var->is_const && !var->is_external);
}

/* It depends on what only rank 0 has: the program's state, or its addresses as numbers. */
static Wait state_obstacle(const Nest *nest) {
  Arena *arena = nest->unit->arena;
  int own = node_count(nest->loop);
  Nodes all = all_code(nest);
  FOR_EACH(reduction, nest->reductions)
    if (unseen_state(arena, reduction->function))
      return (Wait){nest->site->at, unseen_state(arena, reduction->function)};
  FOR_EACH(node, all) {
    if (node->kind == NODE_FUNCTION && unseen_state(arena, node->function))
      return (Wait){node->at, unseen_state(arena, node->function)};
    if (node_index >= own && node->var && !is_same_on_all_ranks(node->var))
      return (Wait){node->at, format(arena, "a function that it calls uses '%s'", node->var->name)};
    if (takes_address_for_number(node)) return (Wait){node->at, "it takes an address for a number"};
  }
  return (Wait){0};
}

static bool is_entry_of_table(const Nest *nest, const Node *node) {
  const Access *access = node->access;
  return is_pointer(node) && access->array->leads_to && !access->array->is_written &&
         !access->array->inspection && !access->through_pointer && !access->shares_node &&
         ANY(index, access->index, index->depth > 0) && !observes_addresses(nest);
}

/* Each rank has its own addresses. Only those in the environment and in row tables are turned into them. */
Wait obstacle_on_ranks(const Nest *nest) {
  if (nest->seeks_wavefront) return (Wait){nest->site->at, "it is a wavefront"};
  if (serial_reductions(nest).count > 0) return (Wait){nest->site->at, "it adds its terms in order"};
  if (ANY(array, nest->guards.inspected, array->level > 0))
    return (Wait){nest->site->at, "it inspects an array that lies behind row pointers"};
  FOR_EACH_OF(node, nodes_under(nest->unit->arena, nest->loop)) {
    bool only_passes = node->access && node->access->through_pointer && node->kind != NODE_INDEX &&
                       node->kind != NODE_MEMBER;
    const Type *moved = only_passes ? node->access->array->element : node->type;
    if (node->access && moved && type_holds_pointer(moved) && !is_entry_of_table(nest, node))
      return (Wait){node->at, "it loads or stores a pointer"};
    if (node->var && node->var->is_partial && type_holds_pointer(node->var->type))
      return (Wait){node->at, "its result holds a pointer"};
  }
  FOR_EACH(capture, nest->captures)
    if (capture->is_set && type_holds_pointer(capture->var->type))
      return (Wait){capture->var->at, "it leaves a pointer behind"};
  return state_obstacle(nest);
}
