/* Generated text, laid out for a file that people read. Each result is whole lines. */
#pragma once

#include "base/source.h"
#include "base/text.h"

typedef struct {
  Arena *arena;
  const char *indent; /* of the code around it */
  const char *step;   /* one level more */
  bool keeps_line_directives;
} Layout;

/* The blanks that start this place's line. */
const char *indent_at(Arena *arena, Location at);

/* Code that is indented already, by two spaces a level. */
const char *layout_definitions(Layout layout, const char *code);
/* Code of any shape, a statement a line. It may close braces that it has not opened. */
const char *layout_statements(Layout layout, const char *code);
const char *layout_comment(Layout layout, const char *lines);
/* `a && b`, broken where it grows long. The result has no final line end. */
const char *layout_conjunction(Arena *arena, Strings conditions, const char *line_break);
