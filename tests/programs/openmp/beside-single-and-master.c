/* expect: fast */
/* cflags: -fopenmp -Wall -Wextra -Werror */
/* A region with code of its own around its loops. The second loop relies on the first one's static schedule. */
#include <stdio.h>

enum { N = 1003 };
static long a[N], b[N];

int main(void) {
  long total = 5, largest = 0, last = 0, scale = 3, by_hand = 0;
  int steps = 0, i;
#pragma omp parallel default(none) shared(a, b, total, largest, last, scale, steps, by_hand, i)
  for (int t = 0; t < 4; t++) {
    long own = 0;
#pragma omp for schedule(static) nowait
#pragma amt map
    for (int k = 0; k < N; k++) a[k] += k % 17 + t;
#pragma omp for schedule(static) reduction(+ : total) reduction(max : largest) firstprivate(scale)
#pragma amt reduce(+: total, own) reduce(max: largest)
    for (int k = 0; k < N; k++) {
      total += b[k] = scale * a[k];
      own += k;
      if (b[k] > largest) largest = b[k];
    }
#pragma omp single
    scale++;
#pragma omp for lastprivate(last, i)
#pragma amt map
    for (i = N - 1; i >= 10; i -= 3) a[i] = (last = b[i] + i) % 5;
#pragma omp master
    steps++;
#pragma omp atomic
    by_hand += own;
  }
  printf("%ld %ld %ld %d %d %ld\n", total, largest, last, i, steps, by_hand);
  return 0;
}
