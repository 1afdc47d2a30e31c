#include "cli/replacements.h"

#include "ir/group.h"

typedef struct {
  Arena *arena;
  int number;
  Replacements all;
} Collector;

static void collect(Collector *collector, Pattern *pattern) {
  FOR_EACH(nest, pattern->nests) collect(collector, nest);
  if (!pattern->plan.body && !pattern->recursion) return;
  Arena *arena = collector->arena;
  const Node *site = pattern->site;
  Replacement *replacement =
      NEW(arena, Replacement, {pattern->begin.file ? pattern->begin : site->begin, site->end.offset},
          site->owner, pattern, .generated = {{.arena = arena}, {.arena = arena}, collector->number});
  FOR_EACH(earlier, collector->all)
    if (pattern->group && (CONTAINS(pattern->group->stages, earlier->pattern) ||
                           CONTAINS(pattern->group->fused, earlier->pattern)))
      PUSH(arena, replacement->needs, earlier);
  (pattern->recursion ? emit_recursion : emit_pattern)(pattern, &replacement->generated, &replacement->edits);
  collector->number = replacement->generated.count;
  PUSH(arena, collector->all, replacement);
}

Replacements emit_replacements(Unit *unit, Patterns patterns, int first_number) {
  Collector collector = {unit->arena, first_number};
  FOR_EACH(pattern, patterns) collect(&collector, pattern);
  return collector.all;
}
