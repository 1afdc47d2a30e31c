/* libclang's files and locations as ours. */
#include "front/context.h"

#include <ctype.h>
#include <sys/stat.h>

typedef struct {
  unsigned long long device, inode;
} Identity;

static Identity identity_of(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 ? (Identity){status.st_dev, status.st_ino} : (Identity){0};
}

/* A file goes by the name that the real compiler gives it, which __FILE__ shows. */
void places_start(Front *front) {
  FOR_EACH(file, front->seen->files) {
    Identity identity = identity_of(file->path);
    if (!table_find(&front->compiler_names, &identity, sizeof identity))
      table_put(front->arena, &front->compiler_names, &identity, sizeof identity, file->path);
  }
}

static bool may_renumber(const char *line) {
  line += strspn(line, " \t");
  if (*line++ != '#') return false;
  line += strspn(line, " \t");
  return starts_with(line, "line") || isdigit((unsigned char)*line);
}

static void read_line_marks(Front *front, SourceFile *source, CXFile file) {
  const char *own_name = take_string(front, clang_getFileName(file));
  for (int line = 1; line < source->line_starts.count; line++) {
    if (!may_renumber(source->text + source->line_starts.items[line - 1])) continue;
    CXString presumed;
    unsigned number;
    clang_getPresumedLocation(clang_getLocation(front->clang, file, (unsigned)line + 1, 1), &presumed,
                              &number, NULL);
    const char *name = take_string(front, presumed);
    PUSH(front->arena, source->marks,
         (LineMark){line + 1, (int)number, same(name, own_name) ? source->path : name});
  }
}

SourceFile *source_of(Front *front, CXFile file) {
  SourceFile *source = file ? table_find_pointer(&front->files, file) : NULL;
  if (source || !file) return source;
  const char *path = take_string(front, clang_getFileName(file));
  Identity identity = identity_of(path);
  source = table_find(&front->files_by_identity, &identity, sizeof identity);
  if (!source) {
    size_t length = 0;
    const char *text = clang_getFileContents(front->clang, file, &length);
    const char *name = table_find(&front->compiler_names, &identity, sizeof identity);
    source = source_new(front->arena, name ? name : path, text ? text : "", (int)length);
    read_line_marks(front, source, file);
    table_put(front->arena, &front->files_by_identity, &identity, sizeof identity, source);
  }
  table_put_pointer(front->arena, &front->files, file, source);
  return source;
}

SourceFile *source_at_path(Front *front, const char *path) {
  SourceFile *source = source_of(front, clang_getFile(front->clang, path));
  return source && source->length > 0 ? source : NULL;
}

typedef void Resolver(CXSourceLocation, CXFile *, unsigned *line, unsigned *column, unsigned *offset);

static Location resolved(Front *front, CXSourceLocation location, Resolver *resolve) {
  CXFile file;
  unsigned offset;
  resolve(location, &file, NULL, NULL, &offset);
  return (Location){source_of(front, file), (int)offset};
}

Location location_of(Front *front, CXSourceLocation location) {
  return resolved(front, location, clang_getFileLocation);
}

Location spelling_of(Front *front, CXSourceLocation location) {
  return resolved(front, location, clang_getSpellingLocation);
}

Lexer spelling_lexer(Front *front, CXCursor cursor) {
  Location at = spelling_of(front, clang_getCursorLocation(cursor));
  return (Lexer){front->arena, at.file, at.offset};
}

Location expansion_of(Front *front, CXSourceLocation location) {
  return resolved(front, location, clang_getExpansionLocation);
}

Location begin_of(Front *front, CXCursor cursor) {
  return expansion_of(front, clang_getRangeStart(clang_getCursorExtent(cursor)));
}

/* An end that lies in a macro's argument expands to the macro's name, and its arguments are still to come. */
Location end_of(Front *front, CXCursor cursor) {
  CXSourceLocation end = clang_getRangeEnd(clang_getCursorExtent(cursor));
  Location at = expansion_of(front, end);
  if (!at.file) return at;
  Lexer lexer = {front->arena, at.file, at.offset};
  Token name = lexer_next(&lexer);
  bool follows_statement = at.offset > 0 && strchr(";}", at.file->text[at.offset - 1]) &&
                           location_of(front, end).offset == at.offset;
  if (name.at.offset != at.offset || follows_statement || !table_find_name(&front->seen->macros, name.text))
    return at;
  lexer_skip_arguments(&lexer);
  return (Location){at.file, lexer.offset};
}

Span cursor_span(Front *front, CXCursor cursor) {
  Location begin = begin_of(front, cursor), end = end_of(front, cursor);
  return (Span){begin, begin.file == end.file || !begin.file ? end.offset : begin.file->length};
}

/* A macro may expand to the name of another, whose arguments then follow. */
Span expansion_span(Front *front, CXSourceLocation location) {
  Location at = expansion_of(front, location);
  if (!at.file) return (Span){0};
  Lexer lexer = {front->arena, at.file, at.offset};
  if (table_find_name(&front->seen->macros, lexer_next(&lexer).text)) lexer_skip_arguments(&lexer);
  return (Span){at, lexer.offset};
}

void *place_find(const Table *table, Location at) {
  uintptr_t key[] = {(uintptr_t)at.file, (uintptr_t)at.offset};
  return table_find(table, key, sizeof key);
}

void place_put(Arena *arena, Table *table, Location at, const void *value) {
  uintptr_t key[] = {(uintptr_t)at.file, (uintptr_t)at.offset};
  table_put(arena, table, key, sizeof key, value);
}

bool is_skipped(const Front *front, Location at) { return ANY(span, front->skipped, span_holds(span, at)); }

bool function_holds(const Function *function, Location at) {
  return span_holds((Span){function->begin, function->end.offset}, at);
}

Function *function_at(const Front *front, Location at) {
  return FIND(function, front->unit->functions, function_holds(function, at));
}
