/* Finds the races that the source shows in the user's own OpenMP loops. Where data or a lock might rule one
 * out, it says nothing. */
#include "analysis/queries.h"
#include "engine/engine.h"
#include "front/preprocess.h"
#include "ir/liveness.h"
#include "ir/openmp.h"
#include "ir/print.h"
#include "plan/cost.h"
#include "plan/trees.h"
#include "suggest/suggester.h"

#define PROTECTING "critical atomic ordered single master masked"

typedef struct {
  Unit *unit;
  Arena *arena;
  const Pragma *pragma;
  Node *loop;
  const Construct *trial; /* of a bare `amt reduce`, which takes accumulations for no obstacle */
  Races races;
} RaceFinder;

static bool is_protected(const RaceFinder *finder, Location at) {
  return ANY(pragma, finder->unit->pragmas,
             pragma->statement && word_in(openmp_name(finder->arena, pragma), PROTECTING) &&
                 span_holds(span_of(pragma->statement), at));
}

/* Read from the text, since the directive may be dormant or stand under `#ifdef _OPENMP`. */
static bool may_be_threadprivate(const RaceFinder *finder, const Var *var) {
  if (var->storage == STORAGE_AUTOMATIC) return false;
  const char *texts[] = {var->at.file ? var->at.file->text : "", finder->loop->begin.file->text};
  for (int i = 0; i < COUNT_OF(texts); i++)
    for (const char *at = texts[i]; (at = strstr(at, "threadprivate")); at++)
      if (has_word(format(finder->arena, "%.*s", (int)strcspn(at, ")"), at), var->name)) return true;
  return ANY(pragma, finder->unit->pragmas,
             same(openmp_name(finder->arena, pragma), "threadprivate") &&
                 ANY(token, pragma->tokens, token_is(token, var->name)));
}

static bool is_shared(const RaceFinder *finder, const Var *var) {
  return var && !var->type->is_volatile && !openmp_is_private(finder->unit, finder->loop, var) &&
         !may_be_threadprivate(finder, var) &&
         (var->storage != STORAGE_AUTOMATIC ||
          (var->owner == finder->loop->owner &&
           !CONTAINS(declared_variables(finder->arena, finder->loop), (Var *)var)));
}

static void add_race(RaceFinder *finder, const char *name, const Node *write, const Node *other,
                     bool other_writes, const char *fix) {
  if (!ANY(race, finder->races, same(race->name, name)))
    PUSH(finder->arena, finder->races,
         NEW(finder->arena, Race, name, write->at, other->at, other_writes, fix));
}

/* As in `if (i == 0)`, which one iteration alone may pass. */
static bool may_pick_one(const RaceFinder *finder, const Node *node) {
  Vars counters = assigned_variables(finder->arena, KID(finder->loop, LOOP_STEP));
  if (node->kind == NODE_CALL)
    return node_callee(node) && same(node_callee(node)->name, "omp_get_thread_num");
  if (node->kind != NODE_IF && node->kind != NODE_SWITCH && node->kind != NODE_CONDITIONAL) return false;
  Vars told = mentioned_variables(finder->arena, KID(node, 0));
  return !node_contains_kind(KID(node, 0), NODE_INDEX) && told.count > 0 &&
         (node_mentions_any(KID(node, 0), counters) ||
          ALL(var, told, type_is_integer(var->type) && !is_shared(finder, var)));
}

/* Whether every iteration comes to the node, if inner loops run. */
static bool is_unconditional(const Node *code, const Node *node) {
  if (code == node) return true;
  bool branches = code->kind == NODE_IF || code->kind == NODE_SWITCH || code->kind == NODE_CONDITIONAL ||
                  code->op == OP_AND || code->op == OP_OR;
  FOR_EACH(kid, code->kids) {
    if (node_contains(kid, node)) return (!branches || kid_index == 0) && is_unconditional(kid, node);
    if (node_contains_kind(kid, NODE_CONTINUE) || node_contains_kind(kid, NODE_GOTO)) return false;
  }
  return false;
}

static const char *fix_for_scalar(const RaceFinder *finder, const Var *var) {
  Arena *arena = finder->arena;
  const Reduction *reduction =
      FIND(each, finder->trial->nest->reductions, each->value.target && each->value.target->var == var);
  if (reduction && reduction->followers.count == 0)
    return format(arena, "add 'reduction(%s: %s)' to the directive", reduction->op_text, var->name);
  if (is_read_first(arena, var, KID(finder->loop, LOOP_BODY)))
    return "compute it from the loop's counter, or take the directive away";
  bool is_needed = var->storage == STORAGE_AUTOMATIC && is_live_after(var, finder->loop);
  return format(arena, "add '%sprivate(%s)' to the directive", is_needed ? "last" : "", var->name);
}

/* Setting a flag to one constant changes nothing, whoever does it. */
static void check_scalar(RaceFinder *finder, Nodes all, Var *var) {
  Node *body = KID(finder->loop, LOOP_BODY);
  const Node *write = FIND(node, all, node_target(node) && node_target(node)->var == var);
  const Node *read =
      FIND(use, all,
           use->kind == NODE_VAR && use->var == var &&
               !ANY(node, all, node->kind == NODE_ASSIGN && node->op == OP_NONE && KID(node, 0) == use));
  if (ANY(node, all, node->var == var && is_protected(finder, node->at))) return;
  bool is_flag = ALL(
      node, all,
      !node_target(node) || node_target(node)->var != var ||
          (node->kind == NODE_ASSIGN && node->op == OP_NONE && node_constant(KID(node, 1), &(int64_t){0})));
  bool is_sure = is_unconditional(body, write) || (read && !ANY(node, all, may_pick_one(finder, node)));
  if (is_sure && (read || !is_flag))
    add_race(finder, var->name, node_target(write), read ? read : node_target(write), !read,
             fix_for_scalar(finder, var));
}

/* The variable that holds it, or the pointer that leads to it. */
static const Var *holder_of(const Array *array) {
  const Symbol *root = array->root;
  while (root && root->kind == SYMBOL_LOAD) root = root->root;
  return array->var     ? array->var
         : !root        ? NULL
         : root->object ? root->object
         : root->node   ? root->node->var
                        : NULL;
}

static bool is_open_to_all(const RaceFinder *finder, const Array *array) {
  return array->kind == ARRAY_MEMORY && !array->scans && !array->is_only_guarded &&
         !ANY(access, array->accesses, is_protected(finder, access->node->at));
}

static bool is_sure_write(const RaceFinder *finder, const Access *access) {
  return access->is_write && !ANY(index, access->index, index->from_data) &&
         access_is_unconditional(finder->trial->nest->algebra, access);
}

/* Scratch that all iterations use, or totals that several add to. */
static void check_array(RaceFinder *finder, const Array *array) {
  const Access *write = FIND(access, array->accesses, is_sure_write(finder, access));
  const Access *read = FIND(access, array->accesses, !access->is_write);
  if (!write || !is_open_to_all(finder, array) || !is_shared(finder, holder_of(array)) || array->inspection)
    return;
  if (array->reduction && array->reduction->is_array)
    add_race(finder, array->name, write->node, LAST(array->accesses)->node, true,
             "put '#pragma omp atomic' above each update, or name the array in a 'reduction' clause");
  else if (array->is_private && read)
    add_race(finder, array->name, write->node, read->node, false,
             array->var ? format(finder->arena, "add 'private(%s)' to the directive", array->var->name)
                        : "give each thread a buffer of its own");
}

/* The normal form has declared it inside the loop, since each iteration fills it and nothing reads it later.
 */
static void check_dead_scratch(RaceFinder *finder, Nodes all, const Var *var) {
  const Nest *nest = finder->trial->nest;
  const Node *write = FIND(node, all, node_target(node) && node_storage(node_target(node)) == var);
  const Node *read = FIND(use, all,
                          use->kind == NODE_INDEX && node_storage(use) == var && type_is_scalar(use->type) &&
                              !ANY(node, all, node->op == OP_NONE && node_target(node) == use));
  if (write && read && nest->is_respelled && !find_capture(nest->captures, var) &&
      !is_protected(finder, write->at) && is_unconditional(KID(finder->loop, LOOP_BODY), write))
    add_race(finder, var->name, node_target(write), read, false,
             format(finder->arena, "add 'private(%s)' to the directive", var->name));
}

/* A member, or what a pointer leads to. */
static void check_total(RaceFinder *finder, const Reduction *reduction) {
  Node *target = reduction->is_array ? NULL : reduction->value.target;
  Nodes all = nodes_under(finder->arena, KID(finder->loop, LOOP_BODY));
  const Node *update = target && !target->var
                           ? FIND(node, all, node_target(node) && node_equal(node_target(node), target))
                           : NULL;
  if (update && is_shared(finder, node_root(target)) && !is_protected(finder, update->at) &&
      !ANY(node, all, may_pick_one(finder, node)))
    add_race(finder, node_text(finder->arena, target), node_target(update), node_target(update), false,
             "accumulate into a variable that a 'reduction' clause names");
}

/* A parameter of a function with no region may point to each thread's own array, but then no directive would
 * share out a loop along it. */
static void check_dependence(RaceFinder *finder) {
  const Verdict *verdict = finder->trial->verdict;
  const Array *array = verdict->outcome == OUTCOME_REFUSED ? verdict->conflict : NULL;
  const Var *holder = array ? holder_of(array) : NULL;
  if (!holder || !is_open_to_all(finder, array) || verdict->problem->notes.count == 0) return;
  const Loop *own = finder->trial->nest->loops.items[0];
  bool is_passed_in = holder->is_parameter && !openmp_privatises(finder->arena, finder->pragma, holder) &&
                      ALL(access, array->accesses, access_varies_with(access, own));
  Location later = verdict->problem->at, earlier = verdict->problem->notes.items[0]->at;
  const Access *write = FIND(access, array->accesses,
                             access->is_write && (access->node->at.offset == later.offset ||
                                                  access->node->at.offset == earlier.offset));
  if (!write || !(is_shared(finder, holder) || is_passed_in)) return;
  Location other = write->node->at.offset == earlier.offset ? later : earlier;
  add_race(finder, array->name, write->node, &(Node){.at = other},
           !ANY(access, array->accesses, !access->is_write && access->node->at.offset == other.offset),
           "write to a second array, or take the directive away");
}

/* Locks, directives in callees, and text that only -fopenmp would show may order anything. */
static bool may_synchronise(const RaceFinder *finder) {
  Arena *arena = finder->arena;
  Functions callees = functions_reached(arena, finder->loop);
  Nodes all = nodes_under(arena, finder->loop);
  FOR_EACH(callee, callees) PUSH_ALL(arena, all, nodes_under(arena, callee->body));
  const OpenmpClause *team = openmp_clause(arena, finder->pragma, "num_threads if");
  return ANY(node, all,
             node->kind == NODE_FUNCTION && strstr(node->function->name, "lock") && !node->function->body) ||
         ANY(pragma, finder->unit->pragmas,
             openmp_involves_team(pragma) && (CONTAINS(callees, pragma->function) ||
                                              (pragma_lies_in(pragma, finder->loop) &&
                                               !word_in(openmp_name(arena, pragma), PROTECTING)))) ||
         openmp_clause(arena, finder->pragma, "ordered") ||
         (team && word_in(team->text, "num_threads(1) if(0)")) ||
         (!finder->unit->has_openmp && has_token(arena, span_of(finder->loop), "_OPENMP"));
}

static bool has_hidden_clauses(const RaceFinder *finder) {
  return ANY(pragma, finder->unit->pragmas,
             openmp_encloses(finder->arena, pragma, finder->loop) &&
                 ANY(clause, openmp_clauses(finder->arena, pragma),
                     unit_defines(finder->unit, clause->name) ||
                         (word_in(clause->name, OPENMP_PRIVATE_CLAUSES) &&
                          ANY(name, clause->variables, unit_defines(finder->unit, name)))));
}

Races find_races(Unit *unit, const Pragma *pragma) {
  Arena *arena = unit->arena;
  RaceFinder finder = {unit, arena, pragma, pragma->statement};
  if (!node_is_for(finder.loop) || pragma->problem ||
      !(openmp_is(arena, pragma, "for") || openmp_is(arena, pragma, "parallel for")) ||
      may_synchronise(&finder) || has_hidden_clauses(&finder))
    return finder.races;
  bool has_openmp = unit->has_openmp;
  unit->has_openmp = false;
  finder.trial = try_pragma(unit, finder.loop, "amt reduce");
  unit->has_openmp = has_openmp;
  const Nest *nest = finder.trial->nest;
  if (nest->loops.count > 0 && fixed_trips(nest->loops.items[0], 2) < 2) return finder.races;
  Nodes all = nodes_under(arena, KID(finder.loop, LOOP_BODY));
  FOR_EACH_OF(var, assigned_variables(arena, KID(finder.loop, LOOP_BODY)))
    if (type_is_scalar(var->type) && is_shared(&finder, var)) check_scalar(&finder, all, var);
  FOR_EACH_OF(var, mentioned_variables(arena, finder.loop))
    if (type_is_array(var->type) && is_shared(&finder, var)) check_dead_scratch(&finder, all, var);
  FOR_EACH(reduction, nest->reductions) check_total(&finder, reduction);
  FOR_EACH(array, nest->arrays) check_array(&finder, array);
  check_dependence(&finder);
  return finder.races;
}
