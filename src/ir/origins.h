/* Where a unit's trees came from. A rewritten file may be built with other macros, and checks by this that
 * its generated code still stands for its text. */
#pragma once

#include "base/source.h"
#include "base/table.h"
#include "ir/type.h"

/* The text that gives a name its meaning. */
typedef struct {
  Spans text;
  Span initialiser; /* matters only where the value is folded */
  const char *name;
  const char *fact; /* a condition in C on its type or value, or NULL */
  bool fact_is_complete, is_at_file_scope;
} Declared;

/* An integer macro that the trees keep by name. */
typedef struct {
  const char *name;
  Type *type;
} Size;

/* One of its first three fields is set. */
typedef struct {
  const Declared *declared;
  const Size *size;
  const char *library_name;
  Location at;
  bool is_folded; /* a tree holds what it stood for as a number */
  bool is_function;
  const char *name, *mention; /* an expression that compiles only while the name is declared, or NULL */
} Reference;

/* A macro that no file of the project defines. */
typedef struct {
  const char *definition; /* what follows `#define` */
  bool is_system;         /* else it is from the command line */
} OuterMacro;

typedef struct {
  VEC(Reference) references;
  VEC(const Size *) sizes;
  Table outer_macros;
  Spans skipped;                    /* by conditional directives */
  VEC(const SourceFile *) repeated; /* files whose text is compiled more than once */
  VEC(const SourceFile *) files;    /* all but system headers */
} Origins;

/* Generated code finds a size's value under this prefix. */
#define SIZE_PREFIX "PCC_"
