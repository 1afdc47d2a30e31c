/* The memory that a loop touches, and the checks on it that come before the fast code. */
#ifndef PRAGMACC_GUARDS_H
#define PRAGMACC_GUARDS_H

#include "../launch/launch.h"

/* Bytes or iterations, from low to before high. */
typedef struct {
  pragmacc_int low, high;
} pragmacc_range;

/* Of an array. */
enum {
  PRAGMACC_WRITTEN = 1,    /* different subscripts must be different elements */
  PRAGMACC_UNSURE = 2,     /* the loop may not touch all that is described, so it may not be readable */
  PRAGMACC_TRUST_ROWS = 4, /* its rows are known to be apart */
  PRAGMACC_PROBED = 8,     /* all of it must be readable */
  PRAGMACC_FILLED = 16     /* the loop writes every element; said only where it may be undone */
};

typedef struct {
  pragmacc_int stride, low, high;
  int level;      /* row pointers followed before it */
  int loop, step; /* in a footprint, subscripts count from `step` times the iteration of this loop */
} pragmacc_dimension;

/* A pragmacc_array_row with one launch's values. */
typedef struct pragmacc_array {
  pragmacc_int base, size;
  pragmacc_int low, high; /* all its bytes lie from low to before high, once it is measured */
  int flags, rank, levels;
  int rows_ascend;
  pragmacc_int offsets[PRAGMACC_MAX_DIMENSIONS + 1]; /* bytes added at each level */
  pragmacc_dimension dimensions[PRAGMACC_MAX_DIMENSIONS];
} pragmacc_array;

/* Above every subscript. An empty range runs from this to its negative. */
#define PRAGMACC_NOWHERE (4 * PRAGMACC_SATURATED)

void pragmacc_describe(pragmacc_array *array, const pragmacc_array_row *row, const pragmacc_int *values);

/* The phase that checks a loop's tables of arrays, limits and pairs. */
int pragmacc_guard(pragmacc_launch *launch);
/* The same for a loop with row tables. */
int pragmacc_guard_rows(pragmacc_launch *launch);
/* The same checks for a task. */
int pragmacc_guards_hold(const pragmacc_loop *loop, const pragmacc_int *values);

/* These return 0 if the check fails. */
int pragmacc_measure(pragmacc_array *array);
/* Sets low and high to the least and greatest of the array's integers. */
int pragmacc_scan(pragmacc_array *array, int is_signed);
/* Whether no integer of a one-dimensional array is less than the one before it. */
int pragmacc_ascends(const pragmacc_array *array, int is_signed);

/* ---- Generated code needs nothing below this line. ---- */

/* guards.c */

/* Room for a loop's guarded arrays in the caller's frame, and their description. */
#define PRAGMACC_GUARDED_ARRAYS(loop)                                                                        \
  __builtin_alloca((unsigned long)(loop)->guarded * sizeof(pragmacc_array))
void pragmacc_describe_guarded(const pragmacc_loop *loop, const pragmacc_int *values, pragmacc_array *arrays);
enum { PRAGMACC_ALL_HOLD = -1 };
/* Guards are numbered as they are checked: the arrays, the limits, and the overlaps. */
int pragmacc_failed_guard(const pragmacc_loop *loop, const pragmacc_int *values, pragmacc_array *arrays);
/* Whether that result follows from the launch's values and row tables alone. */
int pragmacc_is_lasting(const pragmacc_loop *loop, const pragmacc_array *arrays, int failed_guard);
int pragmacc_pass_or_fall_back(pragmacc_launch *launch, int failed_guard);

/* verdicts.c */

/* The values that the guards read follow it. */
typedef struct {
  char *tables; /* a copy of the row tables, or NULL */
  pragmacc_int table_bytes, failed_guard;
} pragmacc_verdict;

/* NULL if there is none on the launch's values. */
pragmacc_verdict *pragmacc_find_verdict(const pragmacc_launch *launch);
/* It takes the place of the oldest. NULL if there is no memory. */
pragmacc_verdict *pragmacc_add_verdict(const pragmacc_launch *launch);

/* overlap.c */

/* Also whether the rows of each written array are apart from each other. */
int pragmacc_are_apart(pragmacc_array *arrays, int count, const pragmacc_pair_row *pairs, int pair_count);
/* In each list, both ends of the ranges ascend. */
int pragmacc_lists_meet(const pragmacc_range *a, pragmacc_int a_count, const pragmacc_range *b,
                        pragmacc_int b_count);

/* arrays.c */

/* An array of no dimensions. */
void pragmacc_describe_bytes(pragmacc_array *array, pragmacc_int base, pragmacc_int size, int flags);
void pragmacc_add_dimension(pragmacc_array *array, pragmacc_int stride, pragmacc_int low, pragmacc_int high);
/* Called for each contiguous span of an array, in the order of its subscripts; returns whether to go on. */
typedef int pragmacc_visitor(void *state, pragmacc_int low, pragmacc_int high);
int pragmacc_visit_spans(const pragmacc_array *array, pragmacc_visitor *visit, void *state);

int pragmacc_touches_nothing(const pragmacc_array *array);
/* Whether its offsets are far from overflowing. */
int pragmacc_has_sane_size(const pragmacc_array *array);

#endif
