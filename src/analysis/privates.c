/* Arrays of which each iteration needs its own: which a `private` clause names, and how they are copied. */
#include "analysis/reduce/reduce.h"
#include "ir/liveness.h"

/* A member is named by its own path, or with the whole struct. */
static bool names_array(ReducedName name, const Array *array) {
  const Symbol *root = array->root;
  if (array->kind == ARRAY_SCALAR) return array->var == name.root && same(name.path, name.root->name);
  if (array->kind != ARRAY_MEMORY) return false;
  if (!same(name.path, name.root->name))
    return (array->name && same(array->name, name.path)) || (root->text && same(root->text, name.path));
  return root->object ? root->object == name.root && array->level == 0
                      : root->node && root->node->var == name.root;
}

const Section *private_clause(const Nest *nest, const Array *array) {
  const Sections *privates = &nest->directive->privates;
  FOR_EACH(section, *privates) {
    ReducedName name = name_in_clause(nest->unit, nest->site, nest->loop, section.path);
    if (name.root && names_array(name, array)) return &privates->items[section_index];
  }
  return NULL;
}

/* An unknown function that writes it by another route would go on writing the shared one. */
static void check_unseen_writer(Nest *nest, const Section *section) {
  if (ANY(array, nest->arrays, array->private_clause == section)) return;
  verdict_keep(nest->verdict, section->at,
               "'%s' cannot be private: the loop neither writes it nor hands it to a function by that name",
               section->path);
}

void mark_privates(Nest *nest) {
  FOR_EACH(array, nest->arrays)
    if (array->is_written && !array->scans && !array->is_only_guarded && !array->reduction)
      array->private_clause = private_clause(nest, array);
  const Sections *privates = &nest->directive->privates;
  for (int i = 0; nest->loops.items[0]->has_unknown_call && i < privates->count; i++)
    check_unseen_writer(nest, &privates->items[i]);
}

static bool share_a_node(const Array *a, const Array *b) {
  return ANY(first, a->accesses,
             ANY(second, b->accesses,
                 first->node == second->node && first->through_pointer == second->through_pointer));
}

static bool is_passed_on(const Array *array) {
  return array && (array->is_passed_on || is_passed_on(array->parent));
}

static void check_private(Nest *nest, const Array *array) {
  Location at = first_use(array);
  if (is_passed_on(array) || nest->unknown_access) {
    Diagnostic *problem = verdict_keep(
        nest->verdict, at,
        "each iteration needs its own '%s', but it may be reached in ways that are not visible", array->name);
    if (!nest->unknown_access && !array->private_clause)
      verdict_suggest_private(nest->verdict, problem, array->name);
  }
  FOR_EACH(access, array->accesses)
    if (array->needs_marks && access->is_write &&
        (nest->seeks_wavefront || access->through_pointer ||
         (access->node->field && access->node->field->bit_width >= 0)))
      verdict_keep(nest->verdict, at,
                   "each iteration needs its own '%s', and it cannot be told which of them writes it last",
                   array->name);
}

/* Whether the write may lie beside a section. A buffer that is handed to a function is the section itself. */
static bool may_be_result(const Nest *nest, const Access *write) {
  bool is_fixed = true, is_first = true;
  FOR_EACH(index, write->index) {
    is_fixed &= index->depth == 0;
    is_first &= poly_equals(index, 0);
  }
  return ((is_fixed || !write->through_pointer) && !is_first) ||
         access_varies_with(write, nest->loops.items[0]);
}

/* By a `private` clause. */
static bool is_given_up(const Nest *nest, Arrays group) {
  FOR_EACH(member, group) {
    if (!member->private_clause) return false;
    FOR_EACH(access, member->accesses)
      if (array_section(member) && !array_needs_ends(member) && access->is_write &&
          may_be_result(nest, access))
        return false;
  }
  return true;
}

/* As the real and imaginary parts of one array do. In one copy they still lie side by side for vector code.
 */
static bool interleave(const Array *a, const Array *b) {
  return b->is_private && a->root == b->root && a->level == 0 && b->level == 0 && a->parent &&
         a->parent == b->parent && a->dimensions.count > 0 && a->dimensions.count == b->dimensions.count &&
         LAST(a->dimensions)->stride == LAST(b->dimensions)->stride &&
         !poly_equals(LAST(a->dimensions)->stride, a->element_size) && a->private_clause == b->private_clause;
}

/* A use of a whole struct reaches several arrays at once, so they move to private memory together. */
static void group_private(Nest *nest, Array *seed) {
  Arena *arena = nest->unit->arena;
  Arrays group = {0};
  PUSH(arena, group, seed);
  FOR_EACH(member, group)
    FOR_EACH(other, nest->arrays) {
      if (other->kind > ARRAY_LOCAL || other->scans || other->is_only_guarded || CONTAINS(group, other) ||
          !(share_a_node(member, other) || interleave(member, other)))
        continue;
      if (other->root != seed->root || other->reduction)
        verdict_keep(nest->verdict, first_use(other),
                     "each iteration needs its own '%s', but one pointer leads to it or to '%s'", seed->name,
                     other->name);
      other->needs_copy_in |= !other->is_private;
      other->needs_marks |= !other->is_private && other->is_written;
      other->is_private = true;
      PUSH(arena, group, other);
    }
  bool needs_marks = false, needs_copy_in = false;
  FOR_EACH(member, group) {
    needs_marks |= member->needs_marks;
    needs_copy_in |= member->needs_copy_in;
  }
  bool is_dead =
      is_given_up(nest, group) || (seed->var && (CONTAINS(nest->discarded, seed->var) ||
                                                 (!needs_copy_in && !is_live_after(seed->var, nest->site) &&
                                                  !leaves_pointer_behind(arena, nest->loop, nest->site))));
  FOR_EACH(member, group) {
    member->needs_copy_in = needs_copy_in;
    member->needs_marks = needs_marks && !is_dead;
    member->is_discarded = is_dead;
    check_private(nest, member);
  }
  PUSH(arena, nest->private_groups, group);
}

static bool is_grouped(const Nest *nest, const Array *array) {
  return ANY(group, nest->private_groups, CONTAINS(group, array));
}

void group_privates(Nest *nest) {
  FOR_EACH(array, nest->arrays)
    if (array->is_private && array->kind == ARRAY_MEMORY && !array->scans && !is_grouped(nest, array))
      group_private(nest, array);
}
