#include "base/files.h"
#include "base/table.h"
#include "driver/driver.h"
#include "driver/words.h"
#include "rewrite/markers.h"
#include "wrapper/inputs.h"

#include <sys/stat.h>

typedef struct {
  Arena *arena;
  Strings quote_folders, folders;
  Table searched_names, seen_files;
  Strings pending; /* headers found and not yet read */
  bool builds_pragmas, names_family;
  bool is_in_header; /* which cannot include a precompiled one */
  SourceSigns signs;
} SourceScanner;

/* The compiler's own, which some builds name again. */
static bool is_system_folder(const char *folder) {
  return word_in(folder, "/usr/include/ /usr/include/" HOST_TRIPLE "/") ||
         starts_with(folder, "/usr/lib/gcc/");
}

static void add_folder(SourceScanner *scanner, Strings *folders, const char *folder) {
  const char *spelling = *folder && !ends_with(folder, "/") ? format(scanner->arena, "%s/", folder) : folder;
  if (!is_system_folder(spelling)) strings_push_unique(scanner->arena, folders, spelling);
}

static void add_folders_from_variable(SourceScanner *scanner, const char *variable) {
  const char *value = getenv(variable);
  if (!value || !*value) return;
  FOR_EACH_OF(folder, words_split_at(scanner->arena, value, ':'))
    add_folder(scanner, &scanner->folders, folder);
}

static const char *under_sysroot(Arena *arena, const CcLine *line, const char *folder) {
  size_t marker = folder[0] == '=' ? 1 : 0;
  if (starts_with(folder, "$SYSROOT")) marker = strlen("$SYSROOT");
  const CcArgument *sysroot = marker ? cc_line_find(line, CC_SYSROOT) : NULL;
  return sysroot ? format(arena, "%s%s", sysroot->value, folder + marker) : folder;
}

static void collect_folders(SourceScanner *scanner, const CcLine *line) {
  const char *prefix = "";
  FOR_EACH(argument, line->arguments) {
    const char *value = argument->value;
    if (argument->role == CC_INCLUDE_FOLDER)
      add_folder(scanner, &scanner->folders, under_sysroot(scanner->arena, line, value));
    if (argument->role == CC_QUOTE_FOLDER)
      add_folder(scanner, &scanner->quote_folders, under_sysroot(scanner->arena, line, value));
    if (argument->role == CC_FOLDER_PREFIX) prefix = value;
    if (argument->role == CC_PREFIXED_FOLDER)
      add_folder(scanner, &scanner->folders, format(scanner->arena, "%s%s", prefix, value));
  }
  add_folders_from_variable(scanner, "CPATH");
  add_folders_from_variable(scanner, "C_INCLUDE_PATH");
  add_folder(scanner, &scanner->folders, "/usr/local/include");
}

/* Returns whether the key is new. */
static bool remember(Arena *arena, Table *table, const void *key, size_t length) {
  if (table_find(table, key, length)) return false;
  table_put(arena, table, key, length, table);
  return true;
}

/* Returns whether the file is there. One that is linked into two folders has other neighbours in each. */
static bool queue_header(SourceScanner *scanner, const char *folder, const char *name) {
  const char *path = format(scanner->arena, "%s%s", folder, name);
  struct stat file, parent;
  bool exists = stat(path, &file) == 0;
  if (!exists && !scanner->is_in_header) {
    path = header_of_precompiled(scanner->arena, format(scanner->arena, "%s.gch", path));
    exists = path && stat(path, &file) == 0;
  }
  if (!exists) return false;
  if (S_ISFIFO(file.st_mode)) scanner->signs.unread_header = path;
  if (!S_ISREG(file.st_mode)) return false;
  if (stat(format(scanner->arena, "%s.", path_folder(scanner->arena, path)), &parent) != 0) return false;
  unsigned long long identity[] = {file.st_dev, file.st_ino, parent.st_dev, parent.st_ino};
  if (remember(scanner->arena, &scanner->seen_files, identity, sizeof identity))
    PUSH(scanner->arena, scanner->pending, path);
  return true;
}

/* Takes every match, not the first: then neither the compiler's order nor #include_next can hide one. */
static void search_folders(SourceScanner *scanner, IncludeLine include) {
  const char *key = format(scanner->arena, "%c%s", include.quoted || include.next ? '"' : '<', include.name);
  if (!remember(scanner->arena, &scanner->searched_names, key, strlen(key))) return;
  if (key[0] == '"')
    FOR_EACH(folder, scanner->quote_folders) queue_header(scanner, folder, include.name);
  FOR_EACH(folder, scanner->folders) queue_header(scanner, folder, include.name);
}

static void follow_include(SourceScanner *scanner, const char *includer, IncludeLine include) {
  /* It defines the annotations' names, and uses none. */
  if (same(path_base(include.name), "pragmacc.h")) {
    scanner->signs.needs_header = true;
  } else if (same(include.name, RUNTIME_FILE)) {
    scanner->signs.is_rewritten = true;
  } else if (include.name[0] == '/') {
    queue_header(scanner, "", include.name);
  } else {
    bool beside =
        include.quoted && queue_header(scanner, path_folder(scanner->arena, includer), include.name);
    if (!beside || include.next) search_folders(scanner, include);
  }
}

static void scan_text(SourceScanner *scanner, const char *path, Text *contents) {
  TextSigns found = text_scan(contents);
  if (found.annotation_line && !scanner->signs.place)
    scanner->signs.place = format(scanner->arena, "%s:%d:1", path, found.annotation_line);
  scanner->signs.annotations.has_deferred |= found.has_deferred;
  scanner->signs.annotations.has_extend |= found.has_extend;
  scanner->signs.annotations.has_pragma |= found.annotation_line > 0;
  scanner->builds_pragmas |= found.builds_pragmas;
  scanner->names_family |= found.names_family;
  scanner->signs.needs_header |= found.names_header;
  scanner->signs.may_be_annotated |=
      found.annotation_line || found.obscure || (scanner->builds_pragmas && scanner->names_family);
  FOR_EACH(include, found.includes) follow_include(scanner, path, include);
}

static void scan_options(SourceScanner *scanner, const CcLine *line) {
  FOR_EACH(argument, line->arguments) {
    if (argument->role == CC_FORCED_INCLUDE)
      follow_include(scanner, "", (IncludeLine){argument->value, .quoted = true});
    scanner->signs.may_be_annotated |= named_precompiled_header(argument) != NULL;
    if (argument->role != CC_DEFINE) continue;
    Text definition = text_from(scanner->arena, argument->value);
    scan_text(scanner, "<command-line>", &definition);
  }
}

SourceSigns source_scan(const CcLine *line, const char *path, Text *contents) {
  SourceScanner scanner = {.arena = contents->arena};
  collect_folders(&scanner, line);
  scan_text(&scanner, path, contents);
  scan_options(&scanner, line);
  scanner.is_in_header = true;
  /* One buffer for all, since touching fresh memory costs more than the scan. */
  Text text = {.arena = scanner.arena};
  FOR_EACH(header, scanner.pending) {
    text.length = 0;
    if (read_file(header, &text)) scan_text(&scanner, header, &text);
  }
  scanner.signs.needs_header |= scanner.signs.may_be_annotated;
  return scanner.signs;
}
