/* expect: fast */
/* explain: proven */
/* As with fixed arrays, two deferred ones are apart, a computed index stays inside, and a histogram is inferred. */
#include <pragmacc.h>
#include <stdio.h>

static double curve[__dace_defer], sample[__dace_defer];
static long counts[__dace_defer], pairs[__dace_defer][__dace_defer];
static size_t curve_size[1], sample_size[1], counts_size[1], pairs_size[2];

static void look_up(double *out, int n) {
#pragma amt map
  for (int i = 0; i < n; i++) out[i] = curve[(int)(sample[i] * 0.5)];
}

int main(void) {
  double out[200];
  dace_write_size(curve, 50);
  dace_write_size(sample, 200);
  dace_write_size(counts, 10);
  dace_write_size(pairs, 10, 7);
  for (int i = 0; i < 50; i++) curve[i] = i * i % 97;
#pragma amt map
  for (int i = 0; i < 200; i++) sample[i] = curve[(int)(i * 0.2)];
  look_up(out, 200);
#pragma amt reduce
  for (int i = 0; i < 200; i++) counts[(int)(sample[i] * 0.1)]++;
#pragma amt reduce(+ : pairs)
  for (int i = 0; i < 200; i++) pairs[(int)sample[i] % 10][(int)out[i] % 7] += i;
  printf("%g %ld %ld %ld\n", out[150], counts[0], counts[9], pairs[1][0] + pairs[9][2]);
  return 0;
}
