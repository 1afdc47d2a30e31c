/* Clauses that name a deferred array. */
#include "pragmas/lower.h"

static const char *extent_text(Arena *arena, const DeferredArray *array, int dimension) {
  const Formula *formula = array->extents.items[dimension];
  const char *size = format(arena, "(long)%s_size[%d]", array->name, dimension);
  if (!formula || !formula_is_deferred(formula)) return size;
  if (array->kind == DEFERRED_PARAMETER || formula_is_known(formula))
    return formula_text(arena, formula, size, "(long)");
  return format(arena, "pragmacc_extent_of(%s, %d)", deferred_record_name(arena, array), dimension);
}

static void complete_deferred_section(const Unit *unit, const Pragma *pragma, Section *section) {
  if (section->ranges.count > 0) return;
  const DeferredArray *array = deferred_named(&unit->deferrals, pragma->function, pragma->at, section->path);
  if (!array || !array->has_sizes || !array->extents.items[0]) return;
  section->is_whole_deferred = true;
  for (int d = 0; d < array->extents.count; d++)
    PUSH(unit->arena, section->ranges, (SectionRange){"0", extent_text(unit->arena, array, d)});
}

void complete_deferred_sections(const Unit *unit, const Pragma *pragma) {
  const Directive *directive = pragma->directive;
  for (int i = 0; i < directive->reductions.count; i++)
    complete_deferred_section(unit, pragma, &directive->reductions.items[i].target);
  const Sections *lists[] = {&directive->privates,  &directive->inputs,  &directive->outputs,
                             &directive->residents, &directive->to_host, &directive->to_device,
                             &directive->entered,   &directive->exited};
  for (int list = 0; list < COUNT_OF(lists); list++)
    for (int i = 0; i < lists[list]->count; i++)
      complete_deferred_section(unit, pragma, &lists[list]->items[i]);
}

/* Under default(none), the variables behind a view must be shared with it. */
static void suspend_in_list(Unit *unit, const Pragma *pragma, const DeferredArray *array) {
  Arena *arena = unit->arena;
  Text names = {.arena = arena};
  text_add(&names, "%s", array->name);
  for (int d = 1; d < array->levels; d++) text_add(&names, ", %s", deferred_extent_name(arena, array, d));
  PUSH(arena, unit->deferrals.macro_scopes, (MacroScope){array->name, names.data, {pragma->at, pragma->end}});
}

static void suspend_in_clauses(Unit *unit, const Pragma *pragma) {
  const Token *tokens = pragma->tokens.items;
  const char *clause = "";
  int depth = 0;
  for (int i = 1; i + 1 < pragma->tokens.count; i++) {
    if (token_is(tokens[i], "(") && depth++ == 0) clause = tokens[i - 1].text;
    depth -= token_is(tokens[i], ")");
    bool is_item = depth == 1 && word_in(tokens[i - 1].text, "( , :") && word_in(tokens[i + 1].text, ") , :");
    const DeferredArray *array =
        is_item ? deferred_named(&unit->deferrals, pragma->function, pragma->at, tokens[i].text) : NULL;
    if (!array || !deferred_has_view(array)) continue;
    if (word_in(clause, "shared flush aligned") || array->kind == DEFERRED_PARAMETER)
      suspend_in_list(unit, pragma, array);
    else
      report(&unit->diagnostics, SEVERITY_ERROR, tokens[i].at,
             "OpenMP cannot apply '%s' to the deferred array '%s', whose size it does not know", clause,
             array->name);
  }
}

void suspend_in_openmp_clauses(Unit *unit) {
  FOR_EACH(pragma, unit->pragmas)
    if (unit->deferrals.is_used && unit->has_openmp && pragma_is(pragma, "omp"))
      suspend_in_clauses(unit, pragma);
}
