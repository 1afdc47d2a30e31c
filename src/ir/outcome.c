/* Why a pattern is kept or refused, and what the user can do about it. */
#include "ir/pattern.h"

static bool is_named_already(const Pattern *pattern, const Diagnostic *problem) {
  FOR_EACH(obstacle, pattern->obstacles)
    if (same(obstacle->message, problem->message)) return true;
  return false;
}

static Diagnostic *add_obstacle(Pattern *pattern, Location at, const char *message) {
  Arena *arena = pattern->unit->arena;
  Diagnostic *problem =
      diagnostic_new(arena, SEVERITY_WARNING, at.file ? at : pattern->directive->at, message);
  if (pattern_is_fast(pattern)) {
    pattern->outcome = OUTCOME_KEPT;
    pattern->problem = problem;
    pattern->obstacles.count = 0;
    pattern->needs_assumption = false;
  }
  if (!is_named_already(pattern, problem)) PUSH(arena, pattern->obstacles, problem);
  return problem;
}

Diagnostic *pattern_keep(Pattern *pattern, Location at, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *reason = vformat(pattern->unit->arena, format, arguments);
  va_end(arguments);
  pattern->resists_assumption = true;
  return add_obstacle(pattern, at, reason);
}

Diagnostic *pattern_refuse(Pattern *pattern, Location at, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *reason = vformat(pattern->unit->arena, format, arguments);
  va_end(arguments);
  if (pattern->is_approximate) return pattern_keep(pattern, at, "%s", reason);
  Diagnostic *problem =
      diagnostic_new(pattern->unit->arena, SEVERITY_ERROR, at.file ? at : pattern->directive->at, reason);
  if (pattern->outcome != OUTCOME_REFUSED) pattern->problem = problem;
  pattern->outcome = OUTCOME_REFUSED;
  return problem;
}

Diagnostic *pattern_doubt(Pattern *pattern, Location at, const char *reason) {
  if (pattern->directive->assumes_independent) return NULL;
  Diagnostic *problem = add_obstacle(pattern, at, reason);
  pattern->needs_assumption = true;
  return problem;
}

void pattern_ask_for_clause(Pattern *pattern, Location at, const char *reason, const char *clause,
                            const char *meaning) {
  if (!pattern->directive->assumes_independent)
    pattern_suggest_clause(pattern, add_obstacle(pattern, at, reason), clause, meaning);
}

void pattern_suggest_clause(const Pattern *pattern, Diagnostic *problem, const char *clause,
                            const char *meaning) {
  Arena *arena = pattern->unit->arena;
  diagnostic_note(arena, problem, pattern->directive->end, "add '%s' %s", clause, meaning)->fix =
      format(arena, " %s", clause);
}

bool pattern_offers_assumption(const Pattern *pattern) {
  return pattern->outcome == OUTCOME_KEPT && pattern->needs_assumption && !pattern->resists_assumption;
}

static void add_notes(Arena *arena, Diagnostic *whole, const Diagnostic *obstacle) {
  FOR_EACH(note, obstacle->notes) {
    bool is_repeat = false;
    FOR_EACH(earlier, whole->notes) is_repeat |= note->fix && same(earlier->message, note->message);
    if (!is_repeat) PUSH(arena, whole->notes, note);
  }
}

Diagnostic *pattern_diagnostic(const Pattern *pattern) {
  Arena *arena = pattern->unit->arena;
  const Diagnostic *first = pattern->problem;
  if (!first) return NULL;
  Diagnostic *whole = diagnostic_new(arena, first->severity, first->at, first->message);
  add_notes(arena, whole, first);
  FOR_EACH(obstacle, pattern->obstacles) {
    if (pattern->outcome != OUTCOME_KEPT || obstacle == first) continue;
    diagnostic_note(arena, whole, obstacle->at, "also, %s", obstacle->message);
    add_notes(arena, whole, obstacle);
  }
  if (pattern_offers_assumption(pattern))
    pattern_suggest_clause(pattern, whole, "assume(independent)",
                           pattern->directive->kind == DIRECTIVE_RECURSION
                               ? "if you know that the calls are independent"
                               : "if you know that the iterations are independent");
  return whole;
}

bool pattern_is_fast(const Pattern *pattern) { return pattern->outcome < OUTCOME_KEPT; }

bool pattern_is_decided(const Pattern *pattern) {
  return pattern->outcome == OUTCOME_REFUSED || pattern->spent_quota ||
         (pattern->unit->wants_all_loops && pattern->outcome == OUTCOME_KEPT && pattern->resists_assumption);
}

Outcome pattern_overall_outcome(const Pattern *pattern) {
  Outcome worst = pattern->remark ? OUTCOME_PROVEN : pattern->outcome;
  FOR_EACH(nest, pattern->nests) {
    Outcome outcome = pattern_overall_outcome(nest);
    if (outcome > worst) worst = outcome;
  }
  return worst;
}

const char *outcome_name(Outcome outcome) {
  static const char *const names[] = {"proven", "guarded", "kept", "refused"};
  return names[outcome];
}
