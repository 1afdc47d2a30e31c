/* Gives each pragma the variants that may apply to it. Groups are found later, so a section that names one is
 * recognised by the names in it. */
#include "ir/variants.h"
#include "ir/walk.h"
#include "pragmas/lower.h"
#include "pragmas/pragmas.h"

/* Whether the code holds the statement, or calls a function that does. */
static bool reaches(Arena *arena, Node *code, const Node *statement, Table *seen) {
  FOR_EACH_OF(node, nodes_under(arena, code)) {
    Function *callee = node->kind == NODE_CALL ? node_callee(node) : NULL;
    if (node == statement) return true;
    if (!callee || !callee->body || table_find_pointer(seen, callee)) continue;
    table_put_pointer(arena, seen, callee, callee);
    if (reaches(arena, callee->body, statement, seen)) return true;
  }
  return false;
}

static bool is_scope(const Construct *construct) {
  return construct->site &&
         (construct->directive->kind == DIRECTIVE_PIPELINE || construct->directive->kind == DIRECTIVE_TASK);
}

static void prepare_for(Arena *arena, Directive *directive, const Variants *variants) {
  if (!variants) return;
  FOR_EACH(variant, variants->all) {
    add_leaf_form(arena, &directive->tuning->forms, variant.form);
    if (variant.has_target && variant.target != directive->target)
      directive->more_targets |= target_bits(variant.target);
  }
}

static void tune_construct(Unit *unit, Construct *construct, Constructs constructs) {
  Arena *arena = unit->arena;
  Directive *directive = (Directive *)construct->directive;
  const Variants *of_pipeline = NULL;
  directive->tuning = NEW(arena, Tuning, variants_named(unit, construct->name));
  FOR_EACH(section, unit->tuned_sections)
    if (group_holds(arena, section->name, construct->name))
      prepare_for(arena, directive, variants_named(unit, section->name));
  FOR_EACH(scope, constructs) {
    const Variants *variants = is_scope(scope) ? variants_named(unit, scope->name) : NULL;
    if (!variants || !reaches(arena, scope->site, construct->site, &(Table){0})) continue;
    prepare_for(arena, directive, variants);
    if (scope->directive->kind == DIRECTIVE_PIPELINE && node_contains(scope->site, construct->site))
      of_pipeline = variants;
  }
  if (!directive->tuning->own) directive->tuning->own = of_pipeline;
}

void tune_constructs(Unit *unit, Constructs constructs) {
  FOR_EACH(construct, constructs)
    if (unit->options.tuned_params && construct->site) tune_construct(unit, construct, constructs);
}

static bool is_whole_program(const Unit *unit) {
  bool has_main = false;
  FOR_EACH(function, unit->functions) {
    Nodes all = nodes_under(unit->arena, function->body);
    has_main |= same(function->name, "main");
    FOR_EACH(node, all)
      if (node->kind == NODE_FUNCTION && !node->function->body && !node->function->is_system &&
          !starts_with(node->function->name, "__builtin"))
        return false;
  }
  return has_main;
}

/* The construct that a stale name may mean: one whose line has moved, or whose group has other loops now. */
static const Construct *namesake(Arena *arena, const char *name, Constructs constructs) {
  size_t function = strcspn(name, ":");
  const Construct *found = NULL;
  FOR_EACH(construct, constructs)
    if (construct->name &&
        ((name[function] && strncmp(construct->name, name, function + 1) == 0) ||
         group_holds(arena, name, construct->name) ||
         (construct->group &&
          group_holds(arena, name, arena_strndup(arena, construct->name, strcspn(construct->name, "+"))))))
      found = construct;
  return found;
}

static void list_variants(Unit *unit, Construct *construct) {
  FOR_EACH_OF(section, tuned_sections_named(unit->arena, unit->tuned_sections, construct->name))
    PUSH(unit->arena, construct->findings,
         (Finding){"variant", format(unit->arena, "%d: %s", section->id,
                                     settings_text(unit->arena, section->settings))});
}

/* Other files share the sections, so a name is known to be wrong only if it is clearly meant for this one. */
void pragmas_check_tuned_names(Unit *unit, Constructs constructs) {
  Strings names = {0};
  if (diagnostics_have_errors(&unit->diagnostics)) return;
  FOR_EACH(construct, constructs) {
    if (!construct->name) continue;
    PUSH(unit->arena, names, construct->name);
    list_variants(unit, construct);
  }
  Strings seen = {0};
  FOR_EACH(section, unit->tuned_sections) {
    if (strings_contain(names, section->name) || strings_contain(seen, section->name)) continue;
    PUSH(unit->arena, seen, section->name);
    const Construct *similar = namesake(unit->arena, section->name, constructs);
    if (!similar && !is_whole_program(unit)) continue;
    const char *meant = similar ? similar->name : closest_word(section->name, names);
    report(&unit->diagnostics, SEVERITY_WARNING, section->at, "nothing in '%s' is named '%s'%s",
           unit->main->path, section->name, meant ? format(unit->arena, "; did you mean '%s'?", meant) : "");
  }
}
