/* expect: fast */
/* Substitution sums into one element of the array whose other elements it reads. */
#include <stdio.h>

static void show(const char *name, const void *data, size_t bytes) {
  const unsigned char *p = data;
  unsigned hash = 2166136261u;
  while (bytes--) hash = (hash ^ *p++) * 16777619u;
  printf("%s %08x\n", name, hash);
}

static int at_run_time(volatile int n) { return n; }

static void substitute(int n, long lower[n][n], long *x) {
  for (int i = 0; i < n; i++) {
    #pragma amt reduce(+: x[i])
    for (int j = 0; j < i; j++) x[i] -= lower[i][j] * x[j];
    x[i] %= 1000;
  }
}

static void factor(int n, long a[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) {
      #pragma amt reduce(+: a[i][j])
      for (int k = 0; k < j; k++) a[i][j] -= a[i][k] * a[j][k];
      a[i][j] %= 100;
    }
}

static long a[20][20], x[20];

int main(void) {
  for (int i = 0; i < 400; i++) x[i % 20] = a[i / 20][i % 20] = i * 37 % 11;
  factor(at_run_time(20), a);
  substitute(at_run_time(20), a, x);
  show("a", a, sizeof a);
  show("x", x, sizeof x);
  return 0;
}
