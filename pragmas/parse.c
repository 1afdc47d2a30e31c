/* pragma: FAMILY NAME ["(" argument ")"] { [","] clause }
 * clause: NAME ["(" ... ")"] */
#include "pragmas/grammar.h"

#include "ir/foreign.h"

#define COMMON_CLAUSES "name target threads tile time_tile block assume"
#define REPEATABLE_CLAUSES "assume reduce private temporary resident host device in out inout after"
#define BINARY_OPERATORS "+ - * / % << >> < > <= >= == != & | ^ && ||"

enum { MAX_NESTING = 200 };

struct Parser {
  Diagnostics *diagnostics;
  Arena *arena;
  const Token *next; /* the last is a TOKEN_END, which is never passed */
  Directive *directive;
};

/* Takes the next token if it is one of the words. */
static bool accept(Parser *parser, const char *words) {
  bool matches = word_in(parser->next->text, words);
  parser->next += matches;
  return matches;
}

/* Like every function below that fails, it reports an error and returns false or NULL. */
static bool fail(Parser *parser, const char *expected) {
  const Token *found = parser->next;
  report(parser->diagnostics, SEVERITY_ERROR, found->at, "expected %s %s", expected,
         found->kind == TOKEN_END ? "at the end of the pragma"
                                  : format(parser->arena, "before '%s'", found->text));
  return false;
}

static bool expect(Parser *parser, const char *text) {
  if (accept(parser, text)) return true;
  fail(parser, format(parser->arena, "'%s'", text));
  LAST(parser->diagnostics->all)->fix = text;
  return false;
}

static const Token *expect_name(Parser *parser, const char *what) {
  if (parser->next->kind == TOKEN_NAME) return parser->next++;
  fail(parser, what);
  return NULL;
}

static const Token *expect_keyword(Parser *parser, const char *what, Strings choices) {
  const char *list = join(parser->arena, choices, ", ");
  const Token *token = expect_name(parser, format(parser->arena, "a %s (%s)", what, list));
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
  for (char *rest = arena_strdup(arena, words), *word; (word = strsep(&rest, " "));)
    if (*word) PUSH(arena, list, word);
  return list;
}

static bool parse_conditional(Parser *parser, int depth);

/* Macro arguments and type names need not be expressions, so a parenthesised list only has to balance. */
static bool skip_parenthesised(Parser *parser) {
  for (int depth = 1; depth > 0; parser->next++) {
    const Token *token = parser->next;
    if (token->kind == TOKEN_END || word_in(token->text, "; { } #")) return fail(parser, "')'");
    depth += token_is(*token, "(") - token_is(*token, ")");
  }
  return true;
}

/* operand: { PREFIX } (NAME | NUMBER | "(" ... ")" [operand]) { "(" ... ")" | "[" conditional "]" | ("." |
 * "->") NAME } */
static bool parse_operand(Parser *parser, int depth) {
  while (accept(parser, "+ - ! ~ * & sizeof")) continue;
  const Token *token = parser->next;
  if (depth > MAX_NESTING || token->kind == TOKEN_END ||
      (token->kind == TOKEN_PUNCTUATOR && !token_is(*token, "(")))
    return fail(parser, "an expression");
  parser->next++;
  if (token->kind == TOKEN_NAME) PUSH(parser->arena, parser->directive->names, *token);
  if (token_is(*token, "(")) {
    if (!skip_parenthesised(parser)) return false;
    if (parser->next->kind != TOKEN_END && parser->next->kind != TOKEN_PUNCTUATOR)
      return parse_operand(parser, depth + 1);
  }
  for (bool ok = true; ok;) {
    if (accept(parser, "("))
      ok = skip_parenthesised(parser);
    else if (accept(parser, "["))
      ok = parse_conditional(parser, depth + 1) && expect(parser, "]");
    else if (accept(parser, ". ->"))
      ok = expect_name(parser, "a member's name");
    else
      return true;
  }
  return false;
}

/* conditional: operand { BINARY operand } ["?" conditional ":" conditional] */
static bool parse_conditional(Parser *parser, int depth) {
  do {
    if (!parse_operand(parser, depth)) return false;
  } while (accept(parser, BINARY_OPERATORS));
  return !accept(parser, "?") || (parse_conditional(parser, depth + 1) && expect(parser, ":") &&
                                  parse_conditional(parser, depth + 1));
}

static const char *parse_expression(Parser *parser) {
  const Token *first = parser->next;
  if (!parse_conditional(parser, 0)) return NULL;
  return tokens_text(parser->arena, first, (int)(parser->next - first));
}

static const char *parse_count(Parser *parser) {
  const Token *first = parser->next;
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
  } while (accept(parser, ","));
  return true;
}

static bool parse_subscript(Parser *parser, Section *section) {
  const char *first = token_is(*parser->next, ":") ? "0" : parse_expression(parser);
  if (!first) return false;
  if (section->ranges.count == 0 && accept(parser, "]")) {
    section->path = format(parser->arena, "%s[%s]", section->path, first);
    return true;
  }
  const char *count = expect(parser, ":") ? parse_expression(parser) : NULL;
  PUSH(parser->arena, section->ranges, (SectionRange){first, count});
  return count && expect(parser, "]");
}

/* section: ["*"] NAME { ("." | "->") NAME | "[" expression "]" } { "[" [first] ":" count "]" } */
static bool parse_section(Parser *parser, Section *section) {
  const char *star = accept(parser, "*") ? "*" : "";
  const Token *name = expect_name(parser, "a variable");
  if (!name) return false;
  PUSH(parser->arena, parser->directive->names, *name);
  *section = (Section){.at = name->at, .path = format(parser->arena, "%s%s", star, name->text)};
  for (;;) {
    const Token *next = parser->next;
    if (accept(parser, "[")) {
      if (!parse_subscript(parser, section)) return false;
    } else if (section->ranges.count == 0 && accept(parser, ". ->")) {
      if (!(name = expect_name(parser, "a member's name"))) return false;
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
  } while (accept(parser, ","));
  return true;
}

/* reduce: (OPERATOR | NAME) ":" section { "," section } */
static bool parse_reduce(Parser *parser) {
  const Token *op = parser->next;
  if (token_is(*op, "-")) {
    report(parser->diagnostics, SEVERITY_ERROR, op->at,
           "'-' is not a reduction operator; '+' covers 's -= e' too")
        ->fix = "+";
    return false;
  }
  if (!accept(parser, "+ * & | ^ && || min max")) {
    if (!expect_name(parser, "an operator (+ * min max & | ^ && ||) or a function")) return false;
    PUSH(parser->arena, parser->directive->names, *op);
  }
  Sections targets = {0};
  if (!expect(parser, ":") || !parse_sections(parser, &targets)) return false;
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
static bool parse_fit(Parser *parser) {
  Directive *directive = parser->directive;
  if (!(directive->fit_variable = expect_name(parser, "a variable")) || !expect(parser, ",")) return false;
  PUSH(parser->arena, directive->names, *directive->fit_variable);
  const Token *way = expect_keyword(parser, "way to raise it", split_words(parser->arena, "pow2 step"));
  return way && (token_is(*way, "pow2") ||
                 (expect(parser, "(") && (directive->fit_step = parse_count(parser)) && expect(parser, ")")));
}

static bool parse_name(Parser *parser) {
  const Token *name = expect_name(parser, "a name");
  if (name) parser->directive->name = name->text;
  return name;
}

static bool parse_target(Parser *parser) {
  const Token *name = expect_keyword(parser, "target", split_words(parser->arena, "cpu cuda mpi serial"));
  parser->directive->has_target = true;
  if (!name || !target_from_name(name->text, &parser->directive->target)) return false;
  if (parser->directive->target != TARGET_MPI || !accept(parser, "+")) return true;
  parser->directive->target = TARGET_MPI_CUDA;
  return expect(parser, "cuda");
}

static bool parse_assume(Parser *parser) {
  do {
    const Token *what =
        expect_keyword(parser, "thing to assume", split_words(parser->arena, "noalias independent"));
    if (!what) return false;
    parser->directive->assumes_noalias |= token_is(*what, "noalias");
    parser->directive->assumes_independent |= token_is(*what, "independent");
  } while (accept(parser, ","));
  return true;
}

static bool parse_after(Parser *parser) {
  do {
    const Token *name = expect_name(parser, "the name of an earlier task");
    if (!name) return false;
    PUSH(parser->arena, parser->directive->after, *name);
  } while (accept(parser, ","));
  return true;
}

static bool parse_file(Parser *parser) {
  const Token *file = parser->next;
  if (file->text[0] != '"' || strlen(file->text) < 3 || !ends_with(file->text, "\""))
    return fail(parser, "a file's name in quotes");
  parser->directive->file = parser->next++;
  return true;
}

/* kernel source: STRING "," NAME */
static bool parse_kernel_source(Parser *parser, Language language) {
  Directive *directive = parser->directive;
  if (directive->file) {
    report(parser->diagnostics, SEVERITY_ERROR, parser->next->at, "a kernel has one language");
    return false;
  }
  directive->kernel_language = (int)language;
  return parse_file(parser) && expect(parser, ",") &&
         (directive->kernel_entry = expect_name(parser, "its name in that file"));
}

static bool parse_halide(Parser *parser) { return parse_kernel_source(parser, LANGUAGE_HALIDE); }
static bool parse_python(Parser *parser) { return parse_kernel_source(parser, LANGUAGE_PYTHON); }
static bool parse_ufl(Parser *parser) { return parse_kernel_source(parser, LANGUAGE_UFL); }
static bool parse_most(Parser *parser) { return (parser->directive->fit_most = parse_expression(parser)); }

static bool parse_vertical_counter(Parser *parser) {
  return (parser->directive->vertical_counter = expect_name(parser, "the vertical counter"));
}

static const DirectiveSyntax directives[] = {
    {"amt", "map", DIRECTIVE_MAP, ABOVE_FOR, "reduce ordered private"},
    {"amt", "reduce", DIRECTIVE_REDUCE, ABOVE_FOR, "reduce ordered private", parse_reduce},
    {"amt", "stencil", DIRECTIVE_STENCIL, ABOVE_FOR, "reduce ordered private"},
    {"amt", "pipeline", DIRECTIVE_PIPELINE, ABOVE_BLOCK_OR_LOOP, "temporary resident"},
    {"amt", "dp", DIRECTIVE_DP, ABOVE_FOR, "private"},
    {"amt", "recursion", DIRECTIVE_RECURSION, ABOVE_FUNCTION, ""},
    {"amt", "move", DIRECTIVE_MOVE, ANYWHERE, "host device"},
    {"amt", "enter", DIRECTIVE_MOVE, ANYWHERE, "resident"},
    {"amt", "exit", DIRECTIVE_MOVE, ANYWHERE, "resident"},
    {"amt", "routine", DIRECTIVE_ROUTINE, ABOVE_PROTOTYPE, "", parse_file},
    {"sir", "vertical_region", DIRECTIVE_VERTICAL_REGION, ABOVE_FOR,
     "reduce ordered private temporary extend", parse_vertical_counter},
    {"dace", "fit", DIRECTIVE_FIT, ABOVE_STATEMENT, "max", parse_fit},
    {"casper", "graph", DIRECTIVE_GRAPH, ABOVE_BLOCK, ""},
    {"casper", "task", DIRECTIVE_TASK, ABOVE_STATEMENT, "in out inout after"},
    {"casper", "kernel", DIRECTIVE_KERNEL, ABOVE_PROTOTYPE, "halide python ufl in out inout"},
};

/* What stands between a clause's parentheses. It has a parser of its own, or one place for its value. */
typedef struct {
  const char *name;
  bool (*parse)(Parser *parser);
  const char **count;
  Strings *counts;
  Sections *sections;
} ClauseSyntax;

static bool parse_clause_value(Parser *parser, const char *name) {
  Directive *directive = parser->directive;
  const ClauseSyntax clauses[] = {
      {"name", parse_name},
      {"target", parse_target},
      {"assume", parse_assume},
      {"reduce", parse_reduce},
      {"after", parse_after},
      {"max", parse_most},
      {"halide", parse_halide},
      {"python", parse_python},
      {"ufl", parse_ufl},
      {"threads", .count = &directive->threads},
      {"time_tile", .count = &directive->time_tile},
      {"tile", .counts = &directive->tile},
      {"block", .counts = &directive->block},
      {"private", .sections = &directive->privates},
      {"temporary", .sections = &directive->temporaries},
      {"resident", .sections = same(directive->title, "amt enter")  ? &directive->entered
                               : same(directive->title, "amt exit") ? &directive->exited
                                                                    : &directive->residents},
      {"host", .sections = &directive->to_host},
      {"device", .sections = &directive->to_device},
      {"in", .sections = &directive->inputs},
      {"out", .sections = &directive->outputs},
      {"inout", .sections = &directive->outputs},
  };
  const ClauseSyntax *clause = clauses;
  while (!same(clause->name, name)) clause++;
  if (clause->count) return (*clause->count = parse_count(parser));
  if (clause->counts) return parse_counts(parser, clause->counts);
  return clause->sections ? parse_sections(parser, clause->sections) : clause->parse(parser);
}

static bool parse_clause(Parser *parser, Strings allowed, Strings *seen) {
  const Token *name =
      expect_keyword(parser, format(parser->arena, "clause of '%s'", parser->directive->title), allowed);
  if (!name) return false;
  if (!word_in(name->text, REPEATABLE_CLAUSES) && strings_contain(*seen, name->text)) {
    report(parser->diagnostics, SEVERITY_ERROR, name->at, "'%s' is given twice", name->text);
    return false;
  }
  PUSH(parser->arena, *seen, name->text);
  return word_in(name->text, "extend ordered") ||
         (expect(parser, "(") && parse_clause_value(parser, name->text) && expect(parser, ")"));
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
  bool has_argument = syntax->kind == DIRECTIVE_FIT || syntax->kind == DIRECTIVE_ROUTINE ||
                      (syntax->parse && token_is(*parser->next, "("));
  if (has_argument && !(expect(parser, "(") && syntax->parse(parser) && expect(parser, ")"))) return false;
  Strings allowed = split_words(parser->arena, format(parser->arena, "%s " COMMON_CLAUSES, syntax->clauses)),
          seen = {0};
  while (parser->next->kind != TOKEN_END) {
    if (syntax->kind == DIRECTIVE_ROUTINE) return fail(parser, "the end of the pragma");
    accept(parser, ",");
    if (!parse_clause(parser, allowed, &seen)) return false;
  }
  if (syntax->kind == DIRECTIVE_MOVE && !ANY(clause, seen, word_in(clause, syntax->clauses)))
    return fail(parser, same(syntax->clauses, "resident") ? "'resident'" : "'host' or 'device'");
  parser->directive->extends = strings_contain(seen, "extend");
  parser->directive->infers_reductions =
      syntax->kind == DIRECTIVE_REDUCE && parser->directive->reductions.count == 0;
  parser->directive->is_ordered = strings_contain(seen, "ordered");
  if (parser->directive->is_ordered && !parser->directive->infers_reductions &&
      parser->directive->reductions.count == 0)
    return fail(parser, "a 'reduce' clause for 'ordered'");
  return check_privates(parser);
}

static const DirectiveSyntax *parse_title(Parser *parser) {
  const char *family = parser->next++->text;
  Strings names = {0};
  for (int i = 0; i < COUNT_OF(directives); i++)
    if (same(directives[i].family, family)) PUSH(parser->arena, names, directives[i].name);
  const Token *name = expect_keyword(parser, format(parser->arena, "pragma of '%s'", family), names);
  if (!name) return NULL;
  const DirectiveSyntax *syntax = directives;
  while (!same(syntax->family, family) || !same(syntax->name, name->text)) syntax++;
  parser->directive->title = format(parser->arena, "%s %s", family, syntax->name);
  parser->directive->kind = syntax->kind;
  return syntax;
}

Directive *parse_directive(Diagnostics *diagnostics, const Pragma *pragma, Target target,
                           const DirectiveSyntax **syntax) {
  Location end = pragma->is_operator ? pragma->at : (Location){pragma->at.file, pragma->end};
  Directive *directive = NEW(diagnostics->arena, Directive, .at = pragma->at, .end = end, .target = target);
  Tokens tokens = {0};
  PUSH_ALL(diagnostics->arena, tokens, pragma->tokens);
  PUSH(diagnostics->arena, tokens, (Token){TOKEN_END, "", end});
  Parser parser = {diagnostics, diagnostics->arena, tokens.items, directive};
  *syntax = parse_title(&parser);
  return *syntax && parse_clauses(&parser, *syntax) ? directive : NULL;
}
