/* expect: same */
/* Neither outer loop is a time loop, so the recurrences inside are no false sweeps. Analysis splits the first
   into rows and columns, and gives up on the second. */
#include <stdio.h>
enum { N = 54, LEVELS = 8 };
static double in[N], out[N], column[LEVELS], field[N][LEVELS];

static void alternating(void) {
#pragma amt stencil
  for (int i = 0; i < N; i++) {
    column[0] = i % 2 == 0 ? in[i] : -in[i];
    for (int k = 1; k < LEVELS; k++) column[k] = in[i] + 0.5 * column[k - 1];
    out[i] = column[LEVELS - 1];
  }
}

static void undecided(void) {
#pragma amt stencil
  for (int i = 1; i < N; i++) {
    int point = i - 1;
    double sum = 0;
    __asm__("");
    for (int k = 0; k < LEVELS; k++) field[point][k] = sum += out[i] * k;
    in[point] = sum;
  }
}

int main(void) {
  for (int i = 0; i < N; i++) in[i] = i % 13;
  alternating();
  undecided();
  printf("%a %a %a %a\n", out[7], column[3], in[20], field[30][5]);
  return 0;
}
