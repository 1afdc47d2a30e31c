/* expect: same */
/* Three threads each update every third element of one array, two by loops and one by plain code. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static void show(const char *name, const void *data, size_t bytes) {
  const unsigned char *p = data;
  unsigned hash = 2166136261u;
  while (bytes--) hash = (hash ^ *p++) * 16777619u;
  printf("%s %08x\n", name, hash);
}

static double *field(size_t n) {
  static unsigned seed = 3;
  double *p = malloc(n * sizeof *p);
  while (n--) p[n] = (seed = seed * 1664525u + 1013904223u) / 4294967297.0;
  return p;
}

static int at_run_time(volatile int n) { return n; }

enum { N = 4000, ROUNDS = 30 };
static double *shared;

static void *by_loops(void *class) {
  for (int t = 0; t < ROUNDS; t++) {
#pragma amt map
    for (int i = 0; i < N; i++)
      if (i % 3 == *(int *)class) shared[i] = 0.5 * shared[i] + t;
  }
  return NULL;
}

int main(void) {
  int classes[2] = {at_run_time(0), 1};
  pthread_t threads[2];
  shared = field(N);
  for (int k = 0; k < 2; k++) pthread_create(&threads[k], NULL, by_loops, &classes[k]);
  for (int t = 0; t < 50 * ROUNDS; t++)
    for (int i = 2; i < N; i += 3) ((volatile double *)shared)[i] += 1;
  for (int k = 0; k < 2; k++) pthread_join(threads[k], NULL);
  show("shared", shared, N * sizeof *shared);
  free(shared);
  return 0;
}
