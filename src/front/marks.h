/* What the real compiler knows about names, and the tree does not. libclang drops attributes and pragmas
 * that clang lacks, and those that follow a definition, so they are read from the real preprocessor's
 * output and recorded by name. */
#pragma once

#include "front/preprocess.h"

/* Each includes those before it. */
typedef enum {
  REACH_BODY,   /* a function's code cannot be moved, but it may be called */
  REACH_USES,   /* the name cannot be used */
  REACH_LAYOUT, /* nor a struct that holds a value of its type */
} MarkReach;

/* Something that is not modelled. */
typedef struct {
  MarkReach reach;
  const char *what; /* completes "pragmacc cannot analyse" */
} Mark;

typedef struct {
  Table objects, typedefs, tags; /* a Mark by name; objects are variables, functions and enumerators */
  const Mark *everywhere;        /* generated code itself would be affected */
  /* The names that the linker knows. */
  Strings shared; /* other code may reach their objects by another name, even if they are static */
  Table weak;
  Table placed;           /* in a section of the user's choice, or common */
  Table aliases;          /* a Mark for each name that may stand for another's object */
  Table symbols;          /* the assembler name of each that has one */
  Table symbol_owners;    /* and the first name that took it */
  bool has_float_n_types; /* the user names _Float32 or its like, which libclang takes for float */
} Marks;

Marks find_marks(Arena *arena, const Preprocessed *seen);

/* Keeps the one that reaches further. */
void mark_name(Arena *arena, Table *table, const char *name, const Mark *mark);
void mark_symbol(Arena *arena, Marks *marks, const char *name, const char *symbol);

/* attributes.c */
typedef enum {
  ATTRIBUTE_UNKNOWN,
  ATTRIBUTE_HARMLESS, /* or modelled by libclang */
  ATTRIBUTE_LAYOUT,   /* modelled, except in places where gcc and clang differ */
  ATTRIBUTE_OPTIONS,  /* changes how a function's body is compiled */
  ATTRIBUTE_ACCESS,   /* changes how values of a type are used, but not their layout */
  ATTRIBUTE_WEAK,
  ATTRIBUTE_ALIAS,
  ATTRIBUTE_PLACEMENT,
} AttributeKind;

/* The name without the double underscores that may surround it. */
const char *attribute_name(Arena *arena, const char *spelling);
AttributeKind attribute_kind(const char *name);
