/* libFuzzer target: the two parsers of .ini files agree on any text, and errors lie within it. */
#include "tests/support/crt_oracle.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const char *text = (const char *)data;
  Diagnostics diagnostics = {.arena = arena_new()};
  if (!crt_parsers_agree(diagnostics.arena, text, (int)size)) abort();
  tuned_params_parse(source_new(diagnostics.arena, "test.ini", text, (int)size), &diagnostics);
  FOR_EACH(error, diagnostics.all)
    if (!error->at.file || error->at.offset > (int)size) abort();
  arena_free(diagnostics.arena);
  return 0;
}
