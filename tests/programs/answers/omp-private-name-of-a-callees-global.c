/* expect: fast */
/* cflags: -fopenmp */
/* skip: clang */
/* private(t) is about the local t. The callee's global of that name keeps its value. */
#include <stdio.h>

static double a[500], t;

static void finish(void) { t = 7; }

static void fill(void) {
  double t;
  #pragma amt map
  #pragma omp parallel for private(t)
  for (int i = 0; i < 500; i++) {
    t = i;
    a[i] = t * t;
    if (i == 499) finish();
  }
}

int main(void) {
  fill();
  printf("%a %a\n", a[77], t);
  return 0;
}
