/* Source files and places in them. */
#pragma once

#include "base/vec.h"

/* From physical line `from` on, a #line directive renames and renumbers the file. */
typedef struct {
  int from, line;
  const char *name;
} LineMark;

typedef struct {
  const char *path; /* as the compiler names it */
  const char *text;
  int length;
  VEC(int) line_starts;
  VEC(LineMark) marks;
} SourceFile;

typedef struct {
  SourceFile *file; /* NULL in generated code */
  int offset;
} Location;

typedef struct {
  Location begin;
  int end;
} Span;

typedef VEC(Span) Spans;

/* A location as people and compilers name it. Columns count bytes from 1. */
typedef struct {
  const char *name;
  int line, column;
} Position;

SourceFile *source_new(Arena *arena, const char *path, const char *text, int length);
/* Where the text proper starts: after a byte order mark. */
int source_start(const SourceFile *file);
bool span_holds(Span span, Location at);
int physical_line(Location at);
Position position_of(Location at);
/* Makes the next line of generated text count as this one. */
const char *line_directive(Arena *arena, Location at);
/* The physical line, without its end. */
const char *line_text(Arena *arena, Location at);
