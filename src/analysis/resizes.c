#include "analysis/resizes.h"

#include "ir/walk.h"

typedef struct {
  const Node *resize;
  const Node *call; /* the outermost that leads to it, or NULL */
} Found;

/* `only` is NULL if any array counts. */
static Found find_resize(const Unit *unit, Node *code, const Var *only, Table *visited) {
  Nodes all = nodes_under(unit->arena, code);
  FOR_EACH(node, all) {
    const DeferredArray *array = deferred_resized_by(&unit->deferrals, node);
    if (array && (!only || array->var == only)) return (Found){node};
    const Function *callee = node->kind == NODE_CALL ? node_callee(node) : NULL;
    if (!callee || table_find_pointer(visited, callee)) continue;
    table_put_pointer(unit->arena, visited, callee, callee);
    Found found = find_resize(unit, callee->body, only, visited);
    if (found.resize) return (Found){found.resize, node};
  }
  return (Found){0};
}

/* Not as in `t % 2`, which picks a buffer. */
static bool picks_by(const Node *node, const Var *counter) {
  if (!node || (node->kind == NODE_BINARY && (node->op == OP_MOD || node->op == OP_BIT_AND))) return false;
  FOR_EACH(kid, node->kids)
    if (picks_by(kid, counter)) return true;
  return node->kind == NODE_VAR && node->var == counter;
}

static bool stores_by(Arena *arena, Node *code, Vars counters) {
  Nodes all = nodes_under(arena, code);
  FOR_EACH(node, all)
    FOR_EACH(counter, counters)
      if (node_target(node) && node_target(node)->kind != NODE_VAR && picks_by(node_target(node), counter))
        return true;
  return false;
}

/* Analysis gives up at a resize, so only the text can tell steps from points. */
static bool is_time_loop(const Pattern *pattern) {
  Arena *arena = pattern->unit->arena;
  if (pattern->directive->kind != DIRECTIVE_STENCIL || pattern->is_nest || pattern->site->kind != NODE_LOOP)
    return false;
  Vars counters = assigned_variables(arena, KID(pattern->site, LOOP_STEP));
  Nodes all = nodes_under(arena, KID(pattern->site, LOOP_BODY));
  bool has_sweep = false;
  FOR_EACH(node, all) {
    if (node->kind == NODE_LOOP && stores_by(arena, node, counters)) return false;
    const Function *callee = node->kind == NODE_CALL ? node_callee(node) : NULL;
    has_sweep |= node->kind == NODE_LOOP || (callee && node_contains_kind(callee->body, NODE_LOOP));
  }
  return has_sweep;
}

void refuse_resizes(Pattern *pattern) {
  const Unit *unit = pattern->unit;
  DirectiveKind kind = pattern->directive->kind;
  if (!unit->deferrals.is_used || !pattern->site || kind == DIRECTIVE_PIPELINE || kind > DIRECTIVE_RECURSION)
    return;
  if (is_time_loop(pattern)) {
    FOR_EACH(nest, pattern->nests) refuse_resizes(nest);
    return;
  }
  Found found = find_resize(unit, pattern->site, NULL, &(Table){0});
  if (!found.resize) return;
  pattern->remark = NULL;
  pattern->nests.count = 0;
  pattern->outcome = OUTCOME_KEPT;
  pattern->is_approximate = false;
  pattern->conflict = NULL;
  Diagnostic *error = pattern_refuse(
      pattern, found.resize->at, "'%s' is resized inside an iteration of '%s'; give it its size beforehand",
      deferred_resized_by(&unit->deferrals, found.resize)->name, pattern->directive->title);
  if (found.call) diagnostic_note(unit->arena, error, found.call->at, "it is reached through this call");
}

/* No call can resize an automatic array or a parameter. */
static const DeferredArray *resizable_array_of(const Unit *unit, const Node *element) {
  const Var *var = node_root(element);
  FOR_EACH(array, unit->deferrals.arrays)
    if (var && array->var == var && array->kind < DEFERRED_AUTOMATIC) return array;
  return NULL;
}

/* `searched` has, for each array, the functions that are known not to resize it. */
static void warn_if_moved(Unit *unit, Node *node, Table *searched) {
  if (node->kind != NODE_INDEX && node->kind != NODE_ASSIGN) return;
  const DeferredArray *array = resizable_array_of(unit, KID(node, 0));
  if (!array) return;
  Table *harmless = table_find_pointer(searched, array);
  if (!harmless) table_put_pointer(unit->arena, searched, array, harmless = NEW(unit->arena, Table, 0));
  const Node *call = find_resize(unit, KID(node, 1), array->var, harmless).call;
  if (!call) return;
  *harmless = (Table){0};
  Diagnostic *warning = report(&unit->diagnostics, SEVERITY_WARNING, call->at,
                               "'%s' may resize '%s', and so move the element that this expression uses",
                               node_callee(call)->name, array->name);
  diagnostic_note(unit->arena, warning, call->at, "make the call in a statement of its own");
}

void warn_of_moved_elements(Unit *unit) {
  Table searched = {0};
  if (!unit->deferrals.is_used) return;
  FOR_EACH(function, unit->functions) {
    Nodes all = nodes_under(unit->arena, function->body);
    FOR_EACH(node, all) warn_if_moved(unit, node, &searched);
  }
}

/* Code that is handed an array cannot resize it, since the pointer would end. */
const char *why_task_resizes(const Pattern *task, bool calls_unseen_code) {
  const Unit *unit = task->unit;
  if (!unit->deferrals.is_used) return NULL;
  Found found = find_resize(unit, task->site, NULL, &(Table){0});
  if (found.resize)
    return format(unit->arena, "it resizes '%s'", deferred_resized_by(&unit->deferrals, found.resize)->name);
  FOR_EACH(section, task->directive->outputs) {
    const DeferredArray *array =
        deferred_named(&unit->deferrals, task->site->owner, section.at, section.path);
    if (calls_unseen_code && array && array->kind <= DEFERRED_EXTERN_IN_BLOCK &&
        !(array->var && node_mentions(task->site, array->var)))
      return format(unit->arena, "a function with no visible body may resize '%s'", array->name);
  }
  return NULL;
}
