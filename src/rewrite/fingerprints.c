#include "base/files.h"
#include "rewrite/rewriter.h"

/* The files that one function of the program embeds. */
typedef struct {
  const Rewriting *rewriting;
  Diagnostics *diagnostics;
  Strings conditions, files;
} Embedding;

/* It stands between quotes for the preprocessor, the compiler and the assembler, whose escapes differ. */
static bool is_quotable(const char *path) {
  for (const char *at = path; *at; at++)
    if ((unsigned char)*at < ' ' || *at == '"' || *at == '\\') return false;
  return !strstr(path, "??");
}

/* Returns the path, or NULL. Without its file, a fingerprint does not match. */
static const char *embed(Embedding *embedding, SourceFile *file, bool is_far, bool is_whole) {
  Arena *arena = embedding->rewriting->unit->arena;
  const char *path = is_far ? path_resolved(arena, file->path)
                            : path_from_folder_of(arena, embedding->rewriting->result, file->path);
  if (!path || !is_quotable(path)) {
    report(
        embedding->diagnostics, SEVERITY_WARNING, (Location){file, source_start(file)},
        "generated code cannot name this file to check it for edits, so code that uses it runs as written; "
        "take quotes and backslashes out of its path");
    return NULL;
  }
  PUSH(arena, embedding->conditions, format(arena, "PRAGMACC_EXISTS(\"%s\")", path));
  PUSH(arena, embedding->files,
       format(arena, "PRAGMACC_%s_FILE(\"%s\", %d)", is_far ? "FAR" : "NEAR", path, is_whole));
  return path;
}

static const char *if_files_exist(Arena *arena, const Embedding *embedding) {
  return format(arena, "#if %s\n", layout_conjunction(arena, embedding->conditions, " \\\n    "));
}

static const char *sources_line(Arena *arena, const char *id, const char *mentions, Strings files) {
  return format(arena, "PRAGMACC_SOURCES(%s, \"%s\", %s)\n", id, mentions, join(arena, files, "\n    "));
}

static const char *fingerprint(Arena *arena, Entries entries, const char *names, bool has_layout) {
  return format(arena, "\"%s\", 0x%016lxUL", names,
                pragmacc_fingerprint(entries.items, entries.count, names, has_layout));
}

/* What -o has copied is stale as a whole once its original changes, the loops as written too. Where the
 * originals are absent, the copies are all that there is. */
static const char *originals_check(const Rewriting *rewriting, SourceFiles copied, Diagnostics *diagnostics) {
  Arena *arena = rewriting->unit->arena;
  Embedding embedding = {rewriting, diagnostics};
  Entries entries = {0};
  FOR_EACH(file, copied)
    if (embed(&embedding, file, false, true))
      add_entries(arena, &entries, (pragmacc_file){file->text, file->length, true, ""});
  if (embedding.files.count == 0) return "";
  const char *id =
      format(arena, "of_%08lx", pragmacc_fingerprint(entries.items, entries.count, "", false) >> 32);
  return format(arena, "%s%sPRAGMACC_REQUIRE(%s, %s, %s)\n#endif\n", if_files_exist(arena, &embedding),
                sources_line(arena, id, "", embedding.files), id, id, fingerprint(arena, entries, "", false));
}

/* It is to differ between sources, and not to change with each edit. Deferred arrays may be all that two
 * sources have, and share. */
static const char *id_of(Arena *arena, const Watch *watch) {
  Text names = text_from(arena, join(arena, watch->lists, ";"));
  FOR_EACH(entry, watch->files.items[0]->entries)
    if (watch->mentions[0] && entry.is_definition) text_append(&names, entry.name, (size_t)entry.name_length);
  return text_checksum(arena, names.data, names.length);
}

Fingerprints fingerprints_of(const Rewriting *rewriting, const Watch *watch, Insertions insertions,
                             Diagnostics *diagnostics) {
  Arena *arena = rewriting->unit->arena;
  Fingerprints result = {rewriting, .id = id_of(arena, watch)};
  SourceFiles copied = rewriting->is_copy ? copied_files(rewriting->unit, insertions) : (SourceFiles){0};
  Embedding embedding = {rewriting, diagnostics};
  PUSH(arena, embedding.files, format(arena, "PRAGMACC_THIS_FILE(%d)", watch->files.items[0]->is_whole));
  FOR_EACH(each, watch->files) {
    if (!each->is_watched || (each_index > 0 && CONTAINS(copied, each->file))) continue;
    const char *path = each_index > 0 ? embed(&embedding, each->file, each->is_far, each->is_whole) : NULL;
    if (path) table_put_pointer(arena, &result.paths, each->file, path);
    Text text = markers_insert(arena, each->file, blocks_of(arena, insertions, each->file));
    add_entries(arena, &result.entries,
                (pragmacc_file){text_string(&text), (long)text.length, each->is_whole, watch->mentions});
  }
  const char *all = sources_line(arena, result.id, watch->mentions, embedding.files);
  embedding.files.count = 1;
  if (embedding.conditions.count > 0)
    all = format(arena, "%s%s#else\n%s#endif\n", if_files_exist(arena, &embedding), all,
                 sources_line(arena, result.id, watch->mentions, embedding.files));
  result.sources = format(arena, "%s%s", all, originals_check(rewriting, copied, diagnostics));
  return result;
}

static long value_of(const Unit *unit, const char *name) {
  const char *body = table_find_name(&unit->macros, name);
  return body ? strtol(body, NULL, 10) : 0;
}

static bool is_on(Strings command, const char *on, const char *off) {
  bool result = false;
  FOR_EACH(flag, command) result = same(flag, on) || (result && !same(flag, off));
  return result;
}

static int packing(Strings command) {
  long limit = 0;
  FOR_EACH(flag, command)
    if (starts_with(flag, "-fpack-struct=")) limit = strtol(strchr(flag, '=') + 1, NULL, 10);
  return is_on(command, "-fpack-struct", "-fno-pack-struct") ? 1 : (int)(limit % 16);
}

/* The flags that change what C means, as the bits that runtime/standalone/standalone.h works out for the
 * rewritten program's own build. */
static int dialect_of(const Unit *unit, Strings command) {
  bool is_unsafe = unit_defines(unit, "__FAST_MATH__") || unit_defines(unit, "__ASSOCIATIVE_MATH__") ||
                   unit_defines(unit, "__RECIPROCAL_MATH__") || unit_defines(unit, "__NO_SIGNED_ZEROS__");
  return unit->signed_overflow_wraps * PRAGMACC_OVERFLOW_WRAPS |
         unit_defines(unit, "__NO_MATH_ERRNO__") * PRAGMACC_MATH_LEAVES_ERRNO |
         (value_of(unit, "__FINITE_MATH_ONLY__") != 0) * PRAGMACC_MATH_IS_FINITE |
         is_unsafe * PRAGMACC_MATH_IS_UNSAFE |
         unit_defines(unit, "__ROUNDING_MATH__") * PRAGMACC_ROUNDING_VARIES |
         is_on(command, "-fshort-enums", "-fno-short-enums") * PRAGMACC_ENUMS_ARE_SHORT |
         (value_of(unit, "__SIZEOF_WCHAR_T__") == 2) * PRAGMACC_WCHAR_IS_SHORT |
         is_on(command, "-mms-bitfields", "-mno-ms-bitfields") * PRAGMACC_BITFIELDS_ARE_MS |
         packing(command) * PRAGMACC_PACKING_UNIT;
}

const char *origin_line(const Fingerprints *fingerprints, const char *site, const char *function,
                        const char *names, bool is_required) {
  Arena *arena = fingerprints->rewriting->unit->arena;
  return format(arena, "PRAGMACC_ORIGIN(%s, %s, %s, %s, %d, %d)\n", site, fingerprints->id, function,
                fingerprint(arena, fingerprints->entries, names, true),
                dialect_of(fingerprints->rewriting->unit, fingerprints->rewriting->command), is_required);
}

const char *requirement_line(const Fingerprints *fingerprints, const char *name, const char *names) {
  Arena *arena = fingerprints->rewriting->unit->arena;
  return format(arena, "PRAGMACC_REQUIRE(%s, %s, %s)\n", name, fingerprints->id,
                fingerprint(arena, fingerprints->entries, names, false));
}
