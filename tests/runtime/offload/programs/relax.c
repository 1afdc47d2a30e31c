/* usage: relax ROWS STEPS [exit|abort|print]. A time loop with a boundary loop and a sum after it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef CLAUSES
#define CLAUSES
#endif
#define SAY(text) _Pragma(#text)
#define SWEEP(clauses) SAY(amt stencil name(sweep) clauses)

enum { COLUMNS = 64 };

int main(int argc, char **argv) {
  int rows = atoi(argv[1]), steps = atoi(argv[2]);
  const char *event = argc > 3 ? argv[3] : "";
  int prints = !strcmp(event, "print"), exits = !strcmp(event, "exit"), aborts = !strcmp(event, "abort");
  double(*u)[COLUMNS] = malloc(rows * sizeof *u), (*v)[COLUMNS] = malloc(rows * sizeof *v), sum = 0;
  unsigned long hash = 0;
  for (int j = 0; j < rows; j++)
    for (int i = 0; i < COLUMNS; i++) u[j][i] = v[j][i] = (j * 7 + i * 3) % 11 / 3.0;
  for (int t = 0; t < steps; t++) {
    SWEEP(CLAUSES)
    for (int j = 1; j < rows - 1; j++)
      for (int i = 1; i < COLUMNS - 1; i++) v[j][i] = 0.3 * u[j - 1][i] + 0.3 * u[j + 1][i] + 0.4 * u[j][i - 1];
    for (int j = 1; j < rows - 1; j++) v[j][0] = v[j][1];
    double(*swapped)[COLUMNS] = u;
    u = v;
    v = swapped;
    if (prints) fprintf(stderr, "step %d\n", t);
    if (exits && t == 2) exit(7);
    if (aborts && t == 2) abort();
  }
#pragma amt reduce(+ : sum) name(sum)
  for (int j = 0; j < rows; j++)
    for (int i = 0; i < COLUMNS; i++) sum += u[j][i];
  for (int j = 0; j < rows; j++)
    for (int i = 0; i < COLUMNS; i++) hash = hash * 31 + (unsigned long)(u[j][i] * 0x1p50);
  printf("%lx\n%.17g\n", hash, sum);
  free(u), free(v);
  return 0;
}
