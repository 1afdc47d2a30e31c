/* expect: fast */
/* explain: j, j <= n: wavefront */
/* explain: jams */
/* explain: j by 2 in each iteration of i */
/* explain: jams */
/* explain: wavefront */
/* explain: in registers */
/* Wavefronts with stores at the ends of rows, live counters, a wide skew, three loops, a triangle, and parallel rows. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void show(const void *data, size_t bytes) {
  const unsigned char *p = data;
  unsigned hash = 2166136261u;
  while (bytes--) hash = (hash ^ *p++) * 16777619u;
  printf("%08x\n", hash);
}
static void fill(void *data, size_t bytes) {
  static unsigned seed = 7;
  for (double *p = data; bytes; bytes -= sizeof *p) *p++ = (seed = seed * 1664525u + 1013904223u) / 4294967297.0;
}
static int at_run_time(volatile int n) { return n; }

static double h[40][300], cube[12][30][50], last[40];
static int i, j;

static double with_ends(int m, int n) {
  double cell = -1;
  #pragma amt dp
  for (i = 1; i <= m; i++) {
    double gap = 0.01 * i;
    h[i][0] = h[i - 1][0] - gap;
    for (j = 1; j <= n; j++) {
      cell = fmax(h[i - 1][j - 1] + h[i][j], h[i][j - 1] - gap);
      h[i][j] = 0.5 * cell;
    }
    last[i] = last[i - 1] + h[i][n];
  }
  return cell + i + 1000 * j;
}

static void wide(int m, int n) {
  #pragma amt dp
  for (int i = m - 2; i >= 0; i--)
    for (int j = 1; j < n - 2; j++) h[i][j] = 0.3 * h[i + 1][j + 2] + 0.6 * h[i][j - 1];
}

static void three_deep(int nk, int nj, int ni) {
  #pragma amt dp
  for (int k = 1; k < nk - 1; k++) {
    cube[k][0][0] += 1;
    for (int j = 1; j < nj - 1; j++)
      for (int i = 1; i < ni - 1; i++)
        cube[k][j][i] = 0.2 * (cube[k - 1][j + 1][i] + cube[k][j - 1][i + 1] + cube[k][j][i - 1] + cube[k + 1][j][i] + cube[k][j + 1][i]);
    cube[k][nj - 1][0] *= 2;
  }
}

static void triangle(int n) {
  #pragma amt dp
  for (int i = n - 2; i >= 0; i--)
    for (int j = i + 1; j < n; j++) h[i][j] = 0.4 * (h[i + 1][j] + h[i][j - 1]) + 0.1 * h[i + 1][j - 1];
}

static void eliminate(int n) {
  #pragma amt dp
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      h[i][k] /= 4 + h[k][k];
      for (int j = k + 1; j < n; j++) h[i][j] -= h[i][k] * h[k][j];
    }
}

int main(void) {
  fill(h, sizeof h), fill(cube, sizeof cube);
  for (int n = 0; n < 300; n += n < 3 ? 1 : 74) {
    printf("%a\n", with_ends(at_run_time(39 - n % 7), n));
    wide(at_run_time(40), n);
    three_deep(at_run_time(12), 1 + n % 30, n % 51);
    triangle(n % 41);
    show(h, sizeof h), show(cube, sizeof cube), show(last, sizeof last);
  }
  eliminate(at_run_time(40));
  show(h, sizeof h);
  return 0;
}
