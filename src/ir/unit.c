#include "ir/unit.h"

#include "base/text.h"

bool pragma_is(const Pragma *pragma, const char *words) {
  return pragma->tokens.count > 0 && word_in(pragma->tokens.items[0].text, words);
}

bool pragma_is_ours(const Pragma *pragma) { return pragma_is(pragma, PRAGMA_FAMILIES); }

bool pragma_is_routine(const Pragma *pragma) {
  return pragma_is(pragma, "amt") && pragma->tokens.count > 1 && token_is(pragma->tokens.items[1], "routine");
}

/* The runtime's macros give loop pragmas with these names, in which clang expands macros. */
#define WORDS_OF_HINTS                                                                                       \
  " unroll unroll_count disable vectorize vectorize_width assume_safety "                                    \
  "interleave_count"

static bool is_macro(const Unit *unit, const char *name) {
  if (ANY(array, unit->deferrals.arrays, deferred_has_view(array) && same(array->name, name))) return true;
  return !starts_with(name, "__") && table_find_name(&unit->macros, name);
}

const char *without_users_macros(const Unit *unit, const char *text) {
  Arena *arena = unit->arena;
  Text before = {.arena = arena}, after = {.arena = arena};
  Table seen = {0};
  const char *words =
      format(arena, "%s\n%s", text, strstr(text, "PRAGMACC_AS_WRITTEN") ? WORDS_OF_HINTS : "");
  Lexer lexer = {arena, source_new(arena, "", words, (int)strlen(words)), 0};
  for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) {
    const char *name = token.text;
    if (token.kind != TOKEN_NAME || !is_macro(unit, name) || table_find_name(&seen, name)) continue;
    table_put_name(arena, &seen, name, name);
    text_add(&before, "#pragma push_macro(\"%s\")\n#undef %s\n", name, name);
    text_add(&after, "#pragma pop_macro(\"%s\")\n", name);
  }
  return format(arena, "%s%s%s", text_string(&before), text, text_string(&after));
}

Location statement_insertion_point(const Node *site) {
  FOR_EACH(pragma, site->pragmas) {
    bool binds_to_loop =
        pragma_is(pragma, "omp GCC clang unroll nounroll acc") && pragma->tokens.count > 0 &&
        !(pragma->tokens.count > 1 && word_in(pragma->tokens.items[1].text, "diagnostic barrier"));
    if (binds_to_loop && pragma->at.offset < site->begin.offset) return pragma->at;
  }
  return site->begin;
}

bool pragma_sets_floating_options(const Pragma *pragma) {
  return pragma_is(pragma, "STDC float_control") ||
         (pragma_is(pragma, "clang") && pragma->tokens.count > 1 && token_is(pragma->tokens.items[1], "fp"));
}

bool unit_can_edit(const Unit *unit, const SourceFile *file) {
  VEC(const SourceFile *) reached = {0};
  PUSH(unit->arena, reached, unit->main);
  FOR_EACH(includer, reached) {
    if (includer == file) return true;
    FOR_EACH(include, unit->includes)
      if (include.at.file == includer) PUSH_UNIQUE(unit->arena, reached, include.included);
  }
  return false;
}

bool pragma_has_word(const Pragma *pragma, const char *word) {
  return ANY(token, pragma->tokens, token_is(token, word));
}

static bool has_fused_instructions(const Unit *unit) {
  return unit_defines(unit, "__FMA__") || unit_defines(unit, "__FMA4__") ||
         unit_defines(unit, "__FP_FAST_FMA") || unit_defines(unit, "__ARM_FEATURE_FMA");
}

/* gcc contracts by default only outside the ISO dialects. */
static bool allows_contraction(const Unit *unit) {
  if (unit->contraction) return !same(unit->contraction, "off");
  return unit_defines(unit, "__clang__") || !unit_defines(unit, "__STRICT_ANSI__");
}

bool unit_may_contract(const Unit *unit) { return has_fused_instructions(unit) && allows_contraction(unit); }
