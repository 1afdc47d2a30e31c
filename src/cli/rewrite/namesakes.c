#include "cli/rewrite/namesakes.h"

#include "base/files.h"

#include <glob.h>
#include <string.h>

/* A quoted name is first looked for beside the file that includes it. */
static bool depends_on_search(const Outline *outline, const SourceFile *file) {
  const Include *include = outline_include(outline, file);
  if (!include) return false;
  if (!include->quoted_name) return true;
  const SourceFile *includer = include->at.file;
  const char *beside =
      format(outline->arena, "%s%s", path_folder(outline->arena, includer->path), include->quoted_name);
  return !same_file(beside, file->path) || depends_on_search(outline, includer);
}

static bool declares_otherwise(const Watch *watch, const WatchedFile *header, const char *path) {
  Arena *arena = watch->outline->arena;
  Text text = {.arena = arena};
  if (!file_is_regular(path) || same_file(path, header->file->path) || !read_file(path, &text)) return false;
  Entries entries = {0};
  add_entries(arena, &entries,
              (pragmacc_file){text_string(&text), (long)text.length, false, watch->mentions});
  const char *names = join(arena, watch->lists, " ");
  bool declares = false;
  FOR_EACH(entry, entries)
    declares |= !entry.is_directive && entry.name_length > 0 && pragmacc_entry_bears_on(&entry, names);
  return declares && pragmacc_fingerprint(entries.items, entries.count, names, false) !=
                         pragmacc_fingerprint(header->entries.items, header->entries.count, names, false);
}

static const char *glob_quoted(Arena *arena, const char *path) {
  Text quoted = {.arena = arena};
  for (; *path; path++) text_add(&quoted, "%s%c", strchr("*?[\\", *path) ? "\\" : "", *path);
  return text_string(&quoted);
}

static const char *rival_among(const Watch *watch, const WatchedFile *header, const char *pattern) {
  glob_t found = {0};
  const char *rival = NULL;
  if (glob(pattern, 0, NULL, &found) != 0) return NULL;
  for (size_t i = 0; i < found.gl_pathc && !rival; i++)
    if (declares_otherwise(watch, header, found.gl_pathv[i]))
      rival = format(watch->outline->arena, "%s", found.gl_pathv[i]);
  globfree(&found);
  return rival;
}

const char *rival_header(const Watch *watch, const WatchedFile *header) {
  Arena *arena = watch->outline->arena;
  const char *path = path_resolved(arena, header->file->path),
             *source = path_resolved(arena, watch->outline->unit->main->path);
  if (!path || !source || header->is_far || !depends_on_search(watch->outline, header->file)) return NULL;
  const char *rival = NULL;
  for (const char *start = path + 1, *end; !rival && (end = strchr(start, '/')); start = end + 1) {
    if (strncmp(path, source, (size_t)(end + 1 - path)) == 0) continue;
    const char *above = arena_strndup(arena, path, (size_t)(start - path));
    rival = rival_among(watch, header,
                        format(arena, "%s*%s", glob_quoted(arena, above), glob_quoted(arena, end)));
  }
  return rival;
}
