/* expect: fast */
/* cflags: -Wall -Wextra -Wshadow -pedantic -Werror */
/* explain: casper task diffuse: guarded */
/* explain: after     diffuse, if their parts of 'u' overlap */
/* explain: tiled in time */
/* Each kind of pattern runs inside a task, on borrowed threads: a time loop, a wavefront, a reduced section whose
 * clause has a macro and a variable, a variable-length array, and a recursion. */
#include <stdio.h>

#define BINS 8
#define SIDE 40

#pragma amt recursion
static long fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

static void run(int n, double u[n][n], double v[n][n], int *counts) {
  static int table[SIDE][SIDE];
  struct { double rate; long answer; } state = {0.2, 0};
  double peak = 0;
  int first = 0;
#pragma casper graph name(all)
  {
#pragma casper task name(diffuse) inout(u[0:n], v[0:n][0:n])
    for (int step = 0; step < 6; step++) {
#pragma amt stencil
      for (int j = 1; j < n - 1; j++)
        for (int i = 1; i < n - 1; i++) v[j][i] = state.rate * (u[j - 1][i] + u[j + 1][i] + u[j][i - 1]);
#pragma amt stencil
      for (int j = 1; j < n - 1; j++)
        for (int i = 1; i < n - 1; i++) u[j][i] += v[j][i + 1] - v[j + 1][i];
    }
#pragma casper task name(align)
#pragma amt dp
    for (int j = 1; j < SIDE; j++)
      for (int i = 1; i < SIDE; i++) table[j][i] = (table[j - 1][i] + table[j][i - 1] + i) % 1009;
#pragma casper task name(recurse)
    state.answer = fibonacci(18);
#pragma amt reduce(+: counts[first:BINS])
#pragma casper task name(count) in(table) inout(counts[0:BINS])
    for (int i = 0; i < SIDE; i++) counts[table[SIDE - 1][i] % BINS]++;
#pragma casper task name(peak) in(u[0:n][0:n])
#pragma amt reduce(max: peak)
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++)
        if (u[j][i] > peak) peak = u[j][i];
  }
  printf("%a %ld %d\n", peak, state.answer, first);
}

int main(void) {
  static double u[SIDE][SIDE], v[SIDE][SIDE];
  int counts[BINS] = {0};
  for (int i = 0; i < SIDE * SIDE; i++) u[i / SIDE][i % SIDE] = i % 13;
  run(SIDE, u, v, counts);
  run(SIDE, v, u, counts);
  printf("%a %a %d %d\n", u[7][9], v[20][3], counts[0], counts[5]);
  return 0;
}
