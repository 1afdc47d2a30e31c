/* Which arrays and scalars of a loop a `private` clause names. */
#include "analysis/passes.h"
#include "analysis/reduced_names.h"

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

const Section *private_clause(const Pattern *pattern, const Array *array) {
  const Sections *privates = &pattern->directive->privates;
  FOR_EACH(section, *privates) {
    ReducedName name = name_in_clause(pattern, section.path);
    if (name.root && names_array(name, array)) return &privates->items[section_index];
  }
  return NULL;
}

void mark_privates(Pattern *pattern) {
  FOR_EACH(array, pattern->arrays)
    if (array->is_written && !array->scans && !array->is_only_guarded && !array->reduction)
      array->private_clause = private_clause(pattern, array);
}
