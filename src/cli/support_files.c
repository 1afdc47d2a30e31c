#include "cli/support_files.h"

#include "base/files.h"

#include <limits.h>
#include <unistd.h>

static const char *beside_program(Arena *arena, const char *name) {
  char program[PATH_MAX];
  ssize_t length = readlink(THIS_PROGRAM, program, sizeof program - 1);
  program[length > 0 ? length : 0] = '\0';
  return format(arena, "%s%s", path_folder(arena, program), name);
}

const char *support_engine(Arena *arena) { return beside_program(arena, "pragmacc-engine"); }

const char *support_include_folder(Arena *arena) { return beside_program(arena, "include"); }

const char *support_runtime_library(Arena *arena) {
  return beside_program(arena, "runtime/libpragmacc_rt.a");
}

const char *support_runtime_header(Arena *arena) { return beside_program(arena, "runtime/standalone.h"); }
