#include "wrapper/instrumentation.h"

#include "base/text.h"

#include <string.h>

/* With or without a value. */
static bool has_option(Arena *arena, const CcLine *line, const char *options) {
  FOR_EACH(argument, line->arguments) {
    const char *word = argument->words.items[0];
    if (word_in(arena_strndup(arena, word, strcspn(word, "=")), options)) return true;
  }
  return false;
}

#define GCOV_OPTIONS "--coverage -coverage -ftest-coverage"

bool measures_coverage(const CcLine *line) {
  FOR_EACH(argument, line->arguments)
    if (word_in(argument->words.items[0], GCOV_OPTIONS " -fcoverage-mapping")) return true;
  return false;
}

/* Threads share the counters. The text of generated functions is gone when the report is made. */
Strings instrumentation_flags(Arena *arena, const CcLine *line) {
  Strings flags = {0};
  if (has_option(arena, line,
                 "--coverage -coverage -fprofile-arcs -fprofile-generate -fprofile-instr-generate "
                 "-fcs-profile-generate"))
    PUSH(arena, flags, "-fprofile-update=atomic");
  if (!has_option(arena, line, GCOV_OPTIONS)) return flags;
  PUSH(arena, flags, "-fprofile-exclude-files=<pragmacc>$");
  PUSH(arena, flags, "-DPRAGMACC_INLINE=static __attribute__((__noinline__, __unused__))");
  return flags;
}
