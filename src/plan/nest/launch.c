#include "plan/plan.h"

#include "analysis/effects/environment.h"
#include "ir/walk.h"
#include "plan/nest/lanes.h"
#include "plan/offload/offload.h"

static void classify(Pattern *pattern) {
  Plan *plan = &pattern->plan;
  plan->is_serial = pattern->directive->target == TARGET_SERIAL;
  FOR_EACH(reduction, pattern->reductions) plan->is_ordered |= reduction_depends_on_order(reduction);
  FOR_EACH(loop, pattern->loops) plan->is_uneven |= !loop->slack || loop->slack->depth > 0;
  plan->is_uneven |= pattern->opaque_calls.count > 0;
  FOR_EACH(array, pattern->arrays)
    if (array->reduction && array->reduction->is_array && !array->scans)
      PUSH(pattern->unit->arena, plan->sections, array);
}

static const char *why_alone(const Pattern *pattern) {
  if (pattern->unit->options.verify) return "--verify compares loop by loop";
  if (pattern->plan.is_serial) return "its target is serial";
  if (pattern->plan.environment.speculates) return "it may have to run again, to leave errno and flags right";
  if (pattern->seeks_wavefront) return "it is a wavefront";
  if (pattern->plan.columns && pattern->plan.columns->rows)
    return "it is a product, which has tiles of its own";
  if (pattern->private_groups.count > 0 || pattern->plan.sections.count > 0)
    return "each thread needs its own copy of an array";
  if (pattern->opaque_calls.count > 0 || pattern->unknown_access) return "not all that it touches is known";
  if (pattern->unseen_call && pattern->follows_tables)
    return "a function in another file may read what the loops before it write";
  return NULL;
}

/* A queue and an errand both need parts and their footprints. */
static void plan_footprints(Pattern *pattern) {
  Plan *plan = &pattern->plan;
  plan->why_alone = pattern->is_stage ? why_alone(pattern) : "it is in no group";
  bool is_errand = pattern->remote && pattern->opaque_calls.count == 0 && !pattern->unknown_access;
  if (plan->why_alone && !is_errand) return;
  choose_parts(pattern);
  bool are_few = trace_footprints(pattern);
  if (is_errand) pattern->remote->is_described = are_few;
  if (!plan->why_alone && !(plan->can_wait = are_few)) plan->why_alone = "it touches too many arrays";
}

static bool is_cut(const Plan *plan, const Loop *loop) {
  FOR_EACH(part, plan->parts)
    if (CONTAINS(part->loops, loop)) return true;
  return CONTAINS(plan->band, loop);
}

/* `count` is NULL if it is neither cut nor has a header that says how long it is. */
static CountedLoop counted_loop(Pattern *pattern, Loop *loop) {
  return is_cut(&pattern->plan, loop) ? restrict_to_box(pattern, loop, loop->depth - 1)
                                      : count_iterations(pattern, loop);
}

/* The lanes leave their own place, and go inside the innermost of the independent loops. */
static void move_lanes_inwards(Arena *arena, const Columns *columns, Node *code) {
  Node *lanes = columns->lanes->node, *innermost = columns->innermost->node;
  if (columns->rows || lanes == innermost) {
    *innermost = *code;
    return;
  }
  KID(innermost, LOOP_BODY) = code;
  innermost->hint = columns->innermost->hint = HINT_NONE;
  *lanes = *NODE(arena, NODE_BLOCK, NULL, KID(lanes, LOOP_BODY));
}

static Node *exchanged_loop(Pattern *pattern, const Columns *columns, CountedLoop lanes) {
  Arena *arena = pattern->unit->arena;
  Node *block = NODE(arena, NODE_BLOCK, NULL, lanes.setup);
  Var *left = declare_new(arena, block, "left", &type_index, lanes.count);
  PUSH(arena, block->kids,
       count_down(arena, left, 1, KID(columns->lanes->node, LOOP_STEP), columns->program));
  LAST(block->kids)->hint = columns->innermost->hint;
  return block;
}

static const char *describe_columns(Arena *arena, const Columns *columns) {
  const char *lanes = columns->lanes->stepped.items[0]->name;
  if (columns->rows)
    return format(arena, "a product, in registers: %d iterations of %s by %d of %s", PRODUCT_ROWS,
                  columns->rows->stepped.items[0]->name, columns->width, lanes);
  return format(arena,
                columns->is_plain ? "%s becomes the innermost loop"
                                  : "iterations of %s go through the inner loops together",
                lanes);
}

static void plan_columns(Pattern *pattern, const Columns *columns) {
  CountedLoop lanes = counted_loop(pattern, columns->lanes), rows = {0};
  if (columns->rows) rows = counted_loop(pattern, columns->rows);
  move_lanes_inwards(pattern->unit->arena, columns,
                     columns->is_plain ? exchanged_loop(pattern, columns, lanes)
                                       : write_columns(pattern, columns, lanes, rows));
  FOR_EACH(loop, pattern->plan.band)
    if (loop != columns->lanes && loop != columns->rows) rebuild_loop(pattern, counted_loop(pattern, loop));
  pattern->plan.has_vector_loop = true;
  pattern->plan.arrangement = describe_columns(pattern->unit->arena, columns);
}

typedef struct {
  CountedLoop counted;
  void (*rebuild)(Pattern *pattern, CountedLoop counted);
} Rebuild;

/* Every choice is made before the first loop changes, and inner loops change first. */
static void plan_loops(Pattern *pattern) {
  VEC(Rebuild) rebuilds = {0};
  bool may_reorder = !pattern->plan.environment.orders_errno;
  redirect_private_memory(pattern);
  FOR_EACH(loop, pattern->loops) {
    Rebuild next = {.rebuild = has_edges(pattern, loop)                  ? peel_edges
                               : may_reorder && wants_jam(pattern, loop) ? jam_rows
                                                                         : rebuild_loop};
    if (next.rebuild == rebuild_loop && !is_cut(&pattern->plan, loop) && !wants_lanes(pattern, loop))
      continue;
    next.counted = counted_loop(pattern, loop);
    if (next.counted.count) PUSH(pattern->unit->arena, rebuilds, next);
  }
  track_last_values(pattern);
  for (int i = rebuilds.count - 1; i >= 0; i--) rebuilds.items[i].rebuild(pattern, rebuilds.items[i].counted);
  select_parts(pattern);
}

static void choose_arrangement(Pattern *pattern) {
  Plan *plan = &pattern->plan;
  if (pattern->seeks_wavefront) {
    plan->band = pattern->wavefront;
    return;
  }
  plan->band = choose_band(pattern);
  if (plan->environment.orders_errno) {
    if (!sets_errno_only_in(pattern, LAST(plan->band))) plan->band.count = 1;
    return;
  }
  if (!plan->forwards && (plan->columns = choose_columns(pattern))) pattern->temporaries.count = 0;
}

static void fuse_everywhere(Pattern *pattern) {
  Arena *arena = pattern->unit->arena;
  if (pattern->remote) {
    FOR_EACH(kernel, pattern->remote->kernels) fuse_products(arena, kernel->body, true);
    FOR_EACH(callee, pattern->remote->callees) fuse_products(arena, callee->body, true);
  }
  fuse_products(arena, pattern->plan.body, false);
}

void plan_pattern(Pattern *pattern) {
  Plan *plan = &pattern->plan;
  classify(pattern);
  add_vector_hints(pattern);
  FOR_EACH(use, pattern->invariant_uses)
    plan->environment.hoists_status |= use.node->kind == NODE_CALL && changes_status(pattern->unit, use.node);
  hoist_invariants(pattern);
  describe_environment(pattern, pattern->loop);
  compare_quietly(pattern);
  if (unit_has_remote_target(pattern->unit)) mark_accesses(pattern);
  plan->forwards = pattern->fuses.count > 0 && forward_temporaries(pattern);
  choose_arrangement(pattern);
  plan_footprints(pattern);
  if (pattern->remote) plan_remote(pattern);
  redirect_temporaries(pattern);
  if (pattern->seeks_wavefront)
    plan_wavefront(pattern);
  else if (plan->columns)
    plan_columns(pattern, plan->columns);
  else
    plan_loops(pattern);
  plan->body = pattern->loop;
  node_verify(plan->body);
  if (pattern->unit->environment.fuses) fuse_everywhere(pattern);
}
