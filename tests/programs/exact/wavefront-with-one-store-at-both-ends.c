/* expect: same */
/* An element is stored before the inner loops and again after them, and later rows read the second value. */
#include <stdio.h>

enum { N = 40 };
static double a[N][N], table[N][N], ends[N];

static void three_loops(int j) {
#pragma amt dp
  for (int i = 0; i < N - 3; i++) {
    table[i][j] = a[i][j];
    for (int l = 0; l < 3; l++)
      for (int k = 0; k < 3; k++) table[i][j] += table[l][k] * a[i + l][j + k];
    table[i][j] = table[i][j] / 8;
  }
}

static void two_loops(void) {
#pragma amt dp
  for (int i = 1; i < N; i++) {
    ends[i] = i;
    for (int j = 1; j < N; j++) table[i][j] = table[i][j - 1] / 2 + ends[i - 1];
    ends[i] = table[i][N - 1] / 4;
  }
}

static void with_a_list(void) {
  double f[2] = {1, 2};
#pragma amt dp
  for (int k = 0; k < N; k++) {
    const double d[2] = {f[0] / 64 + a[k][0], a[k][1]};
    for (int e = 0; e < 2; e++) f[e] += d[e];
  }
  printf("%a %a\n", f[0], f[1]);
}

int main(void) {
  for (int at = 0; at < N * N; at++) a[at / N][at % N] = table[at / N][at % N] = 1.0 / (1 + at % 11);
  for (int j = 0; j < 3; j++) three_loops(j);
  for (int i = 0; i < N; i++) printf("%a %a %a\n", table[i][0], table[i][1], table[i][2]);
  two_loops();
  for (int i = 0; i < N; i++) printf("%a %a\n", table[i][2], ends[i]);
  with_a_list();
  return 0;
}
