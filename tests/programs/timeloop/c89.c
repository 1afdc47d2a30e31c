/* expect: fast */
/* cflags: -std=c89 -pedantic -Wall -Wextra -Wshadow -Werror */
/* explain: tiled in time */
/* explain: follows   relax */
/* explain: postpones */
/* Counters and results are declared at the top, and have no values when the group starts. */
#include <stdio.h>
#include <string.h>

#define N 40
static double first[N][N], second[N][N], history[6];

static void relax(double (*to)[N], double (*from)[N]) {
  int i, j;
  #pragma amt stencil
  for (j = 1; j < N - 1; j++)
    for (i = 1; i < N - 1; i++) to[j][i] = 0.3 * (from[j - 1][i] + from[j][i + 1] + from[j + 1][i]);
}

int main(void) {
  double (*u)[N] = first, (*v)[N] = second, (*held)[N], most;
  int t, i, j;
  for (t = 0; t < 6; t++) {
    u[N / 2][N / 2] += 1;
    relax(v, u);
    for (i = 0; i < N; i++) v[0][i] = v[1][i];
    most = 0;
    #pragma amt reduce(max: most)
    for (j = 0; j < N; j++)
      for (i = 0; i < N; i++)
        if (v[j][i] > most) most = v[j][i];
    history[t] = most;
    memcpy(u[0], v[0], sizeof u[0]);
    held = u;
    u = v;
    v = held;
  }
  for (t = 0; t < 6; t++) printf("%.17g\n", history[t]);
  printf("%d %d %.17g\n", i, j, most);
  return 0;
}
