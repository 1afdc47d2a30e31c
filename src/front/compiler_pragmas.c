#include "front/compiler_pragmas.h"

#include "front/flags.h"

#define HARMLESS_GCC_PRAGMAS                                                                                 \
  "diagnostic system_header visibility poison warning error dependency ivdep unroll nounroll novector "      \
  "pch_preprocess aarch64 arm"
#define HARMLESS_CLANG_PRAGMAS                                                                               \
  "diagnostic system_header poison dependency loop deprecated final restrict_expansion assume_nonnull "      \
  "max_tokens_here max_tokens_total unsafe_buffer_usage optimize"

static const char *word_at(Tokens words, int index) {
  return index < words.count ? words.items[index].text : "";
}

static bool has_token(Tokens words, const char *text) { return ANY(word, words, token_is(word, text)); }

static const Mark *mark_of(const PragmaState *state, Tokens words, MarkReach reach) {
  return NEW(state->arena, Mark, reach,
             format(state->arena, "'#pragma %s'", tokens_text(state->arena, words.items, words.count)));
}

static void push(PragmaState *state, Setting setting) {
  PUSH(state->arena, state->pushed[setting], state->current[setting]);
}

static void pop(PragmaState *state, Setting setting) {
  if (state->pushed[setting].count > 0)
    state->current[setting] = state->pushed[setting].items[--state->pushed[setting].count];
}

static void mark_unit(PragmaState *state, Tokens words) {
  if (!state->marks->everywhere) state->marks->everywhere = mark_of(state, words, REACH_BODY);
}

/* Generated code is planned for the command line's floating-point options, and for its use of FMA. */
static bool is_harmless_option(Arena *arena, const char *option, bool is_target) {
  if (contains_any(arena, option, "fast math fp- cx- signed-zeros fma avx512 avx10 arch= xop")) return false;
  if (starts_with(option, "-O") || option[0] == 'O' || (option[0] >= '0' && option[0] <= '9')) return true;
  return flag_is_harmless(option[0] == '-' ? option : format(arena, "-%c%s", is_target ? 'm' : 'f', option));
}

static bool has_harmless_options(Arena *arena, Tokens words) {
  FOR_EACH(word, words) {
    if (word_index >= 2 && word.kind == TOKEN_NAME) return false;
    if (word.kind != TOKEN_STRING) continue;
    char *rest = arena_strdup(arena, word.text);
    for (char *option; (option = strsep(&rest, "\", "));)
      if (option[0] && !is_harmless_option(arena, option, token_is(words.items[1], "target"))) return false;
  }
  return true;
}

/* These return whether they know the pragma. */
static bool follow_gcc(PragmaState *state, Tokens words) {
  const char *name = word_at(words, 1);
  if (same(name, "push_options")) push(state, SETTING_OPTIONS);
  if (same(name, "pop_options")) pop(state, SETTING_OPTIONS);
  if (same(name, "reset_options")) state->current[SETTING_OPTIONS] = NULL;
  if (word_in(name, "optimize target") && !is_clang(state->seen) &&
      !has_harmless_options(state->arena, words))
    state->current[SETTING_OPTIONS] = mark_of(state, words, REACH_BODY);
  return word_in(name, "push_options pop_options reset_options optimize target " HARMLESS_GCC_PRAGMAS);
}

/* `clang attribute push(__attribute__((name(...))), apply_to = ...)` */
static void follow_attribute(PragmaState *state, Tokens words) {
  if (has_token(words, "push")) push(state, SETTING_ATTRIBUTES);
  if (has_token(words, "pop")) pop(state, SETTING_ATTRIBUTES);
  bool in_list = false;
  FOR_EACH(word, words) {
    if (token_is(word, "apply_to")) return;
    in_list |= token_is(word, "(");
    if (!in_list || word.kind != TOKEN_NAME || word_in(word.text, "__attribute__ gnu clang")) continue;
    AttributeKind kind = attribute_kind(attribute_name(state->arena, word.text));
    if (kind != ATTRIBUTE_HARMLESS)
      state->current[SETTING_ATTRIBUTES] =
          mark_of(state, words, kind == ATTRIBUTE_OPTIONS ? REACH_BODY : REACH_LAYOUT);
  }
}

/* The code of functions before it would be generated after it. */
static void mark_earlier_functions(PragmaState *state, Tokens words) {
  FOR_EACH(name, state->functions)
    mark_name(state->arena, &state->marks->objects, name, mark_of(state, words, REACH_BODY));
}

/* Only clang obeys them. The analysis sees to those inside a function. */
static void follow_floating(PragmaState *state, Tokens words) {
  bool is_standard = token_is(words.items[0], "STDC");
  bool stops_contraction = words.count == 6 && has_token(words, "contract") && has_token(words, "off");
  if (has_token(words, "push")) push(state, SETTING_FLOATING);
  if (has_token(words, "pop"))
    pop(state, SETTING_FLOATING);
  else if ((is_standard && !has_token(words, "FENV_ROUND")) || stops_contraction)
    mark_earlier_functions(state, words);
  else if (words.count > 4 || is_standard)
    state->current[SETTING_FLOATING] = mark_of(state, words, REACH_BODY);
}

static bool sets_floating_options(Tokens words) {
  const char *first = word_at(words, 0), *second = word_at(words, 1);
  return same(first, "float_control") || (same(first, "clang") && same(second, "fp")) ||
         (same(first, "STDC") && word_in(second, "FP_CONTRACT FENV_ACCESS FENV_ROUND CX_LIMITED_RANGE"));
}

/* clang expands macros in it and gcc does not, and only gcc pops by label in every case. */
static void follow_pack(PragmaState *state, Tokens words) {
  const char *size = NULL;
  FOR_EACH(word, words) {
    if (word_index == 0 || word.kind == TOKEN_PUNCTUATOR || word_in(word.text, "push pop show")) continue;
    bool is_macro = word.kind == TOKEN_NAME && table_find_name(&state->seen->macros, word.text);
    if (word.kind == TOKEN_NUMBER || is_macro) size = word.text;
    if (!is_clang(state->seen) && (is_macro || (has_token(words, "pop") && word.kind == TOKEN_NUMBER)))
      mark_unit(state, words);
  }
  state->packing_changes++;
  if (has_token(words, "push")) push(state, SETTING_PACKING);
  if (has_token(words, "pop")) pop(state, SETTING_PACKING);
  if (size || words.count == 3)
    state->current[SETTING_PACKING] = size && !same(size, "0") ? mark_of(state, words, REACH_LAYOUT) : NULL;
}

/* `weak name`, `weak name = target` and `redefine_extname name symbol` */
static void follow_linkage(PragmaState *state, Tokens words) {
  const char *name = word_at(words, 1);
  PUSH(state->arena, state->marks->shared, LAST(words).text);
  if (token_is(words.items[0], "redefine_extname"))
    mark_symbol(state->arena, state->marks, name, word_at(words, 2));
  else if (words.count > 2)
    mark_name(state->arena, &state->marks->aliases, name, mark_of(state, words, REACH_USES));
  else
    table_put_name(state->arena, &state->marks->weak, name, name);
}

static bool follow_known(PragmaState *state, Tokens words, bool in_function) {
  const char *first = word_at(words, 0), *second = word_at(words, 1);
  if (same(first, "GCC")) return follow_gcc(state, words);
  if (sets_floating_options(words)) {
    if (is_clang(state->seen) && !in_function) follow_floating(state, words);
  } else if (same(first, "clang") && same(second, "attribute")) {
    follow_attribute(state, words);
  } else if (same(first, "pack")) {
    follow_pack(state, words);
  } else if (word_in(first, "weak redefine_extname")) {
    follow_linkage(state, words);
  } else if (word_in(first, "scalar_storage_order ms_struct")) {
    state->current[SETTING_STORAGE] =
        word_in(second, "default off reset") ? NULL : mark_of(state, words, REACH_LAYOUT);
  } else {
    return same(first, "clang") ? word_in(second, HARMLESS_CLANG_PRAGMAS)
                                : !word_in(first, "STDC options align");
  }
  return true;
}

const Mark *follow_pragma(PragmaState *state, Tokens words, bool in_function) {
  if (!follow_known(state, words, in_function)) mark_unit(state, words);
  bool is_live = same(word_at(words, 0), "acc") && table_find_name(&state->seen->macros, "_OPENACC");
  return is_live && in_function ? mark_of(state, words, REACH_BODY) : NULL;
}

void finish_pragmas(PragmaState *state) {
  for (int i = 0; i < SETTING_COUNT; i++)
    if (state->current[i] && !state->marks->everywhere)
      state->marks->everywhere =
          NEW(state->arena, Mark, REACH_BODY,
              format(state->arena, "%s, which is still in force at the end of the file",
                     state->current[i]->what));
}
