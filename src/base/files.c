#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <sys/mman.h>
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

bool write_descriptor(int descriptor, const char *bytes, size_t length) {
  for (size_t done = 0; done < length;) {
    ssize_t put = write(descriptor, bytes + done, length - done);
    if (put < 0 && errno != EINTR) return false;
    if (put > 0) done += (size_t)put;
  }
  return true;
}

void copy_times(const char *from, const char *to) {
  struct stat status;
  if (stat(from, &status) == 0)
    utimensat(AT_FDCWD, to, (struct timespec[]){status.st_atim, status.st_mtim}, 0);
}

bool file_exists(const char *path) { return access(path, F_OK) == 0; }

bool file_is_regular(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool same_file(const char *a, const char *b) {
  struct stat first, second;
  return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

int memory_file(const char *bytes, size_t length) {
  int descriptor = memfd_create("pragmacc", 0);
  if (descriptor < 0) return -1;
  if (write_descriptor(descriptor, bytes, length) && lseek(descriptor, 0, SEEK_SET) == 0) return descriptor;
  int cause = errno;
  close(descriptor);
  errno = cause;
  return -1;
}

void memory_file_drain(int descriptor, Text *contents) {
  if (descriptor < 0) return;
  lseek(descriptor, 0, SEEK_SET);
  read_descriptor(descriptor, contents);
  close(descriptor);
}

bool make_directory(Arena *arena, const char *path) {
  for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));)
    mkdir(arena_strndup(arena, path, (size_t)(slash - path)), 0777);
  return mkdir(path, 0777) == 0 || errno == EEXIST;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind, (void)place;
  remove(path);
  return 0;
}

void remove_tree(const char *path) {
  enum { OPEN_FOLDERS = 16 };
  nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

const char *path_base(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

const char *path_suffix(const char *path) {
  const char *dot = strrchr(path_base(path), '.');
  return dot ? dot : "";
}

const char *path_without_suffix(Arena *arena, const char *path) {
  return arena_strndup(arena, path, strlen(path) - strlen(path_suffix(path)));
}

const char *path_folder(Arena *arena, const char *path) {
  return arena_strndup(arena, path, (size_t)(path_base(path) - path));
}

const char *path_resolved(Arena *arena, const char *path) {
  char resolved[PATH_MAX];
  return realpath(path, resolved) ? arena_strdup(arena, resolved) : NULL;
}

const char *path_below(const char *path, const char *folder) {
  if (!folder || !starts_with(path, folder)) return NULL;
  const char *rest = path + strlen(folder) - ends_with(folder, "/");
  return *rest == '/' ? rest + 1 : NULL;
}

const char *resolved_folder(Arena *arena, const char *path) {
  const char *folder = path_resolved(arena, format(arena, "%s.", path_folder(arena, path)));
  return folder && !same(folder, "/") ? format(arena, "%s/", folder) : folder;
}

const char *path_from_folder_of(Arena *arena, const char *other, const char *path) {
  const char *from = resolved_folder(arena, other), *to = resolved_folder(arena, path);
  if (!from || !to) return NULL;
  size_t shared = 0;
  for (size_t i = 0; from[i] && from[i] == to[i]; i++)
    if (from[i] == '/') shared = i + 1;
  Text text = {.arena = arena};
  for (const char *rest = from + shared; *rest; rest++) text_add(&text, "%s", *rest == '/' ? "../" : "");
  return format(arena, "%s%s%s", text_string(&text), to + shared, path_base(path));
}
