#include "cli/rewrite/copies.h"

#include "base/files.h"
#include "cli/messages.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  Arena *arena;
  const char *output;
  VEC(SourceFile *) files; /* the main one first */
  Insertions insertions;
} Copies;

static const char *copy_name(const Copies *copies, const SourceFile *file) {
  int index = INDEX_OF(copies->files, file);
  if (index == 0) return copies->output;
  int stem = (int)(strlen(copies->output) - strlen(path_suffix(copies->output)));
  return format(copies->arena, "%.*s.%d.%s", stem, copies->output, index, path_base(file->path));
}

/* From the output's folder; NULL if either does not exist. */
static const char *relative_path(const Copies *copies, const char *path) {
  char folder[PATH_MAX], target[PATH_MAX];
  if (!realpath(format(copies->arena, "%s.", path_folder(copies->arena, copies->output)), folder) ||
      !realpath(path, target))
    return NULL;
  const char *from = same(folder, "/") ? "/" : format(copies->arena, "%s/", folder);
  size_t shared = 0;
  for (size_t i = 0; from[i] && from[i] == target[i]; i++)
    if (from[i] == '/') shared = i + 1;
  Text text = {.arena = copies->arena};
  for (const char *rest = from + shared; *rest; rest++) text_add(&text, "%s", *rest == '/' ? "../" : "");
  return format(copies->arena, "%s%s", text_string(&text), target + shared);
}

/* The main file finds its own neighbours by the user's -I; a header's could lie anywhere. */
static void redirect(Copies *copies, Include include) {
  Arena *arena = copies->arena;
  const char *path = NULL;
  if (CONTAINS(copies->files, include.included))
    path = path_base(copy_name(copies, include.included));
  else if (include.quoted_name && include.at.file != copies->files.items[0] &&
           same_file(format(arena, "%s%s", path_folder(arena, include.at.file->path), include.quoted_name),
                     include.included->path))
    path = relative_path(copies, include.included->path);
  if (path)
    insert_in_place_of(arena, &copies->insertions, (Span){include.at, include.end}, "1",
                       format(arena, "#include \"%s\"\n", path));
}

static bool add_copy(Changes *changes, const Copies *copies, SourceFile *file) {
  Change *change = change_of_product(changes, copy_name(copies, file));
  if (!change) return false;
  if (!change->is_product) {
    CLI_ERROR("-o would overwrite the source '%s'; leave it out to rewrite in place", change->name);
    return false;
  }
  Blocks blocks = blocks_of(copies->arena, copies->insertions, file);
  FOR_EACH(block, blocks)
    blocks.items[block_index].line_directive = line_directive(copies->arena, (Location){file, block.offset});
  change->after = markers_insert(copies->arena, file, blocks);
  change->is_touched = file == copies->files.items[0];
  return true;
}

bool add_copies(Changes *changes, const Unit *unit, Insertions insertions, const char *output) {
  Copies copies = {changes->arena, output, .insertions = insertions};
  PUSH(copies.arena, copies.files, unit->main);
  FOR_EACH(insertion, insertions) PUSH_UNIQUE(copies.arena, copies.files, insertion.file);
  FOR_EACH(file, copies.files)
    FOR_EACH(include, unit->includes)
      if (include.included == file) PUSH_UNIQUE(copies.arena, copies.files, include.at.file);
  FOR_EACH(include, unit->includes)
    if (CONTAINS(copies.files, include.at.file)) redirect(&copies, include);
  FOR_EACH(file, copies.files)
    PUSH(copies.arena, copies.insertions,
         (Insertion){file,
                     {source_start(file), "",
                      "/* Written by `pragmacc rewrite -o`. Edit the source, not this file. */\n"},
                     LONG_MIN});
  FOR_EACH(file, copies.files)
    if (!add_copy(changes, &copies, file)) return false;
  return true;
}
