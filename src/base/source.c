#include "base/source.h"

#include "base/text.h"

SourceFile *source_new(Arena *arena, const char *path, const char *text, int length) {
  SourceFile *file = NEW(arena, SourceFile, .path = arena_strdup(arena, path),
                         .text = arena_strndup(arena, text, (size_t)length), .length = length);
  PUSH(arena, file->line_starts, source_start(file));
  for (int i = 0; i < length; i++)
    if (text[i] == '\n' || (text[i] == '\r' && file->text[i + 1] != '\n'))
      PUSH(arena, file->line_starts, i + 1);
  return file;
}

int source_start(const SourceFile *file) { return strncmp(file->text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0; }

bool span_holds(Span span, Location at) {
  return span.begin.file == at.file && span.begin.offset <= at.offset && at.offset < span.end;
}

int physical_line(Location at) {
  return 1 + index_of_last_at_most(at.file->line_starts.items, at.file->line_starts.count, at.offset);
}

Position position_of(Location at) {
  int line = physical_line(at);
  Position position = {at.file->path, line, at.offset - at.file->line_starts.items[line - 1] + 1};
  FOR_EACH(mark, at.file->marks)
    if (mark.from <= line) position = (Position){mark.name, mark.line + line - mark.from, position.column};
  return position;
}

const char *line_text(Arena *arena, Location at) {
  const char *start = at.file->text + at.file->line_starts.items[physical_line(at) - 1];
  return arena_strndup(arena, start, strcspn(start, "\r\n"));
}

const char *line_directive(Arena *arena, Location at) {
  Position position = position_of(at);
  return format(arena, "#line %d %s", position.line, quoted(arena, position.name));
}
