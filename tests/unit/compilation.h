/* For tests of the passes: a small source, compiled in this process. */
#pragma once

#include "tests/unit/fixture.h"

#include "base/files.h"
#include "driver/words.h"
#include "engine/engine.h"
#include "front/front.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static inline Unit *read_source(const char *text, Options options) {
  char *path = format(arena, "%s/unit-XXXXXX.c", P_tmpdir);
  close(mkstemps(path, 2));
  cr_assert(write_file(path, text, strlen(text)));
  Unit *unit = NEW(arena, Unit, .arena = arena, .options = options, .diagnostics = {arena});
  bool is_read = front_read(unit, path, WORDS("gcc", "-O2", "-ffp-contract=off"));
  unlink(path);
  cr_assert(is_read, "%s", text);
  return unit;
}

static inline Compilation compile(const char *text) { return run_passes(read_source(text, (Options){0})); }

/* What --dump prints after the pass. */
static inline const char *dump_after(const char *pass, const char *text) {
  Compilation compilation = run_passes(read_source(text, (Options){.dump = pass}));
  return text_string(&compilation.dump);
}

static inline void expect_text(const char *text, const char *part) {
  cr_expect(strstr(text, part), "no '%s' in:\n%s", part, text);
}

static inline void expect_no_text(const char *text, const char *part) {
  cr_expect_not(strstr(text, part), "'%s' is in:\n%s", part, text);
}
