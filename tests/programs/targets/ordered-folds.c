/* expect: fast */
/* targets: cuda mpi */
/* Reductions whose order matters, over enough points for several rounds and with rows of awkward lengths. */
#include <stdio.h>
#include <stdlib.h>

static void show(const char *name, const void *data, size_t bytes) {
  const unsigned char *p = data;
  unsigned hash = 2166136261u;
  while (bytes--) hash = (hash ^ *p++) * 16777619u;
  printf("%s %08x\n", name, hash);
}

static double *field(size_t n) {
  static unsigned seed = 3;
  double *p = malloc(n * sizeof *p);
  while (n--) p[n] = (seed = seed * 1664525u + 1013904223u) / 4294967297.0;
  return p;
}

static int at_run_time(volatile int n) { return n; }

typedef struct { unsigned a, b; } affine;
static affine compose(affine f, affine g) {
  affine h = {f.a * g.a, f.b * g.a + g.b};
  return h;
}

int main(void) {
  static const int shapes[][3] = {{3, 5, 7}, {1, 700, 801}, {90, 3, 1}, {4, 0, 9}};
  for (int s = 0; s < 4; s++) {
    int nk = at_run_time(shapes[s][0]), nj = shapes[s][1], ni = shapes[s][2], where = -1, last = -1;
    double *a = field(nk * nj * ni + 1);
    int best = 99;
    affine all = {1, 0};
#pragma amt reduce(min: best) reduce(compose: all)
    for (int k = 0; k < nk; k++)
      for (int j = 0; j < nj; j++)
        for (int i = 0; i < ni; i++) {
          int at = (k * nj + j) * ni + i, value = (int)(a[at] * 20);
          affine own = {2 * value + 1, at};
          if (value <= best) {
            best = value;
            where = at;
          }
          if (value == 7) last = at;
          all = compose(all, own);
        }
    printf("%d at %d, %u %u, %d\n", best, where, all.a, all.b, last);
    free(a);
  }
  return 0;
}
