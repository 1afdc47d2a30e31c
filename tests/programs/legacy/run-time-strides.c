/* expect: fast */
/* Loops over blocks, rows and columns whose stride is a variable. */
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

static int at_run_time(volatile int n) { return n; }

#define MIN(a, b) ((a) < (b) ? (a) : (b))

static int blocks(int n, int width, const double *from, double *to, double *sums) {
  int first;
  #pragma amt map
  for (first = 0; first < n; first += width) {
    int end = MIN(first + width, n);
    double sum = 0;
    for (int i = first; i < end; i++) sum += to[i] = 2 * from[i];
    sums[first / width] = sum;
  }
  return first;
}

static void short_last_block(size_t n, size_t width, double *data) {
  double work[64];
  #pragma amt map
  for (size_t first = 0; first < n; first += width) {
    size_t count = n - first < width ? n - first : width;
    for (size_t i = 0; i < count; i++) work[i] = data[first + i];
    for (size_t i = 0; i < count; i++) data[first + i] += work[count - 1 - i];
  }
}

static void tiles(int n, int side, const double *from, double *to) {
  #pragma amt map
  for (int jj = 0; jj < n; jj += side)
    for (int ii = 0; ii < n; ii += side)
      for (int j = jj; j < MIN(jj + side, n); j++)
        for (int i = ii; i < ii + side && i < n; i++) to[j * n + i] += from[i * n + j];
}

static void rows_and_columns(int nx, int ny, double *data) {
  #pragma amt map
  for (int row = (ny - 1) * nx; row >= 0; row -= nx)
    for (int i = 1; i < nx; i++) data[row + i] += data[row + i - 1];
  #pragma amt map
  for (int i = 0; i < nx; i++)
    for (int at = i + nx; at < nx * ny; at += nx) data[at] -= 0.5 * data[at - nx];
  #pragma amt map
  for (double *p = data; p < data + nx * ny; p += nx) *p = -*p;
}

static long every(int n, int step, const double *data) {
  long total = 0;
  #pragma amt reduce(+: total)
  for (int i = 1; i <= n; i += step) total += (long)(1000 * data[i - 1]);
  return total;
}

typedef struct {
  int n, width;
} Blocking;

static void from_members(const Blocking *b, double *data) {
  #pragma amt map
  for (int first = 0; first < b->n; first += b->width)
    for (int i = first; i < first + b->width; i++) data[i] += first;
}

static struct {
  double a[900], b[900], sums[100];
} all;

int main(void) {
  fill(all.a, sizeof all.a);
  printf("%d\n", blocks(at_run_time(900), at_run_time(32), all.a, all.b, all.sums));
  short_last_block(at_run_time(899), at_run_time(17), all.b);
  tiles(at_run_time(30), at_run_time(4), all.a, all.b);
  rows_and_columns(at_run_time(36), at_run_time(25), all.a);
  printf("%ld\n", every(at_run_time(900), at_run_time(7), all.a));
  from_members(&(Blocking){at_run_time(900), at_run_time(25)}, all.a);
  show("all", &all, sizeof all);
  return 0;
}
