#include "analysis/effects/effects.h"
#include "analysis/reduce/reduce.h"
#include "ir/openmp.h"
#include "ir/routine.h"

/* A larger temporary is not among the arrays that a launch counts. */
enum { LARGE_TEMPORARY = 4096 };
enum { LARGE_ARRAYS = 1 << 18 };

#define ERRNO_READERS "__errno_location perror warn vwarn err verr"
#define FLAG_READERS                                                                                         \
  "fetestexcept fegetexceptflag fegetenv feholdexcept feupdateenv _mm_getcsr __builtin_ia32_stmxcsr "        \
  "_MM_GET_EXCEPTION_STATE"

static bool names_function(const Node *node, const char *names) {
  return node->kind == NODE_FUNCTION && word_in(node->function->name, names);
}

/* glibc's printf and syslog print it for %m. */
static bool reads_errno(const Node *node) {
  return names_function(node, ERRNO_READERS) || (node->kind == NODE_LITERAL && strstr(node->text, "%m"));
}

static bool leaves_unit(const Node *node) {
  if (node->kind == NODE_CALL && !node_callee(node)) return true;
  const Function *function = node->kind == NODE_FUNCTION ? node->function : NULL;
  return function && (!function->body || function_is_imported(function)) && !function->is_system &&
         !function->library;
}

/* Only a whole program in one file shows that nothing reads errno. */
static void find_readers(Unit *unit) {
  UnitEnvironment *environment = &unit->environment;
  bool has_main = false, is_unclear = environment->may_be_rebuilt;
  FOR_EACH(function, unit->functions) {
    has_main |= same(function->name, "main");
    is_unclear |= function->problem || !function->body;
    FOR_EACH_OF(node, nodes_under(unit->arena, function->body)) {
      environment->may_read_errno |= reads_errno(node) || leaves_unit(node);
      environment->reads_flags |= names_function(node, FLAG_READERS);
    }
  }
  environment->may_read_errno |= !has_main || is_unclear;
  environment->reads_flags |= is_unclear && unit_defines(unit, "FE_ALL_EXCEPT");
}

/* Code in another file may keep scratch for each OpenMP thread, and pick it by omp_get_thread_num. */
static bool may_ask_for_thread(const Unit *unit, const Pragma *pragma) {
  const Directive *directive = pragma->directive;
  if (!directive || !(directive->assumes_independent || directive->kind == DIRECTIVE_TASK)) return false;
  return ANY(
      node,
      nodes_under(unit->arena, pragma->above_function ? pragma->above_function->body : pragma->statement),
      node->kind == NODE_CALL && (call_effects(node) & EFFECT_UNSEEN) &&
          !call_keeps_to(node, EFFECTS_OF_PURE) && !(node_callee(node) && node_callee(node)->is_system));
}

void survey_environment(Unit *unit) {
  UnitEnvironment *environment = &unit->environment;
  if (environment->is_surveyed) return;
  *environment = (UnitEnvironment){.is_surveyed = true, .may_be_rebuilt = unit->origins.files.count > 0};
  find_readers(unit);
  FOR_EACH(pragma, unit->pragmas)
    environment->needs_openmp_threads |= openmp_involves_team(pragma) || may_ask_for_thread(unit, pragma);
  environment->raises_stray_flags =
      environment->reads_flags && (unit_defines(unit, "__clang__") || environment->may_be_rebuilt);
  environment->may_contract = unit_may_contract(unit);
  environment->may_reorder = unit->reorders_floating || unit_defines(unit, "__FAST_MATH__");
  environment->fuses = environment->may_contract && unit_defines(unit, "__OPTIMIZE__") &&
                       !environment->may_be_rebuilt && !unit->options.verify;
}

static unsigned calls_of(const Unit *unit, Node *code) {
  bool has_math_errno = unit->environment.may_be_rebuilt || !unit_defines(unit, "__NO_MATH_ERRNO__");
  unsigned calls = summarise_calls(unit->arena, code, has_math_errno);
  if ((calls & CALLS_SQUARE) && !unit->environment.may_be_rebuilt)
    calls = (calls & ~CALLS_SQUARE) | (unit_defines(unit, "__OPTIMIZE__") ? 0 : CALLS_SET_RANGE);
  return unit->environment.may_read_errno ? calls : calls & (CALLS_ROUND | CALLS_GO_DEEP | CALLS_READ_UNSEEN);
}

bool sets_errno(const Unit *unit, Node *code) {
  return calls_of(unit, code) & (CALLS_SET_ANY | CALLS_SQUARE);
}

/* A copy or a negation raises nothing. */
static bool may_raise_flag(const Node *node) {
  bool computes = node->kind == NODE_BINARY || node->kind == NODE_INCREMENT || node->kind == NODE_CALL ||
                  node->kind == NODE_CAST || (node->kind == NODE_ASSIGN && node->op != OP_NONE);
  bool is_floating = node->type && type_is_floating(node->type);
  FOR_EACH(kid, node->kids) is_floating |= kid && kid->type && type_is_floating(kid->type);
  return computes && is_floating;
}

bool changes_status(const Unit *unit, Node *code) {
  return ANY(node, nodes_under(unit->arena, code), unit->environment.reads_flags && may_raise_flag(node)) ||
         sets_errno(unit, code);
}

bool sets_errno_only_in(const Nest *nest, const Loop *loop) {
  Node *body = KID(loop->node, LOOP_BODY);
  KID(loop->node, LOOP_BODY) = NULL;
  bool is_set_outside = sets_errno(nest->unit, nest->loop);
  KID(loop->node, LOOP_BODY) = body;
  return !is_set_outside;
}

static bool has_unknown_size(const Node *node) {
  if (node->kind == NODE_DECLARE) return node->var->type->kind == TYPE_VLA && !node->var->is_on_heap;
  return (node->kind == NODE_COMPOUND || node->kind == NODE_VALUE_BLOCK) && node->type &&
         node->type->size > LARGE_TEMPORARY;
}

Wait stack_obstacle(Arena *arena, Node *code) {
  int64_t bytes = 0;
  FOR_EACH_OF(var, declared_variables(arena, code))
    if (var->storage == STORAGE_AUTOMATIC && var->type->kind != TYPE_VLA &&
        (bytes += var->type->size) > LARGE_ARRAYS)
      return (Wait){var->at, format(arena, "the large local variable '%s'", var->name)};
  return (Wait){0};
}

static bool compares_floating(const Node *node) {
  if (node->kind == NODE_FUNCTION) return starts_with(node->function->name, "__builtin_is");
  return node->kind == NODE_BINARY && operator_compares(node->op) && type_is_floating(KID(node, 0)->type);
}

static bool is_floating_operation(const Node *node, Operator first, Operator second) {
  return (node->op == first || node->op == second) && node->type && type_is_floating(node->type);
}

static bool bits_may_vary(const Unit *unit, Nodes all, unsigned calls) {
  const UnitEnvironment *environment = &unit->environment;
  bool multiplies = false, adds = false;
  FOR_EACH(node, all) {
    bool is_call = node->kind == NODE_CALL && node->type && type_is_floating(node->type);
    bool is_product = is_floating_operation(node, OP_MUL, OP_DIV);
    multiplies |= is_product || is_call;
    adds |= is_floating_operation(node, OP_ADD, OP_SUB) || (is_product && node->type->kind == TYPE_COMPLEX);
  }
  if (environment->may_reorder || environment->may_be_rebuilt) return multiplies || adds;
  return environment->may_contract && multiplies && (adds || (calls & CALLS_GO_DEEP));
}

static bool has_fixed_loop_around_libm(const Unit *unit, Loops loops) {
  FOR_EACH(loop, loops)
    if (loop->parent && loop->bound && poly_is_constant(loop->bound, &(int64_t){0}) &&
        (calls_of(unit, loop->node) & CALLS_ROUND))
      return true;
  return false;
}

static const Node *speculated_change(const Unit *unit, Nodes all) {
  return FIND(node, all, node->is_speculative && changes_status(unit, node));
}

Environment environment_of(const Unit *unit, Node *code, Loops loops) {
  unsigned calls = calls_of(unit, code);
  Nodes all = nodes_under(unit->arena, code);
  Environment found = {.is_deep = calls & CALLS_GO_DEEP,
                       .sets_errno = calls & (CALLS_SET_ANY | CALLS_SQUARE),
                       .orders_errno = (calls & CALLS_SET_ANY) == CALLS_SET_ANY,
                       .reads_unseen = calls & CALLS_READ_UNSEEN,
                       .speculates = speculated_change(unit, all) != NULL,
                       .rounds_in_libm = calls & CALLS_ROUND,
                       .may_fold_libm = (calls & CALLS_ROUND) && has_fixed_loop_around_libm(unit, loops),
                       .bits_may_vary = bits_may_vary(unit, all, calls)};
  FOR_EACH(node, all) {
    found.is_deep |= has_unknown_size(node);
    found.compares_floating |= compares_floating(node);
  }
  return found;
}

/* Whether the original loop can run after the kernel, and give the bits that the kernel would have. */
static bool can_run_again(const Nest *nest) {
  FOR_EACH(array, nest->arrays) {
    bool is_scalar_result = array->reduction && !array->reduction->is_array;
    if (array->kind == ARRAY_MEMORY && array->is_written && !is_scalar_result) return false;
  }
  return !ANY(reduction, nest->reductions, reduction_depends_on_order(reduction)) &&
         nest->opaque_calls.count == 0 && !nest->unknown_access;
}

static void check_speculated_status(Nest *nest) {
  const Node *change = speculated_change(nest->unit, nodes_under(nest->unit->arena, nest->loop));
  if (!change || can_run_again(nest)) return;
  keep_speculation(nest, change->at,
                   sets_errno(nest->unit, (Node *)change) ? "this may set errno"
                                                          : "this may raise a floating-point flag");
}

bool compares_with_nan(const Reduction *reduction) {
  return type_is_floating(reduction->value.var->type) &&
         (reduction->kind == REDUCE_IGNORING_NAN ||
          (reduction->is_array && reduction->kind == REDUCE_UNLESS_HOLDS));
}

static void check_reductions(Nest *nest) {
  FOR_EACH(reduction, nest->reductions)
    if (nest->unit->environment.reads_flags && reduction->is_array && compares_with_nan(reduction))
      verdict_keep(nest->verdict, nest->directive->at,
                   "the file reads floating-point flags, and each thread's copy of '%s' would raise one by "
                   "starting as NaN",
                   reduction->name);
}

/* Loops that stand in for several stages, and pieces of a wavefront's rows, have orders of their own. */
static void check_order(Nest *nest) {
  bool repeats = nest->wavefront.count > 0 && !sets_errno_only_in(nest, LAST(nest->wavefront));
  if ((nest->is_fusion || repeats) && environment_of(nest->unit, nest->loop, nest->loops).orders_errno)
    verdict_keep(nest->verdict, nest->directive->at,
                 "its calls may set errno to different values, and would not keep their order");
}

void check_environment(Nest *nest) {
  check_speculated_status(nest);
  check_reductions(nest);
  check_order(nest);
}
