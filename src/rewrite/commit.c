/* Every new text is first written in full beside its file. Only then does each take its file's place, by a
 * rename, with signals held. */
#include "base/files.h"
#include "driver/driver.h"
#include "rewrite/changes.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

typedef struct {
  const Change *change;
  const char *temporary;
  bool has_other_names; /* a rename would part it from its hard links */
} Staged;

typedef VEC(Staged) Stage;

/* Access control lists are among them. */
static void copy_attributes(const char *from, int to) {
  static char names[1 << 16], value[1 << 16];
  ssize_t length = listxattr(from, names, sizeof names);
  for (const char *name = names; name < names + (length > 0 ? length : 0); name += strlen(name) + 1) {
    ssize_t size = getxattr(from, name, value, sizeof value);
    if (size >= 0) fsetxattr(to, name, value, (size_t)size, 0);
  }
}

/* Only root may give a file away, so a foreign owner is not an error. */
static bool copy_status(const char *from, int to) {
  struct stat status;
  if (stat(from, &status) != 0) {
    mode_t mask = umask(0);
    umask(mask);
    return fchmod(to, 0666 & ~mask) == 0;
  }
  if (fchown(to, status.st_uid, status.st_gid) != 0 && fchown(to, (uid_t)-1, status.st_gid) != 0) errno = 0;
  copy_attributes(from, to);
  return fchmod(to, status.st_mode & ALLPERMS) == 0;
}

/* Returns its name, or NULL with the cause in errno. */
static const char *write_beside(Arena *arena, const char *path, const Text *text) {
  char *name = format(arena, "%s.pragmacc-XXXXXX", path_folder(arena, path));
  int descriptor = mkostemp(name, O_CLOEXEC);
  if (descriptor < 0) return NULL;
  bool is_written = write_descriptor(descriptor, text_string(text), text->length) &&
                    copy_status(path, descriptor) && (fsync(descriptor) == 0 || errno == EINVAL);
  if (close(descriptor) == 0 && is_written) return name;
  int cause = errno;
  unlink(name);
  errno = cause;
  return NULL;
}

/* A rename would replace even a file that may not be written. */
static const char *obstacle(Arena *arena, const Change *change) {
  if (access(change->path, W_OK) != 0) return errno == EACCES ? "it is read-only" : strerror(errno);
  Text now = {.arena = arena};
  bool is_as_read =
      change->is_product || (read_file(change->path, &now) && text_equal(&now, &change->before));
  return is_as_read ? NULL : "it has changed since it was read";
}

static bool stage_change(Arena *arena, const Change *change, Stage *stage) {
  struct stat status = {0};
  const char *problem = stat(change->path, &status) == 0 ? obstacle(arena, change) : NULL;
  const char *temporary = problem ? NULL : write_beside(arena, change->path, &change->after);
  if (temporary)
    PUSH(arena, *stage, (Staged){change, temporary, status.st_nlink > 1});
  else
    CLI_ERROR("cannot write '%s': %s; no file was changed", change->name,
              problem ? problem : strerror(errno));
  return temporary;
}

/* The room is claimed first, so that a full disk stops it before a byte has changed. */
static bool overwrite(const char *path, const Text *text) {
  int descriptor = open(path, O_WRONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  bool has_room = text->length == 0 ||
                  fallocate(descriptor, FALLOC_FL_KEEP_SIZE, 0, (off_t)text->length) == 0 ||
                  errno == EOPNOTSUPP;
  bool is_written = has_room && write_descriptor(descriptor, text_string(text), text->length) &&
                    ftruncate(descriptor, (off_t)text->length) == 0;
  return close(descriptor) == 0 && is_written;
}

static bool put_in_place(Staged staged, const Text *text) {
  return staged.has_other_names ? overwrite(staged.change->path, text)
                                : rename(staged.temporary, staged.change->path) == 0;
}

static void put_back(Arena *arena, Staged staged) {
  const Change *change = staged.change;
  if (!change->existed) {
    unlink(change->path);
    return;
  }
  staged.temporary = staged.has_other_names ? "" : write_beside(arena, change->path, &change->before);
  if (!staged.temporary || !put_in_place(staged, &change->before))
    CLI_ERROR("cannot put '%s' back as it was: %s", change->name, strerror(errno));
}

static bool put_all_in_place(Arena *arena, Stage stage) {
  FOR_EACH(staged, stage) {
    if (put_in_place(staged, &staged.change->after)) continue;
    CLI_ERROR("cannot replace '%s': %s; no file was changed", staged.change->name, strerror(errno));
    for (int done = 0; done < staged_index + staged.has_other_names; done++)
      put_back(arena, stage.items[done]);
    return false;
  }
  return true;
}

/* Products go first: a source must never be there without the header that it includes. */
static bool stage_all(const Changes *changes, Stage *stage) {
  for (int products = 1; products >= 0; products--)
    FOR_EACH(change, changes->all)
      if (change->is_product == products && (change_differs(change) || change->is_touched) &&
          !stage_change(changes->arena, change, stage))
        return false;
  return true;
}

bool changes_commit(const Changes *changes) {
  sigset_t all, earlier;
  sigfillset(&all);
  signal(SIGXFSZ, SIG_IGN); /* so that a size limit is an error like any other */
  sigprocmask(SIG_BLOCK, &all, &earlier);
  Stage stage = {0};
  bool is_done = stage_all(changes, &stage) && put_all_in_place(changes->arena, stage);
  FOR_EACH(staged, stage)
    if (!is_done || staged.has_other_names) unlink(staged.temporary);
  sigprocmask(SIG_SETMASK, &earlier, NULL);
  return is_done;
}
