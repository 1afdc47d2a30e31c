/* expect: same */
/* with: objects-keep-their-identity/table.c */
/* cflags: -no-pie -frounding-math */
/* Loops that could notice a rank's or a GPU's own addresses, its lack of the program's state, or its padding. */
#include <fenv.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { N = 600 };
static double a[N], weights[4];
static long out[N];
static __thread int own = 1;
extern int bias;
void fill_table(void);
double look_up(int k) __attribute__((const));
long add_biased(long x, long y);

static void show(const char *name) {
  unsigned long hash = 0;
  for (int i = 0; i < N; i++) hash = hash * 31 + (unsigned long)out[i];
  printf("%s %lx\n", name, hash);
  memset(out, 0, sizeof out);
}

static double square(double x) { return x * x; }
static double cube(double x) { return x * x * x; }
static const char *first_name(void) { return "first"; }

static const int bounds[2] = {3, 4};
static const int *limits(void) { return bounds; }

static __attribute__((const)) double chain(int k) { return k ? weights[k % 4] + chain(k - 1) : 0; }

static void compare(double (*law)(double), const char *name, const int *table, double *p, double *q) {
#pragma amt map
  for (int i = 0; i < N; i++) out[i] = law == (i % 2 ? square : cube);
  show("function");
#pragma amt map
  for (int i = 0; i < N; i++) out[i] = (i % 2 ? name : NULL) == first_name();
  show("string");
#pragma amt map
  for (int i = 0; i < N; i++) out[i] = table + i % 2 == limits();
  show("constant");
#pragma amt map
  for (int i = 0; i < N; i++) out[i] = (p + i == &a[N - 1]) + 2 * (q != NULL) + 4 * (p + i < q) + 8 * (p == q);
  show("order");
#pragma amt map
  for (int i = 0; i < N; i++) out[i] = (q - (p + i)) == (long)(((intptr_t)q - (intptr_t)p) / 8 - i);
  show("distance");
}

static void convert(double *p, uintptr_t number, double *none) {
#pragma amt map
  for (int i = 0; i < N; i++) out[i] = (uintptr_t)(p + i) - number;
  show("cast");
#pragma amt map
  for (int i = 0; i < N; i++) {
    union { double *pointer; uintptr_t number; } both;
    both.pointer = p + i;
    out[i] = both.number - number;
  }
  show("union");
#pragma amt map
  for (int i = 0; i < N; i++) {
    double *element = p + i;
    uintptr_t bits;
    memcpy(&bits, &element, sizeof bits);
    out[i] = bits - number;
  }
  show("bytes");
#pragma amt map
  for (int i = 0; i < N; i++) out[i] = (i % 2 ? none : p) == (double *)-1;
  show("sentinel");
}

typedef struct { const double *data; int step; } view;
typedef struct { char tag[3]; double value; struct { int id; char kind; } inner[2]; short last; } cell;

static void carry(view v, const double *same) {
  const double *best = NULL;
  double least = 1e9;
#pragma amt map
  for (int i = 0; i < N; i++) out[i] = (v.data + i % 2 == same) + (long)v.data[i / v.step];
  show("struct");
#pragma amt reduce(min : least)
  for (int i = 0; i < N; i++)
    if (v.data[i] < least) least = v.data[i], best = v.data + i;
  printf("%td\n", best - a);
}

static double work[4];

static void scratch(const double *other) {
#pragma amt map
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < 4; k++) work[k] = i + k;
    out[i] = (long)work[i % 4] + (work + i % 2 == other);
  }
  show("scratch");
}

static void pad(void) {
  static cell from[N], to[N];
  memset(from, 0x11, sizeof from);
  memset(to, 0x22, sizeof to);
#pragma amt map
  for (int i = 0; i < N; i++) to[i] = from[N - 1 - i];
  printf("%d\n", memcmp(from, to, sizeof to));
  memset(from, 0x33, sizeof from);
#pragma amt map
  for (int i = 0; i < N; i++) memcpy(&to[i], &from[i], sizeof *to);
  printf("%d\n", memcmp(from, to, sizeof to));
  memset(from, 0x44, sizeof from);
#pragma amt map
  for (int i = 0; i < N; i += 2) to[i] = from[i], to[i + 1].last = 5;
  for (int i = 0; i < N; i++) out[i] = ((unsigned char *)to)[i * 37];
  show("padding");
}

int main(void) {
  double on_stack[N];
  long folded = 0;
  for (int i = 0; i < N; i++) a[i] = (i * 37 + 401) % N, weights[i % 4] = i;
  fill_table();
  own = 7, bias = 1009;
  compare(square, first_name(), limits(), a, on_stack);
  convert(a, (uintptr_t)a, (double *)-1);
  carry((view){a, 2}, a);
  scratch(work);
  pad();
#pragma amt map
  for (int i = 0; i < N; i++) out[i] = (long)look_up(i % 8);
  show("table");
#pragma amt map
  for (int i = 0; i < N; i++) out[i] = (long)chain(i % 5);
  show("recursive");
#pragma amt map
  for (int i = 0; i < N; i++) out[i] = own * i;
  show("thread");
#pragma amt reduce(add_biased : folded)
  for (int i = 0; i < N; i++) folded = add_biased(folded, i);
  fesetround(FE_UPWARD);
#pragma amt map
  for (int i = 0; i < N; i++) out[i] = (long)(a[i] / 3 * 0x1p54);
  show("rounding");
  printf("%ld\n", folded);
  return 0;
}
