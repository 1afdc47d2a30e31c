/* Times pragmacc's transfers, and its kernels on resident data, beside the direct versions and a copy. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "direct.h"

void jacobi2d(int steps, int n, double a[n][n], double b[n][n]);
double *heat3d(int steps, int nx, int ny, int nz, double c0, double c1, double *u, double *v);
void hdiff(int nx, int ny, int nz, const double *in, const double *coeff, double *out, double *lap, double *flx,
           double *fly);
void vadv(int nx, int ny, int nz, double dtr, const double *u, const double *w, double *tens, double *ccol,
          double *dcol);
double dot(int n, const double *x, const double *y);
void gemm(int n, double a[n][n], double b[n][n], double c[n][n]);

typedef struct {
  double seconds, direct_seconds;
  int agrees;
} Outcome;

/* The first round also moves the data, so it is never the best. */
#define TIME_ROUNDS(best, statement)                                                                         \
  for (int round = 0; round < ROUNDS; round++) {                                                             \
    double start = device_time();                                                                            \
    statement;                                                                                               \
    (best) = fmin(best, device_time() - start);                                                              \
  }

/* Values from 1 to 2, times the scale. They depend only on the seed. */
static double *field(long count, unsigned seed, double scale) {
  double *data = malloc(count * sizeof *data);
  if (!data) {
    perror("malloc");
    exit(1);
  }
  for (long i = 0; i < count; i++) {
    seed = seed * 1664525U + 1013904223U;
    data[i] = scale * (1 + seed / 4294967296.0);
  }
  return data;
}

static int same_then_free(double *a, double *b, long count) {
  int same = memcmp(a, b, count * sizeof *a) == 0;
  free(a), free(b);
  return same;
}

static Outcome run_jacobi2d(Size size) {
  long n = size_points(size);
  double *a = field(n, 1, 1), *b = field(n, 2, 1), *expected = field(n, 1, 1);
  double direct = direct_jacobi2d(size, expected, b), best = INFINITY;
#pragma amt pipeline resident(a[0 : n], b[0 : n])
  { TIME_ROUNDS(best, jacobi2d(size.repeats, size.nx, (void *)a, (void *)b)) }
  free(b);
  return (Outcome){best, direct, same_then_free(a, expected, n)};
}

static Outcome run_heat3d(Size size) {
  long n = size_points(size);
  double *u = field(n, 1, 1), *v = field(n, 1, 1), *expected = field(n, 1, 1);
  double direct = direct_heat3d(size, 0.4, 0.1, expected), best = INFINITY;
#pragma amt pipeline resident(u[0 : n], v[0 : n])
  { TIME_ROUNDS(best, heat3d(2 * size.repeats, size.nx, size.ny, size.nz, 0.4, 0.1, u, v)) }
  free(v);
  return (Outcome){best, direct, same_then_free(u, expected, n)};
}

static Outcome run_hdiff(Size size) {
  long n = size_points(size);
  double *in = field(n, 1, 1), *coeff = field(n, 2, 0.01), *out = field(n, 3, 1), *expected = field(n, 3, 1);
  double *scratch = field(3 * n, 4, 1), direct = direct_hdiff(size, in, coeff, expected), best = INFINITY;
#pragma amt pipeline resident(in[0 : n], coeff[0 : n], out[0 : n], scratch[0 : 3 * n])
  {
    TIME_ROUNDS(best, for (int repeat = 0; repeat < size.repeats; repeat++)
                          hdiff(size.nx, size.ny, size.nz, in, coeff, out, scratch, scratch + n, scratch + 2 * n))
  }
  free(in), free(coeff), free(scratch);
  return (Outcome){best, direct, same_then_free(out, expected, n)};
}

static Outcome run_vadv(Size size) {
  long n = size_points(size);
  double *u = field(n, 1, 1), *w = field(n, 2, 0.01), *tens = field(n, 3, 0.01), *expected = field(n, 3, 0.01);
  double *scratch = field(2 * n, 4, 1), direct = direct_vadv(size, 0.15, u, w, expected), best = INFINITY;
#pragma amt pipeline resident(u[0 : n], w[0 : n], tens[0 : n], scratch[0 : 2 * n])
  {
    TIME_ROUNDS(best, for (int repeat = 0; repeat < size.repeats; repeat++)
                          vadv(size.nx, size.ny, size.nz, 0.15, u, w, tens, scratch, scratch + n))
  }
  free(u), free(w), free(scratch);
  return (Outcome){best, direct, same_then_free(tens, expected, n)};
}

static Outcome run_dot(Size size) {
  int n = size.nx;
  double *x = field(n, 1, 1), *y = field(n, 2, 1), expected, result = 0;
  double direct = direct_dot(size, x, y, &expected), best = INFINITY;
#pragma amt pipeline resident(x[0 : n], y[0 : n])
  { TIME_ROUNDS(best, for (int repeat = 0; repeat < size.repeats; repeat++) result = dot(n, x, y)) }
  free(x), free(y);
  return (Outcome){best, direct, fabs(result / expected - 1) < 1e-10};
}

static const struct {
  const char *name;
  Outcome (*run)(Size size);
  int streams; /* arrays read or written in one repeat */
  Size sizes[2];
} benchmarks[] = {
    {"jacobi2d", run_jacobi2d, 4, {{8192, 8192, 1, 10}, {70, 70, 1, 2}}},
    {"heat3d", run_heat3d, 4, {{512, 384, 320, 10}, {37, 20, 11, 2}}},
    {"hdiff", run_hdiff, 3, {{1024, 768, 80, 20}, {41, 19, 5, 2}}},
    {"vadv", run_vadv, 4, {{1024, 768, 80, 10}, {21, 11, 7, 2}}},
    {"dot", run_dot, 2, {{1 << 27, 1, 1, 20}, {5000, 1, 1, 2}}},
};

static double gigabytes(Size size, int streams) { return 1e-9 * sizeof(double) * streams * size_points(size) * size.repeats; }

static double round_trip(Size size) {
  long n = size_points(size);
  double *a = field(n, 1, 1), best = INFINITY;
  for (int round = 0; round < ROUNDS; round++) {
    double start = device_time();
#pragma amt map
    for (long i = 0; i < n; i++) a[i] += 1;
    best = fmin(best, device_time() - start);
  }
  free(a);
  return best;
}

static void time_transfers(Size size) {
  double moved = gigabytes(size, 2);
  printf("transfers at %.1f GB/s; cudaMemcpy has %.1f, or %.1f from pinned memory\n", moved / round_trip(size),
         moved / direct_round_trip(size, 0), moved / direct_round_trip(size, 1));
}

static int time_product(int n) {
  Size size = {n, n, 1, 1};
  long count = size_points(size);
  double *a = field(count, 1, 1), *b = field(count, 2, 1), *c = field(count, 3, 1), *expected = field(count, 3, 1);
  double direct = direct_gemm(size, a, b, expected), library = library_gemm(size, a, b), best = INFINITY;
#pragma amt pipeline resident(a[0 : count], b[0 : count], c[0 : count])
  { TIME_ROUNDS(best, gemm(n, (void *)a, (void *)b, (void *)c)) }
  int agrees = same_then_free(c, expected, count);
  printf("gemm at %.0f GFLOP/s, %.2f of direct, ", 2e-9 * n * count / best, direct / best);
  printf(isinf(library) ? "no cuBLAS" : "%.2f of cuBLAS", library / best);
  puts(agrees ? "  agree" : "  DIFFER");
  free(a), free(b);
  return agrees;
}

int main(int argc, char **argv) {
  int is_small = argc > 1 && strcmp(argv[1], "small") == 0, status = 0;
  Size copied = benchmarks[0].sizes[is_small];
  double copy = gigabytes(copied, 2) / direct_copy(copied);
  printf("%s copies at %.0f GB/s\n", device_name(), copy);
  time_transfers((Size){copied.nx, copied.ny, 1, 1});
  printf("%-10s %9s %8s %12s %12s  %s\n", "kernel", "GB/s", "of copy", "direct GB/s", "over direct", "results");
  for (size_t i = 0; i < sizeof benchmarks / sizeof *benchmarks; i++) {
    Size size = benchmarks[i].sizes[is_small];
    Outcome outcome = benchmarks[i].run(size);
    double moved = gigabytes(size, benchmarks[i].streams), speed = moved / outcome.seconds;
    printf("%-10s %9.1f %7.0f%% %12.1f %12.2f  %s\n", benchmarks[i].name, speed, 100 * speed / copy,
           moved / outcome.direct_seconds, outcome.direct_seconds / outcome.seconds, outcome.agrees ? "agree" : "DIFFER");
    status |= !outcome.agrees;
  }
  return status | !time_product(is_small ? 70 : 4096);
}
