/* What the kernels in other idioms share: data, a clock, and a hash of the result. */
#define _POSIX_C_SOURCE 200112L
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef HAND_OMP
#define SWEEP _Pragma("omp parallel for")
#define MAP _Pragma("omp parallel for")
#define UNEVEN_MAP _Pragma("omp parallel for schedule(dynamic, 8)")
#define SIMD _Pragma("omp simd")
#else
#define SWEEP _Pragma("amt stencil")
#define MAP _Pragma("amt map")
#define UNEVEN_MAP _Pragma("amt map")
#define SIMD
#endif

#define ARGUMENT(position, otherwise) (argc > (position) ? atoi(argv[position]) : (otherwise))

static inline double *random_field(size_t count) {
  static unsigned state = 1;
  double *field = malloc(count * sizeof *field);
  if (!field) exit(1);
  for (size_t i = 0; i < count; i++) field[i] = (state = state * 1664525u + 1013904223u) / 4294967296.0;
  return field;
}

static inline double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static inline void report_time(double start) { fprintf(stderr, "seconds %.6f\n", now() - start); }

static inline unsigned long hash_of(unsigned long hash, const double *field, size_t count) {
  const unsigned char *bytes = (const unsigned char *)field;
  for (size_t i = 0; i < count * sizeof *field; i++) hash = (hash ^ bytes[i]) * 1099511628211u;
  return hash;
}
