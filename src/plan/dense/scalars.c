/* Scalars among a nest's statements. One that only passes a value on is replaced by that value, or by the
 * element that it was copied to. One that accumulates gets a cell for each point of a tile. */
#include "analysis/effects/effects.h"
#include "plan/dense/dense.h"

enum { LARGEST_VALUE = 200, MOST_ALTERNATIVES = 3 };

static bool dominates(const Statement *earlier, const Statement *later) {
  return earlier->loop && earlier->order < later->order && loop_encloses(earlier->loop, later->loop) &&
         cond_extends(later->when, earlier->when);
}

static bool reads(const Statement *statement, const Var *var) {
  return node_mentions(KID(statement->code, 1), var) ||
         (statement->code->op != OP_NONE && target_of(statement)->var == var);
}

Statement *definition_for(Statements all, const Statement *user, const Var *var) {
  Statement *found = NULL;
  FOR_EACH(statement, all)
    if (target_of(statement)->var == var && !reads(statement, var) && dominates(statement, user))
      found = statement;
  return found;
}

/* Whether `other` may run after `first` and before `user`, within one iteration of the former's loop. */
static bool may_run_between(const Statement *first, const Statement *other, const Statement *user) {
  const Loop *outermost = user->loop;
  while (outermost != first->loop && outermost->parent != first->loop) outermost = outermost->parent;
  return (other->order > first->order && other->order < user->order) ||
         (outermost != first->loop && loop_encloses(outermost, other->loop));
}

bool is_affine_condition(Arena *arena, Cond *cond) {
  return cond->left ? is_affine_condition(arena, cond->left) && is_affine_condition(arena, cond->right) &&
                          (cond->kind == COND_AND || cond->size < MAX_MODEL_SIZE)
                    : !cond->poly || is_affine_in_counters(arena, cond->poly);
}

bool may_change(const Nest *nest, const Statement *writer, const Node *leaf) {
  const Node *target = target_of(writer);
  if (leaf->var || target->var) return leaf->var == target->var;
  if (!array_of_leaf(leaf) || memory_of(nest, leaf->access->array) != memory_of(nest, target->access->array))
    return false;
  Cond *meets = writer->when;
  FOR_EACH(index, leaf->access->index) {
    Poly *gap = poly_sub(nest->algebra, index, target->access->index.items[index_index]);
    meets = cond_and(nest->algebra, meets, cond_leaf(nest->algebra, COND_ZERO, gap));
  }
  return may_hold(nest, meets);
}

/* Whether the variable still equals the value, which it did just after `first`. */
static bool stays_equal(const Tiler *tiler, Statements all, const Statement *first, Node *value,
                        const Var *var, const Statement *user) {
  Nodes leaves = nodes_under(tiler->arena, value);
  return !ANY(other, all,
              may_run_between(first, other, user) &&
                  (target_of(other)->var == var || ANY(leaf, leaves, may_change(tiler->nest, other, leaf))));
}

bool is_copy_of(const Statement *statement, const Var *var) {
  const Node *source = statement->source;
  return source->kind == NODE_ASSIGN && source->op == OP_NONE && !target_of(statement)->var &&
         type_equal(source->type, var->type) &&
         (KID(source, 1)->var == var ||
          (KID(source, 1)->kind == NODE_ASSIGN && KID(KID(source, 1), 0)->var == var));
}

/* What the variable surely holds where `user` reads it, or NULL. An element is cheaper than a formula. */
static Node *known_value(const Tiler *tiler, Statements all, const Statement *user, const Var *var) {
  FOR_EACH(copy, all)
    if (is_copy_of(copy, var) && dominates(copy, user) &&
        stays_equal(tiler, all, copy, target_of(copy), var, user))
      return target_of(copy);
  const Statement *definition = definition_for(all, user, var);
  Node *value = definition ? KID(definition->code, 1) : NULL;
  bool is_movable = value && node_count(value) < LARGEST_VALUE && !changes_status(tiler->nest->unit, value);
  return is_movable && stays_equal(tiler, all, definition, value, var, user) ? value : NULL;
}

static bool is_set_by_any(Statements all, const Var *var) {
  return var && ANY(statement, all, target_of(statement)->var == var);
}

static void substitute_values(const Tiler *tiler, Statements all, Statement *user) {
  FOR_EACH_OF(node, nodes_under(tiler->arena, KID(user->code, 1))) {
    Node *value = is_set_by_any(all, node->var) ? known_value(tiler, all, user, node->var) : NULL;
    if (value) *node = *cast_to(tiler->arena, node->type, node_copy(tiler->arena, value));
  }
}

static bool is_timeless(const Tiler *tiler, Statements all, const Statement *write) {
  return write->code->op == OP_NONE && KID(write->code, 1) &&
         !ANY(node, nodes_under(tiler->arena, KID(write->code, 1)),
              is_set_by_any(all, node->var) ||
                  (array_of_leaf(node) && array_may_change(tiler->nest, node->access->array)));
}

static bool is_expressible(const Tiler *tiler, const Statement *statement) {
  return KID(statement->code, 1) && is_affine_condition(tiler->arena, statement->when);
}

static bool find_last_values(Tiler *tiler, Statements all, Statements *needed) {
  FOR_EACH(write, all) {
    const Capture *capture = find_capture(tiler->nest->captures, target_of(write)->var);
    if (!capture || !capture->is_set) continue;
    if (!is_expressible(tiler, write)) return false;
    PUSH(tiler->arena, tiler->last_values, (LastValue){write, capture, !is_timeless(tiler, all, write)});
    if (LAST(tiler->last_values).is_in_cell) PUSH(tiler->arena, *needed, write);
  }
  return true;
}

static bool add_writers(const Tiler *tiler, Statements all, const Statement *user, const Var *var,
                        Statements *needed) {
  Statement *definition = definition_for(all, user, var);
  if (!definition) return false;
  FOR_EACH(other, all)
    if (other == definition || (target_of(other)->var == var && may_run_between(definition, other, user)))
      PUSH_UNIQUE(tiler->arena, *needed, other);
  return true;
}

/* A call that may set errno must stay, even if nothing uses its value. */
static bool keeps_all_errors(const Tiler *tiler, Statements needed) {
  FOR_EACH_OF(node, nodes_under(tiler->arena, tiler->nest->loop))
    if (node->kind == NODE_CALL && changes_status(tiler->nest->unit, node) &&
        !ANY(statement, needed,
             ANY(own, nodes_under(tiler->arena, statement->code),
                 own->kind == NODE_CALL && own->at.file == node->at.file &&
                     own->at.offset == node->at.offset && node_contains(statement->source, node))))
      return false;
  return true;
}

/* The assignments to the variable of which exactly one runs before the user, each under its own condition. */
static Statements alternatives_for(const Nest *nest, Statements all, const Statement *user, const Var *var) {
  Algebra *algebra = nest->algebra;
  Statements found = {0};
  Cond *unset = user->when;
  FOR_EACH(other, all) {
    if (target_of(other)->var != var || other->order >= user->order || other->loop != user->loop ||
        !KID(other->code, 1))
      continue;
    if (reads(other, var) || !cond_extends(other->when, user->when) ||
        !is_affine_condition(algebra->arena, other->when) || found.count == MOST_ALTERNATIVES ||
        ANY(earlier, found, may_hold(nest, cond_and(algebra, earlier->when, other->when))))
      return (Statements){0};
    PUSH(algebra->arena, found, other);
    unset = cond_and(algebra, unset, cond_not(algebra, other->when));
  }
  return found.count > 1 && !may_hold(nest, unset) ? found : (Statements){0};
}

/* A statement that uses what several branches set, as a helper's `return`s do, is copied into each. */
static Statements with_merges_split(const Tiler *tiler, Statements all) {
  Statements split = {0};
  FOR_EACH(user, all) {
    Statements branches = {0};
    FOR_EACH_OF(node, nodes_under(tiler->arena, KID(user->code, 1)))
      if (branches.count == 0 && is_set_by_any(all, node->var))
        branches = alternatives_for(tiler->nest, all, user, node->var);
    if (branches.count == 0) PUSH(tiler->arena, split, user);
    FOR_EACH(branch, branches) {
      Statement *copy = arena_copy(tiler->arena, user, sizeof *user);
      copy->when = branch->when;
      copy->code = node_copy(tiler->arena, user->code);
      PUSH(tiler->arena, split, copy);
    }
  }
  return split;
}

bool remove_scalars(Tiler *tiler, Statements all) {
  Statements needed = {0};
  all = with_merges_split(tiler, all);
  FOR_EACH(statement, all) {
    substitute_values(tiler, all, statement);
    if (!target_of(statement)->var) PUSH(tiler->arena, needed, statement);
  }
  if (!find_last_values(tiler, all, &needed)) return false;
  FOR_EACH(user, needed) {
    if (!user->loop || !is_expressible(tiler, user)) return false;
    if (target_of(user)->var) PUSH_UNIQUE(tiler->arena, tiler->cells, target_of(user)->var);
    FOR_EACH_OF(node, nodes_under(tiler->arena, user->code))
      if (is_set_by_any(all, node->var) && reads(user, node->var) &&
          !add_writers(tiler, all, user, node->var, &needed))
        return false;
  }
  FOR_EACH(statement, all)
    if (CONTAINS(needed, statement)) PUSH(tiler->arena, tiler->tiling.statements, statement);
  return keeps_all_errors(tiler, needed);
}

static bool share_a_cell(const Statement *a, const Statement *b) {
  return a->phase != PHASE_PROLOGUE && a->phase != PHASE_EPILOGUE &&
         ALL(coordinate, a->place, coordinate == b->place.items[coordinate_index]);
}

bool scalars_stay_in_cells(const Tiler *tiler) {
  Statements all = tiler->tiling.statements;
  FOR_EACH(user, all)
    FOR_EACH(var, tiler->cells) {
      if (!node_mentions(user->code, var)) continue;
      const Statement *definition = reads(user, var) ? definition_for(all, user, var) : user;
      if (!share_a_cell(user, definition) ||
          ANY(other, all,
              target_of(other)->var == var && may_run_between(definition, other, user) &&
                  !share_a_cell(other, user)))
        return false;
    }
  return true;
}
