/* What every generated program links against. Compiled once, it keeps the programs small, and hides their
 * sizes, addresses and data from both compilers. It includes nothing, to keep them quick to compile. */
#pragma once

/* The command line: whether the data holds NaNs, then the numbers that `argument` returns. */
void start(int argc, char **argv);
int argument(int index);

/* A pack of programs takes the seed of the one to run before that command line. */
long chosen_seed(int argc, char **argv);

/* A block is `count` elements, filled with repeatable values. `fields` has a letter for each member of an
 * element: f, d, e for the floating types, q for a double that sums exactly, b, h, i, l for integers of 1, 2,
 * 4 and 8 bytes. Blocks are numbered by the caller. */
void adopt(int block, const char *name, const char *fields, long count, void *memory);
void allocate(int block, const char *name, const char *fields, long count);
void *element(int block, long index);
void forget(int block); /* its contents are not shown */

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

/* Those in elsewhere.c. They read a float or a double, as `size` says. `watch` chooses a block. */
extern struct Watched {
  const char *memory;
  long count;
  int size;
} watched;
void watch(int block);
double peek_watched(long index) __attribute__((pure));
double peek_pure(const void *at, int size) __attribute__((pure));
double peek_const(const void *at, int size, int ticket) __attribute__((const));
void fill(double *work, int count, double first);

/* Printing ignores a NaN's sign and payload, and on request the sign of zero. */
void ignore_sign_of_zero(void);
void show_integer(const char *name, long long value);
void show_real(const char *name, long double value);
void show_blocks(void);
