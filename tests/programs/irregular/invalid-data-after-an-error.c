/* expect: fallback */
/* skip: asan */
/* Each loop first runs to its end on valid data. It then leaves early, and the data after that place would
 * divide by zero, lead anywhere, never converge or overrun a local array. */
#include <math.h>
#include <stdio.h>

enum { N = 60000, BAD = N / 5 };
static double x[N], y[N], total;
static const double *cell[N];
static int divisor[N], place[N], length[N];

#define CHECKED_LOG(i)                                                                                       \
  double v = log(x[i]);                                                                                      \
  if (v > 5) {                                                                                               \
    printf("%s: %d\n", __func__, i);                                                                         \
    return;                                                                                                  \
  }

static void divides(void) {
#pragma amt map
  for (int i = 0; i < N; i++) {
    CHECKED_LOG(i)
    y[i] += v + 100 / divisor[i];
  }
}

static void gathers(void) {
#pragma amt map
  for (int i = 0; i < N; i++) {
    CHECKED_LOG(i)
    y[i] += v + x[place[i]];
  }
}

static void follows_pointers(void) {
#pragma amt map
  for (int i = 0; i < N; i++) {
    CHECKED_LOG(i)
    y[i] += v + *cell[i];
  }
}

static void iterates(void) {
#pragma amt map
  for (int i = 0; i < N; i++) {
    CHECKED_LOG(i)
    for (double t = divisor[i]; t < 10; t *= 2) v += t;
    y[i] += v;
  }
}

static void fills_a_local(int size) {
#pragma amt map
  for (int i = 0; i < N; i++) {
    CHECKED_LOG(i)
    double fixed[8] = {0}, sized[size];
    for (int k = 0; k < length[i]; k++) sized[k] = v + k;
    for (int k = 0; k < length[i]; k++) fixed[k] = sized[k] * v;
    y[i] += fixed[length[i] / 2];
  }
}

static double bins[8];
static int kept_place[N];

static void fills_a_static(void) {
#pragma amt reduce(+: bins) ordered
  for (int i = 0; i < N; i++) {
    CHECKED_LOG(i)
    kept_place[i] = (kept_place[i] & 1) + length[i];
    bins[kept_place[i]] += v;
  }
}

static void adds_in_order(void) {
#pragma amt reduce(+: total) ordered
  for (int i = 0; i < N; i++) {
    CHECKED_LOG(i)
    total += v + 100 / divisor[i];
  }
}

static void run_all(void) {
  divides(), gathers(), follows_pointers(), iterates(), fills_a_local(6), fills_a_static(), adds_in_order();
  double sum = 0;
  for (int i = 0; i < N; i++) sum += y[i];
  printf("%a %a\n", sum + bins[3], total);
}

int main(void) {
  for (int i = 0; i < N; i++)
    x[i] = 2 + i % 3, divisor[i] = 1 + i % 4, place[i] = i / 2, cell[i] = &x[i / 3], length[i] = 1 + i % 5;
  for (int round = 0; round < 8; round++) run_all();
  x[BAD] = 1e9;
  for (int i = BAD; i < N; i++) divisor[i] = 0, place[i] = 2000000000, cell[i] = NULL, length[i] = 3000;
  run_all();
  return 0;
}
