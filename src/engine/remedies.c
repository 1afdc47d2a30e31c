/* What the user is told of a pragma that is kept or refused. Each remedy is tried first, so the pragma that
 * it leads to compiles. */
#include "engine/engine.h"
#include "ir/walk.h"

/* On a copy, since `extend` rewrites its tree. NULL if the pragma is malformed or refused. */
static const Construct *accepted_trial(const Construct *construct, const char *text) {
  Unit *unit = construct->unit;
  int messages = unit->diagnostics.all.count;
  const Construct *trial = try_pragma(unit, node_copy(unit->arena, construct->site), text);
  bool is_accepted =
      trial && construct_outcome(trial) != OUTCOME_REFUSED && unit->diagnostics.all.count == messages;
  unit->diagnostics.all.count = messages;
  return is_accepted && trial->nest->unused_reductions.count == 0 ? trial : NULL;
}

static bool holds_with(const Construct *construct, const char *clauses) {
  Arena *arena = construct->unit->arena;
  const Tokens *tokens = &construct->pragma->tokens;
  return accepted_trial(construct,
                        format(arena, "%s %s", tokens_text(arena, tokens->items, tokens->count), clauses));
}

static bool is_named_by_clause(const Directive *directive, const Reduction *reduction) {
  return ANY(clause, directive->reductions, same(clause.target.path, reduction->name));
}

static void add_reductions(const Construct *construct, const Construct *trial, Reductions *missing) {
  FOR_EACH(reduction, trial->nest->reductions) {
    bool is_new = !is_named_by_clause(construct->directive, reduction);
    FOR_EACH(known, *missing) is_new &= !same(known->name, reduction->name);
    if (is_new) PUSH(construct->unit->arena, *missing, reduction);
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

static bool suggest_reductions(const Construct *construct, const Construct *refused) {
  Reductions missing = {0};
  Unit *unit = construct->unit;
  const Construct *bare = try_pragma(unit, node_copy(unit->arena, refused->site), "amt reduce");
  if (bare) add_reductions(construct, bare, &missing);
  const char *clauses = reduce_clauses(unit->arena, missing);
  /* The tree of an `extend` region has been rewritten, and cannot be once more. */
  if (missing.count == 0 || !(construct->directive->extends ? construct_outcome(bare) != OUTCOME_REFUSED
                                                            : holds_with(construct, clauses)))
    return false;
  verdict_suggest_clause(construct->verdict, refused->verdict->problem, clauses,
                         "for what the loop accumulates");
  return true;
}

static void suggest_order(const Construct *construct, const Construct *refused) {
  bool is_region = construct->directive->kind == DIRECTIVE_VERTICAL_REGION;
  const char *or_dp = accepted_trial(construct, "amt dp") ? ", or use 'amt dp' to keep the order" : "";
  Arena *arena = construct->unit->arena;
  if (is_region && holds_with(construct, "extend"))
    verdict_suggest_clause(
        construct->verdict, refused->verdict->problem, "extend",
        format(arena, "to run each statement over the whole plane; or split the nest in two%s", or_dp));
  else
    diagnostic_note(arena, refused->verdict->problem, construct->directive->at, "%s%s",
                    is_region ? "split the nest in two" : "write to a second array", or_dp);
}

static void advise_on(const Construct *construct, const Construct *part) {
  FOR_EACH(nest, part->delegates) advise_on(construct, nest);
  if (part->verdict->outcome != OUTCOME_REFUSED || part->remark || !part->verdict->conflict) return;
  if (!suggest_reductions(construct, part) && part->verdict->conflict->kind != ARRAY_SCALAR &&
      !construct->directive->extends)
    suggest_order(construct, part);
}

void suggest_remedies(const Construct *construct) {
  if (construct->pragma) advise_on(construct, construct);
}

void report_outcome(const Construct *construct) {
  Unit *unit = construct->unit;
  FOR_EACH(delegate, construct->delegates) report_outcome(delegate);
  if (construct->nest)
    FOR_EACH(section, construct->nest->unused_reductions)
      report(&unit->diagnostics, SEVERITY_WARNING, section.at, "the loop does not accumulate into '%s'",
             section.path);
  if (construct->remark || verdict_is_fast(construct->verdict)) return;
  Diagnostic *diagnostic = verdict_diagnostic(construct->verdict);
  if (construct->verdict->outcome == OUTCOME_KEPT) {
    diagnostic->message =
        format(unit->arena, "'%s' %s: %s", construct->directive->title,
               construct->directive->extends ? "runs on one thread" : "has no effect", diagnostic->message);
    if (unit->options.strict) diagnostic->severity = SEVERITY_ERROR;
  }
  bool shows_pragma = diagnostic->at.file == construct->directive->at.file &&
                      physical_line(diagnostic->at) == physical_line(construct->directive->at);
  FOR_EACH(note, diagnostic->notes)
    shows_pragma |= note->at.offset == construct->directive->end.offset ||
                    note->at.offset == construct->directive->at.offset;
  if (!shows_pragma) diagnostic_note(unit->arena, diagnostic, construct->directive->at, "the pragma is here");
  PUSH(unit->arena, unit->diagnostics.all, diagnostic);
}
