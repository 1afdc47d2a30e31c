#include "emit/foreign.h"
#include "emit/graph.h"
#include "emit/routines.h"
#include "engine/engine.h"
#include "ir/group.h"
#include "ir/offload.h"

typedef struct {
  Arena *arena;
  int number;
  Replacements all;
} ReplacementCollector;

static Generated nothing_generated(const ReplacementCollector *collector) {
  Text empty = {.arena = collector->arena};
  return (Generated){empty, empty, collector->number, empty};
}

/* `code` is what it has been generated from. */
static void add_replacement(ReplacementCollector *collector, Replacement *replacement, Node *code) {
  const Construct *construct = replacement->construct;
  if (construct->unit->imports.count > 0) replacement->routines = routines_needed(collector->arena, code);
  if (replacement->routines.count > 0)
    emit_imports(construct, replacement->routines, &replacement->generated, replacement->edits);
  collector->number = replacement->generated.count;
  PUSH(collector->arena, collector->all, replacement);
}

/* The tasks of a batch call the constructs and groups that their statements hold. */
static void emit_batch_of(const ReplacementCollector *collector, Construct *construct,
                          Replacement *replacement) {
  InnerSites inner = {0};
  FOR_EACH(earlier, collector->all) {
    if (construct->batch->tasks.count == 1 || earlier->edits.count != 2 ||
        !span_holds(replacement->text, earlier->text.begin) || earlier->text.end > replacement->text.end)
      continue;
    PUSH(collector->arena, inner,
         (InnerSite){earlier->construct, earlier->edits.items[0].text, earlier->edits.items[1].text});
    PUSH_UNIQUE(collector->arena, replacement->needs, earlier);
    FOR_EACH(need, earlier->needs) PUSH_UNIQUE(collector->arena, replacement->needs, need);
  }
  emit_batch(construct, inner, &replacement->generated, &replacement->edits);
}

static void collect_kernel(ReplacementCollector *collector, Construct *construct) {
  Arena *arena = collector->arena;
  Replacement *replacement = NEW(arena, Replacement, .function = construct->kernel->prototype->function,
                                 .construct = construct, .generated = nothing_generated(collector));
  emit_kernel_call(construct, &replacement->generated, &replacement->edits);
  replacement->text = (Span){replacement->edits.items[0].at, LAST(replacement->edits).end};
  add_replacement(collector, replacement, NULL);
}

static void collect(ReplacementCollector *collector, Construct *construct) {
  FOR_EACH(nest, construct->delegates) collect(collector, nest);
  if (!construct->launch && !(construct->group && construct->group->body) && !construct->recursion &&
      !construct->batch)
    return;
  Arena *arena = collector->arena;
  const Node *site = construct->site;
  Replacement *replacement =
      NEW(arena, Replacement, {construct->begin.file ? construct->begin : site->begin, site->end.offset},
          site->owner, construct, .generated = nothing_generated(collector));
  FOR_EACH(earlier, collector->all)
    if (construct->group && (CONTAINS(construct->group->stages, earlier->construct) ||
                             CONTAINS(construct->group->fused, earlier->construct)))
      PUSH(arena, replacement->needs, earlier);
  if (construct->batch)
    emit_batch_of(collector, construct, replacement);
  else
    (construct->recursion ? emit_recursion : emit_loop_or_group)(construct, &replacement->generated,
                                                                 &replacement->edits);
  add_replacement(collector, replacement, construct->site);
}

static void collect_export(ReplacementCollector *collector, Construct *construct) {
  Function *function = construct->exported->function;
  Replacement *replacement = NEW(collector->arena, Replacement, {function->end, function->end.offset},
                                 function, construct, .generated = nothing_generated(collector));
  emit_export(construct, &replacement->generated, &replacement->edits);
  add_replacement(collector, replacement, NULL);
}

static void add_placement(ReplacementCollector *collector, const Construct *construct) {
  const Pragma *pragma = construct->pragma;
  Replacement *replacement = NEW(
      collector->arena, Replacement, .function = pragma->function ? pragma->function : pragma->above_function,
      .construct = construct, .generated = nothing_generated(collector), .only_places = true);
  replacement->text = (construct->placement->host_uses ? emit_following : emit_placement)(
      construct, &replacement->generated, &replacement->edits);
  add_replacement(collector, replacement, construct->site);
}

static int text_length(const Replacement *replacement) {
  return replacement->text.end - replacement->text.begin.offset;
}

/* Inner ones first. Around one statement go its own uses, then its scope, then the uses of its loop's test.
 */
static void add_placements(ReplacementCollector *collector, const Unit *unit, Constructs constructs) {
  int first = collector->all.count;
  FOR_EACH(follower, unit->followers)
    if (!follower->placement->host_uses->is_after) add_placement(collector, follower);
  for (int i = constructs.count - 1; i >= 0; i--)
    if (constructs.items[i]->placement) add_placement(collector, constructs.items[i]);
  FOR_EACH(follower, unit->followers)
    if (follower->placement->host_uses->is_after) add_placement(collector, follower);
  Replacement **all = collector->all.items;
  for (int i = first + 1; i < collector->all.count; i++) {
    Replacement *next = all[i];
    int at = i;
    for (; at > first && text_length(all[at - 1]) > text_length(next); at--) all[at] = all[at - 1];
    all[at] = next;
  }
}

static void add_start_up(ReplacementCollector *collector, const Unit *unit, const Construct *first) {
  Function *function = unit->functions.items[0];
  Replacement *replacement =
      NEW(collector->arena, Replacement, {function->begin, function->begin.offset}, function, first,
          .generated = nothing_generated(collector), .is_always_used = true);
  emit_start_up(unit, &replacement->generated);
  if (collector->all.count > 0) emit_openmp_sharing(unit, &replacement->generated);
  if (replacement->generated.definitions.length > 0) PUSH(collector->arena, collector->all, replacement);
}

Replacements emit_replacements(Unit *unit, Constructs constructs, int first_number) {
  ReplacementCollector collector = {unit->arena, first_number};
  FOR_EACH(construct, constructs) collect(&collector, construct);
  FOR_EACH(construct, constructs)
    if (construct->kernel) collect_kernel(&collector, construct);
  add_placements(&collector, unit, constructs);
  FOR_EACH(construct, constructs)
    if (construct->exported) collect_export(&collector, construct);
  if (unit->functions.count > 0)
    add_start_up(&collector, unit, constructs.count ? constructs.items[0] : NULL);
  return collector.all;
}

Text kernels_of(Arena *arena, Replacements replacements) {
  Text kernels = {.arena = arena};
  FOR_EACH(replacement, replacements) text_add(&kernels, "%s", text_string(&replacement->generated.kernels));
  return kernels;
}
