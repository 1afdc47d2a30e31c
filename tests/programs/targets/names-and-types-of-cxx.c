/* expect: fast */
/* targets: cuda */
/* What C allows and CUDA C++ does not, or means otherwise: keywords, jumps, overloads and promotions. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void show(const char *name, const void *data, size_t bytes) {
  const unsigned char *p = data;
  unsigned hash = 2166136261u;
  while (bytes--) hash = (hash ^ *p++) * 16777619u;
  printf("%s %08x\n", name, hash);
}

static double *field(size_t n) {
  static unsigned seed = 3;
  double *p = malloc(n * sizeof *p);
  while (n--) p[n] = (seed = seed * 1664525u + 1013904223u) / 4294967297.0;
  return p;
}

static int at_run_time(volatile int n) { return n; }

struct class { float new; _Bool this; union { int template; char bytes[4]; }; struct class *next; };

static double steps(double x) {
  int count = 0;
again:
  x = x * 3;
  double fraction = x - floor(x);
  if (++count < 5 && fraction < 0.8) goto again;
  return fraction + count;
}

int main(void) {
  int n = at_run_time(700);
  double *operator = field(n), *private = field(n);
  struct class *items = calloc(n, sizeof *items);
#pragma amt map
  for (int try = 0; try < n; try++) {
    static const float weights[3] = {0.25f, 0.5f, 2};
    float single = operator[try];
    switch (try % 4) {
    case 0:;
      int exponent = 0;
      private[try] = frexp(single * 100, &exponent);
      private[try] += exponent;
      break;
    case 1: private[try] = sqrt(single) + fabs(-single) + abs(try - 300); break;
    case 2: private[try] = isnan(single) + isinf(1 / (single - single)) + !!signbit(-single) + isfinite(single); break;
    default: private[try] = steps(operator[try]) < INFINITY ? steps(single) : NAN;
    }
    double *whole = &operator[try];
    private[try] += modf(single * 50, whole);
    items[try].new = fminf(single, 0.5f) * weights[try % 3];
    items[try].this = single * 2;
    items[try].template = 'a' + (single > 0.5);
  }
  show("private", private, n * sizeof *private);
  show("operator", operator, n * sizeof *operator);
  show("items", items, n * sizeof *items);
  free(operator), free(private), free(items);
  return 0;
}
