/* Whether a pragma holds, and if that cannot be shown, why not and what the user can do about it. */
#pragma once

#include "ir/directive.h"

typedef enum { OUTCOME_PROVEN, OUTCOME_GUARDED, OUTCOME_KEPT, OUTCOME_REFUSED } Outcome;

typedef struct {
  Unit *unit;
  const Directive *directive;
  Outcome outcome;
  Diagnostic *problem; /* its refusal, or its first obstacle */
  VEC(Diagnostic *) obstacles;
  bool needs_assumption;   /* some obstacle has no other remedy than assume(independent) */
  bool resists_assumption; /* something in the source speaks against that */
  bool is_approximate;     /* it is kept, and analysed only for more obstacles, so it cannot be refused */
  bool spent_quota;
  const struct Array *conflict; /* that carries the dependence for which it is refused, or that
 updates may meet in; or NULL */
} Verdict;

/* It starts as proven. */
Verdict *verdict_new(Unit *unit, const Directive *directive);
/* Every reason to keep a loop is recorded, and the first refusal replaces them. These return the diagnostic,
 * for notes. */
Diagnostic *verdict_keep(Verdict *verdict, Location at, const char *format, ...) PRINTF_LIKE(3);
Diagnostic *verdict_refuse(Verdict *verdict, Location at, const char *format, ...) PRINTF_LIKE(3);
/* Keeps the loop, unless assume(independent) answers the doubt; then it returns NULL. */
Diagnostic *verdict_doubt(Verdict *verdict, Location at, const char *reason);
/* A doubt that a narrower clause answers too, so only that one is offered. */
void verdict_ask_for_clause(Verdict *verdict, Location at, const char *reason, const char *clause,
                            const char *meaning);
void verdict_suggest_clause(const Verdict *verdict, Diagnostic *problem, const char *clause,
                            const char *meaning);
void verdict_suggest_private(const Verdict *verdict, Diagnostic *problem, const char *name);
/* Its refusal, or all its obstacles with their remedies; NULL if it has neither. */
Diagnostic *verdict_diagnostic(const Verdict *verdict);
bool verdict_is_fast(const Verdict *verdict);
/* Whether analysis can stop. That of a kept loop goes on, to name every obstacle. */
bool verdict_is_decided(const Verdict *verdict);
const char *outcome_name(Outcome outcome);
