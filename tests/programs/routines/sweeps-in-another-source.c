/* expect: fast */
/* with: sweeps-in-another-source/sweeps.c */
/* rows: 1 */
/* targets: cuda mpi */
/* skip: rewrite */
/* The sweeps, their static arrays and the swap all lie in another source of the line. */
#include <stdio.h>

void start(void), smooth(double weight), damp(void), swap(void);
double probe(int j, int i);

int main(void) {
  start();
#pragma amt pipeline
  for (int t = 0; t < 11; t++) {
    smooth(0.25 - t * 0.001);
    damp();
    swap();
  }
  for (int j = 0; j < 60; j += 7) printf("%a\n", probe(j, 60 - j));
  return 0;
}
