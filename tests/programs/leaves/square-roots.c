/* expect: fast */
/* explain: parallel, vector */
/* Square roots vectorise, and set errno only for a negative operand that the serial loop reaches. */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void show(const void *data, size_t bytes) {
  const unsigned char *p = data;
  unsigned hash = 2166136261u;
  while (bytes--) hash = (hash ^ *p++) * 16777619u;
  printf("%08x\n", hash);
}
static void fill(void *data, size_t bytes) {
  static unsigned seed = 7;
  for (double *p = data; bytes; bytes -= sizeof *p) *p++ = (seed = seed * 1664525u + 1013904223u) / 4294967297.0;
}
static int at_run_time(volatile int n) { return n; }

static double in[1003], out[1003];
static float narrow[1003];

static void roots(int n) {
  errno = 0;
  #pragma amt map
  for (int i = 0; i < n; i++) out[i] = sqrt(in[i]);
  printf("%d", errno == EDOM);
  errno = ERANGE;
  #pragma amt map
  for (int i = 0; i < n; i++) narrow[i] = in[i] > 0 ? sqrtf((float)in[i]) : 0;
  printf(" %d\n", errno == ERANGE);
  show(narrow, sizeof narrow);
}

int main(void) {
  const double odd[] = {-0.0, NAN, INFINITY, -1e-300, -INFINITY};
  fill(in, sizeof in);
  roots(at_run_time(1003));
  show(out, sizeof out);
  for (int k = 0; k < 5; k++) {
    in[1002 - 250 * k] = odd[k];
    roots(at_run_time(1003));
  }
  roots(at_run_time(2));
  return 0;
}
