/* A wave crosses an ocean that may be larger than one node's memory. Its fields are resident and temporary,
 * so under the target mpi each rank holds one slab of them, and only sums come back to rank 0.
 *
 *   pragmacc --pragmacc-target=mpi -O2 big_ocean.c -o big_ocean && mpirun -np 4 ./big_ocean 200 4000
 */
#include <stdio.h>
#include <stdlib.h>

/* Prints the height's extremes every fiftieth step. */
static void simulate(int steps, long n, double *height, double *speed) {
#pragma amt pipeline resident(height[0 : n * n], speed[0 : n * n]) temporary(height, speed)
  {
#pragma amt map
    for (long j = 0; j < n; j++)
      for (long i = 0; i < n; i++) {
        double y = (double)j / (double)n - 0.4, x = (double)i / (double)n - 0.5;
        height[j * n + i] = 1 / (1 + 400 * (x * x + y * y));
        speed[j * n + i] = 0;
      }
    for (int step = 1; step <= steps; step++) {
#pragma amt stencil
      for (long j = 1; j < n - 1; j++)
        for (long i = 1; i < n - 1; i++)
          speed[j * n + i] += 0.25 * (height[(j - 1) * n + i] + height[(j + 1) * n + i] +
                                      height[j * n + i - 1] + height[j * n + i + 1] - 4 * height[j * n + i]);
#pragma amt stencil
      for (long j = 1; j < n - 1; j++)
        for (long i = 1; i < n - 1; i++) height[j * n + i] += speed[j * n + i];
      if (step % 50 != 0 && step != steps) continue;
      double highest = -1, lowest = 1;
#pragma amt reduce(max : highest) reduce(min : lowest)
      for (long j = 0; j < n; j++)
        for (long i = 0; i < n; i++) {
          if (height[j * n + i] > highest) highest = height[j * n + i];
          if (height[j * n + i] < lowest) lowest = height[j * n + i];
        }
      printf("step %d: from %.17g to %.17g\n", step, lowest, highest);
    }
  }
}

int main(int argc, char **argv) {
  int steps = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 200;
  long n = argc > 2 ? strtol(argv[2], NULL, 10) : 400;
  double *height = malloc((size_t)(n * n) * sizeof *height), *speed = malloc((size_t)(n * n) * sizeof *speed);
  if (height && speed) simulate(steps, n, height, speed);
  int status = !height || !speed;
  free(height);
  free(speed);
  return status;
}
