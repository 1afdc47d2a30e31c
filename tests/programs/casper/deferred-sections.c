/* expect: same */
/* Sections of deferred arrays, whole and by their sizes, after tasks that resize them. */
#include <pragmacc.h>
#include <stdio.h>
static float A[4][__dace_defer];
static size_t A_size[2] = {4, 0};
static void fillB(double *b, size_t n) {
  for (size_t i = 0; i < n; i++) b[i] = (double)(i + n);
}
int main(void) {
  double B[__dace_defer];
  size_t B_size[1] = {0};
  double s = 0, t = 0;
  for (int r = 1; r < 4; r++) {
#pragma casper graph
    {
#pragma casper task name(ga)
      dace_write_size(A, 4, 50 * r);
#pragma casper task name(gb)
      dace_write_size(B, 60 * r);
#pragma casper task name(fa)
      for (int j = 0; j < 4; j++)
        for (size_t i = 0; i < dace_read_size(A, 1); i++) A[j][i] += i + j;
#pragma casper task name(fb) inout(B[0:dace_read_size(B, 0)])
      fillB(B, dace_read_size(B, 0));
#pragma casper task name(sa) in(A[0:4][0:A_size[1]])
      s += A[3][49 * r];
#pragma casper task name(sb)
      t += B[59 * r];
#pragma casper task name(sc) inout(A)
      A[3][49 * r] += 2;
    }
  }
  printf("%g %g\n", s, t);
}
