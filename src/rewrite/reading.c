/* A value tells analysis more than a name does: a stride, the bounds of a table. So the unit is read both
 * ways, and where a loop comes out differently, its sizes are folded again, as few as will do. */
#include "rewrite/reading.h"
#include "base/files.h"
#include "ir/graph.h"
#include "ir/offload.h"
#include "ir/routine.h"
#include "ir/walk.h"
#include "rewrite/rewriter.h"

enum { MAX_FOLDING_ROUNDS = 3, MAX_SIZES_TRIED_ALONE = 8 };

Original *original_for(Originals originals, const SourceFile *file) {
  return FIND(original, originals, file && same_file(original->change->path, file->path));
}

void count_lines_as_in_file(Arena *arena, Originals originals, SourceFile *file) {
  const Original *original = original_for(originals, file);
  if (!original || file->marks.count > 0) return;
  FOR_EACH(line, original->unmarked.lines)
    if (line > 0 && line_index > 1 && original->unmarked.lines.items[line_index - 1] == 0)
      PUSH(arena, file->marks, (LineMark){line, line_index, file->path});
}

static void read_once(ReadingRequest *request, bool keeps_sizes, Strings folded, Reading *reading) {
  Arena *arena = request->arena;
  Unit *unit = NEW(arena, Unit, .arena = arena, .options = request->options, .diagnostics = {arena},
                   .others = request->others);
  request->rereading.keeps_sizes = keeps_sizes;
  request->rereading.folded_sizes = folded;
  front_reread(unit, request->source, request->command, &request->rereading);
  Compilation compilation = run_passes(unit);
  *reading = (Reading){unit, compilation.constructs, compilation.edits, unit->diagnostics, compilation.dump};
  if (diagnostics_have_errors(&unit->diagnostics)) return;
  if (request->numbered)
    FOR_EACH(file, unit->origins.files) count_lines_as_in_file(arena, *request->numbered, (SourceFile *)file);
  reading->replacements = emit_replacements(unit, reading->constructs, FIRST_SITE_NUMBER);
}

static bool have_same_halos(const Construct *a, const Construct *b) {
  if (a->findings.count != b->findings.count) return false;
  return !ANY(finding, a->findings,
              same(finding.label, "halo") && !same(finding.text, b->findings.items[finding_index].text));
}

static bool has_all_of(Schedule schedule, Schedule wanted) {
  FOR_EACH(transform, wanted) {
    bool has_it = ANY(own, schedule, own.kind == transform.kind && own.loop->id == transform.loop->id);
    if (!has_it) return false;
  }
  return true;
}

static bool is_as_good(const Launch *folded, const Launch *named) {
  const Nest *a = folded->nest, *b = named->nest;
  if (folded->offload && (folded->offload->on_gpu > named->offload->on_gpu ||
                          folded->offload->on_ranks > named->offload->on_ranks))
    return false;
  return folded->parts.count == named->parts.count && folded->can_wait <= named->can_wait &&
         folded->band.count == named->band.count && a->loops.count == b->loops.count &&
         has_all_of(named->schedule, folded->schedule) &&
         schedule_has_lanes(folded->schedule) == schedule_has_lanes(named->schedule) &&
         a->has_conditional_dependence == b->has_conditional_dependence &&
         a->private_groups.count == b->private_groups.count;
}

/* Other files read an exported body with its sizes folded. */
static bool are_planned_alike(const Construct *a, const Construct *b) {
  if (a->exported) return b->exported && same(a->exported->symbol, b->exported->symbol);
  if (a->task && b->task &&
      (a->task->runs_in_place != b->task->runs_in_place || !a->task->extents != !b->task->extents))
    return false;
  if (!a->recursion != !b->recursion || !have_same_halos(a, b)) return false;
  if (verdict_is_fast(a->verdict) != verdict_is_fast(b->verdict) && !a->remark) return false;
  if (!a->launch != !b->launch || a->delegates.count != b->delegates.count) return false;
  FOR_EACH(delegate, a->delegates)
    if (!are_planned_alike(delegate, b->delegates.items[delegate_index])) return false;
  if (a->group)
    return b->group && !a->group->body == !b->group->body && a->group->waits.count == b->group->waits.count;
  return !a->launch || is_as_good(a->launch, b->launch);
}

static bool are_alike(const Reading *folded, const Reading *named) {
  if (folded->constructs.count != named->constructs.count ||
      folded->replacements.count != named->replacements.count)
    return false;
  FOR_EACH(construct, folded->constructs)
    if (!are_planned_alike(construct, named->constructs.items[construct_index])) return false;
  FOR_EACH(replacement, folded->replacements) {
    Span other = named->replacements.items[replacement_index]->text;
    if (replacement->text.begin.offset != other.begin.offset || replacement->text.end != other.end)
      return false;
  }
  return true;
}

/* Adds the sizes of the constructs that differ; if that gives none, all. */
static void add_suspects(const Reading *folded, const Reading *named, Strings *suspects) {
  Outline *outline = outline_new(named->unit);
  int known = suspects->count;
  FOR_EACH(construct, named->constructs) {
    const Node *site = construct->exported ? construct->exported->function->body : construct->site;
    if (!site || construct_index >= folded->constructs.count ||
        are_planned_alike(folded->constructs.items[construct_index], construct))
      continue;
    Validity validity = validity_of(outline, (Subject){{site->begin, site->end.offset}, site->owner});
    FOR_EACH(size, validity.sizes) strings_push_unique(named->unit->arena, suspects, size->name);
  }
  if (suspects->count == known)
    FOR_EACH(size, named->unit->origins.sizes) strings_push_unique(named->unit->arena, suspects, size->name);
}

/* Keeps by name again each suspect whose folding turns out to gain nothing. */
static void clear_innocent(ReadingRequest *request, const Reading *folded, Strings suspects, Reading *best) {
  if (suspects.count < 2 || suspects.count > MAX_SIZES_TRIED_ALONE) return;
  Strings needed = suspects;
  FOR_EACH(suspect, suspects) {
    Strings fewer = {0};
    FOR_EACH(name, needed)
      if (name != suspect) PUSH(request->arena, fewer, name);
    Reading trial;
    if (fewer.count == 0) continue;
    read_once(request, true, fewer, &trial);
    if (!are_alike(folded, &trial)) continue;
    needed = fewer;
    *best = trial;
  }
}

/* Generated code casts a pointer at file scope to one whose rows are flat, and a cast is no lvalue. */
static bool moves_sized_pointer(const Unit *unit) {
  FOR_EACH(function, unit->functions) {
    FOR_EACH_OF(node, nodes_under(unit->arena, function->body)) {
      bool moves = node_target(node) && node->op != OP_NONE;
      const Var *var = moves ? KID(node, 0)->var : NULL;
      if (var && var->storage == STORAGE_FILE && type_has_sized_level(var->type)) return true;
    }
  }
  return false;
}

void read_for_rewriting(ReadingRequest *request, Reading *reading) {
  Strings suspects = {0};
  Reading folded;
  read_once(request, true, suspects, reading);
  if (reading->unit->origins.sizes.count == 0) return;
  read_once(request, false, suspects, &folded);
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
}
