/* Runs the pragma parser on bare text, for its unit tests and its fuzzer. */
#pragma once

#include "pragmas/grammar.h"

/* The text is what follows `#pragma`. One that is not ours gives NULL and no diagnostic. */
static inline Directive *parse_pragma_text(Diagnostics *diagnostics, const char *text, int length) {
  Lexer lexer = {diagnostics->arena, source_new(diagnostics->arena, "test.c", text, length)};
  Pragma pragma = {.tokens = lexer_rest_of_line(&lexer), .at = {lexer.file, source_start(lexer.file)}};
  pragma.end = lexer.offset;
  const DirectiveSyntax *syntax;
  return pragma_is_ours(&pragma) ? parse_directive(diagnostics, &pragma, TARGET_CPU, &syntax) : NULL;
}
