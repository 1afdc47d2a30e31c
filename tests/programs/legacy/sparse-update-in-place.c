/* expect: fast */
/* explain: the offsets in start ascend */
/* Rows that an ascending table of offsets delimits are apart. */
#include <stdio.h>

static void show(const char *name, const void *data, size_t bytes) {
  const unsigned char *p = data;
  unsigned hash = 2166136261u;
  while (bytes--) hash = (hash ^ *p++) * 16777619u;
  printf("%s %08x\n", name, hash);
}

static void fill(void *data, size_t bytes) { /* with doubles in [0, 1) */
  static unsigned seed = 7;
  double *p = data;
  for (; bytes; bytes -= sizeof *p) *p++ = (seed = seed * 1664525u + 1013904223u) / 4294967297.0;
}

static void scale_rows(int n, const int *start, const double *factor, double *value) {
  #pragma amt map
  for (int row = 0; row < n; row++)
    for (int k = start[row]; k < start[row + 1]; k++) value[k] *= factor[row];
}

typedef struct {
  size_t rows, *start;
  double *value;
} Matrix;

static void normalise(const Matrix *m) {
  #pragma amt map
  for (size_t row = 0; row < m->rows; row++) {
    size_t first = m->start[row], count = m->start[row + 1] - first;
    double sum = 0;
    for (size_t k = 0; k < count; k++) sum += m->value[first + k];
    for (size_t k = first; k < m->start[row + 1]; k++) m->value[k] /= sum;
  }
}

static void number(int n, const int *start, double *value) {
  #pragma amt map
  for (int row = n; row >= 1; row--)
    for (int k = start[row - 1]; k <= start[row] - 1; k++) value[k] = row;
}

static void divide_by_first(int n, const int *start, double *value) {
  #pragma amt map
  for (int row = 0; row < n; row++) {
    if (start[row] == start[row + 1]) continue;
    double first = value[start[row]];
    for (int k = start[row]; k < start[row + 1]; k++) value[k] /= first;
  }
}

enum { N = 211 };
static int start[N + 1];
static size_t wide_start[N + 1];
static double value[5 * N], factor[N], owner[5 * N];

int main(void) {
  fill(value, sizeof value);
  fill(factor, sizeof factor);
  for (int row = 0; row < N; row++) wide_start[row + 1] = start[row + 1] = start[row] + row % 5;
  scale_rows(N, start, factor, value);
  normalise(&(Matrix){N, wide_start, value});
  divide_by_first(N, start, value);
  number(N, start, owner);
  show("value", value, sizeof value);
  show("owner", owner, sizeof owner);
  return 0;
}
