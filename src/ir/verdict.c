#include "ir/verdict.h"

Verdict *verdict_new(Unit *unit, const Directive *directive) {
  return NEW(unit->arena, Verdict, unit, directive);
}

static bool is_named_already(const Verdict *verdict, const Diagnostic *problem) {
  return ANY(obstacle, verdict->obstacles, same(obstacle->message, problem->message));
}

static Diagnostic *add_obstacle(Verdict *verdict, Location at, const char *message) {
  Arena *arena = verdict->unit->arena;
  Diagnostic *problem =
      diagnostic_new(arena, SEVERITY_WARNING, at.file ? at : verdict->directive->at, message);
  if (verdict_is_fast(verdict)) {
    verdict->outcome = OUTCOME_KEPT;
    verdict->problem = problem;
    verdict->obstacles.count = 0;
    verdict->needs_assumption = false;
  }
  if (!is_named_already(verdict, problem)) PUSH(arena, verdict->obstacles, problem);
  return problem;
}

Diagnostic *verdict_keep(Verdict *verdict, Location at, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *reason = vformat(verdict->unit->arena, format, arguments);
  va_end(arguments);
  verdict->resists_assumption = true;
  return add_obstacle(verdict, at, reason);
}

Diagnostic *verdict_refuse(Verdict *verdict, Location at, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *reason = vformat(verdict->unit->arena, format, arguments);
  va_end(arguments);
  if (verdict->is_approximate) return verdict_keep(verdict, at, "%s", reason);
  Diagnostic *problem =
      diagnostic_new(verdict->unit->arena, SEVERITY_ERROR, at.file ? at : verdict->directive->at, reason);
  if (verdict->outcome != OUTCOME_REFUSED) verdict->problem = problem;
  verdict->outcome = OUTCOME_REFUSED;
  return problem;
}

Diagnostic *verdict_doubt(Verdict *verdict, Location at, const char *reason) {
  if (verdict->directive->assumes_independent) return NULL;
  Diagnostic *problem = add_obstacle(verdict, at, reason);
  verdict->needs_assumption = true;
  return problem;
}

void verdict_ask_for_clause(Verdict *verdict, Location at, const char *reason, const char *clause,
                            const char *meaning) {
  if (!verdict->directive->assumes_independent)
    verdict_suggest_clause(verdict, add_obstacle(verdict, at, reason), clause, meaning);
}

void verdict_suggest_clause(const Verdict *verdict, Diagnostic *problem, const char *clause,
                            const char *meaning) {
  Arena *arena = verdict->unit->arena;
  diagnostic_note(arena, problem, verdict->directive->end, "add '%s' %s", clause, meaning)->fix =
      format(arena, " %s", clause);
}

void verdict_suggest_private(const Verdict *verdict, Diagnostic *problem, const char *name) {
  verdict_suggest_clause(verdict, problem, format(verdict->unit->arena, "private(%s)", name),
                         "if each iteration writes it before it reads it, and nothing reads it afterwards");
}

static bool verdict_offers_assumption(const Verdict *verdict) {
  return verdict->outcome == OUTCOME_KEPT && verdict->needs_assumption && !verdict->resists_assumption;
}

static void add_notes(Arena *arena, Diagnostic *whole, const Diagnostic *obstacle) {
  FOR_EACH(note, obstacle->notes) {
    bool is_repeat = ANY(earlier, whole->notes, note->fix && same(earlier->message, note->message));
    if (!is_repeat) PUSH(arena, whole->notes, note);
  }
}

Diagnostic *verdict_diagnostic(const Verdict *verdict) {
  Arena *arena = verdict->unit->arena;
  const Diagnostic *first = verdict->problem;
  if (!first) return NULL;
  Diagnostic *whole = diagnostic_new(arena, first->severity, first->at, first->message);
  add_notes(arena, whole, first);
  FOR_EACH(obstacle, verdict->obstacles) {
    if (verdict->outcome != OUTCOME_KEPT || obstacle == first) continue;
    diagnostic_note(arena, whole, obstacle->at, "also, %s", obstacle->message);
    add_notes(arena, whole, obstacle);
  }
  if (verdict_offers_assumption(verdict))
    verdict_suggest_clause(verdict, whole, "assume(independent)",
                           verdict->directive->kind == DIRECTIVE_RECURSION
                               ? "if you know that the calls are independent"
                               : "if you know that the iterations are independent");
  return whole;
}

bool verdict_is_fast(const Verdict *verdict) { return verdict->outcome < OUTCOME_KEPT; }

/* A trial of `amt dp` is only asked whether it holds. */
bool verdict_is_decided(const Verdict *verdict) {
  const Unit *unit = verdict->unit;
  bool stops_early =
      unit->wants_all_loops && (!unit->wants_all_obstacles || verdict->directive->kind == DIRECTIVE_DP);
  return verdict->outcome == OUTCOME_REFUSED || verdict->spent_quota ||
         (stops_early && verdict->outcome == OUTCOME_KEPT && verdict->resists_assumption);
}

const char *outcome_name(Outcome outcome) {
  static const char *const names[] = {"proven", "guarded", "kept", "refused"};
  return names[outcome];
}
