/* Cuts a graph at each statement that is ordered against all others. Those stay where they are, so they may
 * declare variables and jump. */
#include "plan/plan.h"
#include "plan/tasks/graphs.h"
#include "plan/trees.h"

enum { MOST_TASKS = 64 }; /* the runtime has a bit for each */

typedef VEC(Batch *) Batches;

/* All clauses of a batch are evaluated above its first task, so macros must not change in between. */
static bool are_neighbours(Arena *arena, const Node *first, const Node *second) {
  if (first->begin.file != second->begin.file) return false;
  Lexer lexer = {arena, first->begin.file, first->begin.offset};
  for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END && token.end <= second->begin.offset;) {
    Tokens line = token_starts_directive(token) ? lexer_rest_of_line(&lexer) : (Tokens){0};
    if (line.count > 0 && word_in(line.items[0].text, "define undef include")) return false;
  }
  return true;
}

static bool can_join(const Batch *batch, const Task *task) {
  const Task *last = LAST(batch->tasks);
  const Node *block = batch->graph->site;
  for (int i = INDEX_OF(block->kids, last->statement) + 1; KID(block, i) != task->statement; i++)
    if (!is_empty_statement(KID(block, i))) return false;
  return !last->runs_in_place && !task->runs_in_place && batch->tasks.count < MOST_TASKS &&
         are_neighbours(task->construct->unit->arena, last->statement, task->statement);
}

static bool is_written_in(const Batch *batch, const Var *var) {
  return ANY(task, batch->tasks, task_touches(task, var, true));
}

static void add_captures(Construct *construct, Vars variables) {
  Arena *arena = construct->unit->arena;
  FOR_EACH(var, variables)
    if (!find_capture(construct->batch->captures, var))
      PUSH(arena, construct->batch->captures,
           NEW(arena, Capture, var, var_is_in_memory(var) || is_written_in(construct->batch, var),
               .is_read = true));
}

static Construct *construct_of_batch(Unit *unit, Batch *batch) {
  const Task *first = batch->tasks.items[0];
  Construct *construct = construct_new(
      unit, batch->tasks.count > 1 ? batch->graph->directive : first->construct->directive, NULL);
  construct->batch = batch;
  construct->begin = statement_insertion_point(first->statement);
  construct->site = NEW(unit->arena, Node, .kind = NODE_BLOCK, .begin = first->statement->begin,
                        .end = LAST(batch->tasks)->statement->end, .owner = first->statement->owner);
  FOR_EACH(task, batch->tasks) {
    PUSH(unit->arena, construct->site->kids, task->statement);
    if (batch->tasks.count == 1) continue;
    add_captures(construct, task->variables);
    add_captures(construct, task->constants);
  }
  return construct;
}

static Batches batches_of(Construct *graph) {
  Arena *arena = graph->unit->arena;
  Batches batches = {0};
  FOR_EACH(task, graph->graph->tasks) {
    if (!task->runs_in_place) prepare_to_move(task);
    if (batches.count == 0 || !can_join(LAST(batches), task)) PUSH(arena, batches, NEW(arena, Batch, graph));
    PUSH(arena, LAST(batches)->tasks, task);
  }
  return batches;
}

static void describe_batch(Construct *graph, const Batch *batch) {
  Arena *arena = graph->unit->arena;
  Strings names = {0};
  FOR_EACH(task, batch->tasks) PUSH(arena, names, task->construct->name);
  PUSH(arena, graph->findings, (Finding){names.count > 1 ? "together" : "alone", join(arena, names, ", ")});
}

static void plan_graph(Construct *graph, Constructs *result) {
  Unit *unit = graph->unit;
  Batches batches = batches_of(graph);
  bool has_counted = false;
  FOR_EACH(batch, batches) {
    link_batch(batch, batch_index > 0 ? batches.items[batch_index - 1] : NULL);
    describe_batch(graph, batch);
    batch->is_first = batch->tasks.count > 1 && !has_counted;
    has_counted |= batch->is_first;
    if (can_enclose(unit->arena, batch->tasks.items[0]->statement))
      PUSH(unit->arena, *result, construct_of_batch(unit, batch));
  }
}

Constructs plan_graphs(Unit *unit, Constructs constructs) {
  Constructs result = {0};
  for (int i = constructs.count - 1; i >= 0; i--) {
    Construct *graph = constructs.items[i];
    if (!graph->graph) continue;
    const Function *owner = graph->site->owner;
    if (lies_in_iteration(graph, constructs))
      graph->remark = "serial, inside an iteration of another pattern";
    else if (owner->is_inline_only)
      verdict_keep(graph->verdict, graph->directive->at,
                   "'%s' is inline but not static, so it cannot call generated code", owner->name);
    else if (!unit_can_edit(unit, graph->site->begin.file))
      verdict_keep(graph->verdict, graph->directive->at,
                   "its file comes in by -include or through a system header");
    if (graph->remark || !verdict_is_fast(graph->verdict))
      FOR_EACH(task, graph->graph->tasks) task->construct->remark = "in order, as written";
    else
      plan_graph(graph, &result);
  }
  return result;
}
