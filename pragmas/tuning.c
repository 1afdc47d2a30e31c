/* Gives each pragma the variants that may apply to it. Groups are found later, so a section that names one is
 * recognised by the names in it. */
#include "ir/variants.h"
#include "ir/walk.h"
#include "pragmas/pragmas.h"

#include <string.h>

/* Whether `name` is one of the parts of `a+b+c`. */
static bool is_part_of(Arena *arena, const char *name, const char *joined) {
  return strstr(format(arena, "+%s+", joined), format(arena, "+%s+", name)) != NULL;
}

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
    if (is_part_of(arena, pattern->name, section->name))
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

/* Other files share the sections, so only a name that is clearly meant for this one can be called wrong: one
 * of the form `function:line`, whose function has moved. */
static void warn_if_stale(Unit *unit, const TunedSection *section, Patterns patterns) {
  size_t function = strcspn(section->name, ":");
  if (!section->name[function] || table_find_name(&unit->variants, section->name)) return;
  FOR_EACH(pattern, patterns) {
    if (strncmp(pattern->name, section->name, function + 1) != 0) continue;
    Diagnostic *warning = report(&unit->diagnostics, SEVERITY_WARNING, section->at,
                                 "nothing is named '%s', so this variant has no effect", section->name);
    diagnostic_note(unit->arena, warning, pattern->directive->at,
                    "this is '%s'; a name(...) clause keeps its name when lines move", pattern->name);
    return;
  }
}

void pragmas_tune(Unit *unit, Patterns patterns) {
  if (!unit->options.tuned_params || patterns.count == 0) return;
  unit->tuned_sections = tuned_params_read(unit->options.tuned_params, &unit->diagnostics);
  FOR_EACH(pattern, patterns)
    if (pattern->site && pattern->directive->kind != DIRECTIVE_KERNEL) tune_pattern(unit, pattern, patterns);
  FOR_EACH(section, unit->tuned_sections) warn_if_stale(unit, section, patterns);
}
