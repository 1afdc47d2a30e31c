/* Joins neighbouring statements into sweeps, each of which becomes one nest. The result is also the fallback,
 * so it must have the model's meaning however the pointers overlap. */
#include "analysis/extend/model.h"

static bool is_character(const Type *type) { return type->size == 1; }

/* Of two different arrays. */
static bool may_overlap(const Plane *nest, const Array *a, const Array *b) {
  if (a->root == b->root && a->level == 0 && b->level == 0) return a->is_loose || b->is_loose;
  if (nest->region->construct->directive->assumes_noalias || is_restricted(a) || is_restricted(b) ||
      (a->var && b->var) || arrays_are_distinct(a, b))
    return false;
  bool are_scalars = type_is_scalar(a->element) && type_is_scalar(b->element);
  return !are_scalars || is_character(a->element) || is_character(b->element) ||
         type_is_floating(a->element) == type_is_floating(b->element);
}

/* Whether one writes what the other touches on the same level. Unless `anywhere` is set, only a touch from
 * another point counts. */
static bool interfere(const Scope *scope, const RegionStatement *a, const RegionStatement *b, bool anywhere) {
  if ((a->is_opaque && (b->is_opaque || b->touches.count > 0)) || (b->is_opaque && a->touches.count > 0))
    return true;
  FOR_EACH(first, a->touches)
    FOR_EACH(second, b->touches) {
      const Array *array = first->access->array, *other = second->access->array;
      if (!first->access->is_write && !second->access->is_write) continue;
      Distance distance = distance_between(scope, first, second);
      if (array != other ? may_overlap(a->nest, array, other)
                         : may_meet_on_a_level(distance) && (anywhere || distance_is_horizontal(distance)))
        return true;
    }
  return false;
}

/* A declaration that gives the same value whenever it runs is repeated in each sweep that needs it. */
static bool can_recompute(const Scope *scope, const RegionStatement *statement) {
  const Plane *nest = statement->nest;
  if (statement->node->kind != NODE_DECLARE || node_has_effects(scope->arena, statement->probed))
    return false;
  FOR_EACH(local, nest->locals)
    FOR_EACH(writer, local->writers)
      if (CONTAINS(local->users, statement) && writer != statement && !writer->is_recomputed) return false;
  if (ANY(flow, scope->flows, flow.shared && flow.reader == statement)) return false;
  return !ANY(later, nest->statements,
              later->order > statement->order && interfere(scope, statement, later, true));
}

/* `a = e` becomes `next = e; a = next`, in two sweeps. */
static void add_versioned(Arena *arena, Plane *nest, RegionStatement *store) {
  Node *value = KID(store->node, 1);
  Var *next = var_new(arena, "next", value->type);
  RegionStatement *computation = arena_copy(arena, store, sizeof *store);
  computation->node = node_declare(arena, next, value);
  computation->node->at = store->node->at;
  computation->is_versioned = false;
  KID(store->node, 1) = node_var(arena, next);
  FOR_EACH(local, nest->locals) {
    if (node_mentions(value, local->var)) PUSH(arena, local->users, computation);
    if (CONTAINS(local->users, store) && !node_mentions(store->node, local->var))
      local->users.items[INDEX_OF(local->users, store)] = computation;
  }
  Local *local = NEW(arena, Local, .var = next, .is_declared = true);
  PUSH(arena, local->users, computation);
  PUSH(arena, local->users, store);
  PUSH(arena, nest->locals, local);
  PUSH(arena, nest->statements, computation);
}

static void split_versioned(Arena *arena, Plane *nest) {
  RegionStatements all = nest->statements;
  nest->statements = (RegionStatements){0};
  FOR_EACH(statement, all) {
    if (statement->is_versioned) add_versioned(arena, nest, statement);
    PUSH(arena, nest->statements, statement);
  }
}

RegionStatements sweep_members(Arena *arena, const Plane *nest, int sweep) {
  RegionStatements backwards = {0}, members = {0};
  for (int i = nest->statements.count - 1; i >= 0; i--) {
    RegionStatement *statement = nest->statements.items[i];
    bool belongs = statement->sweep == sweep;
    FOR_EACH(member, backwards)
      belongs |= statement->is_recomputed && node_mentions(member->node, statement->node->var);
    if (belongs) PUSH(arena, backwards, statement);
  }
  while (backwards.count > 0) PUSH(arena, members, backwards.items[--backwards.count]);
  return members;
}

static bool fits_its_sweep(const Scope *scope, const RegionStatement *statement) {
  RegionStatements members = sweep_members(scope->arena, statement->nest, statement->sweep);
  FOR_EACH(member, members) {
    if (!member->is_recomputed && !have_same_extent(member, statement)) return false;
    FOR_EACH(other, members)
      if ((other == statement || other->is_recomputed) && other != member &&
          interfere(scope, member, other, false))
        return false;
  }
  return !statement->is_versioned;
}

bool needs_plane(const Local *local) {
  FOR_EACH(user, local->users)
    if (user->sweep != local->users.items[0]->sweep) return !local->users.items[0]->is_recomputed;
  return false;
}

static bool check_shared(const Scope *scope, const Plane *nest) {
  FOR_EACH(flow, scope->flows) {
    if (!flow.shared || flow.writer->nest != nest ||
        (flow.writer->sweep == flow.reader->sweep && !flow.reader->is_versioned))
      continue;
    Diagnostic *error =
        REFUSE(nest, flow.reader->node->at,
               "this statement needs a '%s' for each point, but all share one; declare it inside the nest",
               flow.shared);
    diagnostic_note(scope->arena, error, flow.writer->node->at,
                    "this statement sets it, over the whole plane");
    return false;
  }
  return true;
}

/* Sweeps count from 1. */
bool form_sweeps(Scope *scope, Plane *nest) {
  FOR_EACH(statement, nest->statements) statement->is_recomputed = can_recompute(scope, statement);
  split_versioned(scope->arena, nest);
  int sweep = 0;
  FOR_EACH(statement, nest->statements) {
    if (statement->is_recomputed) continue;
    statement->sweep = sweep;
    if (sweep == 0 || !fits_its_sweep(scope, statement)) statement->sweep = ++sweep;
  }
  return check_shared(scope, nest);
}
