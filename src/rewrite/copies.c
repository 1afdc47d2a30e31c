#include "base/files.h"
#include "driver/driver.h"
#include "rewrite/rewriter.h"

#include <limits.h>

typedef struct {
  Arena *arena;
  const char *output;
  SourceFiles files;
  Insertions insertions;
} Copies;

static const char *copy_name(const Copies *copies, const SourceFile *file) {
  int index = INDEX_OF(copies->files, file);
  if (index == 0) return copies->output;
  const char *stem = path_without_suffix(copies->arena, copies->output);
  return format(copies->arena, "%s.%d.%s", stem, index, path_base(file->path));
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
    path = path_from_folder_of(arena, copies->output, include.included->path);
  if (path)
    insert_in_place_of(arena, &copies->insertions, (Span){include.at, include.end}, "1",
                       format(arena, "#include \"%s\"\n", path));
}

static bool add_copy(Changes *changes, const Copies *copies, SourceFile *file) {
  Change *change = change_of_product(changes, copy_name(copies, file));
  if (!change) return false;
  if (!change->is_product)
    return CLI_FAIL("-o would overwrite the source '%s'; leave it out to rewrite in place", change->name);
  Blocks blocks = blocks_of(copies->arena, copies->insertions, file);
  /* The declarations follow the opening comment, and need the copy's own name. */
  FOR_EACH(block, blocks)
    if (block_index > 0 || blocks.count == 1 || blocks.items[1].offset > block.offset)
      blocks.items[block_index].line_directive =
          line_directive(copies->arena, (Location){file, block.offset});
  change->after = markers_insert(copies->arena, file, blocks);
  change->is_touched = file == copies->files.items[0];
  return true;
}

SourceFiles copied_files(const Unit *unit, Insertions insertions) {
  SourceFiles files = {0};
  PUSH(unit->arena, files, unit->main);
  FOR_EACH(insertion, insertions) PUSH_UNIQUE(unit->arena, files, insertion.file);
  FOR_EACH(file, files)
    FOR_EACH(include, unit->includes)
      if (include.included == file) PUSH_UNIQUE(unit->arena, files, include.at.file);
  return files;
}

bool add_copies(Changes *changes, const Unit *unit, Insertions insertions, const char *output) {
  Copies copies = {changes->arena, output, copied_files(unit, insertions), insertions};
  FOR_EACH(include, unit->includes)
    if (CONTAINS(copies.files, include.at.file)) redirect(&copies, include);
  const char *heading = "/* Written by `pragmacc rewrite -o`. Edit the source, not this file. */\n";
  FOR_EACH(file, copies.files)
    PUSH(copies.arena, copies.insertions, (Insertion){file, {source_start(file), "", heading}, LONG_MIN});
  FOR_EACH(file, copies.files)
    if (!add_copy(changes, &copies, file)) return false;
  return true;
}
