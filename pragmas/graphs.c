/* The structure of task graphs. */
#include "ir/graph.h"
#include "ir/walk.h"
#include "pragmas/lower.h"

static bool is_kind(const Construct *construct, DirectiveKind kind) {
  return construct->directive->kind == kind && construct->site;
}

/* The innermost. A task's own statement may be a graph. */
static Construct *graph_around(Constructs constructs, const Node *statement) {
  Construct *found = NULL;
  FOR_EACH(graph, constructs)
    if (is_kind(graph, DIRECTIVE_GRAPH) && graph->site != statement && node_contains(graph->site, statement))
      found = graph;
  return found;
}

static bool is_declaration(const Node *statement) {
  return statement->kind == NODE_SEQUENCE && statement->begin.file->text[statement->begin.offset] != ';' &&
         statement->kids.count > 0 && LAST(statement->kids)->kind == NODE_DECLARE;
}

static bool check_place(Unit *unit, const Construct *task, const Construct *graph) {
  Location at = task->directive->at;
  const Directive *first = directive_of_kind(task->site, DIRECTIVE_TASK);
  if (!graph)
    report(&unit->diagnostics, SEVERITY_ERROR, at, "'casper task' must stand inside a 'casper graph' block");
  else if (!CONTAINS(graph->site->kids, task->site))
    report_with_note(
        unit, at,
        "a task runs once each time its graph is reached, so it must stand directly in the graph's block",
        graph->directive->at, "the graph is here");
  else if (is_declaration(task->site))
    report_with_note(unit, at, "a task must be a statement, not a declaration", task->site->begin,
                     "declare the variable before the graph, and assign it here");
  else if (first != task->directive)
    report_with_note(unit, at, "one statement cannot be two tasks", first->at, "the first pragma is here");
  else
    return true;
  return false;
}

static Task *task_named(const Graph *graph, const char *name) {
  return FIND(task, graph->tasks, task->construct->directive->name && same(task->construct->name, name));
}

static void report_unknown(Unit *unit, const Graph *graph, Token name) {
  Strings names = {0};
  FOR_EACH(task, graph->tasks)
    if (task->construct->directive->name) PUSH(unit->arena, names, task->construct->name);
  const char *guess = closest_word(name.text, names);
  report(&unit->diagnostics, SEVERITY_ERROR, name.at, "this graph has no task named '%s'%s", name.text,
         guess ? format(unit->arena, "; did you mean '%s'?", guess) : "")
      ->fix = guess;
}

static void link_after(Unit *unit, const Graph *graph, Task *task, Token name) {
  Task *other = task_named(graph, name.text);
  if (!other)
    report_unknown(unit, graph, name);
  else if (other == task)
    report(&unit->diagnostics, SEVERITY_ERROR, name.at, "the task '%s' cannot come after itself", name.text);
  else if (INDEX_OF(graph->tasks, other) > INDEX_OF(graph->tasks, task))
    report_with_note(unit, name.at,
                     format(unit->arena, "'after' names only earlier tasks, and '%s' comes later", name.text),
                     other->construct->directive->at, "move this task above the other");
  else
    PUSH_UNIQUE(unit->arena, task->named, other);
}

static void check_names(Unit *unit, const Graph *graph) {
  FOR_EACH(task, graph->tasks) {
    const Directive *directive = task->construct->directive;
    const Task *first = directive->name ? task_named(graph, directive->name) : task;
    if (first != task)
      report_with_note(unit, directive->at,
                       format(unit->arena, "this graph already has a task named '%s'", directive->name),
                       first->construct->directive->at, "the first is here");
    FOR_EACH(name, directive->after) link_after(unit, graph, task, name);
  }
}

/* After an error in another pragma, a graph or a task may only seem to be missing. */
void lower_graphs(Unit *unit, Constructs constructs) {
  if (diagnostics_have_errors(&unit->diagnostics)) return;
  FOR_EACH(construct, constructs) {
    if (is_kind(construct, DIRECTIVE_GRAPH)) construct->graph = NEW(unit->arena, Graph, 0);
    if (!is_kind(construct, DIRECTIVE_TASK)) continue;
    Construct *graph = graph_around(constructs, construct->site);
    if (!check_place(unit, construct, graph)) continue;
    construct->task = NEW(unit->arena, Task, construct, construct->site);
    PUSH(unit->arena, graph->graph->tasks, construct->task);
  }
  if (diagnostics_have_errors(&unit->diagnostics)) return;
  FOR_EACH(construct, constructs)
    if (construct->graph) check_names(unit, construct->graph);
}
