/* What stands between each clause's parentheses. */
#include "pragmas/grammar.h"
#include "pragmas/kernels.h"

#include <stdlib.h>
#include <string.h>

#define BINARY_OPERATORS "+ - * / % << >> < > <= >= == != & | ^ && ||"

enum { MAX_NESTING = 200 };

static bool parse_conditional(Parser *parser, int depth);

static bool accept_any(Parser *parser, const char *words) {
  bool matches = parser_peek(parser) && word_in(parser_peek(parser)->text, words);
  parser->next += matches;
  return matches;
}

/* Macro arguments and type names need not be expressions, so a parenthesised list only has to balance. */
static bool skip_parenthesised(Parser *parser) {
  for (int depth = 1; depth > 0; parser->next++) {
    const Token *token = parser_peek(parser);
    if (!token || word_in(token->text, "; { } #")) return parser_fail(parser, "')'");
    depth += token_is(*token, "(") - token_is(*token, ")");
  }
  return true;
}

/* operand: { PREFIX } (NAME | NUMBER | "(" ... ")" [operand]) { "(" ... ")" | "[" conditional "]" | ("." |
 * "->") NAME } */
static bool parse_operand(Parser *parser, int depth) {
  while (accept_any(parser, "+ - ! ~ * & sizeof")) continue;
  const Token *token = parser_peek(parser);
  if (depth > MAX_NESTING || !token || (token->kind == TOKEN_PUNCTUATOR && !token_is(*token, "(")))
    return parser_fail(parser, "an expression");
  parser->next++;
  if (token->kind == TOKEN_NAME) PUSH(parser->arena, parser->directive->names, *token);
  if (token_is(*token, "(")) {
    if (!skip_parenthesised(parser)) return false;
    if (parser_peek(parser) && parser_peek(parser)->kind != TOKEN_PUNCTUATOR)
      return parse_operand(parser, depth + 1);
  }
  for (bool ok = true; ok;) {
    if (parser_accept(parser, "("))
      ok = skip_parenthesised(parser);
    else if (parser_accept(parser, "["))
      ok = parse_conditional(parser, depth + 1) && parser_expect(parser, "]");
    else if (accept_any(parser, ". ->"))
      ok = parser_name(parser, "a member's name");
    else
      return true;
  }
  return false;
}

/* conditional: operand { BINARY operand } ["?" conditional ":" conditional] */
static bool parse_conditional(Parser *parser, int depth) {
  do {
    if (!parse_operand(parser, depth)) return false;
  } while (accept_any(parser, BINARY_OPERATORS));
  return !parser_accept(parser, "?") || (parse_conditional(parser, depth + 1) && parser_expect(parser, ":") &&
                                         parse_conditional(parser, depth + 1));
}

static const char *parse_expression(Parser *parser) {
  int first = parser->next;
  if (!parse_conditional(parser, 0)) return NULL;
  return tokens_text(parser->arena, parser->tokens.items + first, parser->next - first);
}

static const char *parse_count(Parser *parser) {
  const Token *first = parser_peek(parser);
  const char *text = parse_expression(parser);
  if (!text) return NULL;
  char *rest;
  double value = strtod(text, &rest);
  if (*rest || rest == text || (value >= 1 && !strchr(text, '.'))) return text;
  report(parser->diagnostics, SEVERITY_ERROR, first->at, "expected a positive whole number, not '%s'", text);
  return NULL;
}

static bool parse_counts(Parser *parser, Strings *counts) {
  do {
    const char *count = parse_count(parser);
    if (!count) return false;
    PUSH(parser->arena, *counts, count);
  } while (parser_accept(parser, ","));
  return true;
}

static bool parse_subscript(Parser *parser, Section *section) {
  const char *first =
      parser_peek(parser) && token_is(*parser_peek(parser), ":") ? "0" : parse_expression(parser);
  if (!first) return false;
  if (section->ranges.count == 0 && parser_accept(parser, "]")) {
    section->path = format(parser->arena, "%s[%s]", section->path, first);
    return true;
  }
  const char *count = parser_expect(parser, ":") ? parse_expression(parser) : NULL;
  PUSH(parser->arena, section->ranges, (SectionRange){first, count});
  return count && parser_expect(parser, "]");
}

/* section: ["*"] NAME { ("." | "->") NAME | "[" expression "]" } { "[" [first] ":" count "]" } */
static bool parse_section(Parser *parser, Section *section) {
  const char *star = parser_accept(parser, "*") ? "*" : "";
  const Token *name = parser_name(parser, "a variable");
  if (!name) return false;
  PUSH(parser->arena, parser->directive->names, *name);
  *section = (Section){.at = name->at, .path = format(parser->arena, "%s%s", star, name->text)};
  for (;;) {
    const Token *next = parser_peek(parser);
    if (parser_accept(parser, "[")) {
      if (!parse_subscript(parser, section)) return false;
    } else if (section->ranges.count == 0 && accept_any(parser, ". ->")) {
      if (!(name = parser_name(parser, "a member's name"))) return false;
      section->path = format(parser->arena, "%s%s%s", section->path, next->text, name->text);
    } else {
      return true;
    }
  }
}

static bool parse_sections(Parser *parser, Sections *sections) {
  do {
    PUSH(parser->arena, *sections, (Section){0});
    if (!parse_section(parser, &LAST(*sections))) return false;
  } while (parser_accept(parser, ","));
  return true;
}

/* reduce: (OPERATOR | NAME) ":" section { "," section } */
bool parse_reduce(Parser *parser) {
  const char *expected = "an operator (+ * min max & | ^ && ||) or a function";
  const Token *op = parser_peek(parser);
  if (!op) return parser_fail(parser, expected);
  if (token_is(*op, "-")) {
    report(parser->diagnostics, SEVERITY_ERROR, op->at,
           "'-' is not a reduction operator; '+' covers 's -= e' too")
        ->fix = "+";
    return false;
  }
  if (!accept_any(parser, "+ * & | ^ && || min max")) {
    if (!parser_name(parser, expected)) return false;
    PUSH(parser->arena, parser->directive->names, *op);
  }
  Sections targets = {0};
  if (!parser_expect(parser, ":") || !parse_sections(parser, &targets)) return false;
  FOR_EACH(target, targets) {
    FOR_EACH(earlier, parser->directive->reductions)
      if (same(earlier.target.path, target.path)) {
        report(parser->diagnostics, SEVERITY_ERROR, target.at, "'%s' is reduced twice", target.path);
        return false;
      }
    PUSH(parser->arena, parser->directive->reductions, (ReduceClause){op->text, target});
  }
  return true;
}

/* fit: NAME "," ("pow2" | "step" "(" count ")") */
bool parse_fit(Parser *parser) {
  Directive *directive = parser->directive;
  if (!(directive->fit_variable = parser_name(parser, "a variable")) || !parser_expect(parser, ","))
    return false;
  PUSH(parser->arena, directive->names, *directive->fit_variable);
  const Token *way = parser_keyword(parser, "way to raise it", split_words(parser->arena, "pow2 step"));
  return way && (token_is(*way, "pow2") ||
                 (parser_expect(parser, "(") && (directive->fit_step = parse_count(parser)) &&
                  parser_expect(parser, ")")));
}

static bool parse_most(Parser *parser) { return (parser->directive->fit_most = parse_expression(parser)); }

static bool parse_name(Parser *parser) {
  const Token *name = parser_name(parser, "a name");
  if (name) parser->directive->name = name->text;
  return name;
}

static bool parse_target(Parser *parser) {
  const Token *name = parser_keyword(parser, "target", split_words(parser->arena, "cpu cuda mpi serial"));
  parser->directive->has_target = true;
  return name && target_from_name(name->text, &parser->directive->target);
}

static bool parse_assume(Parser *parser) {
  do {
    const Token *what =
        parser_keyword(parser, "thing to assume", split_words(parser->arena, "noalias independent"));
    if (!what) return false;
    parser->directive->assumes_noalias |= token_is(*what, "noalias");
    parser->directive->assumes_independent |= token_is(*what, "independent");
  } while (parser_accept(parser, ","));
  return true;
}

static bool parse_after(Parser *parser) {
  do {
    const Token *name = parser_name(parser, "the name of an earlier task");
    if (!name) return false;
    PUSH(parser->arena, parser->directive->after, *name);
  } while (parser_accept(parser, ","));
  return true;
}

static bool parse_in(Parser *parser) { return parse_sections(parser, &parser->directive->inputs); }
static bool parse_out(Parser *parser) { return parse_sections(parser, &parser->directive->outputs); }
static bool parse_threads(Parser *parser) { return (parser->directive->threads = parse_count(parser)); }
static bool parse_tile(Parser *parser) { return parse_counts(parser, &parser->directive->tile); }
static bool parse_time_tile(Parser *parser) { return (parser->directive->time_tile = parse_count(parser)); }
static bool parse_block(Parser *parser) { return parse_counts(parser, &parser->directive->block); }
static bool parse_temporary(Parser *parser) {
  return parse_sections(parser, &parser->directive->temporaries);
}
static bool parse_private(Parser *parser) { return parse_sections(parser, &parser->directive->privates); }
static bool parse_resident(Parser *parser) { return parse_sections(parser, &parser->directive->residents); }
static bool parse_host(Parser *parser) { return parse_sections(parser, &parser->directive->to_host); }
static bool parse_device(Parser *parser) { return parse_sections(parser, &parser->directive->to_device); }

const ClauseSyntax clause_table[] = {
    {"name", parse_name},
    {"target", parse_target},
    {"threads", parse_threads},
    {"tile", parse_tile},
    {"time_tile", parse_time_tile},
    {"block", parse_block},
    {"assume", parse_assume, .repeats = true},
    {"reduce", parse_reduce, .repeats = true},
    {"private", parse_private, .repeats = true},
    {"temporary", parse_temporary, .repeats = true},
    {"resident", parse_resident, .repeats = true},
    {"host", parse_host, .repeats = true},
    {"device", parse_device, .repeats = true},
    {"in", parse_in, .repeats = true},
    {"out", parse_out, .repeats = true},
    {"inout", parse_out, .repeats = true},
    {"after", parse_after, .repeats = true},
    {"max", parse_most},
    {"halide", parse_halide},
    {"python", parse_python},
    {"ufl", parse_ufl},
    {"extend"},
    {0},
};
