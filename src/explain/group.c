/* Describes a group: its stages, how they may be tiled, and what makes them wait. */
#include "ir/group.h"
#include "explain/explainer.h"
#include "ir/offload.h"

static const char *place(Arena *arena, Location at) {
  return at.file ? format(arena, " (line %d)", position_of(at).line) : "";
}

static bool wraps_round(const Symbol *symbol, const void *unused) {
  (void)unused;
  return symbol->kind == SYMBOL_REMAINDER || symbol->kind == SYMBOL_QUOTIENT;
}

static bool lie_far_apart(Algebra *algebra, const Access *read, const Access *write) {
  FOR_EACH(index, read->index) {
    Poly *gap = index->depth == 0 ? poly_sub(algebra, index, write->index.items[index_index]) : NULL;
    int64_t constant;
    if (gap && gap->depth == 0 && (!poly_is_constant(gap, &constant) || llabs(constant) > NEAR)) return true;
  }
  return false;
}

/* A subscript that wraps round, or an edge that is copied from the other end. */
static bool reaches_far(const Construct *stage, const Part *part, const Footprint *footprint) {
  FOR_EACH(read, footprint->whole->accesses) {
    if (ANY(index, read->index, poly_reaches(index, wraps_round, NULL))) return true;
    FOR_EACH(other, part->footprints) {
      const Access *write = other->whole->accesses.items[0];
      if (!stage->name && other->is_write && write->array == read->array &&
          lie_far_apart(stage->nest->algebra, read, write))
        return true;
    }
  }
  return false;
}

static void explain_reach(const Construct *stage, Explanation *out) {
  FOR_EACH(part, stage->launch->parts)
    FOR_EACH(footprint, part->footprints) {
      if (footprint->is_write || !reaches_far(stage, part, footprint)) continue;
      const Access *access = footprint->whole->accesses.items[0];
      explain_item(out, "limit",
                   "'%s' is read far from the point%s: if the group writes it, tiles leave the ends of that "
                   "axis for last",
                   footprint->whole->name, place(out->arena, access->node->at));
      return;
    }
}

static const char *cut_loops(Arena *arena, const Construct *stage) {
  Strings parts = {0};
  FOR_EACH(part, stage->launch->parts) {
    Strings names = {0};
    FOR_EACH(loop, part->loops)
      if (loop->stepped.count > 0 && (loop_index == 0 || !nest_has_partials(stage->nest)))
        PUSH(arena, names, loop->stepped.items[0]->name);
    PUSH(arena, parts, join(arena, names, ", "));
  }
  return join(arena, parts, "; ");
}

static void explain_stage(const Construct *stage, Explanation *out) {
  Arena *arena = out->arena;
  const char *name =
      format(arena, "%s%s", stage->name ? stage->name : "unannotated", place(arena, stage->site->at));
  if (!stage->launch->can_wait) {
    explain_item(out, "barrier", "%s runs alone: %s", name, stage->launch->why_alone)->other = stage;
    return;
  }
  const char *cuts =
      stage->site->kind == NODE_LOOP ? format(arena, ", tiles cut %s", cut_loops(arena, stage)) : "";
  explain_item(out, "stage", "%s%s", name, cuts)->other = stage;
  explain_reach(stage, out);
}

static const char *temporary_state(const Group *group, const char *name) {
  bool has_buffer = false;
  FOR_EACH(fused, group->fused)
    FOR_EACH(array, fused->launch->nest->arrays)
      if (array->is_forwarded && same(array->name, name)) return "in registers";
  FOR_EACH(stage, group->stages)
    FOR_EACH(part, stage->launch->parts)
      FOR_EACH(footprint, part->footprints)
        has_buffer |= footprint->shift >= 0 && same(footprint->whole->name, name);
  return has_buffer ? "in a buffer for each thread, if the tiles can be independent" : "stored in full";
}

static void explain_temporaries(const Construct *construct, Explanation *out) {
  FOR_EACH(fused, construct->group->fused) {
    const char *what = stands_for_region(fused)       ? "levels"
                       : fused->stage.fuses.count > 1 ? "stages"
                                                      : "nests";
    explain_item(out, "merges", "%s into one loop%s%s", what,
                 place(out->arena, fused->stage.fuses.items[0]->site->at),
                 fused->stage.is_only_remote ? ", except on the host"
                 : stands_for_region(fused)  ? ", unless tiles pay"
                                             : "");
    FOR_EACH(finding, fused->findings) explain_item(out, finding.label, "%s", finding.text);
  }
  FOR_EACH(section, construct->directive->temporaries)
    explain_item(out, "temporary", "%s, %s", section.path, temporary_state(construct->group, section.path));
}

static void explain_tiles(const Construct *construct, Explanation *out) {
  const Directive *directive = construct->directive;
  const char *sizes =
      directive->tile.count ? join(out->arena, directive->tile, " x ") : "sized for the caches at run time";
  const char *depth = directive->time_tile ? format(out->arena, ", %s steps deep", directive->time_tile) : "";
  explain_item(out, "tiles", "%s%s", sizes, depth);
}

static const char *why_it_stays(const Construct *stage) {
  const Offload *offload = stage->launch->offload;
  if (!offload || !directive_wants_remote(stage->directive)) return "its target is the processor";
  return (directive_wants(stage->directive, TARGET_MPI) ? offload->why_not_on_ranks : offload->why_not_on_gpu)
      .reason;
}

static void explain_moves(const Construct *construct, Explanation *out) {
  const Group *group = construct->group;
  if (!group->body && unit_has_remote_target(construct->unit))
    explain_item(out, "moves", "to the host: all data that are not resident, after each loop");
  if (!ANY(stage, group->stages, directive_wants_remote(stage->directive))) return;
  FOR_EACH(stage, group->stages)
    if (why_it_stays(stage))
      explain_item(out, "moves", "to the host: the arrays of a loop%s, because %s",
                   place(out->arena, stage->site->at), why_it_stays(stage));
  FOR_EACH(move, group->moves)
    explain_item(out, "moves", "to the host: %s%s", move.reason, place(out->arena, move.at));
  if (group->moves.count == 0 && !ANY(stage, group->stages, why_it_stays(stage)))
    explain_item(out, "moves", "nothing to the host until the group ends");
}

void explain_group(const Construct *construct, Explanation *out) {
  const Group *group = construct->group;
  out->kind = out->title = "group";
  out->at = construct->site->begin;
  out->state = group->is_time_loop ? (group->body ? "tiled in time" : "not tiled in time")
               : group->body       ? "fused"
                                   : "not fused";
  FOR_EACH(stage, group->stages) explain_stage(stage, out);
  if (group->body) explain_tiles(construct, out);
  explain_temporaries(construct, out);
  FOR_EACH(clone, group->clones) explain_item(out, "follows", "%s", clone->function->name);
  FOR_EACH(postponed, group->postponed)
    explain_item(out, "postpones", "a statement on a reduced value%s",
                 place(out->arena, postponed->call->at));
  FOR_EACH(wait, group->waits)
    explain_item(out, group->body ? "barrier" : "because", "%s%s%s", group->body ? "before " : "of ",
                 wait.reason, place(out->arena, wait.at));
  explain_moves(construct, out);
}
