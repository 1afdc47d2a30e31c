#include "engine/engine.h"
#include "ir/walk.h"

/* Other files may count on this one to fetch what is resident. */
bool may_run_as_written(const Unit *unit) { return !unit->options.verify && !unit_has_remote_target(unit); }

static bool is_extend(const Pragma *pragma) {
  return pragma_is(pragma, "sir") && pragma_has_word(pragma, "extend");
}

/* Regions in one pipeline widen each other. */
static bool changes_meaning(const Unit *unit, const Pragma *pragma) {
  if (pragma_is(pragma, "dace") || (pragma_is(pragma, "casper") && pragma_has_word(pragma, "kernel")))
    return true;
  return ANY(region, unit->pragmas,
             is_extend(region) &&
                 (region == pragma || (pragma_has_word(pragma, "pipeline") &&
                                       node_contains(pragma->statement, region->statement))));
}

void drop_optional_pragmas(Unit *unit) {
  Pragmas needed = {0};
  FOR_EACH(pragma, unit->pragmas)
    if (pragma->statement) pragma->statement->pragmas.count = 0;
  FOR_EACH(pragma, unit->pragmas) {
    if (pragma_is_ours(pragma) && !changes_meaning(unit, pragma)) continue;
    PUSH(unit->arena, needed, pragma);
    if (pragma->statement) PUSH(unit->arena, pragma->statement->pragmas, pragma);
  }
  unit->pragmas = needed;
}

void disable_replaced_regions(Arena *arena, Replacements replacements) {
  FOR_EACH(replacement, replacements) {
    const Construct *construct = replacement->construct;
    if (!construct || !construct->group || replacement->only_places || replacement->edits.count != 2)
      continue;
    bool has_region = ANY(pragma, construct->unit->pragmas,
                          is_extend(pragma) && node_contains(construct->site, pragma->statement));
    Edit *call = &replacement->edits.items[0];
    if (has_region) call->text = format(arena, "%sif (0)\n", call->text);
  }
}
