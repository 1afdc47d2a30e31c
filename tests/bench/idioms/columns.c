/* Column physics: implicit vertical mixing, one column at a time, on arrays whose levels are planes.
 * usage: columns [n] [levels] [repeats] */
#include "harness.h"

#define AT(i, j, k) (((k) * n + (j)) * n + (i))

static void mix_column(int i, int j, int n, int levels, const double *mixing, double *heat) {
  double upper[levels], right[levels];
  upper[0] = -mixing[AT(i, j, 0)] / 3;
  right[0] = heat[AT(i, j, 0)] / 3;
  for (int k = 1; k < levels; k++) {
    double weight = -mixing[AT(i, j, k)], scale = 1 / (3 - weight * upper[k - 1]);
    upper[k] = weight * scale;
    right[k] = (heat[AT(i, j, k)] - weight * right[k - 1]) * scale;
  }
  double below = heat[AT(i, j, levels - 1)] = right[levels - 1];
  for (int k = levels - 2; k >= 0; k--) {
    below = right[k] - upper[k] * below;
    heat[AT(i, j, k)] = below;
  }
}

static void mix(int n, int levels, const double *mixing, double *heat) {
  MAP
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) mix_column(i, j, n, levels, mixing, heat);
}

int main(int argc, char **argv) {
  int n = ARGUMENT(1, 330), levels = ARGUMENT(2, 70), repeats = ARGUMENT(3, 15);
  size_t size = (size_t)n * n * levels;
  double *mixing = random_field(size), *heat = random_field(size), seconds = 0;
  for (int repeat = 0; repeat < repeats; repeat++) {
    double start = now();
    mix(n, levels, mixing, heat);
    seconds += now() - start;
  }
  report_time(now() - seconds);
  printf("%lx\n", hash_of(0, heat, size));
  return 0;
}
