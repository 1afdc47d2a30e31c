/* A time loop with point sources, copied edges, and reductions that are called inside expressions. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  int nx, ny;
  double dt, *u, *v;
} Model;

static double largest(int n, const double *a) {
  double most = 0;
#pragma amt reduce(max: most)
  for (int i = 0; i < n; i++) most = fmax(most, fabs(a[i]));
  return most;
}

static double spread(int n, const double *a) { return sqrt(largest(n, a)); }

static void wrap(const Model *m, double *f) {
  memcpy(f, &f[m->nx * (m->ny - 2)], m->nx * sizeof *f);
  memcpy(&f[m->nx * (m->ny - 1)], &f[m->nx], m->nx * sizeof *f);
}

static double advance(Model *m, int steps, const int *at, int sources) {
  int n = m->nx * m->ny, nx = m->nx;
  double *u = m->u, *v = m->v, heard = 0;
  for (int t = 0; t < steps; t++) {
    for (int s = 0; s < sources; s++) {
      if (s == 1) continue;
      for (int side = 0; side < 2; side++) u[at[s] + side] += m->dt;
    }
    wrap(m, u);
#pragma amt stencil
    for (int i = nx; i < n - nx; i++) v[i] = u[i - nx] + u[i + nx] - 2 * u[i];
#pragma amt map
    for (int i = 0; i < n; i++) u[i] += 0.25 * v[i];
    m->dt = 0.5 * m->dt + 1 / (1 + spread(n, u));
    heard += largest(n, v) / largest(n, u);
    if (spread(n, v) > 1e9 * m->dt) break;
  }
  return heard;
}

int main(int argc, char **argv) {
  enum { NX = 16, NY = 1000, MOST_SOURCES = 100 };
  static double u[NX * NY], v[NX * NY];
  Model model = {NX, NY, 1, u, v};
  int at[MOST_SOURCES];
  if (argc != 3) return 2;
  for (int s = 0; s < MOST_SOURCES; s++) at[s] = (s * 7717 + 20) % (NX * NY - 1);
  double sum = advance(&model, atoi(argv[1]), at, atoi(argv[2]));
  for (int i = 0; i < NX * NY; i++) sum += u[i] * (i % 7 + 1);
  printf("%a\n", sum);
  return 0;
}
