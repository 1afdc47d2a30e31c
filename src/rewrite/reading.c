/* A value tells analysis more than a name does: a stride, the bounds of a table. So the unit is read both
 * ways, and where a loop comes out differently, its sizes are folded again, as few as will do. */
#include "rewrite/reading.h"

#include "engine/passes.h"
#include "ir/graph.h"
#include "ir/offload.h"
#include "ir/walk.h"
#include "rewrite/sites.h"
#include "rewrite/validity.h"

enum { MAX_FOLDING_ROUNDS = 3, MAX_SIZES_TRIED_ALONE = 8 };

static bool read_once(ReadingRequest *request, bool keeps_sizes, Strings folded, Reading *reading) {
  Arena *arena = request->arena;
  Unit *unit = NEW(arena, Unit, .arena = arena, .options = request->options, .diagnostics = {arena});
  request->rereading.keeps_sizes = keeps_sizes;
  request->rereading.folded_sizes = folded;
  if (!front_reread(unit, request->source, request->command, &request->rereading)) return false;
  *reading = (Reading){unit};
  reading->patterns = plan_unit(unit, &reading->edits);
  reading->diagnostics = unit->diagnostics;
  if (diagnostics_have_errors(&unit->diagnostics)) return true;
  if (request->before_emitting) request->before_emitting(request->rereading.context, unit);
  reading->replacements = emit_replacements(unit, reading->patterns, FIRST_SITE_NUMBER);
  return true;
}

static bool have_same_halos(const Pattern *a, const Pattern *b) {
  if (a->findings.count != b->findings.count) return false;
  FOR_EACH(finding, a->findings)
    if (same(finding.label, "halo") && !same(finding.text, b->findings.items[finding_index].text))
      return false;
  return true;
}

static bool is_as_good(const Plan *folded, const Plan *named) {
  return folded->parts.count == named->parts.count && folded->can_wait <= named->can_wait &&
         folded->peels_edges <= named->peels_edges && folded->interleaved_rows <= named->interleaved_rows &&
         !folded->columns == !named->columns;
}

static bool are_planned_alike(const Pattern *a, const Pattern *b) {
  if (a->task && b->task &&
      (a->task->runs_in_place != b->task->runs_in_place || !a->task->extents != !b->task->extents))
    return false;
  if (!a->recursion != !b->recursion || !have_same_halos(a, b)) return false;
  if (pattern_is_fast(a) != pattern_is_fast(b) && !a->remark) return false;
  if (!a->plan.body != !b->plan.body || a->nests.count != b->nests.count) return false;
  FOR_EACH(nest, a->nests)
    if (!are_planned_alike(nest, b->nests.items[nest_index])) return false;
  if (!a->plan.body || a->group)
    return !a->group || (b->group && a->group->waits.count == b->group->waits.count);
  if (!is_as_good(&a->plan, &b->plan)) return false;
  if (a->remote && (a->remote->on_gpu > b->remote->on_gpu || a->remote->on_ranks > b->remote->on_ranks))
    return false;
  if (a->plan.band.count != b->plan.band.count || a->loops.count != b->loops.count) return false;
  FOR_EACH(loop, a->loops)
    if (loop->hint != b->loops.items[loop_index]->hint) return false;
  return a->has_conditional_dependence == b->has_conditional_dependence &&
         a->private_groups.count == b->private_groups.count;
}

static bool are_alike(const Reading *folded, const Reading *named) {
  if (folded->patterns.count != named->patterns.count ||
      folded->replacements.count != named->replacements.count)
    return false;
  FOR_EACH(pattern, folded->patterns)
    if (!are_planned_alike(pattern, named->patterns.items[pattern_index])) return false;
  FOR_EACH(replacement, folded->replacements) {
    Span other = named->replacements.items[replacement_index]->text;
    if (replacement->text.begin.offset != other.begin.offset || replacement->text.end != other.end)
      return false;
  }
  return true;
}

static void add_name(Arena *arena, Strings *names, const Size *size) {
  if (!strings_contain(*names, size->name)) PUSH(arena, *names, size->name);
}

/* Adds the sizes of the patterns that differ; if that gives none, all. */
static void add_suspects(const Reading *folded, const Reading *named, Strings *suspects) {
  Arena *arena = named->unit->arena;
  Outline *outline = outline_new(named->unit);
  int known = suspects->count;
  FOR_EACH(pattern, named->patterns) {
    const Node *site = pattern->site;
    if (!site || pattern_index >= folded->patterns.count ||
        are_planned_alike(folded->patterns.items[pattern_index], pattern))
      continue;
    Validity validity = validity_of(outline, (Subject){{site->begin, site->end.offset}, site->owner});
    FOR_EACH(size, validity.sizes) add_name(arena, suspects, size);
  }
  if (suspects->count == known)
    FOR_EACH(size, named->unit->origins.sizes) add_name(arena, suspects, size);
}

static void clear_innocent(ReadingRequest *request, const Reading *folded, Strings suspects, Reading *best) {
  if (suspects.count < 2 || suspects.count > MAX_SIZES_TRIED_ALONE) return;
  Strings needed = suspects;
  FOR_EACH(suspect, suspects) {
    Strings fewer = {0};
    FOR_EACH(name, needed)
      if (name != suspect) PUSH(request->arena, fewer, name);
    Reading trial;
    if (fewer.count == 0 || !read_once(request, true, fewer, &trial) || !are_alike(folded, &trial)) continue;
    needed = fewer;
    *best = trial;
  }
}

/* Generated code casts a pointer at file scope to one whose rows are flat, and a cast is no lvalue. */
static bool moves_sized_pointer(const Unit *unit) {
  FOR_EACH(function, unit->functions) {
    Nodes all = nodes_under(unit->arena, function->body);
    FOR_EACH(node, all) {
      bool moves = node_target(node) && node->op != OP_NONE;
      const Var *var = moves ? KID(node, 0)->var : NULL;
      if (var && var->storage == STORAGE_FILE && type_has_sized_level(var->type)) return true;
    }
  }
  return false;
}

bool read_for_rewriting(ReadingRequest *request, Reading *reading) {
  Strings suspects = {0};
  Reading folded;
  if (!read_once(request, true, suspects, reading)) return false;
  if (reading->unit->origins.sizes.count == 0) return true;
  if (!read_once(request, false, suspects, &folded)) return false;
  if (moves_sized_pointer(reading->unit)) *reading = folded;
  for (int round = 0;
       round < MAX_FOLDING_ROUNDS && folded.replacements.count > 0 && !are_alike(&folded, reading); round++) {
    add_suspects(&folded, reading, &suspects);
    read_once(request, true, suspects, reading);
  }
  if (folded.replacements.count > 0 && are_alike(&folded, reading))
    clear_innocent(request, &folded, suspects, reading);
  else
    *reading = folded;
  reading->diagnostics = folded.diagnostics;
  return true;
}
