/* usage: layouts list|rows|scatter SIDE STEPS. One relaxation, over a list of wet cells, over row pointers, or
 * over faces that add to the cells beside them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void over_a_list(int n, int steps, double *u, double *v) {
  int *wet = malloc(n * n * sizeof *wet), count = 0;
  for (int c = n; c < n * n - n; c++)
    if (c % n > 0 && c % n < n - 1 && c % 7) wet[count++] = c;
  for (int t = 0; t < steps; t++) {
#pragma amt map
    for (int k = 0; k < count; k++) {
      int c = wet[k];
      v[c] = 0.25 * (u[c - 1] + u[c + 1] + u[c - n] + u[c + n]);
    }
    double *swapped = u;
    u = v;
    v = swapped;
  }
  free(wet);
}

static void over_rows(int n, int steps, double *first, double *second) {
  double **rows = malloc(2 * n * sizeof *rows), **u = rows, **v = rows + n;
  for (int j = 0; j < n; j++) u[j] = first + j * n, v[j] = second + j * n;
  for (int t = 0; t < steps; t++) {
#pragma amt stencil
    for (int j = 1; j < n - 1; j++)
      for (int i = 1; i < n - 1; i++) v[j][i] = 0.25 * (u[j][i - 1] + u[j][i + 1] + u[j - 1][i] + u[j + 1][i]);
    double **swapped = u;
    u = v;
    v = swapped;
  }
  free(rows);
}

#ifndef WITHOUT_FACES
static void over_faces(int n, int steps, double *u, double *v) {
  int faces = 2 * (n * n - n), *left = malloc(2 * faces * sizeof *left), *right = left + faces;
  for (int f = 0; f < faces; f++) left[f] = f / 2, right[f] = f / 2 + (f % 2 ? n : 1);
  for (int t = 0; t < steps; t++) {
#pragma amt reduce(+: v) ordered
    for (int f = 0; f < faces; f++) {
      double flux = 0.1 * (u[left[f]] - u[right[f]]);
      v[left[f]] -= flux;
      v[right[f]] += flux;
    }
#pragma amt map
    for (int c = 0; c < n * n; c++) u[c] = 0.5 * (u[c] + v[c]);
  }
  free(left);
}
#endif

int main(int argc, char **argv) {
  int n = atoi(argv[argc - 2]), steps = atoi(argv[argc - 1]);
  double *u = malloc(n * n * sizeof *u), *v = malloc(n * n * sizeof *v);
  unsigned long hash = 0;
  for (int c = 0; c < n * n; c++) u[c] = v[c] = c * 7 % 11 / 3.0;
  if (!strcmp(argv[1], "list")) over_a_list(n, steps, u, v);
  if (!strcmp(argv[1], "rows")) over_rows(n, steps, u, v);
#ifndef WITHOUT_FACES
  if (!strcmp(argv[1], "scatter")) over_faces(n, steps, u, v);
#endif
  for (int c = 0; c < n * n; c++) hash = hash * 31 + (unsigned long)((u[c] + 100) * 0x1p45);
  printf("%lx\n", hash);
  free(u), free(v);
  return 0;
}
