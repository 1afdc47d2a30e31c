/* expect: same */
/* In a resident scope: a failed guard, a kept loop, a loop for the processor, moves in odd places, and exits. */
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

static int n;
static double *u, *v;

static void shift(double *to, const double *from) {
#pragma amt map
  for (int i = 0; i < n - 1; i++) to[i] = 0.5 * from[i] + 1;
}

static void at_exit(void) { show("at exit", u, n * sizeof *u); }

static int leave_early(int how) {
#pragma amt pipeline resident(u[0:n], v[0:n])
  for (int t = 0; t < 9; t++) {
    shift(v, u);
    shift(u, v);
    if (t == 2 && how == 0) break;
    if (t == 3 && how == 1) return t;
    if (t == 4 && how == 2) goto out;
    if (t == 5 && how == 3) exit(0);
  }
out:
  return -1;
}

int main(void) {
  n = at_run_time(503);
  u = field(n), v = field(n);
  int *order = malloc(n * sizeof *order);
  for (int i = 0; i < n; i++) order[i] = i * 7 % n;
  atexit(at_exit);
#pragma amt pipeline resident(u[0:n], v[0:n])
  for (int t = 0; t < 4; t++) {
    shift(v, u);
    shift(v + 1, v);
    shift(u, v);
#pragma amt map
    for (int i = 0; i < n; i++) v[order[i]] += u[i];
    shift(u, v);
#pragma amt map target(cpu)
    for (int i = 0; i < n; i++) v[i] -= u[i] / 8;
    shift(u, v);
    if (t % 2)
#pragma amt move host(u[7:1])
      printf("%.17g\n", u[7]);
#pragma amt move host(v[0:2])
    double first = v[0];
    v[1] += first;
#pragma amt move device(v[1:1])
    shift(u, v);
  }
  for (int how = 0; how < 4; how++) {
    show("u", u, n * sizeof *u);
    printf("%d\n", leave_early(how));
  }
  return 0;
}
