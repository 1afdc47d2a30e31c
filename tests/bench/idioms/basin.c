/* Shallow water in a struct: three nests a step in other functions, and walls.
 * usage: basin [n] [steps] */
#include "harness.h"

typedef struct {
  int nx, ny;
  double dt, *h, *u, *v, *next;
} Basin;

#define AT(field, j, i) b->field[(j) * b->nx + (i)]

static void accelerate(Basin *b) {
  SWEEP
  for (int j = 1; j < b->ny - 1; j++)
    SIMD
    for (int i = 1; i < b->nx - 1; i++) AT(u, j, i) -= b->dt * (AT(h, j, i) - AT(h, j, i - 1));
  SWEEP
  for (int j = 1; j < b->ny - 1; j++)
    SIMD
    for (int i = 1; i < b->nx - 1; i++) AT(v, j, i) -= b->dt * (AT(h, j, i) - AT(h, j - 1, i));
}

static void reflect(Basin *b) {
  for (int j = 0; j < b->ny; j++) {
    AT(u, j, 0) = 0;
    AT(u, j, b->nx - 1) = -AT(u, j, b->nx - 2);
  }
  for (int i = 0; i < b->nx; i++) {
    AT(v, 0, i) = 0;
    AT(v, b->ny - 1, i) = -AT(v, b->ny - 2, i);
  }
}

static void flow(Basin *b) {
  SWEEP
  for (int j = 1; j < b->ny - 1; j++)
    SIMD
    for (int i = 1; i < b->nx - 1; i++)
      AT(next, j, i) = AT(h, j, i) - b->dt * (AT(u, j, i + 1) - AT(u, j, i) + AT(v, j + 1, i) - AT(v, j, i));
  double *old = b->h;
  b->h = b->next;
  b->next = old;
}

int main(int argc, char **argv) {
  int n = ARGUMENT(1, 2200), steps = ARGUMENT(2, 50);
  size_t size = (size_t)n * n;
  Basin basin = {n, n, 0.1, random_field(size), random_field(size), random_field(size), random_field(size)};
  double start = now();
  for (int t = 0; t < steps; t++) {
    accelerate(&basin);
    reflect(&basin);
    flow(&basin);
  }
  report_time(start);
  printf("%lx\n", hash_of(hash_of(0, basin.h, size), basin.u, size));
  return 0;
}
