/* What the files that read deferred arrays share. They work on libclang's cursors, because they must see
 * every use of a name, also in types and in code that no tree is made of. */
#pragma once

#include "front/context.h"

/* A cursor, and how it was reached. */
typedef struct Path {
  CXCursor cursor;
  const struct Path *parent; /* NULL for the translation unit */
  Cursors siblings;          /* itself among them */
  int index;
} Path;

typedef VEC(const Path *) Paths;

/* A declaration with a deferred dimension. */
typedef struct Shape {
  DeferredArray *array;
  const Path *path;
  CXCursor sizes; /* the declaration of its size array, or the null cursor */
  bool is_refused;
} Shape;

/* survey.c */
/* The cursor and all below it, in the order of their text. */
Paths paths_under(Front *front, const Path *root);
Diagnostic *refuse(Front *front, CXCursor cursor, const char *format, ...) PRINTF_LIKE(3);
bool is_same_node(CXCursor a, CXCursor b);
/* Without parentheses and implicit conversions. */
CXCursor bare(Front *front, CXCursor expression);
bool is_transparent(Front *front, CXCursor expression);
bool refers_to(Front *front, CXCursor expression, const char *name);
bool is_resize(Front *front, CXCursor expression);
/* A rewrite leaves system headers alone; the wrapper can copy one that the project includes itself. */
bool can_edit(Front *front, const SourceFile *file);
const Path *enclosing(const Path *path, enum CXCursorKind kind);
Shape *shape_of(const Front *front, CXCursor declaration);
/* That of the variable which the expression names, or NULL. */
Shape *shape_named_by(const Front *front, CXCursor expression);

/* formulas.c */
/* Whether one of them holds __dace_defer. */
bool mention_value(Front *front, Cursors expressions);
/* Refuses what the runtime cannot compute, and returns NULL. */
const Formula *read_formula(Front *front, CXCursor extent);
/* The extents that a declaration's type has, through typedefs too; the outermost first. */
Cursors written_extents(Front *front, CXCursor declaration);

/* shapes.c */
void find_shape(Front *front, const Path *path);

/* size_arrays.c */
void find_size_array(Front *front, Shape *shape);
void check_size_use(Front *front, const Path *use, const Shape *shape);

/* placing.c */
void place_declaration(Front *front, Shape *shape);

/* uses.c */
void check_use(Front *front, const Path *path);
/* The declaration of the parameter that takes this argument of the call, or the null cursor. */
CXCursor parameter_for(Front *front, CXCursor call, CXCursor argument);

/* macro_scopes.c */
void find_macro_scopes(Front *front, Paths all);
void bury(Front *front, Span text, Location at, const char *problem);
