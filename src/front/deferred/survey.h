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

/* A declaration with a deferred dimension. */
typedef struct {
  DeferredArray *array;
  const Path *path;
  CXCursor sizes; /* the declaration of its size array, or the null cursor */
  bool is_refused;
} Shape;

typedef VEC(Shape *) Shapes;

typedef struct DeferredSurvey {
  Front *front;
  Arena *arena;
  Deferrals *deferrals;
  Shapes all;
  Table shapes;      /* by the declaration's own node */
  Table entities;    /* the first shape of each variable */
  Table size_arrays; /* the shape that each belongs to, by entity */
  Table markers;     /* the uses of __dace_defer that are in a dimension */
} DeferredSurvey;

/* survey.c */
typedef void PathVisitor(void *state, const Path *path);
/* Visits the cursor and all below it, in the order of their text. */
void walk_paths(Front *front, const Path *path, PathVisitor *visit, void *state);
Diagnostic *refuse(DeferredSurvey *survey, CXCursor cursor, const char *format, ...) PRINTF_LIKE(3);
bool is_same_node(CXCursor a, CXCursor b);
/* Without parentheses and implicit conversions. */
CXCursor bare(Front *front, CXCursor expression);
bool is_transparent(Front *front, CXCursor expression);
bool refers_to(Front *front, CXCursor expression, const char *name);
bool is_resize(Front *front, CXCursor expression);
/* A rewrite leaves system headers alone; the wrapper can copy one that the project includes itself. */
bool can_edit(Front *front, const SourceFile *file);
const Path *enclosing(const Path *path, enum CXCursorKind kind);
Shape *shape_of(const DeferredSurvey *survey, CXCursor declaration);
/* That of the variable which the expression names, or NULL. */
Shape *shape_named_by(const DeferredSurvey *survey, CXCursor expression);

/* formulas.c */
bool mentions_value(DeferredSurvey *survey, CXCursor expression);
/* Refuses what the runtime cannot compute, and returns NULL. */
const Formula *read_formula(DeferredSurvey *survey, CXCursor extent);
/* The extents that a declaration's type has, through typedefs too; the outermost first. */
Cursors written_extents(Front *front, CXCursor declaration);

/* shapes.c */
void find_shapes(DeferredSurvey *survey, const Path *unit);

/* size_arrays.c */
void find_size_array(DeferredSurvey *survey, Shape *shape);
void check_size_use(DeferredSurvey *survey, const Path *use, const Shape *shape);

/* placing.c */
void place_declaration(DeferredSurvey *survey, Shape *shape);

/* uses.c */
void check_uses(DeferredSurvey *survey, const Path *unit);

/* arguments.c */
/* The declaration of the parameter that takes this argument of the call, or the null cursor. */
CXCursor parameter_for(DeferredSurvey *survey, CXCursor call, CXCursor argument);
void check_arguments(DeferredSurvey *survey, CXCursor call);

/* macro_scopes.c */
void find_macro_scopes(DeferredSurvey *survey, const Path *unit);

/* macro_uses.c */
/* For a use of a macro that edits cannot get into. */
void bury(DeferredSurvey *survey, Span text, Location at, const char *problem);
void check_macro_quoting(DeferredSurvey *survey, const Path *use, const DeferredArray *array);
void check_macro_around(DeferredSurvey *survey, const Path *use, const DeferredArray *array);
