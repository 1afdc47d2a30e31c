#include "base/diagnostic.h"

enum { TAB_WIDTH = 8 };

static const struct {
  const char *word, *colour;
} severities[] = {{"note", "\033[01;36m"}, {"warning", "\033[01;35m"}, {"error", "\033[01;31m"}};

Diagnostic *diagnostic_new(Arena *arena, Severity severity, Location at, const char *message) {
  return NEW(arena, Diagnostic, .severity = severity, .at = at, .message = message);
}

Diagnostic *diagnostic_note(Arena *arena, Diagnostic *parent, Location at, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  Diagnostic *note = diagnostic_new(arena, SEVERITY_NOTE, at, vformat(arena, format, arguments));
  va_end(arguments);
  PUSH(arena, parent->notes, note);
  return note;
}

Diagnostic *report(Diagnostics *diagnostics, Severity severity, Location at, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *message = vformat(diagnostics->arena, format, arguments);
  va_end(arguments);
  PUSH(diagnostics->arena, diagnostics->all, diagnostic_new(diagnostics->arena, severity, at, message));
  return LAST(diagnostics->all);
}

bool diagnostics_have_errors(const Diagnostics *diagnostics) {
  return ANY(diagnostic, diagnostics->all, diagnostic->severity == SEVERITY_ERROR);
}

/* Appends bytes as a terminal shows them, tabs expanded, and returns their width. */
static int display(Text *shown, const char *bytes, size_t count) {
  int width = 0;
  for (size_t i = 0; i < count && bytes[i]; i++) {
    int columns = bytes[i] == '\t' ? TAB_WIDTH - width % TAB_WIDTH : (bytes[i] & 0xC0) != 0x80;
    if ((unsigned char)bytes[i] < ' ')
      text_add(shown, "%*s", columns, "");
    else
      text_append(shown, &bytes[i], 1);
    width += columns;
  }
  return width;
}

static void print_one(Arena *arena, const Diagnostic *diagnostic, FILE *stream, bool colour) {
  const char *tint = colour ? severities[diagnostic->severity].colour : "", *bold = colour ? "\033[01m" : "",
             *green = colour ? "\033[32m" : "", *plain = colour ? "\033[m" : "";
  const char *heading =
      format(arena, "%s%s:%s %s", tint, severities[diagnostic->severity].word, plain, diagnostic->message);
  if (!diagnostic->at.file) {
    fprintf(stream, "%spragmacc:%s %s\n", bold, plain, heading);
    return;
  }
  Position position = position_of(diagnostic->at);
  const char *line = line_text(arena, diagnostic->at);
  Text before = {.arena = arena}, whole = {.arena = arena};
  int indent = display(&before, line, (size_t)position.column - 1);
  display(&whole, line, strlen(line));
  fprintf(stream, "%s%s:%d:%d:%s %s\n", bold, position.name, position.line, indent + 1, plain, heading);
  fprintf(stream, "%5d | %s\n      | %*s%s^%s\n", position.line, text_string(&whole), indent, "", tint,
          plain);
  if (diagnostic->fix) fprintf(stream, "      | %*s%s%s%s\n", indent, "", green, diagnostic->fix, plain);
}

void diagnostics_print(const Diagnostics *diagnostics, FILE *stream, bool colour) {
  FOR_EACH(diagnostic, diagnostics->all) {
    print_one(diagnostics->arena, diagnostic, stream, colour);
    FOR_EACH(note, diagnostic->notes) print_one(diagnostics->arena, note, stream, colour);
  }
}

void internal_error(const char *what) {
  fprintf(stderr, "pragmacc: internal error: %s\n", what);
  abort();
}
