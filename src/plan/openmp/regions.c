/* One thread stands for the team of a replaced region, and each loop starts threads of its own. The original
 * loops become `omp parallel for`, so that they are no slower than before if they must run. */
#include "ir/liveness.h"
#include "ir/walk.h"
#include "plan/openmp/openmp.h"

typedef struct {
  Unit *unit;
  Arena *arena;
  const Pragma *pragma;
  Constructs loops;
} OpenmpRegion;

static const Construct *loop_of(const OpenmpRegion *region, const Node *statement) {
  return FIND(loop, region->loops, loop->site == statement);
}

/* It changes only scalars that each thread has its own of, and does not ask which thread it is. */
static bool is_private_code(const OpenmpRegion *region, const Node *node) {
  if (!node || loop_of(region, node)) return true;
  const Node *block = region->pragma->statement;
  const Var *target = node_target(node) ? node_target(node)->var : NULL;
  if (node->kind == NODE_UNSUPPORTED || (node->kind == NODE_CALL && !is_library_math(node_callee(node))) ||
      (node_target(node) && !(target && openmp_is_private(region->unit, block, target))) ||
      (node->kind == NODE_VAR && var_is_in_memory(node->var) &&
       openmp_is_private(region->unit, block, node->var)))
    return false;
  return ALL(kid, node->kids, is_private_code(region, kid));
}

static bool may_change(Node *code, const Var *var) {
  return node_assigns(code, var) || !type_is_scalar(var->type) || var->address_taken;
}

/* Without the region's directive, its code would change the variables themselves. */
static bool privates_are_dead(const OpenmpRegion *region) {
  Node *block = region->pragma->statement;
  return !ANY(var, mentioned_variables(region->arena, block),
              var->is_thread_local || (openmp_privatises(region->arena, region->pragma, var) &&
                                       may_change(block, var) && is_live_after(var, block)));
}

/* The region's private variables that the loop may change, and that its own directive does not name. */
static Vars inherited_privates(const OpenmpRegion *region, const Construct *loop) {
  Vars found = {0}, own = declared_variables(region->arena, loop->site);
  FOR_EACH_OF(var, mentioned_variables(region->arena, loop->site))
    if (!CONTAINS(own, var) && may_change(loop->site, var) &&
        openmp_is_private(region->unit, loop->site, var) &&
        !openmp_privatises(region->arena, loop->worksharing, var))
      PUSH(region->arena, found, var);
  return found;
}

static bool can_replace_directive(const OpenmpRegion *region, const Pragma *pragma) {
  const Construct *loop = FIND(each, region->loops, each->worksharing == pragma);
  if (pragma->is_operator) return false;
  if (!loop) return pragma == region->pragma || openmp_is(region->arena, pragma, "barrier");
  return !needs_directives_threads(loop) &&
         !ANY(var, inherited_privates(region, loop), is_live_after(var, loop->site));
}

static const char *own_region_for(const OpenmpRegion *region, const Construct *loop) {
  Arena *arena = region->arena;
  Text text =
      text_from(arena, format(arena, "#pragma omp parallel %s", openmp_name(arena, loop->worksharing)));
  FOR_EACH_OF(clause, openmp_clauses(arena, loop->worksharing))
    if (!same(clause->name, "nowait")) text_add(&text, " %s", clause->text);
  FOR_EACH_OF(var, inherited_privates(region, loop)) {
    const Capture *capture = find_capture(loop->nest->captures, var);
    text_add(&text, " %sprivate(%s)", capture && capture->is_read ? "first" : "", var->name);
  }
  return text.data;
}

static bool try_replacing(const OpenmpRegion *region, Edits *edits) {
  Arena *arena = region->arena;
  Node *block = region->pragma->statement;
  Pragmas directives = {0};
  FOR_EACH(pragma, region->unit->pragmas)
    if (openmp_involves_team(pragma) && pragma->at.offset >= region->pragma->at.offset &&
        (pragma->statement == block || pragma_lies_in(pragma, block)))
      PUSH(arena, directives, pragma);
  if (openmp_clause(arena, region->pragma, "reduction copyin") ||
      !ALL(pragma, directives, can_replace_directive(region, pragma)) || !privates_are_dead(region) ||
      !is_private_code(region, block))
    return false;
  FOR_EACH(pragma, directives) {
    const Construct *loop = FIND(each, region->loops, each->worksharing == pragma);
    PUSH(arena, *edits, (Edit){pragma->at, pragma->end, loop ? own_region_for(region, loop) : ""});
  }
  return true;
}

Constructs replace_regions(Unit *unit, Constructs loops, Edits *edits) {
  Arena *arena = unit->arena;
  Constructs replaced = {0};
  FOR_EACH(pragma, unit->pragmas) {
    if (!pragma->statement || !openmp_is(arena, pragma, "parallel")) continue;
    OpenmpRegion region = {unit, arena, pragma};
    FOR_EACH(loop, loops)
      if (openmp_is(arena, loop->worksharing, "for") && openmp_encloses(arena, pragma, loop->site))
        PUSH(arena, region.loops, loop);
    if (region.loops.count > 0 && try_replacing(&region, edits)) PUSH_ALL(arena, replaced, region.loops);
  }
  return replaced;
}
