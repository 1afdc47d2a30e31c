/* expect: fallback */
/* skip: asan */
/* cflags: -frounding-math */
/* The arrays have shrunk since the loop ran to its end. The program's handlers and rounding mode stay. */
#define _GNU_SOURCE
#include <fenv.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { N = 1 << 17 };

static int logarithms(const double *x, double *y) {
#pragma amt map
  for (int i = 0; i < N; i++) {
    double v = log(x[i]);
    if (v > 5) return i;
    y[i] = v;
  }
  return -1;
}

static void on_fault(int number) { _exit(number); }

static double *pages(void) {
  return mmap(NULL, N * sizeof(double), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

int main(void) {
  double *x = pages(), *y = pages();
  sigset_t all;
  signal(SIGSEGV, on_fault);
  fesetround(FE_UPWARD);
  for (int i = 0; i < N; i++) x[i] = 2;
  for (int round = 0; round < 8; round++) printf("%d\n", logarithms(x, y));
  x[100] = 1e9;
  mprotect(y + N / 4, N / 4 * 3 * sizeof *y, PROT_READ);
  printf("%d\n", logarithms(x, y));
  mprotect(x + N / 4, N / 4 * 3 * sizeof *x, PROT_NONE);
  printf("%d\n", logarithms(x, y));
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, NULL);
  printf("%d\n", logarithms(x, y));
  printf("%d %d\n", signal(SIGSEGV, SIG_DFL) == on_fault, fegetround() == FE_UPWARD);
  return 0;
}
