/* --keep=DIR: a copy of what the engine generated, to read or to compile by hand. */
#include "base/files.h"
#include "driver/request.h"
#include "driver/words.h"
#include "wrapper/job.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <sys/stat.h>

typedef struct {
  Arena *arena;
  const JobSource *source;
  const char *working_folder;
  const char *stem; /* absolute; of the main copy, and the folder of the others */
} Keeper;

/* Sources of one name in two folders get two copies, and no copy can replace a source. */
static const char *flat_name(Arena *arena, const JobSource *source) {
  const char *path = job_source_is_stdin(source) ? "stdin" : source->argument->value;
  Strings parts = words_split_at(arena, path_without_suffix(arena, path), '/');
  Strings names = {0};
  FOR_EACH(part, parts)
    if (part[strspn(part, ".")]) PUSH(arena, names, part);
  const char *name = join(arena, names, "-");
  size_t longest = NAME_MAX - strlen(".pragmacc.c");
  return strlen(name) > longest ? name + strlen(name) - longest : name;
}

static bool copy_file(const Keeper *keeper, const char *path) {
  Arena *arena = keeper->arena;
  const char *out_dir = keeper->source->out_dir;
  const char *copy =
      format(arena, "%s%s", keeper->stem, same(path, keeper->source->edited) ? ".c" : path + strlen(out_dir));
  Text text = {.arena = arena};
  if (!read_file(path, &text)) return false;
  text = replace_all(text, format(arena, "%s/" SHADOW_CWD_LINK, out_dir), keeper->working_folder);
  text = replace_all(text, out_dir, keeper->stem);
  return make_directory(arena, path_folder(arena, copy)) && write_file(copy, text_string(&text), text.length);
}

/* Links are left out: they lead to the user's own files. */
static bool copy_tree(const Keeper *keeper, const char *path) {
  struct stat status;
  if (lstat(path, &status) != 0) return false;
  if (!S_ISDIR(status.st_mode)) return !S_ISREG(status.st_mode) || copy_file(keeper, path);
  DIR *folder = opendir(path);
  if (!folder) return false;
  Strings children = {0};
  for (const struct dirent *entry; (entry = readdir(folder));)
    if (!same(entry->d_name, ".") && !same(entry->d_name, ".."))
      PUSH(keeper->arena, children, format(keeper->arena, "%s/%s", path, entry->d_name));
  closedir(folder);
  return ALL(child, children, copy_tree(keeper, child));
}

bool keep_generated_files(Arena *arena, const JobSource *source, const char *folder) {
  char absolute[PATH_MAX], working_folder[PATH_MAX];
  if (make_directory(arena, folder) && realpath(folder, absolute) && realpath(".", working_folder)) {
    Keeper keeper = {arena, source, working_folder,
                     format(arena, "%s/%s.pragmacc", absolute, flat_name(arena, source))};
    if (copy_tree(&keeper, source->out_dir)) return true;
  }
  return CLI_FAIL("cannot keep the generated code in '%s': %s", folder, strerror(errno));
}
