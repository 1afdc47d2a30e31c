/* expect: fast */
/* A tiled minimum stores only where the source does. Rows that no path improves lie in read-only pages. */
#define _DEFAULT_SOURCE
#include <math.h>
#include <stdio.h>
#include <sys/mman.h>
enum { N = 128, PITCH = 512, LOCKED = 64 };
static double a[N][N], b[N][N];

static void relax(int n, double (*best)[PITCH]) {
#pragma amt map
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        if (a[i][k] + b[k][j] < best[i][j]) best[i][j] = a[i][k] + b[k][j];
}

int main(void) {
  double(*best)[PITCH] = mmap(NULL, N * sizeof *best, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  double sum = 0;
  if (best == MAP_FAILED) return 1;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      a[i][j] = (i * 7 + j * 13) % 29, b[i][j] = (i * 5 + j * 3) % 31;
      best[i][j] = i >= LOCKED ? 3 + j % 5 : j % 9 ? -1 : NAN;
    }
  if (mprotect(best, LOCKED * sizeof *best, PROT_READ)) return 1;
  relax(N - 1, best);
  for (int i = LOCKED; i < N; i++)
    for (int j = 0; j < N; j++) sum += best[i][j] * (1 + (i + j) % 7);
  printf("%a\n", sum);
  return 0;
}
