/* A probe is a condition by which a compiler can tell that a macro still has a given definition. It has the
 * compiler expand a use of the macro, and also the body that the macro had, and compare the two as strings.
 * Macros in the body expand alike on both sides, so each probe is about one macro alone. */
#include "rewrite/inquiry.h"

Strings macro_names(Arena *arena, const Macro *macro) {
  Strings names = {0};
  FOR_EACH(token, macro->body)
    if (token.kind == TOKEN_NAME && !strings_contain(macro->parameters, token.text))
      strings_push_unique(arena, &names, token.text);
  return names;
}

bool macro_pastes_or_quotes(const Macro *macro) {
  return ANY(token, macro->body, word_in(token.text, "# ## %:"));
}

static bool is_balanced(const Macro *macro) {
  int depth = 0;
  return !ANY(token, macro->body, (depth += token_is(token, "(") - token_is(token, ")")) < 0) && depth == 0;
}

/* A probe's arguments are names, and only names and digits are sure to paste with them. */
static bool pastes_safely(const Macro *macro) {
  FOR_EACH(token, macro->body) {
    if (!token_is(token, "##")) continue;
    if (token_index == 0 || token_index + 1 == macro->body.count) return false;
    Token left = macro->body.items[token_index - 1], right = macro->body.items[token_index + 1];
    bool is_digits = right.kind == TOKEN_NUMBER && right.text[0] != '.' && !right.text[1];
    if (left.kind != TOKEN_NAME || !(right.kind == TOKEN_NAME || is_digits)) return false;
  }
  return true;
}

/* A macro that names itself would expand once more in the body than in the use. */
static bool expands_quietly(Outline *outline, const Macro *macro, long order, Strings *reached) {
  if (!is_balanced(macro) || !pastes_safely(macro)) return false;
  FOR_EACH_OF(name, macro_names(outline->arena, macro)) {
    if (same(name, reached->items[0]) || word_in(name, "_Pragma __COUNTER__ __VA_OPT__")) return false;
    const Macro *inner = strings_contain(*reached, name) ? NULL : outline_macro(outline, name, order);
    PUSH(outline->arena, *reached, name);
    if (inner && !expands_quietly(outline, inner, order, reached)) return false;
  }
  return true;
}

static const char *argument_for(const char *parameter) {
  return word_in(parameter, "... __VA_ARGS__") ? "pragmacc_rest" : parameter;
}

static const char *use_text(Arena *arena, const Macro *macro) {
  Strings arguments = {0};
  FOR_EACH(parameter, macro->parameters) {
    bool follows_its_name = same(parameter, "...") && parameter_index > 0 &&
                            !strings_contain(macro_names(arena, macro), "__VA_ARGS__");
    if (!follows_its_name) PUSH(arena, arguments, argument_for(parameter));
  }
  return macro->takes_arguments ? format(arena, "%s(%s)", macro->name, join(arena, arguments, ", "))
                                : macro->name;
}

static const char *body_text(Arena *arena, const Macro *macro) {
  Text text = {.arena = arena};
  FOR_EACH(token, macro->body) {
    const Token *before = token_index > 0 ? &macro->body.items[token_index - 1] : NULL;
    if (token_is(token, "##")) continue;
    if (before && token_is(*before, "#") && macro->takes_arguments) {
      text_add(&text, "\"%s\"", argument_for(token.text));
      continue;
    }
    if (before && !token_is(*before, "##") && before->end != token.at.offset) text_add(&text, " ");
    if (!token_is(token, "#"))
      text_add(&text, "%s", same(token.text, "...") ? token.text : argument_for(token.text));
  }
  return text_string(&text);
}

const char *macro_probe(Outline *outline, const Macro *macro, long order) {
  Arena *arena = outline->arena;
  Strings reached = {0};
  PUSH(arena, reached, macro->name);
  if (!expands_quietly(outline, macro, order, &reached)) return NULL;
  FOR_EACH(parameter, macro->parameters)
    if (macro_pastes_or_quotes(macro) && outline_macro(outline, parameter, order)) return NULL;
  return format(arena, "PRAGMACC_EXPANDS((%s), (%s))", use_text(arena, macro), body_text(arena, macro));
}
