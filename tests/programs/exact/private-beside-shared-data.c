/* expect: same */
/* with: private-beside-shared-data/other.c */
/* What lies beside a private section stays shared, also where only the clause says how long the scratch is. A
   member that another file reaches through its struct cannot be private. */
#include <stdio.h>
enum { N = 3000 };
struct grid { double row[8]; };
void fill(double *to, int from), fill_grid(struct grid *g, int from);
static double out[N], pool[N + 16];

static void show(const double *a) {
  double sum = 0;
  for (int i = 0; i < N; i++) sum += a[i] * (1 + i % 7);
  printf("%a\n", sum);
}

static void reads_beside(double *work) {
#pragma amt map private(work[0:8]) assume(independent)
  for (int i = 0; i < N; i++) {
    fill(work, i);
    out[i] = work[1] + work[12];
  }
}

static void writes_beside(double *work) {
#pragma amt map private(work[0:16])
  for (int i = 0; i < N; i++) {
    int top = 0;
    for (double x = i + 2; x > 1; x /= 2) work[top++] = x;
    work[16 + i] = work[top - 1];
  }
}

static void last_beside(double *work) {
#pragma amt map private(work[0:8])
  for (int i = 0; i < N; i++) {
    for (int k = 0; k <= ((int)out[i] & 7); k++) work[k] = i + k;
    work[9] = work[0];
  }
}

static void row_beside(double *work) {
#pragma amt map private(work[0:8])
  for (int i = 0; i < N; i++) {
    for (int k = 0; k <= ((int)out[i] & 7); k++) work[k] = i + k;
    for (int k = 0; k < 4; k++) work[8 + k] = work[0] + 2 * k;
  }
}

static void through_struct(struct grid *g) {
#pragma amt map private(g->row) assume(independent)
  for (int i = 0; i < N; i++) {
    fill_grid(g, i);
    out[i] = g->row[2];
  }
}

int main(void) {
  struct grid g;
  pool[12] = 3;
  reads_beside(pool);
  show(out);
  writes_beside(pool);
  show(pool + 16);
  last_beside(pool);
  printf("%g\n", pool[9]);
  row_beside(pool);
  printf("%g %g\n", pool[8], pool[11]);
  through_struct(&g);
  show(out);
  return 0;
}
