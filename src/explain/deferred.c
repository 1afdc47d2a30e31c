/* Entries of `explain` for the deferred arrays that a unit defines. */
#include "explain/explainer.h"

static Construct *entry_for(Unit *unit, const DeferredArray *array) {
  Arena *arena = unit->arena;
  Directive *directive = NEW(arena, Directive, DIRECTIVE_FIT, DEFERRED_TITLE, array->at);
  Construct *entry = construct_new(unit, directive, array->name);
  Text shape = {.arena = arena};
  FOR_EACH(extent, array->extents)
    text_add(&shape, "[%s]",
             formula_text(arena, extent, format(arena, "%s_size[%d]", array->name, extent_index), ""));
  entry->remark = shape.data;
  PUSH(arena, entry->findings,
       (Finding){"resize", deferred_has_pitch(array) ? "copies the elements if a pitch changes"
                                                     : "in amortised constant time"});
  return entry;
}

Constructs with_deferred_arrays(Unit *unit, Constructs constructs) {
  Constructs all = {0};
  FOR_EACH(array, unit->deferrals.arrays)
    if (array->is_definition && array->kind != DEFERRED_PARAMETER)
      PUSH(unit->arena, all, entry_for(unit, array));
  FOR_EACH(construct, constructs) PUSH(unit->arena, all, construct);
  return all;
}
