/* expect: same */
/* True pragmas whose scalars and arrays only seem to carry a value, or whose reductions are spelled
   otherwise, may be kept, but not refused. */
#include <math.h>
#include <stdio.h>
#include <string.h>
enum { N = 2000, K = 6 };
static double a[N][K], out[N], row[K];
static int length[N];

static void show(void) {
  double sum = 0;
  for (int i = 0; i < N; i++) sum += out[i] * (1 + i % 7);
  printf("%a\n", sum);
}

int main(void) {
  struct {
    double sum;
  } held = {0}, nothing = {0}, bodies[K] = {{0}};
  double t = 0, before = 0, stack[K], *next = stack, sign = 1;
  int top = 0, found = 0;
  for (int i = 0; i < N; i++) {
    length[i] = 1 + i % K;
    for (int k = 0; k < K; k++) a[i][k] = 1 + (i + k * k) % 11;
  }
#pragma amt map
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < K; k++) row[k] += a[i][k];
    out[i] = row[1] * row[4];
    for (int k = 0; k < K; k++) row[k] = 0;
  }
  show();
#pragma amt map
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < K; k++) row[k] += a[i][k];
    out[i] = row[2];
    memset(row, 0, sizeof row);
  }
  show();
#pragma amt map
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < K; k++) held.sum += a[i][k];
    out[i] = held.sum;
    held.sum = 0;
  }
  show();
#pragma amt map
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < length[i]; k++) stack[top++] = a[i][k];
    while (top > 0) out[i] += stack[--top];
  }
  show();
#pragma amt map
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < K; k++)
      if (a[i][k] > 10) found = 1;
    if (found) {
      out[i] = -1;
      found = 0;
    }
  }
  show();
#pragma amt map
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < length[i]; k++) t = a[i][k];
    out[i] = t;
  }
  show();
#pragma amt map
  for (int i = 0; i < N; i++) {
    int has_before = 0;
    for (int k = 0; k < K; k++) {
      if (has_before) out[i] += a[i][k] * before;
      before = a[i][k];
      has_before = 1;
    }
  }
  show();
#pragma amt map
  for (int i = 0; i < N; i++) {
    switch (length[i] & 1) {
    case 0: t = 1; break;
    case 1: t = a[i][0]; break;
    }
    out[i] = t;
  }
  show();
#pragma amt map
  for (int i = 0; i < N; i++) {
    for (;;) {
      t = sqrt(out[i] + 4);
      if (t < 100) break;
      out[i] = t;
    }
    out[i] = t;
  }
  show();
#pragma amt map
  for (int i = 0; i < N; i++) {
    int first = 1;
    for (int k = 0; k < K; k++)
      if (a[i][k] > 2 && (first || a[i][k] > t)) t = a[i][k], first = 0;
    out[i] = first ? 0 : t;
  }
  show();
#pragma amt map
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < 3 || t < 0; k++) t = a[i][0] - 9 + k;
    out[i] = t;
  }
  show();
#pragma amt map
  for (int i = 0; i < N; i++) {
    held.sum += a[i][0];
    out[i] = held.sum;
    held = nothing;
  }
  show();
#pragma amt map
  for (int i = 0; i < N; i++) {
    row[0] += a[i][1];
    out[i] = row[0];
    row[0] = 0;
  }
  show();
#pragma amt map
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < K; k++) *next++ = a[i][k];
    out[i] = stack[1];
    next = stack;
  }
  show();
#pragma amt map
  for (int i = 0; i < N; i++)
    for (int k = 0; k < K; k++) {
      out[i] += sign * a[i][k];
      sign = -sign;
    }
  show();
#pragma amt map
  for (int i = 0; i < N; i++) {
    top += length[i];
    out[i] = top * top;
    top -= length[i];
  }
  show();
#pragma amt map
  for (int i = 0; i < K; i++) {
    double saved = row[i], norm = 0;
    row[i] += 1e-6;
    for (int k = 0; k < K; k++) norm += row[k] * row[k];
    out[i] = norm;
    row[i] = saved;
  }
  show();
#pragma amt map
  for (int i = 0; i < N; i++) {
    before = t;
    t += a[i][0];
    out[i] = t * t;
    t = before;
  }
  show();
#pragma amt map
  for (int i = 0; i < N; i++) {
    before = next[0];
    next[0] += a[i][0];
    out[i] = next[0] * next[1];
    next[0] = before;
  }
  show();
  top = 0;
#pragma amt map
  for (int i = 0; i < N; i++) {
    top |= length[i];
    while (top) out[i]++, top >>= 1;
  }
  show();
#pragma amt reduce
  for (int i = 0; i < N; i++) {
    double more = t + out[i];
    t = more;
  }
#pragma amt reduce
  for (int i = 0; i < K; i++)
    for (int j = 0; j < i; j++) {
      bodies[i].sum += a[i][j];
      bodies[j].sum -= a[i][j];
    }
  printf("%g\n", bodies[1].sum);
#pragma amt reduce(max : t)
  for (int i = 0; i < N; i++) {
    if (out[i] <= t) continue;
    t = out[i];
  }
#pragma amt reduce(+ : top) reduce(|| : found)
  for (int i = 0; i < N; i++) {
    int more = top + length[i];
    top = more;
    if (!found && out[i] > 3) found = 1;
  }
  printf("%g %d %d\n", t, top, found);
  return 0;
}
