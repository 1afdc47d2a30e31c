/* Messages about the user's source, in gcc's form. */
#pragma once

#include "base/source.h"
#include "base/text.h"

typedef enum { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR } Severity;

typedef struct Diagnostic {
  Severity severity;
  Location at;
  const char *message;
  const char *fix; /* text that belongs at `at`, or NULL */
  VEC(struct Diagnostic *) notes;
} Diagnostic;

typedef struct {
  Arena *arena;
  VEC(Diagnostic *) all;
} Diagnostics;

Diagnostic *diagnostic_new(Arena *arena, Severity severity, Location at, const char *message);
Diagnostic *diagnostic_note(Arena *arena, Diagnostic *parent, Location at, const char *format, ...)
    PRINTF_LIKE(4);

Diagnostic *report(Diagnostics *diagnostics, Severity severity, Location at, const char *format, ...)
    PRINTF_LIKE(4);
bool diagnostics_have_errors(const Diagnostics *diagnostics);
void diagnostics_print(const Diagnostics *diagnostics, FILE *stream, bool colour);

/* Ends the program: the fault is pragmacc's, not the user's. */
_Noreturn void internal_error(const char *what);
