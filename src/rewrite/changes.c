#include "rewrite/changes.h"
#include "base/files.h"
#include "base/process.h"
#include "driver/driver.h"
#include "driver/words.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

/* A file that does not exist yet is placed by its folder. */
static const char *resolved(Arena *arena, const char *name, bool may_be_absent) {
  const char *path = path_resolved(arena, name);
  if (path || errno != ENOENT || !may_be_absent) return path;
  const char *folder = resolved_folder(arena, name);
  return folder ? format(arena, "%s%s", folder, path_base(name)) : NULL;
}

static Change *change_of(Changes *changes, const char *name, bool is_product) {
  Arena *arena = changes->arena;
  const char *path = resolved(arena, name, is_product);
  if (!path) {
    CLI_ERROR("cannot %s '%s': %s", is_product ? "write" : "read", name, strerror(errno));
    return NULL;
  }
  FOR_EACH(known, changes->all)
    if (same(known->path, path) || same_file(known->path, path)) return known;
  Change *change = NEW(arena, Change, name, path, {.arena = arena}, .existed = file_exists(path),
                       .is_product = is_product);
  bool is_special = change->existed && !file_is_regular(path);
  if (is_special || (change->existed && !read_file(path, &change->before))) {
    CLI_ERROR("cannot read '%s': %s", name, is_special ? "it is not a regular file" : strerror(errno));
    return NULL;
  }
  change->after = change->before;
  PUSH(arena, changes->all, change);
  return change;
}

Change *change_of_source(Changes *changes, const char *name) { return change_of(changes, name, false); }
Change *change_of_product(Changes *changes, const char *name) { return change_of(changes, name, true); }

bool change_differs(const Change *change) { return !text_equal(&change->before, &change->after); }

/* The copy never takes the place of an earlier one. */
static bool save_edited(Changes *changes, const Change *change, Diagnostics *diagnostics, Location edited) {
  const char *name = format(changes->arena, "%s.edited", change->name);
  for (int n = 2; file_exists(name); n++) name = format(changes->arena, "%s.edited%d", change->name, n);
  Change *copy = change_of_product(changes, name);
  if (!copy) return false;
  if (copy->after.length == 0)
    report(diagnostics, SEVERITY_WARNING, edited,
           "this generated code was edited; when it is replaced, the file is saved as '%s'", name);
  copy->after = change->before;
  return true;
}

bool change_unmark(Changes *changes, const Change *change, Unmarked *unmarked) {
  Diagnostics diagnostics = {changes->arena};
  SourceFile *file =
      source_new(changes->arena, change->name, text_string(&change->before), (int)change->before.length);
  bool is_whole = markers_remove(&diagnostics, file, unmarked) &&
                  (!unmarked->edited.file || changes->keeps_sources ||
                   save_edited(changes, change, &diagnostics, unmarked->edited));
  diagnostics_print(&diagnostics, stderr, stderr_takes_colour());
  return is_whole;
}

static bool print_diff(Arena *arena, const Change *change) {
  int before = memory_file(text_string(&change->before), change->before.length),
      after = memory_file(text_string(&change->after), change->after.length);
  Text diff = {.arena = arena};
  char here[PATH_MAX];
  const char *inside = getcwd(here, sizeof here) ? format(arena, "%s/", here) : "/";
  const char *name = change->path + (starts_with(change->path, inside) ? strlen(inside) : 1);
  /* diff's status tells of a difference, so success shows in its output alone. */
  process_capture(WORDS("diff", "-au", "--label", change->existed ? format(arena, "a/%s", name) : "/dev/null",
                        "--label", format(arena, "b/%s", name), format(arena, "/dev/fd/%d", before),
                        format(arena, "/dev/fd/%d", after)),
                  &diff);
  close(before);
  close(after);
  return diff.length > 0 ? cli_print(diff.data, diff.length)
                         : CLI_FAIL("cannot run 'diff' on '%s'", change->name);
}

bool changes_print_diff(const Changes *changes) {
  return !ANY(change, changes->all, change_differs(change) && !print_diff(changes->arena, change));
}
