/* expect: fast */
/* What is copied into a temporary's buffer may be more than the loop reads, and lie outside the array. */
#include <stdio.h>
#include <stdlib.h>

static void run(int n, const double *in, double *half, double *out) {
  #pragma amt pipeline temporary(half)
  {
    #pragma amt map
    for (int i = 0; i < n; i++) half[i] = in[i] / 2;
    #pragma amt map
    for (int i = 0; i < n; i++) out[i] = in[i] > 0 ? half[i - 1] : half[i];
  }
}

int main(void) {
  double in[100], out[100], *half = malloc(sizeof in), sum = 0;
  for (int i = 0; i < 100; i++) in[i] = i % 7;
  run(100, in, half, out);
  for (int i = 0; i < 100; i++) sum = 0.9 * sum + out[i];
  printf("%a\n", sum);
  free(half);
  return 0;
}
