/* expect: fast */
#include <math.h>
#include <stdio.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define total (stats.sum)
#define COUNT count

enum { N = 800 };
static double x[N], y[N];
static struct { long sum; } stats;

int main(void) {
  double high = -1, wide = -1, sum = 99;
  long chosen = 3, rest = 4, count = 0, top = 0, header = 99, all = 7;
  int wrapped = -5, i, at = -1, twice = -1;
  for (i = 0; i < N; i++) x[i] = i * 37 % 801, y[i] = i * 53 % 1009;
  #pragma amt reduce(max: high)
  for (i = 0; i < N; i++)
    if (x[i] > high) high = x[i], at = i, twice = 2 * i;
  #pragma amt reduce(max: wide, top)
  for (i = 0; i < N; i++) {
    wide = fmax(fmax(wide, x[i]), y[i]);
    top = MAX(MAX((long)x[i], top), (long)y[i]);
  }
  #pragma amt reduce(+: chosen, rest, wrapped)
  for (i = 0; i < N; i++) {
    chosen = x[i] > 400 ? chosen + i : chosen;
    rest = x[i] > 400 ? rest : y[i] > 500 ? rest - 1 : 2 + rest;
    wrapped = y[i] > 7 ? wrapped + i * 2654435761u : wrapped;
  }
  #pragma amt reduce(+: sum)
  for (sum = 0, i = 0; i < N; i++) sum += x[i];
  #pragma amt reduce
  for (i = 0, header = N / 2; i < N; i++) header += i;
  #pragma amt reduce(+: all)
  for (all = 0, i = N; i < N; i++) all += i;
  #pragma amt reduce(+: total, COUNT)
  for (i = 0; i < N; i++) total += i, COUNT++;
  printf("%a %d %d %a %ld %ld %ld %a %ld %ld %ld %ld\n", high, at, twice, wide, top, chosen, rest, sum, header, all,
         total, count);
  printf("%d\n", wrapped);
  return 0;
}
