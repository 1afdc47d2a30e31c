/* An affine nest as a list of assignments, whatever its spelling. Counters, index variables and walking
 * pointers are gone: each assignment has the iterations in which it runs, and each element its subscripts. */
#pragma once

#include "ir/nest.h"

/* A use of one element. Two touch the same if their memory and their subscripts are equal. */
typedef struct {
  const void *memory;
  Polys index;
  const Array *array; /* NULL for a scalar */
  bool is_write;
  bool is_cached; /* its value is copied when it is first needed, and later read from the copy */
} ElementUse;

/* Where a statement runs: before or after a block of rows, or in a tile of that block. */
typedef enum { PHASE_PROLOGUE, PHASE_FIRST, PHASE_DEPTH, PHASE_LAST, PHASE_EPILOGUE } Phase;

typedef struct {
  Loop *loop; /* the innermost around it */
  Cond *when;
  int order; /* on the scale of Access.order */
  /* An assignment, whose value is NULL if it cannot be expressed. A leaf with an `access` is an element, or,
   * if that has no array, the integer that its one subscript gives. */
  Node *code;
  Node *source;
  bool skips_stores; /* the source leaves the element alone where `code` gives it its own value */

  /* Its place in a tiling. */
  Phase phase;
  Polys place;     /* the batch, then its row and its column */
  Polys depth;     /* in PHASE_DEPTH */
  bool ends_depth; /* it follows a depth loop, and runs before the step that this loop does not make */
  bool is_bulk;    /* the register tile can run it */
  Polys time;      /* in the new order; the source's order breaks ties */
  VEC(ElementUse) touches;
} Statement;

typedef VEC(Statement *) Statements;

/* The values that some expressions take, over all iteration numbers for which `when` holds. */
typedef struct {
  Cond *when;
  Polys values;
} Points;

typedef VEC(Points) PointsList;

/* What one dimension of a time vector requires of a dependence's distance. */
typedef enum {
  AXIS_ORDERED,  /* not negative; if it is positive, the later dimensions do not matter */
  AXIS_BLOCKED,  /* not negative: it is cut into blocks, and both ends may lie in one */
  AXIS_PARALLEL, /* zero */
} AxisKind;

/* A nest that runs as register tiles of its result, over packed panels of its operands. */
typedef struct Tiling {
  Loop *row, *column;
  Loops batch, depth;
  Loop *shared;    /* the one whose ranges the threads take */
  bool must_wait;  /* for the same columns in the rows above */
  Node *last_step; /* of `shared`, counted from 0, if a box is not a range of the outermost loop; else NULL */
  int height;
  Statements statements;
  Node *code;
} Tiling;

/* Such as "rows i, columns j, depth k, threads i". */
const char *tiling_text(Arena *arena, const Tiling *tiling);
