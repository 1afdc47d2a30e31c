/* expect: fast */
/* explain: j, j < n: wavefront */
/* explain: reduces   best with max */
/* explain: jams */
/* explain: jams      8 rows, each 1 behind */
/* explain: private   kept */
/* explain: the one iteration of an innermost loop that writes what the others read */
/* Wavefronts with a gap that runs along each row, the place of the best score, long bodies with scratch, and a pivot. */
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

static int score[60][300], last_gap[60];
static double h[60][300], x[20][40][4], own[20][40][4][4], kept[4], paths[50][50];

/* Many cells tie for the best score, and the first must win. */
static void align(int m, int n) {
  int best = 0, best_i = -1, best_j = -1;
  #pragma amt dp
  for (int i = 1; i < m; i++) {
    int gap = -9;
    for (int j = 1; j < n; j++) {
      int v = score[i - 1][j - 1] + (i * 7 % 5 == j % 5 ? 2 : -1);
      gap = gap - 1 > score[i][j - 1] - 3 ? gap - 1 : score[i][j - 1] - 3;
      if (gap > v) v = gap;
      score[i][j] = v = v < 0 ? 0 : v > 9 ? 9 : v;
      if (v > best) { best = v; best_i = i; best_j = j; }
    }
    last_gap[i] = gap;
  }
  printf("%d %d %d\n", best, best_i, best_j);
}

static void smooth(int m, int n) {
  #pragma amt dp
  for (int i = 1; i < m; i++) {
    double mean = h[i][0];
    for (int j = 1; j < n; j++) {
      mean = 0.9 * mean + 0.1 * h[i - 1][j];
      h[i][j] = mean / (1 + h[i - 1][j - 1]);
    }
  }
}

static void solve_blocks(int m, int n) {
  double w[4][4];
  #pragma amt dp
  for (int i = 1; i < m; i++)
    for (int j = 1; j < n; j++) {
      for (int r = 0; r < 4; r++) {
        kept[r] = x[i - 1][j][r] - x[i][j - 1][3 - r];
        for (int c = 0; c < 4; c++) w[r][c] = own[i][j][r][c] + 4 * (r == c);
      }
      for (int r = 0; r < 4; r++) {
        for (int c = 0; c < r; c++) kept[r] -= w[r][c] * x[i][j][c];
        x[i][j][r] = kept[r] / w[r][r];
      }
    }
}

/* The diagonal is negative, so each step changes its own pivot. */
static void shorten(int n) {
  #pragma amt dp
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        double through = 0.5 * (paths[i][k] + paths[k][j]) - 0.01;
        paths[i][j] = through < paths[i][j] ? through : paths[i][j];
      }
}

int main(void) {
  fill(h, sizeof h), fill(x, sizeof x), fill(own, sizeof own), fill(paths, sizeof paths);
  align(at_run_time(60), at_run_time(300));
  align(at_run_time(2), at_run_time(2));
  smooth(at_run_time(60), at_run_time(300));
  solve_blocks(at_run_time(20), at_run_time(40));
  shorten(at_run_time(50));
  show(last_gap, sizeof last_gap);
  show(score, sizeof score), show(h, sizeof h), show(x, sizeof x), show(kept, sizeof kept), show(paths, sizeof paths);
  return 0;
}
