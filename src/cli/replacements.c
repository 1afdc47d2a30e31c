#include "cli/replacements.h"

typedef struct {
  Arena *arena;
  Numbering numbering;
  Replacements all;
} Collector;

static Replacement *start_replacement(Collector *collector, Location begin, const Node *last) {
  Arena *arena = collector->arena;
  Replacement *replacement = NEW(arena, Replacement, .text = {begin, last->end.offset},
                                 .function = last->owner, .generated = {{.arena = arena}, {.arena = arena}});
  FOR_EACH(earlier, collector->all)
    if (collector->numbering == NUMBERED_BY_UNIT || earlier->function == last->owner)
      replacement->generated.count = earlier->generated.count;
  PUSH(arena, collector->all, replacement);
  return replacement;
}

static void collect_pattern(Collector *collector, Pattern *pattern) {
  FOR_EACH(nest, pattern->nests) collect_pattern(collector, nest);
  if (!pattern->plan.body && !pattern->recursion) return;
  Replacement *replacement =
      start_replacement(collector, pattern->recursion ? pattern->site->begin : pattern->begin, pattern->site);
  PUSH(collector->arena, replacement->directives, pattern->directive);
  Text summary = {.arena = collector->arena};
  if (collector->numbering == NUMBERED_BY_FUNCTION) explain_pattern(pattern, &summary);
  replacement->summary = text_string(&summary);
  (pattern->recursion ? emit_recursion : emit_pattern)(pattern, &replacement->generated, &replacement->edits);
}

Replacements emit_replacements(Unit *unit, Patterns patterns, Numbering numbering) {
  Collector collector = {unit->arena, numbering};
  FOR_EACH(pattern, patterns) collect_pattern(&collector, pattern);
  return collector.all;
}
