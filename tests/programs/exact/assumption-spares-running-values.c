/* expect: kept */
/* with: assumption-spares-running-values/other.c */
/* mention: private(part) */
/* assume(independent) never waives a running sum or maximum, and never lets threads share a work vector. */
#include <stdio.h>
enum { N = 20000, K = 8 };
static double in[N], out[N], table[K];
static int starts[N], kind[N];
void fill(double *to, int count, double from);

static void show(void) {
  double sum = 0;
  for (int i = 0; i < N; i++) sum += out[i] * (1 + i % 7);
  printf("%a\n", sum);
}

static void through_pointer(double *work) {
#pragma amt map assume(independent)
  for (int i = 0; i < N; i++) {
    fill(work, K, in[i]);
    out[i] = work[3];
  }
}

static void by_slots(double *masked, double *picked) {
#pragma amt map assume(independent)
  for (int i = 0; i < N; i++) {
    int slot = (int)in[i] & (K - 1);
    if (!kind[i]) continue;
    masked[slot] = i;
    for (int k = 0; k < 50; k++) out[i] += masked[slot] * k;
  }
#pragma amt map assume(independent)
  for (int i = 0; i < N; i++) {
    picked[kind[i]] = i;
    for (int k = 0; k < 50; k++) out[i] += picked[kind[i]] * k;
  }
  printf("%g %g\n", masked[1], picked[2]);
}

int main(void) {
  double part = 0, most = 0, work[K], other[K];
  for (int i = 0; i < N; i++) in[i] = i * 7 % 101, starts[i] = i % 5000 == 0, kind[i] = i % K;
#pragma amt map assume(independent)
  for (int i = 0; i < N; i++) {
    if (starts[i]) part = 0;
    if (in[i] > 3) part += in[i];
    if (in[i] > 3) out[i] = part;
  }
  show();
#pragma amt map assume(independent)
  for (int i = 0; i < N; i++) {
    if (starts[i]) most = 0;
    if (kind[i] && in[i] > most) most = in[i];
    if (kind[i]) out[i] = most;
  }
  show();
#pragma amt map assume(independent)
  for (int i = 0; i < N; i++) {
    fill(work, K, in[i]);
    out[i] = work[i % K];
  }
  show();
  through_pointer(other);
  show();
  by_slots(other, table);
  show();
#pragma amt map assume(independent)
  for (int i = 0; i < N; i++) {
    table[kind[i]] = in[i];
    for (int k = 0; k < 50; k++) out[i] += table[kind[i]] * k;
  }
  show();
  return 0;
}
