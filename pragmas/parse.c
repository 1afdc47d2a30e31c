/* pragma: FAMILY NAME ["(" argument ")"] { [","] clause }
 * clause: NAME ["(" ... ")"] */
#include "pragmas/grammar.h"

#include <string.h>

#define COMMON_CLAUSES "name target threads tile time_tile block assume"

static const Family *const families[] = {&amt_family, &sir_family, &dace_family, &casper_family};

const Token *parser_peek(const Parser *parser) {
  return parser->next < parser->tokens.count ? &parser->tokens.items[parser->next] : NULL;
}

bool parser_accept(Parser *parser, const char *text) {
  bool matches = parser_peek(parser) && token_is(*parser_peek(parser), text);
  parser->next += matches;
  return matches;
}

bool parser_fail(Parser *parser, const char *expected) {
  const Token *found = parser_peek(parser);
  if (found)
    report(parser->diagnostics, SEVERITY_ERROR, found->at, "expected %s before '%s'", expected, found->text);
  else
    report(parser->diagnostics, SEVERITY_ERROR, parser->end, "expected %s at the end of the pragma",
           expected);
  return false;
}

bool parser_expect(Parser *parser, const char *text) {
  if (parser_accept(parser, text)) return true;
  parser_fail(parser, format(parser->arena, "'%s'", text));
  LAST(parser->diagnostics->all)->fix = text;
  return false;
}

const Token *parser_name(Parser *parser, const char *what) {
  const Token *token = parser_peek(parser);
  if (token && token->kind == TOKEN_NAME) return &parser->tokens.items[parser->next++];
  parser_fail(parser, what);
  return NULL;
}

const Token *parser_keyword(Parser *parser, const char *what, Strings choices) {
  const char *list = join(parser->arena, choices, ", ");
  const Token *token = parser_name(parser, format(parser->arena, "a %s (%s)", what, list));
  if (!token || strings_contain(choices, token->text)) return token;
  const char *guess = closest_word(token->text, choices);
  report(parser->diagnostics, SEVERITY_ERROR, token->at, "'%s' is not a %s; %s", token->text, what,
         guess ? format(parser->arena, "did you mean '%s'?", guess)
               : format(parser->arena, "expected one of %s", list))
      ->fix = guess;
  return NULL;
}

Strings split_words(Arena *arena, const char *words) {
  Strings list = {0};
  for (char *rest = arena_strdup(arena, words), *word; (word = strsep(&rest, " "));) PUSH(arena, list, word);
  return list;
}

static bool parse_parenthesised(Parser *parser, bool (*parse)(Parser *)) {
  return parser_expect(parser, "(") && parse(parser) && parser_expect(parser, ")");
}

static bool parse_clause(Parser *parser, Strings allowed, Strings *seen) {
  const Token *name =
      parser_keyword(parser, format(parser->arena, "clause of '%s'", parser->directive->title), allowed);
  if (!name) return false;
  const ClauseSyntax *clause = clause_table;
  while (!same(clause->name, name->text)) clause++;
  if (!clause->repeats && strings_contain(*seen, clause->name)) {
    report(parser->diagnostics, SEVERITY_ERROR, name->at, "'%s' is given twice", clause->name);
    return false;
  }
  PUSH(parser->arena, *seen, clause->name);
  parser->directive->extends |= same(clause->name, "extend");
  return !clause->parse || parse_parenthesised(parser, clause->parse);
}

static bool check_privates(Parser *parser) {
  FOR_EACH(section, parser->directive->privates)
    FOR_EACH(clause, parser->directive->reductions)
      if (same(section.path, clause.target.path)) {
        report(parser->diagnostics, SEVERITY_ERROR, section.at, "'%s' cannot be both private and reduced",
               section.path);
        return false;
      }
  return true;
}

static bool parse_clauses(Parser *parser, const DirectiveSyntax *syntax) {
  bool has_argument = syntax->parse && parser_peek(parser) && token_is(*parser_peek(parser), "(");
  if ((has_argument || syntax->kind == DIRECTIVE_FIT) && !parse_parenthesised(parser, syntax->parse))
    return false;
  Strings allowed = split_words(parser->arena, format(parser->arena, "%s " COMMON_CLAUSES, syntax->clauses)),
          seen = {0};
  while (parser_peek(parser)) {
    parser_accept(parser, ",");
    if (!parse_clause(parser, allowed, &seen)) return false;
  }
  if (syntax->kind == DIRECTIVE_MOVE && !strings_contain(seen, "host") && !strings_contain(seen, "device"))
    return parser_fail(parser, "'host' or 'device'");
  parser->directive->infers_reductions =
      syntax->kind == DIRECTIVE_REDUCE && parser->directive->reductions.count == 0;
  return check_privates(parser);
}

static const DirectiveSyntax *parse_title(Parser *parser) {
  const Family *family = families[0];
  for (int i = 0; i < COUNT_OF(families); i++)
    if (token_is(parser->tokens.items[0], families[i]->name)) family = families[i];
  parser->next = 1;
  Strings names = {0};
  for (const DirectiveSyntax *syntax = family->directives; syntax->name; syntax++)
    PUSH(parser->arena, names, syntax->name);
  const Token *name = parser_keyword(parser, format(parser->arena, "pragma of '%s'", family->name), names);
  if (!name) return NULL;
  const DirectiveSyntax *syntax = family->directives;
  while (!same(syntax->name, name->text)) syntax++;
  parser->directive->title = format(parser->arena, "%s %s", family->name, syntax->name);
  parser->directive->kind = syntax->kind;
  return syntax;
}

Directive *parse_directive(Diagnostics *diagnostics, const Pragma *pragma, Target target,
                           const DirectiveSyntax **syntax) {
  Location end = pragma->is_operator ? pragma->at : (Location){pragma->at.file, pragma->end};
  Directive *directive = NEW(diagnostics->arena, Directive, .at = pragma->at, .end = end, .target = target);
  Parser parser = {diagnostics, diagnostics->arena, pragma->tokens, 0, end, directive};
  *syntax = parse_title(&parser);
  return *syntax && parse_clauses(&parser, *syntax) ? directive : NULL;
}
