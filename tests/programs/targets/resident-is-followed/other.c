#include <setjmp.h>

void sweep(int n, double *to, const double *from) {
#pragma amt map
  for (int i = 0; i < n; i++) to[i] = 0.5 * from[i] + 0.25 * to[i] + i;
}

double swept(int n, double *u) {
  sweep(n, u, u);
  return u[1];
}

void wrap(int n, double *u) { u[0] = u[n - 2]; }

void bail_out(jmp_buf to) { longjmp(to, 1); }
