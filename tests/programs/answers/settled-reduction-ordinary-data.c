/* expect: fast */
/* explain: guard     label can be read beyond where the result is settled */
#include <stdio.h>

enum { N = 900 };
static double x[N];
static int labels[N], order[N], weight[8] = {1, 2, 3, 4, 5, 6, 7, 8};

static int is_inside(const double *p, double limit) { return *p < limit; }

__attribute__((noinline)) static void run(const double *value, const int *label, int width) {
  double high = 0;
  int at = -1, row = -1, all = 1, any = 0;
  #pragma amt reduce(max: high)
  for (int i = 0; i < N; i++)
    if (value[i] > high && label[i] % 3) { high = value[i]; at = label[order[i]]; row = i / width; }
  #pragma amt reduce(&&: all) reduce(||: any)
  for (int i = 0; i < N; i++) {
    all = all && is_inside(value + i, 2000) && weight[label[i] & 7] > 0;
    any = any || label[i] == 77;
  }
  printf("%a %d %d %d %d\n", high, at, row, all, any);
}

int main(void) {
  for (int i = 0; i < N; i++) x[i] = i * 37 % 901, labels[i] = i * 7 % 100, order[i] = N - 1 - i;
  run(x, labels, 30);
  return 0;
}
