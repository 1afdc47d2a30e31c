/* expect: fast */
/* An index or a pointer that the body steps has a closed form, and keeps its last value. */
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

typedef struct {
  int nx, ny;
} Grid;

static double *scale(int n, const double *from, double *to) {
  #pragma amt map
  for (int i = 0; i < n; i++) *to++ = 2 * *from++;
  return to;
}

static int pack(const Grid *g, int pitch, const double *field, double *buffer) {
  int k = 3;
  #pragma amt map
  for (int j = 1; j < g->ny - 1; j++)
    for (int i = 1; i < g->nx - 1; i++) buffer[k++] = field[j * pitch + i];
  return k;
}

static void skip_halo(int nx, int ny, int halo, double *p) {
  #pragma amt map
  for (int j = 0; j < ny; j++) {
    for (int i = 0; i < nx; i++) *p++ += j;
    p += 2 * halo;
  }
}

static size_t interleave(size_t n, const double *re, const double *im, double *out) {
  size_t i, k;
  #pragma amt map
  for (i = 0, k = 0; i < n; i++) {
    out[k++] = re[i];
    if (im[i] > 0.5) {
      out[k++] = im[i];
      continue;
    }
    out[k] = 0;
    k += 1;
  }
  return k;
}

static void reverse(int n, const double *from, double *to) {
  #pragma amt map
  for (int i = 0, back = n; i < n;) {
    int at = --back;
    to[at] = from[i++];
  }
}

static double a[900], b[900], c[1800];

int main(void) {
  Grid g = {at_run_time(29), at_run_time(27)};
  fill(a, sizeof a);
  printf("%d\n", (int)(scale(at_run_time(899), a, b) - b));
  printf("%d\n", pack(&g, 30, a, c));
  show("c", c, sizeof c);
  skip_halo(at_run_time(26), 30, at_run_time(2), b);
  printf("%d\n", (int)interleave(at_run_time(900), a, b, c));
  reverse(at_run_time(900), c, a);
  show("a", a, sizeof a);
  show("b", b, sizeof b);
  show("c", c, sizeof c);
  return 0;
}
