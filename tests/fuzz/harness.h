/* What every generated program links against. Compiled once, it keeps the programs small, and hides their
 * sizes, addresses and data from both compilers. It includes nothing, to keep them quick to compile. */
#pragma once

/* The command line: whether the data holds NaNs, then the numbers that `argument` returns. */
void start(int argc, char **argv);
int argument(int index);

/* A block is `count` elements, filled with repeatable values. `fields` has a letter for each member of an
 * element: f, d, e for the floating types, q for a double that sums exactly, b, h, i, l for integers of 1, 2,
 * 4 and 8 bytes. Blocks are numbered by the caller. */
void adopt(int block, const char *name, const char *fields, long count, void *memory);
void allocate(int block, const char *name, const char *fields, long count);
void *element(int block, long index);

/* These refill a block of ints. */
void make_indices(int block, int limit);
void make_permutation(int block, int count);
void make_row_starts(int block, int limit);

/* A table of `count` pointers, `step` bytes apart, then rearranged. */
enum RowOrder { ROWS_ASCENDING, ROWS_DESCENDING, ROWS_SHUFFLED, ROWS_ONE_SHARED };
void *rows(void *first, long count, long step, int order);

/* Pure functions whose bodies the compiler cannot see. */
double opaque(double x);
double opaque_const(double x) __attribute__((const));

/* Printing ignores a NaN's sign and payload, and on request the sign of zero. */
void ignore_sign_of_zero(void);
void show_integer(const char *name, long long value);
void show_real(const char *name, long double value);
void show_blocks(void);
