/* Whether a recursive function can be copied and run on other threads, and how much one call does. */
#include "ir/recursion.h"

#include "analysis/passes.h"
#include "ir/identity.h"
#include "ir/quota.h"

enum { LIBRARY_CALL_WORK = 40, HEAVY_WORK = 2000 };

static bool is_written_out(const Node *body) {
  return body->begin.file && body->begin.file == body->end.file &&
         body->begin.file->text[body->begin.offset] == '{' &&
         body->end.file->text[body->end.offset - 1] == '}';
}

static const char *definition_obstacle(const Recursion *recursion) {
  const Function *function = recursion->function;
  if (function->problem) return function->problem;
  if (!has_self_call(recursion, function->body)) return "the function does not call itself";
  if (!is_written_out(function->body)) return "the function's body comes from a macro";
  if (function->is_weak) return "the function is weak, so the linker may replace it";
  if (function->is_inline_only)
    return "the function is inline but not static, so it cannot call generated code";
  if (function->type->has_prototype && function->type->is_variadic) return "the function is variadic";
  if (node_count(function->body) > MAX_LOOP_NODES) return "the function is too large";
  return same(function->name, "main") ? "'main' cannot be copied" : NULL;
}

/* The function is printed anew from its tree. */
static void check_copied(Construct *construct, const Recursion *recursion, const Node *node) {
  const Var *var = node->var;
  check_type(construct->verdict, var ? var->type : node->type, node->at);
  check_spelling(construct->verdict, node);
  if (node->kind == NODE_UNSUPPORTED)
    verdict_keep(construct->verdict, node->at, "pragmacc cannot analyse %s", node->text);
  if (is_self_call(recursion, node) && node->kids.count != recursion->function->parameters.count + 1)
    verdict_keep(construct->verdict, node->at, "this call does not match the function's parameters");
  if (var && var->storage == STORAGE_FILE && starts_with(var->name, GENERATED_PREFIX))
    verdict_keep(construct->verdict, node->at, "generated code has names that start like '%s'; rename it",
                 var->name);
  if (node->kind == NODE_DECLARE && (var->storage == STORAGE_FILE || var->is_external))
    verdict_keep(construct->verdict, node->at, "'%s' is declared in the function; declare it at file scope",
                 var->name);
}

/* Each copy of the function has static variables of its own. */
static void check_statics(Construct *construct, const Recursion *recursion, Nodes all) {
  FOR_EACH(node, all)
    if (node->kind == NODE_DECLARE && node->var->storage == STORAGE_STATIC_LOCAL &&
        ((!recursion->is_pure && !node->var->is_const) ||
         address_is_observed(construct->unit->arena, recursion->function->body, node->var, NULL)))
      verdict_keep(construct->verdict, node->at,
                   "'%s' is a static variable of the function; move it to file scope", node->var->name);
  if (function_name_is_observed(construct->unit->arena, recursion->function->body, NULL))
    verdict_keep(construct->verdict, construct->directive->at,
                 "the address of '__func__' is compared or handed on");
}

static bool is_null(Node *pointer) {
  return node_without_casts(pointer)->kind == NODE_INTEGER && node_without_casts(pointer)->value == 0;
}

static bool sees_address(Node *node) {
  if (node->kids.count == 0 || !KID(node, 0) || !KID(node, 0)->type ||
      KID(node, 0)->type->kind != TYPE_POINTER)
    return false;
  if (node->kind == NODE_CAST) return node->type->kind == TYPE_INTEGER;
  return node->kind == NODE_BINARY && (operator_compares(node->op) || node->op == OP_SUB) &&
         KID(node, 1)->type->kind == TYPE_POINTER && !is_null(KID(node, 0)) && !is_null(KID(node, 1));
}

static void check_reached(Construct *construct, Recursion *recursion, const Function *function) {
  FOR_EACH_OF(node, nodes_under(construct->unit->arena, function->body)) {
    const Type *type = node->var ? node->var->type : node->type;
    recursion->sees_addresses |= sees_address(node);
    if (type && type->is_volatile)
      verdict_keep(construct->verdict, node->at, "the order of volatile accesses must not change");
    if (node->var && node->var->is_thread_local)
      verdict_keep(construct->verdict, node->at, "other threads would have their own '%s'", node->var->name);
    if (node->kind == NODE_FUNCTION && node->function->library &&
        (node->function->effects & EFFECTS_OF_THREAD))
      verdict_keep(construct->verdict, node->at, "'%s' belongs to the calling thread",
                   same(node->function->name, "__errno_location") ? "errno" : node->function->name);
    if (is_self_call(recursion, node) && function != recursion->function)
      verdict_keep(construct->verdict, node->at, "it also calls itself through '%s'", function->name);
  }
}

static void check_pragmas(Construct *construct, const Recursion *recursion) {
  FOR_EACH(pragma, construct->unit->pragmas) {
    if ((!pragma->function || pragma->function == recursion->function) &&
        pragma_sets_floating_options(pragma))
      verdict_keep(construct->verdict, pragma->at,
                   "this pragma sets floating-point options for a part of the file");
    if (construct->unit->has_openmp && pragma_is(pragma, "omp") &&
        CONTAINS(recursion->reached, pragma->function))
      verdict_keep(construct->verdict, pragma->at, "'%s' has an OpenMP directive that -fopenmp makes live",
                   pragma->function->name);
  }
}

/* HEAVY_WORK stands for any amount. */
static int work_of(const Recursion *recursion, const Node *node, int depth) {
  if (!node) return 0;
  if (node->kind == NODE_LOOP || node->kind == NODE_GOTO || depth > MAX_INLINE_DEPTH) return HEAVY_WORK;
  const Function *callee = called_function(node);
  int work = node->kids.count > 0 && node->kind != NODE_CAST;
  if (node->kind == NODE_CALL && callee != recursion->function)
    work += has_known_body(callee)    ? work_of(recursion, callee->body, depth + 1)
            : is_library_math(callee) ? LIBRARY_CALL_WORK
                                      : HEAVY_WORK;
  FOR_EACH(kid, node->kids)
    if (work < HEAVY_WORK) work += work_of(recursion, kid, depth);
  return work < HEAVY_WORK ? work : HEAVY_WORK;
}

static bool depends_only_on(const Node *node, const Var *parameter) {
  if (!node) return true;
  if (node->kind == NODE_CALL || node->kind == NODE_INDEX || (node->var && node->var != parameter))
    return false;
  return ALL(kid, node->kids, depends_only_on(kid, parameter));
}

static bool shrinks(Node *argument, const Var *parameter) {
  argument = node_without_casts(argument);
  return depends_only_on(argument, parameter) && argument->kind == NODE_BINARY &&
         node_mentions(KID(argument, 0), parameter) &&
         (argument->op == OP_SUB || argument->op == OP_DIV || argument->op == OP_SHR);
}

/* The parameter decides every branch and shrinks in every call, so a smaller value means no more work. */
static bool is_size(const Recursion *recursion, Nodes all, int index) {
  const Var *parameter = recursion->function->parameters.items[index];
  if (parameter->type->kind != TYPE_INTEGER || parameter->address_taken ||
      node_assigns(recursion->function->body, parameter))
    return false;
  FOR_EACH(node, all) {
    bool branches = is_branching(node) && (!node->type || has_self_call(recursion, node));
    if (branches && !depends_only_on(KID(node, 0), parameter)) return false;
    if (is_self_call(recursion, node) && !shrinks(KID(node, index + 1), parameter)) return false;
  }
  return true;
}

static void measure(Recursion *recursion, Nodes all) {
  int work = work_of(recursion, recursion->function->body, 0);
  if (work == HEAVY_WORK) return;
  recursion->work = work;
  FOR_EACH(parameter, recursion->function->parameters)
    if (!recursion->size && is_size(recursion, all, parameter_index)) recursion->size = parameter;
}

Recursion *analyse_recursion(Construct *construct) {
  Arena *arena = construct->unit->arena;
  Function *function = construct->site->owner;
  Recursion *recursion = NEW(arena, Recursion, .function = function);
  const char *obstacle = definition_obstacle(recursion);
  if (obstacle) verdict_keep(construct->verdict, construct->directive->at, "%s", obstacle);
  Nodes all = nodes_under(arena, NODE(arena, NODE_SEQUENCE, NULL, function->prologue, function->body));
  if (obstacle) return NULL;
  FOR_EACH(parameter, function->parameters) check_type(construct->verdict, parameter->type, parameter->at);
  FOR_EACH(node, all) check_copied(construct, recursion, node);
  if (!verdict_is_fast(construct->verdict)) return NULL;
  find_sharing(construct, recursion);
  FOR_EACH(reached, recursion->reached) check_reached(construct, recursion, reached);
  check_statics(construct, recursion, all);
  check_pragmas(construct, recursion);
  measure(recursion, all);
  return verdict_is_fast(construct->verdict) ? recursion : NULL;
}
