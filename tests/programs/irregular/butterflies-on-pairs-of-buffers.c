/* An odd number of passes ends with a copy back, and every line makes the same passes over its work arrays. */
/* targets: cuda mpi */
/* expect: fast */
#include <stdio.h>

typedef struct { double re, im; } pair;
enum { LINES = 24, LENGTH = 32 };
static pair data[LINES][LENGTH];

static void pass(int half, int n, const pair *from, pair *to) {
  for (int group = 0; group < n / 2 / half; group++)
    for (int k = 0; k < half; k++) {
      double re = from[group * half + k].re - from[group * half + k + n / 2].re;
      double im = from[group * half + k].im - from[group * half + k + n / 2].im;
      to[2 * group * half + k].re = from[group * half + k].re;
      to[2 * group * half + k].im = from[group * half + k + n / 2].im;
      to[2 * group * half + k + half].re = 0.6 * re - 0.8 * im;
      to[2 * group * half + k + half].im = 0.6 * im + 0.8 * re;
    }
}

static void transform(int passes) {
  pair one[LENGTH], two[LENGTH];
  int n = 1 << passes;
#pragma amt map
  for (int line = 0; line < LINES; line++) {
    for (int i = 0; i < n; i++) one[i].re = data[line][i].re, one[i].im = data[line][i].im;
    for (int p = 0; p < passes; p += 2) {
      pass(1 << p, n, one, two);
      if (p + 1 == passes) break;
      pass(2 << p, n, two, one);
    }
    if (passes % 2 == 1)
      for (int i = 0; i < n; i++) one[i].re = two[i].re, one[i].im = two[i].im;
    for (int i = 0; i < n; i++) data[line][i].re = one[i].re, data[line][i].im = one[i].im;
  }
}

int main(void) {
  double sum = 0;
  for (int i = 0; i < LINES * LENGTH; i++) data[i / LENGTH][i % LENGTH] = (pair){i % 11, i % 5};
  for (int passes = 2; passes <= 5; passes++) transform(passes);
  for (int i = 0; i < LINES * LENGTH; i++) sum = sum * 0.99 + data[i / LENGTH][i % LENGTH].re - data[i / LENGTH][i % LENGTH].im;
  printf("%a\n", sum);
  return 0;
}
