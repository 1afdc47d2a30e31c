/* What one repeated launch costs: a loop of two iterations, on one thread or on two.
 * usage: launches 1|2
 */
#include "clock.h"

#include <stdio.h>

enum { CALLS = 1000000, APART = 64 };

static void on_one_thread(int n, double *to, const double *from) {
#pragma amt map threads(1)
  for (int i = 0; i < n; i++) to[i * APART] += from[i];
}

static void on_two_threads(int n, double *to, const double *from) {
#pragma amt map threads(2)
  for (int i = 0; i < n; i++) to[i * APART] += from[i];
}

int main(int argc, char **argv) {
  static double to[2 * APART], from[APART] = {1, 2};
  /* Through this the compiler cannot specialise the loop, as it could not in another file. */
  void (*volatile launch)(int, double *, const double *) =
      argc > 1 && argv[1][0] == '2' ? on_two_threads : on_one_thread;
  double start = now();
  for (int call = 0; call < CALLS; call++) launch(2, to, from);
  fprintf(stderr, "seconds %.6f\n", now() - start);
  printf("%g\n", to[0] + to[APART]);
  return 0;
}
