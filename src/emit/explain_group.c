/* A group as text: its stages, how they may be tiled, and what makes them wait. */
#include "emit/explainer.h"
#include "ir/group.h"
#include "ir/walk.h"

static const char *place(Arena *arena, Location at) {
  return at.file ? format(arena, " (line %d)", position_of(at).line) : "";
}

/* Without its constant term. */
static Node *varying_part(Node *limit) {
  if (limit->kind == NODE_INTEGER) return NULL;
  bool adds_constant =
      limit->kind == NODE_BINARY && limit->op <= OP_SUB && KID(limit, 1)->kind == NODE_INTEGER;
  return adds_constant ? KID(limit, 0) : limit;
}

static bool is_far(Node *first, Node *second) {
  if (first->kind == NODE_INTEGER && second->kind == NODE_INTEGER)
    return first->value - second->value > NEAR || second->value - first->value > NEAR;
  return !node_equal(varying_part(first), varying_part(second));
}

static bool spreads(const Dimension *dimension, const Dimension *other) {
  FOR_EACH(first, dimension->extents)
    FOR_EACH(second, other->extents)
      if (is_far(first.low, second.low) || is_far(first.low, second.high)) return true;
  return false;
}

/* A subscript that wraps round, or an edge that is copied from the other end. */
static bool reaches_far(const Part *part, const Footprint *read) {
  const Array *array = read->near;
  FOR_EACH(dimension, array->dimensions) {
    if (dimension->pace && spreads(dimension, dimension)) return true;
    FOR_EACH(write, part->footprints) {
      if (!write->is_write || write->near->root != array->root ||
          write->near->dimensions.count != array->dimensions.count)
        continue;
      const Dimension *written = write->near->dimensions.items[dimension_index];
      if (!dimension->pace && !written->pace && !spreads(dimension, dimension) && spreads(dimension, written))
        return true;
    }
  }
  return false;
}

static void explain_reach(const Pattern *stage, Text *out) {
  FOR_EACH(part, stage->plan.parts)
    FOR_EACH(footprint, part->footprints) {
      if (footprint->is_write || !footprint->near->is_bounded || !reaches_far(part, footprint)) continue;
      const Access *access = footprint->whole->accesses.items[0];
      explain_item(
          out, "limit",
          format(out->arena,
                 "'%s' is read far from the point%s: if the group writes it, tiles cannot cut that axis",
                 footprint->whole->name, place(out->arena, access->node->at)));
      return;
    }
}

static const char *cut_loops(Arena *arena, const Pattern *stage) {
  Strings parts = {0};
  FOR_EACH(part, stage->plan.parts) {
    Strings names = {0};
    FOR_EACH(loop, part->loops)
      if (loop->stepped.count > 0 && (loop_index == 0 || !pattern_has_partials(stage)))
        PUSH(arena, names, loop->stepped.items[0]->name);
    PUSH(arena, parts, join(arena, names, ", "));
  }
  return join(arena, parts, "; ");
}

static void explain_stage(const Pattern *stage, Text *out) {
  Arena *arena = out->arena;
  const char *name =
      format(arena, "%s%s", stage->name ? stage->name : "unannotated", place(arena, stage->site->at));
  if (!stage->plan.can_wait)
    explain_item(out, "barrier", format(arena, "%s runs alone: %s", name, stage->plan.why_alone));
  else
    explain_item(out, "stage",
                 stage->site->kind == NODE_LOOP
                     ? format(arena, "%s, tiles cut %s", name, cut_loops(arena, stage))
                     : name);
  if (stage->plan.can_wait) explain_reach(stage, out);
}

static void explain_tiles(const Pattern *pattern, Text *out) {
  Arena *arena = out->arena;
  const Directive *directive = pattern->directive;
  const char *sizes =
      directive->tile.count ? join(arena, directive->tile, " x ") : "sized for the caches at run time";
  const char *depth = directive->time_tile ? format(arena, ", %s steps deep", directive->time_tile) : "";
  explain_item(out, "tiles", format(arena, "%s%s", sizes, depth));
}

void explain_group(const Pattern *pattern, Text *out) {
  const Group *group = pattern->group;
  Position at = position_of(pattern->site->begin);
  const char *state = group->is_time_loop ? (group->body ? "tiled in time" : "not tiled in time")
                      : group->body       ? "fused"
                                          : "not fused";
  text_line(out, "%s:%d: group%s%s: %s", at.name, at.line, group->body ? " " : "", pattern->name, state);
  out->indent++;
  FOR_EACH(stage, group->stages) explain_stage(stage, out);
  if (group->body) explain_tiles(pattern, out);
  FOR_EACH(clone, group->clones) explain_item(out, "follows", clone->function->name);
  FOR_EACH(postponed, group->postponed)
    explain_item(
        out, "postpones",
        format(out->arena, "a statement on a reduced value%s", place(out->arena, postponed->call->at)));
  FOR_EACH(wait, group->waits)
    explain_item(out, group->body ? "barrier" : "because",
                 format(out->arena, "%s%s%s", group->body ? "before " : "of ", wait.reason,
                        place(out->arena, wait.at)));
  out->indent--;
}
