#include "base/files.h"
#include "base/process.h"
#include "driver/driver.h"
#include "driver/words.h"

#include <unistd.h>

const char *find_nvcc(Arena *arena) {
  const char *home = getenv("CUDA_HOME"), *path = getenv("PATH");
  Strings folders =
      home && *home ? WORDS(format(arena, "%s/bin", home)) : words_split_at(arena, path ? path : "", ':');
  FOR_EACH(folder, folders) {
    const char *nvcc = format(arena, "%s/nvcc", folder[0] ? folder : ".");
    if (access(nvcc, X_OK) == 0) return nvcc;
  }
  return NULL;
}

/* A distribution's toolkit keeps the library where the linker looks anyway. */
Strings cuda_link_words(Arena *arena) {
  const char *nvcc = find_nvcc(arena), *real = nvcc ? path_resolved(arena, nvcc) : NULL;
  Strings words = {0};
  if (!real) return words;
  Strings folders = WORDS(format(arena, "%s../lib64", path_folder(arena, nvcc)),
                          format(arena, "%s../lib64", path_folder(arena, real)),
                          format(arena, "%s../lib", path_folder(arena, real)));
  FOR_EACH(folder, folders)
    if (words.count == 0 && file_exists(format(arena, "%s/libcudart_static.a", folder)))
      PUSH(arena, words, format(arena, "-L%s", folder));
  return words_concat(arena, words, WORDS("-lcudart_static", "-ldl", "-lrt"));
}

const char *mpi_compiler(void) {
  const char *chosen = getenv("MPICC");
  return chosen && *chosen ? chosen : "mpicc";
}

/* Open MPI and MPICH both print their whole command for -show. */
Strings mpi_link_words(Arena *arena) {
  Text shown = {.arena = arena};
  Strings words = {0};
  if (!process_capture(WORDS(mpi_compiler(), "-show"), &shown)) return words;
  FOR_EACH_OF(word, words_parse(arena, text_string(&shown)))
    if (starts_with(word, "-L") || starts_with(word, "-l") || starts_with(word, "-Wl,-rpath") ||
        starts_with(word, "-Wl,/"))
      PUSH(arena, words, word);
  return words;
}
