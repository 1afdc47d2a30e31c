/* The `amt routine` lines without which a build that compiles file by file would not see what `suggest` saw.
 */
#include "analysis/queries.h"
#include "engine/engine.h"
#include "ir/routine.h"
#include "ir/walk.h"
#include "suggest/suggester.h"

/* One for the caller, and one that makes the function's own file export it. In a common header they are one.
 */
static void add_lines(Arena *arena, Routines routines, RoutineLines *lines) {
  FOR_EACH(routine, routines) {
    PUSH(arena, *lines, (RoutineLine){routine->function, routine});
    if (routine->declaration) PUSH(arena, *lines, (RoutineLine){routine->declaration, routine});
    FOR_EACH(call, routine->calls)
      if (CONTAINS(routines, (Routine *)call.callee))
        PUSH(arena, *lines, (RoutineLine){call.declaration, call.callee});
  }
}

RoutineLines lines_for_loop(Advisor *advisor, Node *loop) {
  RoutineLines lines = {0};
  Arena *arena = advisor->unit->arena;
  if (advisor->unit->imports.count > 0) add_lines(arena, routines_needed(arena, loop), &lines);
  return lines;
}

static bool holds_stencil(Advisor *advisor, Node *node) {
  if (!node || node->type) return false;
  Construct *trial = node_is_for(node) ? try_pragma(advisor->unit, node, "amt map") : NULL;
  if (trial && construct_runs_itself(trial)) return reads_neighbours(trial);
  return ANY(kid, node->kids, holds_stencil(advisor, kid));
}

static bool has_stencil(Advisor *advisor, const Function *function) {
  bool *known = table_find_pointer(&advisor->sweeping, function);
  if (!known) {
    known = NEW(advisor->unit->arena, bool, !function->problem && holds_stencil(advisor, function->body));
    table_put_pointer(advisor->unit->arena, &advisor->sweeping, function, known);
  }
  return *known;
}

/* The calls that every step makes, and those under a test that print nothing. A timer is among them,
 * since data may stay on a device only across one that can be seen. */
static bool collect_calls(Arena *arena, Node *node, bool is_certain, Node *calls) {
  if (!node) return true;
  if (node->kind == NODE_CALL) {
    bool is_opaque = call_effects(node) & (EFFECT_UNSEEN | EFFECT_INPUT_OUTPUT | EFFECT_HIDDEN_STATE);
    if (!is_opaque) PUSH(arena, calls->kids, node);
    if (is_opaque && is_certain) return false;
  }
  return ALL(kid, node->kids,
             collect_calls(arena, kid, is_certain && (node->kind != NODE_IF || kid_index == 0), calls));
}

RoutineLines lines_for_time_loop(Advisor *advisor, Node *loop, bool holds_pragmas) {
  Arena *arena = advisor->unit->arena;
  Node *calls = NODE(arena, NODE_BLOCK, NULL);
  RoutineLines lines = advisor->unit->imports.count > 0 && collect_calls(arena, loop, true, calls)
                           ? lines_for_loop(advisor, calls)
                           : (RoutineLines){0};
  bool times_sweeps = holds_pragmas && ANY(call, calls->kids, call_effects(call) & EFFECT_READS_CLOCK);
  bool has_sweeps =
      lines.count > 0 &&
      (times_sweeps || ANY(function, functions_reached(arena, calls), has_stencil(advisor, function)) ||
       holds_stencil(advisor, KID(loop, LOOP_BODY)));
  return has_sweeps ? lines : (RoutineLines){0};
}
