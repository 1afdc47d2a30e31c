/* expect: fast */
/* targets: cuda mpi */
/* cflags: -D_DEFAULT_SOURCE */
/* Pages between the rows and elements that a loop writes are read-only, so storing them would fault. */
#include <sys/mman.h>
#include <unistd.h>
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

int main(void) {
  long page = sysconf(_SC_PAGESIZE), nx = 2 * page / sizeof(double), ny = at_run_time(6);
  double *a = mmap(NULL, ny * 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  double *mask = field(ny * nx);
  for (long i = 0; i < ny * nx; i++) a[i] = i, mask[i] *= i % nx < nx / 2;
  for (long j = 0; j < ny; j++) mprotect(a + j * nx + nx / 2, page, PROT_READ);
  for (int t = 0; t < 5; t++) {
#pragma amt map
    for (long j = 0; j < ny; j++)
      for (long i = 0; i < nx / 2; i++) a[j * nx + i] += a[j * nx + nx / 2 + i];
#pragma amt map
    for (long i = 0; i < ny * nx; i++)
      if (mask[i] > 0.5) a[i] = -a[i];
  }
  show("a", a, ny * nx * sizeof *a);
  free(mask);
  return 0;
}
