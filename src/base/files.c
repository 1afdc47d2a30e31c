#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool read_descriptor(int descriptor, Text *contents) {
  char buffer[1 << 16];
  for (;;) {
    ssize_t got = read(descriptor, buffer, sizeof buffer);
    if (got == 0) return true;
    if (got > 0) text_append(contents, buffer, (size_t)got);
    if (got < 0 && errno != EINTR) return false;
  }
}

bool read_file(const char *path, Text *contents) {
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  bool done = read_descriptor(descriptor, contents);
  int cause = errno;
  close(descriptor);
  errno = cause;
  return done;
}

bool write_file(const char *path, const char *bytes, size_t length) {
  FILE *file = fopen(path, "wbe");
  if (!file) return false;
  bool written = fwrite(bytes, 1, length, file) == length;
  return fclose(file) == 0 && written;
}

bool file_exists(const char *path) { return access(path, F_OK) == 0; }

bool make_directory(Arena *arena, const char *path) {
  for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));)
    mkdir(arena_strndup(arena, path, (size_t)(slash - path)), 0777);
  return mkdir(path, 0777) == 0 || errno == EEXIST;
}

const char *path_base(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

const char *path_folder(Arena *arena, const char *path) {
  return arena_strndup(arena, path, (size_t)(path_base(path) - path));
}
