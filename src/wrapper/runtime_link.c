#include "wrapper/runtime_link.h"

#include "base/auxiliary_names.h"
#include "base/files.h"
#include "base/process.h"
#include "driver/support_files.h"
#include "driver/toolchains.h"
#include "driver/words.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* It brings runtime/mpi/program/start.c into a program. */
#define START_FLAG "-Wl,--wrap=__libc_start_main"

/* The build defines HOST_TRIPLE: what the compiler of the runtime library prints for -dumpmachine. */
static bool is_host_triple(const char *triple) {
  static const char *const traits[] = {"linux", "musl", "android", "x32", "eabihf"};
  size_t processor = strcspn(HOST_TRIPLE, "-");
  if (strncmp(triple, HOST_TRIPLE, processor + 1) != 0) return false;
  for (int i = 0; i < COUNT_OF(traits); i++)
    if (!strstr(triple, traits[i]) != !strstr(HOST_TRIPLE, traits[i])) return false;
  return true;
}

/* Asking clang for its target takes as long as a small link, so the system's own compilers are not asked. */
static bool is_system_compiler(const char *path) {
  if (!path || !(starts_with(path, "/usr/bin/") || starts_with(path, "/bin/"))) return false;
  const char *name = path_base(path), *version = strchrnul(name, '-');
  return is_compiler_name(name) && !version[strspn(version, "-.0123456789")];
}

static bool compiles_for_host(Arena *arena, const RealCompiler *compiler, const CcLine *line) {
  const CcArgument *triple = cc_line_find(line, CC_TRIPLE);
  if (triple) return is_host_triple(triple->value);
  if (is_system_compiler(compiler->path)) return true;
  /* This wrapper reports the target of the gcc beneath it. */
  if (starts_with(path_base(LAST(compiler->command)), "musl-")) return is_host_triple(HOST_TRIPLE "-musl");
  Strings command = {0};
  words_add(arena, &command, compiler->command);
  PUSH(arena, command, "-dumpmachine");
  Text answer = {.arena = arena};
  return process_capture(command, &answer) && is_host_triple(text_string(&answer));
}

const char *runtime_obstacle(Arena *arena, const RealCompiler *compiler, const CcLine *line) {
  const CcArgument *flag = cc_line_find(line, CC_WORD_SIZE);
  if (flag && same(flag->value, sizeof(void *) == 8 ? "-m64" : "-m32")) flag = NULL;
  if (!flag && !cc_line_find(line, CC_PARTIAL_LINK)) flag = cc_line_find(line, CC_NO_LIBC);
  if (flag) return format(arena, "pragmacc's runtime cannot be linked under %s", flag->value);
  if (!compiles_for_host(arena, compiler, line))
    return "pragmacc's runtime is built for " HOST_TRIPLE " only";
  return NULL;
}

static bool mentions(const char *path, const char *symbol) {
  struct stat status;
  int file = file_is_regular(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
  if (file < 0) return false;
  void *bytes = fstat(file, &status) == 0
                    ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0)
                    : MAP_FAILED;
  close(file);
  if (bytes == MAP_FAILED) return false;
  bool is_there = memmem(bytes, (size_t)status.st_size, symbol, strlen(symbol)) != NULL;
  munmap(bytes, (size_t)status.st_size);
  return is_there;
}

/* The flag's value, attached or in the next word; NULL for another flag. */
static const char *value_of_flag(const CcArgument *argument, const char *flag) {
  const char *word = argument->words.items[0];
  if (!starts_with(word, flag)) return NULL;
  return argument->words.count > 1 ? argument->words.items[1] : word + strlen(flag);
}

/* The system's own folders are not searched. */
static void add_named_library(Arena *arena, const CcLine *line, const char *name, Strings *files) {
  FOR_EACH(argument, line->arguments) {
    const char *folder = value_of_flag(argument, "-L");
    if (!folder) continue;
    const char *stem = format(arena, "%s/lib%s", folder, name);
    PUSH(arena, *files,
         name[0] == ':' ? format(arena, "%s/%s", folder, name + 1) : format(arena, "%s.a", stem));
    if (name[0] != ':') PUSH(arena, *files, format(arena, "%s.so", stem));
  }
}

static Strings objects_of(Arena *arena, const CcLine *line, Strings auxiliary_units) {
  Strings files = {0};
  words_add(arena, &files, auxiliary_units);
  FOR_EACH(argument, line->arguments) {
    if (argument->role == CC_INPUT &&
        (word_in(path_suffix(argument->value), ".o .a .so") || strstr(argument->value, ".so.")))
      PUSH(arena, files, argument->value);
    if (value_of_flag(argument, "-l")) add_named_library(arena, line, value_of_flag(argument, "-l"), &files);
  }
  return files;
}

/* The binding and the code of foreign kernels use libraries that the user's own code may not. */
static bool has_foreign_kernel(Strings files) {
  FOR_EACH(file, files)
    if (mentions(file, BINDING_SYMBOL)) return true;
  return false;
}

/* A clause may have given an object a target that the link's own line does not name. */
static unsigned targets_of_objects(Strings files) {
  unsigned targets = 0;
  FOR_EACH(file, files)
    targets |= (unsigned)mentions(file, KERNELS_SYMBOL) << TARGET_CUDA |
               (unsigned)mentions(file, NETWORK_SYMBOL) << TARGET_MPI;
  return targets;
}

static const char *start_library(Arena *arena) { return support_file(arena, "runtime/libpragmacc_start.a"); }

Strings runtime_libraries(Arena *arena, bool has_openmp, unsigned targets) {
  Strings words = {0};
  if (targets >> TARGET_MPI & 1) words_add(arena, &words, WORDS(START_FLAG, start_library(arena)));
  words_add(arena, &words, WORDS("-Wl,--push-state,--as-needed", support_runtime_library(arena)));
  /* Two OpenMP runtimes in one program would each start a team. */
  if (!has_openmp) PUSH(arena, words, "-lgomp");
  if (targets >> TARGET_CUDA & 1) words_add(arena, &words, cuda_link_words(arena));
  if (targets >> TARGET_MPI & 1) words_add(arena, &words, mpi_link_words(arena));
  words_add(arena, &words, WORDS("-lpthread", "-Wl,--pop-state"));
  return words;
}

static Strings runtime_link_words(Arena *arena, const RealCompiler *compiler, const CcLine *line,
                                  const Options *options, Strings auxiliary_units) {
  Strings words = {0};
  if (!cc_line_links(line) || cc_line_find(line, CC_PARTIAL_LINK)) return words;
  if (!file_exists(support_runtime_library(arena)) || runtime_obstacle(arena, compiler, line)) return words;
  if (cc_line_find(line, CC_LANGUAGE)) words_add(arena, &words, WORDS("-x", "none"));
  Strings objects = objects_of(arena, line, auxiliary_units);
  if (has_foreign_kernel(objects)) words_add(arena, &words, WORDS("-lm", "-ldl"));
  const CcArgument *openmp = cc_line_find(line, CC_OPENMP);
  words_add(arena, &words,
            runtime_libraries(arena, openmp && !same(openmp->value, "-fno-openmp"),
                              1U << options->target | targets_of_objects(objects)));
  return words;
}

/* The ranks must part before the program's own .preinit_array runs, whose order is that of the link. */
Strings with_runtime(Arena *arena, const RealCompiler *compiler, const CcLine *line, const Options *options,
                     Strings words, Strings auxiliary_units) {
  Strings all = {0}, added = runtime_link_words(arena, compiler, line, options, auxiliary_units);
  if (strings_contain(added, START_FLAG)) PUSH(arena, all, start_library(arena));
  words_add(arena, &all, words);
  words_add(arena, &all, added);
  return all;
}
