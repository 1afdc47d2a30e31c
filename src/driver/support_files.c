#include "base/files.h"
#include "driver/driver.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

#define ENGINE "pragmacc-engine"

/* The build defines BIN_TO_SUPPORT: the way from the installed program to its folder. */
const char *support_file(Arena *arena, const char *name) {
  char program[PATH_MAX];
  ssize_t length = readlink(THIS_PROGRAM, program, sizeof program - 1);
  program[length > 0 ? length : 0] = '\0';
  const char *beside = path_folder(arena, program);
  bool is_apart = !file_exists(format(arena, "%s" ENGINE, beside));
  const char *installed = is_apart ? path_resolved(arena, format(arena, "%s" BIN_TO_SUPPORT, beside)) : NULL;
  return installed ? format(arena, "%s/%s", installed, name) : format(arena, "%s%s", beside, name);
}

const char *support_engine(Arena *arena) { return support_file(arena, ENGINE); }

const char *support_include_folder(Arena *arena) { return support_file(arena, "include"); }

const char *support_runtime_library(Arena *arena) { return support_file(arena, "runtime/libpragmacc_rt.a"); }

bool support_file_read(const char *name, Text *contents) {
  const char *path = support_file(contents->arena, name);
  return read_file(path, contents) || CLI_FAIL("cannot read '%s': %s", path, strerror(errno));
}
