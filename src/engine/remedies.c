/* Advice for a refused pragma. Each remedy is tried first, so the pragma that it leads to compiles. */
#include "engine/remedies.h"

#include "engine/passes.h"
#include "ir/walk.h"

/* On a copy, since `extend` rewrites its tree. NULL if the pragma is malformed or refused. */
static const Pattern *accepted_trial(const Pattern *pattern, const char *text) {
  Unit *unit = pattern->unit;
  int messages = unit->diagnostics.all.count;
  const Pattern *trial = try_pragma(unit, node_copy(unit->arena, pattern->site), text);
  bool is_accepted =
      trial && pattern_overall_outcome(trial) != OUTCOME_REFUSED && unit->diagnostics.all.count == messages;
  unit->diagnostics.all.count = messages;
  return is_accepted && trial->unused_reductions.count == 0 ? trial : NULL;
}

static bool holds_with(const Pattern *pattern, const char *clauses) {
  Arena *arena = pattern->unit->arena;
  const Tokens *tokens = &pattern->pragma->tokens;
  return accepted_trial(pattern,
                        format(arena, "%s %s", tokens_text(arena, tokens->items, tokens->count), clauses));
}

static bool is_named_by_clause(const Directive *directive, const Reduction *reduction) {
  FOR_EACH(clause, directive->reductions)
    if (same(clause.target.path, reduction->name)) return true;
  return false;
}

static void add_reductions(const Pattern *pattern, const Pattern *trial, Reductions *missing) {
  FOR_EACH(reduction, trial->reductions) {
    bool is_new = !is_named_by_clause(pattern->directive, reduction);
    FOR_EACH(known, *missing) is_new &= !same(known->name, reduction->name);
    if (is_new) PUSH(pattern->unit->arena, *missing, reduction);
  }
}

const char *reduce_clauses(Arena *arena, Reductions reductions) {
  Strings operators = {0}, clauses = {0};
  FOR_EACH(reduction, reductions)
    if (!strings_contain(operators, reduction->op_text)) PUSH(arena, operators, reduction->op_text);
  FOR_EACH(op, operators) {
    Strings names = {0};
    FOR_EACH(reduction, reductions)
      if (same(reduction->op_text, op)) PUSH(arena, names, reduction->name);
    PUSH(arena, clauses, format(arena, "reduce(%s: %s)", op, join(arena, names, ", ")));
  }
  return join(arena, clauses, " ");
}

static bool suggest_reductions(const Pattern *pattern, const Pattern *refused) {
  Reductions missing = {0};
  Unit *unit = pattern->unit;
  const Pattern *bare = try_pragma(unit, node_copy(unit->arena, refused->site), "amt reduce");
  if (bare) add_reductions(pattern, bare, &missing);
  const char *clauses = reduce_clauses(unit->arena, missing);
  /* The tree of an `extend` region has been rewritten, and cannot be once more. */
  if (missing.count == 0 || !(pattern->directive->extends ? pattern_overall_outcome(bare) != OUTCOME_REFUSED
                                                          : holds_with(pattern, clauses)))
    return false;
  pattern_suggest_clause(pattern, refused->problem, clauses, "for what the loop accumulates");
  return true;
}

static void suggest_order(const Pattern *pattern, const Pattern *refused) {
  bool is_region = pattern->directive->kind == DIRECTIVE_VERTICAL_REGION;
  const char *or_dp = accepted_trial(pattern, "amt dp") ? ", or use 'amt dp' to keep the order" : "";
  Arena *arena = pattern->unit->arena;
  if (is_region && holds_with(pattern, "extend"))
    pattern_suggest_clause(
        pattern, refused->problem, "extend",
        format(arena, "to run each statement over the whole plane; or split the nest in two%s", or_dp));
  else
    diagnostic_note(arena, refused->problem, pattern->directive->at, "%s%s",
                    is_region ? "split the nest in two" : "write to a second array", or_dp);
}

static void advise_on(const Pattern *pattern, const Pattern *part) {
  FOR_EACH(nest, part->nests) advise_on(pattern, nest);
  if (part->outcome != OUTCOME_REFUSED || part->remark || !part->conflict) return;
  if (!suggest_reductions(pattern, part) && part->conflict->kind != ARRAY_SCALAR &&
      !pattern->directive->extends)
    suggest_order(pattern, part);
}

void suggest_remedies(const Pattern *pattern) {
  if (pattern->pragma) advise_on(pattern, pattern);
}
