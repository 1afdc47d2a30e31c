/* The same sweeps on deferred arrays with -DDEFERRED, else on variable-length ones.
 * usage: deferred tiled|untiled|parameter|serial|growth */
#include "clock.h"
#include <pragmacc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef DEFERRED
#define GRID(name, ny, nx)                  \
  double name[__dace_defer][__dace_defer];  \
  size_t name##_size[2] = {0, 0}
#define ALLOCATE(name, ny, nx) dace_write_size(name, ny, nx)
#define PARAMETER(name) double name[__dace_defer][__dace_defer], const size_t name##_size[2]
#define ARGUMENT(name) name, name##_size
#else
#define GRID(name, ny, nx) double(*name)[nx]
#define ALLOCATE(name, ny, nx) name = calloc(ny, sizeof *name)
#define PARAMETER(name) double name[ny][nx]
#define ARGUMENT(name) name
#endif

#define INTERIOR                  \
  for (int j = 1; j < ny - 1; j++) \
    for (int i = 1; i < nx - 1; i++)
#define MEAN(a) 0.25 * (a[j - 1][i] + a[j + 1][i] + a[j][i - 1] + a[j][i + 1])

static void sweep(int ny, int nx, PARAMETER(out), PARAMETER(in)) {
#pragma amt stencil
  INTERIOR out[j][i] = MEAN(in);
}

static double relax(const char *how, int ny, int nx, int steps, double *start) {
  GRID(u, ny, nx);
  GRID(v, ny, nx);
  ALLOCATE(u, ny, nx);
  ALLOCATE(v, ny, nx);
  INTERIOR u[j][i] = v[j][i] = (j * 7 + i * 3) % 11;
  *start = now();
  if (strcmp(how, "tiled") == 0) {
#pragma amt stencil
    for (int t = 0; t < steps; t++) {
      INTERIOR v[j][i] = MEAN(u);
      INTERIOR u[j][i] = MEAN(v);
    }
  } else if (strcmp(how, "untiled") == 0) {
#pragma amt stencil time_tile(1)
    for (int t = 0; t < steps; t++) {
      INTERIOR v[j][i] = MEAN(u);
      INTERIOR u[j][i] = MEAN(v);
    }
  } else if (strcmp(how, "parameter") == 0) {
    for (int t = 0; t < steps; t++) {
      sweep(ny, nx, ARGUMENT(v), ARGUMENT(u));
      sweep(ny, nx, ARGUMENT(u), ARGUMENT(v));
    }
  } else {
    for (int t = 0; t < steps / 4; t++) {
      INTERIOR v[j][i] = MEAN(u);
      INTERIOR u[j][i] = MEAN(v);
    }
  }
  return u[ny / 2][nx / 2];
}

/* Against a vector that doubles. */
static double grow(long count) {
#ifdef DEFERRED
  double list[__dace_defer];
  size_t list_size[1] = {0};
#else
  double *list = NULL;
#endif
  for (long n = 1; n <= count; n++) {
#ifdef DEFERRED
    dace_write_size(list, n);
#else
    if ((n & (n - 1)) == 0) list = realloc(list, 2 * n * sizeof *list);
#endif
    list[n - 1] = n;
  }
  return list[count / 2];
}

int main(int argc, char **argv) {
  int side = argc > 2 ? atoi(argv[2]) : 3000;
  double start = now();
  double result = strcmp(argv[1], "growth") == 0 ? grow(10000000) : relax(argv[1], side, side + 2, 48, &start);
  fprintf(stderr, "seconds %g\n", now() - start);
  printf("%.17g\n", result);
  return 0;
}
