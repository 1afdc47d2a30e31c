/* Describes a pattern: its outcome, its loops, and what the passes found. */
#include "explain/explainer.h"
#include "ir/recursion.h"

Fact *explain_item(Explanation *out, const char *label, const char *text) {
  PUSH(out->arena, out->facts, NEW(out->arena, Fact, label, text));
  return LAST(out->facts);
}

void fact_text(Arena *arena, Fact *fact, const char *key, const char *text) {
  PUSH(arena, fact->details, (Detail){DETAIL_TEXT, key, .text = text});
}

void fact_number(Arena *arena, Fact *fact, const char *key, int number) {
  PUSH(arena, fact->details, (Detail){DETAIL_NUMBER, key, .number = number});
}

void fact_flag(Arena *arena, Fact *fact, const char *key, bool flag) {
  PUSH(arena, fact->details, (Detail){DETAIL_FLAG, key, .number = flag});
}

void fact_list(Arena *arena, Fact *fact, const char *key, Strings list) {
  PUSH(arena, fact->details, (Detail){DETAIL_LIST, key, .list = list});
}

static const char *counter_name(const Loop *loop) {
  return loop->stepped.count > 0 ? loop->stepped.items[0]->name : NULL;
}

static const char *schedule(const Pattern *pattern, const Loop *loop) {
  if (!CONTAINS(pattern->plan.band, loop)) return "in order";
  return pattern->plan.is_serial ? "one thread" : pattern->seeks_wavefront ? "wavefront" : "parallel";
}

static void explain_loop(const Pattern *pattern, const Loop *loop, Explanation *out) {
  Arena *arena = out->arena;
  bool is_vector = !pattern->plan.columns && !loop->has_inner_loop && loop->hint != HINT_NONE;
  Strings header = {0};
  if (counter_name(loop)) PUSH(arena, header, counter_name(loop));
  if (loop->header) PUSH(arena, header, loop->header);
  Fact *fact = explain_item(out, "loop",
                            format(arena, "%s: %s%s", join(arena, header, ", "), schedule(pattern, loop),
                                   is_vector ? ", vector" : ""));
  fact->depth = loop->depth - 1;
  fact_number(arena, fact, "depth", loop->depth);
  fact_text(arena, fact, "counter", counter_name(loop));
  fact_text(arena, fact, "test", loop->header);
  fact_text(arena, fact, "schedule", schedule(pattern, loop));
  fact_flag(arena, fact, "vector", is_vector);
}

static void explain_arrangement(const Pattern *pattern, Explanation *out) {
  const Plan *plan = &pattern->plan;
  FOR_EACH(loop, pattern->wavefront)
    if (loop->skew > 0)
      explain_item(out, "skew",
                   format(out->arena, "%s by %d in each iteration of %s", counter_name(loop), loop->skew,
                          counter_name(loop->parent)));
  if (plan->interleaved_rows)
    explain_item(out, "jams",
                 format(out->arena, "%d rows%s", plan->interleaved_rows,
                        plan->lag ? format(out->arena, ", each %d behind the one above", plan->lag) : ""));
  if (plan->arrangement) explain_item(out, "lanes", plan->arrangement);
  if (plan->peels_edges)
    explain_item(out, "peels", "the ends of an innermost loop, so that its interior has no clamps");
}

static void explain_recursion(const Recursion *recursion, Explanation *out) {
  Arena *arena = out->arena;
  explain_item(out, "effects",
               recursion->is_pure ? "none outside its own variables" : "assumed to be independent");
  FOR_EACH(event, recursion->events)
    explain_item(out, event.label, format(arena, "line %d: %s", position_of(event.at).line, event.text));
  explain_item(out, "cut-off",
               recursion->size ? format(arena, "by '%s', as timed while it runs", recursion->size->name)
                               : "while a thread has tasks queued");
}

static void explain_plan(const Pattern *pattern, Explanation *out) {
  FOR_EACH(loop, pattern->loops) explain_loop(pattern, loop, out);
  explain_arrangement(pattern, out);
  explain_data(pattern, out);
  explain_guards(&pattern->guards, out);
}

static void explain_findings(const Pattern *pattern, Explanation *out) {
  FOR_EACH(finding, pattern->findings) explain_item(out, finding.label, finding.text)->other = finding.after;
}

static Explanation *explanation_of(Arena *arena, const Pattern *pattern) {
  Explanation *out = NEW(arena, Explanation, arena, pattern);
  if (pattern->group) {
    explain_group(pattern, out);
    explain_findings(pattern, out);
    return out;
  }
  out->kind = pattern->is_nest                                  ? "nest"
              : same(pattern->directive->title, DEFERRED_TITLE) ? "array"
                                                                : "pattern";
  out->title = pattern->is_nest ? "nest of" : pattern->directive->title;
  out->state = pattern->remark ? pattern->remark : outcome_name(pattern->outcome);
  out->at = pattern->is_nest ? pattern->site->begin : pattern->directive->at;
  out->problem = pattern->remark ? NULL : pattern_diagnostic(pattern);
  if (out->problem) explain_item(out, "because", out->problem->message);
  FOR_EACH(obstacle, pattern->obstacles)
    if (out->problem && pattern->outcome == OUTCOME_KEPT && obstacle != pattern->problem)
      explain_item(out, "because", obstacle->message);
  explain_findings(pattern, out);
  if (pattern->recursion) explain_recursion(pattern->recursion, out);
  if (pattern->plan.body) explain_plan(pattern, out);
  FOR_EACH(nest, pattern->nests) PUSH(arena, out->nests, explanation_of(arena, nest));
  return out;
}

Explanations explanations_of(Arena *arena, Patterns patterns) {
  Explanations all = {0};
  FOR_EACH(pattern, patterns)
    if (pattern->group || (pattern->name && pattern->fuses.count == 0))
      PUSH(arena, all, explanation_of(arena, pattern));
  return all;
}

Explanations explanations_flattened(Arena *arena, Explanations explanations) {
  Explanations all = {0};
  FOR_EACH(each, explanations) {
    Explanations nests = explanations_flattened(arena, each->nests);
    PUSH(arena, all, each);
    FOR_EACH(nest, nests) PUSH(arena, all, nest);
  }
  return all;
}

/* A group may have analysed the loop again, as a pattern of its own. */
int explanation_id(Explanations flattened, const Pattern *pattern) {
  FOR_EACH(each, flattened)
    if (each->pattern == pattern) return each_index;
  FOR_EACH(each, flattened)
    if (pattern->site && each->pattern->site == pattern->site && !each->pattern->group) return each_index;
  return -1;
}

const Function *explanation_function(const Explanation *explanation) {
  return explanation->pattern->site ? explanation->pattern->site->owner : NULL;
}
