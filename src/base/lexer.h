/* C's preprocessing tokens, straight from a file's bytes: no macro is expanded. */
#pragma once

#include "base/source.h"

typedef enum { TOKEN_END, TOKEN_NAME, TOKEN_NUMBER, TOKEN_STRING, TOKEN_PUNCTUATOR } TokenKind;

typedef struct {
  TokenKind kind;
  const char *text; /* with continued lines joined */
  Location at;
  int end;
  bool starts_line;
} Token;

typedef VEC(Token) Tokens;

typedef struct {
  Arena *arena;
  SourceFile *file;
  int offset;
} Lexer;

Token lexer_next(Lexer *lexer);
/* The tokens up to the end of the logical line. */
Tokens lexer_rest_of_line(Lexer *lexer);
/* Skips a parenthesised list if one comes next. */
void lexer_skip_arguments(Lexer *lexer);

/* The tokens of one line that is in no file, each with this place. */
Tokens tokens_at(Arena *arena, const char *text, Location at);

bool token_is(Token token, const char *text);
bool token_starts_directive(Token token);
/* The tokens' texts, with a space wherever the source separates them. */
const char *tokens_text(Arena *arena, const Token *tokens, int count);
