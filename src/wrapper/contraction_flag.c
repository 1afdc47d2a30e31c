#include "wrapper/contraction_flag.h"

#include "driver/words.h"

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
  Strings probe = WORDS(HEEDS_PRAGMAS, "-fsyntax-only", "-x", "c", "/dev/null");
  ChildResult result = workspace_run(&job->workspace, job_command(job, probe), ERRORS_CAPTURED);
  return child_succeeded(&result);
}

Strings contraction_flags(Job *job) {
  Strings flags = {0};
  if (job_has_edits(job) && contracts_freely(cc_line_words(job->arena, &job->line)) && knows_flag(job))
    words_add(job->arena, &flags,
              WORDS(HEEDS_PRAGMAS, "-Wno-overriding-option", "-Wno-unknown-warning-option"));
  return flags;
}
