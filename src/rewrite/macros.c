/* The macros that shaped a tree must mean the same at the call site. */
#include "rewrite/inquiry.h"

#define PLACE_MACROS "__LINE__ __FILE__ __FILE_NAME__ __BASE_FILE__"
#define MOMENT_MACROS "__COUNTER__ __DATE__ __TIME__ __TIMESTAMP__ __INCLUDE_LEVEL__"

static void examine_body(Inquiry *inquiry, const Macro *macro, MacroUse use) {
  inquiry->pastes |= macro_pastes_or_quotes(macro) && !use.is_beside;
  FOR_EACH_OF(name, macro_names(inquiry->arena, macro)) examine_name(inquiry, name, use);
}

static bool is_default(const Inquiry *inquiry, MacroEvent event, const char *name) {
  const char *guard = event.branch ? guard_name(inquiry, event.branch->conditional) : NULL;
  return guard && same(guard, name);
}

/* Where no probe can see a macro, its definitions must be the project's own, and beyond the reach of -D. */
static void require_own_definitions(Inquiry *inquiry, const char *name, MacroUse use) {
  const OuterMacro *outer = table_find_name(&inquiry->outline->unit->origins.outer_macros, name);
  bool is_open = outer && !outer->is_system;
  strings_push_unique(inquiry->arena, &inquiry->result.unchecked, name);
  FOR_EACH_OF(event, outline_events(inquiry->outline, name)) {
    is_open |= !replay_branch(inquiry, event.branch) || is_default(inquiry, event, name);
    if (event.is_active && event.macro) examine_body(inquiry, event.macro, use);
  }
  if (is_open && !use.is_beside)
    cannot_check(
        inquiry, use.at,
        format(inquiry->arena, "-D may change the macro '%s', and a rewritten file cannot check it", name));
}

const Size *size_named(const Inquiry *inquiry, const char *name) {
  return FIND(size, inquiry->outline->unit->origins.sizes, same(size->name, name));
}

/* Compilers spell the system's macros differently, but not plain numbers, which programs also define
 * themselves. */
static bool is_left_to_system(Inquiry *inquiry, const Macro *macro) {
  const OuterMacro *outer = table_find_name(&inquiry->outline->unit->origins.outer_macros, macro->name);
  if (!outer || !outer->is_system || macro != outline_outer_macro(inquiry->outline, macro->name))
    return false;
  if (macro->name[0] == '_') return true;
  if (same(macro->name, "assert") && outline_macro(inquiry->outline, "NDEBUG", inquiry->site))
    require_defined(inquiry, "NDEBUG", true);
  return outline_events(inquiry->outline, macro->name).count == 0 || macro->body.count != 1;
}

static void examine_macro(Inquiry *inquiry, const Macro *macro, MacroUse use) {
  if (is_left_to_system(inquiry, macro)) {
    if (!use.is_beside && macro->name[0] != '_') require_defined(inquiry, macro->name, true);
    return;
  }
  const char *probe = macro_probe(inquiry->outline, macro, inquiry->site);
  if (!probe) {
    require_own_definitions(inquiry, macro->name, use);
    return;
  }
  strings_push_unique(inquiry->arena, &inquiry->result.checks, probe);
  examine_body(inquiry, macro, use);
}

/* In C23, `auto k = 3.5` is a double; before, it is an int. */
static void require_same_auto(Inquiry *inquiry) {
  const char *version = table_find_name(&inquiry->outline->unit->macros, "__STDC_VERSION__");
  bool infers = version && strtol(version, NULL, 10) > 201710;
  strings_push_unique(inquiry->arena, &inquiry->result.conditions,
                      format(inquiry->arena, "%s(defined(__STDC_VERSION__) && __STDC_VERSION__ > 201710L)",
                             infers ? "" : "!"));
}

static void examine_builtin(Inquiry *inquiry, const char *name, MacroUse use) {
  if (use.is_beside) return;
  if (same(name, "char"))
    require_defined(inquiry, "__CHAR_UNSIGNED__", outline_outer_macro(inquiry->outline, "__CHAR_UNSIGNED__"));
  if (same(name, "auto")) require_same_auto(inquiry);
  if (word_in(name, MOMENT_MACROS) || (word_in(name, PLACE_MACROS) && !inquiry->subject.is_copied))
    cannot_check(inquiry, use.at,
                 format(inquiry->arena, "it uses %s, which has another value in the rewritten file", name));
}

void examine_name(Inquiry *inquiry, const char *name, MacroUse use) {
  Outline *outline = inquiry->outline;
  const char *key = format(inquiry->arena, "%s %ld %d%d", name, use.order, use.is_folded, use.is_beside);
  if (!is_first_time(inquiry, &inquiry->examined, key)) return;
  is_first_time(inquiry, &inquiry->words, name);
  examine_builtin(inquiry, name, use);
  const Macro *macro = outline_macro(outline, name, use.order);
  bool has_events = outline_events(outline, name).count > 0;
  bool is_constant = macro && macro->body.count > 0 && macro_names(inquiry->arena, macro).count == 0 &&
                     !macro->takes_arguments;
  if (use.is_beside && (!macro || is_constant)) return;
  bool stays = stays_between(inquiry, name, use.order, inquiry->site);
  if (macro && !use.is_folded && size_named(inquiry, name)) return;
  if (macro && stays)
    examine_macro(inquiry, macro, use);
  else if (macro)
    require_own_definitions(inquiry, name, use);
  else if (stays && has_events)
    require_defined(inquiry, name, false);
}

/* Generated code reads it at the end of the unit. */
void examine_size(Inquiry *inquiry, const Size *size) {
  MacroUse use = {inquiry->subject.statements.begin, inquiry->site, .is_folded = true};
  if (!stays_between(inquiry, size->name, inquiry->site, inquiry->outline->length)) {
    require_own_definitions(inquiry, size->name, use);
  } else if (inquiry->pastes) {
    examine_name(inquiry, size->name, use);
  } else {
    require_defined(inquiry, size->name, true);
    strings_push_unique(inquiry->arena, &inquiry->result.checks,
                        format(inquiry->arena, "PRAGMACC_IS_SIZE(%s, %s)", size->name, size->type->name));
  }
}

/* `a##b` may name any macro that starts with a name of the text. */
void examine_pasted_names(Inquiry *inquiry) {
  Outline *outline = inquiry->outline;
  FOR_EACH(name, outline->macro_names)
    for (size_t length = 1; length < strlen(name); length++)
      if (table_find(&inquiry->words, name, length))
        examine_name(inquiry, name,
                     (MacroUse){inquiry->subject.statements.begin, inquiry->site, .is_folded = true});
}
