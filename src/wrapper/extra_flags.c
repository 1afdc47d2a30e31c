/* Flags that generated code needs on some lines: those that count what runs, or fuse operations freely. */
#include "wrapper/job.h"

#include "driver/words.h"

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
  return ANY(argument, line->arguments,
             word_in(argument->words.items[0], GCOV_OPTIONS " -fcoverage-mapping"));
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

#define HEEDS_PRAGMAS "-ffp-contract=fast-honor-pragmas"

static bool contracts_freely(Strings words) {
  bool is_free = false;
  FOR_EACH(word, words) {
    if (word_in(word, "-ffast-math -Ofast -ffp-model=fast -funsafe-math-optimizations")) is_free = true;
    if (word_in(word, "-fno-fast-math -ffp-model=precise -ffp-model=strict")) is_free = false;
    if (starts_with(word, "-ffp-contract=")) is_free = same(word, "-ffp-contract=fast");
  }
  return is_free;
}

/* gcc heeds a kernel's options anyway, and does not know the flag. */
static bool knows_flag(Job *job) {
  ChildResult result = job_run_compiler(job, WORDS(HEEDS_PRAGMAS, "-fsyntax-only", "-x", "c", "/dev/null"));
  return child_succeeded(&result);
}

/* Under -ffp-contract=fast, clang fuses operations whatever a kernel's pragmas say. */
Strings contraction_flags(Job *job) {
  Strings flags = {0};
  if (job_has_edits(job) && contracts_freely(cc_line_words(job->arena, &job->line)) && knows_flag(job))
    words_add(job->arena, &flags,
              WORDS(HEEDS_PRAGMAS, "-Wno-overriding-option", "-Wno-unknown-warning-option"));
  return flags;
}
