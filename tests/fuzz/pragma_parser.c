/* libFuzzer target: any text gives a directive or one printable error, and never both. */
#include "tests/support/pragma_text.h"

#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition) {
  if (!condition) abort();
}

static void print_and_discard(const Diagnostics *diagnostics) {
  char *text;
  size_t length;
  FILE *stream = open_memstream(&text, &length);
  require(stream);
  diagnostics_print(diagnostics, stream, true);
  fclose(stream);
  free(text);
}

static bool names_a_family(Arena *arena, const char *text, int length) {
  Lexer lexer = {arena, source_new(arena, "test.c", text, length)};
  return word_in(lexer_next(&lexer).text, PRAGMA_FAMILIES);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const char *text = (const char *)data;
  Diagnostics diagnostics = {.arena = arena_new()};
  const Directive *directive = parse_pragma_text(&diagnostics, text, (int)size);
  require(diagnostics.all.count == (!directive && names_a_family(diagnostics.arena, text, (int)size)));
  FOR_EACH(error, diagnostics.all)
    require(error->severity == SEVERITY_ERROR && error->at.file && error->at.offset <= (int)size);
  print_and_discard(&diagnostics);
  arena_free(diagnostics.arena);
  return 0;
}
