/* expect: fast */
/* skip: rewrite */
/* cflags: -Wall -Wextra -Werror -Wno-unknown-pragmas */
/* Macros that define whole functions, or that hold more than the annotated loop. */
#include <stdio.h>

static void show(const char *name, const void *data, size_t bytes) {
  const unsigned char *p = data;
  unsigned hash = 2166136261u;
  while (bytes--) hash = (hash ^ *p++) * 16777619u;
  printf("%s %08x\n", name, hash);
}

static void fill(void *data, size_t bytes) { /* with doubles in [0, 1) */
  static unsigned seed = 7;
  double *p = data;
  for (; bytes; bytes -= sizeof *p) *p++ = (seed = seed * 1664525u + 1013904223u) / 4294967297.0;
}

#define DEFINE_CLAMP(type) static type clamp_##type(type x) { return x > 0.5 ? 0.5 : x; }

#define DEFINE_KERNELS(type, factor)                        \
  static int scale_##type(int n, const double *x, type *y) { \
    _Pragma("amt map")                                      \
    for (int i = 0; i < n; i++) y[i] = clamp_##type(x[i]) * factor; \
    fprintf(stdout, "%s \"%s\"\n", __func__, #type);        \
    return __LINE__;                                        \
  }                                                         \
  static type largest_##type(int n, const type *y) {        \
    type most = 0;                                          \
    _Pragma("amt reduce(max: most)")                        \
    for (int i = 0; i < n; i++)                             \
      if (y[i] > most) most = y[i];                         \
    return most;                                            \
  }

#define DEFINE_NEGATE(name) void name(int n, double *x) { _Pragma("amt map") for (int i = 0; i < n; i++) x[i] = -x[i]; }

#define SHIFT_TWICE(x, n)                                   \
  do {                                                      \
    _Pragma("amt map") for (int i = 0; i < (n); i++) x[i] += 1; \
    x[0] = 0;                                               \
    _Pragma("amt map") for (int i = 0; i < (n); i++) x[i] *= 3; \
  } while (0)

DEFINE_CLAMP(float)
DEFINE_CLAMP(double)
DEFINE_KERNELS(float, 2) /* a comment */
DEFINE_KERNELS(double,
               3)
static DEFINE_NEGATE(negate)

static double a[500], b[500];
static float c[500];

int main(void) {
  fill(a, sizeof a);
  printf("%d\n", scale_float(500, a, c));
  printf("%d\n", scale_double(500, a, b));
  printf("%a %a\n", largest_float(500, c), largest_double(500, b));
  negate(500, a);
  if (a[0] < 0) SHIFT_TWICE(a, 500);
  printf("%d\n", __LINE__);
  show("a", a, sizeof a);
  show("b", b, sizeof b);
  show("c", c, sizeof c);
  return 0;
}
