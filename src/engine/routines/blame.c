/* What a loop's verdict says of bodies from other files. */
#include "analysis/queries.h"
#include "engine/routines/routines.h"
#include "ir/nest.h"
#include "ir/walk.h"

static bool is_unnamed(const Function *function) {
  return ANY(routine, function->routines, routine->declaration && !routine->declaration->is_named);
}

static bool holds(const Function *function, Location at) {
  return function_is_imported(function) && span_holds((Span){function->begin, function->end.offset}, at);
}

static void note_call(const Construct *construct, Diagnostic *problem) {
  Arena *arena = construct->unit->arena;
  const Node *call = FIND(node, nodes_under(arena, construct->site),
                          node->kind == NODE_CALL && node_callee(node) &&
                              ANY(function, functions_reached(arena, node), holds(function, problem->at)));
  if (call) diagnostic_note(arena, problem, call->at, "the loop calls '%s' here", node_callee(call)->name);
}

/* Whether a file compiles must not depend on which others share its command line. */
void account_for_imports(Construct *construct) {
  Verdict *verdict = construct->verdict;
  FOR_EACH(delegate, construct->delegates) account_for_imports(delegate);
  if (!construct->nest || !construct->site || verdict_is_fast(verdict)) return;
  if (verdict->outcome == OUTCOME_REFUSED && ANY(function, construct->nest->inlined, is_unnamed(function))) {
    verdict->outcome = OUTCOME_KEPT;
    verdict->problem->severity = SEVERITY_WARNING;
    verdict->resists_assumption = true;
    verdict->obstacles.count = 0;
  }
  note_call(construct, verdict->problem);
  FOR_EACH(obstacle, verdict->obstacles)
    if (obstacle != verdict->problem) note_call(construct, obstacle);
}
