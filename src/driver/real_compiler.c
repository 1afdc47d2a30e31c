#include "base/files.h"
#include "driver/cc_line.h"
#include "driver/driver.h"
#include "driver/words.h"

#include <unistd.h>

/* The programs that outer pragmacc processes started. ccache, mpicc or a script may lead back here; each
 * time round one more is ruled out, so that the search ends at a true compiler. */
#define STARTED_VARIABLE "PRAGMACC_STARTED"

static Strings list_variable(Arena *arena, const char *name, const char *otherwise) {
  const char *value = getenv(name);
  return words_split_at(arena, value ? value : otherwise, ':');
}

static Strings programs_named(Arena *arena, const char *name) {
  Strings candidates = {0}, programs = {0};
  if (strchr(name, '/')) {
    PUSH(arena, candidates, name);
  } else {
    FOR_EACH_OF(folder, list_variable(arena, "PATH", "/bin:/usr/bin"))
      PUSH(arena, candidates, format(arena, "%s/%s", *folder ? folder : ".", name));
  }
  FOR_EACH(path, candidates)
    if (file_is_regular(path) && access(path, X_OK) == 0) PUSH(arena, programs, path);
  return programs;
}

static bool leads_back_here(Arena *arena, const char *path) {
  return same_file(path, THIS_PROGRAM) || strings_contain(list_variable(arena, STARTED_VARIABLE, ""), path);
}

static const char *first_true_program(Arena *arena, const char *name) {
  return FIND(path, programs_named(arena, name), !leads_back_here(arena, path));
}

/* Returns the word to run, which stays as typed if it can, since compilers print it; or NULL. */
static const char *resolve(Arena *arena, const char *word, const char **path) {
  Strings programs = programs_named(arena, word);
  *path = programs.count ? programs.items[0] : NULL;
  if (!*path || !leads_back_here(arena, *path)) return word;
  *path = starts_with(path_base(word), "pragmacc") ? NULL : first_true_program(arena, path_base(word));
  if (!*path) *path = first_true_program(arena, "cc");
  return *path;
}

static bool is_cxx_name(const char *name) {
  return strstr(name, "++") || ends_with(name, "cxx") || word_in(name, "CC mpiCC icpc icpx");
}

/* Allows a target before the name and a version after it. */
bool is_compiler_name(const char *name) {
  Arena *arena = arena_new();
  Strings parts = words_split_at(arena, name, '-');
  bool found =
      ANY(part, parts, word_in(part, "cc gcc clang c89 c99 mpicc icc icx nvc c++ g++ clang++ mpicxx mpic++"));
  arena_free(arena);
  return found;
}

/* Shared libraries are executable too, and on some file systems everything is. */
static bool has_program_suffix(const char *word) {
  const char *suffix = path_suffix(word);
  bool is_version = *suffix && suffix[1] && !suffix[1 + strspn(suffix + 1, "0123456789")];
  return !*suffix || word_in(suffix, ".sh .py .exe .real .mpich .openmpi") ||
         (is_version && !strstr(path_base(word), ".so."));
}

static bool names_program(Arena *arena, const char *word) {
  if (word[0] == '-' || word[0] == '@' || !has_program_suffix(word)) return false;
  if (is_compiler_name(path_base(word))) return true;
  return (strchr(word, '/') || !file_is_regular(word)) && programs_named(arena, word).count;
}

int launcher_word_count(Arena *arena, Strings words) {
  int count = 0;
  while (count < words.count && names_program(arena, words.items[count]))
    if (!word_in(path_base(words.items[count++]), "ccache sccache distcc icecc pragmacc")) break;
  return count;
}

static Strings asked_for(Arena *arena, const char *own_name, Strings launcher, bool nested) {
  if (launcher.count) return launcher;
  Strings words = {0};
  const char *setting = getenv("PRAGMACC_CC");
  if (setting && !nested && !is_cxx_name(own_name)) {
    if (strchr(setting, '/') && file_is_regular(setting))
      PUSH(arena, words, setting);
    else
      words = words_parse(arena, setting);
  }
  if (!words.count)
    PUSH(arena, words, is_compiler_name(own_name) && programs_named(arena, own_name).count ? own_name : "cc");
  return words;
}

/* In "gcc -m32" the flags start at 1; in "nice -n 5 gcc" there are none. */
static int first_flag(Arena *arena, Strings words) {
  for (int i = 1; i < words.count; i++) {
    CcLine rest = cc_line_parse(arena, words_after(words, i), false);
    if (!cc_line_find(&rest, CC_INPUT) && rest.stop != STOP_AT_ONCE) return i;
  }
  return words.count;
}

static void record_started(Arena *arena, Strings paths) {
  const char *earlier = getenv(STARTED_VARIABLE);
  setenv(STARTED_VARIABLE, format(arena, "%s:%s", earlier ? earlier : "", join(arena, paths, ":")), 1);
}

bool real_compiler_find(Arena *arena, const char *own_name, Strings launcher, RealCompiler *compiler) {
  *compiler = (RealCompiler){.nested = getenv(STARTED_VARIABLE) != NULL};
  Strings words = asked_for(arena, own_name, launcher, compiler->nested), paths = {0};
  while (words.count > 1 && same(path_base(words.items[0]), "pragmacc") && words.items[1][0] != '-')
    words = words_after(words, 1);
  Strings command = words_slice(words, 0, first_flag(arena, words));
  compiler->flags = words_after(words, command.count);
  FOR_EACH(word, command) {
    const char *resolved = resolve(arena, word, &compiler->path);
    if (!resolved)
      return CLI_FAIL("'%s' leads back to pragmacc, and PATH has no other compiler; set PRAGMACC_CC", word);
    PUSH(arena, compiler->command, resolved);
    if (compiler->path) PUSH(arena, paths, compiler->path);
    if (word_index == 0) compiler->found = compiler->path != NULL;
    compiler->is_cxx = is_cxx_name(path_base(resolved));
  }
  record_started(arena, paths);
  return true;
}

void real_compiler_forget(void) { unsetenv(STARTED_VARIABLE); }
