#include "analysis/deferred/deferred.h"
#include "analysis/queries.h"

typedef struct {
  const Node *resize;
  const Node *call; /* the outermost that leads to it, or NULL */
} Found;

/* Whether the value is `A_size[dimension]`. */
static bool is_current_size(Arena *arena, Node *value, const DeferredArray *array, int dimension) {
  value = node_without_casts(value);
  const Var *sizes = value->kind == NODE_INDEX ? node_root(value) : NULL;
  int64_t index;
  return sizes && same(sizes->name, format(arena, "%s_size", array->name)) &&
         node_constant(KID(value, 1), &index) && index == dimension;
}

static bool may_change_pitch(Arena *arena, const Node *resize, const DeferredArray *array) {
  for (int d = 1; d < array->levels; d++)
    if (formula_is_deferred(array->extents.items[d]) &&
        !is_current_size(arena, resize_value(resize, d), array, d))
      return true;
  return false;
}

/* Any resize, or with `only` one that may change a pitch of that array. */
static Found find_resize(const Unit *unit, Node *code, const Var *only, Table *visited) {
  FOR_EACH_OF(node, nodes_under(unit->arena, code)) {
    const DeferredArray *array = deferred_resized_by(&unit->deferrals, node);
    if (array && (!only || (array->var == only && may_change_pitch(unit->arena, node, array))))
      return (Found){node};
    const Function *callee = called_function(node);
    if (!callee || !is_first_visit(unit->arena, visited, callee)) continue;
    Found found = find_resize(unit, callee->body, only, visited);
    if (found.resize) return (Found){found.resize, node};
  }
  return (Found){0};
}

/* Not as in `t % 2`, which picks a buffer. */
static bool picks_by(const Node *node, const Var *counter) {
  if (!node || (node->kind == NODE_BINARY && (node->op == OP_MOD || node->op == OP_BIT_AND))) return false;
  if (ANY(kid, node->kids, picks_by(kid, counter))) return true;
  return node->kind == NODE_VAR && node->var == counter;
}

static bool stores_by(Arena *arena, Node *code, Vars counters) {
  FOR_EACH_OF(node, nodes_under(arena, code))
    FOR_EACH(counter, counters)
      if (node_target(node) && node_target(node)->kind != NODE_VAR && picks_by(node_target(node), counter))
        return true;
  return false;
}

/* Analysis gives up at a resize, so only the text can tell steps from points. */
static bool is_time_loop(const Construct *construct) {
  Arena *arena = construct->unit->arena;
  if (construct->directive->kind != DIRECTIVE_STENCIL || construct->is_inner ||
      construct->site->kind != NODE_LOOP)
    return false;
  Vars counters = assigned_variables(arena, KID(construct->site, LOOP_STEP));
  Nodes all = nodes_under(arena, KID(construct->site, LOOP_BODY));
  bool has_sweep = false;
  FOR_EACH(node, all) {
    if (node->kind == NODE_LOOP && stores_by(arena, node, counters)) return false;
    const Function *callee = called_function(node);
    has_sweep |= node->kind == NODE_LOOP || (callee && node_contains_kind(callee->body, NODE_LOOP));
  }
  return has_sweep;
}

void refuse_resizes(Construct *construct) {
  const Unit *unit = construct->unit;
  DirectiveKind kind = construct->directive->kind;
  if (!unit->deferrals.is_used || !construct->site || kind == DIRECTIVE_PIPELINE ||
      kind > DIRECTIVE_RECURSION)
    return;
  if (is_time_loop(construct)) {
    FOR_EACH(nest, construct->delegates) refuse_resizes(nest);
    return;
  }
  Found found = find_resize(unit, construct->site, NULL, &(Table){0});
  if (!found.resize) return;
  construct->remark = NULL;
  construct->delegates.count = 0;
  construct->verdict->outcome = OUTCOME_KEPT;
  construct->verdict->is_approximate = false;
  construct->verdict->conflict = NULL;
  Diagnostic *error =
      verdict_refuse(construct->verdict, found.resize->at,
                     "'%s' is resized inside an iteration of '%s'; give it its size beforehand",
                     deferred_resized_by(&unit->deferrals, found.resize)->name, construct->directive->title);
  if (found.call) diagnostic_note(unit->arena, error, found.call->at, "it is reached through this call");
}

/* The array with a deferred pitch of which this operand is an address, or the element to be assigned. */
static const DeferredArray *array_located_by(const Unit *unit, const Node *parent, const Node *operand) {
  if (!operand || !operand->type || (operand->type->kind != TYPE_POINTER && operand != node_target(parent)))
    return NULL;
  const Var *var = node_root(operand);
  return FIND(array, unit->deferrals.arrays, var && array->var == var && deferred_has_pitch(array));
}

/* `searched` has, for each array, the functions that are known to keep its pitches. */
static void refuse_if_moved(Unit *unit, const DeferredArray *array, Node *operand, Table *searched) {
  Table *harmless = table_find_pointer(searched, array);
  if (!harmless) table_put_pointer(unit->arena, searched, array, harmless = NEW(unit->arena, Table, 0));
  Found found = find_resize(unit, operand, array->var, harmless);
  if (!found.resize) return;
  *harmless = (Table){0};
  Location at = (found.call ? found.call : found.resize)->at;
  FOR_EACH(earlier, unit->diagnostics.all)
    if (earlier->at.file == at.file && earlier->at.offset == at.offset) return;
  Diagnostic *error =
      report(&unit->diagnostics, SEVERITY_ERROR, at,
             "'%s' may change the pitch of '%s', and so move the element that this expression uses",
             found.call ? node_callee(found.call)->name : "dace_write_size", array->name);
  diagnostic_note(unit->arena, error, at, "make the call in a statement of its own");
}

static void check_operands(Unit *unit, const Node *node, Table *searched) {
  if (!operands_are_unordered(node) || deferred_resized_by(&unit->deferrals, node)) return;
  FOR_EACH(operand, node->kids) {
    const DeferredArray *array = array_located_by(unit, node, operand);
    FOR_EACH(other, node->kids)
      if (array && other != operand) refuse_if_moved(unit, array, other, searched);
  }
}

void refuse_moved_elements(Unit *unit) {
  Table searched = {0};
  if (!unit->deferrals.is_used) return;
  FOR_EACH(function, unit->functions)
    FOR_EACH_OF(node, nodes_under(unit->arena, function->body)) check_operands(unit, node, &searched);
}

/* Code that is handed an array cannot resize it, since the pointer would end. */
const char *why_task_resizes(const Construct *task, bool calls_unseen_code) {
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
