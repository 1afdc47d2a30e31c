/* Sums of every short length. The first line holds those that must have the serial loop's bits. */
#include <math.h>
#include <stdio.h>

enum { SHORT = 128, LONGEST = 2600 };
static double x[LONGEST], y[LONGEST];

static double dot(int n, double s) {
#pragma amt reduce(+ : s) name(dot)
  for (int i = 0; i < n; i++) s += x[i] * y[i];
  return s;
}

/* It is too heavy for a GPU to give each lane a thread. */
static double heavy(int n, double s) {
#pragma amt reduce(+ : s)
  for (int i = 0; i < n; i++) s += sqrt(x[i]) / (1 + y[i]) / (2 + y[i]) / (3 + x[i]);
  return s;
}

/* With two terms in a point, one thread of a GPU runs each block. */
static double twice(int n, double s) {
#pragma amt reduce(+ : s)
  for (int i = 0; i < n; i++) {
    s += x[i];
    s += y[i];
  }
  return s;
}

static void show(int n, double start) { printf(" %a %a %a", dot(n, start), heavy(n, start), twice(n, start)); }

int main(void) {
  for (int i = 0; i < LONGEST; i++) x[i] = 0.1 * (i * 37 % 101), y[i] = 1.0 / (i + 3);
  for (int n = 0; n < SHORT; n++) show(n, 0);
  for (int n = 1; n < LONGEST; n += 1 + n / 12) {
    printf("\n%d", n);
    show(n, 0);
    show(n, 0.3);
  }
  printf("\n");
  return 0;
}
