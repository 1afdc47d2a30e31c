/* When code that was printed from the tree of some statements still stands for them, in a build with other
 * macros. The tree follows from the statements' text and that of every declaration which they reach, callees
 * included; so it is the same if the conditionals and macros in all that text come out the same, and nobody
 * has edited it. watch.h sees to the last. */
#pragma once

#include "rewrite/outline.h"

/* A header that holds some of the text, and that the build's -I flags find. */
typedef struct {
  SourceFile *file;
  const char *guard;  /* the macro of its include guard, or NULL */
  bool is_repeatable; /* it has neither that nor `#pragma once` */
} SearchedHeader;

typedef VEC(SearchedHeader) SearchedHeaders;

/* Its conditions are for the start of the statements. */
typedef struct {
  Strings conditions; /* for #if, to be tested in this order */
  Strings checks;     /* constant expressions of C */
  VEC(const Size *) sizes;
  Spans text;         /* all that was looked at */
  Spans settled;      /* declarations in it of which the checks say all that matters */
  Spans surroundings; /* the rest of the function, whose macros matter less */
  Strings declared;   /* the names that the text declares */
  Strings unchecked;  /* macros, headers and functions of the library: no condition shows a new definition */
  SearchedHeaders searched;
  VEC(Reference) visible; /* to declarations that the start of the statements can name */
  Diagnostic *problem;    /* why no condition will do, or NULL */
} Validity;

typedef struct {
  Span statements;
  const Function *function;
  Location pragma; /* it must be active, if its file is set */
  bool is_copied;  /* by -o, where __LINE__ and __FILE__ keep their values */
  Span exported;   /* a function's whole text, if the check stands after it */
} Subject;

Validity validity_of(Outline *outline, Subject subject);
bool validity_decides(const Validity *validity, Span span);
/* Makes it hold only where the other does too. */
void validity_require(Arena *arena, Validity *validity, const Validity *other);

/* namesakes.c */
/* Lines for the end of the main file. They stop a build that has not included the file at `path`. */
const char *namesake_check(Arena *arena, SearchedHeader header, const char *path);
/* A condition, starting with &&, for the top of the main file; or the empty string. */
const char *namesake_condition(const Validity *validity);
