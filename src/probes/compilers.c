/* Wakes up inside each compiler that a build starts, however the build has found it. It notes the command,
 * and starts the compiler again: with line tables, or through pragmacc. So nothing in the build is configured
 * for `port`, and nothing of it stays behind.
 *
 * A record is the number of words, the folder and the words, each with its terminating zero. */
#include "probes/probes.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COMPILERS                                                                                            \
  "?(*-)@(cc|c89|c99|gcc|clang|c++|g++|clang++|gfortran|f95|flang|flang-new|ifx|pragmacc)?(-[0-9]*)"

static bool matches(const char *pattern, const char *word) {
  return fnmatch(pattern, word, FNM_EXTMATCH) == 0;
}

/* One write, since a parallel build has many compilers. */
static void note_command(const char *path, int count, char **words) {
  char *record = NULL, *folder = realpath(".", NULL);
  size_t length = 0;
  FILE *stream = folder ? open_memstream(&record, &length) : NULL;
  if (stream) {
    fprintf(stream, "%d%c%s%c", count, 0, folder, 0);
    for (int i = 0; i < count; i++) fprintf(stream, "%s%c", words[i], 0);
    fclose(stream);
    int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0 || write(file, record, length) < 0) perror(path);
    if (file >= 0) close(file);
  }
  free(record);
  free(folder);
}

static void start_again(int count, char **words, char *wrapper) {
  char *line[count + 3];
  int length = 0;
  bool builds = false;
  if (wrapper) line[length++] = wrapper;
  for (int i = 0; i < count; i++) {
    builds |= matches("*.[co]", words[i]);
    if (wrapper || !matches("@(-s|-Wl,-s|-Wl,--strip-all)", words[i])) line[length++] = words[i];
  }
  if (builds && !wrapper) line[length++] = "-g";
  line[length] = NULL;
  execv(wrapper ? wrapper : "/proc/self/exe", line);
  perror(line[0]);
  _exit(1);
}

/* glibc gives a constructor the arguments of main. */
static __attribute__((constructor)) void intercept(int count, char **words) {
  const char *path = getenv(COMMANDS_VARIABLE), *name = count > 0 ? basename(words[0]) : "";
  if (!path || !matches(COMPILERS, name)) return;
  note_command(path, count, words);
  unsetenv(COMMANDS_VARIABLE);
  if (strcmp(name, "pragmacc") != 0 || !getenv(WRAPPER_VARIABLE))
    start_again(count, words, getenv(WRAPPER_VARIABLE));
}
