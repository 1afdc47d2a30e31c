/* Gives each pragma the variants that may apply to it. Groups are found later, so a section that names one is
 * recognised by the names in it. */
#include "ir/variants.h"
#include "ir/walk.h"
#include "pragmas/pragmas.h"

#include <string.h>

/* Whether the code holds the statement, or calls a function that does. */
static bool reaches(Arena *arena, Node *code, const Node *statement, Table *seen) {
  Nodes all = nodes_under(arena, code);
  FOR_EACH(node, all) {
    Function *callee = node->kind == NODE_CALL ? node_callee(node) : NULL;
    if (node == statement) return true;
    if (!callee || !callee->body || table_find_pointer(seen, callee)) continue;
    table_put_pointer(arena, seen, callee, callee);
    if (reaches(arena, callee->body, statement, seen)) return true;
  }
  return false;
}

static bool is_scope(const Pattern *pattern) {
  return pattern->site &&
         (pattern->directive->kind == DIRECTIVE_PIPELINE || pattern->directive->kind == DIRECTIVE_TASK);
}

static void prepare_for(Arena *arena, Directive *directive, const Variants *variants) {
  if (!variants) return;
  FOR_EACH(variant, variants->all) {
    add_leaf_form(arena, &directive->tuning->forms, variant.form);
    if (variant.has_target && variant.target != directive->target)
      directive->more_targets |= 1U << variant.target;
  }
}

static void tune_pattern(Unit *unit, Pattern *pattern, Patterns patterns) {
  Arena *arena = unit->arena;
  Directive *directive = (Directive *)pattern->directive;
  const Variants *of_pipeline = NULL;
  directive->tuning = NEW(arena, Tuning, variants_named(unit, pattern->name));
  FOR_EACH(section, unit->tuned_sections)
    if (group_holds(arena, section->name, pattern->name))
      prepare_for(arena, directive, variants_named(unit, section->name));
  FOR_EACH(scope, patterns) {
    const Variants *variants = is_scope(scope) ? variants_named(unit, scope->name) : NULL;
    if (!variants || !reaches(arena, scope->site, pattern->site, &(Table){0})) continue;
    prepare_for(arena, directive, variants);
    if (scope->directive->kind == DIRECTIVE_PIPELINE && node_contains(scope->site, pattern->site))
      of_pipeline = variants;
  }
  if (!directive->tuning->own) directive->tuning->own = of_pipeline;
}

void pragmas_tune(Unit *unit, Patterns patterns) {
  if (!unit->options.tuned_params || patterns.count == 0) return;
  FOR_EACH(pattern, patterns)
    if (pattern->site && pattern->directive->kind != DIRECTIVE_KERNEL) tune_pattern(unit, pattern, patterns);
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

/* One whose line has moved, or a loop of a group that is made up differently. */
static const Pattern *namesake(Arena *arena, const char *name, Patterns patterns) {
  size_t function = strcspn(name, ":");
  const Pattern *found = NULL;
  FOR_EACH(pattern, patterns)
    if (pattern->name &&
        ((name[function] && strncmp(pattern->name, name, function + 1) == 0) ||
         group_holds(arena, name, pattern->name) ||
         (pattern->group &&
          group_holds(arena, name, arena_strndup(arena, pattern->name, strcspn(pattern->name, "+"))))))
      found = pattern;
  return found;
}

static void list_variants(Unit *unit, Pattern *pattern) {
  TunedSections sections = tuned_sections_named(unit->arena, unit->tuned_sections, pattern->name);
  FOR_EACH(section, sections)
    PUSH(unit->arena, pattern->findings,
         (Finding){"variant", format(unit->arena, "%d: %s", section->id,
                                     settings_text(unit->arena, section->settings))});
}

static bool sums_in_a_tree(const Pattern *pattern) {
  FOR_EACH(nest, pattern->nests)
    if (sums_in_a_tree(nest)) return true;
  return pattern->plan.is_ordered;
}

static void warn_if_sum_would_move(Unit *unit, const Pattern *pattern) {
  const Directive *directive = pattern->directive;
  bool is_on_gpu = directive->target == TARGET_CUDA;
  if (!directive->tuning || !sums_in_a_tree(pattern) ||
      !(is_on_gpu ? directive->more_targets : directive->more_targets & 1U << TARGET_CUDA))
    return;
  Diagnostic *warning =
      report(&unit->diagnostics, SEVERITY_WARNING, directive->at,
             "'%s' stays %s the GPU under every variant, since its reduction would round differently",
             pattern->name, is_on_gpu ? "on" : "off");
  pattern_suggest_clause(pattern, warning, is_on_gpu ? "target(cpu)" : "target(cuda)",
                         "to move it for all variants");
}

/* Other files share the sections, so a name is known to be wrong only if it is clearly meant for this one. */
void pragmas_check_tuned_names(Unit *unit, Patterns patterns) {
  Strings names = {0};
  if (diagnostics_have_errors(&unit->diagnostics)) return;
  FOR_EACH(pattern, patterns) {
    if (!pattern->name) continue;
    PUSH(unit->arena, names, pattern->name);
    list_variants(unit, pattern);
    warn_if_sum_would_move(unit, pattern);
  }
  Strings seen = {0};
  FOR_EACH(section, unit->tuned_sections) {
    if (strings_contain(names, section->name) || strings_contain(seen, section->name)) continue;
    PUSH(unit->arena, seen, section->name);
    const Pattern *similar = namesake(unit->arena, section->name, patterns);
    if (!similar && !is_whole_program(unit)) continue;
    const char *meant = similar ? similar->name : closest_word(section->name, names);
    report(&unit->diagnostics, SEVERITY_WARNING, section->at, "nothing in '%s' is named '%s'%s",
           unit->main->path, section->name, meant ? format(unit->arena, "; did you mean '%s'?", meant) : "");
  }
}
