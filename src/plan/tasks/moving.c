/* A task that runs on another thread is printed into a function of its own, with its loops' launches. */
#include "analysis/effects/effects.h"
#include "plan/group/grouping.h"
#include "plan/tasks/graphs.h"

static bool is_entered(const Node *node, bool in_switch, Nodes all) {
  if (!node) return false;
  int jumps = 0;
  if (node->kind == NODE_LABEL)
    FOR_EACH(other, all) jumps += other->kind == NODE_GOTO && other->label == node->label;
  if (ANY(kid, node->kids, is_entered(kid, in_switch || node->kind == NODE_SWITCH, all))) return true;
  return node->kind == NODE_LABEL ? jumps < node->label->uses : node->kind == NODE_CASE && !in_switch;
}

bool can_enclose(Arena *arena, Node *statement) {
  return !statement->shares_macro && !is_entered(statement, false, nodes_under(arena, statement));
}

static void add_variable(Task *task, Var *var, Vars declared) {
  Arena *arena = task->construct->unit->arena;
  if (!var || var->storage == STORAGE_FILE || var->is_size || CONTAINS(declared, var) ||
      CONTAINS(task->variables, var))
    return;
  PUSH(arena, task->variables, var);
  FOR_EACH_OF(node, nodes_under(arena, var->type->kind == TYPE_VLA ? var->type->count : NULL))
    add_variable(task, node->var, declared);
}

static bool add_constant(Task *task, const Node *statement, const char *name) {
  Unit *unit = task->construct->unit;
  ClauseInputs inputs = {0};
  add_clause_inputs(unit, statement, name, &inputs);
  const char *body = table_find_name(&unit->macros, name);
  if (inputs.inputs.count > 0 || inputs.is_opaque || body[0] == '(') return false;
  if (has_name(task->constants, name)) return true;
  PUSH(unit->arena, task->constants, var_new(unit->arena, name, &type_index));
  LAST(task->constants)->spelling = "0";
  return true;
}

/* The user's macros do not apply where the task is printed, and its function's enumerators are not seen. */
static bool move_clause(Task *task, const Node *statement, const char *clause, Vars declared) {
  Unit *unit = task->construct->unit;
  Tokens tokens = clause ? tokens_at(unit->arena, clause, statement->begin) : (Tokens){0};
  FOR_EACH(token, tokens) {
    if (token.kind != TOKEN_NAME || (token_index > 0 && word_in(tokens.items[token_index - 1].text, ". ->")))
      continue;
    Var *var = variable_in_scope(unit, statement, token.text);
    if (table_find_name(&unit->macros, token.text)) {
      if (!add_constant(task, statement, token.text)) return false;
    } else if (var) {
      add_variable(task, var, declared);
      if (!CONTAINS(declared, var) && type_is_scalar(var->type))
        add_touch(unit->arena, &task->effects.touches, (Touch){var, 0, var->type->size});
    } else if (has_token(unit->arena, (Span){statement->owner->begin, statement->begin.offset}, "enum")) {
      return false;
    }
  }
  return true;
}

static bool move_section(Task *task, const Node *statement, Section section, Vars declared) {
  bool moves = true;
  FOR_EACH(range, section.ranges)
    moves = moves && move_clause(task, statement, section.path, declared) &&
            move_clause(task, statement, range.first, declared) &&
            move_clause(task, statement, range.count, declared);
  return moves;
}

static bool move_clauses(Task *task, const Node *statement, const Directive *directive, Vars declared) {
  bool moves = move_clause(task, statement, directive->threads, declared) &&
               move_clause(task, statement, directive->time_tile, declared);
  FOR_EACH(size, directive->tile) moves = moves && move_clause(task, statement, size, declared);
  FOR_EACH(clause, directive->reductions)
    moves = moves && move_section(task, statement, clause.target, declared);
  FOR_EACH(section, directive->privates) moves = moves && move_section(task, statement, section, declared);
  return moves;
}

static bool is_on_annotated_code(const Pragma *pragma) {
  return pragma->statement && directive_above(pragma->statement) && !pragma_has_word(pragma, "target");
}

static const char *pragma_obstacle(Task *task, const Pragma *pragma, Vars declared) {
  const Unit *unit = task->construct->unit;
  const Directive *directive = pragma->directive;
  if (pragma->function != task->statement->owner || directive == task->construct->directive) return NULL;
  if (pragma_sets_floating_options(pragma)) return "a pragma that sets floating-point options";
  if (pragma->statement != task->statement && !span_holds(span_of(task->statement), pragma->at)) return NULL;
  if (!directive)
    return unit->has_openmp && pragma_is(pragma, "omp") && !pragma_has_word(pragma, "simd") &&
                   !(is_on_annotated_code(pragma) && pragma_has_word(pragma, "parallel"))
               ? "an OpenMP directive"
               : NULL;
  if (directive->kind >= DIRECTIVE_MOVE || pragma_has_word(pragma, "resident"))
    return format(unit->arena, "the '%s' inside it; put that in a function", directive->title);
  return move_clauses(task, pragma->statement, directive, declared) ? NULL
                                                                    : "a name in this pragma's clauses";
}

/* A compound literal is an obstacle only if it may outlive the task, which takes its address. */
static Node *without_compound_values(Arena *arena, Node *node) {
  if (!node) return NULL;
  Node *copy = node_detach(arena, node);
  FOR_EACH(kid, node->kids) {
    KID(copy, kid_index) = without_compound_values(arena, kid);
    if (kid && kid->kind == NODE_COMPOUND && !type_is_array(kid->type) && node->kind != NODE_ADDRESS &&
        node->kind != NODE_MEMBER)
      KID(copy, kid_index)->kind = NODE_INITIALIZER;
  }
  return copy;
}

static const char *find_variables(Task *task, Location *at) {
  Unit *unit = task->construct->unit;
  Wait obstacle = find_printing_obstacle(unit->arena, without_compound_values(unit->arena, task->statement));
  if (!obstacle.reason) obstacle = stack_obstacle(unit->arena, task->statement);
  *at = obstacle.at;
  if (obstacle.reason)
    return starts_with(obstacle.reason, "a jump") ? "a jump into or out of it" : obstacle.reason;
  Vars declared = declared_variables(unit->arena, task->statement);
  FOR_EACH(pragma, unit->pragmas) {
    const char *reason = pragma_obstacle(task, pragma, declared);
    *at = pragma->at;
    if (reason) return reason;
  }
  FOR_EACH_OF(node, nodes_under(unit->arena, task->statement)) add_variable(task, node->var, declared);
  *at = task->statement->begin;
  FOR_EACH(touch, task->effects.touches) {
    if (variable_in_scope(unit, task->statement, touch.var->name) == touch.var)
      add_variable(task, touch.var, declared);
    if (touch.var->is_register && touch.is_write)
      return format(unit->arena, "the register variable '%s'", touch.var->name);
  }
  return NULL;
}

void prepare_to_move(Task *task) {
  Location at = task->statement->begin;
  const char *reason =
      task->statement->shares_macro ? "a macro that also holds other code" : find_variables(task, &at);
  task->runs_in_place = reason != NULL;
  if (reason)
    verdict_keep(task->construct->verdict, at, "it cannot run on another thread, because of %s", reason);
}
