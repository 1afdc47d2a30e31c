/* expect: same */
/* with: resident-is-followed/other.c */
/* Plain code of every kind uses resident arrays, with no moves. A sweep before each use takes them away. */
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 200 };
#define SWAP(x, y) held = x; x = y; y = held
#define BUMP(x) do { (x) += 1; } while (0)

typedef struct { double x, y; } point;
typedef struct { int n; double *u; } field;

void sweep(int n, double *to, const double *from), wrap(int n, double *u), bail_out(jmp_buf to);
double swept(int n, double *u);

static double *u, v[N], held;
static int order[N];
static char text[N];

static void step(void) {
  sweep(N, v, u);
  sweep(N, u, v);
}

static void show(const char *name, const void *data, size_t bytes) {
  const unsigned char *p = data;
  unsigned hash = 2166136261u;
  while (bytes--) hash = (hash ^ *p++) * 16777619u;
  printf("%s %08x\n", name, hash);
}

static double at(const field *f, int i) { return f->u[i % f->n]; }
static double total(const double *p, int n) { return n == 1 ? p[0] : total(p, n / 2) + total(p + n / 2, n - n / 2); }

static int counted(double *p) {
  static int calls;
  if (++calls % 2) return calls;
  p[calls] = -calls;
  return 0;
}

static int by_value(const void *x, const void *y) {
  return (*(const double *)x > *(const double *)y) - (*(const double *)x < *(const double *)y);
}

static void poke(double *p) { p[9] = 4; }
static void (*const hooks[])(double *) = {poke};

static void statements(field *f, volatile int k) {
  static int last = 3;
#pragma amt pipeline resident(u[0:N], v, order, text)
  {
    step(); u[3] = v[5] + 1;
    step(); f->u[f->n - 1] *= 2;
    step(); double first = u[0], second = first + v[1];
    step(); if (u[4] > second) v[2] = first; else if (v[4] > 0) u[2]++;
    step(); switch ((int)u[6] % 2) { case 0: u[7] = 1; break; default: v[7] = 2; }
    step(); u[k] = v[last++];
    step(); SWAP(u[10], v[11]);
    step(); BUMP(u[12]);
    step(); *(point *)(u + 20) = *(point *)(v + 30);
    step(); *(point *)(v + 40) = (point){u[41], 2};
    step(); u[(int)v[8] % N] = at(f, N + 13);
    step(); u[(int)(first / (second + 1) * 9)] = 3;
    step(); u[1] += swept(N, u);
    step(); v[14] = swept(N, v);
    step(); wrap(N, u);
    step(); printf("%.17g\n", total(u, N));
    step(); counted(u), counted(v);
    step(); hooks[0](u);
    step(); memcpy(v + 1, u + 50, 20 * sizeof *u);
    step(); memset(u + 60, 0, 5 * sizeof *u);
    step(); qsort(u + 70, 30, sizeof *u, by_value);
    step(); sscanf("2.5", "%lf", &u[15]);
    step(); show("part", u + 5, 80);
#pragma amt map
    for (int i = 0; i < N; i++) order[i] = (i * 7 + 3) % N, text[i] = i < 20 ? 'a' + i : 0;
    puts(text);
    fwrite(text, 1, 5, stdout);
    step(); u[order[order[2]]] = 8;
    step();
  }
}

static int loops(double **rows, int n) {
  int i, tries = 0;
#pragma amt pipeline resident(u[0:N], v[0:N])
  {
    step(); for (i = 1; i < n; i++) u[i] += u[i - 1] / 64;
    step(); for (i = n - 1; i >= 0; i -= 3) v[i] = i;
    step(); for (double *p = u; p != u + n; p++) *p -= 1;
    step(); for (int j = 0; j < 10; j++) for (int k = 0; k <= j; k++) rows[j][k] = v[j * 10 + k];
    step(); for (unsigned j = 0; j < 10; j++) for (unsigned k = 0; k < 4; k++) v[j * 20 + k] += 1;
    step(); for (i = 0; i < n; i++) u[order[i]] += v[i] / 8;
    step(); for (i = 0; u[i] < u[n / 2] && i < n - 1; i++) {}
    step(); do v[i] /= 2; while (v[i] > 1);
    for (double limit = u[0]; u[1] > 0 && tries < 6; v[3] += limit) {
      step();
      if (++tries % 2) continue;
      step();
    }
  again:
    step();
    u[tries] = 0;
    if (++tries < 9) goto again;
    step();
    if (v[0] > 0) return (int)u[i];
  }
  return -1;
}

/* A group, whose own code calls out and runs loops in order. */
static void grouped(int n, double *a, double *b) {
#pragma amt pipeline resident(a[0:n], b[0:n])
  for (int t = 0; t < 6; t++) {
#pragma amt map
    for (int i = 0; i < n; i++) b[i] = 0.5 * a[i] + t;
    for (int i = 1; i < n; i++) b[i] += b[i - 1] / 4;
#pragma amt map
    for (int i = 0; i < n; i++) a[i] = 0.25 * b[i] + 1;
    if (t == 1) show("in group", a, n * sizeof *a);
    if (t == 2) printf("%.17g\n", total(a, n));
    if (t == 3) a[2] = swept(n, a);
    if (t == 4) for (int i = 0; i < n; i++) a[order[i]] += a[order[i] / 2];
  }
}

static void jumps(void) {
  static jmp_buf out, within;
  if (!setjmp(out)) {
#pragma amt pipeline resident(u[0:N], v)
    {
      if (!setjmp(within)) step(), bail_out(within);
      step();
      bail_out(out);
    }
  }
}

static void tasks(void) {
#pragma amt pipeline resident(u[0:N], v)
  for (int t = 0; t < 2; t++) {
    step();
#pragma casper graph
    {
#pragma casper task inout(u[0:N])
      u[5] = swept(N, u);
#pragma casper task inout(v[0:N])
      v[6] += 1;
    }
  }
}

static void freed(void) {
  double *own = calloc(1 << 16, sizeof *own);
#pragma amt pipeline resident(own[0:N])
  {
    sweep(N, own, u);
    own = realloc(own, sizeof *own << 18);
    sweep(N, u, own);
    free(own);
  }
}

#define RUN(call) (call, show(#call, u, N * sizeof *u), show("v", v, sizeof v))

int main(void) {
  double *rows[10];
  u = calloc(N, sizeof *u);
  for (int j = 0; j < 10; j++) rows[j] = u + 20 * j;
  RUN(statements(&(field){N, u}, 17));
  RUN(printf("%d\n", loops(rows, N)));
  RUN(grouped(N, u, v));
  RUN(jumps());
  RUN(tasks());
  RUN(freed());
  free(u);
  return 0;
}
