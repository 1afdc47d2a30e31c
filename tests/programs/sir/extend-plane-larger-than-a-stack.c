/* expect: fast */
/* reference: yes */
/* The next version of a field takes 16 MB a level. */
#include <stdio.h>

enum { N = 2000000 };
static double a[2][N];

int main(void) {
  double sum = 0;
  for (int i = 0; i < N; i++) a[0][i] = a[1][N - 1 - i] = i % 17;
#ifdef REFERENCE
  for (int k = 0; k < 2; k++)
    for (int i = N - 1; i > 0; i--) a[k][i] = a[k][i - 1] + k;
#else
  #pragma sir vertical_region extend
  for (int k = 0; k < 2; k++)
    for (int i = 1; i < N; i++) a[k][i] = a[k][i - 1] + k;
#endif
  for (int i = 0; i < N; i++) sum += (a[0][i] - a[1][i]) * (i % 5);
  printf("%.17g\n", sum);
  return 0;
}
