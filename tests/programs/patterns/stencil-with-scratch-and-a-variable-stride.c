/* expect: fast */
/* The outer loop picks the points, though its stride is not a constant. It is no time loop. */
#include <stdio.h>

static double in[4000], out[4000], work[8];

static void sweep(int n, int stride) {
  #pragma amt stencil
  for (int i = 1; i < n - 1; i += stride) {
    work[0] = in[i - 1];
    for (int k = 1; k < 8; k++) work[k] = in[i + 1] + 0.5 * work[k - 1];
    out[i] = work[7];
  }
}

int main(int argc, char **argv) {
  (void)argv;
  for (int i = 0; i < 4000; i++) in[i] = i % 13;
  sweep(4000, argc + 1);
  printf("%a %a %a\n", out[1], out[3997], work[3]);
  return 0;
}
