/* Lookups at distances are checked as they are used. The table reaches one element into the forces. */
/* expect: fallback */
#include <math.h>
#include <stdio.h>

enum { N = 300, ENTRIES = 50 };

void forces(int n, const double *x, const double *table, double *force) {
#pragma amt map
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double d = x[i] - x[j];
      if (d * d < 1) force[i] += d * table[(int)(sqrt(d * d) * ENTRIES)];
    }
}

int main(void) {
  static double x[N], pool[ENTRIES + N];
  for (int i = 0; i < N; i++) x[i] = i * 37 % N / 101.0;
  for (int i = 0; i < ENTRIES + N; i++) pool[i] = 1.0 / (1 + i);
  forces(N, x, pool, pool + ENTRIES - 1);
  for (int i = 0; i < ENTRIES + N; i++) printf("%a\n", pool[i]);
  return 0;
}
