/* Neighbouring loops with equal headers that pass temporaries become one loop, which is analysed afresh. If
 * its iterations are independent, no dependence of the separate loops crosses iterations, so the fused order
 * is legal. It is tried first at run time, and the separate loops run if it declines. */
#include "ir/offload.h"
#include "ir/print.h"
#include "plan/cost.h"
#include "plan/group/grouping.h"

bool can_merge(Arena *arena, const Node *first, const Node *second) {
  return first->kind == NODE_LOOP && second->kind == NODE_LOOP && first->form == LOOP_FOR &&
         second->form == LOOP_FOR && node_equal(header_of(arena, first), header_of(arena, second)) &&
         !node_contains_kind(first, NODE_CONTINUE) && !node_contains_kind(first, NODE_BREAK);
}

void share_counters(Arena *arena, const Node *loop, const Node *model, Table *renamed) {
  Vars own = declared_variables(arena, KID(loop, LOOP_INIT)),
       shared = declared_variables(arena, KID(model, LOOP_INIT));
  FOR_EACH(var, own) table_put_pointer(arena, renamed, var, shared.items[var_index]);
}

static void append_body(Arena *arena, Node *loop, const Node *other) {
  Table renamed = {0};
  share_counters(arena, other, loop, &renamed);
  KID(loop, LOOP_BODY) =
      BLOCK(arena, KID(loop, LOOP_BODY), node_clone(arena, KID(other, LOOP_BODY), &renamed));
}

/* A variable that one loop leaves for another holds a final value, not that of the same iteration. */
static bool passes_scalar(const Construct *first, const Construct *second) {
  FOR_EACH(capture, second->nest->captures) {
    const Capture *left = find_capture(first->nest->captures, capture->var);
    if (capture->is_read && !capture->by_address &&
        (node_assigns(first->site, capture->var) || (left && left->is_written)))
      return true;
  }
  return false;
}

/* A floating sum is cut into the same blocks only if the fused loop has as many points in an iteration. */
static bool has_single_points(const Nest *nest) {
  return nest->loops.count == 1 && weight_of_point(nest) == 1;
}

static bool can_follow(Arena *arena, Constructs run, const Construct *next) {
  FOR_EACH(earlier, run) {
    bool sums = earlier->nest->reductions.count > 0 || next->nest->reductions.count > 0;
    if (earlier->directive->target != next->directive->target ||
        !can_merge(arena, earlier->site, next->site) || passes_scalar(earlier, next) ||
        passes_scalar(next, earlier) ||
        (sums && !(has_single_points(earlier->nest) && has_single_points(next->nest))) ||
        earlier->directive->infers_reductions ||
        (next->directive->infers_reductions && earlier->nest->reductions.count > 0))
      return false;
  }
  return true;
}

static Directive *fused_directive(Arena *arena, Constructs run, const char *title) {
  const Directive *first = run.items[0]->directive;
  Directive *directive = NEW(arena, Directive, .kind = DIRECTIVE_MAP, .title = title, .at = first->at,
                             .end = first->end, .target = first->target, .more_targets = first->more_targets,
                             .assumes_noalias = run.count == 1 && first->assumes_noalias);
  FOR_EACH(stage, run) {
    PUSH_ALL(arena, directive->reductions, stage->directive->reductions);
    directive->infers_reductions |= stage->directive->infers_reductions;
  }
  return directive;
}

/* Whether code outside the run names the array, or might reach it under another name. */
static bool is_reached_outside(Arena *arena, const Node *node, Constructs run, const char *name,
                               bool is_pointer) {
  if (!node) return false;
  if (ANY(stage, run, stage->site == node)) return false;
  if ((node->kind == NODE_INDEX && (is_pointer || !node_storage(node))) ||
      (node->kind == NODE_CALL && !is_harmless_call(node)) ||
      ((node->kind == NODE_VAR || node->kind == NODE_MEMBER) && same(node_text(arena, node), name)))
    return true;
  return ANY(kid, node->kids, is_reached_outside(arena, kid, run, name, is_pointer));
}

static Strings own_temporaries(const Construct *group, Constructs run, Strings temporaries) {
  Arena *arena = group->unit->arena;
  Strings own = {0};
  FOR_EACH(name, temporaries) {
    bool is_pointer = false;
    FOR_EACH(stage, run)
      FOR_EACH(array, stage->nest->arrays)
        is_pointer |= array->name && same(array->name, name) && !array->var;
    if (!is_reached_outside(arena, group->site, run, name, is_pointer)) PUSH(arena, own, name);
  }
  return own;
}

Construct *stand_in_for(Grouper *grouper, const Construct *group, Constructs stages, const char *title) {
  Construct *construct =
      construct_new(grouper->unit, fused_directive(grouper->arena, stages, title), group->name);
  construct->stage.is_queued = construct->stage.follows_tables = true;
  PUSH_ALL(grouper->arena, construct->stage.fuses, stages);
  return construct;
}

/* A queue fuses the separate loops by rows as well, but elsewhere each is a pass over memory. A floating sum
 * must be folded as it would be alone. */
static bool pays_elsewhere(const Construct *fused) {
  const Offload *offload = fused->launch->offload;
  return offload && fused->stage.fuses.count > 1 && (offload->on_gpu || offload->on_ranks) &&
         (!fused->launch->is_ordered || !offload->on_gpu || offload->commutes);
}

static int count_reductions(Constructs run) {
  int count = 0;
  FOR_EACH(stage, run) count += stage->nest->reductions.count;
  return count;
}

static void try_fusion(Grouper *grouper, Construct *group, Constructs run, Strings temporaries) {
  Construct *fused = stand_in_for(grouper, group, run, "fused");
  fused->site = LAST(run)->site;
  fused->stage.temporaries = own_temporaries(group, run, temporaries);
  fused->loop = node_copy(grouper->arena, run.items[0]->site);
  FOR_EACH(stage, run)
    if (stage_index > 0) append_body(grouper->arena, fused->loop, stage->site);
  bool may_go_elsewhere =
      run.count > 1 && unit_has_remote_target(grouper->unit) && !grouper->unit->options.verify;
  if ((fused->stage.temporaries.count == 0 && !may_go_elsewhere) || fused->loop->kind != NODE_LOOP) return;
  analyse_as_parallel(fused);
  if (!verdict_is_fast(fused->verdict) || fused->nest->has_conditional_dependence ||
      fused->nest->private_groups.count > 0 || fused->nest->reductions.count != count_reductions(run) ||
      (fused->nest->reductions.count > 0 && fused->nest->loops.count > 1))
    return;
  plan_launches(fused);
  fused->stage.is_only_remote = !(fused->launch->forwards && fused->launch->can_wait);
  if (!fused->stage.is_only_remote || pays_elsewhere(fused)) PUSH(grouper->arena, group->group->fused, fused);
}

static void fuse_in(Grouper *grouper, Construct *group, Node *node, Strings temporaries) {
  Constructs run = {0};
  if (ANY(scope, group->group->scopes, KID(scope->site, 0) == node)) return;
  for (int i = 0; i <= node->kids.count; i++) {
    Node *kid = i < node->kids.count ? KID(node, i) : NULL;
    Construct *stage = table_find_pointer(&grouper->stages, kid);
    bool can_fuse =
        stage && !stage->nest->seeks_wavefront && !stage->nest->is_respelled && node->kind == NODE_BLOCK;
    if (run.count > 0 && !(can_fuse && can_follow(grouper->arena, run, stage))) {
      try_fusion(grouper, group, run, temporaries);
      run = (Constructs){0};
    }
    if (can_fuse) PUSH(grouper->arena, run, stage);
    if (kid && !stage && !kid->type) fuse_in(grouper, group, kid, temporaries);
  }
}

void fuse_stages(Grouper *grouper, Construct *group, Strings temporaries) {
  if (temporaries.count > 0 || unit_has_remote_target(grouper->unit))
    fuse_in(grouper, group, group->site, temporaries);
  if (unit_has_remote_target(grouper->unit))
    FOR_EACH(clone, group->group->clones) fuse_in(grouper, group, clone->function->body, temporaries);
}
