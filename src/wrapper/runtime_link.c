#include "wrapper/runtime_link.h"
#include "base/auxiliary_names.h"
#include "base/files.h"
#include "base/process.h"
#include "driver/driver.h"
#include "driver/words.h"

#include <fcntl.h>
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
  Strings command = words_concat(arena, compiler->command, WORDS("-dumpmachine"));
  Text answer = {.arena = arena};
  return process_capture(command, &answer) && is_host_triple(text_string(&answer));
}

const char *runtime_obstacle(const Job *job) {
  const CcLine *line = &job->line;
  const CcArgument *flag = cc_line_find(line, CC_WORD_SIZE);
  if (flag && same(flag->value, sizeof(void *) == 8 ? "-m64" : "-m32")) flag = NULL;
  if (!flag && !cc_line_find(line, CC_PARTIAL_LINK)) flag = cc_line_find(line, CC_NO_LIBC);
  if (flag) return format(job->arena, "pragmacc's runtime cannot be linked under %s", flag->value);
  if (!compiles_for_host(job->arena, &job->compiler, line))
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

static bool any_mentions(Strings files, const char *symbol) {
  return ANY(file, files, mentions(file, symbol));
}

/* The system's own folders are not searched. */
static void add_named_library(Arena *arena, const CcLine *line, const char *name, Strings *files) {
  FOR_EACH(argument, line->arguments) {
    if (!starts_with(argument->words.items[0], "-L")) continue;
    const char *folder = argument->value;
    if (name[0] == ':')
      PUSH(arena, *files, format(arena, "%s/%s", folder, name + 1));
    else
      words_add(arena, files,
                WORDS(format(arena, "%s/lib%s.a", folder, name), format(arena, "%s/lib%s.so", folder, name)));
  }
}

static Strings objects_of(Arena *arena, const CcLine *line, Strings auxiliary_units) {
  Strings files = {0};
  words_add(arena, &files, auxiliary_units);
  FOR_EACH(argument, line->arguments) {
    if (argument->role == CC_INPUT &&
        (word_in(path_suffix(argument->value), ".o .a .so") || strstr(argument->value, ".so.")))
      PUSH(arena, files, argument->value);
    if (argument->role == CC_LIBRARY) add_named_library(arena, line, argument->value, &files);
  }
  return files;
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
  return words_concat(arena, words, WORDS("-lpthread", "-Wl,--pop-state"));
}

/* The ranks must part before the program's own .preinit_array runs, whose order is that of the link. So the
 * library that starts them goes first. */
Strings with_runtime(const Job *job, Strings words, Strings auxiliary_units) {
  Arena *arena = job->arena;
  const CcLine *line = &job->line;
  if (!cc_line_links(line) || cc_line_find(line, CC_PARTIAL_LINK)) return words;
  if (!file_exists(support_runtime_library(arena)) || runtime_obstacle(job)) return words;
  Strings objects = objects_of(arena, line, auxiliary_units), all = {0};
  unsigned targets = target_bits(job->options.target);
  /* A clause may have given an object a target that the link's own line does not name. */
  if (any_mentions(objects, KERNELS_SYMBOL)) targets |= 1U << TARGET_CUDA;
  if (any_mentions(objects, NETWORK_SYMBOL)) targets |= 1U << TARGET_MPI;
  if (targets >> TARGET_MPI & 1) PUSH(arena, all, start_library(arena));
  words_add(arena, &all, words);
  if (cc_line_find(line, CC_LANGUAGE)) words_add(arena, &all, WORDS("-x", "none"));
  /* The binding and the code of foreign kernels use libraries that the user's own code may not. */
  if (any_mentions(objects, BINDING_SYMBOL)) words_add(arena, &all, WORDS("-lm", "-ldl"));
  const CcArgument *openmp = cc_line_find(line, CC_OPENMP);
  bool has_openmp = openmp && !same(openmp->value, "-fno-openmp");
  return words_concat(arena, all, runtime_libraries(arena, has_openmp, targets));
}
