/* Times one loop of each common kind on resident data, on whichever target the environment picks. A line has
 * the loop's name, its milliseconds, the GB/s of the bytes that it must move, and a hash of its results. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "direct.h"

enum { STEPS = 2, LEVELS = 32, BINS = 256, ROW_ENTRIES = 8, SMALL_SIDE = 64, SMALL_STEPS = 10 };
enum { OPENING_STEPS = 50 }; /* after which the cost model finds it worth while to start CUDA */

/* The fields are n by n. Only `out` and `counts` are written. */
static int n;
static double *x, *y, *out, **x_rows, **out_rows;
static int *neighbour, *starts, *counts;

static double triad(void) {
#pragma amt map
  for (int i = 0; i < n * n; i++) out[i] = x[i] + 0.5 * y[i];
  return 0;
}

static double five_points(void) {
#pragma amt stencil
  for (int j = 1; j < n - 1; j++)
    for (int i = 1; i < n - 1; i++)
      out[j * n + i] = x[j * n + i] + x[j * n + i - 1] + x[j * n + i + 1] + x[(j - 1) * n + i] + x[(j + 1) * n + i];
  return 0;
}

static double periodic(void) {
#pragma amt stencil
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      out[j * n + i] = x[j * n + (i + 1) % n] + x[j * n + (i + n - 1) % n] + x[(j + 1) % n * n + i] +
                       x[(j + n - 1) % n * n + i];
  return 0;
}

static double row_pointers(void) {
#pragma amt stencil
  for (int j = 1; j < n - 1; j++)
    for (int i = 1; i < n - 1; i++)
      out_rows[j][i] = x_rows[j][i - 1] - x_rows[j][i + 1] + x_rows[j - 1][i] + x_rows[j + 1][i];
  return 0;
}

static double transpose(void) {
#pragma amt map
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) out[j * n + i] = x[i * n + j];
  return 0;
}

static double dot(void) {
  double sum = 0;
#pragma amt reduce(+: sum)
  for (int i = 0; i < n * n; i++) sum += x[i] * y[i];
  return sum;
}

static double residual(void) {
  double sum = 0;
#pragma amt stencil reduce(+: sum)
  for (int j = 1; j < n - 1; j++)
    for (int i = 1; i < n - 1; i++) {
      double change = x[j * n + i - 1] + x[j * n + i + 1] + x[(j - 1) * n + i] + x[(j + 1) * n + i] - 4 * x[j * n + i];
      out[j * n + i] = x[j * n + i] + 0.2 * change;
      sum += change * change;
    }
  return sum;
}

static double sum_of_levels(void) {
  int rows = n / LEVELS;
  double sum = 0;
#pragma amt reduce(+: sum)
  for (int k = 0; k < LEVELS; k++)
    for (int j = 0; j < rows; j++)
      for (int i = 0; i < n; i++) sum += x[(k * rows + j) * n + i] * y[(k * rows + j) * n + i];
  return sum;
}

static double maximum(void) {
  double most = 0;
#pragma amt reduce(max: most)
  for (int j = 1; j < n - 1; j++)
    for (int i = 1; i < n - 1; i++) most = fmax(most, fabs(x[j * n + i] - y[j * n + i]));
  return most;
}

static double place_of_least(void) {
  double least = INFINITY;
  int place = 0;
#pragma amt reduce(min: least)
  for (int i = 0; i < n * n; i++)
    if (x[i] < least) least = x[i], place = i;
  return least + place;
}

static double histogram(void) {
#pragma amt reduce(+: counts[0:BINS])
  for (int i = 0; i < n * n; i++) counts[(int)((x[i] - 1) * BINS)]++;
  return 0;
}

static double matrix_vector(void) {
#pragma amt map
  for (int j = 0; j < n; j++) {
    double sum = 0;
    for (int i = 0; i < n; i++) sum += x[j * n + i] * y[i];
    out[j] = sum;
  }
  return 0;
}

static double sparse_product(void) {
#pragma amt map
  for (int j = 0; j < n * n / ROW_ENTRIES; j++) {
    double sum = 0;
    for (int k = starts[j]; k < starts[j + 1]; k++) sum += x[k] * y[neighbour[k]];
    out[j] = sum;
  }
  return 0;
}

static double scatter_add(void) {
#pragma amt reduce(+: out[0:n * n]) ordered
  for (int i = 0; i < n * n; i++) out[neighbour[i]] += x[i];
  return 0;
}

/* A column's levels are contiguous, and it has a work array. */
static double columns(void) {
  double work[LEVELS];
#pragma amt map private(work)
  for (int c = 0; c < n * n / LEVELS; c++) {
    work[0] = x[c * LEVELS];
    for (int k = 1; k < LEVELS; k++) work[k] = x[c * LEVELS + k] - 0.5 * work[k - 1];
    for (int k = 0; k < LEVELS; k++) out[c * LEVELS + k] = work[k] + work[LEVELS - 1];
  }
  return 0;
}

static double wavefront(void) {
#pragma amt dp
  for (int j = 1; j < n; j++)
    for (int i = 1; i < n; i++) out[j * n + i] = x[j * n + i] + 0.25 * (out[j * n + i - 1] + out[(j - 1) * n + i]);
  return 0;
}

/* The host waits for a result in each step. */
static double small_steps(void) {
  double scale = 1;
  for (int step = 0; step < SMALL_STEPS; step++) {
    double most = 0;
#pragma amt reduce(max: most)
    for (int i = 0; i < SMALL_SIDE * SMALL_SIDE; i++) most = fmax(most, out[i] = scale * x[i]);
    scale = 1 / most;
  }
  return scale;
}

#define PATTERN(name, bytes) {#name, name, bytes}

static const struct {
  const char *name;
  double (*run)(void);
  double bytes; /* for each element of a field */
} patterns[] = {PATTERN(triad, 24),         PATTERN(five_points, 16),   PATTERN(periodic, 16),
                PATTERN(row_pointers, 16),  PATTERN(transpose, 16),     PATTERN(dot, 16),
                PATTERN(residual, 16),      PATTERN(sum_of_levels, 16), PATTERN(maximum, 16),
                PATTERN(place_of_least, 8), PATTERN(histogram, 8),      PATTERN(matrix_vector, 8),
                PATTERN(sparse_product, 21.5), PATTERN(scatter_add, 28), PATTERN(columns, 16),
                PATTERN(wavefront, 16),     PATTERN(small_steps, 0)};

static void *allocate(long count, size_t size) {
  void *memory = calloc(count, size);
  if (memory) return memory;
  perror("calloc");
  exit(1);
}

static void fill(void) {
  unsigned seed = 1;
  x = allocate(n * n, sizeof *x), y = allocate(n * n, sizeof *y), out = allocate(n * n, sizeof *out);
  x_rows = allocate(n, sizeof *x_rows), out_rows = allocate(n, sizeof *out_rows);
  neighbour = allocate(n * n, sizeof *neighbour), counts = allocate(BINS, sizeof *counts);
  starts = allocate(n * n / ROW_ENTRIES + 1, sizeof *starts);
  for (int i = 0; i < n * n; i++) {
    x[i] = 1 + (seed = seed * 1664525U + 1013904223U) / 4294967296.0;
    y[i] = 3 - x[i] / 2;
    neighbour[i] = abs(i - (int)(seed >> 24));
  }
  for (int j = 0; j < n; j++) x_rows[j] = x + j * n, out_rows[j] = out + j * n;
  for (int j = 0; j <= n * n / ROW_ENTRIES; j++) starts[j] = j * ROW_ENTRIES;
}

/* The first round also moves the data, so it is never the best. */
static void time_pattern(int number) {
  double best = INFINITY, result = 0;
  for (int round = 0; round < ROUNDS; round++) {
    double start = device_time();
    for (int step = 0; step < STEPS; step++) result = patterns[number].run();
    best = fmin(best, (device_time() - start) / STEPS);
  }
#pragma amt move host(out[0:n * n], counts[0:BINS])
  unsigned long hash = hash_of(out, sizeof *out * n * n, hash_of(&result, sizeof result, 0));
  printf("%s %.3f %.0f %lx\n", patterns[number].name, 1e3 * best, 1e-9 * patterns[number].bytes * n * n / best,
         hash_of(counts, BINS * sizeof *counts, hash));
}

int main(int argc, char **argv) {
  n = argc > 1 && strcmp(argv[1], "small") == 0 ? SMALL_SIDE : 6144;
  fill();
#pragma amt pipeline resident(x[0:n * n], y[0:n * n], out[0:n * n], neighbour[0:n * n], counts[0:BINS], starts[0:n * n / ROW_ENTRIES + 1])
  {
    for (int step = 0; step < OPENING_STEPS; step++) triad();
    for (int number = 0; number < (int)(sizeof patterns / sizeof *patterns); number++)
      if (argc < 3 || strcmp(argv[2], patterns[number].name) == 0) time_pattern(number);
  }
  return 0;
}
