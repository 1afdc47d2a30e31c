/* How a pragma family describes itself to the parser. */
#pragma once

#include "ir/directive.h"

typedef struct {
  Diagnostics *diagnostics;
  Arena *arena;
  Tokens tokens;
  int next;
  Location end;
  Directive *directive;
} Parser;

typedef struct {
  const char *name;
  bool (*parse)(Parser *parser); /* what stands between the parentheses; NULL if it takes none */
  bool repeats;
} ClauseSyntax;

typedef enum {
  ABOVE_FOR,
  ABOVE_BLOCK_OR_LOOP,
  ABOVE_FUNCTION,
  ABOVE_BLOCK,
  ABOVE_STATEMENT,
  ABOVE_PROTOTYPE,
  ANYWHERE
} PragmaPlace;

typedef struct {
  const char *name;
  DirectiveKind kind;
  PragmaPlace placement;
  const char *clauses;           /* beyond those that any pragma takes */
  bool (*parse)(Parser *parser); /* an optional argument straight after its name */
} DirectiveSyntax;

typedef struct {
  const char *name;
  const DirectiveSyntax *directives; /* ends with a nameless one */
} Family;

extern const Family amt_family, sir_family, dace_family, casper_family;

/* parse.c. Returns NULL after reporting an error. */
Directive *parse_directive(Diagnostics *diagnostics, const Pragma *pragma, Target target,
                           const DirectiveSyntax **syntax);
const Token *parser_peek(const Parser *parser);
bool parser_accept(Parser *parser, const char *text);
/* These report an error, and return false or NULL. */
bool parser_fail(Parser *parser, const char *expected);
bool parser_expect(Parser *parser, const char *text);
const Token *parser_name(Parser *parser, const char *what);
const Token *parser_keyword(Parser *parser, const char *what, Strings choices);

/* clauses.c */
extern const ClauseSyntax clause_table[]; /* ends with a nameless one */
bool parse_reduce(Parser *parser);
bool parse_fit(Parser *parser);
Strings split_words(Arena *arena, const char *words);
