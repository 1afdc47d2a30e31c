/* expect: same */
/* Sums that the normal form holds in scalars are given one array, and then an array that their terms read. */
#include <stdio.h>
enum { N = 600 };
static double x[N], f[N], g[N];

void pull(int n, const double *at, const double *own, double *along, double *across) {
#pragma amt map
  for (int i = 0; i < n; i++) {
    along[i] = own[i];
    across[i] = 1;
    for (int j = 0; j < n; j++) {
      along[i] += at[j] * 0.5;
      across[i] -= at[j] * i;
    }
  }
}

void feed_back(int n, const double *at, const double *own, double *sum) {
#pragma amt map
  for (int i = 0; i < n; i++) {
    sum[i] = 1;
    for (int j = 0; j < n; j++) sum[i] += at[j] * own[i] / n;
  }
}

int main(void) {
  for (int i = 0; i < N; i++) x[i] = i % 17 / 16.0;
  pull(N, x, x, f, f);
  printf("%a\n", f[77]);
  pull(N, x, f, f, g);
  printf("%a %a\n", f[77], g[77]);
  feed_back(N, x, g, g);
  printf("%a\n", g[77]);
  return 0;
}
