/* The preprocessing directives of a unit's project files, skipped ones too, in the order of compilation. */
#pragma once

#include "ir/unit.h"

typedef struct Conditional Conditional;

typedef struct {
  Conditional *conditional;
  Tokens line; /* from `if`, `ifdef`, `else` and so on */
  Span text;   /* to the next branch */
  bool is_taken;
} Branch;

struct Conditional {
  Span text;
  Branch *outer; /* also across an #include; or NULL */
  VEC(Branch *) branches;
};

typedef struct {
  const char *name;
  bool takes_arguments;
  Strings parameters; /* `...` is the last, if it is there */
  Tokens body;
} Macro;

/* A #define or an #undef. */
typedef struct {
  Location at;
  const Macro *macro; /* NULL for an #undef */
  Branch *branch;
  bool is_active;
} MacroEvent;

typedef VEC(MacroEvent) MacroEvents;

typedef struct {
  const Unit *unit;
  Arena *arena;
  VEC(Conditional *) conditionals;
  Table files, events, outer_macros;
  Strings macro_names; /* of those with events */
  long length;
} Outline;

Outline *outline_new(const Unit *unit);
/* Grows through the unit, included files and all; 0 in a file that the main one does not reach. */
long outline_order(const Outline *outline, Location at);
/* The innermost branch that this place needs to be compiled, or NULL. */
Branch *outline_branch(const Outline *outline, Location at);
/* The line that brings this file in, or NULL. */
const Include *outline_include(const Outline *outline, const SourceFile *file);
MacroEvents outline_events(const Outline *outline, const char *name);
/* The definition in force, or NULL. */
const Macro *outline_macro(Outline *outline, const char *name, long order);
/* The one from the command line or the system, or NULL. */
const Macro *outline_outer_macro(Outline *outline, const char *name);
bool outline_is_skipped(const Outline *outline, Location at);

static inline bool spans_overlap(Span a, Span b) {
  return a.begin.file == b.begin.file && a.begin.offset < b.end && b.begin.offset < a.end;
}
