/* expect: fast */
/* with: private-clause/other.c */
/* skip: cuda */
/* skip: mpi */
/* `private` settles scalars and work arrays that only the data show to be set first: named, behind pointers, in
   members, with no known extent, and filled by another file. A result beside the section is still kept. */
#include <stdio.h>
#include <stdlib.h>
enum { N = 3000, K = 12 };
static double in[N], out[N], named[K];
static int depth[N];
struct grid { double *work; double row[K]; };
void fill(double *to, int count, double from);

static double checksum(const double *a, int n) {
  double sum = 0;
  for (int i = 0; i < n; i++) sum += a[i] * (1 + i % 7);
  return sum;
}

static void scalar(void) {
  double t = 0;
#pragma amt map private(t)
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < depth[i]; k++) t = in[i] + k;
    out[i] = t;
  }
}

static void members(struct grid *g) {
#pragma amt map private(g->work[0:K], g->row, named)
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < depth[i]; k++) g->work[k] = g->row[k] = named[k] = in[i] * k + 1;
    out[i] = g->work[0] + g->row[0] + named[0];
  }
}

static void unbounded(double *work, int n) {
#pragma amt map private(work[0:n])
  for (int i = 0; i < N; i++) {
    int top = 0;
    for (double x = in[i] + 2; x > 1; x /= 2) work[top++] = x;
    out[i] = work[top - 1] + work[0];
  }
}

static void elsewhere(double *work) {
#pragma amt map private(work[0:K]) assume(independent)
  for (int i = 0; i < N; i++) {
    fill(work, K, in[i]);
    out[i] = work[i % K];
  }
}

static void lent(struct grid *g) {
  double t, local[K];
#pragma amt map private(t, local, g->work[0:K], g->row[0:K]) assume(independent)
  for (int i = 0; i < N; i++) {
    fill(&t, 1, in[i]);
    fill(local, K, in[i]);
    fill(g->work, K, i);
    fill(g->row, K, -in[i] / 3);
    out[i] = t + local[2] + g->work[3] + g->row[4];
  }
}

static void beside(double *buffer) {
#pragma amt map private(buffer[0:K])
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < depth[i]; k++) buffer[k] = in[i] - k;
    buffer[K + i] = buffer[0];
  }
}

int main(void) {
  double *buffer = calloc(N + K, sizeof *buffer);
  struct grid g = {buffer, {0}};
  for (int i = 0; i < N; i++) in[i] = i % 97, depth[i] = 1 + i % K;
  scalar();
  printf("%a\n", checksum(out, N));
  members(&g);
  printf("%a\n", checksum(out, N));
  unbounded(buffer, K);
  printf("%a\n", checksum(out, N));
  elsewhere(buffer);
  printf("%a\n", checksum(out, N));
  lent(&g);
  printf("%a\n", checksum(out, N));
  beside(buffer);
  printf("%a\n", checksum(buffer + K, N));
  free(buffer);
  return 0;
}
